"""The controls of a figure. Each is a label and a finite list of values."""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np

from lecnotes.language import speech, translated
from lecnotes.numerals import numerals

_TIMES = np.datetime64 | np.timedelta64


class Control:
    """What sliders and choices share: ``values``, their ``texts``, and the ``start`` index."""

    kind: str
    start: Any

    def __init__(self, label: str, values: Iterable[Any], start: Any, play: bool = False) -> None:
        self.label, self.play = label, play
        if isinstance(values, Mapping):
            self.texts, self.values = [str(key) for key in values], list(values.values())
        else:
            self.values = _swept([_plain(value) for value in values])
            self.texts = _texts(self.values)
        if len(self.values) < 2 or len(set(self.texts)) < len(self.texts):
            raise ValueError(f"The control {label!r} needs two or more values, all different.")
        self.start = 0 if start is None else self._position(_plain(start))

    def spec(self) -> dict[str, Any]:
        """What the player needs in order to show the control."""
        fields = {name: getattr(self, name) for name in ("kind", "label", "texts", "start", "play")}
        if speech():  # addresses and stored states keep the English texts
            fields |= {"label": translated(self.label), "labels": list(map(translated, self.texts))}
        return fields | {"size": len(self.values)}

    def value(self, position: Any) -> Any:
        """What the figure's function is given at a position."""
        return self.values[position]

    def text(self, position: Any) -> str:
        """A position in words."""
        return self.texts[position]

    def _position(self, start: Any) -> int:
        if isinstance(start, str) and start in self.texts:
            return self.texts.index(start)
        numbers = all(isinstance(value, int | float) for value in [start, *self.values])
        if start in self.values:
            return self.values.index(start)
        if numbers:
            low, high = min(self.values), max(self.values)
            if low <= start <= high or min(abs(start - low), abs(start - high)) < 1e-9 * (
                high - low
            ):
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
    """A Python value for a numpy or torch scalar. A date stays a date."""
    scalar = getattr(value, "ndim", None) == 0 and not isinstance(value, _TIMES)
    return value.item() if scalar else value


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _swept(values: list[Any]) -> list[Any]:
    """The values without the dust of ``arange``, which is tiny beside the gaps between them."""
    ordered = sorted({value for value in values if _is_number(value) and math.isfinite(value)})
    gaps = [math.inf, *(high - low for low, high in pairwise(ordered)), math.inf]
    clean = {}
    for value, gap in zip(ordered, map(min, pairwise(gaps)), strict=False):
        if float(f"{value:.12g}") != value and gap < math.inf:
            near = round(value, 5 - math.floor(math.log10(gap)))
            if abs(near - value) <= 1e-9 * gap:
                clean[value] = near + 0
    return [clean.get(value, value) if isinstance(value, float) else value for value in values]


def _texts(values: list[Any]) -> list[str]:
    numbers = iter(numerals([value for value in values if _is_number(value)], 3))
    return [next(numbers) if _is_number(value) else _text(value) for value in values]


def _text(value: Any) -> str:
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto"))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)
