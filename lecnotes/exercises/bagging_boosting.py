"""The checkers for the out-of-bag cases, and for a round of AdaBoost and of gradient boosting."""

from functools import partial

import numpy as np

from lecnotes.exercises._draws import Case, Rng, has_clear_least, normals, shares, size, spaced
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


def _draw_reweight(rng: Rng) -> Case | None:
    N = size(rng, 4, 10)
    d, wrong = shares(rng, N), rng.random(N) < 0.3
    return (d, wrong) if 0.05 < d[wrong].sum() < 0.45 else None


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
        "The coefficient c has a factor of one half.": partial(_rescaled, factor=1),
        "The mistakes should gain weight, not lose it.": partial(_rescaled, factor=-0.5),
        "The right cases must lose weight too, by the factor exp(−c).": partial(
            _rescaled, factor=0.25
        ),
        "ε is the total weight of the wrong cases, not their share of the count.": _by_counting,
    },
    draw=_draw_reweight,
    reference=partial(_rescaled, factor=0.5),
)


def _draw_left_out(rng: Rng) -> Case | None:
    N = size(rng, 5, 15)
    sample = rng.integers(N, size=N)
    return (sample,) if len(set(sample)) < N - 1 else None


check_left_out = Checker(
    [(np.array(s),) for s in ([0, 0, 2, 3, 3], [5, 1, 1, 4, 5, 2], [2, 1, 2, 1, 0, 2, 1])],
    [np.array([1, 4]), np.array([0, 3]), np.array([3, 4, 5, 6])],
    hint=[
        "There are as many cases as draws, so the cases are np.arange(len(sample)).",
        "np.isin tells which of them are in the sample. Keep the others.",
    ],
    mistakes={
        "Those are the cases in the bag. Return the others.": np.unique,
        "Cases above the largest number drawn are out of bag too.": (
            lambda s: np.flatnonzero(np.bincount(s) == 0)
        ),
        "Return the cases' numbers, not a Boolean for each case.": (
            lambda s: ~np.isin(np.arange(len(s)), s)
        ),
        "The cases are numbered from 0 to N − 1.": (
            lambda s: np.setdiff1d(np.arange(1, len(s) + 1), s)
        ),
    },
    draw=_draw_left_out,
    reference=lambda s: np.setdiff1d(np.arange(len(s)), s),
)


def _stump(x: np.ndarray, r: np.ndarray, by_size: bool = True) -> np.ndarray:
    """The best cut leaves the most variance between its two sides. Running sums find it."""
    order, N = x.argsort(), len(x)
    n, sums = np.arange(1, N), r[order].cumsum()[:-1]
    low, high = sums / n, (r.sum() - sums) / (N - n)
    k = np.argmax((high - low) ** 2 * (n * (N - n) if by_size else 1))
    return np.where(x <= x[order[k]], low[k], high[k])


_rng = np.random.default_rng(12)


def _draw_boosting_step(rng: Rng) -> Case | None:
    N = size(rng, 5, 20)
    x, (t, f) = spaced(rng, N), normals(rng, N, N)
    r = (t - f)[x.argsort()]
    errors = [n * r[:n].var() + (N - n) * r[n:].var() for n in range(1, N)]
    return (x, t, f, rng.uniform(0.1, 1)) if has_clear_least(errors) else None


check_boosting_step = Checker(
    [(*_rng.normal(size=(3, N)), eta) for N, eta in [(5, 1.0), (8, 0.5), (12, 0.1), (20, 0.3)]],
    lambda x, t, f, eta: f + eta * _stump(x, t - f),
    hint=[
        "The stump is fitted to the residuals r = t − f.",
        "Try a cut at each input but the largest. Each side answers with the mean of its r.",
        "Keep the stump y with the least sum of (r − y)², and return f + eta * y.",
    ],
    mistakes={
        "Fit the stump to the residuals, not to the targets.": (
            lambda x, t, f, eta: f + eta * _stump(x, t)
        ),
        "The residual is t − f, the negative of the gradient.": (
            lambda x, t, f, eta: f - eta * _stump(x, t - f)
        ),
        "Multiply the stump by eta.": lambda x, t, f, eta: f + _stump(x, t - f),
        "Add the step to the old scores.": lambda x, t, f, eta: eta * _stump(x, t - f),
        "The inputs are not sorted. Cut by their values, not by their places.": (
            lambda x, t, f, eta: f + eta * _stump(np.arange(len(x)), t - f)
        ),
        "Choose the cut by the sum of squares, not by the gap between the two means.": (
            lambda x, t, f, eta: f + eta * _stump(x, t - f, by_size=False)
        ),
    },
    draw=_draw_boosting_step,
)
