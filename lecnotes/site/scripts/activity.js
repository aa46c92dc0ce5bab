// Shows what Python is doing for one exercise or figure, and lets the reader stop it.
import { add, addButton } from "../../figures/player/dom.js";
import { tr } from "../../figures/player/wording.js";
import { askPython, stopPython } from "./python.js";

/** The milliseconds after which a job is worth mentioning. */
const LONG = 700;

export class Activity {
  busy = false;
  /** Called when the reader presses Stop. */
  onstop = () => {};

  /** @param {HTMLElement} parent */
  constructor(parent) {
    this.element = add(parent, "div", { className: "ln-activity" });
    this.words = add(this.element, "span", { role: "status" });
    this.bar = add(this.element, "progress", { hidden: true, ariaLabel: tr("Python’s download") });
    this.stop = addButton(this.element, tr("Stop"), () => (this.onstop(), stopPython()));
    this.stop.hidden = true;
  }

  /**
   * @param {{key: string, size: number}} capsule
   * @param {object} request
   */
  async ask(capsule, request) {
    let words = tr("Waiting for Python…"), long = false;
    const timer = setTimeout(() => (long = true, this.#say(words)), LONG);
    this.busy = true;
    try {
      return await askPython(capsule, request, (stage, share = 0) => {
        words = stage === "running" ? tr("Running…") : share < 1 ? tr("Fetching Python…") : tr("Starting Python…");
        long ||= stage === "loading";
        if (long) this.#say(words);
        Object.assign(this.bar, { hidden: stage === "running", value: share });
      });
    } finally {
      clearTimeout(timer);
      this.busy = false;
      this.bar.hidden = true;
      this.#say("");
    }
  }

  /** @param {string} words */
  #say(words) {
    if (this.words.textContent !== words) this.words.textContent = words;
    this.stop.hidden = !words;
    this.element.classList.toggle("ln-active", Boolean(words));
  }
}
