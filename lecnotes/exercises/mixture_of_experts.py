"""The checkers for responsibilities, a mixture's gradients, and two sparse routers."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lecnotes.exercises._draws import Case, Rng, normals, shares, size, sizes, spaced
from lecnotes.teaching import Checker


def _softmax(a: np.ndarray) -> np.ndarray:
    return np.exp(a) / np.exp(a).sum(-1, keepdims=True)


def _largest(a: np.ndarray, k: int) -> np.ndarray:
    return a >= np.sort(a)[-k]


# The logits are logarithms, so the weights are in the ratios of the numbers that are kept.
_CASES = [
    ([2, 6, 4, 0.5], 2, [0, 0.6, 0.4, 0]),
    ([2, 6, 4, 0.5], 1, [0, 1, 0, 0]),
    ([2, 6, 4, 0.5], 4, [0.16, 0.48, 0.32, 0.04]),
    ([0.01, 0.3, 0.1], 2, [0, 0.75, 0.25]),
    ([3, 0.01, 1, 0.5, 6], 3, [0.3, 0, 0.1, 0, 0.6]),
]


def _draw_top_k_gate(rng: Rng) -> Case:
    M = size(rng, 3, 7)
    return spaced(rng, M), size(rng, 1, M)


check_top_k_gate = Checker(
    [(np.log(odds), k) for odds, k, _ in _CASES],
    [np.array(weights, float) for _, _, weights in _CASES],
    hint=[
        "First find which experts are kept, and then share the weight among those alone.",
        "np.argsort(a)[-k:] gives the positions of the k largest logits.",
        "Start from zeros, put exp(a) at those positions, and divide by the sum.",
    ],
    mistakes={
        "A logit of zero still gets weight, since exp(0) = 1. Zero the weights instead.": (
            lambda a, k: _softmax(a * _largest(a, k))
        ),
        "The weights that you keep must sum to 1.": lambda a, k: _softmax(a) * _largest(a, k),
        "Those are the k smallest logits: argsort puts the largest last.": lambda a, k: _softmax(
            np.where(_largest(-a, k), a, -np.inf)
        ),
    },
    draw=_draw_top_k_gate,
    reference=lambda a, k: _softmax(np.where(_largest(a, k), a, -np.inf)),
)


def _draw_responsibilities(rng: Rng) -> Case:
    M = size(rng)
    return shares(rng, M), rng.uniform(-2, 2, M), rng.uniform(-1, 1), rng.uniform(0.5, 1.5)


check_responsibilities = Checker(
    [
        (np.ones(3) / 3, np.array([0.8, -2.0, -1.0]), 0.0, 0.5**0.5),
        (np.array([0.9, 0.1]), np.array([2.0, 1.2]), 1.0, 0.4),
    ],
    lambda p, y, t, sigma: _softmax(np.log(p) + (t * y - y**2 / 2) / sigma**2),
    hint=[
        "Bayes' rule: multiply each expert's weight by its density at the target.",
        "The density is proportional to exp(−(t − y)² / (2σ²)). Divide the products by their sum.",
    ],
    mistakes={
        "The gate's weights count too: they are the prior.": (
            lambda p, y, t, sigma: _softmax(-((t - y) ** 2) / (2 * sigma**2))
        ),
        "The exponent divides by 2σ², not by σ².": (
            lambda p, y, t, sigma: _softmax(np.log(p) - (t - y) ** 2 / sigma**2)
        ),
        "sigma is the width, so square it.": (
            lambda p, y, t, sigma: _softmax(np.log(p) - (t - y) ** 2 / (2 * sigma))
        ),
        "The responsibilities must sum to 1.": (
            lambda p, y, t, sigma: p * np.exp(-((t - y) ** 2) / (2 * sigma**2))
        ),
    },
    draw=_draw_responsibilities,
)

Pair = tuple[np.ndarray, np.ndarray]


def _by_differences(W: np.ndarray, V: np.ndarray, X: np.ndarray, t: np.ndarray) -> Pair:
    def error(W: np.ndarray, V: np.ndarray) -> float:
        return (_softmax(X @ V.T) * (t[:, None] - X @ W.T) ** 2).sum(1).mean()

    nudges = 1e-5 * np.eye(W.size).reshape(-1, *W.shape)
    rises = [[error(W + h, V) - error(W - h, V), error(W, V + h) - error(W, V - h)] for h in nudges]
    by_W, by_V = np.transpose(rises).reshape(2, *W.shape) / 2e-5
    return by_W, by_V


def _with_signals(signals: Callable[[np.ndarray, np.ndarray], Pair]) -> Callable[..., Pair]:
    """The gradients that follow from ``signals(p, residual)``, by the outputs and the logits."""

    def gradients(W: np.ndarray, V: np.ndarray, X: np.ndarray, t: np.ndarray) -> Pair:
        by_y, by_a = signals(_softmax(X @ V.T), t[:, None] - X @ W.T)
        return by_y.T @ X / len(X), by_a.T @ X / len(X)

    return gradients


def _to_gate(p: np.ndarray, r: np.ndarray) -> np.ndarray:
    return p * (r**2 - (p * r**2).sum(1, keepdims=True))


_rng = np.random.default_rng(13)


def _draw_weight_gradients(rng: Rng) -> Case:
    N, M, D = sizes(rng, 3)
    return *rng.normal(0, 0.7, (2, M, D)), *normals(rng, (N, D), N)


check_weight_gradients = Checker(
    [
        (*_rng.normal(size=(2, M, D)), _rng.normal(size=(N, D)), _rng.normal(size=N))
        for N, M, D in [(5, 2, 3), (3, 3, 3)]
    ],
    _by_differences,
    hint=[
        "First find p and the residuals t − y, each with a row for every case.",
        "Equation (3) gives two arrays of error signals, (N, M). Each case has its own S.",
        "Each gradient is signals.T @ X, divided by the number of cases.",
    ],
    mistakes={
        "S is a plain square, so its derivative by an output has a factor 2.": _with_signals(
            lambda p, r: (-p * r, _to_gate(p, r))
        ),
        "The residual t − y falls as y rises, so the experts' signal has a minus sign.": (
            _with_signals(lambda p, r: (2 * p * r, _to_gate(p, r)))
        ),
        "An expert learns from a case only in proportion to its weight p.": _with_signals(
            lambda p, r: (-2 * r, _to_gate(p, r))
        ),
        "Raising one weight lowers the others. Subtract S from each squared error.": _with_signals(
            lambda p, r: (-2 * p * r, p * r**2)
        ),
        "Subtract each case's own S, not the mean over the cases.": _with_signals(
            lambda p, r: (-2 * p * r, p * (r**2 - (p * r**2).sum(1).mean()))
        ),
        "Take the mean over the cases, not the sum.": _with_signals(
            lambda p, r: (-2 * p * r * len(p), _to_gate(p, r) * len(p))
        ),
    },
    draw=_draw_weight_gradients,
)


def _serve(
    a: np.ndarray,
    capacity: int,
    rank: Callable[[np.ndarray], np.ndarray] = lambda a: _softmax(a).max(1),
    choices: int | None = None,
) -> np.ndarray:
    """Serve the cases from the highest ``rank`` down. Each tries its first ``choices`` experts."""
    chosen = np.full(len(a), -1)
    for n in np.argsort(-rank(a)):
        free = [i for i in np.argsort(-a[n])[:choices] if np.sum(chosen == i) < capacity]
        chosen[n] = free[0] if free else -1
    return chosen


# As probabilities: (0.6, 0.3, 0.1), (0.9, 0.02, 0.08), (0.7, 0.2, 0.1) and (0.2, 0.5, 0.3).
_QUEUE = np.log(np.array([[600, 300, 100], [0.9, 0.02, 0.08], [7, 2, 1], [2, 5, 3]]))


def _draw_route(rng: Rng) -> Case | None:
    """No two cases are equally confident, and no case likes two experts equally."""
    N, M = size(rng, 4, 9), size(rng, 2, 4)
    a = np.array([spaced(rng, M) + rng.normal(0, 2) for _ in range(N)])
    return (a, size(rng, 1, 3)) if np.diff(np.sort(_softmax(a).max(1))).min() > 1e-3 else None


check_route = Checker(
    [(_QUEUE, 1), (_QUEUE, 2), (_QUEUE, 4)],
    [np.array(experts) for experts in ([2, 0, 1, -1], [1, 0, 0, 1], [0, 0, 0, 1])],
    hint=[
        "Take the softmax of each row. np.argsort(-p.max(1)) is the order in which to serve.",
        "Keep an array of the room that each expert has left, and start every answer at −1.",
        "For each case, take the argmax over the experts with room, and reduce that one's room.",
    ],
    mistakes={
        "Serve the most confident case first, not the first row.": partial(
            _serve, rank=lambda a: -np.arange(len(a))
        ),
        "Rank the cases by their largest probability. Logits differ by a constant in each row.": (
            partial(_serve, rank=lambda a: a.max(1))
        ),
        "argsort puts the least confident case first. Reverse it.": partial(
            _serve, rank=lambda a: -_softmax(a).max(1)
        ),
        "A case whose favourite is full should try its next best expert.": partial(
            _serve, choices=1
        ),
    },
    draw=_draw_route,
    reference=_serve,
)
