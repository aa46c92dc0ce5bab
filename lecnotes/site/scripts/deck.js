// A chapter's slides: reveal.js turns them, and each figure fills its own.
import { tr } from "../../figures/player/wording.js";
import { offerCode } from "./figures.js";
import { carryPlace } from "./language.js";
import { fitMaths } from "./maths.js";

/** The size at which a figure is laid out. It is lower than a full screen's, since a slide has words as well. */
const SHEET = { width: 640, height: 400 };
/** @type {Record<string, "next" | "prev">} */
const TURNS = { PageDown: "next", ArrowRight: "next", " ": "next", PageUp: "prev", ArrowLeft: "prev" };
/** @type {Record<string, number>} */
const STEPS = { ArrowUp: 1, ArrowDown: -1 };

const { Reveal, RevealNotes, lecnotes } = /** @type {any} */ (globalThis);

/**
 * Moves the first slider or choice of the slide's figure, and says whether there is one.
 * @param {number} step
 */
function nudge(step) {
  const player = lecnotes.players.get(Reveal.getCurrentSlide().querySelector(".ln-figure"));
  const controls = player?.spec.controls ?? [];
  const first = (/** @type {string} */ wanted) => controls.findIndex((/** @type {any} */ { kind }) => kind === wanted);
  const k = [first("slider"), first("choice")].find((index) => index >= 0);
  if (k === undefined) return false;
  player.move(k, Math.max(0, Math.min(controls[k].texts.length - 1, player.position[k] + step)));
  player.onsettle();
  return true;
}

/**
 * A control keeps the keys only if Tab led to it, and never Page Down or Page Up. So after a drag, a clicker still
 * turns the slide, whichever keys it sends.
 */
function shareKeys() {
  let tabbed = false;
  addEventListener("pointerdown", () => tabbed = false, true);
  addEventListener("keydown", (event) => {
    const { key } = event, focus = /** @type {HTMLElement} */ (document.activeElement);
    const held = focus.closest(".slides, .ln-below");
    tabbed ||= key === "Tab";
    if (key === "Tab" || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    if (held && tabbed && !/^(Page|Escape)/.test(key)) return;
    if (held) focus.blur();
    const turns = held && key in TURNS, releases = held && tabbed && key === "Escape";
    const nudged = key in STEPS && !Reveal.isOverview() && nudge(STEPS[key]);
    if (turns) Reveal[TURNS[key]]();
    if (!(turns || releases || nudged)) return; // the key is reveal.js's
    event.preventDefault();
    event.stopPropagation();
  }, true);
}

/** Neighbouring slides of one kind and heading. Every language has the same runs, but may need more slides for one. */
function runsOfSlides() {
  /** @type {number[][]} */
  const runs = [];
  let last = "";
  for (const [k, slide] of Reveal.getSlides().entries()) {
    const name = `${slide.dataset.kind} ${slide.querySelector("h2")?.textContent}`;
    if (name !== last) runs.push([]);
    runs[runs.length - 1].push(k);
    last = name;
  }
  return runs;
}

function keepSlide() {
  const runs = runsOfSlides();
  const [run, further, fragment] = carryPlace(() => {
    const { h, f = -1 } = Reveal.getIndices(), now = runs.findIndex((slides) => slides.includes(h));
    return [now, runs[now].indexOf(h), f];
  })?.map(Number) ?? [];
  if (runs[run]) Reveal.slide(runs[run][further] ?? runs[run].at(-1), 0, fragment);
}

addEventListener("DOMContentLoaded", async () => {
  shareKeys();
  await Reveal.initialize({
    // deck.css sizes the slides, so reveal.js scales nothing.
    ...{ width: "100%", height: "100%", margin: 0, minScale: 1, maxScale: 1, center: false },
    ...{ viewDistance: 1000, mobileViewDistance: 1000, scrollActivationWidth: 0 },
    ...{ hash: true, slideNumber: "c/t", controls: false, transition: "none" },
    keyboardCondition: () => !document.activeElement?.closest(".slides, .ln-below"),
    plugins: [RevealNotes],
  });
  for (const player of lecnotes.players.values()) {
    offerCode(player);
    new lecnotes.Filling(player, player.figure.parentElement, true, SHEET).update();
  }
  fitMaths();
  keepSlide();
  document.querySelector(".resume-button")?.replaceChildren(tr("Resume presentation"));
});
