"""Where the squared error of many predictors comes from, and what averaging removes.

>>> error_of_mean, variance = decompose([[1, 2], [3, 6]], t=[2, 3])
>>> round(error_of_mean, 2), round(variance, 2)
(0.5, 2.5)
"""

from typing import Any

from lecnotes.models.arrays import Array
from lecnotes.models.entry import entry
from lecnotes.models.inputs import NUMPY, as_matrix, as_tensor, same_length


def _predictions_and_targets(y: Any, t: Any) -> dict[str, Array]:
    """``y`` as (M, N, L) and ``t`` as (N, L)."""
    y = as_tensor(y, "y", NUMPY)
    if y.ndim not in (2, 3):
        raise ValueError(f"y needs a row for each of M predictors, not shape {y.shape}.")
    y = y[:, :, None] if y.ndim == 2 else y
    t = as_matrix(t, "t", NUMPY, y.shape[-1])
    same_length(**{"each predictor": y[0], "t": t})
    return {"y": y, "t": t}


def _floats(parts: tuple[Array, Array]) -> tuple[float, ...]:
    return tuple(map(float, parts))


@entry(_predictions_and_targets, _floats)
def decompose(y: Array, t: Array) -> tuple[float, float]:
    """The squared error of the mean of M predictors, and their variance.

    ``y`` is (M, N, L), or (M, N) for one output, and ``t`` has N rows.
    """
    y_bar = y.mean(0)
    error_of_mean = ((t - y_bar) ** 2).sum(-1).mean()
    variance = ((y - y_bar) ** 2).sum(-1).mean()
    return error_of_mean, variance
