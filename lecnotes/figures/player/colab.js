// A figure in Colab, where an output runs its own script and may call the kernel.
import { host } from "./library.js";
import { same } from "./player.js";
import { keepStills } from "./still.js";

/** @type {Map<string, import("./player.js").Player>} */
const linked = new Map();

/** @param {import("./player.js").Player} player */
export function linkToColab(player) {
  const { key } = player.spec;
  linked.set(key, player);
  /** @param {object} message */
  async function send(message) {
    try {
      const { data } = await host.google.colab.kernel.invokeFunction(`lecnotes.${key}`, [message], {});
      return data["application/json"];
    } catch {
      return { error: player.view.tr("Run this cell to bring the figure to life.") };
    }
  }
  player.compute = async (position) => {
    const { saved } = player.spec;
    const { payload, error } = same(saved?.position, position) ? saved : await send({ position });
    if (error) throw new Error(error);
    return payload;
  };
  keepStills(player, send);
}

/**
 * A saved notebook has been opened: put the figure back as it was left.
 * @param {string} key
 * @param {any[]} position
 * @param {string} payload
 */
export function resume(key, position, payload) {
  const player = linked.get(key);
  if (!player || player.shown) return;
  player.controls.forEach((control, k) => control.set(player.position[k] = position[k]));
  if (!player.whole) player.spec.saved = { payload, position };
}
