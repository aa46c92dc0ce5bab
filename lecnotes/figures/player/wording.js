// Every word that a script shows goes through `tr`. translating/script_words.py collects them, so give it a literal.

/**
 * Translates a sentence, and fills its gaps: %1, %2 and so on.
 * @typedef {(english: string, ...values: unknown[]) => string} Translate
 */

/**
 * @param {Record<string, string>} [words] A notebook's figure brings its own. The site sets the page's.
 * @returns {Translate}
 */
export function translator(words = /** @type {any} */ (globalThis).lecnotesWords ?? {}) {
  return (english, ...values) => (words[english] ?? english).replace(/%(\d)/g, (_, k) => `${values[k - 1]}`);
}

export const tr = translator();

/** Characters that are two letters wide, and between which a line may break. */
export const WIDE = String.raw`[\p{sc=Han}\u3000-\u30ff\uff00-\uff60]`;

/** About how many letters wide a text is. @param {string} text */
export function breadth(text) {
  return text.replace(new RegExp(WIDE, "gu"), "..").length;
}
