"""The code of an exercise: what students are given, the model answer, and the checker."""

import ast
import io
import re
import sys
import textwrap
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lecnotes.capsule import globals_used
from lecnotes.homework.finding import Exercise
from lecnotes.homework.needs import Statement, joined, needed
from lecnotes.homework.questions import asked
from lecnotes.notebooks import source
from lecnotes.teaching.exercises import Checker, Function

NUMPY = "import numpy as np"


@dataclass(frozen=True)
class Coding:
    """``answer`` defines the function ``name``, with the model answer marked for nbgrader."""

    name: str
    answer: str
    model: Function
    checker: Checker | None


def _so_far(exercise: Exercise, *, solutions: bool) -> list[Statement]:
    code = (line for line in exercise.source.code if line.place < exercise.places.stop)
    return [line for line in code if solutions or not line.is_solution]


def _shown(exercise: Exercise) -> list[Statement]:
    """The code under its heading, less solutions, and all that makes or calls any checker."""
    code = [line for line in exercise.source.code if not line.is_solution]
    checks = {name for other in exercise.source.exercises for name in globals_used(other.check[0])}
    makers = [line for line in code if "Checker" in line.uses or line.binds & checks]
    checks |= {name for line in makers for name in line.binds} | {"Checker"}
    secret = needed(checks, code, range(len(exercise.source.cells)))
    own = (line for line in code if line.place in exercise.places and line not in secret)
    return [line for line in own if not (line.is_import or line.uses & checks)]


def _given(exercise: Exercise, shown: list[Statement], used: set[str]) -> list[Statement]:
    """``shown`` and what it needs, with whatever the question names that the solution ``used``."""
    texts = re.findall(r"`([^`]+)`", asked(exercise)) + [line.text for line in shown]
    named = {name for text in texts for name in re.findall(r"(?<![\w.])[^\W\d]\w*", text)}
    stubs = {other.check[1] for other in exercise.source.exercises}
    named -= stubs | set(globals_used(exercise.check[0]))
    names = {name for line in shown for name in line.uses} | (named & used)
    wanted = needed(names, _so_far(exercise, solutions=False), exercise.places)
    return _in_order(shown + wanted, exercise)


def _in_order(wanted: list[Statement], exercise: Exercise) -> list[Statement]:
    return [line for line in exercise.source.code if line in wanted and line.text != NUMPY]


def tools(exercise: Exercise) -> str:
    """The code with which students start a written exercise that calls for an experiment.

    It raises if the solution works with its notebook's variables.
    """
    used = {name for line in exercise.code if line.is_solution for name in line.uses}
    needed(used, _so_far(exercise, solutions=True), exercise.places)
    return joined(_given(exercise, _shown(exercise), used))


@contextmanager
def _beside(folder: Path) -> Iterator[None]:
    """Let code find the files and modules in a folder, and then forget those modules."""
    folder, before = folder.resolve(), set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        with chdir(folder):
            yield
    finally:
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            top = folder / name.partition(".")[0]
            if top.is_dir() or top.with_suffix(".py").is_file():
                del sys.modules[name]


def _value(expression: str, program: str, what: str) -> Any:
    names = {"__name__": "__main__", "np": np}
    try:
        with redirect_stdout(io.StringIO()):
            exec(program, names)
        return eval(expression, names)
    except Exception as error:
        raise ValueError(f"{what} raised {type(error).__name__}: {error}") from None


def _checker_code(exercise: Exercise) -> list[Statement]:
    """The cell that makes a checker may compute whatever it needs."""
    code, names = _so_far(exercise, solutions=False), set(globals_used(exercise.check[0]))
    home = [line.place for line in code if line.binds & names][-1:]
    return needed(names, code, [*exercise.places, *home])


def _filled(stub: Statement, solution: Statement, helpers: list[Statement]) -> str:
    """The stub, with the model answer in the place of its ``raise``."""
    empty, full = (ast.parse(line.text).body[0] for line in (stub, solution))
    assert isinstance(empty, ast.FunctionDef) and isinstance(full, ast.FunctionDef)
    gaps = [n for n in empty.body if ast.unparse(n).startswith("raise NotImplementedError")]
    if len(gaps) != 1 or gaps[0].lineno == empty.lineno:
        raise ValueError("its stub needs one line `raise NotImplementedError`, for the answer")
    (gap,), body = gaps, full.body[bool(ast.get_docstring(full)) :]
    is_bare = len(empty.body) == 1 + bool(ast.get_docstring(empty))
    is_alike = ast.dump(empty.args) == ast.dump(full.args) and not full.decorator_list
    if is_bare and is_alike and body[0].lineno > full.lineno and full.name not in solution.uses:
        inside = textwrap.dedent("\n".join(solution.text.split("\n")[body[0].lineno - 1 :]))
        model = (joined(helpers, "\n\n") + f"\n{inside}").lstrip()
    else:
        given = [a.arg for a in [*empty.args.posonlyargs, *empty.args.args]]
        given += [f"*{empty.args.vararg.arg}"] if empty.args.vararg else []
        given += [f"{a.arg}={a.arg}" for a in empty.args.kwonlyargs]
        model = joined([*helpers, solution], "\n\n") + f"\n\nreturn {full.name}({', '.join(given)})"
    lines = stub.text.split("\n")
    region = f"### BEGIN SOLUTION\n{model}\n### END SOLUTION"
    indented = textwrap.indent(region, lines[gap.lineno - 1][: gap.col_offset])
    lines[gap.lineno - 1 : gap.end_lineno] = [indented]
    return "\n".join(lines)


def _answer(exercise: Exercise) -> str:
    """What students are given, around the model answer."""
    check, name = exercise.check
    stub = [line for line in exercise.code if line.function == name and not line.is_solution][-1]
    solved = [line for line in exercise.code if line.is_solution]
    checked = [line.call[1] for line in solved if line.call and line.call[0] == check]
    names = checked[-1:] or [f"{name}_solution", name]
    solution = next((line for n in names for line in solved[::-1] if line.function == n), None)
    if not solution:
        raise ValueError(f"no cell tagged solution defines {name}_solution")

    given = _given(exercise, [stub, *_shown(exercise)], solution.uses)
    code = _so_far(exercise, solutions=True)
    own = [*exercise.places, *(line.place for line in code if line.is_solution)]
    helpers = [line for line in needed(solution.uses, code, own) if line not in [*given, solution]]
    filled = _filled(stub, solution, _in_order(helpers, exercise))
    # Each answer imports numpy afresh, in case an earlier one has used its name for something else.
    gap = "\n" if given[0].is_import else "\n\n\n"
    return NUMPY + gap + joined(given).replace(stub.text, filled)


def coding(exercise: Exercise) -> Coding:
    """The exercise's code. Its checker and its model answer are run, but not its chapter."""
    for place in exercise.places:
        cell = exercise.source.cells[place]
        is_unread = not any(line.place == place for line in exercise.code)
        if cell["cell_type"] == "code" and is_unread:
            _value("None", source(cell), f"cell {place + 1}")
    check, name = exercise.check
    if len(exercise.stub_places) > 1 or not name:
        raise ValueError("it needs one cell tagged exercise, which defines a function")
    secret, answer = _checker_code(exercise), _answer(exercise)
    with _beside(exercise.source.path.parent):
        checker = _value(check, joined(secret), "its checker") if check else None
    if check and not isinstance(checker, Checker):
        raise ValueError(f"its stub is given to {check}, which is not a Checker")
    return Coding(name, answer, _value(name, answer, "away from its folder, its code"), checker)
