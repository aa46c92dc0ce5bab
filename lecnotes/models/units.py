"""Between a reader's own units and the standard ones, of mean 0 and spread 1, that models need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lecnotes.models.arrays import Array, cast
from lecnotes.models.inputs import to_numpy

_SAMPLE = 512
_BORDER = 16  # this many faint and rare columns are the border of a picture


@dataclass(frozen=True, eq=False)
class Units:
    """value = centre + scale × standard value, with a ``centre`` and ``scale`` for each column."""

    centre: np.ndarray
    scale: np.ndarray

    def standardise(self, values: Array) -> Array:
        """From the caller's units to standard ones."""
        return (values - cast(self.centre, values)) / cast(self.scale, values)

    def restore(self, values: Array) -> Array:
        """From standard units to the caller's."""
        return cast(self.centre, values) + cast(self.scale, values) * values

    def inverse(self) -> "Units":
        """The units whose ``restore`` is this ``standardise``."""
        return Units(-self.centre / self.scale, 1 / self.scale)

    @cached_property
    def needs_float64(self) -> bool:
        """Whether float32 would lose the values' differences, as of timestamps, or overflow."""
        offset = np.abs(self.centre) > 100 * self.scale
        return bool(np.any(offset | (self.scale < 1e-9) | (self.scale > 1e9)))


def units_of(values: Array) -> Units:
    """Each column's mean and standard deviation. A constant column becomes exactly 0."""
    rows = to_numpy(values).reshape(-1, values.shape[-1])
    low, high = rows.min(0), rows.max(0)
    size = np.where(np.maximum(-low, high) > 0, np.maximum(-low, high), 1)
    constant = high - low <= 1e-15 * size
    shrunk = (rows - low) / size  # so that no square overflows
    centre = np.where(constant, low, low + size * shrunk.mean(0))
    return Units(centre, np.where(constant, size, size * shrunk.std(0)))


def robust_units_of(values: Array) -> Units:
    """As ``units_of``, but outliers do not squash the other cases.

    A column that seldom leaves one value, such as a pixel near the edge, is scaled by how far it
    goes when it does.
    """
    rows = to_numpy(values).reshape(-1, values.shape[-1])
    bulk, rare = _bulk(rows)
    units = units_of(bulk)
    for j in np.flatnonzero(rare & (np.ptp(rows, axis=0) > 0)):
        units.centre[j] = np.median(rows[:, j])
        away = np.abs(rows[:, j] - units.centre[j])
        units.scale[j] = np.quantile(away[away > 0], 0.9, method="lower")
    return units


def target_units_of(t: Array, robust: bool) -> Units:
    """The units of targets. A constant one gets a scale of at most 1, which keeps its digits."""
    units = robust_units_of(t) if robust else units_of(t)
    varies = np.ptp(to_numpy(t).reshape(-1, t.shape[-1]), axis=0) > 0
    return Units(units.centre, np.where(varies, units.scale, np.minimum(units.scale, 1)))


def near_unit_scale(values: Array) -> bool:
    """Whether every column has a spread from 0.15 to 5, and a mean that is small beside it.

    Constant columns, faint ones that seldom leave one value, and the faint pixels of pictures
    may stand among the others.
    """
    rows = to_numpy(typical_rows(values.reshape(-1, values.shape[-1])))
    units, varies = units_of(rows), np.ptp(rows, axis=0) > 0
    spread, offset = units.scale * varies, np.abs(units.centre)
    allowed = np.where(varies, np.clip(5 * spread, 1, 8), 8)
    if np.any(spread > 5) or np.any(offset > allowed):
        return False
    faint = varies & (spread < 0.15)
    if not faint.any():
        return True
    rare = _bulk(rows[:, faint])[1]
    return bool((varies & ~faint).any() and (rare.all() or rare.sum() >= _BORDER))


def typical_rows(values: Array) -> Array:
    """A few hundred of the cases, always the same ones."""
    if len(values) <= _SAMPLE:
        return values
    return values[np.random.default_rng(0).choice(len(values), _SAMPLE, replace=False)]


def _bulk(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows with their outliers drawn in, and which columns seldom leave one value."""
    low, first, middle, third, high = np.quantile(rows, [0.1, 0.25, 0.5, 0.75, 0.9], axis=0)
    rare = third - first <= 0.2 * (high - low)
    reach = np.where(high > low, 3 * (high - low), np.inf)
    return np.clip(rows, middle - reach, middle + reach), rare
