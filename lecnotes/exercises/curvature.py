"""The checker for power iteration."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lecnotes.teaching import Checker


def _by_eigenvalues(product: Callable[[np.ndarray], np.ndarray], v: np.ndarray) -> float:
    return max(np.linalg.eigvalsh([product(axis) for axis in np.eye(len(v))]), key=abs)


check_sharpest = Checker(
    [
        (partial(np.matmul, np.array(H, dtype=float)), np.array(v, dtype=float))
        for H, v in [
            ([[2, 1], [1, 2]], [1, 0]),
            ([[1, 0], [0, -4]], [1, 1]),
            ([[5000, 1000, 0], [1000, 4000, 500], [0, 500, -2000]], [1, -2, 3]),
        ]
    ],
    _by_eigenvalues,
    hint=[
        "In a loop, replace v by product(v) and divide it by its length, np.linalg.norm(v).",
        "Rescale at every step, or a large eigenvalue will make v overflow.",
        "For an eigenvector v of length 1, the eigenvalue is v · Hv.",
    ],
    mistakes={"The length of Hv loses the sign.": lambda f, v: abs(_by_eigenvalues(f, v))},
)
