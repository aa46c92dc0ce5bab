"""How someone's file differs from the book's, in a form that a person can read."""

import difflib
import json
import os
from pathlib import Path

from lecnotes import notebooks
from lecnotes.copying.contents import contents
from lecnotes.copying.updating import Plan
from lecnotes.notebooks import Notebook
from lecnotes.solutions import without_solutions


def differences(plan: Plan, file: Path) -> str:
    """A unified diff that leads from ``file`` to the book's version of it."""
    wanted = contents(plan.edition, plan.form)
    name = file if file in wanted else Path(os.path.relpath(file, plan.folder))
    if name not in wanted:
        raise ValueError(f"The book has no file {file}. Give a path such as book/index.ipynb.")
    path = plan.folder / name
    if name.suffix == ".ipynb":
        texts = [_text(notebooks.read(path)), _text(json.loads(wanted[name]))]
    else:
        texts = [text.decode("utf-8-sig", "replace") for text in (path.read_bytes(), wanted[name])]
    if any("\0" in text for text in texts):
        raise ValueError(f"{path} is not text. Rename it and copy again to get the book's.")
    yours, books = (text.splitlines() for text in texts)
    lines = difflib.unified_diff(yours, books, f"{name} (yours)", f"{name} (book)", lineterm="")
    return "\n".join(lines)


def _text(notebook: Notebook) -> str:
    """Its cells as they were typed. Solutions are left out, so that none is seen by accident."""
    cells = without_solutions(notebook)["cells"]
    return "\n".join(f"[{cell['cell_type']} cell]\n{notebooks.source(cell)}\n" for cell in cells)
