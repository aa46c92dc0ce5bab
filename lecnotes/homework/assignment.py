"""The teacher's notebook, from which nbgrader makes the students', and its cases."""

import re
import zlib
from dataclasses import dataclass, field

import numpy as np

from lecnotes.edition import Edition
from lecnotes.homework import hidden, stored
from lecnotes.homework.coding import NUMPY, Coding, coding, tools
from lecnotes.homework.finding import Choice, Exercise
from lecnotes.homework.questions import asked, chapter, detached, question, with_pictures
from lecnotes.notebooks import METADATA, Cell, Notebook, new_cell, source
from lecnotes.reference.markdown import plain
from lecnotes.solutions import is_solution
from lecnotes.teaching.exercises import Checker

_OPENING = """\
# {name}

Put your answers in the cells that ask for them, in place of `raise NotImplementedError()` or
“YOUR ANSWER HERE”. Run the next cell first. This is worth {total}."""
_ABOUT_CHAPTERS = """

Where a question speaks of the text, a figure or another exercise, it means those of its chapter."""
_ABOUT_CHECKS = """

The cell after each function checks it on a few practice cases. Your marks depend on other cases
too, so it must work for any input that the question allows. In marking, a cell is stopped after
{seconds:g} seconds."""
_SET_UP = f"{NUMPY}\n\nfrom lecnotes.homework.checks import begin\n\nbegin(seconds={{:g}})"
_PRACTISE = 'from lecnotes.homework.checks import practise\n\npractise("{key}", {function})'
_MARK = """
### BEGIN HIDDEN TESTS
from lecnotes.homework.checks import mark

mark("{name}", "{key}", {function})
### END HIDDEN TESTS"""
_IN_THE_CHAPTER = """\
To try this out, run the notebook of {chapter}, and work at its end. Then copy any code that you
wrote into your answer, with what you found."""
_IN_WORDS = "Give the rest of your answer in words."
_SCRATCH = "# Work here, and say below what you found."
_ASKS_FOR_WORDS = re.compile(r"[?？]|\b(?:[Ss]how that|[Ee]xplain|[Pp]rove)\b")


def _cell(kind: str, text: str, key: str, role: str, points: float | None = None) -> Cell:
    """A cell that is ``locked``, or is a ``solution`` for students to fill in."""
    marks = {"grade": False, "locked": False, "solution": False, "task": False, role: True}
    graded = {} if points is None else {"grade": True, "points": points}
    nbgrader = marks | graded | {"grade_id": key, "schema_version": 3}
    return new_cell(kind, text, key) | {"metadata": {"nbgrader": nbgrader}}


def _worth(cells: list[Cell]) -> float:
    return sum(cell["metadata"].get("nbgrader", {}).get("points", 0) for cell in cells)


def points(count: float) -> str:
    return f"{count:g} point{'s' * (count != 1)}"


