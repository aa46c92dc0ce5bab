// A figure in full screen. A modal dialog covers the window, which is all that an iPhone allows,
// and a browser that can do so gives it the whole screen.
import { add, addButton } from "./dom.js";
import { Filling } from "./filling.js";
import { followGestures, STEP } from "./gestures.js";
import { Lens } from "./lens.js";

/**
 * Gives each panel a lens, and the tools their buttons, until `signal` ends it.
 * @param {import("./player.js").Player} player
 * @param {HTMLElement} row
 * @param {AbortSignal} signal
 */
function addLenses({ view, spec }, row, signal) {
  const zoomAll = (/** @type {number} */ ratio) => view.panels.forEach(({ lens }) => lens?.zoom(ratio));
  const closer = addButton(row, "+", () => zoomAll(STEP)), farther = addButton(row, "−", () => zoomAll(1 / STEP));
  closer.ariaLabel = closer.title = view.tr("Zoom in");
  farther.ariaLabel = farther.title = view.tr("Zoom out");
  const back = addButton(row, view.tr("Reset zoom"), () => zoomAll(0));
  const handled = spec.controls.some((/** @type {any} */ { panel }) => panel !== undefined);
  const textContent = handled
    ? view.tr("Scroll or pinch to zoom. Shift-drag to pan.")
    : view.tr("Scroll or pinch to zoom. Drag to pan.");
  add(row, "span", { textContent });

  let waiting = 0;
  const redraw = () => void (waiting ||= requestAnimationFrame(() => (waiting = 0, view.draw())));
  function equip() {
    view.panels.forEach((panel, i) => {
      if (panel.lens) return;
      panel.lens = new Lens(panel, spec.controls.some((/** @type {any} */ control) => control.panel === i), redraw);
      followGestures(panel.lens, signal, view.tr);
      redraw();
    });
    back.ariaDisabled = farther.ariaDisabled = `${view.panels.every(({ lens }) => lens?.factor === 1)}`;
  }
  equip();
  view.watchers.add(equip);
  signal.addEventListener("abort", () => {
    zoomAll(0);
    view.watchers.delete(equip);
    for (const panel of view.panels) panel.lens = undefined;
  });
}

/**
 * @param {import("./player.js").Player} player
 * @param {HTMLElement} opener The button in the figure's tools, which has the focus again afterwards.
 */
export function openStage(player, opener) {
  const { figure, view } = player, ending = new AbortController(), { signal } = ending;
  const { marginTop, marginBottom } = getComputedStyle(figure), height = `${figure.offsetHeight}px`;
  const gap = add(null, "div");
  Object.assign(gap.style, { height, marginTop, marginBottom }); // the page behind keeps its place
  const dialog = add(document.body, "dialog", {
    className: "ln-stage",
    ariaLabel: view.tr("The figure, in full screen"),
  });
  const room = add(dialog, "div", { className: "ln-room" });
  dialog.style.color = getComputedStyle(figure).color;
  figure.replaceWith(gap);
  room.append(figure);

  const zooms = add(null, "div", { className: "ln-zooms" });
  opener.before(zooms);
  addLenses(player, zooms, signal);
  const leave = addButton(opener.parentElement ?? figure, view.tr("Close"), () => dialog.close(), "ln-leave");
  opener.hidden = true;
  dialog.showModal();
  const first = [...figure.querySelectorAll("input")].find(({ type, checked }) => type === "range" || checked);
  (first ?? leave).focus({ preventScroll: true });
  const filling = new Filling(player, room, true);
  filling.update();

  room.requestFullscreen?.().catch(() => {}); // if it is refused, the dialog still fills the window
  room.onfullscreenchange = () => document.fullscreenElement || dialog.close();
  // JupyterLab takes a figure away when its kernel ends.
  new MutationObserver(() => figure.isConnected || dialog.close()).observe(room, { childList: true });
  dialog.onclose = () => {
    ending.abort();
    filling.close();
    zooms.remove();
    leave.remove();
    opener.hidden = false;
    gap.replaceWith(...room.children);
    dialog.remove();
    view.draw();
    opener.focus({ preventScroll: true });
  };
}
