"""Finding the columns x, x², x³, … among the inputs, and replacing them by better ones.

When x is far from zero, as a year is, its powers are so nearly in proportion that rounding wipes
out their differences. But x itself is intact, and Chebyshev's polynomials on its range span the
same curves and stay distinct.
"""

import decimal
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from lecnotes.models.fitted import few_rows, precision


@dataclass(frozen=True, eq=False)
class Powers:
    """The ``columns`` that hold x, x², …, where x lies within ``radius`` of ``centre``.

    Each new column is a ``mix`` of Chebyshev's polynomials, and has ``coefficients`` of 1, x, x², …
    Those of x, x², … are perpendicular from one new column to the next, so a penalty on the old
    weights is still a sum of squares in the new ones.
    """

    columns: list[int]
    centre: float
    radius: float
    mix: np.ndarray
    coefficients: np.ndarray

    def replacements(self, x: np.ndarray) -> np.ndarray:
        """The new columns, for all the inputs (N, D)."""
        z = (x[:, self.columns[0]] - self.centre) / self.radius
        return chebvander(z, len(self.columns))[:, 1:] @ self.mix

    def hold_in(self, x: np.ndarray) -> np.ndarray:
        """For each case, whether its columns are still powers of the first."""
        powers = x[:, self.columns]
        equal = _equal_power(powers, powers[:, :1], np.arange(1, len(self.columns) + 1))
        return np.logical_and.reduce(equal, axis=1)


def find_powers(x: np.ndarray) -> list[Powers]:
    """Each run of powers, in columns of any order, that loses six digits or more to rounding."""
    found = []
    for columns in _runs(x):
        low, high = x[:, columns[0]].min(), x[:, columns[0]].max()
        centre, radius = low / 2 + high / 2, high / 2 - low / 2
        if radius and len(columns) * np.log10(2 * max(-low, high) / radius) > 6:
            found.append(Powers(columns, centre, radius, *_basis(centre, radius, len(columns))))
    return found


def _equal_power(columns: np.ndarray, base: np.ndarray, k: np.ndarray | int) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.abs(columns - base**k) <= 2 * k * precision(columns) * np.abs(columns) + 1e-300


def _runs(x: np.ndarray) -> list[list[int]]:
    """The k-th power of a column has k times its ``mark``, so sorting finds the candidates."""
    rows = few_rows(x)
    larger = np.sort(np.abs(rows), axis=0)[len(rows) // 2 :]
    mark = np.abs(np.log(np.where(larger > 0, larger, 1))).mean(0)
    order = np.argsort(mark, kind="stable")
    marks, free, runs = mark[order], mark > 0, []

    def power_of(j: int, k: int) -> int | None:
        first, last = marks.searchsorted([k * (mark[j] - 1e-6), k * (mark[j] + 1e-6)])
        near = order[first:last][free[order[first:last]]]
        near = near[_equal_power(rows[:, near], rows[:, [j]], k).all(0)] if len(near) else near
        return next((i for i in near if _equal_power(x[:, [i]], x[:, [j]], k).all()), None)

    for j in order:
        run, column = [], j if free[j] else None
        while column is not None:
            run.append(int(column))
            free[column] = False
            column = power_of(j, len(run) + 1)
        if len(run) > 1:
            runs.append(run)
    return runs


def _basis(centre: float, radius: float, degree: int) -> tuple[np.ndarray, np.ndarray]:
    """``mix`` and ``coefficients``, by Gram–Schmidt in enough digits for any float's range."""
    with decimal.localcontext(decimal.Context(prec=700)):
        c, r = Decimal(centre), Decimal(radius)
        T = np.full((degree + 1, degree + 1), Decimal(0))
        T[0, 0], T[1, 0], T[1, 1] = Decimal(1), -c / r, 1 / r
        for k in range(2, degree + 1):
            T[k] = 2 * (np.roll(T[k - 1], 1) - c * T[k - 1]) / r - T[k - 2]
        T, mix = T[1:], np.eye(degree)
        left = list(range(degree))
        while left:
            longest = max(left, key=lambda k: T[k, 1:] @ T[k, 1:])  # so that no share exceeds 1
            left.remove(longest)
            direction = T[longest, 1:] / (T[longest, 1:] @ T[longest, 1:])
            for k in left:
                share = T[k, 1:] @ direction
                T[k] -= share * T[longest]
                mix[:, k] -= float(share) * mix[:, longest]
        return mix, T.T.astype(float)
