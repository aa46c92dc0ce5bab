// The reader's work, in localStorage. docs/answers.md describes the format.
// Each entry has a key of its own, and a change names its fields, so one tab never undoes another's work.
import { tr } from "../../figures/player/wording.js";
import { HOME } from "./roots.js";

/** @typedef {{source?: string, aside?: string[], solved?: boolean, hints?: number, choice?: string}} Entry */

export const VERSION = 1;
export const PAGE = document.querySelector("meta[name=lecnotes-page]")?.getAttribute("content") ?? "";

const PREFIX = `lecnotes:${VERSION}:${HOME.pathname}:`;
const UNAVAILABLE = tr(
  "This browser does not let the book store anything, so your work is lost when you leave the page.",
);
const FULL = tr("This browser’s storage is full, so your latest work is lost when you leave the page.");

/** @param {unknown} value */
const isText = (value) => typeof value === "string";
/** @type {Map<string, (value: any) => boolean>} */
const FIELDS = new Map(Object.entries({
  source: isText,
  aside: (/** @type {unknown} */ value) => Array.isArray(value) && value.every(isText),
  solved: (/** @type {unknown} */ value) => typeof value === "boolean",
  hints: (/** @type {any} */ value) => Number.isInteger(value) && value >= 0,
  choice: isText,
}));

/** The changes that could not be stored. @type {Map<string, Entry>} */
const unsaved = new Map();

/** @param {unknown} value */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {any} value */
export function isEntry(value) {
  return isObject(value) && Object.entries(value).every(([name, field]) => FIELDS.get(name)?.(field));
}

/** The storage, unless the browser forbids it. */
function storage() {
  try {
    return localStorage ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {string | null | undefined} text
 * @returns {Entry}
 */
function parse(text) {
  try {
    const entry = JSON.parse(text ?? "");
    return isEntry(entry) ? entry : {};
  } catch {
    return {};
  }
}

/**
 * A sentence for the reader if work is not being kept.
 * @param {string} [id]
 */
export function trouble(id = "") {
  return !storage() ? UNAVAILABLE : unsaved.has(id) ? FULL : "";
}

/**
 * @param {string} id
 * @returns {Entry}
 */
export function readEntry(id) {
  return { ...parse(storage()?.getItem(PREFIX + id)), ...unsaved.get(id) };
}

/** Every entry of this book, by its id. */
export function readAll() {
  const ids = Object.keys(storage() ?? {}).filter((key) => key.startsWith(PREFIX)).map((k) => k.slice(PREFIX.length));
  return new Map(ids.sort().map((id) => [id, readEntry(id)]));
}

/**
 * Stores all of the entries or none, and says which.
 * @param {Map<string, Entry>} entries
 */
export function writeAll(entries) {
  const store = storage();
  if (!store) return false;
  /** @type {[string, string | null][]} */
  const replaced = [];
  try {
    for (const [id, entry] of entries) {
      const before = store.getItem(PREFIX + id);
      store.setItem(PREFIX + id, JSON.stringify(entry));
      replaced.unshift([PREFIX + id, before]);
    }
    return true;
  } catch {
    for (const [key, before] of replaced) before === null ? store.removeItem(key) : store.setItem(key, before);
    return false;
  }
}

/**
 * A change that cannot be stored lasts as long as the page, and is tried again with the next.
 * @param {string} id
 * @param {Entry} fields
 */
export function changeEntry(id, fields) {
  unsaved.set(id, { ...unsaved.get(id), ...fields });
  if (writeAll(new Map([[id, readEntry(id)]]))) unsaved.delete(id);
}

addEventListener("storage", ({ key, oldValue, newValue }) => {
  const older = key?.startsWith(PREFIX) && unsaved.get(key.slice(PREFIX.length));
  if (older && parse(oldValue).source !== parse(newValue).source) delete older.source;
});

/**
 * Calls `show` now, and whenever another tab may have changed something, even while this one slept.
 * @param {() => void} show
 */
export function follow(show) {
  for (const event of ["storage", "pageshow", "focus", "visibilitychange"]) addEventListener(event, show);
  show();
}
