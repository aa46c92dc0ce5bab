"""What the page asks of its Python: mark an exercise, or draw a figure. Answers are JSON."""

import contextlib
import io
import json
import linecache
import traceback
from collections.abc import Callable
from typing import Any

from lecnotes.capsule import Capsule, from_bytes
from lecnotes.language import worded
from lecnotes.language.travelling import speak_as

MAX_OUTPUT = 10_000
"""The most characters of printed output that are kept."""

_FILE = "<your code>"
_capsules: dict[str, Capsule] = {}
_figures: dict[str, tuple[str, Callable[..., Any]]] = {}


class _Capped(io.StringIO):
    def write(self, text: str) -> int:
        room = MAX_OUTPUT - self.tell()
        if room >= 0:
            cut = "\n" + worded("… (the rest is left out)") if len(text) > room else ""
            super().write(text[:room] + cut)
        return len(text)


def load(key: str, data: Any) -> None:
    """Keep a capsule, by the name of its file."""
    _capsules[key] = from_bytes(bytes(data))


def _quote_from(source: str) -> None:
    """Make errors quote their lines from ``source``."""
    linecache.cache[_FILE] = (len(source), None, io.StringIO(source).readlines(), _FILE)


def _define(capsule: Capsule, source: str) -> Callable[..., Any]:
    names = capsule.names()
    exec(compile(source, _FILE, "exec"), names)
    if not callable(names.get(capsule.name)):
        raise NameError(worded("The code must define a function called %1.", capsule.name))
    return names[capsule.name]


def _blame(error: BaseException) -> list[str]:
    """The error, and the reader's line at which it arose."""
    frames = traceback.extract_tb(error.__traceback__)
    numbers = [frame.lineno for frame in frames if frame.filename == _FILE]
    words = str(error)
    if isinstance(error, SyntaxError) and error.filename == _FILE:
        numbers, words = [error.lineno], error.msg
    lines = [
        worded("Line %1: %2", n, linecache.getline(_FILE, n).strip()) for n in numbers[-1:] if n
    ]
    return [line[:1000] for line in (f"{type(error).__name__}: {words}", *lines)]


def check(key: str, source: str) -> dict[str, Any]:
    """The checker's verdict on a reader's code, and what that code printed."""
    capsule, printed = _capsules[key], _Capped()
    _quote_from(source)
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        try:
            verdict, headline, details = capsule.cargo.judge(_define(capsule, source), hints=False)
        except BaseException as error:
            verdict, (headline, *details) = "failed", _blame(error)
    said = {"verdict": verdict, "headline": headline[:1000], "printed": printed.getvalue()}
    return said | {"details": [line[:1000] for line in details]}


def draw(key: str, source: str, position: list[Any]) -> dict[str, Any]:
    """The packed state of a figure whose code is ``source``, or the reason why there is none."""
    from lecnotes.figures.grid import FigureError, Grid
    from lecnotes.figures.packing import pack

    capsule, printed = _capsules[key], _Capped()
    _quote_from(source)
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        try:
            if _figures.get(key, ("",))[0] != source:
                _figures[key] = source, _define(capsule, source)
            said = {"payload": pack([Grid(_figures[key][1], capsule.cargo).at(position)])}
        except BaseException as error:
            cause = error.__cause__ if isinstance(error, FigureError) else error
            said = {"error": "\n".join(_blame(cause or error))}
    return said | {"printed": printed.getvalue()}


def answer(request: str) -> str:
    """Carry out ``{"job": "check" or "draw", …its arguments}``."""
    arguments = json.loads(request)
    jobs: dict[str, Callable[..., Any]] = {"check": check, "draw": draw}
    speak_as(_capsules[arguments["key"]])
    return json.dumps(jobs[arguments.pop("job")](**arguments))
