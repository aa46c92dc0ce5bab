// A figure's state in the page's address, as ?figure.control=value.
import { same } from "./player.js";

/**
 * @param {import("./player.js").Player} player
 * @param {string} name
 */
export function followAddress(player, name) {
  const keys = player.spec.controls.map((/** @type {any} */ { key }) => `${name}.${key}`);
  const query = new URLSearchParams(location.search);
  player.controls.forEach((control, k) => {
    const text = query.get(keys[k]), value = text === null ? undefined : control.read(text);
    if (value !== undefined) control.set(player.position[k] = value);
  });
  player.onsettle = () => {
    if (self !== top) return;
    const url = new URL(location.href);
    player.controls.forEach((control, k) => {
      if (same(player.position[k], player.start[k])) url.searchParams.delete(keys[k]);
      else url.searchParams.set(keys[k], control.write(player.position[k]));
    });
    url.hash = player.figure.id;
    history.replaceState(history.state, "", url);
  };
}
