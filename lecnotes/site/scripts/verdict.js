// The box that tells a reader, and a screen reader, how an answer fared.
import { add } from "../../figures/player/dom.js";

/** @type {Record<string, string>} */
const MARKS = { passed: "✓", failed: "✗" };

/** @param {HTMLElement} parent */
export function addVerdict(parent) {
  return add(parent, "div", { className: "ln-verdict", role: "status" });
}

/**
 * @param {HTMLElement} box
 * @param {{verdict: string, headline: string, details?: string[]}} said
 */
export function showVerdict(box, { verdict, headline, details = [] }) {
  box.replaceChildren();
  box.dataset.verdict = verdict;
  const first = add(box, "div");
  if (verdict in MARKS) add(first, "b", { textContent: `${MARKS[verdict]} `, ariaHidden: "true" });
  add(first, "span", { textContent: headline });
  for (const textContent of details) add(box, "div", { textContent });
}
