"""Makes the written parts of a page follow the edition. Comments in the page mark those parts."""

import posixpath
import re
from urllib.parse import quote

from lecnotes.links import FULL_BOOK, links_in, rewritten
from lecnotes.notebooks import Notebook, source
from lecnotes.reference.contents import Contents
from lecnotes.reference.glossary import Term, is_glossary, with_only
from lecnotes.reference.markdown import plain

_FULL_BOOK = re.compile(r"<!-- full book -->(.*?)<!-- otherwise(?:: (.*?))? -->", re.DOTALL)
_CHOSEN = re.compile(r"<!-- chosen -->(.*?)<!-- end of chosen -->", re.DOTALL)
_FIRST = re.compile(r"\]\([^()]*\)<!-- first chapter -->")
_ROW = re.compile(r"^(?:\|.*\]\(.*|[-*] .*(?:\n +\S.*)*)", re.MULTILINE)
_CUT = "\0"
_COMMA = r"(?:,\s+|[、，]\s*)"
_TITLE = re.compile(rf"\A\s*# {re.escape(FULL_BOOK.title)}$", re.MULTILINE)


def _trimmed(row: str, page: str, contents: Contents) -> str:
    """A row without its links to omitted pages, or nothing if that leaves fewer than two."""
    cut = rewritten(row, page, lambda link: _CUT if contents.lacks(link.file) else link.typed)
    if cut == row:
        return row
    cut = re.sub(_COMMA + _CUT, "", re.sub(_CUT + _COMMA, "", cut))
    return cut if _CUT not in cut and len(list(links_in(cut, page))) > 1 else ""


def _chosen(passage: str, page: str, contents: Contents) -> str:
    """A passage with the rows that the edition has, in its order, or nothing if it has none."""
    found = list(_ROW.finditer(passage))
    if not found:
        return "" if any(contents.lacks(to.file) for to in links_in(passage, page)) else passage

    def place(row: str) -> int:
        return min((contents.places.get(link.page, 0) for link in links_in(row, page)), default=0)

    rows = sorted(filter(None, (_trimmed(row[0], page, contents) for row in found)), key=place)
    before, after = passage[: found[0].start()], passage[found[-1].end() :]
    return before + "\n".join(rows) + after if rows else ""


def _to_first(page: str, contents: Contents) -> str:
    first = [*contents.chapters, *contents.pages[1:], contents.pages[0]][0]
    return f"]({quote(posixpath.relpath(f'/{first.file}', posixpath.dirname(f'/{page}')))})"


def _glossary(text: str, page: str, contents: Contents) -> str:
    """With the terms that a chapter defines or uses, or that any page links to."""
    words = "\n\n".join(chapter.words for chapter in contents.chapters)
    everything = "".join(other.prose for other in contents.pages)

    def is_wanted(term: Term) -> bool:
        is_own = not term.page or term.page in contents.places
        return is_own or f"#{term.anchor})" in everything or term.is_used_in(words)

    return with_only(page, text, is_wanted)


def titled(page: str, text: str, contents: Contents) -> str:
    """The welcome page takes the edition's title, which must come before any translation."""
    is_welcome = contents.places.get(page) == 0 and contents.title
    return _TITLE.sub(lambda _: f"# {plain(contents.title)}", text) if is_welcome else text


def followed(page: str, text: str, contents: Contents) -> str:
    """The Markdown of ``page`` as this edition has it. The marks are used up."""
    text = _FULL_BOOK.sub(lambda mark: mark[1] if contents.is_full_book else mark[2] or "", text)
    text = _CHOSEN.sub(lambda mark: _chosen(mark[1], page, contents), text)
    text = _FIRST.sub(lambda _: _to_first(page, contents), text)
    text = titled(page, text, contents)
    return _glossary(text, page, contents) if is_glossary(page) else text


def followed_notebook(page: str, notebook: Notebook, contents: Contents) -> Notebook:
    """The notebook with each of its Markdown cells as this edition has it."""
    cells = [
        cell | {"source": followed(page, source(cell), contents)}
        if cell["cell_type"] == "markdown"
        else cell
        for cell in notebook["cells"]
    ]
    return notebook | {"cells": cells}
