"""The book's parts, chapters and sections, for its contents, bookmarks and running heads."""

from dataclasses import dataclass
from html import escape
from itertools import groupby

from bs4 import Tag

from lecnotes.pdf.chapters import Chapter
from lecnotes.pdf.links import Anchors


@dataclass(frozen=True)
class Entry:
    """A heading, with its ``words`` as plain text and as ``markup``, and the headings under it."""

    anchor: str
    number: str
    words: str
    markup: str
    inner: list["Entry"]

    @property
    def title(self) -> str:
        return f"{self.number} {self.words}".strip()


Parts = list[tuple[str, list[Entry]]]
"""Each part's title, which may be empty, and its chapters."""


def _entry(heading: Tag, anchors: Anchors, inner: list[Entry]) -> Entry:
    label = heading.select_one(".section-number")
    rest = [child for child in heading.children if child is not label]
    words = " ".join("".join(child.get_text() for child in rest).replace("\u200b", "").split())
    markup = "".join(
        str(child) if isinstance(child, Tag) and child.name != "a" else escape(child.get_text())
        for child in rest
    )
    return Entry(anchors.name(heading), label.text.strip() if label else "", words, markup, inner)


def outline(chapters: list[Chapter], anchors: Anchors) -> Parts:
    """Every chapter with its sections, by part."""

    def entry(chapter: Chapter) -> Entry:
        sections = [_entry(heading, anchors, []) for heading in chapter.article.select("h2")]
        return _entry(chapter.heading, anchors, sections)

    return [(part, list(map(entry, own))) for part, own in groupby(chapters, lambda c: c.part)]


def running_heads(
    parts: Parts, folios: dict[str, int], pages: int, contents: str
) -> list[tuple[str, str]]:
    """Each page's chapter and its latest section. A page that opens a chapter has neither."""
    heads = [("", "")] * 2 + [(contents, "")] * (pages - 2)
    for chapter in (chapter for _, chapters in parts for chapter in chapters):
        opening = folios[chapter.anchor]
        heads[opening - 1] = ("", "")
        for page in range(opening + 1, pages + 1):  # until the next chapter takes them over
            begun = [section.title for section in chapter.inner if folios[section.anchor] <= page]
            heads[page - 1] = (chapter.title, begun[-1] if begun else "")
    return heads
