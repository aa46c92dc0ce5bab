"""The checker of a coding exercise."""

import copy
import inspect
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from lecnotes.capsule import CannotTravel, seal
from lecnotes.language import translated, worded
from lecnotes.language.travelling import with_speech
from lecnotes.mode import is_strict, place
from lecnotes.teaching.answers import Comparison, largest, plain
from lecnotes.teaching.claims import FalseClaim
from lecnotes.teaching.notices import notice
from lecnotes.teaching.text import readable

Function = Callable[..., Any]
Draw = Callable[["np.random.Generator"], tuple[Any, ...] | None]


class Recipe(NamedTuple):
    """How to draw a fresh case, and the functions that answer it rightly and wrongly."""

    draw: Draw
    reference: Function
    mistakes: Mapping[str, Function]


class Checker:
    """Call it with a reader's function to get a verdict that names what differs.

    ``cases`` lists tuples of arguments. ``expected`` lists the right answers, or is a function
    that finds them by another route than the solution's. ``mistakes`` maps advice to a function
    that makes a typical mistake: an answer that behaves like that function gets that advice.
    Other wrong values get the ``hint``. If that is a list, each further try shows one more.

    An answer may be a number, array, tensor, Series, string, set or None, or a tuple, list or dict
    of those. ``tolerance`` is relative to the size of the right answers.

    ``draw`` lets homework be marked on hidden cases. Given a numpy generator, it returns one fresh
    case, or None to pass over an unfit one, such as a near tie. If ``expected`` is a list, give
    the function that answers those cases as ``reference``.

    It never raises for a reader. A function whose name ends in ``_solution`` must pass, or it
    fails a script, the build and nbval.
    """

    recipe: Recipe | None = None

    def __init__(
        self,
        cases: Sequence[tuple[Any, ...]],
        expected: Function | Sequence[Any],
        *,
        hint: str | Sequence[str],
        mistakes: Mapping[str, Function],
        tolerance: float = 1e-5,
        draw: Draw | None = None,
        reference: Function | None = None,
    ) -> None:
        if not all(isinstance(case, tuple | list) for case in cases):
            raise TypeError("Each case is a tuple of arguments. Write one argument as (x,).")
        self.cases, self.tolerance = copy.deepcopy(list(cases)), tolerance
        self.hints = [hint] if isinstance(hint, str) else list(hint)
        self.expected = (
            list(self._answers(expected)) if callable(expected) else list(map(plain, expected))
        )
        if not cases or len(cases) != len(self.expected) or not mistakes:
            raise ValueError("A checker needs cases, an answer for each, and a typical mistake.")
        self.mistakes = {advice: list(self._answers(wrong)) for advice, wrong in mistakes.items()}
        for advice, answers in self.mistakes.items():
            if self._same(answers, self.expected):
                raise ValueError(f"No case tells this mistake from the right answer: {advice}")
        self._hints_shown = 0
        if reference and not self._same(list(self._answers(reference)), self.expected):
            raise ValueError("The reference does not give the expected answers.")
        if draw:
            right = reference or expected
            if not callable(right):
                raise ValueError("To answer drawn cases, a checker needs a function as reference.")
            self.recipe = Recipe(draw, right, mistakes)

    def __getstate__(self) -> dict[str, Any]:
        """A stored checker is data alone. Its recipe holds a working answer, and stays behind."""
        return {name: value for name, value in vars(self).items() if name != "recipe"}

    def __call__(self, attempt: Function) -> None:
        verdict, headline, lines, stuck = self._examine(attempt)
        name = getattr(attempt, "__name__", "")
        if verdict != "passed" and name.endswith("_solution") and is_strict():
            raise FalseClaim("\n".join([f"{name} does not pass its checker.", headline, *lines]))
        if stuck:
            self._hints_shown += 1
            lines += self._first_hints(self._hints_shown)
        offered = place() == "site" and not name.endswith("_solution")
        notice("exercise", verdict, headline, lines, **(self._task(attempt) if offered else {}))

    def _task(self, stub: Function) -> dict[str, Any]:
        """What the site needs to set this exercise in the page. It is empty if that cannot be."""
        try:
            address, files = with_speech(seal(stub, self)).as_file()
        except CannotTravel:
            return {"task": {}}
        hints = [translated(hint) for hint in self.hints if hint]
        for advice in self.mistakes:  # so that the build learns of any that the page would lack
            translated(advice)
        task = {"name": stub.__name__, "hints": hints, "capsule": address}
        return {"task": task, "capsules": files}

    def judge(self, attempt: Function, *, hints: bool = True) -> tuple[str, str, list[str]]:
        """The verdict (passed, failed or unsolved), a headline, and lines of advice.

        The lines include the first hint where it applies, unless ``hints`` is false.
        """
        verdict, headline, lines, stuck = self._examine(attempt)
        return verdict, headline, lines + self._first_hints(stuck and hints)

    def _examine(self, attempt: Function) -> tuple[str, str, list[str], bool]:
        """What ``judge`` returns, without hints, and whether a hint would help."""
        if not callable(attempt):
            called = worded("Pass the function itself, with no brackets after its name.")
            return "failed", called, [], False
        scope = getattr(inspect.unwrap(attempt), "__globals__", {})
        answers: list[Any] = []
        try:
            with harmless_exit(scope):
                answers.extend(self._answers(attempt))
        except NotImplementedError:
            blank = worded("Not solved yet. Fill in the function and run it again.")
            return "unsolved", blank, [], False
        except (Exception, SystemExit) as error:
            lines = [*readers_line(error, scope), _given(self.cases[len(answers)])]
            return "failed", _stopped_by(error), lines, False
        comparison = self._comparison(self.expected)
        for case, answer, right in zip(self.cases, answers, self.expected, strict=True):
            if answer is None and right is not None:
                missing = worded("Your function returned nothing. Is a return missing?")
                return "failed", missing, [_given(case)], False
            if difference := comparison.first(answer, right):
                known = [text for text, made in self.mistakes.items() if self._same(answers, made)]
                stuck = not known and not difference.slip
                lines = [_given(case), *map(translated, known)]
                return "failed", worded("Not yet: %1", difference.text), lines, stuck
        return "passed", worded("Correct on every test case."), [], False

    def _first_hints(self, count: int) -> list[str]:
        return [worded("Hint: %1", translated(hint)) for hint in self.hints[:count] if hint]

    def _answers(self, function: Function) -> Iterator[Any]:
        """Each call gets its own copy of the arguments, which it may change."""
        for case in self.cases:
            yield plain(function(*copy.deepcopy(case)))

    def _comparison(self, right: list[Any]) -> Comparison:
        return Comparison(self.tolerance, min(largest(right), 1) or 1)

    def _same(self, answers: list[Any], right: list[Any]) -> bool:
        return not any(map(self._comparison(right).first, answers, right))


