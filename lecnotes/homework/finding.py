"""The exercises in a notebook, and the words by which a teacher chooses among them."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from lecnotes.edition import Edition
from lecnotes.homework.needs import Statement, statements
from lecnotes.notebooks import Cell, source, tags
from lecnotes.solutions import is_solution, read_unfolded

_HEADING = re.compile(r"(?m)^(`{3,}|~{3,})(?s:.*?)^\1|^(?P<level>#{1,3}) +(?P<words>.+)")
_NUMBERED = re.compile(r"(?:(\d+)[.)] +)?(.*)")
_POINTS = r"\d+(?:\.\d+)?"
_CHOICE = re.compile(rf"(.+?)(?::([\w,-]+))?(?:=({_POINTS})(?:\+({_POINTS}))?)?")


@dataclass
class Section:
    """A heading, and the cells up to the next. The first of them is at ``start``."""

    level: int
    heading: str
    start: int
    cells: list[Cell] = field(default_factory=list)


@dataclass(frozen=True)
class Source:
    """A notebook that holds exercises: the chapter ``page`` of an edition, or one on its own."""

    path: Path
    page: str = ""

    @cached_property
    def cells(self) -> list[Cell]:
        return read_unfolded(self.path)["cells"]

    @cached_property
    def code(self) -> list[Statement]:
        return list(statements(self.cells))

    @cached_property
    def sections(self) -> list[Section]:
        found = [Section(0, "", 0)]
        for place, cell in enumerate(self.cells):
            text, done = source(cell), 0
            is_prose = cell["cell_type"] == "markdown" and not is_solution(cell)
            for match in _HEADING.finditer(text) if is_prose else ():
                level, last = len(match["level"] or ""), found[-1]
                if level and not (level > last.level and re.match(r"\d+[.)] ", last.heading)):
                    if before := text[done : match.start()].strip():
                        last.cells.append(cell | {"source": before})
                    found.append(Section(level, match["words"].strip(), place))
                    done = match.end()
            found[-1].cells.append(cell | {"source": text[done:]})
        return found

    @property
    def title(self) -> str:
        return next((s.heading for s in self.sections if s.level == 1), self.path.stem)

    @cached_property
    def exercises(self) -> list["Exercise"]:
        """Each section that has a stub or a solution."""
        found: list[Exercise] = []
        for section in self.sections:
            if any({"exercise", "solution"} & set(tags(cell)) for cell in section.cells):
                ((number, title),) = _NUMBERED.findall(section.heading)[:1]
                taken = [exercise.number for exercise in found]
                is_free = number and int(number) not in taken
                number = int(number) if is_free else max(taken, default=0) + 1
                found.append(Exercise(self, number, title, section))
        return found


@dataclass(frozen=True)
class Exercise:
    source: Source
    number: int
    title: str
    section: Section

    def __str__(self) -> str:
        return f"{self.source.path.stem}:{self.number}"

    @property
    def places(self) -> range:
        """Those of its cells in the notebook."""
        return range(self.section.start, self.section.start + len(self.section.cells))

    @property
    def code(self) -> list[Statement]:
        return [line for line in self.source.code if line.place in self.places]

    @property
    def stub_places(self) -> list[int]:
        return [place for place in self.places if "exercise" in tags(self.source.cells[place])]

    @property
    def check(self) -> tuple[str, str]:
        """The checker that its stub is given to, and the stub's name. Either may be empty."""
        code = [line for line in self.code if line.place in self.stub_places]
        names = [line.function for line in code if line.function]
        calls = [line.call for line in code if line.call and line.call[1] in names]
        return calls[-1] if calls else ("", names[-1] if names else "")

    def prose(self, *, solution: bool) -> list[Cell]:
        """The Markdown of its solution, or of its question."""
        cells = [cell for cell in self.section.cells if cell["cell_type"] == "markdown"]
        return [cell for cell in cells if is_solution(cell) == solution]


@dataclass(frozen=True)
class Choice:
    """An exercise, its points, and any further points for the words that go with its code."""

    exercise: Exercise
    points: float
    for_words: float | None


def _hint(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word, known, 1)
    return f"Did you mean {close[0]}?" if close else "`lecnotes assign --list` shows them."


def _sources(name: str, chapters: list[Source]) -> list[Source]:
    if name == "all":
        return [chapter for chapter in chapters if chapter.exercises]
    if name.endswith(".ipynb"):
        path = Path(name).resolve()
        return [next((c for c in chapters if c.path.resolve() == path), Source(Path(name)))]
    found = [chapter for chapter in chapters if f"/{chapter.page}".endswith(f"/{name}")]
    if len(found) > 1:
        raise ValueError(f"{name} may mean {' or '.join(c.page for c in found)}. Say which.")
    if not found:
        hint = _hint(name, [chapter.path.stem for chapter in chapters])
        raise ValueError(f"This edition has no chapter called {name}. {hint}")
    return found


def _picked(word: str, notebook: Source) -> list[Exercise]:
    """The exercises meant by a number, a range of numbers or a function's name."""
    span = re.fullmatch(r"(\d+)(?:-(\d+))?", word)
    if span:
        ends = int(span[1]), int(span[2] or span[1])
        found = [e for e in notebook.exercises if ends[0] <= e.number <= ends[1]]
        if set(ends) <= {exercise.number for exercise in found}:
            return found
    elif found := [e for e in notebook.exercises if word and e.check[1] == word]:
        return found
    known = ", ".join(f"{e.number} {e.check[1]}".strip() for e in notebook.exercises)
    raise ValueError(f"{notebook.path.stem} has no exercise {word}. It has {known}.")


def chosen(words: list[str], edition: Edition) -> Iterator[Choice]:
    """The exercises meant by words such as ``averaging:1,4=2``."""
    pages = edition.pages.items()
    chapters = [Source(edition.root / p, name) for name, p in pages if p.suffix == ".ipynb"]
    for word in words:
        match = _CHOICE.fullmatch(word)
        if not match or (re.search("[:=]", match[1]) and not match[1].endswith(".ipynb")):
            raise ValueError(f"Cannot read {word!r}. Write CHAPTER:EXERCISE=POINTS, as in rbm:1=2.")
        name, picks, points, for_words = match.groups()
        for notebook in _sources(name, chapters):
            if not notebook.exercises:
                raise ValueError(f"{notebook.path} has no cell tagged exercise or solution.")
            some = (
                [e for pick in picks.split(",") for e in _picked(pick, notebook)] if picks else []
            )
            for exercise in some or notebook.exercises:
                yield Choice(exercise, float(points or 1), float(for_words) if for_words else None)
