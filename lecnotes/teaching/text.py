"""Computed text: sentences, tables, numbers and source code."""

import inspect
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from lecnotes.language import translated, translated_prose, untranslated
from lecnotes.numerals import numerals
from lecnotes.output import show_markdown
from lecnotes.teaching.listings import bare, listing

_MARKUP = re.compile(
    r"""(?P<code>(?P<ticks>`+).+?(?P=ticks))
    | (?P<maths>(?<![\w$])\$[^\s$](?:[^$]*[^\s$])?\$(?![\d$]))
    | (?<![\w*])(?P<mark>\*{1,3}|_)(?P<stressed>[^\s*_](?:[^*]*?[^\s*_])?)(?P=mark)(?![\w*])
    | \[(?P<words>[^][]+)\](?P<address>\([^\s()|<>]+\))
    | \\?\$ | [\\`*~<>&|[\n] | (?<![^\W_])_ | _(?![^\W_])""",
    re.VERBOSE,
)
# MathJax looks for its delimiters in the finished page, but never across an element.
_LITERAL = {"|": r"\|", "\n": "<br>", "$": "<span>&#36;</span>", "\\": "<span>&#92;</span>"}


def readable(value: Any) -> str:
    """A number, an array as a short list of numbers, or a text as it is.

    A short number is written in full, and a long one to four digits or its whole part.
    """
    return readable_together([value])[0]


def readable_together(values: Iterable[Any]) -> list[str]:
    """Each value made readable, with more digits where different numbers would look the same."""
    plain = [_plain(value) for value in values]
    numbers = iter(numerals([value for value in plain if type(value) in (int, float)], 4, most=12))
    return [next(numbers) if type(value) in (int, float) else _words(value) for value in plain]


def _plain(value: Any) -> Any:
    if getattr(getattr(value, "dtype", None), "kind", None) == "M":
        return np.datetime_as_string(np.asarray(value, "datetime64[us]"), unit="auto").tolist()
    if isinstance(value, np.float32):  # its shortest form, and not that of the nearest double
        return float(str(value)) if float(f"{value:.5g}") == float(str(value)) else float(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _words(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(readable_together(value[:12]) + ['…'] * (len(value) > 12))})"
    return str(value)


def _cell(text: str) -> str:
    """Markdown that keeps code, maths, emphasis and links, and shows all else as it is written."""

    def written(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0].replace("|", r"\|")
        if found["maths"]:
            return (
                found[0]
                .replace(r"\|", r"\Vert ")
                .replace("|", r"\vert ")
                .replace("\n", " ")
                .replace(" $", "{}$")
            )
        if found["mark"]:
            return found["mark"] + _cell(found["stressed"]) + found["mark"]
        if found["words"]:
            return f"[{_cell(found['words'])}]{found['address']}"
        return _LITERAL.get(found[0][-1], f"&#{ord(found[0][-1])};")

    return _MARKUP.sub(written, "\n".join(text.splitlines()))


def say(markdown: str) -> None:
    """Show a paragraph of Markdown, so that prose can quote numbers that were just measured."""
    show_markdown(translated_prose(inspect.cleandoc(markdown)), **untranslated())


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Show a table, from a list of rows, an array or a DataFrame.

    A long number gets four digits, or more to tell it from another in its column. A text may hold
    Markdown's code, maths, emphasis and links, and all else in it is shown as written.
    """
    given = [header, *(rows.itertuples(index=False) if hasattr(rows, "itertuples") else rows)]
    if any(
        isinstance(row, str) or not hasattr(row, "__len__") or len(row) != len(header)
        for row in given
    ):
        raise ValueError(f"Each row needs {len(header)} values, one for each column.")
    columns = [readable_together(column) for column in zip(*given, strict=True)]
    cells = [[_cell(translated(text)) for text in row] for row in zip(*columns, strict=True)]
    cells.insert(1, [":--"] + ["--:"] * (len(header) - 1))
    show_markdown("\n".join(f"| {' | '.join(row)} |" for row in cells), **untranslated())


def show_source(*objects: Any) -> None:
    """Show the real source of functions, methods or classes, highlighted.

    An ``@entry(...)`` line, which puts the checks on a reader's input in front of an equation, is
    left out.
    """
    modules = dict.fromkeys(bare(item).__module__.replace(".", "/") for item in objects)
    origin = " and ".join(f"{module}.py" for module in modules)
    code = "\n\n".join(map(listing, objects))
    show_markdown(f"````python\n# From {origin}\n{code}````", listing=code, origin=origin)
