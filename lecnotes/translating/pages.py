"""A page in another language. Its code and formulas are those of the English."""

from collections.abc import Callable

from lecnotes.language.passages import marked, with_passages
from lecnotes.language.phrasebook import Phrasebook, has_words
from lecnotes.notebooks import Notebook, source

Mark = Callable[[str], str]


def translated_markdown(markdown: str, book: Phrasebook, mark: Mark = marked) -> str:
    """Each passage in the phrasebook's language, or else in English and marked."""

    def passage(english: str) -> str:
        return book.messages.get(english) or (mark(english) if has_words(english) else english)

    return book.in_formulas(with_passages(markdown, passage))


def translated_notebook(notebook: Notebook, book: Phrasebook) -> Notebook:
    """A notebook whose solutions are unfolded, with its prose translated."""
    cells = [
        cell | {"source": translated_markdown(source(cell), book)}
        if cell["cell_type"] == "markdown"
        else cell
        for cell in notebook["cells"]
    ]
    return notebook | {"cells": cells}
