"""A page of the site as a chapter on paper: drawn by its own scripts, then stripped of them."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urljoin

from bs4 import BeautifulSoup, Tag
from playwright.sync_api import Page

_DRAW = """async () => {
  document.documentElement.style.setProperty("--ln-wide", "100%");
  for (const fold of document.querySelectorAll("article details:not(.ln-code)")) fold.open = true;
  document.body.offsetHeight; // asks for the fonts
  await document.fonts.ready;
  for (const player of globalThis.lecnotes?.players.values() ?? []) player.ready.then(() => player.draw());
}"""
_DRAWN = "[...globalThis.lecnotes?.players.values() ?? []].every((player) => player.shown)"
# Plots and listings are most of a page. As comments they are passed along, and never parsed.
_TAKE = """async () => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  for (const { figure, controls, shown } of globalThis.lecnotes?.players.values() ?? []) {
    const values = controls.map((control, k) => control.words(shown[k])).filter(Boolean);
    if (controls.length) figure.dataset.values = values.join(" · ");
  }
  const article = document.querySelector("article").cloneNode(true);
  for (const extra of article.querySelectorAll("script, .katex-mathml")) extra.remove();
  for (const heavy of article.querySelectorAll(".ln-plot, pre, .katex:not(:is(h1, h2, h3) *)")) {
    if (!heavy.querySelector("a")) heavy.replaceChildren(new Comment(`ln:${heavy.innerHTML}`));
  }
  const sheets = [...document.styleSheets].filter((sheet) => sheet.href || sheet.ownerNode.id.startsWith("plotly"));
  return {
    markup: article.outerHTML,
    sheets: sheets.map((sheet) => sheet.href ? `@import "${sheet.href}";` : [...sheet.cssRules].map((rule) => rule.cssText).join("")),
  };
}"""
_ON_SCREEN_ONLY = """.headerlink, .ln-copy, .ln-set-up, .ln-helper, .ln-aside, .ln-code, .ln-task,
    .ln-controls, .ln-tools, .ln-embedding, .ln-float, .ln-buttons, .ln-verdict, .ln-notice,
    .ln-claim > [class*=highlight-]:not(.ln-solution *), .ln-optional > summary,
    .ln-solution > summary, #my-work, .toctree-wrapper"""
PACKED = r"(?s)<!--ln:(.*?)-->"
"""Mark-up that is kept in a comment until it is printed."""


@dataclass(frozen=True)
class Chapter:
    """``path`` is the page's address within the site, and ``part`` the title of its part."""

    path: str
    part: str
    article: Tag
    sheets: list[str]

    @property
    def heading(self) -> Tag:
        return self.article.select("h1")[0]


def element(name: str, kind: str, *children: Tag | str, **attributes: str) -> Tag:
    """A new element of the class ``kind``. A child that is a string stays text."""
    made = Tag(name=name, attrs={"class": kind} | attributes)
    made.extend(children)
    return made


def read_chapter(tab: Page, site: Path, page: str, part: str) -> Chapter:
    """Open ``page`` with every fold open, wait for its figures, and keep what paper can show."""
    tab.goto((site / f"{page}.html").as_uri())
    tab.evaluate(_DRAW)
    tab.wait_for_function(_DRAWN)
    taken = tab.evaluate(_TAKE)
    article = BeautifulSoup(taken["markup"], "html.parser").select("article")[0]
    for extra in article.select(_ON_SCREEN_ONLY):
        extra.extract()
    for image in article.select("img[src]"):
        image.attrs |= {"src": urljoin(tab.url, str(image["src"])), "loading": "eager"}
    if not article.h1:
        article.insert(0, element("h1", "", page))
    return Chapter(quote(f"{page}.html"), part, article, taken["sheets"])
