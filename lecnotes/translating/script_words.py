"""The words that the page's scripts pass to ``tr``: see figures/player/wording.js."""

from io import BytesIO

from babel.messages.extract import extract

from lecnotes.sources import PACKAGE
from lecnotes.translating.extraction import Found

_FOLDERS = ("figures/player", "site/scripts")


def messages() -> Found:
    """Each message, with a note for the translator."""
    for folder in _FOLDERS:
        for path in sorted((PACKAGE / folder).glob("*.js")):
            code = BytesIO(path.read_bytes())
            for _, text, *_ in extract("javascript", code, {"tr": None}, options={"jsx": False}):
                yield str(text), f"Plain text, in {folder}/{path.name}."
