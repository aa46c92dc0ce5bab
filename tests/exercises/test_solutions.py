"""Each solution passes its checker, with no more at hand than a reader has in the browser."""

import ast
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from lecnotes import notebooks, solutions
from lecnotes.teaching import Checker

BOOK = Path(__file__).parents[2] / "book"
PRINT_WHAT_IMPORTS = """
import contextlib, sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "sklearn", "pandas"]))
for statement in sys.argv[1:]:
    with contextlib.suppress(ImportError):
        exec(statement, {})
        print(statement)
"""


def code_cells(chapter):
    """Each code cell's statements, with whether it is a solution."""
    (path,) = BOOK.glob(f"[!.]*/{chapter}.ipynb")
    return [
        (solutions.is_solution(cell), ast.parse(notebooks.source(cell)).body)
        for cell in solutions.unfolded(notebooks.read(path))["cells"]
        if cell["cell_type"] == "code"
    ]


def light_imports(chapter):
    """The chapter's import statements that work where there is only numpy."""
    nodes = [node for hidden, body in code_cells(chapter) if not hidden for node in body]
    imports = [ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)]
    command = [sys.executable, "-c", PRINT_WHAT_IMPORTS, *imports]
    return subprocess.check_output(command, cwd=BOOK.parent, encoding="utf-8")


CHAPTERS = sorted(
    p.stem for p in BOOK.glob("[!.]*/*.ipynb") if '"exercise"' in p.read_text("utf-8")
)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_solutions_pass_checkers_that_have_been_pickled(chapter):
    names = {}
    exec(light_imports(chapter), names)
    verdicts = []
    for body in (body for hidden, body in code_cells(chapter) if hidden):
        functions = [ast.unparse(node) for node in body if isinstance(node, ast.FunctionDef)]
        for call in (node.value for node in body if isinstance(node, ast.Expr)):
            checker = names.get(ast.unparse(getattr(call, "func", call)))
            if isinstance(checker, Checker):
                exec("\n".join(functions), names)
                attempt = names[call.args[0].id]
                verdicts.append(pickle.loads(pickle.dumps(checker)).judge(attempt)[0])
    assert set(verdicts) == {"passed"}
