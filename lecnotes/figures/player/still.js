// A picture of a figure as it stands, which a saved notebook can show with no script.
import { add } from "./dom.js";
import { legendOf } from "./legend.js";
import { library } from "./library.js";
import { thaw } from "./payload.js";
import { plotInto } from "./view.js";

const WIDTH = 760;
/** @type {Record<string, string>} */
const SIGNS = { solid: "━", dash: "╍", dot: "┅", area: "■", square: "■", diamond: "◆", x: "✕", cross: "✚", star: "★" };

/**
 * @param {string} address An SVG.
 * @param {{width: number, height: number}} size
 */
async function asPng(address, { width, height }) {
  const source = decodeURIComponent(address.slice(address.indexOf(",") + 1));
  const sharp = source.replace(/<svg[^>]*>/, "$&<style>image{image-rendering:pixelated}</style>");
  const picture = add(null, "img", { src: `data:image/svg+xml,${encodeURIComponent(sharp)}` });
  await picture.decode();
  const canvas = add(null, "canvas", { width: 1.5 * width, height: 1.5 * height });
  const brush = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  brush.fillStyle = "#fff";
  brush.fillRect(0, 0, canvas.width, canvas.height);
  brush.drawImage(picture, 0, 0, canvas.width, canvas.height);
  const png = canvas.toDataURL("image/png"), jpeg = canvas.toDataURL("image/jpeg", 0.9);
  return png.length < 1.5 * jpeg.length ? png : jpeg;
}

/**
 * @param {HTMLElement} parent
 * @param {any} figure
 * @param {number} width
 * @param {any} template
 */
async function addPanel(parent, figure, width, template) {
  const { title, height = 320, meta } = figure.layout;
  const size = { width, height: Math.round(Math.min(height, meta?.aspect ? width / meta.aspect : height)) };
  const plot = add(document.body, "div", { style: "position:fixed;top:0;left:-9999px" });
  try {
    await plotInto(plot, figure, size, template);
    const src = await asPng(await library.Plotly.toImage(plot, { format: "svg", ...size }), size);
    const style = `display:inline-block;vertical-align:top;text-align:center;max-width:100%;width:${width}px`;
    const box = add(parent, "div", { style });
    add(add(box, "div"), "b", { textContent: title?.text ?? "" });
    add(box, "img", { src, width, alt: title?.text || "Plot", style: "max-width:100%" });
    const legend = add(box, "div");
    for (const { name, colour, shape } of legendOf(plot)) {
      add(legend, "span", { textContent: SIGNS[shape.split("-")[0]] ?? "●" }).style.color = colour;
      legend.append(`\u00a0${name}\u2003`);
    }
    add(box, "div", { textContent: meta?.note ?? "", style: "white-space:pre-line" });
  } finally {
    library.Plotly.purge(plot);
    plot.remove();
  }
}

/**
 * The controls' values and the panels, as HTML in the light colours.
 * @param {import("./player.js").Player} player
 */
async function stillOf({ view, controls, spec, shown = [] }) {
  const { pool, roots } = /** @type {import("./view.js").State} */ (view.state);
  const still = add(null, "div"), figures = roots.map((root) => thaw(pool, root, {}));
  add(still, "div", { textContent: controls.map((control, k) => control.words(shown[k])).filter(Boolean).join(" · ") });
  controls.forEach((control, k) => control.trace && figures[spec.controls[k].panel].data.push(control.trace(shown[k])));
  const least = figures.map(({ layout }) => layout.meta?.minWidth ?? 270), sum = least.reduce((a, b) => a + b);
  for (const [i, figure] of figures.entries()) {
    const width = Math.floor(least[i] * Math.max(WIDTH / sum, 1));
    await addPanel(still, figure, width, structuredClone(view.look.template));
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
