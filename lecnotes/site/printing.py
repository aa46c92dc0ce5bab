"""Tells ``lecnotes pdf`` what the site holds and came from, and links the PDF if there is one."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from lecnotes import files
from lecnotes.built import DESCRIPTION, PDF, RECORD, VERSION, fingerprint
from lecnotes.site.execution import stored_outputs
from lecnotes.site.theme.speaking import html_language

_NOT_OWN = {"_build", "__pycache__", "site-packages"}


def _with_inner(env: BuildEnvironment, pages: list[str]) -> Iterator[str]:
    for page in pages:
        yield page
        yield from _with_inner(env, env.toctree_includes.get(page, []))


def _describe(app: Sphinx) -> dict[str, Any]:
    env, config = app.env, app.config
    parts = [
        {"title": tree.get("caption") or "", "pages": list(_with_inner(env, tree["includefiles"]))}
        for tree in env.tocs[config.root_doc].findall(addnodes.toctree)
    ]
    return {
        "version": VERSION,
        "title": config.html_title,
        "author": config.author,
        "language": html_language(config),
        "catalogues": config.lecnotes_language,
        "address": config.lecnotes_site,
        "parts": [{"title": "", "pages": [config.root_doc]}, *parts],
    }


def _sources(app: Sphinx) -> dict[str, str]:
    """The files in the book's folder that its pages came from, with those that its code read."""
    root, env = Path(app.srcdir), app.env
    paths = {root / "_config.yml", root / "_toc.yml", *root.glob("_static/**/*")}
    for page in env.found_docs:
        paths |= {Path(env.doc2path(page)), *(root / name for name in env.dependencies[page])}
        for used in stored_outputs(app, page).glob("*.used"):
            paths |= set(map(Path, json.loads(used.read_bytes())))
    # Code may ask about a name that is too long to be a file's, at which Path.is_file raises.
    inside = (path for path in paths if path.is_relative_to(root) and os.path.isfile(path))  # noqa: PTH113
    names = sorted(path.relative_to(root) for path in inside)
    return {
        name.as_posix(): fingerprint(root / name)
        for name in names
        if _NOT_OWN.isdisjoint(name.parts)
    }


class _Printing:
    """The record is missing from the moment that the book changes until its build has ended."""

    record = b""

    def compare(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Remove a PDF of the book as it was. If one has come or gone, name every page."""
        if app.builder.name != "html":
            return []
        pdf, record = Path(app.outdir, PDF), Path(app.doctreedir, RECORD)
        book = _describe(app)
        outputs = {
            page: [env.metadata[page].get(stamp) for stamp in ("made_from", "fitted")]
            for page in sorted(env.found_docs)
        }
        made = {"version": VERSION, "book": book, "outputs": outputs, "sources": _sources(app)}
        self.record = json.dumps(made | {"words": app.config.lecnotes_words}).encode()
        if not record.exists() or record.read_bytes() != self.record:
            record.unlink(missing_ok=True)
            pdf.unlink(missing_ok=True)
        files.write(Path(app.outdir, DESCRIPTION), json.dumps(book).encode())

        def is_wrong(page: str) -> bool:
            path = Path(app.outdir, f"{page}.html")
            link = f'<a href="{"../" * page.count("/")}{PDF}">'.encode()
            return path.exists() and (link in path.read_bytes()) != pdf.exists()

        return sorted(env.found_docs) if any(map(is_wrong, env.found_docs)) else []

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if self.record and not error:
            files.write(Path(app.doctreedir, RECORD), self.record)


def _link(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    if Path(app.outdir, PDF).exists():
        context["pdf"] = context["pathto"](PDF, True)


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    printing = _Printing()
    app.connect("env-updated", printing.compare)
    app.connect("html-page-context", _link)
    app.connect("build-finished", printing.finish)
