// A place to draw. The ink appears at once, whether or not Python has answered.
import { add, addButton } from "./dom.js";
import { ARROWS, Overlay, readPairs, writePairs } from "./overlay.js";

/** @typedef {import("./overlay.js").Pair} Pair */

const SVG = "http://www.w3.org/2000/svg";

/**
 * @param {HTMLElement} form
 * @param {any} spec
 * @param {import("./sliders.js").Actions} actions
 * @param {import("./view.js").View} view
 * @returns {import("./sliders.js").Control}
 */
export function addCanvas(form, spec, { move, settle }, view) {
  const overlay = new Overlay(view, spec), { element } = overlay, row = add(form, "div", { className: "ln-help" });
  const { tr } = view, keys = tr("The arrow keys move the pen, and Space lowers or lifts it.");
  Object.assign(element, { tabIndex: 0, role: "application", ariaLabel: tr("%1. %2", spec.label, keys) });
  const ink = element.appendChild(document.createElementNS(SVG, "svg")).appendChild(
    document.createElementNS(SVG, "path"),
  );
  const nib = add(element, "span", { className: "ln-nib" });
  /** @type {Pair[][]} */
  let now = spec.start;
  /** Where the keyboard's pen is. @type {Pair | undefined} */
  let pen;
  let down = false;

  addButton(row, tr("Clear"), () => (down = false, move([]), settle()));
  addButton(row, tr("Undo"), () => (down = false, move(now.slice(0, -1)), settle()));
  const help = add(row, "span", { textContent: tr("Use a finger or the mouse.") });

  const isFull = () => now.flat().length >= spec.most;
  /** The first stroke of the reader's own replaces the example. @param {Pair} point */
  function begin(point) {
    if (now === spec.start || !isFull()) move([...(now === spec.start ? [] : now), [point]]);
  }
  /** @param {Pair} point */
  function extend(point) {
    if (!isFull()) move([...now.slice(0, -1), [...now[now.length - 1], point]]);
  }

  element.onpointerdown = (press) => {
    if (press.button || !press.isPrimary) return;
    press.preventDefault();
    let last = overlay.pixelsOf(press);
    begin(overlay.fromPixels(last));
    overlay.follow(press, (pixels) => {
      if (Math.hypot(pixels[0] - last[0], pixels[1] - last[1]) > 3) extend(overlay.fromPixels(last = pixels));
    }, settle);
  };
  element.onfocus = () => {
    pen ??= overlay.fromPixels([element.clientWidth / 2, element.clientHeight / 2]);
    help.textContent = keys;
    place();
  };
  element.onblur = () => (down = false);
  element.onkeydown = (event) => {
    if (!pen) return;
    if (ARROWS[event.key]) {
      pen = overlay.nudged(pen, event);
      if (down) extend(pen);
    } else if (event.key === " " || event.key === "Enter") {
      down = !down;
      if (down) begin(pen);
    } else return;
    event.preventDefault();
    event.stopPropagation();
    place();
    settle();
  };

  function place() {
    if (isFull()) help.textContent = tr("The pen has run dry. Undo a stroke, or clear the box.");
    if (!overlay.fit()) return;
    const path = now.map((stroke) => `M${[stroke[0], ...stroke].map((point) => overlay.toPixels(point)).join("L")}`);
    ink.setAttribute("d", path.join(""));
    ink.style.strokeWidth = `calc(${spec.width * overlay.axes[0]._length}px * var(--ln-zoom, 1))`;
    if (pen) nib.style.translate = overlay.toPixels(pen).map((pixels) => `${pixels}px`).join(" ");
  }
  return {
    place,
    set: (value) => (now = value, place()),
    write: (/** @type {Pair[][]} */ strokes) => strokes.map(writePairs).join("*"),
    read(text) {
      const strokes = text ? text.split("*").map(readPairs) : [];
      return strokes.every((stroke) => stroke?.length) && strokes.flat().length <= spec.most ? strokes : undefined;
    },
    words: () => "",
    trace(/** @type {Pair[][]} */ strokes) {
      const [x, y] = [0, 1].map((i) => strokes.flatMap((stroke) => [...stroke.map((point) => point[i]), null]));
      return { x, y, mode: "lines", line: { width: 200 * spec.width, color: "#1f2933" }, showlegend: false };
    },
  };
}
