"""Solutions, which a notebook holds as folded Markdown, so that no viewer runs or reveals them.

A cell tagged ``solution`` is stored inside a ``details`` element, and its code in a fenced block.
The build and nbval unfold them into ordinary cells, and run the code.
"""

import re

from lecnotes.notebooks import Cell, Notebook, source, tags

_WORDS = "<details><summary>Show the solution</summary>\n\n{}\n\n</details>"
_CODE = "<details><summary>Show the solution's code</summary>\n\n````python\n{}\n````\n\n</details>"


def is_solution(cell: Cell) -> bool:
    """Whether a cell is part of a solution."""
    return "solution" in tags(cell)


def _as(kind: str, cell: Cell, text: str) -> Cell:
    ran = {"outputs": [], "execution_count": None}
    kept = {key: value for key, value in cell.items() if key not in ran}
    return kept | {"cell_type": kind, "source": text} | (ran if kind == "code" else {})


def _unfolded(cell: Cell) -> Cell:
    for kind, frame in (("code", _CODE), ("markdown", _WORDS)):
        pattern = "(.*)".join(map(re.escape, frame.split("{}")))
        if inside := re.fullmatch(pattern, source(cell).strip(), re.DOTALL):
            return _as(kind, cell, inside[1])
    return cell


def _folded(cell: Cell) -> Cell:
    cell = _unfolded(cell)
    frame = _CODE if cell["cell_type"] == "code" else _WORDS
    return _as("markdown", cell, frame.format(source(cell)))


def folded(notebook: Notebook) -> Notebook:
    """The notebook as readers get it."""
    return notebook | {"cells": [_folded(c) if is_solution(c) else c for c in notebook["cells"]]}


def unfolded(notebook: Notebook) -> Notebook:
    """The notebook with its solutions as ordinary cells, ready to run."""
    return notebook | {"cells": [_unfolded(c) if is_solution(c) else c for c in notebook["cells"]]}


def without_solutions(notebook: Notebook) -> Notebook:
    """The edition that a teacher hands out."""
    return notebook | {"cells": [cell for cell in notebook["cells"] if not is_solution(cell)]}
