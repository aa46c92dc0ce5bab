"""Sets each coding exercise in the page, and lists them all for the map."""

import html
import json
import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.util import logging

from lecnotes import files
from lecnotes.notebooks import Cell, code_cells, source, tags
from lecnotes.output import script_json
from lecnotes.reference.words import Words
from lecnotes.site.translation import words

logger = logging.getLogger(__name__)


def _offer(cell: Cell, spoken: Words) -> str:
    """Put an editor's makings in place of the stub's verdict, and give the function's name."""
    for output in cell["outputs"]:
        if (task := output.get("metadata", {}).get("lecnotes", {}).get("task")) is None:
            continue
        stub, _, call = source(cell).rstrip().rpartition("\n")
        spec = ""
        if task and re.match(rf"[\w.]+\({re.escape(task['name'])}\)", call):
            spec = script_json(task | {"stub": stub.rstrip() + "\n", "call": call})
            spec = f'<script type="application/json">{spec}</script>'
        advice = spoken.say("To solve this exercise, download the chapter’s notebook and run it.")
        output["data"] = {
            "text/html": f'<div class="ln-task">{spec}<p>{html.escape(advice)}</p></div>'
        }
        if spec:
            return task["name"]
    return ""


def _add_tasks(app: Sphinx, page: str, text: list[str]) -> None:
    if Path(app.env.doc2path(page)).suffix != ".ipynb":
        return
    notebook = json.loads(text[0])
    stubs = [cell for cell in code_cells(notebook) if "exercise" in tags(cell)]
    names = [name for stub in stubs if (name := _offer(stub, words(app.config)))]
    if len(set(names)) < len(names):
        logger.warning("two exercises share a function's name, and so an answer", location=page)
    app.env.metadata[page]["exercises"] = names
    text[0] = json.dumps(notebook)


def _name_page(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Answers are kept under the page's name, which is the same however its address is spelt."""
    name = f'<meta name="lecnotes-page" content="{html.escape(page)}">'
    context["metatags"] = context.get("metatags", "") + name
    if 'class="ln-map"' in context.get("body", ""):
        app.add_js_file("lecnotes/exercises.js", loading_method="defer")


def _list_exercises(app: Sphinx, env: Any) -> None:
    """A script of its own, since the map's page is not written again when a chapter changes."""
    if app.builder.format == "html":
        pages = {
            page: {"title": title.astext(), "exercises": env.metadata[page].get("exercises", [])}
            for page, title in sorted(env.titles.items())
        }
        script = f"globalThis.lecnotesPages = {script_json(pages)};\n"
        files.write(Path(app.outdir) / "_static" / "lecnotes" / "exercises.js", script.encode())


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("source-read", _add_tasks, priority=450)  # after the outputs have been added
    app.connect("env-updated", _list_exercises)
    app.connect("html-page-context", _name_page)
