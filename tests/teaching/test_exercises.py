import linecache
import pickle
from fractions import Fraction

import nbformat
import numpy as np
import pandas as pd
import pytest
import torch
from nbclient import NotebookClient

from lecnotes.teaching import Checker, exercises


def squares(hint="Square it."):
    mistakes = {"Not twice.": lambda x: 2 * x}
    return Checker([(np.array([1.0, 3.0]),)], [[1, 9]], hint=hint, mistakes=mistakes)


def stub(x):
    raise NotImplementedError


def judged(got, right):
    """The verdict and all its words, for one case for each right answer."""
    cases = [(i,) for i in range(len(right))]
    checker = Checker(cases, right, hint="Think.", mistakes={"No.": lambda i: "a mistake"})
    verdict, headline, lines = checker.judge(lambda i: got[i])
    return verdict, " ".join([headline, *lines])


@pytest.mark.parametrize(
    ("attempt", "verdict", "words"),
    [
        (lambda x: x**2, "passed", "Correct"),
        (lambda x: torch.tensor(x, requires_grad=True) ** 2, "passed", "Correct"),
        (stub, "unsolved", "Not solved yet"),
        (lambda x: x + x, "failed", "Not twice."),
        (lambda x: x, "failed", "Hint: Square it."),
        (lambda x: None, "failed", "return missing"),
        (lambda x: x.nothing, "failed", "AttributeError"),
        (lambda: 0, "failed", "TypeError"),
        (lambda x: exit(), "failed", "called exit()"),
        (np.ones(2), "failed", "the function itself"),
    ],
)
def test_verdicts(attempt, verdict, words):
    given, headline, advice = squares().judge(attempt)
    assert given == verdict
    assert words in " ".join([headline, *advice])


@pytest.mark.parametrize(
    ("got", "right"),
    [
        ([1.000001e-6, 2e-6], [1e-6, 2e-6]),
        ([[1e-7, 3]], [[0.0, 3.0]]),
        ([[1e-4, 1e12]], [[0.0, 1e12]]),
        ([1e-7, 2], [0.0, 2.0]),
        ([0, 2], [torch.tensor(4e-7), torch.tensor(2.0)]),
        ([1e-12], [0]),
        ([[np.nan, -np.inf]], [[np.nan, -np.inf]]),
        ([((1, 2), (3, 4))], [np.array([[1, 2], [3, 4]])]),
        ([np.array([1, 2])], [(1, 2)]),
        ([np.True_, None, np.str_("a"), {2, 1}], [True, None, "a", frozenset({1, 2})]),
        ([1j + 1e-9, Fraction(1, 3), 10**30], [1j, 1 / 3, 1e30]),
        ([pd.Series([1, 2]), [1, 2]], [[1, 2], pd.Series([1, 2], ["a", "b"])]),
        ([np.array(["a", "b"]), []], [["a", "b"], ()]),
        ([{"b": [None, torch.ones(2)], "a": 1}], [{"a": 1.0, "b": (None, np.ones(2))}]),
    ],
)
def test_right_answers_pass_in_any_reasonable_form(got, right):
    assert judged(got, right) == ("passed", "Correct on every test case.")


@pytest.mark.parametrize(
    ("got", "right", "words"),
    [
        ([0, 0], [1e-6, 2e-6], "result is 0, but should be 1e-06"),
        ([0, 5], [1e-6, 5], "result is 0, but should be 1e-06"),
        ([(0, 5)], [(1e-6, 5)], "result[0] is 0,"),
        ([[0.6, 1e9]], [[0.5, 1e9]], "result[0] is 0.6, but should be 0.5."),
        ([1.00004], [1.0], "is 1.00004, but should be 1."),
        ([1000001], [1000000], "is 1000001, but should be 1000000"),
        ([np.eye(30)], [np.diag([1.0] * 28 + [2, 2])], "[28, 28] is 1, but should be 2. 2 of 900"),
        ([1e300], [np.inf], "should be inf"),
        ([np.nan], [1.0], "is nan"),
        ([1 - 1j], [1 + 1j], "is 1-1j, but should be 1+1j"),
        ([False], [True], "is False, but should be True"),
        (["1"], ["2"], "is '1', but should be '2'"),
        ([{1}], [{1, 2}], "lacks 2"),
        ([{"a": (1, [2, 4])}], [{"a": (1, [2, 3])}], "result['a'][1][1] is 4"),
    ],
)
def test_a_wrong_value_is_named_and_gets_the_hint(got, right, words):
    verdict, text = judged(got, right)
    assert verdict == "failed"
    assert words in text
    assert "Hint: Think." in text


