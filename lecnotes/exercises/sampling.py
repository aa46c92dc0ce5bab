"""The checkers for a Langevin walk, MALA's chance of accepting a move, and the exact score."""

import math
from functools import partial

import numpy as np

from lecnotes.exercises._draws import Case, Rng, normals, size
from lecnotes.teaching import Checker


def _walk(w: float, rate: float, kicks: np.ndarray, power: int = 3) -> float:
    """One step from the end of the walk that is a step shorter."""
    if not len(kicks):
        return w
    before = _walk(w, rate, kicks[:-1], power)
    return before * (1 - rate * before ** (power - 1)) + kicks[-1]


def _draw_walk(rng: Rng) -> Case:
    return rng.uniform(-1.5, 1.5), rng.uniform(0.02, 0.15), rng.uniform(-2, 2, size(rng, 1, 6))


check_walk = Checker(
    [
        (1.0, 0.5, np.array([2.0])),
        (0.8, 0.1, np.array([0.5, -1.2, 0.3])),
        (-1.5, 0.02, np.array([1.0, 0.0, -0.4, 2.0])),
    ],
    lambda w, eta, xi: _walk(w, eta, xi * math.sqrt(2 * eta)),
    hint=[
        "The gradient of w⁴/4 is w³.",
        "Loop over xi. Each step subtracts η times the gradient, and adds √(2η) times one number.",
    ],
    mistakes={
        "2η is the kick's variance. Multiply ξ by its square root.": (
            lambda w, eta, xi: _walk(w, eta, xi * 2 * eta)
        ),
        "The kick is √(2η) times ξ: the 2 is missing.": (
            lambda w, eta, xi: _walk(w, eta, xi * math.sqrt(eta))
        ),
        "That step goes uphill. Subtract the gradient.": (
            lambda w, eta, xi: _walk(w, -eta, xi * math.sqrt(2 * eta))
        ),
        "That is the bowl's gradient, w. This energy is w⁴/4.": (
            lambda w, eta, xi: _walk(w, eta, xi * math.sqrt(2 * eta), power=1)
        ),
        "Find the gradient afresh at each new position.": (
            lambda w, eta, xi: w - len(xi) * eta * w**3 + math.sqrt(2 * eta) * xi.sum()
        ),
    },
    draw=_draw_walk,
)


def _ratio(w: float, new: float, eta: float) -> float:
    return math.exp(eta / 4 * (w**2 - new**2))


def _by_simplifying(w: float, new: float, eta: float) -> float:
    return min(1.0, _ratio(w, new, eta))


def _symmetric(w: float, new: float, eta: float) -> float:
    return min(1.0, math.exp((w**2 - new**2) / 2))


def _upside_down(w: float, new: float, eta: float) -> float:
    return _by_simplifying(new, w, eta)


def _half_the_variance(w: float, new: float, eta: float) -> float:
    return min(1.0, math.exp((eta - 1) / 2 * (w**2 - new**2)))


def _old_gradient(w: float, new: float, eta: float) -> float:
    return min(1.0, math.exp((w**2 - new**2) / 2 + w * (new - w)))


def _draw_chance(rng: Rng) -> Case:
    return rng.uniform(-2, 2), rng.uniform(-2.5, 2.5), rng.uniform(0.1, 1.2)


check_chance = Checker(
    [(0.5, 1.5, 0.4), (1.0, -2.0, 1.2), (2.0, 0.5, 0.3), (-0.3, -0.9, 0.1)],
    _by_simplifying,
    hint=[
        "A compares the traffic back from new with the traffic out from w.",
        "The gradient is w, so a proposal is Gaussian with mean w − ηw and variance 2η.",
        "Up to a constant, ln q(new | w) = −(new − w + ηw)² / (4η). Swap the two for the way back.",
    ],
    mistakes={
        "The proposal is not symmetric, so q does not cancel.": _symmetric,
        "A probability cannot exceed 1.": _ratio,
        "A is upside down: the reverse traffic goes on top.": _upside_down,
        "The variance is 2η, so the Gaussian's exponent divides by 4η.": _half_the_variance,
        "The way back starts at new, so it uses the gradient there.": _old_gradient,
    },
    draw=_draw_chance,
)


def _by_differences(z: np.ndarray, x: np.ndarray, sigma: float) -> np.ndarray:
    """The slope of the log density along each axis, measured by a small step each way."""

    def log_density(at: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(-((at[:, None] - x) ** 2).sum(2) / (2 * sigma**2), axis=1)

    steps = 1e-5 * np.eye(z.shape[1])
    return np.transpose([log_density(z + h) - log_density(z - h) for h in steps]) / 2e-5


def _scaled(z: np.ndarray, x: np.ndarray, sigma: float, power: int) -> np.ndarray:
    return sigma**power * _by_differences(z, x, sigma)


def _underflowing(z: np.ndarray, x: np.ndarray, sigma: float) -> np.ndarray:
    total = np.exp(-((z[:, None] - x) ** 2).sum(2) / (2 * sigma**2)).sum(1, keepdims=True)
    return np.where(total > 0, _by_differences(z, x, sigma), np.nan)


_rng = np.random.default_rng(17)


def _draw_exact_score(rng: Rng) -> Case:
    """Some points are far from the data."""
    M, N, D = size(rng, 1, 4), size(rng, 2, 6), size(rng, 1, 3)
    z, x = normals(rng, (M, D), (N, D))
    return z + rng.choice([-30, 0, 0, 0, 30], (M, 1)), x, rng.uniform(0.5, 1)


check_exact_score = Checker(
    [
        (np.array([[0.25]]), np.array([[-1.0], [1.0]]), 0.5),
        (_rng.normal(size=(3, 2)), _rng.normal(size=(5, 2)), 0.7),
        (np.array([[0.1, 0.2], [30.0, -20.0]]), _rng.normal(size=(4, 2)), 0.6),
    ],
    _by_differences,
    hint=[
        "z[:, None] - x has shape (M, N, D). Square it and sum the last axis for the distances.",
        "Each row of γ is a softmax of −distance² / (2σ²). Subtract the row's largest entry first.",
        "The best guesses are γ @ x. Subtract z, and divide by σ².",
    ],
    mistakes={
        "That is the denoiser's correction. Divide it by σ².": partial(_scaled, power=2),
        "Divide by σ², not by σ.": partial(_scaled, power=1),
        "The score points from z towards the best guess.": (
            lambda z, x, sigma: -_by_differences(z, x, sigma)
        ),
        "The Gaussian's exponent divides by 2σ², not by σ².": (
            lambda z, x, sigma: _by_differences(z, x, sigma / math.sqrt(2)) / 2
        ),
        "Weight each case by the probability that it was the source.": (
            lambda z, x, sigma: (x.mean(0) - z) / sigma**2
        ),
        "Far from the data you get 0/0. Subtract each row's largest exponent.": _underflowing,
    },
    draw=_draw_exact_score,
)
