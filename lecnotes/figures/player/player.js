// One figure: its controls, and the state that belongs to their position.
import { addCanvas } from "./canvas.js";
import { add, addButton } from "./dom.js";
import { payloadOf } from "./later.js";
import { library, widenPlotly } from "./library.js";
import { inflate, readPayload } from "./payload.js";
import { addPoint, addPoints } from "./points.js";
import { addChoice, addSlider } from "./sliders.js";
import { addTools } from "./tools.js";
import { View } from "./view.js";

/** Has Python draw a position, and gives the packed state. @typedef {(position: any[]) => Promise<string>} Compute */

/** @type {Record<string, (form: HTMLElement, spec: any, actions: any, view: View) => import("./sliders.js").Control>} */
const KINDS = { slider: addSlider, choice: addChoice, point: addPoint, points: addPoints, canvas: addCanvas };

export class Player {
  /** Finds the states that the payload lacks. @type {Compute} */
  compute = () => Promise.reject(new Error(this.view.tr("Run this cell in JupyterLab to bring the figure to life.")));
  /** Called when the reader lets go of a control. */
  onsettle = () => {};
  /** Called when a position has been drawn. */
  onshow = () => {};
  /** @type {Uint8Array | undefined} */
  #bytes;
  /** @type {import("./payload.js").Pool | undefined} */
  #pool;
  #waiting = false;
  #computing = false;

  /**
   * @param {HTMLElement} figure An element that holds the caption.
   * @param {any} spec What display.py wrote.
   */
  constructor(figure, spec) {
    this.figure = figure;
    this.spec = spec;
    this.whole = spec.whole; // whether the payload holds every position, or only the start
    /** @type {any[]} */
    this.start = spec.controls.map((/** @type {any} */ control) => control.start);
    this.position = [...this.start];
    const form = add(figure, "div", { className: "ln-controls" });
    this.error = add(figure, "div", { className: "ln-error", role: "status" });
    this.view = new View(add(figure, "div", { className: "ln-panels" }), spec);
    figure.append(...figure.querySelectorAll("figcaption"));
    addTools(this);
    /** @type {import("./sliders.js").Control[]} */
    this.controls = spec.controls.map((/** @type {any} */ control, /** @type {number} */ k) => {
      const box = add(form, "div", { className: "ln-control" });
      box.dataset.kind = control.play ? "play" : control.kind;
      add(box, "span", { className: "ln-label", textContent: control.label });
      const move = (/** @type {any} */ value) => {
        if (control.kind === "canvas") this.#rewind();
        this.move(k, value);
      };
      const busy = () => this.#computing || this.#waiting || !this.shown;
      const actions = { move, settle: () => this.onsettle(), busy };
      return KINDS[control.kind](box, control, actions, this.view);
    });
    this.view.ondraw = () => this.controls.forEach((control) => control.place?.());
    this.controls.forEach((control, k) => control.set(this.start[k]));
    if (this.start.length) {
      addButton(form, this.view.tr("Reset"), () => (this.moveAll(this.start), this.onsettle()), "ln-reset");
    }
    this.view.arrange(spec.frames);
    this.ready = Promise.all([payloadOf(spec).then(inflate), library.ready]).then(([bytes]) =>
      void (this.#bytes = bytes)
    );
  }

  /**
   * @param {number} k
   * @param {any} value
   */
  move(k, value) {
    this.controls[k].set(this.position[k] = value);
    if (!this.#waiting) queueMicrotask(() => this.draw()); // once, however many controls an event moves
    this.#waiting = true;
  }

  /** What was played belongs to the old drawing, and would be computed again at each move of the pen. */
  #rewind() {
    for (const [k, control] of this.spec.controls.entries()) if (control.play) this.move(k, 0);
  }

  /** @param {any[]} position */
  moveAll(position) {
    position.forEach((value, k) => this.move(k, value));
  }

  /** Draws at once if the payload has the state, since printing cannot wait for a promise. */
  draw() {
    this.#waiting = false;
    if (!this.#bytes || this.#computing) return;
    const pool = this.#pool ??= readPayload(this.#bytes), position = [...this.position];
    if (this.whole) {
      const index = position.reduce((n, i, k) => n * this.spec.controls[k].size + i, 0);
      this.#show({ pool, roots: pool.states[index] }, position);
      return;
    }
    const first = !this.view.state;
    if (first) this.#show({ pool, roots: pool.states[0] }, this.start);
    if (!first || !same(position, this.start)) this.#ask(position);
  }

  /**
   * One request is out at a time, and the next is for wherever the controls are by then.
   * @param {any[]} position
   */
  async #ask(position) {
    this.#computing = true;
    try {
      await this.showPacked(await this.compute(position), position);
    } catch (error) {
      this.error.textContent = /** @type {Error} */ (error).message;
      this.figure.classList.add("ln-stale");
    }
    this.#computing = false;
    if (!same(position, this.position)) this.draw();
  }

  /**
   * @param {string} payload
   * @param {any[]} position
   */
  async showPacked(payload, position) {
    const pool = readPayload(await inflate(payload));
    if (pool.exotic) await widenPlotly();
    this.#show({ pool, roots: pool.states[0] }, position);
  }

  /**
   * @param {import("./view.js").State} state
   * @param {any[]} position
   */
  #show(state, position) {
    this.error.textContent = "";
    this.figure.classList.remove("ln-stale");
    this.view.show(state);
    this.shown = position;
    this.figure.dataset.position = position.join();
    this.onshow();
  }
}

/**
 * @param {unknown} a
 * @param {unknown} b
 */
export function same(a, b) {
  return JSON.stringify(a) === JSON.stringify(b);
}
