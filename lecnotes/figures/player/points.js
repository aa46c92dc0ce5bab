// A point to drag, and points to add, move and remove.
import { add, addButton } from "./dom.js";
import { ARROWS, Overlay, readPairs, writePairs } from "./overlay.js";

/** @typedef {import("./overlay.js").Pair} Pair */

const distance = (/** @type {Pair} */ a, /** @type {Pair} */ b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const short = (/** @type {Pair} */ point) => `(${point.map((value) => +value.toPrecision(4)).join(", ")})`;

/**
 * The index at which a function is least.
 * @param {Pair[]} points
 * @param {(point: Pair) => number} cost
 */
function best(points, cost) {
  const costs = points.map(cost);
  return costs.indexOf(Math.min(...costs));
}

/** @param {Pair[]} points */
function markers(points) {
  const marker = { size: 11, color: "#fff", line: { width: 3, color: "#1f2933" } };
  return { x: points.map(([x]) => x), y: points.map(([, y]) => y), mode: "markers", marker, showlegend: false };
}

/**
 * Keeps one button over each point, and gives them in order.
 * @param {Overlay} overlay
 * @param {Pair[]} points
 * @param {string} label
 */
function placeKnobs(overlay, points, label) {
  const { element } = overlay;
  while (element.children.length > points.length) element.lastChild?.remove();
  while (element.children.length < points.length) add(element, "button", { type: "button", className: "ln-knob" });
  const knobs = [...element.querySelectorAll("button")];
  knobs.forEach((knob, i) => {
    const [x, y] = overlay.toPixels(overlay.fromPixels(overlay.toPixels(points[i]))); // within reach
    knob.style.translate = `${x}px ${y}px`;
    knob.classList.toggle("ln-beyond", distance([x, y], overlay.toPixels(points[i])) > 3);
    knob.ariaLabel = overlay.view.tr("%1 at %2. The arrow keys move it.", label, short(points[i]));
  });
  return knobs;
}

/**
 * A drag that begins on a knob keeps its grip. A finger elsewhere scrolls, and only its tap counts.
 * @param {Overlay} overlay
 * @param {(pixels: Pair, knob: number) => number} take The index of the point to move, or −1.
 * @param {(index: number, pixels: Pair) => void} put
 * @param {() => void} settle
 */
function dragging(overlay, take, put, settle) {
  const { element } = overlay, knobs = () => [...element.querySelectorAll("button")];
  let tapping = false;
  element.onpointerdown = (press) => {
    const knob = knobs().findIndex((knob) => knob === press.target), pressed = overlay.pixelsOf(press);
    tapping = knob < 0 && press.pointerType === "touch";
    if (press.button || tapping) return;
    press.preventDefault();
    const index = take(pressed, knob);
    if (index < 0) return;
    const held = knobs()[index], { x, y, width, height } = held.getBoundingClientRect();
    const centre = overlay.pixelsOf({ clientX: x + width / 2, clientY: y + height / 2 });
    const [dx, dy] = knob < 0 ? [0, 0] : [centre[0] - pressed[0], centre[1] - pressed[1]];
    held.focus({ preventScroll: true, focusVisible: false });
    overlay.follow(press, (pixels) => put(index, [pixels[0] + dx, pixels[1] + dy]), settle);
  };
  element.onclick = (tap) => {
    if (tapping && tap.target === element) take(overlay.pixelsOf(tap), -1), settle();
  };
}

/**
 * @param {HTMLElement} form
 * @param {any} spec
 * @param {import("./sliders.js").Actions} actions
 * @param {import("./view.js").View} view
 * @returns {import("./sliders.js").Control}
 */
export function addPoint(form, spec, { move, settle }, view) {
  /** @type {Pair[] | undefined} */
  const places = spec.places;
  const overlay = new Overlay(view, spec), pairOf = (/** @type {any} */ value) => (places ? places[value] : value);
  add(form, "span", { className: "ln-help", textContent: view.tr("Drag the ring, or tap the plot.") });
  let now = spec.start;

  /** @param {Pair} pixels */
  function put(pixels) {
    move(places ? best(places, (place) => distance(overlay.toPixels(place), pixels)) : overlay.fromPixels(pixels));
  }
  dragging(overlay, (pixels, knob) => (knob < 0 && put(pixels), 0), (_, pixels) => put(pixels), settle);
  overlay.element.onkeydown = (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    const wanted = overlay.nudged(pairOf(now), event), [dx, dy] = ARROWS[event.key];
    const here = overlay.toPixels(pairOf(now)), there = overlay.toPixels(wanted);
    const cost = (/** @type {Pair} */ place) => {
      const [x, y] = overlay.toPixels(place), ahead = (x - here[0]) * dx + (y - here[1]) * dy;
      return ahead > distance([x, y], here) / 2 ? distance([x, y], there) : place === pairOf(now) ? 1e6 : Infinity;
    };
    move(places ? best(places, cost) : wanted);
    settle();
  };

  const place = () => overlay.fit() && placeKnobs(overlay, [pairOf(now)], spec.label);
  return {
    place,
    set: (value) => (now = value, place()),
    write: (value) => writePairs([places ? places[value].map((v) => +v.toPrecision(8)) : value]),
    read(text) {
      const [point] = readPairs(text) ?? [];
      return point && places ? best(places, (place) => distance(place, point)) : point;
    },
    words: (value) => view.tr("%1: %2", spec.label, short(pairOf(value))),
    trace: (value) => markers([pairOf(value)]),
  };
}

/**
 * @param {HTMLElement} form
 * @param {any} spec
 * @param {import("./sliders.js").Actions} actions
 * @param {import("./view.js").View} view
 * @returns {import("./sliders.js").Control}
 */
export function addPoints(form, spec, { move, settle }, view) {
  const overlay = new Overlay(view, spec), { element } = overlay, row = add(form, "div", { className: "ln-help" });
  /** @type {Pair[]} */
  let now = spec.start;
  let chosen = now.length - 1;

  /** @param {Pair} pixels */
  function insert(pixels) {
    if (now.length >= spec.most) return -1;
    chosen = now.length;
    move([...now, overlay.fromPixels(pixels)]);
    return chosen;
  }
  function remove() {
    if (now.length <= spec.least) return;
    move(now.filter((_, i) => i !== chosen));
    settle();
  }
  const focus = () => element.querySelectorAll("button")[chosen]?.focus({ preventScroll: true });
  const put = (/** @type {number} */ k, /** @type {Pair} */ point) =>
    move(now.map((old, i) => (i === k ? point : old)));

  const adder = addButton(row, view.tr("Add"), () => {
    if (!overlay.fit()) return;
    insert([element.clientWidth / 2, element.clientHeight / 2]);
    focus();
    settle();
  });
  const remover = addButton(row, view.tr("Remove"), remove);
  if (spec.least < spec.most) row.append(view.tr("Drag a point, or tap the plot to add one."));
  else row.replaceChildren(view.tr("Drag a point."));
  dragging(
    overlay,
    (pixels, knob) => (knob < 0 ? insert(pixels) : knob),
    (index, pixels) => put(index, overlay.fromPixels(pixels)),
    settle,
  );
  element.addEventListener("focusin", ({ target }) => {
    chosen = [...element.children].findIndex((knob) => knob === target);
    place();
  });
  element.onkeydown = (event) => {
    if (ARROWS[event.key]) put(chosen, overlay.nudged(now[chosen], event)), settle();
    else if (event.key === "Delete" || event.key === "Backspace") remove(), focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  function place() {
    chosen = Math.max(0, Math.min(chosen, now.length - 1));
    adder.disabled = now.length >= spec.most;
    remover.disabled = now.length <= spec.least;
    if (!overlay.fit()) return;
    placeKnobs(overlay, now, spec.label).forEach((knob, i) => knob.classList.toggle("ln-chosen", i === chosen));
  }
  return {
    place,
    set: (value) => (now = value, place()),
    write: writePairs,
    read(text) {
      const points = readPairs(text);
      return points && points.length >= spec.least && points.length <= spec.most ? points : undefined;
    },
    words: () => "",
    trace: markers,
  };
}
