"""What a copy of an edition holds."""

from dataclasses import dataclass, replace
from pathlib import Path

from lecnotes import notebooks
from lecnotes.edition import Edition
from lecnotes.language import ENGLISH
from lecnotes.language.written import language_of
from lecnotes.links import FULL_BOOK
from lecnotes.notebooks import Cell, Notebook, code_cells
from lecnotes.reference.chapters import Chapter
from lecnotes.reference.contents import Contents
from lecnotes.reference.following import followed
from lecnotes.reference.pages import filled
from lecnotes.reference.words import Words
from lecnotes.solutions import folded, read_unfolded, without_solutions
from lecnotes.sources.needs import with_needs
from lecnotes.translating.pages import translated_page, with_speaking_cell


@dataclass(frozen=True)
class Form:
    """The choices that shape a copy's pages. The folder's record keeps each of them."""

    solutions: bool = True
    language: str = ENGLISH

    def others(self) -> list["Form"]:
        """The forms that the same version of a page may also have."""
        return [replace(self, solutions=not self.solutions)]


def contents(edition: Edition, form: Form) -> dict[Path, bytes]:
    """Each file's content, by its name in the copy."""
    pages, english = page_contents(edition, form), replace(form, language=ENGLISH)
    # The English pages say what is needed, since a set-up cell quotes what may look like a path.
    naming = pages if form == english else page_contents(edition, english)
    return with_needs(edition.root, naming, edition.config) | pages


def page_contents(edition: Edition, form: Form) -> dict[Path, bytes]:
    """Those of the pages alone."""
    words = Words(form.language)
    words.of("site")  # an unknown language is refused before any work
    pages = [
        Chapter(page, _read(edition.root / name, form), name.suffix)
        for page, name in edition.pages.items()
    ]
    book = Contents(edition.title, pages)
    # The full book keeps the marks that following uses up, since editions are made from it.
    is_stock = book.is_full_book and book.title == FULL_BOOK.title

    def fitted(page: str, cell: Cell, was_english: bool) -> Cell:
        if cell["cell_type"] != "markdown":
            return cell
        text = cell["source"]
        if was_english:  # lists are made from the English, so a translated edition keeps its own
            text = text if is_stock else followed(page, text, book)
            text = filled(page, text, book.chapters, words=words)
        return cell | {"source": edition.relinked(text, page)}

    def written(page: Chapter) -> bytes:
        notebook = page.notebook
        is_english = language_of(notebook) == ENGLISH
        if is_english and not words.is_english:
            notebook = folded(translated_page(page, words, None if is_stock else book, pages))
            if code_cells(notebook):
                notebook = with_speaking_cell(notebook, form.language, page.page)
        cells = [fitted(page.page, cell, is_english) for cell in notebook["cells"]]
        if page.suffix == ".ipynb":
            return notebooks.dumps(notebook | {"cells": cells})
        return cells[0]["source"].encode()

    return {Path(page.file): written(page) for page in pages}


def _read(path: Path, form: Form) -> Notebook:
    """A page without outputs, which might show what a solution gives. Markdown is one cell."""
    if path.suffix == ".ipynb":
        notebook = notebooks.tidy(read_unfolded(path))
        return folded(notebook) if form.solutions else without_solutions(notebook)
    try:
        return {"cells": [notebooks.new_cell("markdown", path.read_text("utf-8-sig"), "text")]}
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not in UTF-8. Save it again in that encoding.") from None
