"""The checker for the gradients of a kernel and its bias."""

import numpy as np

from lecnotes.models.convolution import convolve
from lecnotes.teaching import Checker


def _by_probing(x: np.ndarray, delta: np.ndarray) -> tuple[np.ndarray, float]:
    """The maps are linear in the parameters, so set each to 1 in turn."""
    k = x.shape[-1] - delta.shape[-1] + 1
    slopes = [np.sum(delta * convolve(x, w)) for w in np.eye(k * k).reshape(-1, k, k)]
    return np.reshape(slopes, (k, k)), np.sum(delta)


_rng = np.random.default_rng(0)

check_kernel_gradient = Checker(
    [
        (_rng.normal(size=(N, side, side)), _rng.normal(size=(N, side - k + 1, side - k + 1)))
        for N, side, k in [(1, 4, 2), (2, 6, 3)]
    ],
    _by_probing,
    hint=[
        "Compare the formulas for the gradient and the map. What plays the kernel's part?",
        "Every unit of every image's map uses the same kernel and bias, so their gradients add.",
        "Convolve each image with its own map of δ, and add the results. For the bias, add all δ.",
    ],
    mistakes={
        "Add the gradients of a weight's copies; do not average them.": lambda x, delta: (
            _by_probing(x, delta / delta.size)
        ),
        "The error is a total, so add over the images; do not average.": lambda x, delta: (
            _by_probing(x, delta / len(x))
        ),
        "Nothing needs flipping.": lambda x, delta: _by_probing(x, delta[:, ::-1, ::-1]),
    },
)
