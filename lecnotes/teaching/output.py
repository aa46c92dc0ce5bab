"""The way to a notebook's output. IPython loads only once there is something to show."""

from typing import Any


def display(output: Any, **options: Any) -> None:
    """IPython's ``display``."""
    import IPython.display

    IPython.display.display(output, **options)


def markdown(text: str) -> Any:
    """``text`` as an output that a notebook renders as Markdown."""
    from IPython.display import Markdown

    return Markdown(text)
