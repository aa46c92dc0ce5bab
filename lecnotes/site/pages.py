"""What a page loads, and the folding of its solutions."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.fileutil import copy_asset, copy_asset_file

from lecnotes.figures.assets import STYLE, player_script, plotly_js
from lecnotes.notebooks import Cell, markdown_cell, runs_of_solutions

SITE_STYLE = Path(__file__).with_name("site.css")


def _fold_solutions(app: Sphinx, docname: str, source: list[str]) -> None:
    if Path(app.env.doc2path(docname)).suffix != ".ipynb":
        return
    notebook = json.loads(source[0])
    cells: list[Cell] = []
    for is_solution, run in runs_of_solutions(notebook):
        if is_solution:
            opening = '<details class="ln-solution"><summary>Show the solution</summary>'
            run = [
                markdown_cell(opening, f"open-{len(cells)}"),
                *run,
                markdown_cell("</details>", f"close-{len(cells)}"),
            ]
        cells += run
    source[0] = json.dumps(notebook | {"cells": cells})


def _add_assets(app: Sphinx) -> None:
    if app.builder.format != "html":
        return
    static = Path(app.outdir) / "_static"
    (static / "lecnotes").mkdir(parents=True, exist_ok=True)
    for path in (plotly_js(), STYLE, SITE_STYLE):
        copy_asset_file(path, static / "lecnotes")
    copy_asset(str(files("sphinx-mathjax-offline") / "static" / "mathjax"), static / "mathjax")
    (static / "lecnotes" / "player.js").write_text(player_script(), encoding="utf-8")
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