@contextmanager
def harmless_exit(scope: dict[str, Any]) -> Iterator[None]:
    """Make ``exit()`` merely raise. A notebook's stops the kernel, and Python's closes stdin."""
    names = ("exit", "quit")
    kernels = {n: scope[n] for n in names if type(scope.get(n)).__module__.startswith("IPython")}
    replaced = [name for name in names if name in kernels or name not in scope]
    scope.update(dict.fromkeys(replaced, sys.exit))
    try:
        yield
    finally:
        for name in replaced:
            scope.pop(name, None)
        scope.update(kernels)


def readers_line(error: BaseException, scope: dict[str, Any]) -> list[str]:
    """The last line that ran in the reader's own code, and not in a library that it called."""
    steps = [step for step in traceback.walk_tb(error.__traceback__) if step[0].f_globals is scope]
    if not steps:
        return []
    frame, number = steps[-1]
    text = linecache.getline(frame.f_code.co_filename, number).strip()
    where = worded("Line %1, in %2", number, frame.f_code.co_name)
    return [worded("%1: %2", where, text) if text else where]


def _stopped_by(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return worded("Your function called exit(). Use return.")
    return worded("Your function raised %1", f"{type(error).__name__}: {error}".removesuffix(": "))


def _given(case: Sequence[Any]) -> str:
    if not case:
        return worded("It was given no arguments.")
    return worded("It was given %1.", ", ".join(map(_brief, case)))


def _brief(value: Any) -> str:
    shape = tuple(getattr(value, "shape", ()))
    if np.prod(shape) > 12:
        return worded("an array of shape %1", shape)
    if isinstance(value, tuple):
        return f"({', '.join(map(_brief, value))})"
    if isinstance(value, str):
        return repr(value)
    return getattr(value, "__name__", type(value).__name__) if callable(value) else readable(value)
