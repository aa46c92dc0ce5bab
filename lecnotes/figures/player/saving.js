// A figure as one picture in a file: its controls' values, titles, panels, legends and notes.
import { add, download } from "./dom.js";
import { picturesOf, rasterise } from "./picture.js";
import { WIDE } from "./wording.js";

const MARGIN = 14, LINE = 19, KEY = 26, FAMILY = "Helvetica, Arial, sans-serif", SIZE = 13;
/** After a space, or beside a wide character, but not just inside a bracket or before a stop. */
const BREAK = new RegExp(
  String.raw`(?<= )|(?<![\p{Ps}\p{Pi}])(?:(?<=${WIDE})|(?=${WIDE}))(?![ \p{Pe}\p{Pf}\p{Po}—])`,
  "u",
);
/** @type {Record<string, string>} */
const MARKS = {
  circle: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  square: "M-5-5H5V5H-5Z",
  area: "M-6-6H6V6H-6Z",
  diamond: "M0-6L6 0L0 6L-6 0Z",
  triangle: "M0-6L6 5H-6Z",
  star: "M0-7L2-2H7L3 1L4 6L0 3L-4 6L-3 1L-7-2H-2Z",
  cross: "M-2-6H2V-2H6V2H2V6H-2V2H-6V-2H-2Z",
  x: "M0-2L4-6L6-4L2 0L6 4L4 6L0 2L-4 6L-6 4L-2 0L-6-4L-4-6Z",
};

/**
 * @param {Element | null} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
function draw(parent, tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.textContent = text;
  parent?.append(element);
  return element;
}

/**
 * @param {string} text
 * @param {string} [weight]
 */
function widthOf(text, weight = "normal") {
  const brush = /** @type {CanvasRenderingContext2D} */ (add(null, "canvas").getContext("2d"));
  brush.font = `${weight} ${SIZE}px ${FAMILY}`;
  return brush.measureText(text).width;
}

/**
 * Breaks items into lines that fit.
 * @template T
 * @param {T[]} items
 * @param {(line: T[]) => boolean} fits
 */
function wrap(items, fits) {
  /** @type {T[][]} */
  const lines = [];
  for (const item of items) {
    const last = lines.at(-1);
    if (last && fits([...last, item])) last.push(item);
    else lines.push([item]);
  }
  return lines;
}

/**
 * Writes centred lines from `top` down, and gives their bottom.
 * @param {Element} parent
 * @param {string} text
 * @param {number} width
 * @param {number} top
 */
function write(parent, text, width, top, weight = "normal") {
  for (const paragraph of text ? text.split("\n") : []) {
    const words = paragraph.split(BREAK);
    for (const line of wrap(words, (line) => widthOf(line.join(""), weight) <= width - 8)) {
      const place = { x: width / 2, y: (top += LINE) - 5, "text-anchor": "middle", "font-weight": weight };
      draw(parent, "text", place, line.join("").trim());
    }
  }
  return top;
}

/**
 * @param {Element} parent
 * @param {import("./legend.js").Entry} entry
 */
function drawKey(parent, { colour, blend, shape, marked }) {
  if (!marked && shape !== "area") {
    const dashes = shape === "solid" ? "none" : shape === "dot" ? "2.5 2.5" : "6 3";
    return void draw(parent, "path", {
      d: "M-10 0H10",
      stroke: colour,
      "stroke-width": 2.5,
      "stroke-dasharray": dashes,
    });
  }
  blend.forEach((paint, i) => {
    const look = shape.endsWith("open") ? ["none", paint] : [paint, "none"], shift = 2.5 * (i - (blend.length - 1) / 2);
    const d = MARKS[shape.split("-")[0]] ?? MARKS.circle;
    draw(parent, "path", { d, fill: look[0], stroke: look[1], "stroke-width": 1.5, transform: `translate(${shift})` });
  });
}

/**
 * @param {Element} parent
 * @param {import("./legend.js").Entry[]} entries
 * @param {number} width
 * @param {number} top
 */
function drawLegend(parent, entries, width, top) {
  const length = (/** @type {typeof entries} */ line) =>
    line.reduce((sum, { name }) => sum + KEY + widthOf(name) + 12, 0);
  for (const line of wrap(entries, (line) => length(line) <= width)) {
    let x = (width - length(line)) / 2 + 16;
    for (const entry of line) {
      const item = draw(parent, "g", { transform: `translate(${x} ${top + LINE / 2})` });
      drawKey(item, entry);
      draw(item, "text", { x: KEY - 10, y: 4.5 }, entry.name);
      x += length([entry]);
    }
    top += LINE;
  }
  return top;
}

/** @param {import("./player.js").Player} player */
async function sheetOf(player) {
  const { words, rows } = await picturesOf(player, true);
  const spans = rows.map((row) => row.reduce((sum, { column }) => sum + column, 0)), inner = Math.max(...spans);
  const sheet = draw(null, "svg", { "font-family": FAMILY, "font-size": SIZE });
  sheet.setAttribute("xml:lang", document.documentElement.lang); // it chooses among the forms of a character
  draw(sheet, "desc", {}, player.figure.querySelector("figcaption")?.textContent ?? "");
  draw(sheet, "rect", { width: "100%", height: "100%", fill: "#fff" });
  const ink = player.spec.template.layout.font.color;
  const page = draw(sheet, "g", { transform: `translate(${MARGIN} ${MARGIN})`, fill: ink });
  let top = write(page, words, inner, 0);
  rows.forEach((row, r) => {
    let left = (inner - spans[r]) / 2;
    const cells = row.map(({ column }) => draw(page, "g", { transform: `translate(${(left += column) - column})` }));
    const y = Math.max(...row.map(({ title, column }, i) => write(cells[i], title, column, top + 4, "bold")));
    top = Math.max(...row.map(({ svg, column, width, height, entries, note }, i) => {
      const plot = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
      draw(cells[i], "g", { transform: `translate(${(column - width) / 2} ${y})` }).append(plot);
      return write(cells[i], note, column, drawLegend(cells[i], entries, column, y + height));
    }));
  });
  const size = { width: inner + 2 * MARGIN, height: top + 2 * MARGIN };
  for (const [name, value] of Object.entries(size)) sheet.setAttribute(name, `${value}`);
  sheet.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
  return { svg: new XMLSerializer().serializeToString(sheet), size };
}

/**
 * @param {import("./player.js").Player} player
 * @param {"svg" | "png"} format
 */
export async function save(player, format) {
  await player.ready;
  if (!player.shown) player.draw();
  const { svg, size } = await sheetOf(player), name = `${player.figure.id || `figure-${player.spec.name}`}.${format}`;
  if (format === "svg") return download(name, new Blob([svg], { type: "image/svg+xml" }));
  const canvas = await rasterise(svg, size, 3), file = await new Promise((made) => canvas.toBlob(made));
  download(name, file);
}
