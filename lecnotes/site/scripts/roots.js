// Where the book is. Each language has a site of its own, inside the English one.

const { content_root: own = ".", home = own } = document.documentElement.dataset;

/** The top folder of the site in this page's language. */
export const ROOT = new URL(own || ".", location.href);
/** The top folder of the English site. */
export const HOME = new URL(home || ".", location.href);
