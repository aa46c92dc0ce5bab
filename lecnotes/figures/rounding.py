"""How far each number of a figure may move unseen, and the number rounded that far.

Rounding is decimal, so a hover label shows only digits that the number really has. A rule gives
the largest step for each value, or None if the array must stay as it is.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

PIXELS = 2048
"""A step is at most one part in this many of an axis, which is under 1,000 pixels long."""
GAP = 400
"""The power of ten that stands for a missing value."""

Steps = np.ndarray | None


class Rough(NamedTuple):
    """An array that may be rounded to the steps that ``rule(values, *settings)`` gives."""

    values: np.ndarray
    rule: Callable[..., Steps]
    settings: tuple[Any, ...] = ()


def relative(values: np.ndarray) -> np.ndarray:
    """Four digits of each value, or seven if there are only a few."""
    return abs(values) * (1e-3 if values.size > 4 else 1e-6)


def linear(values: np.ndarray, span: float = np.inf, parts: int = PIXELS) -> Steps:
    """For an axis that shows ``span``, or else at least all of the values."""
    span = min(span, np.ptp(values) or np.inf)
    if span == np.inf or span / parts < 1e-14 * abs(values).min():
        return None
    return np.minimum(relative(values), span / parts)


def logarithmic(values: np.ndarray, decades: float = np.inf) -> Steps:
    """For a logarithmic axis that shows so many ``decades``, or else all of the values."""
    shown = values[values > 0]
    decades = min(decades, (np.ptp(np.log10(shown)) if shown.size else 0) or np.inf)
    share = decades * np.log(10) / PIXELS
    return np.minimum(relative(values), abs(values) * share) if 1e-14 < share < np.inf else None


def shaded(values: np.ndarray, span: float) -> Steps:
    """For colours whose scale covers ``span``. A large field keeps 100 shades or more."""
    if values.size <= 400 or span < 1e-11 * abs(values).max():
        return linear(values, span)
    return np.full(values.shape, span / 100)


def levelled(values: np.ndarray, start: float, size: float, count: int, parts: int) -> Steps:
    """For contours, which stay put if each value keeps its distance from the nearest level."""
    nearest = start + size * np.clip(np.round((values - start) / size), 0, count)
    return np.minimum(relative(values), abs(values - nearest) / parts)


def decimals(rough: Rough) -> tuple[np.ndarray, np.ndarray] | None:
    """Flat whole ``digits`` and ``powers`` for digits × 10^powers. Infinity is a gap, like NaN."""
    known = np.isfinite(rough.values).ravel()
    values = rough.values.ravel()[known].astype(float)
    digits, powers = np.zeros(known.size, np.int64), np.full(known.size, GAP)
    if values.size:
        with np.errstate(over="ignore"):
            found = _powers(values, rough)
        if found is None:
            return None
        digits[known], powers[known] = np.rint(values / 10.0**found), found
    return digits, powers


def _powers(values: np.ndarray, rough: Rough) -> np.ndarray | None:
    sizes = abs(values)
    if sizes.max() < 1e11 and (values.round(4) == values).all():  # counts and measurements stay
        places = next(n for n in range(5) if (values.round(n) == values).all())
        return np.full(values.size, -places)
    steps = rough.rule(values, *rough.settings)
    if steps is None:
        return None
    steps = np.maximum(steps, sizes * 1e-14)
    steps = np.where(sizes > 0, steps, steps.max())
    return np.floor(np.log10(np.maximum(steps, 1e-307)) + 1e-9)
