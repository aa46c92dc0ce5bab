"""A program written against the API page of release 0.1.0 still finds its names and arguments.

``release_names.txt`` lists that page. ``make release`` checks the list against the release itself.
"""

import ast
import inspect
from pathlib import Path
from pkgutil import resolve_name

import pytest

LINES = Path(__file__).with_name("release_names.txt").read_text("utf-8").splitlines()
REMOVED = {"lecnotes.models.rbm:RBM.to": {"check"}, "lecnotes.models.dbn:DBN.to": {"check"}}


def check_arguments(function, call, removed=frozenset()):
    """Fail unless ``function`` can be called in each way that the signature ``call`` allowed."""
    old = ast.parse(f"def f{call}: ...").body[0].args
    signature = inspect.signature(function)
    parameters = [p for p in signature.parameters.values() if p.name not in ("self", "cls")]
    signature = signature.replace(parameters=parameters)
    first, named, keywords = (
        [argument.arg for argument in group if argument.arg not in removed]
        for group in (old.posonlyargs, old.args, old.kwonlyargs)
    )
    signature.bind(*first, **dict.fromkeys(named + keywords))
    by_position = signature.bind(*first, *named, **dict.fromkeys(keywords)).arguments
    assert [by_position.get(name) for name in named] == named, "the order has changed"

    positional = old.posonlyargs + old.args
    needed = [argument.arg for argument in positional[: len(positional) - len(old.defaults)]]
    given = zip(old.kwonlyargs, old.kw_defaults, strict=True)
    signature.bind(*needed, **{argument.arg: 0 for argument, default in given if default is None})
    kinds = {parameter.kind for parameter in parameters}
    assert not old.vararg or inspect.Parameter.VAR_POSITIONAL in kinds


def check_name(line):
    name, bracket, rest = line.partition("(")
    found = resolve_name(name)
    if bracket:
        check_arguments(found, bracket + rest, REMOVED.get(name, frozenset()))


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.partition("(")[0])
def test_a_documented_name_is_there_and_takes_its_old_arguments(line):
    check_name(line)


@pytest.mark.parametrize(
    "changed",
    [
        lambda x, rate=0, *, seed=0: None,
        lambda lr=0, x=0, *, seed=0: None,
        lambda x, lr, *, seed=0: None,
        lambda x, lr=0: None,
        lambda x, *, lr=0, seed=0: None,
        lambda x, lr=0, *, seed=0, new: None,
    ],
)
def test_a_changed_signature_is_noticed(changed):
    check_arguments(lambda x, lr=0, more=0, *, seed=0: None, "(x, lr=..., *, seed=...)")
    with pytest.raises((TypeError, AssertionError)):
        check_arguments(changed, "(x, lr=..., *, seed=...)")
