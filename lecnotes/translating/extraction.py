"""The English messages in Markdown and in Python, each with a note for the translator."""

import ast
import inspect
import re
from collections.abc import Iterator
from pathlib import Path

from lecnotes.language.passages import passages
from lecnotes.language.phrasebook import GAP, IN_FORMULA, has_words
from lecnotes.notebooks import source
from lecnotes.reference.pages import MARK
from lecnotes.solutions import read_unfolded

Found = Iterator[tuple[str, str]]

# Texts in these places steer the code, and no reader sees them.
_KEYWORDS = {"dash", "symbol", "align", "role", "meta", "dtype", "indexing", "mode", "fill"}
_KEYWORDS |= {"hoverinfo", "barmode", "textposition", "orientation", "fillcolor", "encoding"}
_CALLS = {"einsum", "getattr", "hasattr", "compile", "mnist", "recorded", "tint", "astype"}
_SILENT = (ast.Raise, ast.Compare, ast.Assert, ast.arg)


def in_formulas(text: str) -> Found:
    """The words inside the formulas of a text."""
    found = map(str.strip, IN_FORMULA.findall(text))
    return ((words, "Inside a formula.") for words in found if has_words(words))


def in_markdown(markdown: str) -> Found:
    """Each passage that has words, or gaps for them."""
    yield from ((text, "") for text in passages(markdown) if _is_message(text))
    yield from in_formulas(markdown)


def _is_message(text: str) -> bool:
    return has_words(text) or (bool(GAP.search(text)) and not GAP.fullmatch(text))


def _called(node: ast.AST) -> str:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""


def _texts(node: ast.AST, parent: ast.AST) -> Iterator[tuple[list[ast.expr], ast.AST]]:
    """The parts of each string that a reader might see, and the node that holds it."""
    if isinstance(node, ast.Constant):
        is_looked_up = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Load)
        if isinstance(node.value, str) and not isinstance(parent, ast.Expr) and not is_looked_up:
            yield [node], parent
    elif isinstance(node, ast.JoinedStr):
        yield node.values, parent
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                yield from _texts(part.value, part)
    elif not (
        isinstance(node, _SILENT)
        or (isinstance(node, ast.keyword) and node.arg in _KEYWORDS)
        or _called(node) in _CALLS
    ):
        for child in ast.iter_child_nodes(node):
            yield from _texts(child, node)


def _counted_afresh(text: str, values: list[str]) -> tuple[str, str]:
    """A passage numbers its own gaps, so that an edit to its neighbour leaves it as it was."""
    used = [values[int(number) - 1] for number in GAP.findall(text)] if values else []
    count = iter(range(1, len(used) + 1))
    note = "; ".join(f"%{k} is {value}" for k, value in enumerate(used, 1))
    return GAP.sub(lambda _: f"%{next(count)}", text) if used else text, note


def in_python(code: str) -> Found:
    """Each string that may reach a reader. What ``say`` is given is Markdown."""
    tree = ast.parse(re.sub(r"(?m)^[%!].*", "", code))
    for parts, parent in _texts(tree, tree):
        text, values = "", []
        for part in parts:
            if isinstance(part, ast.FormattedValue):
                values.append(ast.unparse(part.value))
            text += str(part.value) if isinstance(part, ast.Constant) else f"%{len(values)}"
        if _called(parent) == "say":
            found = in_markdown(inspect.cleandoc(text))
        else:
            found = iter([(text.strip(), "")] * _is_message(text.strip()) + [*in_formulas(text)])
        for message, note in found:
            message, gaps = _counted_afresh(message, values)
            yield message, note or f"In the code. {gaps}".strip()


def in_page(path: Path) -> Found:
    """All that a notebook or a page of Markdown says, apart from its generated lists."""
    if path.suffix == ".md":
        yield from in_markdown(MARK.sub("", path.read_text("utf-8-sig")))
        return
    for cell in read_unfolded(path)["cells"]:
        if cell["cell_type"] != "raw":
            yield from (in_python if cell["cell_type"] == "code" else in_markdown)(source(cell))
