"""Fills a page: a line such as ``<!-- generated: mistakes -->`` is followed by that list."""

import posixpath
import re
from collections.abc import Callable, Mapping

from lecnotes.reference.api import api
from lecnotes.reference.chapter_map import chapter_list, routes
from lecnotes.reference.chapters import Chapter
from lecnotes.reference.lists import bibliography, mistakes
from lecnotes.reference.words import ENGLISH, Words

Makers = Mapping[str, Callable[[list[Chapter], Words], str]]

IN_MARKDOWN: Makers = {
    "api": api,
    "bibliography": bibliography,
    "chapter_map": chapter_list,
    "mistakes": mistakes,
    "routes": routes,
}
"""What makes each list in a form that any viewer of Markdown shows."""

MARK = re.compile(
    r"^<!-- generated: (\w+) -->(?:(?:(?!<!-- generated).)*?^<!-- end of \1 -->)?[ \t]*$",
    re.MULTILINE | re.DOTALL,
)


def filled(
    page: str,
    text: str,
    chapters: list[Chapter],
    makers: Makers = IN_MARKDOWN,
    words: Words = ENGLISH,
) -> str:
    """The ``text`` of ``page`` with each list made afresh, in place of any that it held."""
    home = posixpath.dirname(f"/{page}")

    def made(mark: re.Match[str]) -> str:
        if mark[1] not in makers:
            raise ValueError(f"{page} asks for {mark[1]!r}; choose from {', '.join(makers)}.")
        block = makers[mark[1]](chapters, words)
        block = re.sub(r"(?<=\]\()/[^)]+", lambda to: posixpath.relpath(to[0], home), block)
        return f"<!-- generated: {mark[1]} -->\n\n{block}\n\n<!-- end of {mark[1]} -->"

    return MARK.sub(made, text)
