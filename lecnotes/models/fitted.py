"""What the models that are solved for, and not trained, share: their input and its names."""

from typing import Any, Self

import numpy as np

from lecnotes.models.inputs import NUMPY, as_matrix, room_for
from lecnotes.models.tables import Columns

EPS = float(np.finfo(np.float64).eps)


class Fitted:
    """Lets a named tuple of parameters remember more, and still unpack as those parameters."""

    columns: Columns = None
    """The names of the inputs, if the model was fitted to a table."""

    def remember(self, **facts: Any) -> Self:
        """Keep each of ``facts`` as an attribute."""
        vars(self).update(facts)
        return self

    def _replace(self, /, **changes: Any) -> Self:
        return super()._replace(**changes).remember(**vars(self))  # type: ignore[misc]

    __replace__ = _replace


def as_features(x: Any) -> np.ndarray:
    """Inputs (N, D) to fit to, as float64, if there is room to work on them."""
    rows = as_matrix(x, "x", NUMPY)
    N, D = rows.shape
    room_for("Solving for all the cases at once", (N + min(N, D)) * (D + 1), "Use fewer cases.")
    return rows


def few_rows(x: np.ndarray) -> np.ndarray:
    """Under 128 of the cases, evenly spaced."""
    return x[:: max(1, len(x) // 64)]


def precision(x: np.ndarray) -> np.ndarray:
    """The most relative rounding error of each column, which is more if it may be from float32."""
    return np.where(_fit_in(24, few_rows(x)), 2.0**-23, EPS)


def rounding_noise(x: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The share of each column's ``spread`` that is rounding error, up to a thousandth."""
    rows = few_rows(x)
    sizes = np.sort(np.abs(rows), axis=0)
    large = sizes[len(sizes) * 9 // 10]  # an outlier's rounding is no concern of the others
    counts = (rows == rows.round()).all(0) & (sizes[-1] < 2**24)
    exact = counts | _fit_in(22, rows)  # round numbers fit float32 without having been rounded
    relative = np.where(exact, EPS, np.maximum(precision(rows) / 4, EPS))
    return np.minimum(relative * np.where(large, large, sizes[-1]) / spread + EPS, 1e-3)


def _fit_in(bits: int, rows: np.ndarray) -> np.ndarray:
    digits = np.frexp(rows)[0] * 2**bits
    return (digits == np.floor(digits)).all(0)
