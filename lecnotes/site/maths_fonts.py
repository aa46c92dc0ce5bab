"""KaTeX's fonts, cut down to the characters that the book has, which halves them."""

import io
import logging
import string
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont
from sphinx.application import Sphinx

from lecnotes import built, files
from lecnotes.site.browser_packages import browser_packages

_FOLDER = "_static/lecnotes/maths/fonts"
_NOTICES = [0, 13, 14]  # the copyright and the licence, which reserves the whole fonts' names


def _cut(path: Path, characters: str) -> bytes:
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it warns of the fonts' dates
    font, cut = TTFont(path, recalcTimestamp=False), io.BytesIO()
    subsetter = Subsetter(Options(hinting=False, name_IDs=_NOTICES))
    subsetter.populate(text=characters)
    subsetter.subset(font)
    font.save(cut)
    return cut.getvalue()


def _write(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    others = set(built.translations(Path(app.outdir)))
    paths = (path for path in Path(app.outdir).rglob("*.html") if others.isdisjoint(path.parents))
    pages = (path.read_text("utf-8", "replace") for path in paths)
    used = {character for page in pages if 'class="katex"' in page for character in set(page)}
    narrow = {character for character in used if east_asian_width(character) not in "WF"}
    characters = "".join(sorted(narrow | set(string.printable)))
    source, folder = browser_packages(), Path(app.outdir, _FOLDER)
    record, recipe = folder / "characters.txt", f"{source.name} {characters}".encode()
    if used and not (record.exists() and record.read_bytes() == recipe):
        for font in source.glob("katex/fonts/*"):
            files.write(folder / font.name, _cut(font, characters))
        files.write(record, recipe)


def _preload(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Fetch the commonest fonts beside the style sheets, and not after them."""
    signs = {"Main-Regular": 'class="katex"', "Math-Italic": " mathnormal", "Main-Bold": " mathbf"}
    body = context.get("body", "")
    fonts = [f"{_FOLDER}/KaTeX_{font}.woff2" for font, sign in signs.items() if sign in body]
    context.setdefault("first_fonts", []).extend(fonts if 'class="katex"' in body else [])


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("html-page-context", _preload)
    app.connect("build-finished", _write)
