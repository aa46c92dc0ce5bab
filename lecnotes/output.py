"""The way to a notebook's output. IPython loads only once there is something to show."""

import json
from typing import Any


def display(output: Any, **options: Any) -> None:
    """IPython's ``display``."""
    import IPython.display

    IPython.display.display(output, **options)


def markdown(text: str) -> Any:
    """``text`` as an output that a notebook renders as Markdown."""
    from IPython.display import Markdown

    return Markdown(text)


def show_html(markup: str, plain: str, name: str = "", update: bool = False, **notes: Any) -> None:
    """Show ``markup``, or ``plain`` where there is no browser.

    With ``update``, it replaces the output that was shown under ``name``. The ``notes`` go in the
    output's metadata, for the build and the tests to read.
    """
    options: dict[str, Any] = {"display_id": name, "update": update} if name else {}
    metadata = {"lecnotes": notes} if notes else {}
    display({"text/html": markup, "text/plain": plain}, raw=True, metadata=metadata, **options)


def script_json(value: Any) -> str:
    """JSON that can stand inside a script element."""
    return json.dumps(value).replace("<", "\\u003c")
