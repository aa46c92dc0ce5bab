"""The checker of the exercise on the sleep phase."""

from itertools import product

import numpy as np

from lecnotes.teaching import Checker


def _by_listing_states(R: np.ndarray, b: np.ndarray, v: np.ndarray, h: np.ndarray) -> float:
    states = np.array(list(product([0, 1], repeat=len(b))))
    q = np.exp((v @ R + b) @ states.T)
    true = (h[:, None] == states).all(2)
    return float(np.log(q[true] / q.sum(1)).mean())


def _summed(R: np.ndarray, b: np.ndarray, v: np.ndarray, h: np.ndarray) -> float:
    return _by_listing_states(R, b, v, h) * len(v)


def _per_unit(R: np.ndarray, b: np.ndarray, v: np.ndarray, h: np.ndarray) -> float:
    return _by_listing_states(R, b, v, h) / len(b)


def _only_on(R: np.ndarray, b: np.ndarray, v: np.ndarray, h: np.ndarray) -> float:
    return float(-(h * np.logaddexp(0, -v @ R - b)).sum(1).mean())


def _case(dreams: int, pixels: int, causes: int) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(0)
    v, h = (rng.random((dreams, units)).round() for units in (pixels, causes))
    return rng.normal(size=(pixels, causes)), rng.normal(size=causes), v, h


check_sleep = Checker(
    [_case(2, 4, 3), _case(14, 9, 4)],
    _by_listing_states,
    hint=[
        "q is factorial, so its logarithm is a sum over the hidden units.",
        "The guesses are p = σ(v @ R + b). A unit that was off was given the probability 1 − p.",
        "Add up h ln p + (1 − h) ln(1 − p) over the units, then average over the dreams.",
    ],
    mistakes={
        "Take the mean over the dreams, not the sum.": _summed,
        "The units' probabilities multiply, so sum their logarithms: do not average.": _per_unit,
        "The units that were off count too.": _only_on,
    },
)
