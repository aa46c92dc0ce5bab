// A picture of a figure as it stands, which a saved notebook can show with no script.
import { add } from "./dom.js";
import { picturesOf, rasterise } from "./picture.js";

/** @type {Record<string, string>} */
const SIGNS = { solid: "━", dash: "╍", dot: "┅", area: "■", square: "■", diamond: "◆", x: "✕", cross: "✚", star: "★" };

/**
 * The controls' values and the panels, as HTML that wraps.
 * @param {import("./player.js").Player} player
 */
async function stillOf(player) {
  const { words, rows } = await picturesOf(player, false), still = add(null, "div");
  add(still, "div", { textContent: words });
  for (const { svg, column, width, height, title, entries, note } of rows.flat()) {
    const canvas = await rasterise(svg, { width, height }, 1.5);
    const png = canvas.toDataURL("image/png"), jpeg = canvas.toDataURL("image/jpeg", 0.9);
    const src = png.length < 1.5 * jpeg.length ? png : jpeg;
    const style = `display:inline-block;vertical-align:top;text-align:center;max-width:100%;width:${column}px`;
    const box = add(still, "div", { style });
    add(add(box, "div"), "b", { textContent: title });
    add(box, "img", { src, width, alt: title || player.view.tr("Plot"), style: "max-width:100%" });
    const legend = add(box, "div");
    for (const { name, colour, shape } of entries) {
      add(legend, "span", { textContent: SIGNS[shape.split("-")[0]] ?? "●" }).style.color = colour;
      legend.append(`\u00a0${name}\u2003`);
    }
    add(box, "div", { textContent: note, style: "white-space:pre-line" });
  }
  return still.innerHTML;
}

/**
 * Hands over a new picture whenever the figure has come to rest.
 * @param {import("./player.js").Player} player
 * @param {(message: {position: any, still: string}) => unknown} keep
 */
export function keepStills(player, keep) {
  let latest = 0;
  player.onshow = () => {
    const turn = ++latest;
    setTimeout(async () => {
      if (turn !== latest) return;
      const position = player.shown, still = await stillOf(player);
      if (turn === latest) keep({ position, still });
    }, 300);
  };
}
