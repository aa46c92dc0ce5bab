"""On any seed, hidden cases pass the chapter's solution, and fail its mistakes and a table."""

import pickle

import numpy as np
import pytest

from lecnotes.edition import installed
from lecnotes.homework.coding import coding
from lecnotes.homework.finding import chosen
from lecnotes.homework.hidden import draw

CODING = [c.exercise for c in chosen(["all"], installed()) if c.exercise.stub_places]
SEEDS = [range(2), pytest.param(range(2, 50), marks=pytest.mark.slow)]


def table_of(checker):
    """Recites the visible answers in order, and then repeats the first."""
    answers = iter(checker.expected)
    return lambda *case: next(answers, checker.expected[0])


def rounded(function):
    """The function, as good as single precision usually is."""

    def off(value):
        if isinstance(value, tuple):
            return tuple(map(off, value))
        return value * (1 + 3e-6) + 3e-7 if np.asarray(value).dtype.kind == "f" else value

    return lambda *case: off(function(*case))


@pytest.mark.parametrize("seeds", SEEDS, ids=["few", "many"])
@pytest.mark.parametrize("exercise", CODING, ids=str)
def test_hidden_cases_tell_right_from_wrong(exercise, seeds):
    code = coding(exercise)
    assert code.checker.judge(table_of(code.checker))[0] == "passed"
    for seed in seeds:
        hidden = pickle.loads(pickle.dumps(draw(code.checker, np.random.default_rng(seed))))
        assert not hidden.complaint(code.model), seed
        assert not hidden.complaint(rounded(code.model)), seed
        assert any(hidden.faults(table_of(code.checker))), seed
        for advice, mistake in code.checker.recipe.mistakes.items():
            assert any(hidden.faults(mistake)), (seed, advice)
