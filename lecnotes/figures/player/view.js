// The panels of one figure. Titles, legends and notes are HTML, so that they wrap.
import { add } from "./dom.js";
import { legendOf, writeLegend } from "./legend.js";
import { library } from "./library.js";
import { recolour, thaw } from "./payload.js";

/** @typedef {{pool: import("./payload.js").Pool, roots: number[]}} State */
/** @typedef {{template: any, dark: Record<string, string>, controls: {panel?: number}[]}} Look */
/** @typedef {Record<"box" | "title" | "frame" | "legend" | "note", HTMLElement> & {plot: any, drawn?: string}} Panel */

const CONFIG = { displayModeBar: false, typesetMath: false, showTips: false };

export class View {
  /** @type {Panel[]} */
  panels = [];
  /** @type {State | undefined} */
  state;
  /** Called whenever the panels have been drawn. */
  ondraw = () => {};

  /**
   * @param {HTMLElement} element
   * @param {Look} look
   */
  constructor(element, look) {
    this.element = element;
    this.look = look;
    this.resizes = new ResizeObserver(() => this.draw());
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
      const { box, title, frame, note, plot } = this.panels[i];
      const { minWidth = 270, aspect = "", note: words = "" } = layout.meta ?? {};
      const height = `${layout.height ?? 320}px`;
      box.style.flex = `${minWidth} 1 ${minWidth}px`;
      Object.assign(frame.style, { aspectRatio: aspect, maxHeight: height, height: aspect ? "" : height });
      title.textContent = layout.title?.text ?? "";
      note.textContent = words;
      plot.setAttribute("aria-label", `${title.textContent || "Plot"}, described in the caption`);
    });
  }

  /** @param {State} state */
  show(state) {
    this.state = state;
    this.draw();
  }

  draw() {
    const { state } = this;
    if (!state || !library.Plotly || !this.element.clientWidth) return;
    const [red, green, blue] = (getComputedStyle(this.element).color.match(/[\d.]+/g) ?? []).map(Number);
    const dark = red + green + blue > 384, colours = dark ? this.look.dark : {};
    const figures = state.roots.map((root) => thaw(state.pool, root, colours));
    this.arrange(figures.map((figure) => figure.layout));
    const sizes = this.panels.map(({ frame }) => ({ width: frame.clientWidth, height: frame.clientHeight }));
    figures.forEach((figure, i) => {
      // A state that Python has just computed shares no nodes with the last, so its content is compared.
      const content = state.pool.states.length > 1 ? state.roots[i] : figure;
      const panel = this.panels[i], key = JSON.stringify([content, dark, sizes[i]]);
      if (panel.drawn === key) return;
      panel.drawn = key;
      plotInto(
        panel.plot,
        figure,
        sizes[i],
        recolour(this.look.template, colours),
        this.look.controls.some((control) => control.panel === i),
      );
      writeLegend(panel.legend, legendOf(panel.plot));
    });
    this.ondraw();
  }

  close() {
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
  return library.Plotly.react(plot, data, { ...layout, ...size, template, title: undefined }, {
    ...CONFIG,
    staticPlot,
  });
}
