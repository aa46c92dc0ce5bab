"""The copy of a chapter that Colab and the download button give, which needs no clone."""

import json

from lecnotes.links import Links
from lecnotes.notebooks import Cell, Notebook, collapsed, hides_code, new_cell, source
from lecnotes.site.labels import label
from lecnotes.solutions import folded, unfolded

_INSTALL = """\
import importlib.util
import subprocess
import sys

spec = importlib.util.find_spec("lecnotes")
if spec is None or spec.origin is None:
    reasons = ""
    for address in {addresses}:
        command = [sys.executable, "-m", "pip", "install", "--quiet", address]
        pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if pip.returncode == 0:
            importlib.invalidate_caches()
            break
        reasons += pip.stderr
    else:
        raise RuntimeError(
            "This notebook needs the book's package, and could not fetch it. Download "
            "{wheel} from the book's site, and give that file to pip install.\\n" + reasons
        )"""


def _labelled(cell: Cell, title: str) -> Cell:
    """Folded code, of which Colab shows the title and JupyterLab the first line."""
    code = source(cell)
    if not code.startswith("%%"):  # a cell magic must stay on the first line
        code = f"# @title {title}\n{code}"
    return collapsed(cell | {"source": code, "metadata": cell["metadata"] | {"cellView": "form"}})


def standalone(
    notebook: Notebook, page: str, links: Links, packages: list[str], wheel: str
) -> Notebook:
    """``notebook`` with a cell that installs from ``packages``, and links that need no clone."""

    def relinked(cell: Cell) -> Cell:
        """Code has links too, in what ``say`` shows."""
        return cell | {"source": links.detached(source(cell), page, keep_relative=True)}

    install = _INSTALL.format(addresses=json.dumps(packages), wheel=wheel)
    cells = folded(notebook | {"cells": list(map(relinked, unfolded(notebook)["cells"]))})["cells"]
    cells = [_labelled(cell, label(source(cell))) if hides_code(cell) else cell for cell in cells]
    setup = new_cell("code", install, "set-up")
    after_title = 1 if cells and cells[0]["cell_type"] == "markdown" else 0
    cells.insert(after_title, _labelled(setup, "Install the book's package (run this first)"))
    return notebook | {"cells": cells}
