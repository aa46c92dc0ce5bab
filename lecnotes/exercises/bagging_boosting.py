"""The checker for one round of AdaBoost's reweighting."""

from functools import partial

import numpy as np

from lecnotes.teaching import Checker


def _unscaled(d: np.ndarray, wrong: np.ndarray, factor: float = 0.5) -> np.ndarray:
    c = factor * np.log(d[~wrong].sum() / d[wrong].sum())
    return d * np.exp(np.where(wrong, c, -c))


def _rescaled(d: np.ndarray, wrong: np.ndarray, factor: float) -> np.ndarray:
    new = _unscaled(d, wrong, factor)
    return new / new.sum()


def _by_counting(d: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    new = d * np.where(wrong, (~wrong).sum() / wrong.sum(), 1)
    return new / new.sum()


check_reweight = Checker(
    [
        (np.full(4, 0.25), np.array([True, False, False, False])),
        (np.array([0.1, 0.2, 0.3, 0.4]), np.array([True, False, True, False])),
        (np.array([0.7, 0.05, 0.1, 0.1, 0.05]), np.array([False, True, False, True, True])),
    ],
    [
        np.array([3, 1, 1, 1]) / 6,
        np.array([3, 4, 9, 8]) / 24,
        np.array([7, 2, 1, 4, 2]) / 16,
    ],
    hint=[
        "Start from ε, the total weight of the wrong cases.",
        "Afterwards the wrong cases should weigh one half in all, and so should the right ones.",
        "With c = ½ ln((1 − ε)/ε), multiply by exp(c) if wrong and exp(−c) if right, then rescale.",
    ],
    mistakes={
        "Rescale the weights so that they sum to one.": _unscaled,
        "The say has a factor of one half.": partial(_rescaled, factor=1),
        "The mistakes should gain weight, not lose it.": partial(_rescaled, factor=-0.5),
        "The right cases must lose weight too, by the factor exp(−c).": partial(
            _rescaled, factor=0.25
        ),
        "ε is the total weight of the wrong cases, not their share of the count.": _by_counting,
    },
)
