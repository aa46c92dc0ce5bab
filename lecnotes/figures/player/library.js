// plotly.js, which arrives after the text: as a file, or packed by a kernel.
import { add } from "./dom.js";
import { inflate } from "./payload.js";
import { tr } from "./wording.js";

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

/** Where the site has the whole of plotly.js. */
let wholeAddress = "";
/** @type {Promise<unknown> | undefined} */
let whole;

/**
 * On the site: runs the plotly.js that the build chose for this page.
 * @param {string} address Of the whole one.
 */
export function fetchChosenPlotly(address) {
  wholeAddress = address;
  fetchPlotly({ src: document.getElementById("ln-plotly")?.getAttribute("href") ?? address });
}

/** Puts the whole of plotly.js in place of the lean one, for a kind of trace that the build did not see. */
export async function widenPlotly() {
  if (!library.Plotly.inner) return;
  await (whole ??= new Promise((onload, onerror) =>
    add(document.head, "script", { src: wholeAddress, onload, onerror })
  ))
    .catch(() => {
      whole = undefined;
      throw new Error(tr("The rest of plotly.js, which this kind of trace needs, could not be fetched."));
    });
  library.Plotly = host.Plotly;
}

/** @param {string} base64 */
export async function unpackPlotly(base64) {
  if (requested) return;
  requested = true;
  const source = new TextDecoder().decode(await inflate(base64));
  new Function("define", "module", "exports", source).call(host); // hide any module loader
  arrived(host.Plotly);
}
