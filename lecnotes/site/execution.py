"""Keeps each chapter's outputs until its code, or any file that it used, changes."""

import hashlib
import json
import os
import sys
import time
from functools import cache
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging

from lecnotes import files, mode
from lecnotes.notebooks import Notebook, code_cells, source, tags
from lecnotes.site import watch
from lecnotes.site.kernels import Kernels
from lecnotes.solutions import read_unfolded

logger = logging.getLogger(__name__)


def notebooks(env: BuildEnvironment) -> dict[str, Path]:
    """The path of each notebook in the book, by its name in Sphinx."""
    paths = {name: Path(env.doc2path(name)) for name in sorted(env.found_docs)}
    return {name: path for name, path in paths.items() if path.suffix == ".ipynb"}


def stored_outputs(app: Sphinx, page: str) -> Path:
    """The folder of a page's outputs. Each language has its own."""
    return Path(app.doctreedir).parent / "outputs" / page


def _outputs_file(app: Sphinx, page: str, notebook: Notebook) -> Path:
    """Its name is a hash of the code, and of all that decides which files the code will find."""
    steering = {"raises-exception", "skip-execution"}
    code = [(source(cell), sorted(steering & set(tags(cell)))) for cell in code_cells(notebook)]
    places = [str(app.srcdir), sys.prefix, os.environ.get("PYTHONPATH"), watch.__file__]
    setting = [sys.version, mode.chapter_seed(), watch.state(watch.__file__)]
    key = hashlib.sha256(json.dumps([code, places, setting]).encode()).hexdigest()[:20]
    return stored_outputs(app, page) / f"{key}.json"


def _first_line(app: Sphinx, page: str) -> str:
    """The kernel reads the page's catalogue, which is then watched like any other file."""
    language = app.config.lecnotes_language
    speak = f"__import__('lecnotes.language').language.speak({language!r}, {page!r})"
    return "" if language == "en" else speak


def _stamp(path: Path, outputs: Path) -> str:
    return f"{watch.state(str(path))} {outputs.stat().st_mtime_ns}"


def _run_all(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
    """Bring the stored outputs up to date, and name the pages that Sphinx has older ones of."""
    paths, kernels, state, stamps = notebooks(env), Kernels(), cache(watch.state), {}

    def refresh(page: str) -> None:
        notebook = read_unfolded(paths[page])
        outputs = _outputs_file(app, page, notebook)
        record = outputs.with_suffix(".used")
        used = json.loads(record.read_bytes()) if record.exists() and outputs.exists() else {}
        changed = next((path for path in used if state(path) != used[path]), None)
        if changed or not used:
            started = time.monotonic()
            ran = kernels.run(code_cells(notebook), paths[page].parent, _first_line(app, page))
            for old in [*outputs.parent.glob("*.used"), *outputs.parent.glob("*.json")]:
                old.unlink()
            files.write(outputs, json.dumps(ran.outputs).encode())
            files.write(record, json.dumps(ran.used, indent=0).encode())
            cost = f"{time.monotonic() - started:.0f} s and {ran.memory / 1e9:.2f} GB"
            logger.info("ran %s in %s%s", page, cost, f", as {changed} changed" if changed else "")
        stamps[page] = _stamp(paths[page], outputs)

    def failure(page: str) -> str:
        try:
            refresh(page)
        except (ValueError, OSError) as error:
            return f"{page}: {error}"
        return ""

    if failures := list(filter(None, kernels.side_by_side(failure, paths))):
        raise SphinxError("\n\n".join(failures))
    return [page for page in paths if env.metadata[page].get("made_from") != stamps[page]]


def _add_outputs(app: Sphinx, page: str, text: list[str]) -> None:
    path = Path(app.env.doc2path(page))
    if path.suffix != ".ipynb":
        return
    notebook = read_unfolded(path)
    stored = _outputs_file(app, page, notebook)
    outputs = json.loads(stored.read_bytes())
    for count, (cell, made) in enumerate(zip(code_cells(notebook), outputs, strict=True), 1):
        cell |= {"outputs": made, "execution_count": count}
    notebook["metadata"]["language_info"] = {"name": "python", "pygments_lexer": "ipython3"}
    notebook["metadata"].pop("widgets", None)  # the state of outputs that have been replaced
    text[0] = json.dumps(notebook)
    app.env.metadata[page]["made_from"] = _stamp(path, stored)


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("env-get-outdated", _run_all)
    app.connect("source-read", _add_outputs, priority=400)
