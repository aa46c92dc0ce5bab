// Shows results as the reader types: under the header's box, and in full on the search page.
import { tr } from "../../figures/player/wording.js";
import { mark } from "./marks.js";

/** @type {Promise<import("./finder.js").Find> | undefined} */
let loading;

/** @param {string} root any address in the site's top folder */
function load(root) {
  return loading ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL("_static/lecnotes/search.js", root).href;
    script.onload = () => resolve(/** @type {any} */ (globalThis).lecnotesFinder);
    script.onerror = () => {
      loading = undefined;
      reject(new Error(tr("The search could not be loaded. Check the connection, and type again.")));
    };
    document.head.append(script);
  });
}

/**
 * @param {string} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {import("./finder.js").Result} result
 * @param {string} root
 */
function item({ address, id, title, place, excerpt, words }, root) {
  const url = new URL(address, root);
  url.searchParams.set("found", words.join(" "));
  url.hash = id;
  const link = make("a", { href: url.href }, make("b", {}, title), " ", make("small", {}, place), " ");
  link.append(make("span", {}, excerpt));
  mark(link, words);
  return make("li", {}, link);
}

/**
 * @param {HTMLFormElement} form
 * @param {boolean} whole whether this is the search page's own form
 */
function attach(form, whole) {
  const input = /** @type {HTMLInputElement} */ (form.elements.namedItem("q"));
  const status = make("p", {}), list = make("ol", {});
  const panel = make("div", { className: "ln-results", hidden: true }, status, list);
  status.setAttribute("role", "status");
  input.autocomplete = "off";
  form.append(panel);
  let composing = false;

  async function show(most = whole ? 50 : 8) {
    const query = input.value.trim();
    panel.hidden = !query;
    if (!query) return;
    if (!list.children.length) status.textContent = tr("Searching…");
    try {
      const find = await load(form.action);
      if (query !== input.value.trim()) return;
      const { count, results } = find(query.slice(0, 200), most);
      if (!count && composing) return; // these letters are only on their way to a word
      const found = count > 1 ? tr("%1 results", count) : tr("1 result");
      status.textContent = count ? found : tr("Nothing was found for “%1”.", query);
      list.replaceChildren(...results.map((result) => item(result, form.action)));
      if (count <= most) return;
      const href = new URL(`?${new URLSearchParams({ q: query })}`, form.action).href;
      const more = make("a", { href, className: "ln-more" }, whole ? tr("More results") : tr("All results"));
      if (whole) {
        more.onclick = (event) => {
          event.preventDefault();
          show(most + 100).then(() => list.querySelectorAll("a")[most]?.focus());
        };
      }
      list.append(make("li", {}, more));
    } catch (error) {
      status.textContent = /** @type {Error} */ (error).message;
    }
  }

  input.addEventListener("focus", () => load(form.action).catch(() => {})); // typing tries again, and says why
  input.addEventListener("input", () => show());
  input.addEventListener("compositionstart", () => composing = true);
  input.addEventListener("compositionend", () => (composing = false, show()));
  form.addEventListener("keydown", (event) => {
    // The key is an input method's. Safari sends its Enter after the end, and only the code tells.
    if (event.isComposing || event.keyCode === 229) return void (event.key === "Enter" && event.preventDefault());
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!(step || event.key === "Escape" && !whole && !panel.hidden)) return;
    event.preventDefault();
    const stops = [input, ...list.querySelectorAll("a")];
    if (step && panel.hidden) show();
    else if (step) stops[stops.indexOf(/** @type {any} */ (event.target)) + step]?.focus();
    else {
      input.focus();
      panel.hidden = true;
    }
  });

  if (whole) {
    input.value = new URLSearchParams(location.search).get("q") ?? "";
    input.addEventListener(
      "input",
      () => history.replaceState(null, "", `?${new URLSearchParams({ q: input.value })}`),
    );
    if (input.value) show();
    else input.focus();
  } else {
    input.addEventListener("click", () => show());
    for (const type of ["pointerdown", "focusin"]) {
      addEventListener(type, (event) => form.contains(/** @type {Node} */ (event.target)) || (panel.hidden = true));
    }
    addEventListener("keydown", (event) => {
      const editing = event.target instanceof HTMLTextAreaElement;
      if (editing || event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      input.focus();
    });
  }
}

export function offerSearch() {
  const forms = /** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll(".ln-search, .ln-search-page"));
  for (const form of forms) attach(form, form.matches(".ln-search-page"));
}
