// Zooming and panning a panel by wheel, drag, pinch and keys.
import { ARROWS } from "./overlay.js";

/** @typedef {{clientX: number, clientY: number}} Spot */

export const STEP = 1.5;
/** @type {Record<string, number>} */
const RATIOS = { "+": STEP, "=": STEP, "-": 1 / STEP, "0": 0 };

/**
 * The middle of one or two pointers, and how far apart they are.
 * @param {Map<number, Spot>} pointers
 */
function grip(pointers) {
  const [a, b = a] = pointers.values();
  const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;
  return { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2, spread };
}

/**
 * A press that a handle takes stays the handle's, so beside one a pan needs Shift or a second finger.
 * @param {import("./lens.js").Lens} lens
 * @param {AbortSignal} signal Ends it all.
 * @param {import("./wording.js").Translate} tr
 */
export function followGestures(lens, signal, tr) {
  const { frame } = lens.panel, early = { signal, capture: true };
  /** @type {Map<number, Spot>} */
  const pointers = new Map();
  /** Where the pan or pinch began, while there is one. @type {Spot | undefined} */
  let start;

  /** @param {PointerEvent} press */
  function take(press) {
    start = press;
    press.preventDefault();
    press.stopPropagation();
    for (const id of pointers.keys()) frame.setPointerCapture(id);
  }
  frame.addEventListener("pointerdown", (press) => {
    if (press.button) return;
    if (press.isPrimary) pointers.clear();
    pointers.set(press.pointerId, press);
    if (press.shiftKey || pointers.size > 1) take(press);
  }, early);
  frame.addEventListener("pointerdown", (press) => {
    if (press.button || press.defaultPrevented || lens.factor === 1) return;
    if (press.pointerType === "touch") start = press; // uncaptured, so that a tap still reaches a handle
    else take(press);
  }, { signal });
  frame.addEventListener("pointermove", (move) => {
    if (!pointers.has(move.pointerId)) return;
    const before = grip(pointers), after = grip(pointers.set(move.pointerId, move));
    if (start) lens.zoom(after.spread / before.spread, lens.sharesOf(before, start), lens.sharesOf(after, start));
  }, early);
  for (const name of /** @type {const} */ (["pointerup", "pointercancel"])) {
    addEventListener(name, ({ pointerId }) => {
      pointers.delete(pointerId);
      if (!pointers.size) start = undefined;
    }, early);
  }

  frame.addEventListener("wheel", (turn) => {
    turn.preventDefault();
    const pixels = turn.deltaY * (turn.deltaMode ? 30 : 1) * (turn.ctrlKey ? 4 : 1); // a trackpad's pinch holds Ctrl
    lens.zoom(STEP ** Math.max(-1, Math.min(1, -pixels / 200)), lens.sharesOf(turn));
  }, { signal, passive: false });

  frame.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) lens.zoom(1, [arrow[0] / 10, arrow[1] / 10], [0, 0]);
    else if (event.key in RATIOS) lens.zoom(RATIOS[event.key]);
    else return;
    event.preventDefault();
  }, { signal });
  const hint = {
    tabindex: "0",
    role: "group",
    "aria-label": tr("Plus and minus zoom this panel, and the arrow keys pan."),
  };
  for (const [name, value] of Object.entries(hint)) {
    frame.setAttribute(name, value);
    signal.addEventListener("abort", () => frame.removeAttribute(name));
  }
}
