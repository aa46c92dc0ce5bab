"""Solutions, which a notebook holds as folded Markdown, so that no viewer runs or reveals them.

A cell tagged ``solution`` is stored inside a ``details`` element, and its code in a fenced block.
The build and nbval unfold them into ordinary cells, and run the code.
"""

import re
from pathlib import Path

from lecnotes.notebooks import NOT_RUN, Cell, Notebook, collapsed, read, source, tags

_WORDS, _CODE = "Show the solution", "Show the solution's code"
_OPENING = re.compile(rf"\s*<details[^>]*>\s*<summary>({_WORDS}|{_CODE})</summary>\s*\n")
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
    inside = _INSIDE[opening[1]].fullmatch(source(cell), opening.end())
    if not inside:
        end = "</details>" if opening[1] == _WORDS else "one block of Python and </details>"
        raise ValueError(f"the solution in the cell with id {cell.get('id')} must end with {end}")
    return _as("code" if opening[1] == _CODE else "markdown", cell, inside["text"])


def _folded(cell: Cell) -> Cell:
    cell = _unfolded(cell)
    summary, text = _WORDS, source(cell).rstrip().lstrip("\n")
    if cell["cell_type"] == "code":
        fence = "`" + max(["```", *re.findall("`+", text)], key=len)
        summary, text = _CODE, f"{fence}python\n{text}\n{fence}"
    text = f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"
    return collapsed(_as("markdown", cell, text), hidden=False)


def folded(notebook: Notebook) -> Notebook:
    """The notebook as readers get it."""
    return notebook | {"cells": [_folded(c) if is_solution(c) else c for c in notebook["cells"]]}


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
