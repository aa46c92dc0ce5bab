"""A page written out in another language. Its code and formulas are those of the English."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise

from lecnotes.language import translatable, wording
from lecnotes.language.written import written_in
from lecnotes.links import Link, rewritten
from lecnotes.notebooks import Notebook, source, with_set_up
from lecnotes.reference.chapters import Chapter
from lecnotes.reference.contents import Contents
from lecnotes.reference.following import titled
from lecnotes.reference.words import Words
from lecnotes.solutions import unfolded

_SPEAK = "from lecnotes.language import speak\n\nspeak({}, {})"
_TITLE = translatable("Show the outputs in this notebook's language (run this first)")


def translated_page(
    page: Chapter, words: Words, book: Contents | None, beside: Sequence[Chapter] = ()
) -> Notebook:
    """Its prose, with solutions unfolded. Links follow its headings, and those ``beside`` it."""
    targets = {"": page} | {other.page: other for other in beside}

    def to_heading(link: Link) -> str:
        target = targets.get(link.page)
        is_heading = link.anchor and not link.anchor.startswith(("figure-", "equation-", "term-"))
        new = is_heading and target and _anchors(target, words).get(link.anchor)
        return link.typed.replace(f"#{link.anchor}", f"#{new}") if new else link.typed

    def prose(markdown: str) -> str:
        markdown = titled(page.page, markdown, book) if book else markdown
        return rewritten(words.markdown(page.page, markdown), page.page, to_heading)

    cells = [
        cell | {"source": prose(source(cell))} if cell["cell_type"] == "markdown" else cell
        for cell in unfolded(page.notebook)["cells"]
    ]
    return written_in(words.language, page.notebook | {"cells": cells})


def speaking(language: str, page: str) -> str:
    """The code that makes a notebook's outputs follow its prose."""
    return _SPEAK.format(json.dumps(language), json.dumps(page, ensure_ascii=False))


def with_speaking_cell(notebook: Notebook, language: str, page: str) -> Notebook:
    """The notebook with a folded cell that holds that code."""
    return with_set_up(notebook, speaking(language, page), wording(language)(_TITLE))


def _headings(markdown: str) -> list[str]:
    from lecnotes.language.passages import parser

    return [
        "".join(part.content for part in token.children or [] if part.type != "html_inline")
        for opening, token in pairwise(parser().parse(markdown))
        if opening.type == "heading_open"
    ]


def _anchors(page: Chapter, words: Words) -> dict[str, str]:
    """Jupyter's name for each translated heading, by the site's name for the English one."""
    pairs = zip(*map(_headings, (page.prose, words.markdown(page.page, page.prose))), strict=False)
    return {
        re.sub(r"[^\w-]", "", english.lower().replace(" ", "-")): re.sub(
            r"[()%<>]", lambda sign: f"%{ord(sign[0]):X}", heading.replace(" ", "-")
        )
        for english, heading in reversed(list(pairs))
    }
