"""Logistic regression for two classes, y = σ(wᵀx + b).

``X`` (N, D + 1) ends with a column of ones, and ``theta`` (D + 1,) with the bias.

>>> fit = fit_logistic([1990, 1990, 2020, 2020, 2020], [0, 1, 0, 1, 1])
>>> sigmoid(fit([1990, 2020])).round(3)
array([0.5  , 0.667])
"""

from inspect import unwrap
from typing import Any

import numpy as np

from lecnotes.models.arrays import Array, sigmoid, softplus
from lecnotes.models.design import design_for
from lecnotes.models.entry import entry
from lecnotes.models.fitted import as_features, few_rows
from lecnotes.models.inputs import (
    NUMPY,
    as_labelled,
    as_matrix,
    as_tensor,
    extremes,
    kind_of,
    not_negative,
    same_length,
)
from lecnotes.models.linear import Linear
from lecnotes.models.tables import column_names

_SURE = 8.0  # a logit that leaves a case in no doubt


class Separable(ValueError):
    """A plane separates the classes, so no finite weights minimise the cross-entropy.

    Cases of both classes may lie on the plane itself.
    """


def _prepare(theta: Any, X: Any, t: Any) -> dict[str, Any]:
    like = kind_of(theta, X, t)
    theta = as_tensor(theta, "theta", like)
    columns = as_matrix(theta, "theta", like)
    X, t = as_matrix(X, "X", like, len(columns)), as_matrix(t, "t", like, columns.shape[1])
    same_length(X=X, t=t)
    low, high = extremes(t)
    if low < 0 or high > 1:
        raise ValueError(f"t must lie from 0 to 1, but runs from {low:g} to {high:g}.")
    if theta.ndim < 2:
        return {"theta": columns[:, 0], "X": X, "t": t[:, 0]}
    return {"theta": theta, "X": X, "t": t}


@entry(_prepare)
def logistic_error(theta: Array, X: Array, t: Array) -> Array:
    """The mean cross-entropy, from the logits so that it cannot overflow."""
    a = X @ theta
    return (softplus(a) - t * a).mean()  # softplus(a) = ln(1 + exp a)


@entry(_prepare)
def logistic_gradient(theta: Array, X: Array, t: Array) -> Array:
    """The gradient of ``logistic_error`` with respect to ``theta``."""
    y = sigmoid(X @ theta)
    return X.T @ (y - t) / len(t)


def fit_logistic(x: Any, t: Any, lam: float = 0.0) -> Linear:
    """Minimise the mean cross-entropy + (lam / 2) ‖w‖² by Newton's method.

    The result gives the logit of class 1. With no penalty, separable classes raise ``Separable``.
    """
    not_negative(lam=lam)
    rows, t = as_labelled(as_features(x), t, NUMPY, classes=2)
    if t.min() == t.max():
        raise ValueError("t needs cases of both class 0 and class 1.")
    design = design_for(rows, float(lam))
    # An outlier drags a column's mean away from all the other cases, but not its median.
    middle = np.append(np.median(few_rows(design.X[:, :-1]), axis=0), 0)
    # A case of class 1 is its mirror image in class 0, whose small error suffers no cancellation.
    X = (design.X - middle) * (1 - 2 * t[:, None])
    theta = _newton(X, design.lam, penalised=lam > 0)
    if lam == 0 and _has_escape(X / design.noise, theta * design.noise):
        raise Separable(
            "The classes are separable, so larger weights always lower the error and there "
            "is no best fit. Set lam above zero."
        )
    theta[-1] -= middle @ theta
    return Linear.of(design.solution(theta), column_names(x))


def _newton(X: np.ndarray, lam: np.ndarray, penalised: bool) -> np.ndarray:
    """Descend, with every case in class 0, until the error stops falling or has no minimum."""
    theta, t = np.zeros(X.shape[1]), np.zeros(len(X))
    mean_error, mean_gradient = unwrap(logistic_error), unwrap(logistic_gradient)

    def error_at(theta: np.ndarray) -> float:
        return mean_error(theta, X, t) + lam @ theta**2 / 2

    error = error_at(theta)
    for _ in range(2000):
        a = X @ theta
        if not penalised and a.max() < -_SURE:
            return theta
        gradient = mean_gradient(theta, X, t) + lam * theta
        weighted = X * np.sqrt(sigmoid(a) * sigmoid(-a) / len(X))[:, None]
        H = weighted.T @ weighted + np.diag(lam)
        size = np.sqrt(np.diag(H)) + 1e-150
        step = np.linalg.solve(H / size / size[:, None] + 1e-14 * np.eye(len(H)), gradient / size)
        step /= size
        if gradient @ step <= 1e-14 * error:  # twice the fall in error that the step promises
            return theta - step if error_at(theta - step) <= error * (1 + 1e-12) else theta
        while (lower := error_at(theta - step)) > error * (1 + 1e-14):
            step /= 2
        if lower >= error:
            return theta - step
        theta, error = theta - step, lower
    raise FloatingPointError("Newton's method did not converge. Raise lam.")


def _has_escape(X: np.ndarray, theta: np.ndarray) -> bool:
    """Whether some direction lowers the logits of some cases, and raises none.

    Descent has run a long way along any such direction. So take the part of ``theta`` that moves
    no case still in doubt, and hold still any other case that this part would harm. ``X``
    is in units of its rounding error.
    """
    held, tolerance = X @ theta >= -_SURE, 30 * len(theta) ** 0.5
    while not held.all():
        direction = theta
        if held.any():
            R = np.linalg.qr(X[held] / held.sum() ** 0.5, mode="r")
            _, s, V = np.linalg.svd(R, full_matrices=False)
            V = V[s > tolerance]
            if len(V) == len(theta):
                return False
            direction = theta - V.T @ (V @ theta)
        change, slack = X[~held] @ direction, tolerance * np.linalg.norm(theta) * held.any()
        if change.max() <= slack:
            return bool(change.min() < -slack)
        held[~held] = change > slack
    return False
