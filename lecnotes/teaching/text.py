"""Computed text: sentences, tables, numbers and source code."""

import inspect
import re
from collections.abc import Iterable, Sequence
from typing import Any

from lecnotes import output
from lecnotes.teaching.listings import bare, listing
from lecnotes.output import display


def readable(value: Any) -> str:
    """A number to four digits, an array as a short list of such, and a text as it is."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        shown = [readable(item) for item in value[:12]] + ["…"] * (len(value) > 12)
        return f"({', '.join(shown)})"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    text = f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value + 0:.4g}"
    return re.sub(r"e\+?(-?)0?", r"e\1", text).replace("-", "−")


def say(markdown: str) -> None:
    """Show a paragraph of Markdown, so that prose can quote numbers that were just measured."""
    display(output.markdown(inspect.cleandoc(markdown)))


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Show a table. Numbers get four digits; texts are Markdown."""
    cells = [[readable(value).replace("|", r"\|") for value in row] for row in [header, *rows]]
    if any(len(row) != len(header) for row in cells):
        raise ValueError(f"Each row needs {len(header)} values, one for each column.")
    cells.insert(1, [":--"] + ["--:"] * (len(header) - 1))
    say("\n".join(f"| {' | '.join(row)} |" for row in cells))


def show_source(*objects: Any) -> None:
    """Show the real source of functions, methods or classes, highlighted.

    An ``@entry(...)`` line, which puts the checks on a reader's input in front of an equation, is
    left out.
    """
    modules = dict.fromkeys(bare(item).__module__.replace(".", "/") for item in objects)
    origin = "# From " + " and ".join(f"{module}.py" for module in modules)
    code = "\n\n".join(map(listing, objects))
    display(output.markdown(f"````python\n{origin}\n{code}````"))
