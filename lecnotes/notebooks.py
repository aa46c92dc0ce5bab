"""A chapter's source as JSON: how it is read, and the one form in which it is committed."""

import json
import re
from pathlib import Path
from typing import Any

Cell = dict[str, Any]
Notebook = dict[str, Any]

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
NOT_RUN: Cell = {"outputs": [], "execution_count": None}
_LEFT_BY_A_RUN = {"execution", "ExecuteTime", "executionInfo", "outputId", "trusted", "widgets"}


def read(path: Path) -> Notebook:
    """The notebook at ``path`` in format 4.5, each cell with an id, metadata and one text."""
    try:
        return _completed(json.loads(path.read_bytes()))
    except OSError as error:
        raise OSError(f"Cannot read {path}: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"{path} is damaged: it is not JSON at line {error.lineno}.") from None
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}.") from None


def _completed(notebook: Any) -> Notebook:
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise ValueError("it has no list of cells, as a notebook of format 4 has")
    cells = [_cell(cell, number) for number, cell in enumerate(notebook["cells"], 1)]
    given, taken = [cell.get("id") for cell in cells], set()
    spare = (f"cell-{n}" for n in range(1, 2 * len(cells) + 1) if f"cell-{n}" not in given)
    for cell, name in zip(cells, given, strict=True):
        is_usable = isinstance(name, str) and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name)
        cell["id"] = name if is_usable and name not in taken else next(spare)
        taken.add(cell["id"])
    metadata = _metadata(notebook, "the notebook")
    return notebook | {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _cell(cell: Any, number: int) -> Cell:
    if not isinstance(cell, dict) or cell.get("cell_type") not in ("code", "markdown", "raw"):
        raise ValueError(f"cell {number} is not a code, Markdown or raw cell")
    metadata, text = _metadata(cell, f"cell {number}"), cell.get("source")
    lines = [text] if isinstance(text, str) else text
    for name, texts in (("source", lines), ("tags", metadata.get("tags", []))):
        if not isinstance(texts, list) or not all(isinstance(item, str) for item in texts):
            raise ValueError(f"the {name} of cell {number} must be a list of texts")
    cell = cell | {"metadata": metadata, "source": "".join(lines or []).replace("\r\n", "\n")}
    return NOT_RUN | cell if cell["cell_type"] == "code" else cell


def _metadata(owner: dict[str, Any], name: str) -> dict[str, Any]:
    metadata = owner.get("metadata") or {}
    if not isinstance(metadata, dict) or not isinstance(metadata.get("jupyter", {}), dict):
        raise ValueError(f"the metadata of {name} is not in Jupyter's form")
    return metadata


def dumps(notebook: Notebook) -> bytes:
    """The notebook as Jupyter writes it."""
    cells = [cell | {"source": source(cell).splitlines(True)} for cell in notebook["cells"]]
    text = json.dumps(notebook | {"cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return (text + "\n").encode(errors="backslashreplace")


def source(cell: Cell) -> str:
    """A cell's text."""
    return "".join(cell["source"])


def tags(cell: Cell) -> list[str]:
    """A cell's tags."""
    return cell["metadata"].get("tags", [])


def code_cells(notebook: Notebook) -> list[Cell]:
    """The cells that run."""
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def hides_code(cell: Cell) -> bool:
    """Whether a cell is code that starts out of sight."""
    return cell["cell_type"] == "code" and "hide-input" in tags(cell)


def new_cell(kind: str, text: str, name: str) -> Cell:
    """A cell of type ``kind`` with the id ``name``."""
    cell = {"cell_type": kind, "id": name, "metadata": {}, "source": text}
    return cell | NOT_RUN if kind == "code" else cell


def collapsed(cell: Cell, hidden: bool = True) -> Cell:
    """The cell with its text collapsed in JupyterLab, or not."""
    metadata = dict(cell["metadata"])
    view = {k: v for k, v in metadata.pop("jupyter", {}).items() if k != "source_hidden"}
    view |= {"source_hidden": True} if hidden else {}
    return cell | {"metadata": metadata | ({"jupyter": view} if view else {})}


def titled(cell: Cell, title: str) -> Cell:
    """Folded code, of which Colab shows the title and JupyterLab the first line."""
    code = source(cell)
    if not code.startswith("%%"):  # a cell magic must stay on the first line
        code = f"# @title {' '.join(title.split())}\n{code}"
    return collapsed(cell | {"source": code, "metadata": cell["metadata"] | {"cellView": "form"}})


def with_set_up(notebook: Notebook, code: str, title: str) -> Notebook:
    """The notebook with a folded cell to run first, after its heading."""
    cells = list(notebook["cells"])
    after_heading = 1 if cells and cells[0]["cell_type"] == "markdown" else 0
    cells.insert(after_heading, titled(new_cell("code", code, "set-up"), title))
    return notebook | {"cells": cells}


def _lasting(metadata: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in metadata.items() if key not in _LEFT_BY_A_RUN}


def tidy(notebook: Notebook) -> Notebook:
    """The notebook without what a run leaves in it, and with its ``hide-input`` code collapsed."""
    cells = []
    for cell in notebook["cells"]:
        cell = cell | {"metadata": _lasting(cell["metadata"]), "source": source(cell)}
        cell |= NOT_RUN if cell["cell_type"] == "code" else {}
        cells.append(collapsed(cell) if hides_code(cell) else cell)
    return notebook | {
        "cells": cells,
        "metadata": _lasting(notebook.get("metadata", {})) | METADATA,
    }
