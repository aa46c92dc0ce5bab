"""The checkers for a line's error, a penalised gradient, and the error on left-out cases."""

import numpy as np

from lecnotes.exercises._draws import Case, Rng, normals, size, spaced
from lecnotes.teaching import Checker


def _by_differences(theta: np.ndarray, X: np.ndarray, t: np.ndarray, lam: float) -> np.ndarray:
    def loss(theta: np.ndarray) -> float:
        return (np.mean((X @ theta - t) ** 2) + lam * np.sum(theta[:-1] ** 2)) / 2

    return np.array([loss(theta + d) - loss(theta - d) for d in np.eye(len(theta))]) / 2


_X, _T = np.array([[1.0, 2, 1], [0, -1, 1], [3, 1, 1], [2, 2, 1]]), np.array([1.0, 0, 2, 4])


def _draw_ridge_gradient(rng: Rng) -> Case:
    N, D = size(rng, 3, 8), size(rng, 1, 4)
    theta, x, t = normals(rng, D + 1, (N, D), N)
    return theta, np.c_[x, np.ones(N)], t, rng.uniform(0.1, 3)


check_ridge_gradient = Checker(
    [
        (np.array([1.0, -2, 3]), _X, _T, 0.0),
        (np.array([1.0, -2, 3]), _X, _T, 0.5),
        (np.array([-0.5, 2]), _X[:3, 1:], _T[:3], 3.0),
    ],
    _by_differences,
    hint=[
        "The gradient of a sum is the sum of the gradients. The chapter has found that of E.",
        "The derivative of (λ/2) wⱼ² is λwⱼ, and the penalty does not depend on the bias.",
        "Start from Xᵀ(Xθ − t)/N, and add λw to every entry but the last.",
    ],
    mistakes={
        "Leave the bias out of the penalty.": lambda theta, X, t, lam: (
            _by_differences(theta, X, t, 0) + lam * theta
        ),
        "E is a mean, so divide its gradient by N.": lambda theta, X, t, lam: (
            len(t) * _by_differences(theta, X, t, lam / len(t))
        ),
        "Only E is a mean. Do not divide the penalty by N.": lambda theta, X, t, lam: (
            _by_differences(theta, X, t, lam / len(t))
        ),
    },
    draw=_draw_ridge_gradient,
)


def _square_length(w: float, b: float, x: np.ndarray, t: np.ndarray) -> float:
    residuals = np.polyval([w, b], x) - t
    return residuals @ residuals


def _draw_line_error(rng: Rng) -> Case:
    N = size(rng, 2, 8)
    return rng.normal(), rng.normal(), *normals(rng, N, N)


check_line_error = Checker(
    [
        (0.5, 3.0, np.array([1.0, 2]), np.array([3.3, 4.4])),
        (-1.0, 0.5, np.array([0.0, 1, 3]), np.array([2.0, -1, 0.5])),
    ],
    lambda w, b, x, t: _square_length(w, b, x, t) / (2 * len(t)),
    hint=[
        "First find the outputs. w * x + b gives all of them at once.",
        "Subtract the targets, and square with ** 2. Then take np.mean, and halve it.",
    ],
    mistakes={
        "E is half of the mean square.": lambda w, b, x, t: _square_length(w, b, x, t) / len(t),
        "E is a mean over the cases, not a sum.": lambda w, b, x, t: _square_length(w, b, x, t) / 2,
        "Square each residual before averaging, or their signs cancel.": (
            lambda w, b, x, t: np.mean(w * x + b - t) ** 2 / 2
        ),
        "The output includes the bias.": lambda w, b, x, t: np.mean((w * x - t) ** 2) / 2,
    },
    draw=_draw_line_error,
)


def _residuals(X: np.ndarray, t: np.ndarray) -> np.ndarray:
    return X @ np.linalg.pinv(X) @ t - t


def _left_out(X: np.ndarray, t: np.ndarray) -> np.ndarray:
    """Leaving a case out divides its residual by one minus its leverage."""
    return _residuals(X, t) / (1 - np.diag(X @ np.linalg.pinv(X)))


def _draw_leave_one_out(rng: Rng) -> Case | None:
    """No case has so much leverage that the others barely determine the fit."""
    N = size(rng, 7, 12)
    X = np.vander(spaced(rng, N) / 2, size(rng, 2, 3))
    return (X, rng.normal(size=N)) if np.diag(X @ np.linalg.pinv(X)).max() < 0.9 else None


check_leave_one_out = Checker(
    [
        (np.vander([0.0, 1, 2, 4], 2), np.array([1.0, 3, 2, 6])),
        (np.vander([-1, -0.5, 0, 0.4, 1, 1.5], 3), np.array([2.0, 0.5, 0.3, -0.4, 1, 3])),
    ],
    lambda X, t: np.linalg.norm(_left_out(X, t)) / np.sqrt(len(t)),
    hint=[
        "Loop over n. Delete row n from X, and entry n from t.",
        "Fit what is left by solving XᵀXθ = Xᵀt. The left-out residual is X[n] @ theta - t[n].",
        "Collect the residuals. Square them, take the mean, and take the root last.",
    ],
    mistakes={
        "That is the training error. Fit again for each case, without that case.": (
            lambda X, t: np.sqrt(np.mean(_residuals(X, t) ** 2))
        ),
        "Take the square root of the mean.": lambda X, t: np.mean(_left_out(X, t) ** 2),
        "Take one root at the end, not one for each case.": (
            lambda X, t: np.mean(np.abs(_left_out(X, t)))
        ),
        "The RMS error has no ½.": lambda X, t: np.sqrt(np.mean(_left_out(X, t) ** 2) / 2),
    },
    draw=_draw_leave_one_out,
)
