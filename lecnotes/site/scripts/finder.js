// Finds and ranks passages. The build joins this to MiniSearch and the book's text.
import { breadth } from "../../figures/player/wording.js";
import { isHan, isPrefix, spaced, termsOf, termsSought, wordsOf } from "./words.js";

/**
 * @typedef {{ address: string, id: string, title: string, place: string, excerpt: string, words: string[] }} Result
 * @typedef {(query: string, most: number) => { count: number, results: Result[] }} Find
 */

const RANKS = /** @type {Record<string, number>} */ ({ term: 0, heading: 0, name: 1, text: 2 });
const LENGTH = 180;

/** @param {Record<string, string[][]>} pages */
function passagesOf(pages) {
  return Object.entries(pages).flatMap(([address, entries]) => {
    let page = "", section = "";
    return entries.map(([kind, anchor, name, text, bold], k) => {
      if (kind === "heading") [page, section] = [page || name, name];
      else if (kind === "name") section = name;
      const title = name || section, place = title === page ? "" : page;
      const [nextKind, , , nextText] = entries[k + 1] ?? [];
      const shown = kind === "heading" && nextKind === "text" ? nextText : text;
      return { address, anchor, kind, name, text, bold, title, place, shown, around: `${page} ${section}` };
    });
  }).map((passage, id) => ({ id, ...passage }));
}

/**
 * A stretch of the text that starts a little before the whole query, or else before the first of the words.
 * @param {string} text
 * @param {string} query
 * @param {string[]} words
 */
function excerpt(text, query, words) {
  const wanted = isHan(query) && text.includes(query) ? [query] : words;
  const places = wanted.map((word) => text.indexOf(word)).filter((at) => at >= 0);
  const first = places.length ? Math.min(...places) : 0, length = Math.round(LENGTH * text.length / breadth(text));
  const start = Math.max(0, Math.min(first - Math.round(0.28 * length), text.length - length));
  let part = text.slice(start, start + length);
  if (start) part = `… ${part.replace(/^\S{0,20} /, "")}`;
  return start + length < text.length ? `${part.replace(/ \S{0,20}$/, "")} …` : part;
}

/**
 * @param {any} MiniSearch
 * @param {Record<string, string[][]>} pages each page's address and entries, from search.py
 * @returns {Promise<Find>}
 */
export async function finder(MiniSearch, pages) {
  const passages = passagesOf(pages);
  const index = new MiniSearch({
    fields: ["name", "bold", "text", "around"],
    tokenize: termsOf,
    processTerm: (/** @type {string} */ term) => term,
    searchOptions: {
      tokenize: termsSought,
      prefix: isPrefix,
      combineWith: "AND",
      boost: { name: 6, bold: 3, around: 0.3 },
    },
  });
  await index.addAllAsync(passages, { chunkSize: 200 });

  /**
   * The titles around a passage may supply some of the words, but not all.
   * @param {any} hit
   */
  const filter = (hit) => Object.values(hit.match).flat().some((field) => field !== "around");

  return (query, most) => {
    const exact = index.search(query, { filter }), asked = exact.length ? query : spaced(query);
    const sought = termsSought(asked);
    const fuzzy = (/** @type {string} */ term) => +(term.length > 4);
    /** @type {any[]} */
    const hits = exact.length ? exact : index.search(asked, { filter, fuzzy });
    for (const hit of hits) {
      const named = Object.keys(hit.match).filter((term) => hit.match[term].includes("name"));
      const inName = exact.length ? sought.every((term) => named.some((own) => own.startsWith(term))) : named.length;
      hit.rank = RANKS[inName ? passages[hit.id].kind : "text"];
      hit.length = inName ? passages[hit.id].name.split(" · ")[0].length : 0; // the closest name first
    }
    // A heading's result already shows the paragraph below it.
    const below = new Set(hits.filter(({ id }) => passages[id].kind === "heading").map(({ id }) => id + 1));
    const kept = hits.filter(({ id }) => !below.has(id) || passages[id].kind !== "text");
    kept.sort((a, b) => a.rank - b.rank || a.length - b.length || b.score - a.score);
    const results = kept.slice(0, most).map((hit) => {
      const { address, anchor, name, title, place, shown } = passages[hit.id];
      const found = wordsOf(`${name} ${shown}`).filter(([, term]) => !isHan(term) && hit.terms.includes(term));
      const words = [...new Set([...found.map(([word]) => word), ...sought.filter(isHan)])];
      return { address, id: anchor, title, place, words, excerpt: excerpt(shown, query, words) };
    });
    return { count: kept.length, results };
  };
}
