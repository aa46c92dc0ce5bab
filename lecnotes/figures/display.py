"""``explore``: one definition of a figure, shown in the way that suits where it runs."""

import html
import json
import re
import sys
from collections.abc import Callable
from typing import Any

from lecnotes.figures.assets import PLAYER, STYLE, packed_plotly
from lecnotes.figures.controls import Control
from lecnotes.figures.grid import Grid
from lecnotes.figures.style import DARK, TEMPLATE
from lecnotes.mode import is_static


def explore(draw: Callable[..., Any], description: str, /, **controls: Control) -> None:
    """Show ``draw`` with a control for each of its arguments.

    ``draw`` returns a plotly figure (a dict or a ``go.Figure``), or a list of them to stand side
    by side. ``description`` is the caption, in plain text. In JupyterLab each move calls ``draw``.
    For the site and in Colab, it is called beforehand at every position, of which there may be
    2,000. The name of ``draw`` and of its arguments appear in links to a state of the figure.
    """
    if not isinstance(description, str) or not description.strip():
        raise ValueError("A figure needs a description that says what to look for.")
    for name, control in controls.items():
        if not isinstance(control, Control):
            raise TypeError(f"{name} must be a Slider, LogSlider or Choice, not {control!r}.")
    grid = Grid(draw, controls)
    look = {"template": TEMPLATE, "dark": DARK}
    if not is_static() and "google.colab" not in sys.modules:
        from lecnotes.figures.live import live_figure

        display(live_figure(grid, description, look))
        return
    payload, samples = grid.precompute()
    markup = _markup(grid, description, look | {"payload": payload})
    if not is_static():  # each of Colab's outputs is a page of its own
        markup += (
            f"<style>{STYLE.read_text(encoding='utf-8')}</style>"
            f"<script>{PLAYER.read_text(encoding='utf-8')}\n"
            f'lecnotes.unpackPlotly("{packed_plotly()}"); lecnotes.mountAll();</script>'
        )
    bundle = {"text/html": markup, "text/plain": f"Figure: {description}"}
    display(bundle, raw=True, metadata={"lecnotes": {"samples": samples}})


def show(figures: Any, description: str) -> None:
    """Show a figure, or a list of them, that has no controls."""

    def still() -> Any:
        return figures

    explore(still, description)


def display(output: Any, **options: Any) -> None:
    """IPython's ``display``, which loads only once there is something to show."""
    import IPython.display

    IPython.display.display(output, **options)


def _markup(grid: Grid, description: str, spec: dict[str, Any]) -> str:
    name = re.sub(r"\W|_", "-", getattr(grid.draw, "__name__", "figure")).strip("-")
    fields = ("kind", "label", "texts", "start", "play")
    controls = [
        {"key": key} | {field: getattr(control, field) for field in fields}
        for key, control in grid.controls.items()
    ]
    # The player sets out empty panels first, so that the page stays put when they are drawn.
    frames = [
        {key: panel["layout"].get(key) for key in ("height", "meta", "title")}
        for panel in grid.at(grid.start)
    ]
    data = json.dumps(spec | {"name": name, "controls": controls, "frames": frames})
    data = data.replace("<", "\\u003c")
    return (
        f'<figure class="ln-figure"><script type="application/json">{data}</script>'
        f"<figcaption>{html.escape(description)}</figcaption></figure>"
    )
