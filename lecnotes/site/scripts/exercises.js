// A coding exercise, solved in the page. The verdict is that of the notebook's own checker.
import { add, addButton } from "../../figures/player/dom.js";
import { tr } from "../../figures/player/wording.js";
import { Activity } from "./activity.js";
import { downloadNotebook } from "./download.js";
import { Editor } from "./editor.js";
import { changeEntry, follow, PAGE, readEntry, trouble } from "./store.js";
import { addVerdict, showVerdict } from "./verdict.js";

/**
 * What practice.py wrote. The `call` is the line that checks the answer in a notebook.
 * @typedef {{name: string, stub: string, call: string, hints: string[], capsule: {key: string, size: number}}} Task
 */

class Exercise {
  /**
   * @param {HTMLElement} element
   * @param {Task} task
   * @param {Task[]} chapter Every task in the page.
   */
  constructor(element, task, chapter) {
    this.task = task;
    this.id = `${PAGE}#${task.name}`;
    element.id = `exercise-${task.name}`;
    element.classList.add("ln-practice");
    element.querySelector("p")?.remove();
    this.editor = new Editor(element, tr("Your code for %1", task.name), tr("Ctrl+Enter checks it."));
    this.editor.onedit = () => this.#change(this.#showing(this.editor.value));
    this.editor.onrun = () => this.check();

    const buttons = add(element, "div", { className: "ln-buttons" });
    this.checker = addButton(buttons, tr("Check"), () => this.check(), "ln-main");
    this.hinter = addButton(buttons, tr("Hint"), () => this.#hint());
    this.restarter = addButton(buttons, tr("Start again"), () => this.#startAgain());
    this.swapper = addButton(buttons, "", () => this.#bringBack());
    const keep = () => downloadNotebook(chapter).catch((error) => this.#say(error.message));
    addButton(buttons, tr("Download in the notebook"), keep);
    this.solved = add(buttons, "span", { className: "ln-solved", textContent: tr("✓ Solved") });
    this.activity = new Activity(element);
    this.verdict = addVerdict(element);
    this.printed = add(element, "pre", {
      className: "ln-printed",
      tabIndex: 0,
      ariaLabel: tr("What your code printed"),
    });
    this.printed.ariaLive = "polite";
    this.hints = add(add(element, "div", { ariaLive: "polite" }), "div", { className: "ln-hints" });
    this.notice = add(element, "div", { className: "ln-notice", role: "status" });
    follow(() => this.#show());
  }

  async check() {
    if (this.activity.busy) return;
    const source = this.editor.value;
    this.verdict.replaceChildren();
    this.printed.textContent = "";
    this.checker.ariaDisabled = "true";
    this.activity.onstop = () => this.checker.focus();
    const said = await this.activity.ask(this.task.capsule, { job: "check", source })
      .catch((error) => ({ verdict: "unchecked", headline: error.message }));
    this.checker.ariaDisabled = "false";
    const { details = [], printed = "" } = said, current = source === this.editor.value;
    showVerdict(
      this.verdict,
      current ? said : { ...said, details: [...details, tr("You have changed the code since.")] },
    );
    this.printed.textContent = printed;
    if (current) this.editor.pointTo(details.join("\n"));
    if (said.verdict === "passed") this.#change({ solved: true });
  }

  #hint() {
    const { hints = 0 } = readEntry(this.id);
    if (hints < this.task.hints.length) this.#change({ hints: hints + 1 });
  }

  /** Nothing is thrown away: the answer is set aside, as a different one from an imported file is. */
  #startAgain() {
    const { source, aside = [] } = readEntry(this.id);
    if (source === undefined) return;
    this.#change({ source: undefined, aside: [...aside.filter((text) => text !== source), source] });
    this.#say(tr("Your answer has been set aside, and you can bring it back."));
  }

  /** Pressing again and again goes through every answer in turn. */
  #bringBack() {
    const { source, aside = [] } = readEntry(this.id), last = aside.at(-1);
    if (last === undefined) return;
    const rest = aside.slice(0, -1).filter((text) => text !== source);
    this.#change({ ...this.#showing(last), aside: source === undefined ? rest : [source, ...rest] });
    this.#say(source === undefined ? tr("Your answer is back.") : tr("The two answers have changed places."));
    if (this.swapper.hidden) this.restarter.focus();
  }

  /**
   * The stub itself is not stored, so that an untouched exercise follows the book's edition.
   * @param {string} text
   */
  #showing(text) {
    return { source: text === this.task.stub ? undefined : text };
  }

  /** @param {string} headline */
  #say(headline) {
    showVerdict(this.verdict, { verdict: "unchecked", headline });
    this.printed.textContent = "";
  }

  /** @param {import("./store.js").Entry} fields */
  #change(fields) {
    changeEntry(this.id, fields);
    this.#show();
  }

  #show() {
    const { source, aside = [], solved, hints = 0 } = readEntry(this.id), all = this.task.hints;
    this.editor.value = source ?? this.task.stub;
    this.solved.hidden = !solved;
    this.restarter.ariaDisabled = String(source === undefined);
    this.swapper.hidden = !aside.length;
    this.swapper.textContent = source === undefined ? tr("Bring back my answer") : tr("Swap with the answer set aside");
    this.hinter.hidden = !all.length;
    this.hinter.ariaDisabled = String(hints >= all.length);
    for (let n = this.hints.children.length; n < Math.min(hints, all.length); n++) {
      add(this.hints, "div", { textContent: tr("Hint %1 of %2: %3", n + 1, all.length, all[n]) });
    }
    const warning = trouble(this.id) && tr("%1 Download it in the notebook to keep it.", trouble(this.id));
    if (this.notice.textContent !== warning) this.notice.textContent = warning;
  }
}

export function setExercises() {
  const scripts = [...document.querySelectorAll(".ln-task > script")];
  const tasks = scripts.map((script) => JSON.parse(script.textContent ?? ""));
  scripts.forEach((script, i) => new Exercise(/** @type {HTMLElement} */ (script.parentElement), tasks[i], tasks));
}
