// The site's own behaviour, on top of the figures' player.
import { setExercises } from "./exercises.js";
import { bringToLife } from "./figures.js";
import { showProgress } from "./map.js";
import { offerChoices } from "./predictions.js";

addEventListener("DOMContentLoaded", () => {
  const { players } = /** @type {any} */ (globalThis).lecnotes;
  for (const player of players.values()) if (player.spec.capsule) bringToLife(player);
  offerChoices();
  setExercises();
  showProgress();
});
