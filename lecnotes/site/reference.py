"""Fits the welcome page and the reference pages to the edition, in forms that suit the site."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote
from weakref import WeakKeyDictionary

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.matching import patfilter
from sphinx_external_toc.api import GlobItem

from lecnotes.edition import Edition
from lecnotes.links import name_of
from lecnotes.notebooks import Notebook, source
from lecnotes.reference.api import api
from lecnotes.reference.chapter_map import chapter_map
from lecnotes.reference.chapters import Chapter
from lecnotes.reference.contents import Contents, read_page
from lecnotes.reference.following import followed, titled
from lecnotes.reference.lists import mistakes
from lecnotes.reference.pages import IN_MARKDOWN, Makers, filled
from lecnotes.reference.words import Words
from lecnotes.site.autodoc import directives
from lecnotes.site.translation import words
from lecnotes.sources import code_hash
from lecnotes.teaching.notices import anchor

_contents: WeakKeyDictionary[Sphinx, Contents] = WeakKeyDictionary()
_digests: WeakKeyDictionary[Sphinx, dict[str, str]] = WeakKeyDictionary()


def _to_claim(chapter: Chapter, mistake: str, spoken: Words) -> str:
    address = f"../../{quote(chapter.page)}.html#{anchor(mistake)}"
    return f'<a href="{address}">{escape(spoken.say("See the check"))}</a>'


_ON_SITE: Makers = {
    **IN_MARKDOWN,
    "api": partial(api, describe=directives),
    "chapter_map": chapter_map,
    "mistakes": partial(mistakes, link=_to_claim),
}


def _under(env: BuildEnvironment, page: str) -> Iterator[tuple[str, str, int]]:
    """Each page below ``page``, with the number that Sphinx will give it, and its part.

    A nested page is counted among its parent's headings, which are yet to be read, so it has none.
    """
    count = 0
    for part, tree in enumerate(env.config.external_site_map[page].subtrees):
        if "sphinx_multitoc_numbering" not in env.config.extensions:
            count = 0
        for item in tree.items:
            is_glob = isinstance(item, GlobItem)
            names = patfilter(sorted(env.found_docs), item) if is_glob else [item]
            for name in (name for name in names if isinstance(name, str)):  # a URL is no page
                count += bool(tree.numbered)
                yield name_of(name), str(count) if tree.numbered else "", part
                if not is_glob:
                    yield from ((inner, "", part) for inner, *_ in _under(env, name))


def _read_contents(app: Sphinx, env: BuildEnvironment) -> Contents:
    root = env.config.external_site_map.root.docname
    pages = [
        replace(read_page(page, Path(env.doc2path(page))), number=number, part=part)
        for page, number, part in [(name_of(root), "", 0), *_under(env, root)]
        if page in env.found_docs
    ]
    return Contents(Edition(Path(app.srcdir)).title, pages)


def contents(app: Sphinx) -> Contents:
    """The pages of the edition, as they were when this build began."""
    return _contents[app]


def fitted(app: Sphinx, page: str, text: str, spoken: Words) -> str:
    """A page's Markdown in the language that is ``spoken``, as this edition has it."""
    return followed(page, spoken.markdown(page, titled(page, text, contents(app))), contents(app))


def _fitted(app: Sphinx, page: str, text: str) -> str:
    spoken = words(app.config)
    return filled(page, fitted(app, page, text, spoken), contents(app).chapters, _ON_SITE, spoken)


def _fitted_notebook(app: Sphinx, page: str, notebook: Notebook) -> Notebook:
    cells = [
        cell | {"source": fitted(app, page, source(cell), words(app.config))}
        if cell["cell_type"] == "markdown"
        else cell
        for cell in notebook["cells"]
    ]
    return notebook | {"cells": cells}


def _fit(app: Sphinx, page: str, text: list[str]) -> None:
    suffix = Path(app.env.doc2path(page)).suffix
    if suffix == ".ipynb":
        text[0] = json.dumps(_fitted_notebook(app, page, json.loads(text[0])))
    elif suffix == ".md":
        text[0] = _fitted(app, page, text[0])
    app.env.metadata[page]["fitted"] = _digests[app].get(page)


def _digest(app: Sphinx, page: Chapter) -> str:
    """A hash of what a page is made from: its text, and the package if autodoc reads that."""
    if page.suffix == ".md":
        text = _fitted(app, page.page, page.prose)
    else:
        text = "".join(map(source, _fitted_notebook(app, page.page, page.notebook)["cells"]))
    code = code_hash("**/*.py") if "{eval-rst}" in text else ""
    return hashlib.sha256((code + text).encode(errors="replace")).hexdigest()


def _outdated(app: Sphinx, env: BuildEnvironment, *changes: Any) -> list[str]:
    """The pages that would now come out differently."""
    _contents[app] = _read_contents(app, env)
    digests = _digests[app] = {page.page: _digest(app, page) for page in contents(app).pages}
    return [page for page in digests if env.metadata[page].get("fitted") != digests[page]]


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("source-read", _fit)
    app.connect("env-get-outdated", _outdated, priority=550)
