"""What a folder remembers of the copies made into it. docs/copies.md gives the format."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from packaging.version import Version

from lecnotes import files, notebooks
from lecnotes.copying.contents import Form
from lecnotes.solutions import is_solution
from lecnotes.sources import is_visible

RECORD = ".lecnotes-copy.json"
VERSION = 1
FIRST_RELEASE = Path(__file__).with_name("release-0.1.0.json")
"""The record that 0.1.0 would have left, made by tools/first_record.py."""


@dataclass(frozen=True)
class Origin:
    """An edition other than the installed book. ``path`` leads to it from the copy."""

    path: str
    title: str


@dataclass(frozen=True)
class Record:
    """``files`` has the checksums, in each form, of the version that a file started from."""

    files: dict[Path, list[str]]
    form: Form
    origin: Origin | None = None
    release: str = version("lecnotes")

    def dumps(self) -> bytes:
        content = {
            "version": VERSION,
            "release": self.release,
            "form": asdict(self.form),
            "edition": self.origin and asdict(self.origin),
            "files": {name.as_posix(): sums for name, sums in sorted(self.files.items())},
        }
        return (json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode()


def write(folder: Path, record: Record) -> None:
    """Leave ``record`` in ``folder``."""
    path, content = folder / RECORD, record.dumps()
    if not path.is_file() or path.read_bytes() != content:
        files.write(path, content)


def read(folder: Path) -> Record:
    """The folder's record. One with none is taken for a copy by 0.1.0, which kept no record."""
    if (folder / RECORD).exists():
        return _load(folder / RECORD)
    first = _load(FIRST_RELEASE)
    kept = []
    for name in (name for name, forms in first.files.items() if len(forms) > 1):
        with suppress(OSError, ValueError):  # a missing or damaged chapter tells nothing
            kept.append(any(map(is_solution, notebooks.read(folder / name)["cells"])))
    return replace(first, form=Form(solutions=kept.count(True) >= kept.count(False)))


def _load(path: Path) -> Record:
    try:
        content = json.loads(path.read_bytes())
        is_later = content["version"] > VERSION or Version(content["release"]) > Version(
            Record.release
        )
        record = None if is_later else _checked(content)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ValueError(
            f"{path} is damaged. Restore it, or delete it and copy again with the options that "
            "you first gave: files that differ from the book's will be kept."
        ) from None
    if record is None:
        raise ValueError(
            f"{path.parent} was copied by a later lecnotes than this one, {Record.release}. "
            "Upgrade the package, or copy into another folder."
        )
    return record


def _checked(content: dict[str, Any]) -> Record:
    sums = {Path(name): forms for name, forms in content["files"].items()}
    form = Form(**content["form"])
    origin = None if content["edition"] is None else Origin(**content["edition"])
    texts = [*(asdict(origin).values() if origin else []), *(s for f in sums.values() for s in f)]
    if not (
        all(name.name and is_visible(name) and not name.anchor for name in sums)
        and all(isinstance(forms, list) for forms in sums.values())
        and all(isinstance(text, str) for text in texts)
        and isinstance(form.solutions, bool)
        and isinstance(form.language, str)
    ):
        raise ValueError
    return Record(sums, form, origin, content["release"])
