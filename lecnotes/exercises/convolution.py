"""The checkers for pooling, a kernel's gradient, and a whole convolutional layer."""

import numpy as np

from lecnotes.exercises._draws import Case, Rng, normals, size
from lecnotes.models.convolution import convolve
from lecnotes.teaching import Checker


def _by_probing(x: np.ndarray, delta: np.ndarray) -> tuple[np.ndarray, float]:
    """The maps are linear in the parameters, so set each to 1 in turn."""
    k = x.shape[-1] - delta.shape[-1] + 1
    slopes = [np.sum(delta * convolve(x, w)) for w in np.eye(k * k).reshape(-1, k, k)]
    return np.reshape(slopes, (k, k)), np.sum(delta)


_rng = np.random.default_rng(0)


def _draw_kernel_gradient(rng: Rng) -> Case:
    N, side, k = size(rng, 1, 3), size(rng, 4, 7), size(rng, 2, 3)
    return normals(rng, (N, side, side), (N, side - k + 1, side - k + 1))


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
    draw=_draw_kernel_gradient,
)


def _corners(a: np.ndarray) -> np.ndarray:
    """The four members of every 2 × 2 block, along a new first axis."""
    return np.array([a[i::2, j::2] for i in (0, 1) for j in (0, 1)])


def _draw_max_pool(rng: Rng) -> Case:
    return (rng.normal(-0.5, 1, (2 * size(rng), 2 * size(rng))),)


check_max_pool = Checker(
    [
        (np.array([[1.0, 3, 0, 2], [4, 2, 1, 0], [0, 1, 5, 6], [2, 0, 7, 1]]),),
        (_rng.normal(-1, 1, (4, 6)),),
    ],
    lambda h: _corners(h).max(0),
    hint=[
        "The result has half as many rows and half as many columns.",
        "Its entry (i, j) comes from the block h[2 * i : 2 * i + 2, 2 * j : 2 * j + 2].",
        "Loop over the blocks, or reshape to (rows / 2, 2, columns / 2, 2) and reduce two axes.",
    ],
    mistakes={
        "Keep each block's largest value, not its mean.": lambda h: _corners(h).mean(0),
        "That keeps each block's first value. Compare all four.": lambda h: h[::2, ::2],
        "Four numbers in a row are not a 2 × 2 block. Check the order of your reshape.": (
            lambda h: h.reshape(len(h) // 2, -1, 4).max(2)
        ),
        "A block's largest value may be negative.": lambda h: _corners(h).max(0).clip(0),
    },
    draw=_draw_max_pool,
)


def _by_maps(x: np.ndarray, w: np.ndarray, b: np.ndarray, stride: int, padding: int) -> np.ndarray:
    """Convolve each map at every position, and then discard those that the stride skips."""
    x = np.pad(x, [(0, 0), (padding, padding), (padding, padding)])
    a = np.array([sum(map(convolve, x, kernels)) for kernels in w])
    return a[:, ::stride, ::stride] + b[:, None, None]


def _draw_conv_layer(rng: Rng) -> Case:
    below, maps, S, k = size(rng, 1, 3), size(rng, 1, 3), size(rng, 4, 7), size(rng, 2, 3)
    arrays = normals(rng, (below, S, S), (maps, below, k, k), maps)
    return *arrays, size(rng, 1, 3), size(rng, 0, 2)


check_conv_layer = Checker(
    [
        (*(_rng.normal(size=s) for s in [(below, S, S), (maps, below, k, k), (maps,)]), stride, P)
        for below, maps, S, k, stride, P in [
            (1, 1, 3, 2, 1, 0),
            (2, 3, 5, 3, 2, 1),
            (2, 2, 6, 3, 2, 2),
        ]
    ],
    _by_maps,
    hint=[
        "Pad the rows and columns first, but not the axis that counts the maps.",
        "Unit (i, j) reads the k × k patch whose corner is at (stride * i, stride * j).",
        "Multiply that patch of all the maps by w[m], add everything up, and add b[m] once.",
    ],
    mistakes={
        "Add each map's bias once, not once for each map below.": (
            lambda x, w, b, *rest: _by_maps(x, w, len(x) * b, *rest)
        ),
        "Add over the maps below; do not average.": (
            lambda x, w, b, *rest: _by_maps(x / len(x), w, b, *rest)
        ),
        "The bias is missing.": lambda x, w, b, *rest: _by_maps(x, w, 0 * b, *rest),
        "Do not flip the kernel.": lambda x, w, *rest: _by_maps(x, w[..., ::-1, ::-1], *rest),
        "Return the pre-activations, with no ReLU.": lambda *given: _by_maps(*given).clip(0),
    },
    draw=_draw_conv_layer,
)