@pytest.mark.parametrize(
    ("got", "right", "words"),
    [
        (np.ones((2, 1)), np.ones(2), "shape (2, 1), but should be an array of shape (2,)"),
        ([1.0], 1.0, "shape (1,), but should be a single number"),
        (np.ones(2), (np.ones(2), 1), "should be a tuple of 2 (an array of shape (2,), a single"),
        ((1, "a", 2), (1, "a"), "is a tuple of 3"),
        ("1", 1, "is of type str, but should be a single number"),
        (iter([1]), [1], "is of type list_iterator"),
        (0, None, "should be None"),
        (1, True, "should be True or False"),
        ({"b": 1}, {"a": 1}, "lacks the key 'a'"),
        ({"a": 1, "b": 1}, {"a": 1}, "should not have the key 'b'"),
        (pd.Series([1], ["x"]), pd.Series([1], ["y"]), "has the labels"),
    ],
)
def test_a_slip_of_shape_or_type_is_named_and_gets_no_hint(got, right, words):
    verdict, text = judged([got], [right])
    assert verdict == "failed"
    assert words in text
    assert "Hint" not in text


def test_an_exception_is_traced_to_the_readers_line_and_not_numpys(monkeypatch):
    code = "import numpy as np\ndef f(x):\n    return np.linalg.inv(x)\n"
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, code.splitlines(True), "<cell>"))
    scope = {}
    exec(compile(code, "<cell>", "exec"), scope)
    assert squares().judge(scope["f"])[2][0] == "Line 3, in f: return np.linalg.inv(x)"


def test_a_kernel_survives_exit_and_names_the_line_of_the_cell():
    cells = [
        "from lecnotes.teaching import Checker\n"
        "check = Checker([(3,)], [9], hint='', mistakes={'No.': abs})\nbefore = exit",
        "def f(x):\n    exit()\ncheck(f)",
        "import time\ntime.sleep(0.5)\nprint(exit is before)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    _, checked, after = NotebookClient(notebook).execute().cells
    assert "Line 2, in f: exit()" in checked.outputs[0].data["text/plain"]
    assert after.outputs[0].text == "True\n"


def test_a_function_may_change_its_arguments():
    checker = squares()
    assert [checker.judge(lambda x: np.square(x, out=x))[0] for _ in range(2)] == ["passed"] * 2


def test_each_further_wrong_value_shows_one_more_hint(shown):
    checker = squares(["One.", "Two."])
    for attempt in (stub, abs, sum, abs, abs):
        checker(attempt)
    assert [output["text/plain"].count("Hint") for output in shown] == [0, 1, 0, 2, 2]
    assert checker.judge(abs)[2][1:] == ["Hint: One."]
    assert checker.judge(abs, hints=False)[2][1:] == []


def test_a_wrong_solution_stops_everything_but_a_readers_notebook(shown, monkeypatch):
    def square_solution(x):
        return x

    with pytest.raises(AssertionError, match="square_solution does not pass"):
        squares()(square_solution)
    monkeypatch.setattr(exercises, "is_strict", lambda: False)
    squares()(square_solution)
    assert shown[0]["text/plain"].startswith("✗ Not yet")


def test_a_checker_is_data_that_needs_only_numpy():
    mistakes = {"No.": lambda x: pd.Series([x])}
    saved = pickle.dumps(
        Checker([(3,)], lambda x: {"y": torch.ones(x)}, hint="", mistakes=mistakes)
    )
    assert b"torch" not in saved
    assert b"pandas" not in saved
    assert pickle.loads(saved).judge(lambda x: {"y": [1] * x})[0] == "passed"


def test_no_checker_can_be_made_that_accepts_its_typical_mistake():
    """So each chapter's run shows that its checkers reject theirs."""
    with pytest.raises(ValueError, match="No case tells"):
        Checker([(2,)], [4], hint="", mistakes={"Not twice.": lambda x: 2 * x})


def test_a_stored_checker_leaves_its_way_of_drawing_behind():
    given = {"hint": "", "mistakes": {"No.": abs}}
    drawing = Checker([(3,)], [9], **given, draw=lambda rng: (4,), reference=lambda x: x * x)
    assert drawing.recipe.reference(4) == 16
    assert pickle.dumps(drawing) == pickle.dumps(Checker([(3,)], [9], **given))


@pytest.mark.parametrize(("reference", "words"), [(None, "needs a function"), (abs, "does not")])
def test_drawn_cases_need_a_reference_that_gives_the_listed_answers(reference, words):
    with pytest.raises(ValueError, match=words):
        Checker([(3,)], [9], hint="", mistakes={"No.": abs}, draw=print, reference=reference)
