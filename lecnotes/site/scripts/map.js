// The reader's progress on the map of the book, and the buttons that move it between browsers.
import { add, addButton } from "../../figures/player/dom.js";
import { tr } from "../../figures/player/wording.js";
import { ROOT } from "./roots.js";
import { follow, readEntry, trouble } from "./store.js";
import { exportWork, importWork } from "./transfer.js";
import { addVerdict, showVerdict } from "./verdict.js";

/** @param {string} page */
function addressOf(page) {
  return new URL(`${page}.html`, ROOT).href;
}

/**
 * Ticks a chapter whose exercises are all solved, and counts them in one that is begun.
 * @param {Element} link
 * @param {string[]} ids
 */
function mark(link, ids) {
  const entries = ids.map(readEntry), solved = entries.filter((entry) => entry.solved).length;
  link.querySelector(".ln-tick")?.remove();
  if (!entries.some((entry) => entry.solved || entry.source !== undefined)) return;
  const tick = document.createElementNS("http://www.w3.org/2000/svg", "tspan");
  tick.setAttribute("class", solved ? "ln-tick ln-solved" : "ln-tick");
  tick.textContent = solved === ids.length ? " ✓" : solved ? ` ${solved}/${ids.length}` : " …";
  link.querySelector("text")?.append(tick);
}

export function showProgress() {
  const map = document.querySelector(".ln-map"), listed = /** @type {any} */ (globalThis).lecnotesPages;
  if (!map || !listed) return;
  /** @type {import("./transfer.js").Pages} */
  const pages = new Map(Object.entries(listed));
  const ids = new Map(
    [...pages].map(([page, { exercises }]) => [addressOf(page), exercises.map((name) => `${page}#${name}`)]),
  );

  const panel = add(null, "div", { className: "ln-practice", id: "my-work" });
  map.parentElement?.after(panel);
  const summary = add(panel, "p"), buttons = add(panel, "div", { className: "ln-buttons" });
  const picker = add(panel, "input", { type: "file", hidden: true }), report = addVerdict(panel);
  addButton(buttons, tr("Export my work"), exportWork).disabled = Boolean(trouble());
  addButton(buttons, tr("Import a file…"), () => picker.click()).disabled = Boolean(trouble());

  const show = () => {
    for (const link of map.querySelectorAll("a")) {
      mark(link, ids.get(new URL(link.getAttribute("href") ?? "", location.href).href) ?? []);
    }
    const all = [...ids.values()].flat(), solved = all.filter((id) => readEntry(id).solved);
    summary.textContent = trouble() || tr(
      "Coding exercises solved: %1 of %2. Above, ✓ is solved and … is begun. " +
        "Your answers and predictions are kept in this browser only. Export them to take them to another.",
      solved.length,
      all.length,
    );
  };
  picker.onchange = async () => {
    const file = picker.files?.[0];
    if (!file) return;
    try {
      showVerdict(report, { verdict: "passed", ...await importWork(file, pages) });
    } catch (error) {
      const headline = tr("%1 was not imported, and nothing has changed.", file.name);
      showVerdict(report, { verdict: "failed", headline, details: [/** @type {Error} */ (error).message] });
    }
    picker.value = "";
    show();
  };
  follow(show);
}
