"""Solutions, which a notebook holds as folded Markdown, so that no viewer runs or reveals them.

A cell tagged ``solution`` is stored inside a ``details`` element, and its code in a fenced block.
The build and nbval unfold them into ordinary cells, and run the code. In another language, the
element has a class, since its summary no longer tells what it holds.
"""

import html
import re
from pathlib import Path

from lecnotes.language import translatable, wording
from lecnotes.language.phrasebook import Phrasebook
from lecnotes.language.written import language_of
from lecnotes.notebooks import NOT_RUN, Cell, Notebook, collapsed, read, source, tags

_WORDS, _CODE = translatable("Show the solution"), translatable("Show the solution's code")
_CLASSES = {_WORDS: "ln-solution-words", _CODE: "ln-solution-code"}
_OPENING = re.compile(
    r'\s*<details(?: class="(?P<kind>[\w-]+)")?[^>]*>\s*<summary>(?P<summary>.*?)</summary>\s*\n'
)
_INSIDE = {
    _WORDS: re.compile(r"(?P<text>.*?)\s*</details>\s*", re.DOTALL),
    _CODE: re.compile(r"(`{3,})python\n(?P<text>.*?)\n?\1\s*</details>\s*", re.DOTALL),
}


def is_solution(cell: Cell) -> bool:
    """Whether a cell is part of a solution."""
    return "solution" in tags(cell)


def _as(kind: str, cell: Cell, text: str) -> Cell:
    kept = {key: value for key, value in cell.items() if key not in NOT_RUN}
    return kept | {"cell_type": kind, "source": text} | (NOT_RUN if kind == "code" else {})


def _unfolded(cell: Cell) -> Cell:
    opening = cell["cell_type"] == "markdown" and _OPENING.match(source(cell))
    if not opening:
        return cell
    known = (w for w in _CLASSES if w == opening["summary"] or _CLASSES[w] == opening["kind"])
    if not (summary := next(known, "")):
        return cell
    inside = _INSIDE[summary].fullmatch(source(cell), opening.end())
    if not inside:
        end = "</details>" if summary == _WORDS else "one block of Python and </details>"
        raise ValueError(f"the solution in the cell with id {cell.get('id')} must end with {end}")
    return _as("code" if summary == _CODE else "markdown", cell, inside["text"])


def _folded(cell: Cell, book: Phrasebook) -> Cell:
    cell = _unfolded(cell)
    summary, text = _WORDS, source(cell).rstrip().lstrip("\n")
    if cell["cell_type"] == "code":
        fence = "`" + max(["```", *re.findall("`+", text)], key=len)
        summary, text = _CODE, f"{fence}python\n{text}\n{fence}"
    shown = html.escape(book(summary), quote=False)
    kind = f' class="{_CLASSES[summary]}"' * (shown != summary)
    text = f"<details{kind}><summary>{shown}</summary>\n\n{text}\n\n</details>"
    return collapsed(_as("markdown", cell, text), hidden=False)


def folded(notebook: Notebook) -> Notebook:
    """The notebook as readers get it."""
    book, cells = wording(language_of(notebook)), notebook["cells"]
    return notebook | {"cells": [_folded(c, book) if is_solution(c) else c for c in cells]}


def unfolded(notebook: Notebook) -> Notebook:
    """The notebook with its solutions as ordinary cells, ready to run."""
    return notebook | {"cells": [_unfolded(c) if is_solution(c) else c for c in notebook["cells"]]}


def read_unfolded(path: Path) -> Notebook:
    """The notebook at ``path``, ready to run."""
    notebook = read(path)
    try:
        return unfolded(notebook)
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}.") from None


def without_solutions(notebook: Notebook) -> Notebook:
    """The edition that a teacher hands out."""
    return notebook | {"cells": [cell for cell in notebook["cells"] if not is_solution(cell)]}
