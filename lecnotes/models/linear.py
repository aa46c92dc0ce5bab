"""Linear regression: polynomial features, gradient descent and the ridge solution.

>>> years = np.arange(1990, 2021)
>>> fit = ridge(polynomial_features(years, 6), (years - 2000) ** 6 / 1e6)
>>> fit(polynomial_features([2010, 2020], 6)).round(6)
array([ 1., 64.])
"""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np

from lecnotes.models.arrays import Array, cast, concat, eye, least_squares, sqrt, stack, zeros
from lecnotes.models.design import Solution, design_for
from lecnotes.models.entry import entry
from lecnotes.models.fitted import Fitted, as_features
from lecnotes.models.inputs import (
    NUMPY,
    as_matrix,
    as_rows,
    as_tensor,
    at_least,
    kind_of,
    not_negative,
    positive,
    room_for,
    same_length,
    to_numpy,
)
from lecnotes.models.tables import Columns, by_name, column_names


class _Weights(NamedTuple):
    w: np.ndarray
    b: np.ndarray


class Linear(Fitted, _Weights):
    """The model y = wᵀx + b, with ``w`` (D,), or (D, L) for L outputs. Call it to predict.

    It unpacks as ``w, b``. A fit to a table finds its columns by name. A fit to the powers of
    something like a year predicts more exactly than ``x @ w + b`` can, since those terms cancel.
    """

    _solution: Solution | None = None

    def __call__(self, x: Any) -> np.ndarray:
        x = as_rows(by_name(x, self.columns), "x", NUMPY, len(self.w))
        room_for("The predictions", x[..., 0].size * np.size(self.b), "Use fewer cases at a time.")
        y = x @ self.w + self.b
        if self._solution and all(map(np.array_equal, self, self._solution.weights())):
            rows = x.reshape(-1, len(self.w))
            intact = np.all([run.hold_in(rows) for run in self._solution.powers], axis=0)
            y[intact.reshape(x.shape[:-1])] = self._solution(rows[intact])
        return y

    @classmethod
    def of(cls, solution: Solution, columns: Columns) -> Self:
        """A solver's answer, in the caller's units."""
        with np.errstate(over="ignore", invalid="ignore"):
            w, b = solution.weights()
        if not (np.isfinite(w).all() and np.isfinite(b).all()):
            raise ValueError("In these units the weights are too large for float64. Rescale x.")
        return cls(w, b).remember(columns=columns, _solution=solution if solution.powers else None)


def polynomial_features(x: Any, degree: int) -> np.ndarray:
    """The columns x, x², …, x^degree for inputs (N,). The constant is left to the bias."""
    if not 1 <= degree < np.inf or degree != int(degree):
        raise ValueError(f"degree must be a whole number from 1 up, not {degree}.")
    x = as_rows(x, "x", NUMPY, width=1)
    room_for("The powers", x.size * int(degree), "Lower the degree.")
    with np.errstate(over="ignore"):
        powers = x ** np.arange(1, degree + 1)
    if not np.isfinite(powers).all():
        raise ValueError(f"x to the power {degree} overflows. Rescale x to about −1 to 1.")
    return powers


def _prepare_descent(gradient: Any, start: Any, eta: float, steps: int) -> dict[str, Any]:
    positive(eta=eta)
    at_least(1, steps=steps)
    start = as_tensor(start, "start", NUMPY)
    room_for("The path", (int(steps) + 1) * start.size, "Take fewer steps at a time.")
    taken = count(1)

    def watched(theta: np.ndarray) -> np.ndarray:
        slope, tau = to_numpy(gradient(theta)), next(taken)
        if slope.size not in (1, start.size):
            raise ValueError(f"The gradient has shape {slope.shape}, but start has {start.shape}.")
        slope = slope.reshape(start.shape if slope.size > 1 else ())
        if not np.abs(theta - eta * slope).max() < 1e100:
            raise FloatingPointError(f"Descent diverged at step {tau}. Lower eta.")
        return slope

    return {"gradient": watched, "start": start}


@entry(_prepare_descent)
def gradient_descent(
    gradient: Callable[[Array], Array], start: Array, eta: float, steps: int
) -> Array:
    """Walk downhill from ``start``. Returns the path, (steps + 1, …)."""
    path = [start]
    for _ in range(steps):
        theta = path[-1]
        path.append(theta - eta * gradient(theta))
    return stack(path)


def _prepare_ridge(X: Any, T: Any, lam: Any) -> dict[str, Array]:
    like = kind_of(X, T)
    X, T, lam = as_matrix(X, "X", like), as_tensor(T, "T", like), cast(lam, like)
    same_length(X=X, T=T)
    not_negative(lam=float(lam.min()))
    return {"X": X, "T": T, "lam": lam}


@entry(_prepare_ridge)
def ridge_solution(X: Array, T: Array, lam: Array | float) -> Array:
    """The best theta for targets (N,) or (N, L). X ends in a column of ones."""
    N, D = len(X), X.shape[1] - 1
    P = eye(D + 1, like=X)[:D]  # P @ theta is w: it leaves out the bias
    zero = zeros((D, *T.shape[1:]), like=T)
    A = concat([X, sqrt(N * lam) * P])
    return least_squares(A, concat([T, zero]))


def ridge(x: Any, t: Any, lam: float = 0.0) -> Linear:
    """Minimise mean (y − t)² + lam ‖w‖², for inputs (N, D) and targets (N,) or (N, L).

    The bias is not penalised. If many fits are equally good, one of them is returned.
    """
    not_negative(lam=lam)
    X, t = as_features(x), as_tensor(t, "t", NUMPY)
    T = as_matrix(t, "t", NUMPY)
    same_length(x=X, t=T)
    room_for("The weights", X.shape[1] * T.shape[1], "Fit fewer targets at a time.")
    design, level = design_for(X, float(lam)), T.mean(0)
    theta = ridge_solution(design.X, T - level, design.lam)
    theta[-1] += level
    return Linear.of(design.solution(theta[:, 0] if t.ndim == 1 else theta), column_names(x))
