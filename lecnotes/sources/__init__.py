"""The source files of the book and of the package, as they ship."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
SHIPPED = PACKAGE / "_book"
"""Where a wheel holds the sources. In a clone they lie beside the package."""

CONFIG, TOC = Path("_config.yml"), Path("_toc.yml")


def is_visible(name: Path) -> bool:
    """Whether a relative path keeps clear of caches and checkpoints."""
    return not any(part.startswith((".", "__pycache__")) for part in name.parts)


def visible_files(folder: Path) -> list[Path]:
    """The files under ``folder``, relative to it, without caches and checkpoints."""
    names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return list(filter(is_visible, names))


def code_hash(*patterns: str) -> str:
    """A hash of the package's files that match any of the patterns."""
    paths = sorted(path for pattern in patterns for path in PACKAGE.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
