"""Brings a folder into line with a book, without losing anyone's work."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

import yaml

from lecnotes import files, notebooks
from lecnotes.copying import choosing, record
from lecnotes.copying.checksums import checksum, checksum_at
from lecnotes.copying.contents import Form, contents, page_contents
from lecnotes.copying.record import RECORD, Origin, Record
from lecnotes.edition import Edition, installed
from lecnotes.sources import CONFIG, TOC
from lecnotes.sources.needs import needed, strings


@dataclass(frozen=True)
class Plan:
    """What ``folder`` is to be a copy of. ``origin`` is None for the installed book."""

    folder: Path
    before: Record
    edition: Edition
    origin: Origin | None
    form: Form
    is_away: bool = False
    """The folder's edition is not here, and ``edition`` is the installed book in its stead."""


@dataclass
class Copied:
    """What became of each file."""

    written: list[Path] = field(default_factory=list)
    current: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    edited: list[Path] = field(default_factory=list)
    """Kept, since someone has changed it or made it a link."""
    newer: list[Path] = field(default_factory=list)
    """Those of the edited files that have changed in the book too."""
    dropped: list[Path] = field(default_factory=list)
    """No longer in the book, but kept, since it is edited or in use."""
    unlisted: list[Path] = field(default_factory=list)
    """Not written, since the folder's own contents leave it out."""
    missing: list[Path] = field(default_factory=list)
    """To be had only from an edition that is not here."""


def plan(
    folder: Path,
    source: Edition | None = None,
    solutions: bool | None = None,
    from_installed: bool = False,
    language: str | None = None,
) -> Plan:
    """Whatever is not given stays as the folder has it."""
    before = record.read(folder)
    form = before.form if solutions is None else replace(before.form, solutions=solutions)
    form = form if language is None else replace(form, language=language)
    origin = None if from_installed else before.origin
    if origin and not source:
        source = choosing.find(origin, folder)
    is_settled = from_installed or (not origin and (folder / RECORD).exists())
    if solutions is False and not source and not is_settled:
        here = choosing.nearby(folder)
        source = here if here and choosing.is_own(here) else None
    edition = source or installed()
    if folder.resolve() in (edition.root.resolve(), installed().root.resolve()):
        raise ValueError(f"{folder} holds the book's own sources; choose another folder.")
    if source is None:
        return Plan(folder, before, edition, origin, form, is_away=bool(origin))
    return Plan(folder, before, edition, choosing.origin_of(edition, folder), form)


def copy_book(folder: Path, solutions: bool | None = None, language: str | None = None) -> Copied:
    """Write the book into ``folder``, replacing only files that are as a copy left them."""
    return carry_out(plan(folder, solutions=solutions, language=language))


def carry_out(plan: Plan) -> Copied:
    """Make the copy, and record it."""
    wanted = contents(plan.edition, plan.form)
    return _restore(plan, wanted) if plan.is_away else _update(plan, wanted)


def _restore(plan: Plan, wanted: dict[Path, bytes]) -> Copied:
    """Only a file that is the same in both books can come from the installed one."""
    result = Copied()
    for name, sums in plan.before.files.items():
        if _is_there(plan.folder / name):
            continue
        if name in wanted and checksum(name, wanted[name]) in sums:
            files.write(plan.folder / name, wanted[name])
            result.written.append(name)
        else:
            result.missing.append(name)
    return result


def _update(plan: Plan, wanted: dict[Path, bytes]) -> Copied:
    folder, known, result = plan.folder, dict(plan.before.files), Copied()
    sums = _checksums(plan, wanted)
    edited = {
        name
        for name in known.keys() | wanted.keys()
        if _is_edited(plan, name, known.get(name, []) + sums.get(name, []))
    }
    entries = _entries(folder) if TOC in edited else []
    after = Record(known, plan.form, plan.origin)

    record.write(folder, after)  # first, so that a handout that is cut short is still one
    try:
        if gone := sorted(known.keys() - wanted.keys()):
            listed = {name for name in gone if TOC in edited and _is_listed(name, entries)}
            used = _in_use(folder, edited | listed)
            for name in gone:
                if name in used and _is_there(folder / name):
                    result.dropped.append(name)
                    continue
                if (folder / name).is_file():
                    _remove(folder, name)
                    result.removed.append(name)
                del known[name]
        pages = set(plan.edition.pages.values())
        for name, content in wanted.items():
            present = checksum_at(folder / name)
            if present == sums[name][0]:
                result.current.append(name)
            elif name in edited:
                result.edited.append(name)
                if sums[name][0] not in known.get(name, []):
                    result.newer.append(name)
                continue
            elif present is None and name in pages and not _is_listed(name, entries):
                result.unlisted.append(name)
            else:
                files.write(folder / name, content)
                result.written.append(name)
            known[name] = sorted(sums[name])
    finally:
        record.write(folder, after)
    return result


def _checksums(plan: Plan, wanted: dict[Path, bytes]) -> dict[Path, list[str]]:
    """Each file's checksum as it is wanted, and then in its other forms."""
    other_forms = cache(lambda: [page_contents(plan.edition, form) for form in plan.form.others()])
    sums = {}
    for name, content in wanted.items():
        first, others = checksum(name, content), plan.before.files.get(name, [])
        if first not in others:  # a version that the record does not have
            others = [checksum(name, form[name]) for form in other_forms() if name in form]
        sums[name] = list(dict.fromkeys([first, *others]))
    return sums


def _is_there(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _is_edited(plan: Plan, name: Path, sums: list[str]) -> bool:
    path = plan.folder / name
    if path.is_symlink() or path.resolve() == (plan.edition.root / name).resolve():
        return True
    return path.exists() and checksum_at(path) not in sums


def _entries(folder: Path) -> list[str]:
    """The texts in the folder's contents. ``Edition.pages`` would stop at a missing page."""
    with suppress(OSError, ValueError, yaml.YAMLError):
        return list(strings(yaml.safe_load((folder / TOC).read_bytes())))
    return []


def _is_listed(name: Path, entries: list[str]) -> bool:
    """Contents that are the book's, or damaged, have no ``entries`` and leave nothing out."""
    paths = (str(name), str(name.with_suffix("")))
    return not entries or any(fnmatch(path, str(Path(to))) for to in entries for path in paths)


def _in_use(folder: Path, kept: set[Path]) -> set[Path]:
    """The files that are ``kept``, and what those and any pages of the folder's own need."""
    names, pages = set(kept), {}
    config: dict[str, object] = {}
    with suppress(OSError, ValueError):  # a damaged file needs nothing
        names |= set(Edition(folder).pages.values() if TOC in kept else [])
    with suppress(OSError, ValueError):
        config = Edition(folder).config if CONFIG in kept else {}
    for name in names:
        with suppress(OSError, ValueError):
            if name.suffix == ".ipynb":
                pages[name] = notebooks.dumps(notebooks.read(folder / name))
            elif name.suffix == ".md":
                pages[name] = (folder / name).read_bytes()
    return names | set(needed(folder, pages, config))


def _remove(folder: Path, name: Path) -> None:
    (folder / name).unlink()
    with suppress(OSError):  # it stops at the first folder that holds anything else
        for parent in name.parents[:-1]:
            (folder / parent).rmdir()
