"""Prints a built site as one book."""

import re
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from playwright.sync_api import Browser, Error, Page

from lecnotes import built, files
from lecnotes.pdf import answers
from lecnotes.pdf.binding import Printed, bind
from lecnotes.pdf.browser import chromium
from lecnotes.pdf.chapters import PACKED, Chapter, read_chapter
from lecnotes.pdf.links import Anchors, is_public, join_links, link_figures
from lecnotes.pdf.outline import outline, running_heads
from lecnotes.pdf.paper import PAPERS, Paper
from lecnotes.reference.words import Words

_HERE = Path(__file__).parent
_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"), autoescape=True, undefined=StrictUndefined
)
_LEFT_OUT = {"book/reference/api"}  # for looking things up beside an editor
_FIGURE_ROOM = 560  # the height of the screen that a figure is fitted to, in pixels
_FIT_TABLES = """() => {
  const tables = [...document.querySelectorAll("table")];
  const shares = tables.map((table) => table.parentElement.clientWidth / table.offsetWidth);
  tables.forEach((table, k) => shares[k] < 1 && (table.style.zoom = shares[k]));
}"""
_NUMBER = """(folios) => {
  const places = document.querySelectorAll(".ln-folio");
  for (const place of places) place.textContent = folios[place.dataset.of];
  document.body.classList.remove("ln-draft");
}"""


def _words(language: str) -> dict[str, str]:
    return Words(language).table(tomllib.loads((_HERE / "words.toml").read_text(encoding="utf-8")))


def _read(tab: Page, site: Path, book: dict[str, Any]) -> list[Chapter]:
    chapters = []
    for part in book["parts"]:
        for page in (page for page in part["pages"] if page not in _LEFT_OUT):
            try:
                chapters.append(read_chapter(tab, site, page, part["title"]))
            except Error as error:
                raise OSError(f"Cannot print {page}: {error.message.splitlines()[0]}") from None
    return chapters


def _show(tab: Page, template: str, context: dict[str, Any]) -> None:
    """From a file, since only a file may use the site's fonts and pictures."""
    markup = re.sub(PACKED, r"\1", _TEMPLATES.get_template(template).render(context))
    with tempfile.TemporaryDirectory() as folder:
        files.write(path := Path(folder, template), markup.encode())
        tab.goto(path.as_uri(), timeout=0)
        tab.evaluate("async () => void (document.body.offsetHeight, await document.fonts.ready)")


def _print(tab: Page) -> Printed:
    return Printed(tab.pdf(prefer_css_page_size=True, print_background=True))


def _print_numbered(tab: Page) -> Printed:
    """A draft finds the pages. Their numbers might then move something."""
    folios = _print(tab).folios
    for _ in range(4):
        tab.evaluate(_NUMBER, folios)
        printed = _print(tab)
        if printed.folios == folios:
            return printed
        folios = printed.folios
    raise ValueError("The book's page numbers change each time that it is printed.")


def _make(browser: Browser, site: Path, paper: Paper, solutions: bool) -> tuple[bytes, int]:
    book, anchors = built.description(site), Anchors()
    words, address = _words(book["catalogues"]), book["address"] * is_public(book["address"])
    tab = browser.new_page(viewport={"width": paper.pixels, "height": _FIGURE_ROOM})
    tab.set_default_timeout(60_000)
    tab.emulate_media(media="print")
    chapters = _read(tab, site, book)
    if chapters[0].heading.text == book["title"]:  # the title page has just said that
        chapters[0].heading.string = words["welcome"]
    for chapter in chapters:
        link_figures(chapter, address, words["to_figure"])
    if not solutions:
        answers.leave_out(chapters)
    join_links(chapters, anchors, address)
    chapters += answers.move_to_back(chapters, anchors, words) if solutions else []

    parts = outline(chapters, anchors)
    sheets = dict.fromkeys(sheet for chapter in chapters for sheet in chapter.sheets)
    context = {"book": book, "paper": paper, "sheets": sheets, "words": words, "parts": parts}
    context |= {"chapters": chapters, "address": address, "solutions": solutions}
    _show(tab, "book.html", context)
    tab.evaluate(_FIT_TABLES)
    printed = _print_numbered(tab)
    heads = running_heads(parts, printed.folios, printed.pages, words["contents"])
    _show(tab, "heads.html", context | {"heads": heads})
    return bind(printed, _print(tab), parts, book, words["contents"]), printed.pages


def print_site(
    site: Path, paper: Paper = PAPERS["a4"], solutions: bool = True
) -> tuple[bytes, int]:
    """The PDF of the built site in the folder ``site``, and how many pages it has."""
    try:
        with chromium() as browser:
            return _make(browser, site.resolve(), paper, solutions)
    except Error as error:
        raise OSError(f"Chromium failed: {error.message.splitlines()[0]}") from None
