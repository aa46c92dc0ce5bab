// plotly.js, which arrives after the text: as a file, or packed by a kernel.
import { add } from "./dom.js";
import { inflate } from "./payload.js";

/** What other scripts put on the page. @type {any} */
export const host = globalThis;

/** @type {(plotly: any) => void} */
let arrived;
let requested = false;

/** @type {{Plotly: any, ready: Promise<unknown>}} */
export const library = {
  Plotly: null,
  ready: new Promise((resolve) => (arrived = (plotly) => resolve(library.Plotly = plotly))),
};
host.PlotlyConfig = { MathJaxConfig: "local" };

/** @param {Record<string, any>} script The properties of a script element. */
export function fetchPlotly(script) {
  if (requested) return;
  requested = true;
  add(document.head, "script", { ...script, onload: () => arrived(host.Plotly) });
}

/** @param {string} base64 */
export async function unpackPlotly(base64) {
  if (requested) return;
  requested = true;
  const source = new TextDecoder().decode(await inflate(base64));
  new Function("define", "module", "exports", source).call(host); // hide any module loader
  arrived(host.Plotly);
}
