"""Which book a folder is copied from."""

import os
from pathlib import Path

from lecnotes.copying import record
from lecnotes.copying.checksums import checksum_at
from lecnotes.copying.record import Origin
from lecnotes.edition import Edition, around
from lecnotes.sources import CONFIG, TOC


def edition_at(folder: Path) -> Edition:
    """The edition whose top folder that is."""
    if not (folder / TOC).is_file():
        raise ValueError(f"{folder} holds no edition of the book: it has no {TOC}.")
    return Edition(folder.resolve())


def origin_of(edition: Edition, folder: Path) -> Origin:
    """How ``folder`` is to find ``edition`` again, even after the two have moved together."""
    root, start = edition.root.resolve(), folder.resolve()
    path = Path(os.path.relpath(root, start)) if root.anchor == start.anchor else root
    return Origin(path.as_posix(), edition.title)


def find(origin: Origin, folder: Path) -> Edition | None:
    """On a student's machine its path leads nowhere, or to some other book."""
    edition = Edition((folder.resolve() / origin.path).resolve())
    return edition if (edition.root / TOC).is_file() and edition.title == origin.title else None


def nearby(folder: Path) -> Edition | None:
    """The book that the command is run in, unless that is ``folder`` itself."""
    edition = around(Path.cwd())
    return edition if edition and edition.root != folder.resolve() else None


def is_own(edition: Edition) -> bool:
    """Whether someone has chosen its contents or settings, as a teacher does and a reader not."""
    copied = record.read(edition.root).files
    return any(
        checksum_at(edition.root / name) not in copied.get(name, []) for name in (TOC, CONFIG)
    )
