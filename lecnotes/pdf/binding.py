"""Reads where things fell in Chromium's PDF, and adds what Chromium cannot."""

import io
import logging
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.generic import Destination, Fit, IndirectObject

from lecnotes.pdf.outline import Entry, Parts


class Printed:
    """A PDF, with the place and the page number of everything that is linked to."""

    def __init__(self, content: bytes) -> None:
        self.reader = PdfReader(io.BytesIO(content))
        self.pages = len(self.reader.pages)
        named = self.reader.named_destinations
        self.places: dict[str, Destination] = {name.lstrip("/"): named[name] for name in named}
        self.folios = {
            name: (self.reader.get_destination_page_number(place) or 0) + 1
            for name, place in self.places.items()
        }


def bind(
    book: Printed, heads: Printed, parts: Parts, about: dict[str, Any], contents: str
) -> bytes:
    """The book with its running heads, its bookmarks and its title."""
    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it warns of copies that it has made itself
    writer = PdfWriter(clone_from=book.reader)
    for page, head in zip(writer.pages, heads.reader.pages, strict=True):
        page.merge_page(head)
        page.compress_content_streams()

    def mark(title: str, entry: Entry, parent: IndirectObject | None, is_open: bool) -> Any:
        at = Fit.xyz(top=book.places[entry.anchor].top)
        page = book.folios[entry.anchor] - 1
        return writer.add_outline_item(
            title=title, page_number=page, parent=parent, fit=at, is_open=is_open
        )

    writer.add_outline_item(title=contents, page_number=1)
    for title, chapters in parts:
        part = mark(title, chapters[0], None, is_open=True) if title else None
        for chapter in chapters:
            parent = mark(chapter.title, chapter, part, is_open=False)
            for section in chapter.inner:
                mark(section.title, section, parent, is_open=False)
    writer.page_mode = "/UseOutlines"
    writer.metadata = {"/Title": about["title"], "/Author": about["author"], "/Creator": "lecnotes"}
    writer.compress_identical_objects()
    writer.write(content := io.BytesIO())
    return content.getvalue()
