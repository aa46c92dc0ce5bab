"""Stops the build of a translated copy, whose pages lack the English that the site goes by."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from lecnotes.language import ENGLISH
from lecnotes.language.written import language_of
from lecnotes.reference.contents import read_page
from lecnotes.site.languages import OPTION


def _check(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
    for name in sorted(env.found_docs):
        page = read_page(name, Path(env.doc2path(name)))
        if (language := language_of(page.notebook)) != ENGLISH:
            raise SphinxError(
                f"{page.file} is a translation, and a site is built from the English. Make a "
                f"copy with `--language en`, and build that with {OPTION}={language}."
            )
    return []


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("env-get-outdated", _check, priority=100)  # before any chapter runs
