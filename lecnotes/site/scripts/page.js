// The site's own behaviour, on top of the figures' player.
import { setBlocks } from "./blocks.js";
import { offerEmbedding } from "./embedding.js";
import { setExercises } from "./exercises.js";
import { offerCode } from "./figures.js";
import { openFolds } from "./folds.js";
import { setFrame } from "./frame.js";
import { showProgress } from "./map.js";
import { markLanding } from "./marks.js";
import { fitMaths } from "./maths.js";
import { keepPlace } from "./place.js";
import { offerChoices } from "./predictions.js";
import { previewReferences } from "./previews.js";
import { offerSearch } from "./search.js";

addEventListener("DOMContentLoaded", () => {
  setFrame();
  setBlocks();
  const players = /** @type {any} */ (globalThis).lecnotes?.players ?? new Map(); // only pages with figures have it
  for (const player of players.values()) offerCode(player);
  players.forEach(offerEmbedding);
  fitMaths();
  offerChoices();
  setExercises();
  openFolds();
  showProgress();
  offerSearch();
  markLanding();
  keepPlace();
  previewReferences();
});
