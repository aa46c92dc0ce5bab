"""What a build says about itself, for those who print it. ``site/printing.py`` writes it."""

import hashlib
import json
from pathlib import Path
from typing import Any

PDF = "book.pdf"
DESCRIPTION = "_static/lecnotes/book.json"
"""In the site: its title, author, language and address, and its parts with their pages."""
RECORD = "sources.json"
"""Among Sphinx's own files, which are not published: what the site was built from."""
VERSION = 1


def translations(site: Path) -> list[Path]:
    """The sites in other languages that lie in the English one, each in a folder of its name."""
    return sorted(path.parents[1] for path in site.glob("*/_static/lecnotes"))


def doctrees(build: Path, language: str = "en") -> Path:
    """Where Sphinx keeps its own files for a language. The stored outputs lie beside them."""
    return (build if language == "en" else build / "languages" / language) / ".doctrees"


def fingerprint(path: Path) -> str:
    """A hash of a file, or nothing if it has gone."""
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _read(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return content if isinstance(content, dict) and content.get("version") == VERSION else {}


def description(site: Path) -> dict[str, Any]:
    """What the built site in the folder ``site`` holds."""
    if not (found := _read(site / DESCRIPTION)):
        raise ValueError(f"{site} is not a site that this version of lecnotes built.")
    return found


def current_site(root: Path, language: str = "en") -> Path:
    """The built site of the book in ``root``, which must not have changed since."""
    if not (root / "_toc.yml").is_file():
        raise ValueError(f"There is no book in {root.resolve()}: it has no _toc.yml.")
    site = root / "_build" / "html" / ("" if language == "en" else language)
    record = _read(doctrees(root / "_build", language) / RECORD)
    advice = f"Run `jupyter-book build` on {root.resolve()} first."
    if not record or not _read(site / DESCRIPTION):
        raise ValueError(f"The book has no finished build. {advice}")
    for name, was in record["sources"].items():
        if fingerprint(root / name) != was:
            raise ValueError(f"{name} has changed since the book was built. {advice}")
    return site
