// Makes a figure fill a room: the screen, or an iframe. It is laid out small and enlarged as a whole,
// so that type, lines and markers all grow together.
import { measureWords } from "./room.js";

/** @typedef {{minWidth: number, height: number, aspect?: number, lettered?: boolean}} Shape */

const GAP = 10, LEAST_HEIGHT = 110;
/** The size at which a full screen is laid out, before it is enlarged. */
const SHEET = { width: 640, height: 480 };

const sum = (/** @type {number[]} */ values) => values.reduce((a, b) => a + b, 0);

/**
 * What a panel asks for.
 * @param {any} layout
 * @returns {Shape}
 */
export function shapeOf({ height, meta, lettered }) {
  return { minWidth: meta?.minWidth ?? 270, height: height ?? 320, aspect: meta?.aspect, lettered };
}

/**
 * @template T
 * @param {T[]} items
 * @param {number} columns
 */
export function inRows(items, columns) {
  const length = Math.ceil(items.length / columns);
  return Array.from({ length }, (_, r) => items.slice(r * columns, (r + 1) * columns));
}

/**
 * Shares a row. What a picture cannot use at this height goes to the plots beside it.
 * @param {Shape[]} row
 * @param {number} width
 * @param {number} height
 */
function widthsIn(row, width, height) {
  const free = width - GAP * (row.length - 1) - 1, total = sum(row.map(({ minWidth }) => minWidth));
  const shares = row.map(({ minWidth }) => (free * minWidth) / total);
  const plots = sum(row.map(({ aspect, minWidth }) => (aspect ? 0 : minWidth)));
  if (!plots) return shares.map(Math.floor);
  const pictures = row.map(({ aspect }, i) => (aspect ? Math.min(shares[i], Math.max(aspect * height, 120)) : 0));
  return row.map(({ minWidth }, i) => Math.floor(pictures[i] || ((free - sum(pictures)) * minWidth) / plots));
}

/**
 * A picture or a diagram is drawn at its own size, and then enlarged, lettering and all.
 * @param {Shape} shape
 * @param {number} width
 * @param {number} height
 */
function frameIn({ aspect, minWidth, height: tallest, lettered }, width, height) {
  if (!aspect) return { width, height, scale: 1, comfort: Math.min(width / (0.8 * minWidth), height / 170) };
  const shown = Math.min(width, height * aspect), widest = tallest * aspect;
  const own = Math.round(Math.min(widest, Math.max(minWidth, Math.min(shown, (lettered ? 60 : 200) * aspect))));
  const comfort = shown / (0.8 * Math.min(minWidth, widest));
  return { width: own, height: Math.max(10, Math.round(own / aspect)), scale: shown / own, comfort };
}

export class Filling {
  /** @type {Shape[]} */
  #shapes = [];
  #columns = 1;
  /** Each row's room for words above and below. It never shrinks, so a plot keeps still. @type {number[][]} */
  #words = [];
  #planned = "";
  #busy = false;

  /**
   * @param {import("./player.js").Player} player
   * @param {HTMLElement} room The figure's parent, of class ln-room.
   * @param {boolean} enlarge
   * @param {{width: number, height: number}} [sheet] The size from which it is enlarged.
   */
  constructor({ view, figure }, room, enlarge, sheet = SHEET) {
    this.view = view;
    this.figure = figure;
    this.room = room;
    this.enlarge = enlarge;
    this.sheet = sheet;
    this.resizes = new ResizeObserver(() => requestAnimationFrame(this.update));
    for (const element of [room, view.element]) this.resizes.observe(element);
    view.watchers.add(this.update);
  }

