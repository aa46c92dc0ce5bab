"""The checker of the exercise on distances in function space."""

import math

import numpy as np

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
)
