"""The checker for the gradient of a penalised error."""

import numpy as np

from lecnotes.teaching import Checker


def _by_differences(theta: np.ndarray, X: np.ndarray, t: np.ndarray, lam: float) -> np.ndarray:
    def loss(theta: np.ndarray) -> float:
        return (np.mean((X @ theta - t) ** 2) + lam * np.sum(theta[:-1] ** 2)) / 2

    return np.array([loss(theta + d) - loss(theta - d) for d in np.eye(len(theta))]) / 2


_X, _T = np.array([[1.0, 2, 1], [0, -1, 1], [3, 1, 1], [2, 2, 1]]), np.array([1.0, 0, 2, 4])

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
)
