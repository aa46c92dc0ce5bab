"""The checkers for error signals: at the outputs, through a layer and through a shared matrix."""

from collections.abc import Callable

import numpy as np

from lecnotes.exercises._draws import Case, Rng, normals, size, sizes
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


def _draw_layer_backward(rng: Rng) -> Case:
    N, below, above = sizes(rng, 3)
    return rng.uniform(-0.9, 0.9, (N, below)), *normals(rng, (above, below), (N, above))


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
    draw=_draw_layer_backward,
)


def _cross_entropy(a: np.ndarray, labels: np.ndarray) -> float:
    return np.sum(np.logaddexp.reduce(a, axis=1) - a[np.arange(len(a)), labels])


def _signals(a: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return _slopes(lambda a: _cross_entropy(a, labels), a)


def _one_hot(a: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.eye(a.shape[1])[labels]


def _draw_output_signals(rng: Rng) -> Case:
    N, K = size(rng, 1, 6), size(rng)
    return rng.normal(0, 2, (N, K)), rng.integers(K, size=N)


check_output_signals = Checker(
    [
        (np.zeros((1, 2)), np.array([1])),
        (_rng.normal(size=(3, 3)), np.array([2, 0, 0])),
        (_rng.normal(size=(2, 4)), np.array([1, 2])),
    ],
    _signals,
    hint=[
        "First find y: exponentiate the logits, and divide each row by its own sum.",
        "The target t is a row with 1 at the true class, as in np.eye(classes)[labels].",
    ],
    mistakes={
        "The sign is reversed: δ is y − t.": lambda a, c: -_signals(a, c),
        "Turn the logits into probabilities first.": lambda a, c: a - _one_hot(a, c),
        "Each case has its own signals, so do not divide by the number of cases.": (
            lambda a, c: _signals(a, c) / len(a)
        ),
        "Each row must sum to one by itself: sum over axis 1, with keepdims=True.": (
            lambda a, c: np.exp(a) / np.exp(a).sum() - _one_hot(a, c)
        ),
        "Subtract a one-hot row, not the class number.": (
            lambda a, c: _signals(a, c) + _one_hot(a, c) - c[:, None]
        ),
    },
    draw=_draw_output_signals,
)


def _each_use(W: np.ndarray, x: np.ndarray, t: np.ndarray, steps: int) -> np.ndarray:
    """The derivatives (steps, units, units) if each step had its own copy of W."""

    def error(copies: np.ndarray) -> float:
        h = x
        for matrix in copies:
            h = np.tanh(matrix @ h)
        return np.sum((h - t) ** 2) / 2

    return _slopes(error, np.stack([W] * steps))


def _without_last_slope(W: np.ndarray, x: np.ndarray, t: np.ndarray, steps: int) -> np.ndarray:
    h = x
    for _ in range(steps):
        h = np.tanh(W @ h)
    return _each_use(W, x, h - (h - t) / (1 - h**2), steps).sum(0)


def _draw_shared_gradient(rng: Rng) -> Case:
    units = size(rng, 2, 4)
    return rng.normal(0, 0.7, (units, units)), *rng.uniform(-1, 1, (2, units)), size(rng, 1, 5)


check_shared_gradient = Checker(
    [
        (_rng.normal(0, 0.7, (units, units)), *_rng.uniform(-1, 1, (2, units)), steps)
        for units, steps in [(2, 1), (2, 2), (3, 4)]
    ],
    lambda *case: _each_use(*case).sum(0),
    hint=[
        "Run the forward pass first, and keep every h in a list.",
        "The last h is a tanh, so its δ is (1 − h²)(h − t). Send that back as usual.",
        "Each step adds np.outer(its δ, the h that it read) to the same matrix.",
    ],
    mistakes={
        "That is only the last use of W. Add up all the steps.": lambda *c: _each_use(*c)[-1],
        "That is only the first use of W. Add up all the steps.": lambda *c: _each_use(*c)[0],
        "Add the steps' derivatives; do not average them.": lambda *c: _each_use(*c).mean(0),
        "Your matrix is transposed: δ goes with the rows.": lambda *c: _each_use(*c).sum(0).T,
        "The last step has a tanh too, so multiply h − t by its slope.": _without_last_slope,
    },
    draw=_draw_shared_gradient,
)
