"""The site's own messages: its tables of words, its calls to ``Words.say``, and its contents."""

import ast
import tomllib
from collections.abc import Iterator
from typing import Any

import yaml

from lecnotes.edition import installed
from lecnotes.sources import PACKAGE, TOC
from lecnotes.translating.extraction import Found

_FOLDERS = ("site", "reference", "pdf")
_NOTES = {
    "English": "Not a translation: the name that your language gives itself.",
    "en": "Not a translation: your language's tag in HTML, such as zh-Hans.",
    "equation (%1)": "Cite every equation in just this form, and the site makes it a link.",
    ", ": "Between the items of a list.",
    " (%1)": "After a link to a figure. %1 is its label.",
}


def _values(entry: Any, only: str = "") -> Iterator[str]:
    """Each text in a nest of tables and lists, or each under the key ``only``."""
    for key, value in entry.items() if isinstance(entry, dict) else enumerate(entry):
        if isinstance(value, dict | list):
            yield from _values(value, only)
        elif only in ("", key):
            yield value


def _said(code: bytes) -> Iterator[str]:
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Call(func=ast.Attribute(attr="say"), args=[ast.Constant(str(text)), *_]):
                yield text


def messages() -> Found:
    """Each message, with a note for the translator."""
    book = installed()
    yield book.title, "The book's title."
    yield str(book.config.get("author", "")), "The book's author."
    for caption in _values(yaml.safe_load((book.root / TOC).read_bytes()), "caption"):
        yield caption, "A part of the book."
    for folder in _FOLDERS:
        for path in sorted((PACKAGE / folder).rglob("words.toml")):
            yield from ((text, "") for text in _values(tomllib.loads(path.read_text("utf-8"))))
        for path in sorted((PACKAGE / folder).rglob("*.py")):
            yield from ((text, _NOTES.get(text, "")) for text in _said(path.read_bytes()))
    theme = tomllib.loads((PACKAGE / "site/theme/templates/theme.toml").read_text("utf-8"))
    yield theme["options"]["extra_footer"], "In the footer."
