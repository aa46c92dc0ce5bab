"""A drawing function with its controls: one state, or all of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from lecnotes.figures.bounds import off_the_axes, with_cuts_marked
from lecnotes.figures.controls import Control
from lecnotes.figures.frames import Frames
from lecnotes.figures.packing import pack, panels
from lecnotes.figures.plots import Figure
from lecnotes.figures.values import as_array
from lecnotes.figures.wording import translated_panel

MAX_STATES = 2000


class FigureError(RuntimeError):
    """A drawing function failed at some position of its controls."""


@dataclass
class Grid:
    """A position is a tuple with the index of each control's value, or a handle's coordinates.

    ``frames`` and ``strays``, the traces that leave their axes, cover the states drawn so far.
    """

    draw: Callable[..., Any]
    controls: dict[str, Control]
    frames: Frames = field(default_factory=Frames)
    strays: dict[str, str] = field(default_factory=dict)

    @property
    def start(self) -> tuple[Any, ...]:
        return tuple(control.start for control in self.controls.values())

    @property
    def size(self) -> int:
        """The number of positions, or 0 if they cannot be listed."""
        return math.prod(len(control.values) for control in self.controls.values())

    def at(self, position: Sequence[Any]) -> list[Figure]:
        """The panels at one position."""
        chosen = list(zip(self.controls.items(), position, strict=True))

        def where() -> str:
            texts = (f"{name} = {control.text(i)}" for (name, control), i in chosen)
            return ", ".join(texts) or "its start"

        try:
            drawn = panels(self.draw(**{name: control.value(i) for (name, control), i in chosen}))
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
            raise FigureError(f"The figure failed at {where()}. {reason}") from error
        for trace, fault in off_the_axes(drawn).items():
            self.strays.setdefault(trace, f"{trace}, at {where()}: {fault}")
        drawn = [translated_panel(with_cuts_marked(panel)) for panel in drawn]
        self.frames.note(drawn)
        return drawn

    def precompute(self) -> tuple[str, list[dict[str, Any]]]:
        """Every state packed, and unpacked samples of three for checking a page against."""
        sizes = [len(control.values) for control in self.controls.values()]
        if self.size > MAX_STATES:
            raise ValueError(
                f"These controls have {' × '.join(map(str, sizes))} = {self.size:,} "
                f"positions, and a page can hold {MAX_STATES:,}. Give them fewer values, or "
                "split the figure in two."
            )
        sampled = {self.start, tuple(n // 3 for n in sizes), tuple(n - 1 for n in sizes)}
        samples = []

        def state(position: tuple[int, ...]) -> list[Figure]:
            drawn = self.at(position)
            if position in sampled:
                traces = [[_sample(trace) for trace in panel["data"]] for panel in drawn]
                samples.append({"position": position, "panels": traces})
            return drawn

        return pack(map(state, product(*map(range, sizes)))), samples


def _sample(trace: dict[str, Any]) -> dict[str, Any]:
    """The length of each of a trace's coordinates, and up to nine of its values by index."""
    found = {}
    for key in trace.keys() & {"x", "y", "z"}:
        values = as_array(trace[key]).ravel()
        if values.dtype.kind in "biuf":
            picks = np.linspace(0, len(values) - 1, min(9, len(values)), dtype=int)
            kept = {str(i): float(values[i]) for i in picks if np.isfinite(values[i])}
            found[key] = {"length": len(values), "values": kept}
    return found
