// The tool that gives a figure's own address, and the code of an iframe for it.
import { add, addButton } from "../../figures/player/dom.js";
import { tr } from "../../figures/player/wording.js";

/**
 * @param {HTMLElement} parent
 * @param {string} ariaLabel
 * @param {string} label Its button's.
 */
function addField(parent, ariaLabel, label) {
  const field = add(parent, "input", { readOnly: true, ariaLabel, onfocus: () => field.select() });
  const button = addButton(parent, label, async () => {
    try {
      await navigator.clipboard.writeText(field.value);
      button.textContent = tr("Copied");
    } catch { // a page served over plain http has no clipboard
      field.focus();
      button.textContent = tr("Copy by hand");
    }
    setTimeout(() => button.textContent = label, 2500);
  });
  button.ariaLive = "polite";
  return field;
}

/** @param {import("../../figures/player/player.js").Player} player */
export function offerEmbedding(player) {
  const { figure } = player, tools = figure.querySelector(".ln-tools");
  const folder = document.getElementById("ln-embeds")?.getAttribute("content");
  if (!tools || !folder) return;
  const form = add(null, "div", { className: "ln-embedding", hidden: true });
  const link = addField(form, tr("The figure’s link"), tr("Copy link"));
  const code = addField(form, tr("The figure’s iframe code"), tr("Copy iframe code"));
  tools.after(form);

  function fill() {
    const name = encodeURIComponent(figure.id.slice("figure-".length));
    const address = new URL(`${folder}${name}.html`, location.href);
    address.search = /** @type {any} */ (globalThis).lecnotes.queryOf(player);
    const frame = document.implementation.createHTMLDocument().createElement("iframe");
    const title = figure.querySelector("figcaption")?.textContent?.match(/^.*?(?=\.\s|。|$)/s)?.[0];
    const size = {
      width: "100%",
      height: Math.min(640, 20 * Math.ceil((player.view.element.offsetHeight + 260) / 20)),
    };
    const attributes = { src: address, title, ...size, allow: "fullscreen", loading: "lazy", style: "border: 0" };
    for (const [key, value] of Object.entries(attributes)) frame.setAttribute(key, `${value}`);
    link.value = address.href;
    code.value = frame.outerHTML;
  }
  const opener = addButton(tools, tr("Embed"), () => {
    opener.ariaExpanded = `${form.hidden}`;
    form.hidden = !form.hidden;
    fill();
  }, "ln-embedder");
  opener.ariaExpanded = "false";
  new MutationObserver(() => form.hidden || fill()).observe(figure, { attributeFilter: ["data-position"] });
}
