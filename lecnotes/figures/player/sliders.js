// Sliders and choices. Each has the index of one of its texts as its value.
import { add, addButton } from "./dom.js";
import { breadth } from "./wording.js";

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
/** The least time between two changes to the address, since browsers ration them. */
const ADDRESS_MS = 150;
/** How far a finger moves, in pixels, before it shows whether it slides or scrolls. */
const SLOP = 6;
const THUMB = 16;
let choices = 0;

const numberIn = (/** @type {string} */ text) => Number(text.replaceAll(",", "").replaceAll("−", "-") || NaN);

/**
 * The address has the `texts`, which are English, and the reader sees the `labels`.
 * @param {{kind: string, label: string, texts: string[], labels?: string[]}} spec
 * @param {import("./wording.js").Translate} tr
 */
function listed({ kind, label, texts, labels = texts }, tr) {
  return {
    write: (/** @type {number} */ i) => texts[i],
    /** A slider goes to the number nearest to a link's. A choice needs it to three digits. @param {string} text */
    read(text) {
      if (texts.includes(text)) return texts.indexOf(text);
      const misses = texts.map((other) => Math.abs(numberIn(other) - numberIn(text)));
      const least = Math.min(...misses.filter(Number.isFinite));
      const near = kind === "slider" ? least < Infinity : least <= 0.005 * Math.abs(numberIn(text));
      return near ? misses.indexOf(least) : undefined;
    },
    words: (/** @type {number} */ i) => tr("%1: %2", label, labels[i]),
  };
}

/**
 * @param {HTMLElement} form
 * @param {any} spec
 * @param {Actions} actions
 * @param {import("./view.js").View} view
 * @returns {Control}
 */
export function addChoice(form, spec, { move, settle }, { tr }) {
  const group = add(form, "div", { className: "ln-choice", role: "radiogroup", ariaLabel: spec.label });
  const name = `ln-choice-${choices++}`;
  const buttons = (spec.labels ?? spec.texts).map((/** @type {string} */ text, /** @type {number} */ i) => {
    const label = add(group, "label");
    const button = add(label, "input", { type: "radio", name, autocomplete: "off", onchange: settle });
    button.oninput = () => move(i);
    add(label, "span", { textContent: text });
    return button;
  });
  return { ...listed(spec, tr), set: (i) => (buttons[i].checked = true) };
}

/**
 * @param {HTMLElement} form
 * @param {any} spec
 * @param {Actions} actions
 * @param {import("./view.js").View} view
 * @returns {Control}
 */
export function addSlider(form, spec, actions, { tr }) {
  /** @type {string[]} */
  const labels = spec.labels ?? spec.texts;
  const output = add(form, "span", { className: "ln-value" }), words = add(output, "span");
  output.dataset.longest = labels.reduce((a, b) => (breadth(b) > breadth(a) ? b : a));
  const track = add(form, "div", { className: "ln-slider" });
  const input = add(null, "input", { type: "range", min: 0, max: labels.length - 1, ariaLabel: spec.label });
  input.autocomplete = "off"; // the address restores a position, and the browser must not
  const interrupt = spec.play ? addPlay(track, input, actions, tr) : () => {};
  track.append(input);
  followInput(input, actions);
  return {
    ...listed(spec, tr),
    set(i) {
      interrupt();
      input.value = input.defaultValue = i;
      input.ariaValueText = words.textContent = labels[i];
    },
  };
}

/**
 * A browser may move a slider as soon as it is touched. Here a finger must tap it or slide along it, so that a swipe
 * only scrolls. `defaultValue` is the player's position.
 * @param {HTMLInputElement} input
 * @param {Actions} actions
 */
function followInput(input, { move, settle }) {
  /** @type {{x: number, y: number, does: "tap" | "slide" | "scroll"} | undefined} */
  let finger;
  function moveTo(/** @type {PointerEvent} */ { clientX }) {
    const { left, width } = input.getBoundingClientRect(), thumb = THUMB * width / input.offsetWidth; // if enlarged
    const share = (clientX - left - thumb / 2) / (width - thumb);
    const i = Math.round(Math.max(0, Math.min(1, share)) * Number(input.max));
    if (i !== Number(input.defaultValue)) move(i);
  }
  input.oninput = () => (finger ? (input.value = input.defaultValue) : move(input.valueAsNumber));
  input.onchange = () => finger || settle();
  input.onpointerdown = ({ pointerType, clientX: x, clientY: y }) => {
    finger = pointerType === "touch" ? { x, y, does: "tap" } : undefined;
  };
  input.onpointermove = (event) => {
    if (!finger) return;
    const dx = Math.abs(event.clientX - finger.x), dy = Math.abs(event.clientY - finger.y);
    if (finger.does === "tap" && Math.max(dx, dy) > SLOP) finger.does = dx > dy ? "slide" : "scroll";
    if (finger.does === "slide") moveTo(event);
  };
  input.onpointerup = (event) => {
    if (finger && finger.does !== "scroll") moveTo(event), settle();
  };
  input.onpointercancel = () => finger?.does === "slide" && settle();
  for (const end of ["touchend", "touchcancel"]) input.addEventListener(end, () => (finger = undefined));
}

/**
 * Play starts from the first frame, unless it is resumed where it was paused.
 * @param {HTMLElement} track
 * @param {HTMLInputElement} input
 * @param {Actions} actions
 * @param {import("./wording.js").Translate} tr
 * @returns {() => void} To be called whenever the slider is set.
 */
function addPlay(track, input, { move, settle, busy }, tr) {
  const button = addButton(track, tr("Play"), () => (timer ? pause() : play()), "ln-play");
  const last = Number(input.max), delay = Math.min(900, (1000 * PLAY_SECONDS) / last);
  /** @type {ReturnType<typeof setInterval> | undefined} */
  let timer;
  let stepping = false, midway = false;

  function stop() {
    clearInterval(timer);
    removeEventListener("blur", pause);
    timer = undefined;
    button.textContent = tr("Play");
  }
  function pause() {
    stop();
    settle();
  }
  /** @param {number} i */
  function show(i) {
    stepping = true;
    move(i);
    stepping = false;
    midway = i < last;
    if (!midway) pause();
    else if (i % Math.ceil(ADDRESS_MS / delay) === 0) settle();
  }
  function play() {
    button.textContent = tr("Pause");
    addEventListener("blur", pause); // the reader may have gone to copy the address
    const step = () => busy() || show(input.valueAsNumber + 1); // no frame is skipped while the last is on its way
    timer = setInterval(step, delay);
    if (midway || !input.valueAsNumber) step();
    else show(0);
  }
  return () => {
    if (stepping) return;
    midway = false;
    stop();
  };
}