@dataclass
class Assignment:
    """Add exercises to it in order. ``report`` says how each will be marked."""

    name: str
    edition: Edition
    seed: int
    seconds: float
    cells: list[Cell] = field(default_factory=list)
    practice: dict[str, Checker] = field(default_factory=dict)
    hidden_cases: dict[str, hidden.Hidden] = field(default_factory=dict)
    report: list[tuple[str, ...]] = field(default_factory=list)
    cites_chapters: bool = False

    @property
    def total(self) -> float:
        return _worth(self.cells)

    def notebook(self) -> Notebook:
        words = _OPENING + _ABOUT_CHAPTERS * self.cites_chapters
        words += _ABOUT_CHECKS * bool(self.practice)
        text = words.format(name=plain(self.name), total=points(self.total), seconds=self.seconds)
        opening = [
            _cell("markdown", text, "opening", "locked"),
            _cell("code", _SET_UP.format(self.seconds), "set-up", "locked"),
        ]
        cells = opening + self.cells
        return {"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}

    def add(self, choice: Choice) -> None:
        exercise, number = choice.exercise, len(self.report) + 1
        try:
            if not any(map(is_solution, exercise.section.cells)):
                raise ValueError("it has no solution. Use an edition that has its solutions")
            make = self._coding if exercise.stub_places else self._written
            cells, note, how = make(choice, f"q{number}")
            worth = points(_worth(cells))
            stub = source(cells[0]).partition("### BEGIN SOLUTION")[0] * bool(exercise.stub_places)
            heading = f"## {number}. {exercise.title} ({worth})"
            text = f"{heading}\n\n{question(exercise, stub, self.edition)}\n\n{note}".strip()
            parts = with_pictures(text, exercise)
        except ValueError as error:
            reason = " ".join(str(error).split()).rstrip(".")
            raise ValueError(f"Cannot set {exercise}: {reason}.") from None
        self.cells += [_cell("markdown", text, f"q{number}", "locked") | parts, *cells]
        self.cites_chapters |= bool(exercise.source.page)
        self.report.append((f"{number}.", str(exercise), worth, how))

    def _words(self, exercise: Exercise, key: str, worth: float, *, code: bool) -> Cell:
        """The model answer, which nbgrader replaces whole. Its code is shown, and not run."""
        parts = [
            f"````python\n{source(cell)}\n````"
            if cell["cell_type"] == "code"
            else detached(source(cell), exercise.source, self.edition)
            for cell in filter(is_solution, exercise.section.cells)
            if code or cell["cell_type"] != "code"
        ]
        text = re.sub("(BEGIN|END) SOLUTION", "", "\n\n".join(parts))
        return _cell("markdown", text, f"{key}-words", "solution", worth)

    def _written(self, choice: Choice, key: str) -> tuple[list[Cell], str, str]:
        """Its cells, a note for the students, and how it is marked."""
        exercise = choice.exercise
        words = self._words(exercise, key, choice.points + (choice.for_words or 0), code=True)
        if not exercise.code:
            return [words], "", "by hand"
        if exercise.source.page:
            note = _IN_THE_CHAPTER.format(chapter=chapter(exercise.source, self.edition))
            return [words], note, "by hand; students work in the chapter's notebook"
        given = f"{tools(exercise)}\n\n{_SCRATCH}".strip()
        return [new_cell("code", given, f"{key}-code"), words], "", "by hand"

    def _coding(self, choice: Choice, key: str) -> tuple[list[Cell], str, str]:
        """Its cells, a note for the students, and how it is marked."""
        exercise = choice.exercise
        code = coding(exercise)
        names = {"name": self.name, "key": key, "function": code.name}
        how = self._store_cases(code, key, str(exercise))
        by_hand = None if key in self.hidden_cases else choice.points
        cells = [_cell("code", code.answer, f"{key}-code", "solution", by_hand)]
        if code.checker:
            test = _PRACTISE + _MARK * (by_hand is None)
            worth = choice.points if by_hand is None else None
            cells.append(_cell("code", test.format(**names), f"{key}-check", "locked", worth))
        asks = _ASKS_FOR_WORDS.search(asked(exercise))
        if choice.for_words or (asks and choice.for_words is None):
            worth = choice.for_words or 0
            cells.append(_cell("markdown", _IN_WORDS, f"{key}-rest", "locked"))
            cells.append(self._words(exercise, key, worth, code=False))
            how += f", and its words by hand ({points(worth)})"
        return cells, "", how

    def _store_cases(self, code: Coding, key: str, label: str) -> str:
        """Keep its cases, once the model answer has passed them, and say how it is marked."""
        if not code.checker:
            return "by hand, since it has no Checker"
        verdict, headline, _ = code.checker.judge(code.model)
        if verdict != "passed":
            raise ValueError(f"away from its notebook, its solution fails its checker. {headline}")
        stored.dumps(code.checker)
        self.practice[key] = code.checker
        if not code.checker.recipe:
            return "by hand, since its Checker has no draw= for hidden cases"
        rng = np.random.default_rng([self.seed, zlib.crc32(label.encode())])
        cases = hidden.draw(code.checker, rng)
        if complaint := cases.complaint(code.model):
            raise ValueError(
                f"its solution and its checker disagree on drawn cases. {complaint[1]}"
            )
        stored.dumps(cases)
        self.hidden_cases[key] = cases
        return f"on {len(cases.cases)} hidden cases"
