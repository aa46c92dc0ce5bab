"""The checker of the exercise on effective parameters."""

import numpy as np

from lecnotes.teaching import Checker


def _by_covariance(H: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """The share of the prior's variance that the data remove, along each principal axis."""
    identity = np.eye(len(H))
    removed = identity - alpha * np.linalg.inv(alpha * identity + beta * H)
    return np.linalg.svd(removed, compute_uv=False)


def _without_beta(H: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    return _by_covariance(H, alpha, 1)


def _diagonal(H: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    return _by_covariance(H * np.eye(len(H)), alpha, beta)


def _rising(H: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    return _by_covariance(H, alpha, beta)[::-1]


check_effective = Checker(
    [
        (np.array([[2.0, 1.999], [1.999, 2.0]]), 0.5, 4.0),
        (np.diag([1.0, 9.0, 0.01]), 2.0, 3.0),
        (np.array([[1.0, 0.5, 0.0], [0.5, 4.0, -1.0], [0.0, -1.0, 0.5]]), 3.0, 0.7),
    ],
    _by_covariance,
    hint=[
        "Look for the sum that defines γ, and for what its λᵢ are.",
        "np.linalg.eigvalsh gives the eigenvalues of a symmetric matrix, smallest first.",
        "Each eigenvalue λ of βH gives the term λ / (λ + α).",
    ],
    mistakes={
        "The λᵢ are the eigenvalues of βH, not of H.": _without_beta,
        "Use the eigenvalues, not the diagonal.": _diagonal,
        "Put the largest term first.": _rising,
    },
)