  update = () => {
    const { room, view } = this;
    if (this.#busy || this.figure.parentNode !== room || !room.clientWidth) return;
    const sizes = () => view.panels.map(({ frame }) => [frame.clientWidth, frame.clientHeight]).join();
    const before = sizes();
    this.#shapes = view.panels.map(({ plot }, i) =>
      shapeOf({ ...view.frames[i], ...plot.layout && { meta: plot.layout.meta } })
    );
    const wanted = JSON.stringify([room.clientWidth, room.clientHeight, this.#shapes]);
    if (wanted !== this.#planned) this.#plan();
    this.#planned = wanted;
    this.#place();
    this.#busy = true;
    try {
      if (sizes() !== before) view.draw();
    } finally {
      this.#busy = false;
    }
  };

  /** The largest lettering that leaves the panels comfortable, and the best number of columns for it. */
  #plan() {
    const { clientWidth, clientHeight, style } = this.room;
    const most = this.enlarge ? Math.min(clientWidth / this.sheet.width, clientHeight / this.sheet.height) : 1;
    for (const share of [1, 0.9, 0.8]) {
      const scale = Math.max(1, share * most);
      style.setProperty("--ln-scale", `${scale}`);
      const comforts = this.#shapes.map((_, i) => this.#try(i + 1)), best = Math.max(...comforts);
      this.#try(comforts.lastIndexOf(best) + 1);
      if (best >= 1 || scale === 1) break;
    }
  }

  /** @param {number} columns */
  #try(columns) {
    this.#columns = columns;
    const { element, frames } = this.view;
    const cells = this.#widths().flat().map((width, index) => /** @type {any} */ ({ width, index }));
    this.#words = inRows(cells.map(measureWords(element, frames, cells)), columns).map((row) => [
      Math.max(...row.map(({ title }) => title)),
      Math.max(...row.map(({ legend, note }) => legend + note)),
    ]);
    return this.#place();
  }

  #widths() {
    const { element } = this.view, rows = inRows(this.#shapes, this.#columns);
    element.style.minHeight = "";
    return rows.map((row) => widthsIn(row, element.clientWidth, element.clientHeight / rows.length));
  }

  /** Sizes the panels, and says how the most cramped of them fares: 1 is enough. */
  #place() {
    const { element, panels } = this.view, columns = this.#columns, rows = inRows(this.#shapes, columns);
    const widths = this.#widths(), whole = element.clientHeight, words = this.#words;
    panels.forEach(({ box }, i) => box.style.setProperty("--ln-box", `${widths.flat()[i]}px`));
    panels.forEach(({ title, legend, note }, i) => {
      const r = Math.floor(i / columns), [above, below] = words[r];
      words[r] = [Math.max(above, title.offsetHeight), Math.max(below, legend.offsetHeight + note.offsetHeight)];
    });

    // Rows share the height, though a row of wide pictures takes only what it can use.
    const usable = rows.map((row, r) => Math.max(...row.map(({ aspect }, i) => widths[r][i] / (aspect ?? 0))));
    const heights = [...usable];
    let left = whole - sum(words.flat()) - GAP * (rows.length - 1) - 2;
    [...rows.keys()].sort((a, b) => usable[a] - usable[b] || 0).forEach((r, done) => {
      left -= heights[r] = Math.floor(Math.min(usable[r], Math.max(LEAST_HEIGHT, left / (rows.length - done))));
    });

    const comforts = panels.map(({ box }, i) => {
      const r = Math.floor(i / columns), [above, below] = words[r], across = widths[r][i % columns];
      const { width, height, scale, comfort } = frameIn(this.#shapes[i], across, heights[r]);
      const margins = { over: (heights[r] - height) / 2, beside: (across - width) / 2 };
      const sizes = { width, height, above, row: above + heights[r] + below, ...margins };
      for (const [name, pixels] of Object.entries(sizes)) box.style.setProperty(`--ln-${name}`, `${pixels}px`);
      box.style.setProperty("--ln-enlarged", `${scale}`);
      return comfort;
    });
    if (left >= 0) return Math.min(...comforts);
    element.style.minHeight = `${whole - left}px`; // the room is too small, and scrolls
    return Math.min(...comforts) * whole / (whole - left) / 4;
  }

  close() {
    this.resizes.disconnect();
    this.view.watchers.delete(this.update);
    this.view.element.style.minHeight = "";
  }
}
