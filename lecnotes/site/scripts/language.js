// The link to this page in another language. It takes along the figures' states, which the query holds, and the place.

const KEY = "ln-place";

/**
 * Gives the place that such a link brought here, if one did.
 * @param {() => unknown[] | undefined} placeNow In terms that hold in every language.
 */
export function carryPlace(placeNow) {
  for (const link of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("a.ln-language"))) {
    const aim = () => {
      const query = new URLSearchParams(location.search), place = placeNow();
      if (place) query.set(KEY, place.join(" "));
      link.search = `${query}`;
    };
    for (const type of ["pointerdown", "contextmenu", "click"]) link.addEventListener(type, aim); // for a new tab too
  }
  const url = new URL(location.href), brought = url.searchParams.get(KEY);
  if (brought === null) return undefined;
  url.searchParams.delete(KEY);
  history.replaceState(history.state, "", url);
  return brought.split(" ");
}
