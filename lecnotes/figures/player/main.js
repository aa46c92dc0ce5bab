// Finds the figures in a page. What this module exports becomes the global `lecnotes`.
import { followAddress } from "./address.js";
import { linkToColab, resume } from "./colab.js";
import { libraryWidget, linkWidget } from "./lab.js";
import { fetchPlotly, unpackPlotly } from "./library.js";
import { Player } from "./player.js";

/** The figures in the page, for the site's own scripts. @type {Map<Element, Player>} */
const players = new Map();

/** @param {HTMLElement} figure */
function mount(figure) {
  const spec = JSON.parse(figure.querySelector("script")?.textContent ?? "");
  let name = spec.name;
  for (let n = 2; document.getElementById(`figure-${name}`); n++) name = `${spec.name}-${n}`;
  figure.id = `figure-${name}`;
  const player = new Player(figure, spec), draw = () => player.draw();
  players.set(figure, player);
  if (spec.key) {
    linkToColab(player);
    return player.ready.then(draw);
  }
  followAddress(player, name);
  const nearby = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    nearby.disconnect();
    player.ready.then(draw);
  }, { rootMargin: "300px" });
  nearby.observe(figure);
  const drawIfUnseen = () => player.shown || draw();
  addEventListener("beforeprint", drawIfUnseen);
  matchMedia("print").addEventListener("change", drawIfUnseen);
  if (location.hash === `#${figure.id}`) addEventListener("load", () => figure.scrollIntoView());
}

function mountAll() {
  /** @type {NodeListOf<HTMLElement>} */
  const figures = document.querySelectorAll(".ln-figure:not([id])");
  for (const figure of figures) if (figure.querySelector("script")) mount(figure);
}

// On the site, plotly.js lies beside this file and is fetched after the text is on screen.
const ownAddress = document.currentScript?.getAttribute("src");
if (ownAddress) {
  addEventListener("DOMContentLoaded", () => {
    mountAll();
    const src = new URL("plotly.min.js", new URL(ownAddress, location.href));
    if (players.size) requestAnimationFrame(() => fetchPlotly({ src }));
  });
}

export { fetchPlotly, libraryWidget, linkWidget, mountAll, players, resume, unpackPlotly };
