"""A page of the site as a chapter on paper: drawn by its own scripts, then stripped of them."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urljoin

from bs4 import BeautifulSoup, PageElement, Tag
from playwright.sync_api import Page

_OPEN = """async () => {
  document.documentElement.style.setProperty("--ln-wide", "100%");
  for (const fold of document.querySelectorAll("article details:not(.ln-code)")) fold.open = true;
  document.body.offsetHeight; // asks for the fonts
  await document.fonts.ready;
}"""
# A player draws nothing until its payload and plotly.js have come, so this is asked repeatedly.
_DRAW = """() => {
  for (const player of globalThis.lecnotes?.players.values() ?? []) player.shown || player.draw();
  return !document.querySelector("article .ln-figure:not([data-position]) > script");
}"""
# Plots, code and formulas are most of a page. As comments they are passed along, and not parsed.
_TAKE = """async () => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  for (const { figure, controls, shown } of globalThis.lecnotes?.players.values() ?? []) {
    const values = controls.map((control, k) => control.words(shown[k])).filter(Boolean);
    if (controls.length) figure.dataset.values = values.join(" · ");
  }
  const article = document.querySelector("article").cloneNode(true);
  const unseen = "script, .katex-mathml, .ln-plot :is(.draglayer, g:empty)";
  for (const extra of article.querySelectorAll(unseen)) extra.remove();
  for (const heavy of article.querySelectorAll(".ln-plot, pre, .katex:not(:is(h1, h2) *)")) {
    if (!heavy.querySelector("a")) heavy.replaceChildren(new Comment(`ln:${heavy.innerHTML}`));
  }
  const sheets = [...document.styleSheets].filter((sheet) => sheet.href);
  return { markup: article.outerHTML, sheets: sheets.map((sheet) => sheet.href) };
}"""
_ON_SCREEN_ONLY = """.headerlink, .toctree-wrapper, #my-work, .ln-copy, .ln-helper, .ln-aside,
    .ln-code, .ln-task, .ln-controls, .ln-tools, .ln-embedding, .ln-float, .ln-error, .ln-buttons,
    .ln-verdict, .ln-notice, .ln-set-up > :not(.tag_settings), .ln-optional > summary,
    .ln-solution > summary, .ln-claim > [class*=highlight-]:not(.ln-solution *)"""
PACKED = r"(?s)<!--ln:(.*?)-->"
"""Mark-up that is kept in a comment until it is printed."""


@dataclass(frozen=True)
class Chapter:
    """``path`` is the page's address within the site, and ``sheets`` those of its style sheets."""

    path: str
    part: str
    article: Tag
    sheets: list[str]

    @property
    def heading(self) -> Tag:
        return self.article.select("h1")[0]


def element(name: str, kind: str, *children: PageElement | str, **attributes: str) -> Tag:
    """A new element of the class ``kind``. A child that is a string stays text."""
    made = Tag(name=name, attrs={"class": kind} | attributes)
    made.extend(children)
    return made


def read_chapter(tab: Page, site: Path, page: str, part: str) -> Chapter:
    """Open ``page`` with every fold open, wait for its figures, and keep what paper can show."""
    tab.goto((site / f"{page}.html").as_uri())
    tab.evaluate(_OPEN)
    tab.wait_for_function(_DRAW)
    taken = tab.evaluate(_TAKE)
    article = BeautifulSoup(taken["markup"], "html.parser").select("article")[0]
    for extra in article.select(_ON_SCREEN_ONLY):
        extra.extract()
    for fold in article.select(".ln-set-up, .ln-optional"):
        fold.unwrap()
    for image in article.select("img[src]"):
        image.attrs |= {"src": urljoin(tab.url, str(image["src"])), "loading": "eager"}
    if not article.h1:
        article.insert(0, element("h1", "", page))
    return Chapter(quote(f"{page}.html"), part, article, taken["sheets"])
