"""The ``lecnotes assign`` command. Its work is imported only when it runs."""

import argparse
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lecnotes.edition import Edition

_EXAMPLES = """\
ways to choose:
  averaging                 every exercise of a chapter, for 1 point each
  averaging:1,3-4           some of them, by number
  averaging:best_weights=3  one by its function's name, for 3 points
  weight-decay:1=2+1        2 points for its code, and 1 for its answer in words
  mine.ipynb:2              one from a notebook of your own
  all                       every exercise of the edition

example:
  lecnotes assign week-1 regression:1,2=2 regression:4 --course my-course"""


def define(parser: argparse.ArgumentParser) -> None:
    """Give the command its options and its action."""
    parser.set_defaults(action=_assign)
    parser.description = "Make an assignment for nbgrader. With no NAME, list the exercises."
    parser.epilog, parser.formatter_class = _EXAMPLES, argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("name", nargs="?", metavar="NAME", help="the assignment's name, such as week-1")
    add("choices", nargs="*", metavar="EXERCISES", help="see below")
    add("--list", nargs="*", metavar="CHAPTER", help="list the exercises of some chapters, or all")
    add(
        "--course", type=Path, metavar="DIR", help="nbgrader's folder (default: this, if it is one)"
    )
    add(
        "--from",
        dest="edition",
        type=Path,
        metavar="DIR",
        help="your edition (default: the one around this folder, or else the installed book)",
    )
    add("--seed", type=int, metavar="N", help="for the hidden cases (default: a fresh secret)")
    add("--seconds", type=float, default=20, metavar="S", help="a cell's time limit (default: 20)")


def _edition(folder: Path | None) -> "Edition":
    from lecnotes.edition import around, installed

    found = around(folder or Path()) if not folder or folder.exists() else None
    if folder and not found:
        raise ValueError(f"{folder} is not in an edition of the book: there is no _toc.yml.")
    if found:
        print(f"Using the edition in {found.root}.")
    else:
        print("Using the installed book, since there is no edition around this folder.")
    return found or installed()


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _list(words: list[str], edition: "Edition") -> None:
    from lecnotes.homework.finding import chosen

    exercises = [choice.exercise for choice in chosen(words or ["all"], edition)]
    rows = [(str(e), e.check[1] or "(written)", e.title) for e in exercises]
    _print_table([("EXERCISE", "FUNCTION", "TITLE"), *rows])


def _assign(options: argparse.Namespace) -> None:
    if options.name is None or options.list is not None:
        named = [options.name, *options.choices] if options.name else []
        _list(named + (options.list or []), _edition(options.edition))
        return

    from lecnotes.homework.assignment import Assignment, points
    from lecnotes.homework.course import CONFIG, Course
    from lecnotes.homework.finding import chosen

    name, seed = options.name, secrets.randbits(63) if options.seed is None else options.seed
    if not options.choices:
        raise ValueError("Give a name and then exercises, as in `lecnotes assign week-1 rbm:1,2`.")
    if seed < 0 or not 1 <= options.seconds <= 3600:
        raise ValueError("--seed must be 0 or more, and --seconds from 1 to 3600.")
    if not options.course and not Path(CONFIG).is_file():
        raise ValueError(f"This folder has no {CONFIG}. Name a course, new or old, with --course.")
    course = Course(options.course or Path())
    course.check_free(name)
    edition = _edition(options.edition)
    # An exercise that is chosen again keeps its place, and takes the later points.
    choices = {
        (choice.exercise.source.path.resolve(), choice.exercise.number): choice
        for choice in chosen(options.choices, edition)
    }
    if not choices:
        raise ValueError("This edition has no exercises.")
    assignment = Assignment(name, edition, seed, options.seconds)
    for choice in choices.values():
        assignment.add(choice)
    course.write(assignment)

    _print_table([("", "EXERCISE", "WORTH", "MARKED"), *assignment.report])
    print(f"Wrote {course.notebook(name)}, worth {points(assignment.total)}.")
    if assignment.hidden_cases:
        print(f"Keep {course.hidden(name)} secret. So too the seed that repeats it: --seed {seed}")
    if advice := course.advice(options.seconds):
        print(advice)
    print(f"Next, in {course.folder.resolve()}, run: nbgrader generate_assignment {name}")
