"""Controls that live on a plot: a point to drag, points to add and remove, and a canvas.

Each lies over the panel whose number is ``panel``, counted from 0, which needs ``xlim`` and
``ylim``. The player draws the points and the strokes, so the figure's function need not.
"""

from typing import Any

import numpy as np

from lecnotes.figures.controls import Control

MAX_POINTS = 200
MAX_INK = 1500
"""The most points in all the strokes of a canvas."""


def _pairs(values: Any, what: str) -> np.ndarray:
    try:
        pairs = np.array(values, dtype=float)
    except (TypeError, ValueError):
        pairs = np.empty(1)
    pairs = pairs if pairs.size else pairs.reshape(0, 2)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not np.isfinite(pairs).all():
        raise ValueError(f"{what} must be finite pairs (x, y).")
    return pairs


class Handle(Control):
    """A control on a plot. Unless it lists ``values``, its position is its coordinates."""

    def __init__(self, label: str, start: Any, panel: int, **options: Any) -> None:
        self.label, self.start, self.panel, self.play = label, start, panel, False
        self.values, self.texts, self.options = [], [], options

    def spec(self) -> dict[str, Any]:
        """What the player needs in order to show the control."""
        return super().spec() | self.options | {"panel": self.panel}

    def text(self, position: Any) -> str:
        """A position in words."""
        return f"{np.round(self.value(position), 4).tolist()}"


class Point(Handle):
    """A point to drag. The figure's function gets an array (x, y).

    With ``places``, an array (P, 2), it snaps to the nearest of them. The figure is then computed
    beforehand, like one with sliders, and a page needs no Python to show it.
    """

    kind = "point"

    def __init__(self, label: str, start: Any, *, places: Any = None, panel: int = 0) -> None:
        (first,) = _pairs([start], f"The start of {label!r}")
        super().__init__(label, first.tolist(), panel)
        if places is not None:
            listed = _pairs(places, f"The places of {label!r}")
            if len(listed) < 2:
                raise ValueError(f"The control {label!r} needs two or more places.")
            self.values, self.options = list(listed), {"places": listed.tolist()}
            self.start = int(np.square(listed - first).sum(1).argmin())

    def value(self, position: Any) -> np.ndarray:
        """What the figure's function is given."""
        return self.values[position].copy() if self.values else _pairs([position], self.label)[0]


class Points(Handle):
    """From ``least`` to ``most`` points to add, move and remove. The function gets (N, 2)."""

    kind = "points"

    def __init__(
        self, label: str, start: Any, *, least: int = 1, most: int = 40, panel: int = 0
    ) -> None:
        first = _pairs(start, f"The start of {label!r}")
        if not 0 <= least <= len(first) <= most <= MAX_POINTS:
            raise ValueError(
                f"The control {label!r} needs 0 ≤ least ≤ points ≤ most ≤ {MAX_POINTS}, "
                f"not {least}, {len(first)} and {most}."
            )
        super().__init__(label, first.tolist(), panel, least=least, most=most)

    def value(self, position: Any) -> np.ndarray:
        """What the figure's function is given."""
        return _pairs(position, self.label)


class Canvas(Handle):
    """A place to draw. The function gets a list of strokes, each an array (points, 2).

    A stroke is ``width`` of the panel wide on the screen. A drawing may have 1,500 points.
    Changing it rewinds any slider that has ``play``.
    """

    kind = "canvas"

    def __init__(self, label: str, start: Any = (), *, width: float = 0.06, panel: int = 0) -> None:
        strokes = [_pairs(stroke, f"Each stroke of {label!r}").tolist() for stroke in start]
        if sum(map(len, strokes)) > MAX_INK or not all(strokes):
            raise ValueError(f"The strokes of {label!r} need from 1 to {MAX_INK:,} points.")
        super().__init__(label, strokes, panel, width=width, most=MAX_INK)

    def value(self, position: Any) -> list[np.ndarray]:
        """What the figure's function is given."""
        return [_pairs(stroke, self.label) for stroke in position]

    def text(self, position: Any) -> str:
        """A position in words."""
        return f"{len(position)} strokes"


def check_panels(controls: dict[str, Control], panels: list[Any]) -> None:
    """Refuse a handle whose panel is absent, or has axes that would move under the pointer."""
    for name, handle in controls.items():
        if isinstance(handle, Handle):
            layout = panels[handle.panel]["layout"] if 0 <= handle.panel < len(panels) else {}
            if not all("range" in layout.get(axis, {}) for axis in ("xaxis", "yaxis")):
                raise ValueError(
                    f"{name} lies on panel {handle.panel}, which must exist and have xlim and ylim."
                )
