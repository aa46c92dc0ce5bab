"""The cases on which an answer is marked, and which no student sees."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lecnotes.teaching.answers import Comparison, largest, plain
from lecnotes.teaching.exercises import Checker, Function, harmless_exit, readers_line

CASES = 20
"""How many are drawn. More are added until each of the checker's mistakes fails on one."""

_MOST_DRAWS = 2000
_LEAST_TOLERANCE = 1e-4


def _answer(function: Function, case: tuple[Any, ...]) -> Any:
    with np.errstate(all="ignore"):
        return plain(function(*copy.deepcopy(case)))


def _outline(value: Any) -> str:
    """An argument's shape or type, which gives none of its numbers away."""
    shape = tuple(getattr(value, "shape", ()))
    if shape:
        return f"an array of shape {shape}"
    return "a number" if isinstance(value, int | float | np.number) else type(value).__name__


@dataclass
class Hidden:
    """Cases and their answers.

    Nobody has looked these cases over, and an answer may fall near zero by chance. So they are
    compared more leniently than the visible ones, which an answer must pass as well.
    """

    cases: list[tuple[Any, ...]]
    expected: list[Any]
    tolerance: float

    def faults(self, attempt: Function, start: int = 0) -> Iterator[tuple[tuple[Any, ...], str]]:
        """Each case from ``start`` on that an answer fails, and what it did."""
        scope = getattr(attempt, "__globals__", {})
        scale = min(largest(self.expected), 1) or 1
        comparison = Comparison(self.tolerance, scale, self.tolerance * scale)
        for case, right in zip(self.cases[start:], self.expected[start:], strict=True):
            try:
                with harmless_exit(scope):
                    difference = comparison.first(_answer(attempt, case), right)
            except (Exception, SystemExit) as error:
                # An error's message may quote the case.
                lines = [f"raised {type(error).__name__}.", *readers_line(error, scope)]
                yield case, " ".join(lines)
                continue
            if difference:
                wrong = "shape or type" if difference.slip else "value"
                yield case, f"returned the wrong {wrong}."

    def complaint(self, attempt: Function) -> list[str]:
        """What is wrong with an answer, if anything, in lines that hold no case and no answer."""
        faults = list(self.faults(attempt))
        if not faults:
            return []
        case, did = faults[0]
        return [
            f"Your function fails on {len(faults)} of the {len(self.cases)} hidden cases.",
            f"In one it was given {', '.join(map(_outline, case))}, and {did}",
            "It must work for any sizes and values that the question allows.",
        ]


def draw(checker: Checker, rng: np.random.Generator) -> Hidden:
    """Fresh cases, on which each of the checker's mistakes fails."""
    assert checker.recipe
    new_case, reference, mistakes = checker.recipe
    hidden, passing = Hidden([], [], max(checker.tolerance, _LEAST_TOLERANCE)), dict(mistakes)
    for _ in range(_MOST_DRAWS):
        try:
            if (case := new_case(rng)) is None:
                continue
            if not isinstance(case, tuple):
                raise TypeError("a case is a tuple of arguments, such as (x,)")
            hidden.expected.append(_answer(reference, case))
        except Exception as error:
            raise ValueError(f"drawing a case raised {type(error).__name__}: {error}") from None
        hidden.cases.append(case)
        if len(hidden.cases) % CASES == 0:
            passing = {text: f for text, f in passing.items() if not any(hidden.faults(f, -CASES))}
            if not passing:
                return hidden
    if len(hidden.cases) < CASES:
        raise ValueError("its checker's draw nearly always returns None")
    raise ValueError(f"no drawn case tells this mistake from the answer: {next(iter(passing))}")
