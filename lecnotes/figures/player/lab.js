// A figure in a running JupyterLab. A widget that is never displayed links it to the kernel, so the
// saved notebook holds a picture, and no widget that could be missed when it opens again.
import { add } from "./dom.js";
import { unpackPlotly } from "./library.js";
import { Player } from "./player.js";
import { keepStills } from "./still.js";

/** The living figures, by the key that their outputs bear. @type {Map<string, Player>} */
const living = new Map();

/** JupyterLab puts a cell's outputs in the page only when they come near the screen. */
function attach() {
  for (const place of document.querySelectorAll("div[data-ln-live]:empty")) {
    const figure = living.get(/** @type {string} */ (place.getAttribute("data-ln-live")))?.figure;
    if (figure && !figure.isConnected) place.append(figure);
  }
}

/** @param {any} model */
function bringToLife(model) {
  const key = model.get("key"), spec = model.get("spec");
  const figure = add(null, "figure", { className: "ln-figure" });
  add(figure, "figcaption", { textContent: spec.description });
  const player = new Player(figure, spec);
  player.compute = (position) =>
    new Promise((resolve, reject) => {
      model.on("msg:custom", function answered(/** @type {any} */ { payload, error }) {
        model.off("msg:custom", answered);
        error ? reject(new Error(error)) : resolve(payload);
      });
      model.send({ position });
    });
  keepStills(player, (message) => model.send(message));
  player.ready.then(() => player.draw());

  const hiding = add(document.head, "style", { textContent: `[data-ln-still="${key}"] { display: none; }` });
  if (!living.size) arrivals.observe(document.body, { childList: true, subtree: true });
  living.set(key, player);
  attach();
  model.on("comm_live_update comm:close", () => { // the kernel is gone, so the picture takes over
    living.delete(key);
    if (!living.size) arrivals.disconnect();
    player.view.close();
    figure.remove();
    hiding.remove();
  });
}

const arrivals = new MutationObserver(attach);

export const libraryWidget = { initialize: (/** @type {any} */ { model }) => void unpackPlotly(model.get("source")) };

export const linkWidget = {
  /** A page that was reloaded can no longer update its old outputs, so it leaves them as pictures. */
  initialize(/** @type {any} */ { model }) {
    if (model.get("taken")) return;
    model.set("taken", true);
    model.save_changes();
    bringToLife(model);
  },
};
