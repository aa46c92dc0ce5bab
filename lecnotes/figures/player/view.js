// The panels of one figure. Titles, legends and notes are HTML, so that they wrap.
import { add } from "./dom.js";
import { legendOf, writeLegend } from "./legend.js";
import { library } from "./library.js";
import { recolour, thaw } from "./payload.js";
import { screenRoom, setAside } from "./room.js";
import { redraw } from "./redraw.js";
import { translator } from "./wording.js";

/** @typedef {{pool: import("./payload.js").Pool, roots: number[]}} State */
/** @typedef {{template: any, dark: Record<string, string>, controls: {panel?: number}[], frames: any[]}} Look */
/** @typedef {{plot: any, lens?: import("./lens.js").Lens}} Drawing */
/** @typedef {Record<"box" | "title" | "frame" | "legend" | "note", HTMLElement> & Drawing} Panel */

const CONFIG = { displayModeBar: false, typesetMath: false, showTips: false };

const sizesOf = (/** @type {any[]} */ layouts) => layouts.map(({ height, meta }) => [height, meta?.minWidth]).join();

export class View {
  /** @type {Panel[]} */
  panels = [];
  /** @type {State | undefined} */
  state;
  /** Called whenever the panels have been drawn. */
  ondraw = () => {};
  /** Called after that. @type {Set<() => void>} */
  watchers = new Set();
  /** The panels' sizes as asked for, and all that their places were last worked out from. @type {any[]} */
  #frames = [];
  #fitted = "";
  #closing = new AbortController();

  /**
   * @param {HTMLElement} element
   * @param {Look & {words?: Record<string, string>}} look
   */
  constructor(element, look) {
    this.element = element;
    this.look = look;
    this.tr = translator(look.words);
    const { signal } = this.#closing, refit = () => (this.#fit(), this.draw());
    addEventListener("resize", refit, { signal });
    // Paper is light, whatever the screen is. Browsers differ in which of these they send.
    const print = (/** @type {boolean} */ on) => (element.classList.toggle("ln-printing", on), refit());
    addEventListener("beforeprint", () => print(true), { signal });
    addEventListener("afterprint", () => print(false), { signal });
    matchMedia("print").addEventListener("change", ({ matches }) => print(matches), { signal });
    this.resizes = new ResizeObserver(() => requestAnimationFrame(refit));
    this.resizes.observe(element);
    this.themes = new MutationObserver(() => this.draw());
    for (const root of [document.documentElement, document.body]) this.themes.observe(root, { attributes: true });
  }

  /** @param {any[]} layouts */
  arrange(layouts) {
    for (const panel of this.panels.splice(layouts.length)) {
      library.Plotly?.purge(panel.plot);
      panel.box.remove();
    }
    layouts.forEach((layout, i) => {
      if (!this.panels[i]) {
        const box = add(this.element, "div", { className: "ln-panel" });
        const [title, frame, legend, note] = ["title", "frame", "legend", "note"]
          .map((part) => add(box, "div", { className: `ln-${part}` }));
        const plot = add(frame, "div", { className: "ln-plot", role: "img" });
        this.panels[i] = { box, title, frame, legend, note, plot };
      }
      const { title, note, plot } = this.panels[i], words = String(layout.meta?.note ?? "");
      // Where Python draws as the reader goes, the longest note cannot be foreseen. Its place at least never shrinks.
      if (note.textContent.length > words.length) note.style.minHeight = `${note.offsetHeight}px`;
      if (note.textContent !== words) note.textContent = words;
      if (title.textContent !== (layout.title?.text ?? "")) title.textContent = layout.title?.text ?? "";
      const name = title.textContent || this.tr("Plot");
      plot.setAttribute("aria-label", this.tr("%1, described in the caption", name));
    });
    this.#frames = sizesOf(layouts) === sizesOf(this.look.frames) ? this.look.frames : layouts;
    this.#fit();
  }

  get frames() {
    return this.#frames;
  }

  #fit() {
    const width = this.element.clientWidth, printing = this.element.classList.contains("ln-printing");
    const room = printing || !this.look.controls.length ? Infinity : screenRoom();
    const key = [width, room, this.element.closest(".ln-room"), sizesOf(this.#frames)].join();
    if (!width || !this.#frames.length || key === this.#fitted) return;
    this.#fitted = key;
    this.look.template.layout.font.family = getComputedStyle(this.element).fontFamily;
    if (!this.element.closest(".ln-room")) setAside(this, this.#frames, room); // there, filling.js sets the sizes
  }

  /** @param {State} state */
  show(state) {
    this.state = state;
    this.draw();
  }

  draw() {
    const { state } = this;
    if (!state || !library.Plotly) return;
    const [red, green, blue] = (getComputedStyle(this.element).color.match(/[\d.]+/g) ?? []).map(Number);
    const dark = red + green + blue > 384, colours = dark ? this.look.dark : {};
    const figures = state.roots.map((root) => thaw(state.pool, root, colours));
    this.arrange(figures.map((figure) => figure.layout));
    if (!this.element.clientWidth) return; // measured after the last write, so that the page is laid out once
    const sizes = this.panels.map(({ frame }) => ({ width: frame.clientWidth, height: frame.clientHeight }));
    figures.forEach((figure, i) => {
      const panel = this.panels[i];
      panel.lens?.adapt(figure);
      plotInto(
        panel.plot,
        figure,
        sizes[i],
        recolour(this.look.template, colours),
        this.look.controls.some((control) => control.panel === i),
      );
      writeLegend(panel.legend, legendOf(panel.plot), panel.lens);
    });
    this.ondraw();
    for (const watcher of this.watchers) watcher();
  }

  close() {
    this.#closing.abort();
    this.resizes.disconnect();
    this.themes.disconnect();
    this.arrange([]);
  }
}

/**
 * @param {HTMLElement} plot
 * @param {{data: any[], layout: any}} figure
 * @param {{width: number, height: number}} size
 * @param {any} template
 * @param {boolean} [staticPlot] Under a handle there is no hovering, and plotly is quicker without it.
 */
export function plotInto(plot, { data, layout }, size, template, staticPlot = false) {
  if (layout.annotations) layout.margin = { t: 28, ...layout.margin }; // subplot titles
  return redraw(plot, data, { ...layout, ...size, template, title: undefined }, {
    ...CONFIG,
    staticPlot,
  });
}
