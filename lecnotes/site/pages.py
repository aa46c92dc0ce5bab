"""What a page loads, and the folding of its solutions."""

import json
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.fileutil import copy_asset

from lecnotes.figures.assets import STYLE, player_script, plotly_js
from lecnotes.files import write
from lecnotes.notebooks import Cell, new_cell
from lecnotes.solutions import is_solution

SITE_STYLE = Path(__file__).with_name("site.css")


def _fold_solutions(app: Sphinx, docname: str, source: list[str]) -> None:
    if Path(app.env.doc2path(docname)).suffix != ".ipynb":
        return
    notebook = json.loads(source[0])
    cells: list[Cell] = []
    for solves, group in groupby(notebook["cells"], is_solution):
        run = list(group)
        if solves:
            opening = '<details class="ln-solution"><summary>Show the solution</summary>'
            run = [
                new_cell("markdown", opening, f"open-{len(cells)}"),
                *run,
                new_cell("markdown", "</details>", f"close-{len(cells)}"),
            ]
        cells += run
    source[0] = json.dumps(notebook | {"cells": cells})


def _add_assets(app: Sphinx) -> None:
    if app.builder.format != "html":
        return
    static = Path(app.outdir) / "_static"
    for path in (plotly_js(), STYLE, SITE_STYLE):
        write(static / "lecnotes" / path.name, path.read_bytes())
    copy_asset(str(files("sphinx-mathjax-offline") / "static" / "mathjax"), static / "mathjax")
    write(static / "lecnotes" / "player.js", player_script().encode())
    app.add_js_file("lecnotes/player.js", loading_method="defer")
    for path in (STYLE, SITE_STYLE):
        app.add_css_file(f"lecnotes/{path.name}", priority=900)


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Jupyter Book adds thebe's scripts twice, which throws an error, and we use none of them."""
    for group in ("script_files", "css_files"):
        context[group][:] = [
            item for item in context[group] if "thebe" not in repr(vars(item)).lower()
        ]


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("builder-inited", _add_assets)
    app.connect("source-read", _fold_solutions)
    app.connect("html-page-context", _drop_thebe, priority=900)
