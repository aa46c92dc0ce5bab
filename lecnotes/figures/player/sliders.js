// Sliders and choices. Each has the index of one of its texts as its value.
import { add, addButton } from "./dom.js";

/**
 * What the player needs of any control. `write` and `read` turn a value into the address and back,
 * and `words` into a line under a saved picture.
 * @typedef {object} Control
 * @property {(value: any) => void} set
 * @property {(value: any) => string} write
 * @property {(text: string) => any} read
 * @property {(value: any) => string} words
 * @property {() => void} [place]
 * @property {(value: any) => any} [trace]
 */
/** @typedef {{move: (value: any) => void, settle: () => void, busy: () => boolean}} Actions */

const PLAY_SECONDS = 7;
let choices = 0;

const numberIn = (/** @type {string} */ text) => Number(text.replaceAll(",", "").replaceAll("−", "-") || NaN);

/** @param {{label: string, texts: string[]}} spec */
function listed({ label, texts }) {
  return {
    write: (/** @type {number} */ i) => texts[i],
    /** A link may spell a number in another way, or round it to three digits. @param {string} text */
    read(text) {
      if (texts.includes(text)) return texts.indexOf(text);
      const misses = texts.map((other) => Math.abs(numberIn(other) - numberIn(text)));
      const least = Math.min(...misses.filter(Number.isFinite));
      return least <= 0.005 * Math.abs(numberIn(text)) ? misses.indexOf(least) : undefined;
    },
    words: (/** @type {number} */ i) => `${label}: ${texts[i]}`,
  };
}

/**
 * @param {HTMLElement} form
 * @param {any} spec
 * @param {Actions} actions
 * @returns {Control}
 */
export function addChoice(form, spec, { move, settle }) {
  const group = add(form, "div", { className: "ln-choice", role: "radiogroup", ariaLabel: spec.label });
  const name = `ln-choice-${choices++}`;
  const buttons = spec.texts.map((/** @type {string} */ text, /** @type {number} */ i) => {
    const label = add(group, "label");
    const button = add(label, "input", { type: "radio", name, oninput: () => move(i), onchange: settle });
    add(label, "span", { textContent: text });
    return button;
  });
  return { ...listed(spec), set: (i) => (buttons[i].checked = true) };
}

/**
 * @param {HTMLElement} form
 * @param {any} spec
 * @param {Actions} actions
 * @returns {Control}
 */
export function addSlider(form, spec, { move, settle, busy }) {
  /** @type {string[]} */
  const texts = spec.texts;
  const track = add(form, "div", { className: "ln-slider" }), last = texts.length - 1;
  const play = spec.play && addButton(track, "Play", toggle, "ln-play");
  const input = add(track, "input", { type: "range", min: 0, max: last, ariaLabel: spec.label, onchange: settle });
  const output = add(track, "span", { className: "ln-value" });
  output.style.minWidth = `${Math.min(16, Math.max(...texts.map((text) => text.length)))}ch`;
  input.oninput = () => move(input.valueAsNumber);

  /** @type {ReturnType<typeof setInterval> | undefined} */
  let timer;
  let stepping = false;
  function pause() {
    clearInterval(timer);
    timer = undefined;
    if (play) play.textContent = "Play";
  }
  function step() {
    if (busy()) return; // no frame is skipped while Python works on the last
    stepping = true;
    move(input.valueAsNumber < last ? input.valueAsNumber + 1 : 0);
    stepping = false;
    if (input.valueAsNumber === last) toggle();
  }
  function toggle() {
    if (timer) return pause(), settle();
    play.textContent = "Pause";
    timer = setInterval(step, Math.min(900, (1000 * PLAY_SECONDS) / last));
    step();
  }

  return {
    ...listed(spec),
    set(i) {
      if (!stepping) pause();
      input.value = i;
      input.ariaValueText = output.textContent = texts[i];
    },
  };
}
