"""What a copy of an edition holds."""

from dataclasses import dataclass, replace
from pathlib import Path

from lecnotes import notebooks
from lecnotes.edition import Edition
from lecnotes.links import FULL_BOOK
from lecnotes.notebooks import Cell, Notebook
from lecnotes.reference.chapters import Chapter
from lecnotes.reference.contents import Contents
from lecnotes.reference.following import followed
from lecnotes.reference.pages import filled
from lecnotes.solutions import folded, read_unfolded, without_solutions
from lecnotes.sources.needs import with_needs


@dataclass(frozen=True)
class Form:
    """The choices that shape a copy's pages. The folder's record keeps each of them."""

    solutions: bool = True

    def others(self) -> list["Form"]:
        """The forms that the same version of a page may also have."""
        return [replace(self, solutions=not self.solutions)]


def contents(edition: Edition, form: Form) -> dict[Path, bytes]:
    """Each file's content, by its name in the copy."""
    return with_needs(edition.root, page_contents(edition, form), edition.config)


def page_contents(edition: Edition, form: Form) -> dict[Path, bytes]:
    """Those of the pages alone."""
    pages = [
        Chapter(page, _read(edition.root / name, form), name.suffix)
        for page, name in edition.pages.items()
    ]
    book = Contents(edition.title, pages)
    # The full book keeps the marks that following uses up, since editions are made from it.
    is_stock = book.is_full_book and book.title == FULL_BOOK.title

    def fitted(page: str, cell: Cell) -> Cell:
        if cell["cell_type"] != "markdown":
            return cell
        text = cell["source"] if is_stock else followed(page, cell["source"], book)
        return cell | {"source": edition.relinked(filled(page, text, book.chapters), page)}

    def written(page: Chapter) -> bytes:
        cells = [fitted(page.page, cell) for cell in page.notebook["cells"]]
        if page.suffix == ".ipynb":
            return notebooks.dumps(page.notebook | {"cells": cells})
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
