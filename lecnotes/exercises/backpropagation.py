"""The checker for the backward pass through one layer."""

from collections.abc import Callable

import numpy as np

from lecnotes.teaching import Checker


def _slopes(error: Callable[[np.ndarray], float], at: np.ndarray) -> np.ndarray:
    nudges = 1e-5 * np.eye(at.size).reshape(-1, *at.shape)
    return np.reshape([error(at + d) - error(at - d) for d in nudges], at.shape) / 2e-5


def _by_differences(
    h: np.ndarray, W: np.ndarray, delta: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return (
        _slopes(lambda W: np.sum(delta * (h @ W.T)), W),
        _slopes(lambda below: np.sum(delta * (np.tanh(below) @ W.T)), np.arctanh(h)),
    )


_rng = np.random.default_rng(0)

check_layer_backward = Checker(
    [
        tuple(_rng.uniform(-0.9, 0.9, shape) for shape in [(N, below), (above, below), (N, above)])
        for N, below, above in [(4, 3, 2), (2, 2, 2)]
    ],
    _by_differences,
    hint=[
        "The two answers have the shapes of W and of h. Only one product gives each shape.",
        "A weight's derivative is δ at one end times h at the other, summed over the cases.",
        "For the second, send delta back through W, and multiply each entry by the slope 1 − h².",
    ],
    mistakes={
        "Multiply by the slope of tanh.": lambda h, W, d: (d.T @ h, d @ W),
        "h is already tanh(a), so the slope is 1 − h².": lambda h, W, d: (
            d.T @ h,
            (1 - np.tanh(h) ** 2) * (d @ W),
        ),
        "The error is a total, so add over the cases; do not average.": lambda h, W, d: (
            d.T @ h / len(h),
            _by_differences(h, W, d)[1],
        ),
    },
)
