"""A reader's own copy of the book, with or without its solutions."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lecnotes import files, notebooks
from lecnotes.notebooks import Notebook
from lecnotes.reference.chapters import chapters_among
from lecnotes.reference.pages import MARK, filled
from lecnotes.solutions import folded, is_solution, without_solutions
from lecnotes.sources import PACKAGE, SHIPPED, book_files

HANDOUT = ".no-solutions"
"""The file that marks a folder as a handout, whichever chapters are taken out of it."""


@dataclass
class Copied:
    """The edition, and the files that were written, up to date, and left alone as they differ."""

    solutions: bool
    written: list[Path] = field(default_factory=list)
    current: list[Path] = field(default_factory=list)
    left_alone: list[Path] = field(default_factory=list)


def _has_solutions(notebook: Notebook) -> bool:
    return any(map(is_solution, notebook["cells"]))


def _is_handout(folder: Path, book: dict[Path, Notebook]) -> bool:
    """Whether the folder is marked as one, or most of its chapters lack their solutions."""
    kept = []
    for name in (name for name, notebook in book.items() if _has_solutions(notebook)):
        with suppress(OSError, ValueError):  # a missing or damaged chapter tells nothing
            kept.append(_has_solutions(notebooks.read(folder / name)))
    return (folder / HANDOUT).exists() or kept.count(False) > kept.count(True)


def _edition(shipped: dict[Path, bytes], book: dict[Path, Notebook]) -> dict[Path, bytes]:
    """Each file's content, given the edition's notebooks."""
    by_page = {name.with_suffix("").as_posix(): notebook for name, notebook in book.items()}
    order = re.findall(r"(?m)^[ -]*file: *(\S+)", shipped[Path("_toc.yml")].decode())
    chapters = chapters_among({page: by_page[page] for page in order if page in by_page})
    content = shipped | {name: notebooks.dumps(notebook) for name, notebook in book.items()}
    for name in (name for name in shipped if name.suffix == ".md"):
        if MARK.search(text := shipped[name].decode().replace("\r\n", "\n")):
            content[name] = filled(name.as_posix(), text, chapters).encode()
    return content


def copy_book(folder: Path, solutions: bool | None = None) -> Copied:
    """Write the book into ``folder``, replacing only files that are as the book made them.

    Unless ``solutions`` says otherwise, the folder stays the edition that it is.
    """
    root = SHIPPED if SHIPPED.exists() else PACKAGE.parent
    if folder.resolve() == root.resolve():
        raise ValueError(f"{folder} holds the book's own sources; choose another folder.")
    shipped = {name: (root / name).read_bytes() for name in book_files(root)}
    full = {
        name: folded(notebooks.read(root / name)) for name in shipped if name.suffix == ".ipynb"
    }
    books = {True: full, False: {name: without_solutions(full[name]) for name in full}}
    result = Copied(not _is_handout(folder, full) if solutions is None else solutions)
    wanted = _edition(shipped, books[result.solutions])
    other = _edition(shipped, books[not result.solutions]) if folder.exists() else shipped
    if not result.solutions:
        files.write(folder / HANDOUT, b"`lecnotes copy` keeps the solutions out of this folder.\n")
    for name, content in wanted.items():
        target = folder / name
        present = target.read_bytes() if target.is_file() else None
        is_untouched = present in (shipped[name], other[name])
        if present == content:
            result.current.append(name)
        elif target.is_symlink() or (target.exists() and not is_untouched):
            result.left_alone.append(name)
        else:
            files.write(target, content)
            result.written.append(name)
    if result.solutions:
        (folder / HANDOUT).unlink(missing_ok=True)
    return result
