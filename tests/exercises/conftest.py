"""The chapters' solutions, with no more at hand than a reader has in the browser."""

import ast
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from lecnotes import notebooks, solutions

BOOK = Path(__file__).parents[2] / "book"
PRINT_WHAT_IMPORTS = """
import contextlib, sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "sklearn", "pandas"]))
for statement in sys.argv[1:]:
    with contextlib.suppress(ImportError):
        exec(statement, {})
        print(statement)
"""


@cache
def code_cells(chapter):
    """Each code cell's statements, with whether it is a solution."""
    (path,) = BOOK.glob(f"[!.]*/{chapter}.ipynb")
    return [
        (solutions.is_solution(cell), ast.parse(notebooks.source(cell)).body)
        for cell in solutions.unfolded(notebooks.read(path))["cells"]
        if cell["cell_type"] == "code"
    ]


@cache
def light_imports(chapter):
    """The chapter's import statements that work where there is only numpy."""
    nodes = [node for hidden, body in code_cells(chapter) if not hidden for node in body]
    imports = [ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)]
    command = [sys.executable, "-c", PRINT_WHAT_IMPORTS, *imports]
    return subprocess.check_output(command, cwd=BOOK.parent, encoding="utf-8")


@pytest.fixture(scope="session")
def solution():
    """``solution("averaging", "best_weights")`` is that chapter's ``best_weights_solution``."""

    def find(chapter, exercise):
        name = f"{exercise}_solution"
        for hidden, body in code_cells(chapter):
            functions = [node for node in body if isinstance(node, ast.FunctionDef)]
            if hidden and name in [function.name for function in functions]:
                scope = {}
                exec("\n".join([light_imports(chapter), *map(ast.unparse, functions)]), scope)
                return scope[name]
        raise LookupError(f"No solution in {chapter} defines {name}.")

    return find
