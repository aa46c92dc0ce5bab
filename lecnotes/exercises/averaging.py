"""The checkers for the errors of an average, and for its best weights."""

import numpy as np

from lecnotes.exercises._draws import Case, Rng, normals, size, sizes
from lecnotes.teaching import Checker

_rng = np.random.default_rng(10)


def _draw_both_errors(rng: Rng) -> Case:
    return rng.normal(0, 2, size(rng, 1, 8)), rng.normal(0, 2)


check_both_errors = Checker(
    [(np.array([1.0, 3.0]), 0.0), (np.array([-1.0, 0.5, 4.0]), 2.0), (np.array([0.3]), 1.0)],
    lambda y, t: ((t - y.mean()) ** 2 + y.var(), (t - y.mean()) ** 2),
    hint=[
        "For a random member, square each residual and then take the mean.",
        "For the average, take the mean of the predictions and then square its residual.",
    ],
    mistakes={
        "Return the random member's error first.": (
            lambda y, t: ((t - y.mean()) ** 2, np.mean((t - y) ** 2))
        ),
        "Take the mean of the members' errors, not their sum.": (
            lambda y, t: (np.sum((t - y) ** 2), (t - y.mean()) ** 2)
        ),
        "Use the plain square, with no ½.": (
            lambda y, t: (np.mean((t - y) ** 2) / 2, (t - y.mean()) ** 2 / 2)
        ),
    },
    draw=_draw_both_errors,
)


def _bias(y: np.ndarray, f: np.ndarray) -> float:
    return np.mean((f - y.mean((0, 1))) ** 2)


def _by_subtraction(y: np.ndarray, f: np.ndarray) -> tuple[float, float]:
    """The variance is what bias² leaves of the distance from the truth."""
    return _bias(y, f), np.mean((f - y.mean(1)) ** 2) - _bias(y, f)


def _draw_bias_and_variance(rng: Rng) -> Case:
    ensembles, members, inputs = sizes(rng, 3)
    return normals(rng, (ensembles, members, inputs), inputs)


check_bias_and_variance = Checker(
    [(_rng.normal(size=shape), _rng.normal(size=shape[2])) for shape in [(4, 3, 5), (3, 3, 3)]],
    _by_subtraction,
    hint=[
        "First find each ensemble's prediction: the mean over axis 1.",
        "m is the mean of those predictions over the ensembles, with one value for each input.",
        "Square f − m, and each prediction minus m. Only then average over everything.",
    ],
    mistakes={
        "That is a single member's variance. Average the members first.": (
            lambda y, f: (_bias(y, f), y.var((0, 1)).mean())
        ),
        "That is the disagreement inside an ensemble. You need the spread between ensembles.": (
            lambda y, f: (_bias(y, f), y.var(1).mean())
        ),
        "You averaged over the ensembles first. The members are axis 1.": (
            lambda y, f: (_bias(y, f), y.mean(0).var(0).mean())
        ),
        "Square the bias at each input before averaging, or its signs cancel.": (
            lambda y, f: ((f.mean() - y.mean()) ** 2, y.mean(1).var(0).mean())
        ),
        "m differs from input to input, so take the variance along axis 0 alone.": (
            lambda y, f: (_bias(y, f), y.mean(1).var())
        ),
        "Divide by the number of ensembles, not by one less.": (
            lambda y, f: (_bias(y, f), y.mean(1).var(0, ddof=1).mean())
        ),
    },
    draw=_draw_bias_and_variance,
)


def _by_lagrange(C: np.ndarray) -> np.ndarray:
    """The stationary point of pᵀCp, with a Lagrange multiplier for Σp = 1."""
    n = len(C)
    system = np.block([[2 * C, np.ones((n, 1))], [np.ones(n), 0]])
    return np.linalg.solve(system, np.eye(n + 1)[-1])[:-1]


def _draw_best_weights(rng: Rng) -> Case:
    return (rng.uniform(0.2, 5, size(rng, 2, 7)),)


check_best_weights = Checker(
    [(np.array(variances),) for variances in ([1.0, 4.0], [2.0, 0.5, 3.0], [0.7])],
    lambda variances: _by_lagrange(np.diag(variances)),
    hint=[
        "If moving a little weight from one member to another helps, you are not at the minimum.",
        "At the minimum, the derivative 2pᵢσᵢ² is the same for every member.",
        "So pᵢ is a constant divided by σᵢ². Choose the constant to make the sum one.",
    ],
    mistakes={
        "The weights must sum to one.": lambda v: 1 / v,
        "Divide by the variance, not the standard deviation.": lambda v: v**-0.5 / np.sum(v**-0.5),
        "You are given the variances, so do not square them.": lambda v: v**-2 / np.sum(v**-2),
        "A noisier member should get less weight, not more.": lambda v: v / v.sum(),
    },
    draw=_draw_best_weights,
)


def _without_negatives(e: np.ndarray) -> np.ndarray:
    p = _by_lagrange(e @ e.T).clip(0)
    return p / p.sum()


def _draw_correlated_weights(rng: Rng) -> Case | None:
    M, N = size(rng, 2, 4), size(rng, 8, 15)
    e = rng.normal(0.5, 1, (M, N)) + rng.normal(size=N)
    return (e,) if np.linalg.cond(e) < 8 else None


check_correlated_weights = Checker(
    [
        (np.array([[1.0, -1.0, 0.5, 1.0], [2.5, -1.5, 1.0, 2.0]]),),
        (_rng.normal(0.5, 1, (3, 8)) + _rng.normal(size=8),),
    ],
    lambda e: _by_lagrange(e @ e.T),
    hint=[
        "The ensemble's error on a case is Σpᵢeᵢ. Square it, and average over the cases.",
        "Cᵢⱼ is the mean of eᵢeⱼ, and at the minimum every entry of Cp is the same.",
        "Solve Cp = 1, where 1 is a vector of ones, and scale p to sum to one.",
    ],
    mistakes={
        "Those weights ignore the correlations, which lie off the diagonal of C.": (
            lambda e: _by_lagrange(np.diag(np.sum(e**2, axis=1)))
        ),
        "np.cov subtracts each member's mean error, but that error counts too.": (
            lambda e: _by_lagrange(np.cov(e))
        ),
        "The weights must sum to one.": (
            lambda e: np.linalg.solve(e @ e.T / e.shape[1], np.ones(len(e)))
        ),
        "Keep the negative weights.": _without_negatives,
    },
    draw=_draw_correlated_weights,
)
