"""``lecnotes copy``: its options, and what it says."""

import argparse
import os
import shlex
import subprocess
from pathlib import Path

from lecnotes.copying import choosing
from lecnotes.copying.differences import differences
from lecnotes.copying.record import Record
from lecnotes.copying.updating import Copied, Plan, carry_out, plan
from lecnotes.language import ENGLISH
from lecnotes.sources import CONFIG, TOC


def define(parser: argparse.ArgumentParser) -> None:
    """Give the command its options."""
    parser.set_defaults(action=_run)
    parser.add_argument("folder", type=Path, metavar="DIR", help="files you changed are left alone")
    parser.add_argument(
        "--solutions",
        action=argparse.BooleanOptionalAction,
        help="put the solutions in, or leave them out (default: as DIR has them, or else in)",
    )
    parser.add_argument(
        "--language",
        metavar="CODE",
        help="write the pages in this language, such as zh (default: as DIR has them, or else en)",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--from",
        dest="edition",
        type=Path,
        metavar="EDITION",
        help="copy the book in this folder (default: the book that DIR came from; for a new "
        "handout, your own edition if you are in it; or else the installed book)",
    )
    source.add_argument("--installed", action="store_true", help="copy the installed book")
    parser.add_argument(
        "--diff", type=Path, metavar="FILE", help="only show how FILE differs from the book's"
    )


def _run(options: argparse.Namespace) -> None:
    source = options.edition and choosing.edition_at(options.edition)
    planned = plan(options.folder, source, options.solutions, options.installed, options.language)
    if planned.is_away and (options.diff or planned.form != planned.before.form):
        raise ValueError(f"{_away(planned)} {_WAYS}")
    if options.diff:
        print(differences(planned, options.diff) or "Its text is the same as the book's.")
        return
    copied = carry_out(planned)
    if planned.is_away:
        print(_away(planned), "So nothing is updated.", _WAYS)
        print(f"{planned.folder}: {len(copied.written)} restored from the installed book.")
        _list("Missing, and only in that edition:", copied.missing)
        return
    _say_source(planned, copied, suggest=not options.installed)
    _say_files(planned, copied)
    if copied.edited + copied.dropped and options.solutions is False:
        _list("Any solutions in these files are still there:", copied.edited + copied.dropped)
    if copied.edited and options.solutions and not planned.before.form.solutions:
        print("To get the solutions to a file that you edited, rename it and copy again.")
    if planned.form.language != ENGLISH and options.language is None:
        language = planned.form.language
        print(f"This folder's language stays {language}. Add `--language en` for English.")
    if not planned.form.solutions and options.solutions is None:
        print("This folder is an edition without solutions, and stays one.")
    first = next(iter(planned.edition.pages.values()))
    print(f"To begin, run `jupyter lab` in that folder and open {first.as_posix()}.")


_WAYS = "Add `--from EDITION` to say where it is, or `--installed` to follow the installed book."


def _away(planned: Plan) -> str:
    assert planned.origin
    place = os.path.normpath(planned.folder / planned.origin.path)
    title = planned.origin.title
    return f'{planned.folder} is a copy of "{title}", but {place} holds no book of that title.'


def _say_source(planned: Plan, copied: Copied, suggest: bool) -> None:
    edition = planned.edition
    if planned.origin:
        print(f'Copied from the edition in {edition.root}, "{edition.title}".')
        others = {*copied.written, *copied.current} - {*edition.pages.values(), CONFIG, TOC}
        _list("With its pages go the files that they name:", sorted(others))
        return
    print(f'Copied from the installed book, "{edition.title}" (lecnotes {Record.release}).')
    here = choosing.nearby(planned.folder)
    if suggest and here and here.root != edition.root.resolve():
        print(f"To copy the book that you are in, add `{_typed('--from', here.root)}`.")


def _say_files(planned: Plan, copied: Copied) -> None:
    counts = f"{len(copied.written)} written, {len(copied.current)} up to date"
    edited = f", {len(copied.edited)} edited and left alone" * bool(copied.edited)
    print(f"{planned.folder}: {counts}{edited}.")
    _list("Removed, since the book no longer has them:", copied.removed)
    _list("No longer in the book, but edited or in use, and so kept:", copied.dropped)
    if copied.unlisted:
        print(f"Pages left out, since its {TOC} does not list them: {len(copied.unlisted)}.")
    new = [name for name in copied.unlisted if name not in planned.before.files]
    _list("These of them are new. To get one, list it and copy again:", new)
    if copied.newer and planned.form.language != planned.before.form.language:
        _list("These edited files keep the language that they had:", copied.newer)
        print("To get the other language beside yours, rename yours and copy again.")
    elif copied.newer:
        _list("The book has a newer version of these edited files:", copied.newer)
        command = _typed("lecnotes", "copy", planned.folder, "--diff", copied.newer[0].as_posix())
        print(f"To see what differs in one: {command}")
        print("To get the newer version beside yours, rename yours and copy again.")


def _list(heading: str, names: list[Path]) -> None:
    if names:
        print(heading, *(name.as_posix() for name in names), sep="\n  ")


def _typed(*words: str | Path) -> str:
    """The words as this system's shell needs them."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(list(map(str, words)))
