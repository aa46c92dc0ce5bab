"""The files that go with a book's pages: those that they name, and no others.

A teacher's folder also holds marks, exams and drafts, and what is chosen here is handed out.
"""

import glob
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lecnotes.notebooks import source
from lecnotes.sources import CONFIG, PACKAGE, TOC, is_visible, visible_files

_PAGES = (".ipynb", ".md", ".rst")
_READ = (*_PAGES, ".py", ".css", ".html")
_NBGRADER = ("source", "release", "submitted", "autograded", "feedback")
_NBGRADER_MARKS = ("nbgrader_config.py", "gradebook.db")

_QUOTED = re.compile(r"""(?="([^"\n]+)"|'([^'\n]+)')""")
_JOINT = re.compile(r"""["']\)? *[/,] *[fr]?["']""")  # as in Path("..") / "data"
_LINKED = re.compile(r"(?:\]\(|^\[.+\]: *|\burl\()(?:<([^>\n]+)>|([^)\s]+))", re.MULTILINE)
_GIVEN = re.compile(r"^ *(?:[`:]{3,}\{[\w-]+\}|%run|%load|!python3?) +(.*\S)", re.MULTILINE)
_INCLUDED = re.compile(r"^ *[`:]{3,}\{include\} +(.*\S)", re.MULTILINE)
_IMPORTED = re.compile(r"^ *(?:from +([\w.]+) +)?import +([\w., ]*)", re.MULTILINE)
_PATTERN = re.compile(r"[^*]*\w/.*\*.*|.*\*.*\.[A-Za-z]\w*")  # a bare * would take everything


def strings(value: Any) -> Iterator[str]:
    """Every text among the values that YAML gave."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def with_needs(
    root: Path, pages: dict[Path, bytes], config: Mapping[str, Any]
) -> dict[Path, bytes]:
    """``pages``, and all else that ``jupyter-book build`` needs, each by its name in ``root``."""
    names = [name for name in (CONFIG, TOC) if (root / name).exists()] + needed(root, pages, config)
    return {name: (root / name).read_bytes() for name in names} | pages


def needed(root: Path, pages: Mapping[Path, bytes], config: Mapping[str, Any]) -> list[Path]:
    """What ``pages``, given by their content, and ``config`` need from the folder ``root``."""
    settings = strings({key: value for key, value in config.items() if key != "exclude_patterns"})
    homes = {folder for page in pages for folder in page.parents} | {Path()}
    found, tried = {*pages, CONFIG, TOC}, set()

    def take(folder: Path, mention: str, included: bool = False) -> list[Path]:
        if (folder, mention, included) in tried:
            return []
        tried.add((folder, mention, included))
        names = set(_files(root, folder, mention, homes)) - found
        new = [n for n in names if (included or n.suffix not in _PAGES) and _may_go(root, n)]
        found.update(new)
        return new

    def follow(name: Path, content: bytes, home: Path) -> None:
        """``home`` is the folder of the page, where its code runs."""
        text, new = _text(name, content), []
        for folder in {home, name.parent}:
            for mention in _paths(text):
                new += take(folder, mention)
        for mention in _modules(text):
            for folder in {home, *home.parents, name.parent}:
                new += take(folder, mention)
        for mention in _INCLUDED.findall(text):
            new += take(name.parent, mention, included=True)
        follow_all(new, home)

    def follow_all(names: list[Path], home: Path) -> None:
        for name in names:
            if name.suffix in _READ:
                follow(name, (root / name).read_bytes(), home)

    for mention in ("_static", *settings):
        follow_all(take(Path(), mention), Path("_static"))
    for page, content in pages.items():
        follow(page, content, page.parent)
    return sorted(found - {*pages, CONFIG, TOC})


def _text(name: Path, content: bytes) -> str:
    if name.suffix == ".ipynb":
        return "\n".join(map(source, json.loads(content)["cells"]))
    return content.decode("utf-8-sig", errors="replace")


def _paths(text: str) -> set[str]:
    """Whatever might be a path. A field of an f-string stands for any text."""
    quoted = map("".join, _QUOTED.findall(f"{text}\n{_JOINT.sub('/', text)}"))
    linked = (unquote(re.split("[#?]", "".join(link))[0]) for link in _LINKED.findall(text))
    return {*(re.sub(r"\{.*?\}", "*", path) for path in quoted), *linked, *_GIVEN.findall(text)}


def _modules(text: str) -> Iterator[str]:
    for package, names in _IMPORTED.findall(text):
        for module in [package] if package else re.findall(r"(?:^|,) *([\w.]+)", names):
            if top := module.lstrip(".").partition(".")[0]:
                yield from (f"{top}.py", top) if top != PACKAGE.name else ()


def _files(root: Path, folder: Path, mention: str, homes: set[Path]) -> Iterator[Path]:
    """The files that ``mention`` means in ``folder``. A folder that holds pages means none."""
    start = Path() if mention.startswith("/") else folder
    name = Path(os.path.normpath(start / mention.lstrip("/")))
    if name in homes or name.is_absolute() or not is_visible(name):
        return
    with suppress(OSError):  # most quoted text is no path, and some is too long to be one
        if _PATTERN.fullmatch(mention):
            pattern = re.sub(r"(\[\*\])+", "*", glob.escape(name.as_posix()))
            yield from (path.relative_to(root) for path in root.glob(pattern) if path.is_file())
        elif (root / name).is_file():
            yield name
        elif (root / name).is_dir():
            yield from (name / inner for inner in visible_files(root / name))


def _may_go(root: Path, name: Path) -> bool:
    """No file of a build, of nbgrader or of another book is needed, whatever names it."""
    for path in (name, *name.parents[:-1]):
        is_nbgrader = path.name in _NBGRADER + _NBGRADER_MARKS and any(
            (root / path.parent / mark).exists() for mark in _NBGRADER_MARKS
        )
        if is_nbgrader or path.name == "_build" or (root / path / TOC).exists():
            return False
    return is_visible(name)
