"""What the build kept of each chapter's run."""

import json

from benchmarks._browser import SITE
from lecnotes import built


def notes_of(page, language="en"):
    """Our notes on each of a page's outputs. A page of Markdown has none."""
    folder = built.doctrees(SITE.parent, language).parent / "outputs" / page
    cells = [cell for file in folder.glob("*.json") for cell in json.loads(file.read_bytes())]
    return [output.get("metadata", {}).get("lecnotes", {}) for cell in cells for output in cell]


def untranslated(page):
    """The texts that a page's code showed in English in the Chinese edition."""
    return {text for note in notes_of(page, "zh") for text in note.get("untranslated", [])}
