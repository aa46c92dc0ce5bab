"""The checker for a gate that keeps only its k largest logits."""

import numpy as np

from lecnotes.teaching import Checker


def _softmax(a: np.ndarray) -> np.ndarray:
    return np.exp(a) / np.exp(a).sum()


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
)
