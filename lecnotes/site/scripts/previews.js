// Shows what a reference or a term leads to, without leaving the place.
import { add } from "../../figures/player/dom.js";
import { tr } from "../../figures/player/wording.js";

/** A heading and a body for each id, as the build wrote them. @typedef {Record<string, string[]>} Previews */

const LINKS = "article a:is(.ln-cite, .ln-term)", GAP = 8, OPEN_AFTER = 200, CLOSE_AFTER = 250;
/** @type {Map<string, Promise<Previews>>} */
const loaded = new Map();
/** The link whose preview is open or on its way. @type {HTMLAnchorElement | null} */
let current = null;
/** @type {HTMLElement | null} */
let card = null;
let timer = 0;

/** @param {HTMLAnchorElement} link */
function previewsOf(link) {
  const src = link.href.replace(/(\.html)?([?#].*)?$/, ".previews.js");
  const load = () =>
    new Promise((resolve) => {
      const script = add(document.head, "script", { src });
      script.onload = () => resolve(/** @type {any} */ (script).previews ?? {});
      script.onerror = () => (loaded.delete(src), resolve({}));
    });
  if (!loaded.has(src)) loaded.set(src, load());
  return /** @type {Promise<Previews>} */ (loaded.get(src));
}

/** A small copy of each panel that a figure has drawn. @param {Element | null} target */
function picturesOf(target) {
  const plots = target?.matches("figure") ? [...target.querySelectorAll(".ln-plot")] : [];
  return plots.filter((plot) => plot.querySelector(".main-svg")).map((plot) => {
    const layers = [...plot.querySelectorAll(".main-svg")];
    const [width, height] = ["width", "height"].map((side) => layers[0].getAttribute(side));
    const picture = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
    picture.append(...layers.flatMap((layer) => [...layer.cloneNode(true).childNodes]));
    return picture;
  });
}

/**
 * @param {HTMLAnchorElement} link
 * @param {Previews} previews
 * @param {string} id
 */
function makeCard(link, previews, id) {
  const made = add(null, "aside", { id: "ln-preview", ariaLabel: tr("Preview") });
  const [heading, body] = previews[id], isHere = link.pathname === location.pathname;
  const places = new Set([heading, isHere && heading ? "" : previews[""]?.[0]]);
  const innerHTML = [...places].filter(Boolean).join(" · ");
  add(made, "a", { className: "ln-preview-place", href: link.href, innerHTML });
  add(made, "div", { innerHTML: body });
  for (const part of made.querySelectorAll("[id]")) part.removeAttribute("id");
  for (const term of made.querySelectorAll(".ln-term")) term.replaceWith(...term.childNodes);
  for (const part of made.querySelectorAll("a, img")) {
    const name = part.matches("a") ? "href" : "src";
    part.setAttribute(name, new URL(part.getAttribute(name) ?? "", link.href).href);
    part.setAttribute("tabindex", "-1");
  }
  const pictures = isHere ? picturesOf(document.getElementById(id)) : [];
  const row = add(null, "div", { className: "ln-preview-pictures", ariaHidden: "true" });
  row.append(...pictures);
  if (pictures.length) made.firstChild?.after(row);
  return made;
}

/** Put the card below its link, or above if only that has room, and wholly on the screen. */
function place() {
  if (!card || !current) return;
  const at = current.getBoundingClientRect(), { clientWidth } = document.documentElement;
  if (at.bottom < 0 || at.top > innerHeight) return card.hidden = true;
  const below = innerHeight - at.bottom - 2 * GAP, above = at.top - 2 * GAP;
  card.hidden = false;
  for (const formula of /** @type {NodeListOf<HTMLElement>} */ (card.querySelectorAll("div.math"))) {
    formula.style.fontSize = "";
    const share = formula.clientWidth / formula.scrollWidth;
    if (share < 1) formula.style.fontSize = `${Math.max(0.7, share - 0.02)}em`;
  }
  const isBelow = card.scrollHeight <= below || below >= above;
  card.style.maxHeight = `${isBelow ? below : above}px`;
  const centred = (at.left + at.right - card.offsetWidth) / 2;
  card.style.left = `${Math.max(GAP, Math.min(centred, clientWidth - card.offsetWidth - GAP))}px`;
  card.style.top = `${isBelow ? at.bottom + GAP : at.top - GAP - card.offsetHeight}px`;
}

function close() {
  clearTimeout(timer);
  current?.removeAttribute("aria-describedby");
  card?.remove();
  card = current = null;
}

/** Resolves to false if the link turns out to have no preview. @param {HTMLAnchorElement} link */
async function open(link) {
  clearTimeout(timer);
  if (link === current) return true;
  close();
  current = link;
  const previews = await previewsOf(link), id = decodeURIComponent(link.hash.slice(1));
  if (link !== current || card) return true;
  if (!Object.hasOwn(previews, id)) return close(), false;
  document.body.append(card = makeCard(link, previews, id));
  link.setAttribute("aria-describedby", card.id);
  place();
  document.fonts.ready.then(place);
  return true;
}

export function previewReferences() {
  /** @type {(event: Event, selector: string) => any} */
  const within = ({ target }, selector) => target instanceof Element && target.closest(selector);
  let isTouch = false;
  addEventListener("pointerover", (event) => {
    if (event.pointerType === "touch") return;
    const link = within(event, LINKS);
    if (link || within(event, "#ln-preview")) clearTimeout(timer);
    if (link) timer = setTimeout(open, OPEN_AFTER, link);
  });
  addEventListener("pointerout", (event) => {
    if (event.pointerType === "touch" || !within(event, `${LINKS}, #ln-preview`)) return;
    clearTimeout(timer);
    timer = setTimeout(close, CLOSE_AFTER);
  });
  addEventListener("focusin", (event) => {
    const link = within(event, LINKS);
    if (link?.matches(":focus-visible")) open(link);
    else if (link !== current && !within(event, "#ln-preview")) close();
  });
  addEventListener("pointerdown", (event) => {
    isTouch = event.pointerType === "touch";
    if (within(event, LINKS) !== current && !within(event, "#ln-preview")) close();
  });
  addEventListener("click", async (event) => {
    const link = within(event, LINKS);
    if (link && isTouch && event.detail && link !== current) {
      event.preventDefault();
      if (!await open(link)) location.assign(link.href);
    } else if (within(event, "a")) setTimeout(close);
  });
  addEventListener("keydown", (event) => event.key === "Escape" && close());
  for (const move of ["scroll", "resize"]) addEventListener(move, place, { passive: true });
}
