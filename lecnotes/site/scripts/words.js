// Cuts a text into the terms of the search, so that two spellings of a word are one term.

const WORD = /\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}])+/gu;

/** @param {string} text */
export const isHan = (text) => /\p{sc=Han}/u.test(text);

/** Each rule need not make a real word, since the book and the query both go through it. */
const SPELLINGS = /** @type {[RegExp, string][]} */ ([
  [/(?<=..)ies$/, "y"],
  [/(?<=ss|x|ch|sh)es$|(?<=..[^su])s$/, ""],
  [/(?<=..[iy])z/g, "s"], // regularize, analyze
  [/(?<=...)our/g, "or"], // colour, neighbourhood
  [/(?<=..[tb])re(d?)$/, "er$1"], // centre, centred
  [/(?<=..[tb])e?r(?:ed|ing)$/, "erd"], // centered, centring
  [/(?<=..[aeiu])ll(?=ed|ing|er|or|ment|$)/, "l"], // modelling, labelled, fulfill
  [/(?<=..)ogue/, "og"],
  [/(?<=def|off|lic)ence/, "ense"],
  [/^grey/, "gray"],
  [/^artefact/, "artifact"],
  [/^sceptic/, "skeptic"],
  [/^programme$/, "program"],
  [/^practis/, "practic"],
  [/^judgement/, "judgment"],
]);

/** @param {string} word */
function spelt(word) {
  const plain = word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return SPELLINGS.reduce((term, [pattern, to]) => term.replace(pattern, to), plain);
}

/** @type {Map<string, string>} */
const known = new Map();

/**
 * Each word of a text, with its term. Chinese has no spaces, so every character starts a word of
 * two characters, and the last is a word alone. Any part of a Chinese word can then be found.
 * @param {string} text
 * @returns {[string, string][]}
 */
export function wordsOf(text) {
  return (text.match(WORD) ?? []).flatMap((word) => {
    if (isHan(word)) {
      const pairs = [...word].map((character, k, all) => character + (all[k + 1] ?? ""));
      return pairs.map((pair) => /** @type {[string, string]} */ ([pair, pair]));
    }
    if (!known.has(word)) known.set(word, spelt(word));
    return [[word, known.get(word) ?? ""]];
  });
}

/** @param {string} text */
export const termsOf = (text) => wordsOf(text).map(([, term]) => term);

/**
 * The terms to look for. The last character of a Chinese word is already in the pair before it.
 * @param {string} query
 */
export function termsSought(query) {
  return termsOf(query).filter((term, k, all) => !(isHan(term) && all[k - 1]?.slice(1) === term));
}

/**
 * A query with spaces between its Chinese words, so that they need not be found side by side.
 * @param {string} query
 */
export function spaced(query) {
  return query.replace(/\p{sc=Han}+/gu, (run) => {
    const words = new Intl.Segmenter(undefined, { granularity: "word" }).segment(run);
    return Array.from(words, ({ segment }) => segment).join(" ");
  });
}

/**
 * Whether a term also finds those that start with it. One letter would find too many.
 * @param {string} term
 */
export const isPrefix = (term) => term.length > 1 || isHan(term);
