"""Fills the reference pages, in the forms that only the site can show."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from lecnotes.notebooks import read
from lecnotes.reference.api import api
from lecnotes.reference.chapter_map import chapter_map
from lecnotes.reference.chapters import Chapter, chapters_among
from lecnotes.reference.lists import mistakes
from lecnotes.reference.pages import IN_MARKDOWN, MARK, Makers, filled
from lecnotes.site.autodoc import directives
from lecnotes.site.execution import notebooks
from lecnotes.sources import code_hash
from lecnotes.teaching.notices import anchor


def _to_claim(chapter: Chapter, mistake: str) -> str:
    return f'<a href="../../{chapter.page}.html#{anchor(mistake)}">See the check</a>'


_ON_SITE: Makers = {
    **IN_MARKDOWN,
    "api": partial(api, describe=directives),
    "chapter_map": chapter_map,
    "mistakes": partial(mistakes, link=_to_claim),
}


def _chapters(env: BuildEnvironment) -> list[Chapter]:
    paths, order = notebooks(env), env.config.external_site_map.root.child_files()
    return chapters_among({page: read(paths[page]) for page in order if page in paths})


def _digest(text: str) -> str:
    """A hash of what a page is made from: its text, and the package if autodoc reads that."""
    code = code_hash("**/*.py") if "{eval-rst}" in text else ""
    return hashlib.sha256((code + text).encode()).hexdigest()


def _fill(app: Sphinx, page: str, source: list[str]) -> None:
    if MARK.search(source[0]):
        source[0] = filled(page, source[0], _chapters(app.env), _ON_SITE)
        app.env.metadata[page]["made_from"] = _digest(source[0])


def _outdated(app: Sphinx, env: BuildEnvironment, *changes: Any) -> list[str]:
    """The generated pages that would now come out differently."""
    pages = env.found_docs - set(notebooks(env))
    texts = {page: Path(env.doc2path(page)).read_text(encoding="utf-8-sig") for page in pages}
    generated = {page: text for page, text in texts.items() if MARK.search(text)}
    chapters = _chapters(env) if generated else []
    return [
        page
        for page, text in generated.items()
        if env.metadata[page].get("made_from") != _digest(filled(page, text, chapters, _ON_SITE))
    ]


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("source-read", _fill)
    app.connect("env-get-outdated", _outdated, priority=550)
