"""The pages of an edition, as its welcome page and its reference pages need to know them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lecnotes.links import FULL_BOOK, name_of
from lecnotes.notebooks import new_cell, read
from lecnotes.reference.chapters import Chapter


def read_page(name: str, path: Path) -> Chapter:
    """A notebook, or a page of Markdown as a notebook of one cell."""
    if path.suffix == ".ipynb":
        return Chapter(name, read(path))
    cell = new_cell("markdown", path.read_text("utf-8-sig", errors="replace"), "text")
    return Chapter(name, {"cells": [cell]}, path.suffix)


@dataclass
class Contents:
    """``pages`` are in order, from the welcome page on."""

    title: str
    pages: list[Chapter]

    @classmethod
    def read(cls, title: str, root: Path, files: Mapping[str, Path]) -> "Contents":
        """The pages in ``files``, as an ``Edition`` lists them."""
        return cls(title, [read_page(name, root / path) for name, path in files.items()])

    @cached_property
    def chapters(self) -> list[Chapter]:
        return [page for page in self.pages[1:] if page.is_chapter]

    @cached_property
    def places(self) -> dict[str, int]:
        """Where each page comes, by its name."""
        return {page.page: place for place, page in enumerate(self.pages)}

    def lacks(self, file: str) -> bool:
        """Whether ``file`` is a page of the full book that the edition leaves out."""
        return file in FULL_BOOK.files.values() and name_of(file) not in self.places

    @property
    def is_full_book(self) -> bool:
        """Whether it has the full book's chapters, in their order, and no others."""
        return [chapter.page for chapter in self.chapters] == FULL_BOOK.chapters
