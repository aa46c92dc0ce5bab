"""Fills the reference pages: a line such as ``<!-- generated: mistakes -->`` becomes that list."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from lecnotes.notebooks import read
from lecnotes.site.autodoc import api
from lecnotes.site.chapter_map import chapter_map, routes
from lecnotes.site.chapters import Chapter
from lecnotes.site.execution import fingerprint, notebooks
from lecnotes.teaching.notices import anchor

_MARK = re.compile(r"^<!-- generated: (\w+) -->\s*?$", re.MULTILINE)


def plain(text: str) -> str:
    """Markdown that shows ``text`` as it is, keeping its ``code`` as code."""
    parts = re.split(r"(``.+?``)", text, flags=re.DOTALL)
    parts[::2] = [re.sub(r"([\\`*_$<>\[\]|#])", r"\\\1", part) for part in parts[::2]]
    return "".join(parts)


def mistakes(chapters: list[Chapter]) -> str:
    """Each mistake, with a link to the claim that refutes it."""
    blocks = []
    for chapter in (chapter for chapter in chapters if chapter.mistakes):
        blocks.append(f"## {chapter.title}")
        for mistake, claim in chapter.mistakes:
            link = f'<a href="../../{chapter.page}.html#{anchor(mistake)}">See the check</a>.'
            blocks.append(f"- ✗ *“{plain(mistake)}”*\\\n  ✓ {plain(claim)} {link}")
    return "\n\n".join(blocks)


def bibliography(chapters: list[Chapter]) -> str:
    """Every work once, with the chapters that cite it."""
    cited = defaultdict(list)
    for chapter in chapters:
        for work in dict.fromkeys(chapter.sources):
            cited[work].append(chapter.link())
    return "\n\n".join(
        f"- {work}\\\n  <small>{' · '.join(cited[work])}</small>"
        for work in sorted(cited, key=str.casefold)
    )


_LISTS = {make.__name__: make for make in (api, bibliography, chapter_map, mistakes, routes)}


def _chapters(env: BuildEnvironment) -> list[Chapter]:
    """In the order of the contents. A chapter is a notebook that says what it needs."""
    paths = notebooks(env)
    contents = env.config.external_site_map
    pages = [page for page in contents.root.child_files() if page in paths]
    found = (Chapter(page, read(paths[page])) for page in pages)
    return [chapter for chapter in found if "**Before you start.**" in chapter.prose]


def _filled(text: str, chapters: list[Chapter]) -> str:
    return _MARK.sub(lambda mark: _LISTS[mark[1]](chapters), text)


def _digest(filled: str) -> str:
    """A hash of what a page is made from: its text, and the package that autodoc reads."""
    return hashlib.sha256((fingerprint() + filled).encode()).hexdigest()


def _fill(app: Sphinx, docname: str, source: list[str]) -> None:
    if _MARK.search(source[0]):
        source[0] = _filled(source[0], _chapters(app.env))
        app.env.metadata[docname]["made_from"] = _digest(source[0])


def _outdated(app: Sphinx, env: BuildEnvironment, *changes: Any) -> list[str]:
    """The generated pages that would now come out differently."""
    texts = {page: Path(env.doc2path(page)).read_text(encoding="utf-8") for page in env.found_docs}
    generated = {page: text for page, text in texts.items() if _MARK.search(text)}
    chapters = _chapters(env) if generated else []
    return [
        page
        for page, text in generated.items()
        if env.metadata[page].get("made_from") != _digest(_filled(text, chapters))
    ]


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("source-read", _fill)
    app.connect("env-get-outdated", _outdated)
