// A box for Python. It is a plain textarea until it nears the screen, and stays one in a page opened from disk.
import { add, addButton } from "../../figures/player/dom.js";
import { tr } from "../../figures/player/wording.js";
import { FROM_DISK, siteFile } from "./python.js";

const MODULES = ["index", "extensions/commands/index", "languages/python", "prism/languages/python"];
// Without spellcheck, iOS leaves quotes and dashes as they were typed.
const AS_TYPED = { spellcheck: "false", autocorrect: "off", autocapitalize: "off", autocomplete: "off" };

/** @type {Promise<any> | undefined} */
let prism;
let count = 0;

async function fetchPrism() {
  const { editor } = await (await fetch(siteFile("python.json"), { cache: "no-cache" })).json();
  const style = new Promise((onload, onerror) => {
    add(document.head, "link", { rel: "stylesheet", href: siteFile(`${editor}layout.css`), onload, onerror });
  });
  const [modules] = await Promise.all([Promise.all(MODULES.map((m) => import(siteFile(`${editor}${m}.js`)))), style]);
  return Object.assign({}, ...modules);
}

export class Editor {
  /** Called when the reader changes the text. */
  onedit = () => {};
  /** Called on Ctrl+Enter. */
  onrun = () => {};
  /** @type {any} */
  #rich;
  #text = "";
  /** Whether Tab moves on, as it does after Escape and for someone who is only passing through. */
  #leaving = true;

  /**
   * @param {HTMLElement} parent
   * @param {string} label
   * @param {string} shortcut A sentence that says what Ctrl+Enter does.
   */
  constructor(parent, label, shortcut) {
    this.box = add(parent, "div", { className: "ln-editor" });
    this.input = add(this.box, "textarea", { className: "ln-plain" });
    this.keys = add(parent, "div", { className: "ln-keys" });
    const textContent = tr("%1 To leave the editor, press Esc and then Tab.", shortcut);
    const help = add(this.keys, "span", { id: `ln-keys-${++count}`, textContent });
    this.attributes = { ...AS_TYPED, "aria-label": label, "aria-describedby": help.id };
    this.#adopt(this.input);
    this.box.addEventListener("input", () => this.#changed());
    this.box.addEventListener("keydown", (event) => this.#press(event), true);
    this.box.addEventListener("keydown", (event) => event.stopPropagation());
    this.box.addEventListener("focusout", () => this.#leaving = true);
    this.box.addEventListener("click", () => this.#leaving = false);
    const nearby = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      nearby.disconnect();
      (prism ??= fetchPrism()).then((library) => this.#enrich(library), () => prism = undefined);
    }, { rootMargin: "300px" });
    if (!FROM_DISK) nearby.observe(this.box);
  }

  get value() {
    return this.#text;
  }

  set value(value) {
    if (value === this.#text) return;
    this.#text = value;
    if (this.#rich) this.#rich.setOptions({ value });
    else this.input.value = value;
    this.#text = this.input.value;
    this.#tidy();
  }

  /**
   * Marks the line that a message from Python numbers and quotes, in any language, until the next edit.
   * @param {string} message
   */
  pointTo(message) {
    this.#tidy();
    const code = this.#text.split("\n").map((line) => line.trim());
    const [number] = message.split("\n").flatMap((said) =>
      (said.match(/\d+/g) ?? []).map(Number).filter((n) => code[n - 1] && said.endsWith(code[n - 1]))
    );
    if (number) this.#rich?.lines[number]?.classList.add("ln-blamed");
  }

  #tidy() {
    this.box.querySelector(".ln-blamed")?.classList.remove("ln-blamed");
    if (!this.#rich) this.input.rows = this.#text.split("\n").length;
  }

  #changed() {
    if (this.input.value === this.#text) return;
    this.#text = this.input.value;
    this.#tidy();
    this.onedit();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      event.stopPropagation();
      this.onrun();
    } else if (event.key === "Escape" || (event.key === "Tab" && this.#leaving)) {
      this.#leaving = true;
      event.stopPropagation();
    } else if (event.key !== "Shift") this.#leaving = false;
  }

  /** @param {HTMLTextAreaElement} input */
  #adopt(input) {
    for (const [name, value] of Object.entries(this.attributes)) input.setAttribute(name, value);
    this.input = input;
  }

  /** @param {any} library */
  #enrich({ createEditor, defaultKeymap, editHistory, editorCommands, indentSelectedLines, insertTab }) {
    const plain = this.input, focused = document.activeElement === plain, leaving = this.#leaving;
    const options = { language: "python", value: this.#text, tabSize: 4, wordWrap: true };
    const rich = this.#rich = createEditor(this.box, options, editorCommands(defaultKeymap, []), editHistory());
    this.#adopt(rich.textarea);
    rich.on("update", () => this.#changed()); // undoing fires no input event
    if (focused) {
      this.input.focus();
      this.input.setSelectionRange(plain.selectionStart, plain.selectionEnd);
    }
    plain.remove();
    this.#leaving = leaving;
    const indent = () => {
      const [start] = rich.getSelection(), empty = !rich.value.split("\n")[rich.activeLine - 1];
      return empty ? insertTab(rich, start) : indentSelectedLines(rich);
    };
    const buttons = [
      addButton(this.keys, tr("Outdent"), () => indentSelectedLines(rich, true)),
      addButton(this.keys, tr("Indent"), indent),
    ];
    for (const button of buttons) button.onmousedown = (event) => event.preventDefault(); // a phone's keyboard stays
  }
}
