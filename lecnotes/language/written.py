"""How a page that was written out in another language says so."""

import re

from lecnotes.language import ENGLISH
from lecnotes.notebooks import Notebook, source

_KEY = "lecnotes_language"
_COMMENT = re.compile(r"^<!-- lecnotes language: (\w+) -->$", re.MULTILINE)


def language_of(page: Notebook) -> str:
    """That of a notebook, or of a page of Markdown that was read as one cell."""
    if "metadata" in page:
        return str(page["metadata"].get(_KEY, ENGLISH))
    found = _COMMENT.search("\n".join(map(source, page["cells"])))
    return found[1] if found else ENGLISH


def written_in(language: str, page: Notebook) -> Notebook:
    """The page, with a note of its language."""
    if "metadata" in page:
        return page | {"metadata": page["metadata"] | {_KEY: language}}
    (cell,) = page["cells"]
    text = f"{source(cell).rstrip()}\n\n<!-- lecnotes language: {language} -->\n"
    return {"cells": [cell | {"source": text}]}
