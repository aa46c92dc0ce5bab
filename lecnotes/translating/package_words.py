"""The messages of the package itself: its own sentences, its experiments, and its data's names."""

import ast
import csv
import json
from collections.abc import Iterator

from lecnotes.sources import PACKAGE
from lecnotes.translating.extraction import Found, in_python

_MARKERS = ("worded", "translatable")
_OF_AN_EXPERIMENT = ("title", "what", "unit", "source", "differences", "tried", "seen")
_COMPUTED = {
    "%1, %2": "Any two items of a list.",
    "%1; %2": "Any two items of a list.",
    "(%1)": "A list in a table's cell.",
    "True": "In a table's cell, or under a claim.",
    "False": "In a table's cell, or under a claim.",
    "%1 min": "A time.",
    "level": "How our result stands against the published one.",
    "our own variant": "In place of a verdict, for a method that is not the paper's.",
    "better by %1": "How our result stands against the published one.",
    "short by %1": "How our result stands against the published one.",
}


def _marked(code: str) -> list[ast.Call]:
    nodes = ast.walk(ast.parse(code)) if "from lecnotes.language import " in code else ()
    calls = [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) in _MARKERS]
    return sorted(calls, key=lambda call: (call.lineno, call.col_offset))


def _own() -> Found:
    for path in sorted(PACKAGE.rglob("*.py")):
        for call in _marked(path.read_text("utf-8")):
            if isinstance(message := call.args[0], ast.Constant):
                values = ", ".join(map(ast.unparse, call.args[1:])).replace("*", "")
                gaps = f" The gaps hold {values}." * bool(values)
                yield str(message.value), f"In {path.relative_to(PACKAGE).as_posix()}.{gaps}"


def _fields(module: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """The texts of an ``Experiment``, and of any table of fields that several of them share."""
    for statement in module.body:
        named: list[tuple[object, ast.expr]] = []
        match getattr(statement, "value", None):
            case ast.Call(func=ast.Name("Experiment"), keywords=keywords):
                named = [(keyword.arg, keyword.value) for keyword in keywords]
            case ast.Dict(keys, values):
                named = [(getattr(k, "value", ""), v) for k, v in zip(keys, values, strict=True)]
        yield from ((str(field), value) for field, value in named if field in _OF_AN_EXPERIMENT)


def _experiments() -> Found:
    for path in sorted((PACKAGE / "experiments").glob("*.py")):
        for field, value in _fields(ast.parse(path.read_bytes())):
            for text, _ in in_python(f"_ = {ast.unparse(value)}"):
                yield text, f"The field {field} of an experiment, in {path.name}."
                if field == "unit":
                    yield "%1" + " " * (text[0] != "%") + text, "A result, with its unit."
    for path in sorted((PACKAGE / "experiments" / "records").glob("*.json")):
        yield json.loads(path.read_bytes())["hardware"]["processor"], "The name of a processor."


def _penguins() -> Found:
    rows = csv.DictReader((PACKAGE / "data/files/penguins.csv").read_text("utf-8").splitlines())
    names = {(row[column], column) for row in rows for column in ("species", "sex")}
    yield from ((name, f"A penguin's {column}.") for name, column in sorted(names) if name != "NA")
    yield from ((name, "A column's name in the penguins' file.") for name in rows.fieldnames or ())


def messages() -> Found:
    """Each message, with a note for the translator."""
    for found in (_own(), _COMPUTED.items(), _penguins(), _experiments()):
        yield from found
