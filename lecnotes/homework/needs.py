"""Which of a notebook's statements some code needs, found without running the notebook."""

import ast
import copy
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from lecnotes.capsule import globals_used
from lecnotes.notebooks import Cell, source
from lecnotes.solutions import is_solution

IMPORTS = ast.Import, ast.ImportFrom
DEFINITIONS = ast.FunctionDef, ast.ClassDef
_SCOPES = *DEFINITIONS, ast.Lambda, ast.comprehension


def _root(node: ast.AST) -> str:
    """The variable of which ``a.b[c]`` is a part."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _changed(node: ast.AST) -> Iterator[str]:
    if isinstance(node, DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(getattr(node, "ctx", None), ast.Store):
        yield _root(node)
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        called = node.value.func
        yield _root(called) if isinstance(called, ast.Attribute) else ""
    for child in () if isinstance(node, _SCOPES) else ast.iter_child_nodes(node):
        yield from _changed(child)


@dataclass(eq=False)
class Statement:
    """A statement at the top level of the cell at ``place``."""

    node: ast.stmt
    text: str
    place: int
    is_solution: bool

    @cached_property
    def changes(self) -> set[str]:
        """The names that it binds, stores into, or calls a method of."""
        return set(_changed(self.node)) - {""}

    @cached_property
    def binds(self) -> set[str]:
        """The names that it gives a wholly new value."""
        if isinstance(self.node, (*IMPORTS, *DEFINITIONS)):
            return self.changes
        if not isinstance(self.node, ast.Assign | ast.AnnAssign | ast.For):
            return set()
        targets = self.node.targets if isinstance(self.node, ast.Assign) else [self.node.target]
        names = (n for target in targets for n in ast.walk(target) if isinstance(n, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}

    @cached_property
    def uses(self) -> set[str]:
        own = self.binds if isinstance(self.node, ast.For) else set()
        return set(globals_used(self.text)) - own

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, IMPORTS)

    @property
    def is_plain(self) -> bool:
        """Whether it is an import, a definition, or a constant that calls at most numpy or math."""
        calls = {_root(n.func) for n in ast.walk(self.node) if isinstance(n, ast.Call)}
        is_constant = isinstance(self.node, ast.Assign | ast.AnnAssign) and calls <= {"np", "math"}
        return is_constant or isinstance(self.node, (*IMPORTS, *DEFINITIONS))

    @property
    def function(self) -> str:
        """The function that it defines, if any."""
        return self.node.name if isinstance(self.node, ast.FunctionDef) else ""

    @property
    def call(self) -> tuple[str, str] | None:
        """The two parts of ``check(name)``, if it has that form."""
        match self.node:
            case ast.Expr(ast.Call(called, [ast.Name(name)], [])):
                return ast.unparse(called), name
        return None


def statements(cells: list[Cell]) -> Iterator[Statement]:
    """Those of every cell that is Python but for its magics. Each import brings one name."""
    for place, cell in enumerate(cells):
        text = re.sub(r"(?m)^[%!].*", "", source(cell)) if cell["cell_type"] == "code" else ""
        try:
            nodes, lines = ast.parse(text).body, text.split("\n")
        except SyntaxError:
            continue
        shared = {b.lineno for a, b in pairwise(nodes) if a.end_lineno == b.lineno}  # by a ;
        for node in nodes:
            if isinstance(node, IMPORTS):
                for alias in node.names:
                    one = copy.copy(node)
                    one.names = [alias]
                    yield Statement(one, ast.unparse(one), place, is_solution(cell))
                continue
            first = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
            whole = "\n".join(lines[first - 1 : node.end_lineno])
            written = ast.unparse(node) if {first, node.end_lineno} & shared else whole
            yield Statement(node, written, place, is_solution(cell))


def needed(names: Iterable[str], code: list[Statement], own: Container[int]) -> list[Statement]:
    """The statements that give ``names`` the values that they have at the end of ``code``.

    Outside the cells at the places ``own``, only plain statements will do.
    """
    found: set[int] = set()
    wanted = [(name, len(code)) for name in sorted(names, reverse=True)]
    while wanted:
        name, end = wanted.pop()
        makers = [i for i in range(end) if name in code[i].changes]
        last = max((i for i in makers if name in code[i].binds), default=0)
        if makers and code[last].is_import and name in code[last].binds:
            makers = [i for i in makers if code[i].is_import]  # plt.show() does not change plt
        for i in (i for i in makers if i >= last and i not in found):
            if code[i].place not in own and not code[i].is_plain:
                raise ValueError(
                    f"it needs {name}, which its notebook computes in another cell. "
                    "Compute that under the exercise's heading, or make it an argument"
                )
            found.add(i)
            # A function looks its names up when it is called.
            wanted += [(used, end if code[i].function else i) for used in sorted(code[i].uses)]
    return [code[i] for i in sorted(found)]


def joined(code: Iterable[Statement], gap: str = "\n\n\n") -> str:
    """The statements as a program, with a ``gap`` around each definition."""
    text, was_definition = "", False
    for line in code:
        is_definition = isinstance(line.node, DEFINITIONS)
        text += (gap if is_definition or was_definition else "\n") + line.text
        was_definition = is_definition
    return text.lstrip("\n")
