"""``explore``: one definition of a figure, shown in the way that suits where it runs."""

import html
import re
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from lecnotes import mode
from lecnotes.capsule import CannotTravel, seal
from lecnotes.figures.assets import (
    online_plotly,
    packed_player,
    packed_plotly,
    player_script,
    player_style,
)
from lecnotes.figures.controls import Control
from lecnotes.figures.grid import MAX_STATES, Grid
from lecnotes.figures.handles import Handle, check_panels
from lecnotes.figures.link import Link
from lecnotes.figures.packing import pack
from lecnotes.figures.style import DARK, TEMPLATE
from lecnotes.language import speech, translated, untranslated, worded
from lecnotes.language.travelling import with_speech
from lecnotes.output import script_json, show_html


def explore(draw: Callable[..., Any], description: str, /, **controls: Control) -> None:
    """Show ``draw`` with a control for each of its arguments.

    ``draw`` returns a plotly figure (a dict or a ``go.Figure``), or a list of them to stand side
    by side. ``description`` is the caption, in plain text. In JupyterLab each move calls ``draw``.
    Elsewhere it is called beforehand at every position, of which there may be 2,000. The name of
    ``draw`` and of its arguments appear in links to a state of the figure.

    Positions cannot be listed for ``Points``, a ``Canvas`` or a ``Point`` with no places. Then
    ``draw`` runs in the page, so it and all that it calls must need only numpy.
    """
    if not callable(draw):
        raise TypeError("explore needs a function that returns a figure. For a figure, use show.")
    if not isinstance(description, str) or not description.strip():
        raise ValueError("A figure needs a description that says what to look for.")
    for name, control in controls.items():
        if not isinstance(control, Control):
            raise TypeError(f"{name} must be a Slider or another control, not {control!r}.")
    grid, place = Grid(draw, controls), mode.place()
    affordable = place == "site" or (place in ("colab", "script") and grid.size <= MAX_STATES)
    whole = affordable and grid.size > 0
    payload, samples = grid.precompute() if whole else ("", [])
    start = grid.at(grid.start)
    check_panels(controls, start)
    spec = _spec(grid, start) | {"payload": payload or pack([start]), "whole": whole}
    description = translated(description)
    plain = worded("Figure: %1", description)
    if place != "site" and (spoken := speech()):
        spec["words"] = spoken.player_words
    if place == "lab":
        from lecnotes.figures.live import show_live

        show_live(Link(grid, description), spec | {"description": description})
    elif place == "colab":
        link = Link(grid, description, resumes=True)
        sys.modules["google.colab"].output.register_callback(f"lecnotes.{link.key}", link.to_colab)
        show_html(_markup(spec | {"key": link.key}, description) + _player(packed=True), "")
        link.show_still()
    elif place == "site":
        code, files = _code_for_the_page(grid)
        markup = _markup(spec | code, description)
        strays = [f"{spec['name']}: {fault}" for fault in grid.strays.values()]
        notes: dict[str, Any] = {"samples": samples, "capsules": files, "off_the_axes": strays}
        show_html(markup, plain, **notes, **untranslated())
    else:
        scripts = _player(next(_once(), "")) if place == "script" else ""
        show_html(_markup(spec, description) + scripts, plain)


def show(figures: Any, description: str) -> None:
    """Show a figure, or a list of them, that has no controls."""

    def still() -> Any:
        return figures

    explore(still, description)


def _spec(grid: Grid, start: list[Any]) -> dict[str, Any]:
    """What the player needs to know, apart from the states."""
    name = re.sub(r"\W|_", "-", getattr(grid.draw, "__name__", "figure")).strip("-")
    controls = [{"key": key} | control.spec() for key, control in grid.controls.items()]
    look = {"template": TEMPLATE, "dark": DARK}
    return look | {"name": name, "controls": controls, "frames": grid.frames.spec(start)}


def _code_for_the_page(grid: Grid) -> tuple[dict[str, Any], dict[str, str]]:
    """A figure with a handle takes its function along, to run or to be edited in the page."""
    if not any(isinstance(control, Handle) for control in grid.controls.values()):
        return {}, {}
    try:
        capsule = with_speech(seal(grid.draw, grid.controls))
        address, files = capsule.as_file()
    except CannotTravel as error:
        if grid.size:
            return {}, {}
        raise ValueError(
            f"This figure must run in the page, which has only numpy, but it uses {error}."
        ) from None
    return {"capsule": address, "source": capsule.source}, files


def _markup(spec: dict[str, Any], description: str) -> str:
    return (
        f'<figure class="ln-figure"><script type="application/json">{script_json(spec)}</script>'
        f"<figcaption>{html.escape(description)}</figcaption></figure>"
    )


def _player(library: str = "", packed: bool = False) -> str:
    """The style and script for an output with no site around it. Colab saves one for each."""
    start = f"{library}lecnotes.fetchPlotly({script_json(online_plotly())});lecnotes.mountAll();"
    script = player_script() + start
    if packed:
        script = f"(globalThis.lecnotesReady ??= {packed_player()}).then(() => {{{start}}});"
    return f"<style>{player_style()}</style><script>{script}</script>"


@cache
def _once() -> Any:
    """plotly.js for the first figure only: a notebook that a program ran becomes one page."""
    return iter([f'lecnotes.unpackPlotly("{packed_plotly()}");'])
