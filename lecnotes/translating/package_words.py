"""The messages of the package itself: its own sentences, its experiments, and its data's names."""

import ast
import csv
import json
from collections.abc import Iterator
from pathlib import Path

from lecnotes.sources import PACKAGE
from lecnotes.translating.extraction import Found, in_python

_MARKERS = ("worded", "translatable")
_OF_AN_EXPERIMENT = ("title", "what", "unit", "source", "differences", "tried")
_COMPUTED = {
    "%1, %2": "Any two items of a list.",
    "%1; %2": "Any two items of a list.",
    "(%1)": "A list in a table's cell.",
    "True": "In a table's cell, or under a claim.",
    "False": "In a table's cell, or under a claim.",
    "%1 min": "A time.",
    "level": "How our result stands against the published one.",
    "better by %1": "How our result stands against the published one.",
    "short by %1": "How our result stands against the published one.",
}


def _calls(path: Path, *names: str) -> Iterator[ast.Call]:
    code = path.read_text("utf-8")
    nodes = ast.walk(ast.parse(code)) if any(f"{name}(" in code for name in names) else ()
    calls = [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) in names]
    return iter(sorted(calls, key=lambda call: (call.lineno, call.col_offset)))


def _own() -> Found:
    for path in sorted(PACKAGE.rglob("*.py")):
        is_speaker = "from lecnotes.language import " in path.read_text("utf-8")
        for call in _calls(path, *_MARKERS) if is_speaker else ():
            if isinstance(message := call.args[0], ast.Constant):
                values = ", ".join(map(ast.unparse, call.args[1:])).replace("*", "")
                gaps = f" The gaps hold {values}." * bool(values)
                yield str(message.value), f"In {path.relative_to(PACKAGE).as_posix()}.{gaps}"


def _experiments() -> Found:
    for path in sorted((PACKAGE / "experiments").glob("*.py")):
        keywords = (keyword for call in _calls(path, "Experiment") for keyword in call.keywords)
        for keyword in (keyword for keyword in keywords if keyword.arg in _OF_AN_EXPERIMENT):
            for text, _ in in_python(ast.unparse(keyword)):
                yield text, f"The field {keyword.arg} of the experiment {path.stem}."
                if keyword.arg == "unit":
                    yield "%1" + " " * (text[0] != "%") + text, "A result, with its unit."
    for path in sorted((PACKAGE / "experiments" / "records").glob("*.json")):
        yield json.loads(path.read_bytes())["hardware"]["processor"], "The name of a processor."


def _penguins() -> Found:
    rows = csv.DictReader((PACKAGE / "data/files/penguins.csv").read_text("utf-8").splitlines())
    return ((name, "A species of penguin.") for name in sorted({row["species"] for row in rows}))


def messages() -> Found:
    """Each message, with a note for the translator."""
    for found in (_own(), _COMPUTED.items(), _penguins(), _experiments()):
        yield from found
