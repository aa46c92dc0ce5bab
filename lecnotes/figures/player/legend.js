// A panel's legend, written in HTML so that it wraps.
import { add } from "./dom.js";

/** @typedef {{name: string, colour: string, shape: string, marked: boolean}} Entry */

/**
 * The entries of a plot that plotly has drawn.
 * @param {any} plot
 * @returns {Entry[]}
 */
export function legendOf(plot) {
  const { colorway } = plot._fullLayout;
  return plot.data.flatMap((/** @type {any} */ trace, /** @type {number} */ k) => {
    if (!trace.name || trace.showlegend === false) return [];
    const marked = trace.type === "bar" || trace.mode === "markers";
    const colour = trace.fillcolor ?? (marked ? trace.marker : trace.line)?.color;
    const mark = marked ? trace.marker?.symbol ?? "circle" : trace.line?.dash ?? "solid";
    const shape = String(trace.fillcolor || trace.type === "bar" ? "area" : mark);
    return { name: trace.name, colour: typeof colour === "string" ? colour : colorway[k % colorway.length], shape, marked };
  });
}

/**
 * @param {HTMLElement} element
 * @param {Entry[]} entries
 */
export function writeLegend(element, entries) {
  if (element.dataset.entries === JSON.stringify(entries)) return;
  element.dataset.entries = JSON.stringify(entries);
  element.replaceChildren();
  for (const { name, colour, shape, marked } of entries) {
    const item = add(element, "span"), key = add(item, "i", { className: marked ? "ln-mark" : "" });
    key.dataset.shape = shape;
    key.style.color = colour;
    item.append(name);
  }
}
