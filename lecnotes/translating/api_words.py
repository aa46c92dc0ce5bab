"""The messages of the API page: its headings, and each paragraph of the docstrings."""

import re

from lecnotes.reference.api import api
from lecnotes.reference.markdown import plain
from lecnotes.sources import PACKAGE
from lecnotes.translating.extraction import Found, in_markdown


def messages() -> Found:
    """Each message, as the page has it in Markdown. Examples are code, and are left out."""
    yield from in_markdown(api([]))
    colours = (PACKAGE / "figures" / "style.py").read_text("utf-8")
    for comment in re.findall(r"(?m)#: (.+)", colours):  # which autodoc takes for a docstring
        yield from in_markdown(plain(comment))
