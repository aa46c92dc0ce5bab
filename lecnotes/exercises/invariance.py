"""The checker for propagating a tangent."""

import numpy as np

from lecnotes.teaching import Checker


def _by_differences(W1: np.ndarray, W2: np.ndarray, x: np.ndarray, u: np.ndarray) -> np.ndarray:
    return W2 @ (np.tanh(W1 @ (x + 1e-6 * u)) - np.tanh(W1 @ (x - 1e-6 * u))) / 2e-6


_rng = np.random.default_rng(0)

check_propagate = Checker(
    [
        tuple(_rng.normal(size=shape) for shape in [(H, D), (K, H), (D,), (D,)])
        for D, H, K in [(3, 4, 2), (2, 2, 2)]
    ],
    _by_differences,
    hint=[
        "Differentiate the net one layer at a time, starting from ẋ = u.",
        "Run x forward to get h. Then send u through the same weights and tanh's slopes.",
        "The hidden units change at the rates (1 − h²) times W₁u, entry by entry. Then apply W₂.",
    ],
    mistakes={
        "Scale the tangent by the slope of tanh. Do not apply tanh.": lambda W1, W2, x, u: (
            W2 @ np.tanh(W1 @ u)
        ),
        "Each hidden unit scales the tangent by its slope, 1 − h².": lambda W1, W2, x, u: (
            W2 @ W1 @ u
        ),
        "The slopes depend on the input x, not on the tangent.": lambda W1, W2, x, u: (
            _by_differences(W1, W2, u, u)
        ),
    },
)
