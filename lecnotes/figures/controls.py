"""The controls of a figure. Each is a label and a finite list of values."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np


class Control:
    """What sliders and choices share: ``values``, their ``texts``, and the ``start`` index."""

    kind: str

    def __init__(self, label: str, values: Iterable[Any], start: Any, play: bool = False) -> None:
        self.label, self.play = label, play
        if isinstance(values, Mapping):
            self.texts, self.values = [str(key) for key in values], list(values.values())
        else:
            self.values = [_plain(value) for value in values]
            self.texts = _texts(self.values)
        if len(self.values) < 2 or len(set(self.texts)) < len(self.texts):
            raise ValueError(f"The control {label!r} needs two or more values, all different.")
        self.start = 0 if start is None else self._position(_plain(start))

    def spec(self) -> dict[str, Any]:
        """What the player needs in order to show the control."""
        fields = {name: getattr(self, name) for name in ("kind", "label", "texts", "start", "play")}
        return fields | {"size": len(self.values)}

    def _position(self, start: Any) -> int:
        if isinstance(start, str) and start in self.texts:
            return self.texts.index(start)
        numbers = all(isinstance(value, int | float) for value in [start, *self.values])
        if start in self.values:
            return self.values.index(start)
        if numbers and min(self.values) <= start <= max(self.values):
            return int(np.abs(np.subtract(self.values, start)).argmin())
        raise ValueError(
            f"The control {self.label!r} runs from {self.texts[0]} to {self.texts[-1]}, "
            f"so it cannot start at {start!r}."
        )


class Slider(Control):
    """A slider over ``values``: a range, an array, a list, or a dict from texts to values.

    It starts at the value nearest to ``start``, or at the first. ``play`` adds play and pause.
    """

    kind = "slider"

    def __init__(
        self, label: str, values: Iterable[Any], start: Any = None, *, play: bool = False
    ) -> None:
        super().__init__(label, values, start, play)


class LogSlider(Slider):
    """A slider over ``count`` values from ``low`` to ``high``, evenly spaced in their logarithm."""

    def __init__(
        self, label: str, low: float, high: float, count: int, start: float | None = None
    ) -> None:
        if not 0 < low < high:
            raise ValueError(f"The control {label!r} needs 0 < low < high, not {low} and {high}.")
        super().__init__(label, np.geomspace(low, high, count), start)


class Choice(Control):
    """A row of buttons for ``options``: a list, or a dict from texts to values."""

    kind = "choice"

    def __init__(self, label: str, options: Iterable[Any], start: Any = None) -> None:
        super().__init__(label, options, start)


def _plain(value: Any) -> Any:
    """A Python value, with the rounding dust of ``linspace`` swept off."""
    value = value.item() if getattr(value, "ndim", None) == 0 else value
    return float(f"{value:.12g}") if isinstance(value, float) else value


def _texts(values: list[Any]) -> list[str]:
    """The shortest texts, of three digits or more, that tell the values apart."""
    for digits in range(3, 13):
        texts = [_text(value, digits) for value in values]
        if len(set(texts)) == len(texts):
            break
    return texts


def _text(value: Any, digits: int) -> str:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    rounded = value if isinstance(value, int) else float(f"{value:.{digits}g}") + 0.0
    return f"{rounded:,.12g}".replace("e-0", "e-").replace("-", "−")
