// A figure's code. It runs in the page when the build could not foresee a position, or the reader edits it.
import { add, addButton } from "../../figures/player/dom.js";
import { tr } from "../../figures/player/wording.js";
import { Activity } from "./activity.js";
import { Editor } from "./editor.js";
import { FROM_DISK, stopPython } from "./python.js";

/**
 * Moves the fold that the build wrote after a figure into it.
 * @param {import("../../figures/player/player.js").Player} player
 */
export function offerCode(player) {
  const { spec, figure } = player;
  /** @type {HTMLElement | null | undefined} */
  const written = figure.closest(".ln-drawn")?.querySelector(".ln-code");
  if (!written && !spec.capsule) return;
  const code = written ?? add(null, "details", { className: "ln-code" });
  figure.append(code);
  if (!spec.capsule) return;
  const [, ...whole] = code.children;
  code.replaceChildren();
  code.classList.add("ln-practice");
  add(code, "summary", { textContent: tr("Edit code") });
  bringToLife(player, code);
  if (written) {
    add(code, "p", { className: "ln-whole", textContent: tr("All of this figure’s code, as the book ran it:") });
  }
  code.append(...whole);
}

/**
 * @param {import("../../figures/player/player.js").Player} player
 * @param {HTMLElement} code Where the editor goes.
 */
function bringToLife(player, code) {
  const { spec } = player, panels = player.view.element;
  /** @type {string} */
  let source = spec.source;
  /** Where the controls were when the reader pressed Stop. */
  let stoppedAt = "";

  // Whatever comes and goes floats over the panels or lies below them, so that they never move under the pointer.
  const float = add(null, "div", { className: "ln-float" }), activity = new Activity(float);
  const notice = add(null, "div", { className: "ln-notice", role: "status" });
  panels.before(float);
  panels.after(player.error, notice);
  activity.onstop = () => stoppedAt = JSON.stringify(player.position);

  const editor = new Editor(code, tr("The figure’s code"), tr("Ctrl+Enter runs it."));
  const buttons = add(code, "div", { className: "ln-buttons" });
  const printed = add(code, "pre", { className: "ln-printed", tabIndex: 0, ariaLabel: tr("What the code printed") });
  editor.value = source;

  /** @type {import("../../figures/player/player.js").Compute} */
  player.compute = async (position) => {
    const used = source, place = JSON.stringify(position), stopped = place === stoppedAt;
    stoppedAt = "";
    if (stopped) throw new Error(tr("Stopped."));
    const atStart = used === spec.source && !spec.whole && place === JSON.stringify(player.start);
    notice.textContent = atStart ? "" : FROM_DISK;
    if (atStart || FROM_DISK) return spec.payload;
    const answer = await activity.ask(spec.capsule, { job: "draw", source: used, position })
      .catch((error) => ({ error: error.message, printed: "" }));
    if (used !== source) return player.compute(position);
    printed.textContent = answer.printed;
    if (editor.value === used) editor.pointTo(answer.error ?? "");
    if (answer.error) throw new Error(answer.error);
    return answer.payload;
  };

  /** @param {string} text */
  function run(text) {
    if (FROM_DISK && text !== spec.source) return void (notice.textContent = FROM_DISK);
    const changed = text !== source;
    source = text;
    stoppedAt = printed.textContent = notice.textContent = "";
    player.whole = spec.whole && source === spec.source;
    if (changed && activity.busy) stopPython(); // the old code may never end
    player.draw();
  }

  /** The reader's version, while the book's is showing. */
  let edited = "";
  const label = () => {
    const original = editor.value === spec.source;
    restore.textContent = original && edited ? tr("Bring back my version") : tr("Restore the original");
    restore.disabled = original && !edited && source === spec.source;
  };
  editor.onrun = () => (run(editor.value), label());
  editor.onedit = label;
  addButton(buttons, tr("Run"), editor.onrun, "ln-main");
  const restore = addButton(buttons, "", () => {
    if (editor.value !== spec.source) [edited, editor.value] = [editor.value, spec.source];
    else if (edited) editor.value = edited;
    editor.onrun();
  });
  label();
}
