// The file that carries a reader's work to another browser. docs/answers.md describes it.
import { tr } from "../../figures/player/wording.js";
import { downloadJson } from "./download.js";
import { isEntry, isObject, readAll, readEntry, trouble, VERSION, writeAll } from "./store.js";

/** @typedef {import("./store.js").Entry} Entry */
/** The book's pages, as practice.py lists them. @typedef {Map<string, {title: string, exercises: string[]}>} Pages */

const FORMAT = "lecnotes-answers";
const MAX_MEGABYTES = 10;

export function exportWork() {
  downloadJson(`${FORMAT}.json`, { format: FORMAT, version: VERSION, entries: Object.fromEntries(readAll()) });
}

/**
 * @param {File} file
 * @returns {Promise<[string, Entry][]>}
 */
async function entriesIn(file) {
  if (file.size > MAX_MEGABYTES * 1e6) throw new Error(tr("It is over %1 MB, too large to be answers.", MAX_MEGABYTES));
  const content = await file.text().then(JSON.parse).catch(() => {
    throw new Error(tr("It is damaged, or was not made by “Export my work”: it cannot be read as JSON in UTF-8."));
  });
  if (content?.format !== FORMAT) throw new Error(tr("It was not made by “Export my work”."));
  const { version, entries } = content;
  if (Number.isInteger(version) && version > VERSION) {
    throw new Error(
      tr("It is from a newer edition of the book, in format %1. This one reads format %2.", version, VERSION),
    );
  }
  if (version !== VERSION || !isObject(entries)) throw new Error(tr("It is damaged: it has no version or no entries."));
  const damaged = Object.keys(entries).find((id) => !isEntry(entries[id]));
  if (damaged !== undefined) throw new Error(tr("It is damaged, in the entry “%1”.", damaged.slice(0, 100)));
  return Object.entries(entries);
}

/**
 * Both sides' work, with this browser's in front.
 * @param {Entry} ours
 * @param {Entry} theirs
 * @returns {Entry}
 */
function merged(ours, theirs) {
  const asTyped = (/** @type {string} */ text) => text.replace(/\r\n?/g, "\n");
  const source = ours.source ?? (theirs.source && asTyped(theirs.source));
  const all = [ours.aside ?? [], theirs.aside ?? [], theirs.source ?? []].flat().map(asTyped);
  const aside = [...new Set(all)].filter((text) => text !== source);
  return {
    source,
    aside: aside.length ? aside : undefined,
    solved: ours.solved || theirs.solved,
    hints: Math.max(ours.hints ?? 0, theirs.hints ?? 0) || undefined,
    choice: ours.choice ?? theirs.choice,
  };
}

/**
 * Merges a file into the store, and gives a report. If it rejects, with the reason, nothing has changed.
 * @param {File} file
 * @param {Pages} pages
 */
export async function importWork(file, pages) {
  const entries = await entriesIn(file), changes = new Map(), clashes = [];
  for (const [id, theirs] of entries) {
    const cut = id.lastIndexOf("#"), page = pages.get(id.slice(0, cut)), name = id.slice(cut + 1);
    if (!page || !(page.exercises.includes(name) || /^predict-\d+$/.test(name))) continue;
    const ours = readEntry(id), both = merged(ours, theirs);
    changes.set(id, both);
    if (theirs.source !== undefined && merged({}, theirs).source !== both.source) {
      clashes.push(
        tr("%1: your %2 is kept, and the file’s is set aside. Swap them at the exercise.", page.title, name),
      );
    }
    if (theirs.choice !== undefined && theirs.choice !== both.choice) {
      clashes.push(tr("%1: your prediction is kept, though the file has another.", page.title));
    }
  }
  if (!changes.size) throw new Error(entries.length ? tr("It holds work on another book.") : tr("It holds no work."));
  if (!writeAll(changes)) throw new Error(trouble() || tr("This browser’s storage has no room for it."));
  const unknown = entries.length - changes.size;
  return {
    headline: changes.size > 1
      ? tr("Imported your work on %1 questions.", changes.size)
      : tr("Imported your work on 1 question."),
    details: unknown ? [...clashes, tr("Left out, as this edition has no such question: %1.", unknown)] : clashes,
  };
}
