"""The copy of a chapter that Colab and the download button give, which needs no clone."""

import json

from lecnotes.language import ENGLISH, translatable, wording
from lecnotes.links import Links
from lecnotes.notebooks import Cell, Notebook, hides_code, source, titled, with_set_up
from lecnotes.reference.chapters import Chapter
from lecnotes.reference.contents import Contents
from lecnotes.reference.following import followed_notebook
from lecnotes.reference.words import Words
from lecnotes.site.labels import label
from lecnotes.solutions import folded, unfolded
from lecnotes.translating.pages import speaking, translated_page

_TITLE = translatable("Install the book's package (run this first)")
_INSTALL = """\
import importlib.util
import subprocess
import sys

spec = importlib.util.find_spec("lecnotes")
if spec is None or spec.origin is None:
    reasons = ""
    for address in {addresses}:
        command = [sys.executable, "-m", "pip", "install", "--quiet", address]
        pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if pip.returncode == 0:
            importlib.invalidate_caches()
            break
        reasons += pip.stderr
    else:
        raise RuntimeError(
            "This notebook needs the book's package, and could not fetch it. Download "
            "{wheel} from the book's site, and give that file to pip install.\\n" + reasons
        )"""


def standalone(
    notebook: Notebook,
    page: str,
    links: Links,
    packages: list[str],
    wheel: str,
    language: str = ENGLISH,
    book: Contents | None = None,
) -> Notebook:
    """``notebook`` with a cell that installs from ``packages``, and links that need no clone.

    It is given as it was written, and is translated before it follows the edition ``book``.
    """

    def detached(cell: Cell) -> Cell:
        """Code has links too, in what ``say`` shows."""
        return cell | {"source": links.detached(source(cell), page, keep_relative=True)}

    words, set_up = Words(language), _INSTALL.format(addresses=json.dumps(packages), wheel=wheel)
    if language != ENGLISH:
        notebook = translated_page(Chapter(page, notebook), words, book)
        set_up += f"\n\n{speaking(language, page)}"
    if book:
        notebook = followed_notebook(page, notebook, book)
    cells = folded(notebook | {"cells": list(map(detached, unfolded(notebook)["cells"]))})["cells"]
    cells = [titled(c, label(source(c), words)) if hides_code(c) else c for c in cells]
    return with_set_up(notebook | {"cells": cells}, set_up, wording(language)(_TITLE))
