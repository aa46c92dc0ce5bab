"""The checkers for function space, a step of fine-tuning and a masked autoencoder."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from lecnotes.exercises._draws import Case, Rng, bits, normals, sizes
from lecnotes.models.arrays import sigmoid, softmax
from lecnotes.teaching import Checker


def _by_odds(a: np.ndarray, b: np.ndarray) -> float:
    p, q = ([1 / np.exp(row - own).sum() for row in logits for own in row] for logits in (a, b))
    return math.dist(p, q)


def _between_logits(a: np.ndarray, b: np.ndarray) -> float:
    return math.dist(a.flat, b.flat)


def _over_pictures(a: np.ndarray, b: np.ndarray) -> float:
    return _by_odds(a.T, b.T)


def _squared(a: np.ndarray, b: np.ndarray) -> float:
    return _by_odds(a, b) ** 2


_rng = np.random.default_rng(0)
_a, _b = _rng.normal(size=(2, 4, 3))


def _draw_distance(rng: Rng) -> Case:
    return tuple(rng.normal(0, 2, (2, *sizes(rng, 2))))


check_distance = Checker(
    [(_a, _b), (_a, _b + np.arange(4)[:, None]), tuple(3 * _rng.normal(size=(2, 5, 5)))],
    _by_odds,
    hint=[
        "A position in function space is made of probabilities, not logits.",
        "Take the softmax of each row: np.exp, then divide by the row's sum, with keepdims=True.",
        "Square every difference between the two tables, add them all, and take the square root.",
    ],
    mistakes={
        "Adding a constant to logits changes nothing. Compare probabilities.": _between_logits,
        "The softmax must run over the classes, not the pictures.": _over_pictures,
        "That is the squared distance.": _squared,
    },
    draw=_draw_distance,
)


def _slopes(error: Callable[[np.ndarray], float], W: np.ndarray) -> np.ndarray:
    """The gradient of ``error`` at W, by central differences."""
    nudges = 1e-5 * np.eye(W.size).reshape(-1, *W.shape)
    return np.reshape([(error(W + d) - error(W - d)) / 2e-5 for d in nudges], W.shape)


def _step(*given: np.ndarray, slip: str = "") -> tuple[np.ndarray, np.ndarray]:
    """A step of fine-tuning, with one of the usual slips if it is named."""
    W, b, U, x, T, lr = given
    h = sigmoid(x @ W + b)

    def error(h: np.ndarray, U: np.ndarray) -> float:
        return -np.log(softmax(h @ U)[T == 1]).mean()

    new_U = U - lr * _slopes(partial(error, h), U)
    top = new_U if slip == "new U" else U
    if slip == "no slope":
        return W - lr * x.T @ _slopes(partial(error, U=top), h), new_U
    return W - lr * _slopes(lambda W: error(sigmoid(x @ W + b), top), W), new_U


def _draw_fine_tuning_step(rng: Rng) -> Case:
    N, D, H, K = sizes(rng, 4)
    T = np.eye(K)[rng.integers(K, size=N)]
    return *normals(rng, (D, H), H, (H, K)), rng.random((N, D)), T, rng.uniform(0.3, 2)


check_fine_tuning_step = Checker(
    [
        (
            *(_rng.normal(size=shape) for shape in [(D, H), (H,), (H, 3)]),
            _rng.random((4, D)),
            np.eye(3)[[0, 2, 1, 2]],
            lr,
        )
        for D, H, lr in [(5, 2, 0.5), (3, 3, 2.0)]
    ],
    _step,
    hint=[
        "Forwards: h is the sigmoid of x @ W + b, and y is the softmax of each row of h @ U.",
        "The error signal at the logits is (y − T) / N, and U's gradient is h.T times that.",
        "Send the signal back through U.T, multiply by h(1 − h), and then by x.T.",
    ],
    mistakes={
        "That is a linear probe. Fine-tuning moves W too.": (
            lambda *given: (given[0], _step(*given)[1])
        ),
        "Step against the gradient.": lambda *given: _step(*given[:5], -given[5]),
        "E is a mean, so divide by the number of cases.": (
            lambda *given: _step(*given[:5], len(given[3]) * given[5])
        ),
        "Find both gradients before you change U.": partial(_step, slip="new U"),
        "Multiply by the sigmoid's slope, h(1 − h).": partial(_step, slip="no slope"),
    },
    draw=_draw_fine_tuning_step,
)


def _masked(W: np.ndarray, x: np.ndarray, mask: np.ndarray, slip: str = "") -> np.ndarray:
    """The masked autoencoder's gradient, with one of the usual slips if it is named."""

    def error(moved: np.ndarray) -> float:
        up, down = (W if slip == f"fixed {way}" else moved for way in ("up", "down"))
        y = sigmoid(sigmoid((x if slip == "peeks" else x * (1 - mask)) @ up) @ down.T)
        each = -x * np.log(y) - (1 - x) * np.log(1 - y)
        return np.sum(each if slip == "all pixels" else mask * each) / len(x)

    return _slopes(error, W)


def _draw_masked_gradient(rng: Rng) -> Case:
    N, D, H = sizes(rng, 3)
    return rng.normal(size=(D, H)), rng.random((N, D)), bits(rng, N, D)


check_masked_gradient = Checker(
    [
        (_rng.normal(size=(D, H)), _rng.random((N, D)), _rng.random((N, D)).round())
        for N, D, H in [(4, 5, 2), (3, 3, 3)]
    ],
    _masked,
    hint=[
        "The error signal at the outputs is y − x at a masked pixel, and 0 elsewhere.",
        "Pretend that the two uses of W are different matrices, and find each one's gradient.",
        "Add the two, transposing the downward one, and divide by N.",
    ],
    mistakes={
        "W also makes the features. Add that term.": partial(_masked, slip="fixed up"),
        "W also makes the guesses. Add that term.": partial(_masked, slip="fixed down"),
        "The features must not see the masked pixels.": partial(_masked, slip="peeks"),
        "Only the masked pixels count in the error.": partial(_masked, slip="all pixels"),
        "E is a mean over the pictures.": lambda W, x, mask: len(x) * _masked(W, x, mask),
    },
    draw=_draw_masked_gradient,
)
