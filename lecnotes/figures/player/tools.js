// The quiet row of tools under a figure.
import { add, addButton } from "./dom.js";
import { save } from "./saving.js";
import { openStage } from "./stage.js";

/** @param {import("./player.js").Player} player */
export function addTools(player) {
  const { tr } = player.view;
  const row = add(player.figure, "div", { className: "ln-tools", role: "group", ariaLabel: tr("The figure’s tools") });
  const opener = addButton(row, tr("Full screen"), () => openStage(player, opener));
  for (const format of /** @type {const} */ (["svg", "png"])) {
    const failed = (/** @type {Error} */ error) => player.error.textContent = tr("Could not save: %1", error.message);
    addButton(row, tr("Save %1", format.toUpperCase()), () => save(player, format).catch(failed));
  }
}
