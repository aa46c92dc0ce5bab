"""Between a reader's own units and the standard ones, of mean 0 and spread 1, that models need."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lecnotes.models.arrays import Array, cast
from lecnotes.models.blocks import blocks
from lecnotes.models.inputs import to_numpy

_SAMPLE = 512


@dataclass(frozen=True, eq=False)
class Units:
    """value = centre + scale × standard value, with a ``centre`` and ``scale`` for each column.

    They are (D,), or (M, 1, D) where each of M nets has data of its own.
    """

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

    def of_member(self, member: int) -> "Units":
        """The units of one net of a batch."""
        shared = self.centre.ndim == 1
        return self if shared else Units(self.centre[member, 0], self.scale[member, 0])

    @cached_property
    def for_components(self) -> "Units":
        """The same, for values (…, N, K, L) with K components or experts for each case."""
        return Units(self.centre[..., None, :], self.scale[..., None, :])

    @cached_property
    def needs_float64(self) -> bool:
        """Whether float32 would lose the values' differences, as of timestamps, or overflow."""
        offset = np.abs(self.centre) > 100 * self.scale
        return bool(np.any(offset | (self.scale < 1e-9) | (self.scale > 1e9)))


def _varies(rows: np.ndarray) -> np.ndarray:
    """Whether each column's values differ by more than rounding."""
    return np.ptp(rows, axis=0) > 1e-15 * np.abs(rows).max(0)


def units_of(values: Array) -> Units:
    """Each column's mean and standard deviation. A constant column becomes exactly 0."""
    rows = to_numpy(values).reshape(-1, values.shape[-1])
    low, high = rows.min(0), rows.max(0)
    size = np.where(np.maximum(-low, high) > 0, np.maximum(-low, high), 1)
    constant = ~_varies(rows)
    shrunk = (rows - low) / size  # so that no square overflows
    centre = np.where(constant, low, low + size * shrunk.mean(0))
    return Units(centre, np.where(constant, size, size * shrunk.std(0)))


def robust_units_of(values: Array) -> Units:
    """As ``units_of``, but outliers do not squash the other cases.

    A column that seldom leaves one value, such as a pixel near the edge, is scaled by how far it
    goes when it does.
    """
    rows = to_numpy(values).reshape(-1, values.shape[-1])
    low, first, middle, third, high = np.quantile(rows, [0.1, 0.25, 0.5, 0.75, 0.9], axis=0)
    reach = np.where(high > low, 3 * (high - low), np.inf)
    units = units_of(np.clip(rows, middle - reach, middle + reach))
    rare = third - first <= 0.199 * (high - low)  # no round share, so whole numbers never tie
    for j in np.flatnonzero(rare & _varies(rows)):
        away = np.abs(rows[:, j] - middle[j])
        units.centre[j] = middle[j]
        units.scale[j] = np.quantile(away[away > 4e-16 * abs(middle[j])], 0.9, method="lower")
    return units


def target_units_of(t: Array, robust: bool) -> Units:
    """The units of targets. A constant one gets a scale of at most 1, which keeps its digits."""
    units = robust_units_of(t) if robust else units_of(t)
    varies = _varies(to_numpy(t).reshape(-1, t.shape[-1]))
    return Units(units.centre, np.where(varies, units.scale, np.minimum(units.scale, 1)))


def measure(rule: Callable[[Array], Units], values: Array) -> Units:
    """The units that ``rule`` gives to cases (N, D), or to each member's own cases (M, N, D)."""
    values = values[0] if values.ndim == 3 and len(values) == 1 else values
    rows = values.swapaxes(0, -2).reshape(values.shape[-2], -1)
    parts = [rule(rows[:, columns]) for columns in blocks(rows.shape[1], len(rows))]
    shape = (len(values), 1, -1) if values.ndim == 3 else (-1,)
    centre, scale = np.hstack([[part.centre, part.scale] for part in parts])
    return Units(centre.reshape(shape), scale.reshape(shape))


def typical_rows(values: Array) -> Array:
    """A few hundred of the cases, always the same ones."""
    if len(values) <= _SAMPLE:
        return values
    return values[np.random.default_rng(0).choice(len(values), _SAMPLE, replace=False)]
