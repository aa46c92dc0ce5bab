"""The checkers for a Gaussian mixture's summaries, its loss and its error signals."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lecnotes.exercises._draws import Case, Rng, shares, size
from lecnotes.teaching import Checker

_ROOT = np.sqrt(2 * np.pi)


def _log_joint(pi: np.ndarray, mu: np.ndarray, sigma: np.ndarray, t: Any) -> np.ndarray:
    return np.log(pi / (sigma * _ROOT)) - ((t - mu) / sigma) ** 2 / 2


def _by_adding_densities(pi: np.ndarray, mu: np.ndarray, sigma: np.ndarray, t: float) -> float:
    with np.errstate(divide="ignore"):
        return -np.log(np.sum(pi * np.exp(-(((t - mu) / sigma) ** 2) / 2) / (sigma * _ROOT)))


def _log_density(*case: Any) -> float:
    return np.logaddexp.reduce(_log_joint(*case))


_THREE = np.array([0.5, 0.3, 0.2]), np.array([1.0, 0.0, 0.6]), np.array([0.1, 0.5, 0.3])
_TWINS = np.array([0.4, 0.6]), np.array([-1.0, 1.0]), np.array([0.025, 0.025])


def _mixture(rng: Rng) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    K = size(rng, 2, 4)
    return shares(rng, K), rng.uniform(-2, 3, K), rng.uniform(0.3, 1, K)


def _draw_mixture_loss(rng: Rng) -> Case:
    """Some targets are outliers."""
    return *_mixture(rng), rng.uniform(-3, 3) + float(rng.choice([-50, 0, 0, 50]))


check_mixture_loss = Checker(
    [(*_THREE, 0.2), (*_THREE, 0.9), (*_THREE, 25.0), (*_TWINS, 0.0)],
    [
        _by_adding_densities(*_THREE, 0.2),
        _by_adding_densities(*_THREE, 0.9),
        50**2 / 2 + np.log(0.5 * _ROOT / 0.3),  # only the widest counts, at 50 widths
        40**2 / 2 + np.log(0.025 * _ROOT),  # both are 40 widths away, and act as one
    ],
    hint=[
        "Far from every mean the densities round to zero, but their logarithms are harmless.",
        "For each component, find u = ln(pi) − ln(sigma) − ½ ln 2π − ½ ((t − mu)/sigma)².",
        "With u* the largest u, the log density is u* + ln Σ exp(u − u*).",
    ],
    mistakes={
        "The densities underflow for the outlier. Stay in log space.": _by_adding_densities,
        "Each Gaussian also has the factor 1/√(2π).": lambda *case: (
            -_log_density(*case) - np.log(_ROOT)
        ),
        "That is ln p. The loss is its negative.": _log_density,
        "The other components count too, not only the likeliest.": lambda *case: (
            -_log_joint(*case).max()
        ),
    },
    draw=_draw_mixture_loss,
    reference=lambda *case: -_log_density(*case),
)


def _by_moments(pi: np.ndarray, mu: np.ndarray, sigma: np.ndarray) -> tuple[float, float]:
    return pi @ mu, pi @ (mu**2 + sigma**2) - (pi @ mu) ** 2


def _draw_mean_and_variance(rng: Rng) -> Case:
    return _mixture(rng)


check_mean_and_variance = Checker(
    [(np.array([0.8, 0.2]), np.array([0.0, 5.0]), np.array([1.0, 0.1])), _THREE],
    _by_moments,
    hint=[
        "The mean m is the sum of the components' means, weighted by pi.",
        "A component adds its own variance, and the squared distance of its mean from m.",
    ],
    mistakes={
        "The distances between the means add to the variance too.": (
            lambda pi, mu, sigma: (pi @ mu, pi @ sigma**2)
        ),
        "Each component's own variance counts too.": (
            lambda pi, mu, sigma: _by_moments(pi, mu, 0 * sigma)
        ),
        "sigma holds widths, so square them.": (
            lambda pi, mu, sigma: _by_moments(pi, mu, sigma**0.5)
        ),
        "Weight the components by pi, not equally.": (
            lambda pi, mu, sigma: _by_moments(np.ones(len(pi)) / len(pi), mu, sigma)
        ),
    },
    draw=_draw_mean_and_variance,
)


def _heads(a: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.exp(a[0]) / np.exp(a[0]).sum(), a[1], np.exp(a[2])


def _by_differences(a: np.ndarray, t: float) -> np.ndarray:
    nudges = 1e-5 * np.eye(a.size).reshape(-1, *a.shape)
    rises = [_log_density(*_heads(a - h), t) - _log_density(*_heads(a + h), t) for h in nudges]
    return np.reshape(rises, a.shape) / 2e-5


def _signals(a: np.ndarray, t: float, posterior: Callable[..., np.ndarray]) -> np.ndarray:
    """The error signals, if the responsibilities are in proportion to ``posterior``."""
    pi, mu, sigma = _heads(a)
    z = (mu - t) / sigma
    gamma = posterior(pi, sigma, np.exp(-(z**2) / 2))
    gamma = gamma / gamma.sum()
    return np.array([pi - gamma, gamma * z / sigma, gamma * (1 - z**2)])


def _draw_error_signals(rng: Rng) -> Case:
    return rng.uniform(-1, 1, (3, size(rng))), rng.uniform(-1.5, 1.5)


check_error_signals = Checker(
    [
        (np.array([[0.5, -0.5], [0.0, 1.0], [-0.7, 0.2]]), 0.6),
        (np.array([[0.0, 1.0, -1.0], [-1.0, 0.5, 2.0], [0.3, -0.4, 0.0]]), 1.1),
    ],
    _by_differences,
    hint=[
        "First turn the rows of a into pi (a softmax), mu (as it is) and sigma (an exponential).",
        "The responsibilities are proportional to pi × exp(−½ ((t − mu)/sigma)²) / sigma.",
        "Equation (4), with L = 1, gives the three rows.",
    ],
    mistakes={
        "The widths differ, so each density's factor 1/σ does not cancel in γ.": partial(
            _signals, posterior=lambda pi, sigma, bump: pi * bump
        ),
        "The responsibilities need the mixing coefficients too.": partial(
            _signals, posterior=lambda pi, sigma, bump: bump / sigma
        ),
        "That is the downhill direction. The derivative is its negative.": (
            lambda a, t: -_by_differences(a, t)
        ),
        "The means' row has the wrong sign: it holds mu − t.": (
            lambda a, t: _by_differences(a, t) * [[1], [-1], [1]]
        ),
        "The last row is the derivative by σ. You need that by the output, ln σ.": (
            lambda a, t: _by_differences(a, t) / np.exp(a * [[0], [0], [1]])
        ),
    },
    draw=_draw_error_signals,
)


def _by_integrating(pi: np.ndarray, mu: np.ndarray, sigma: np.ndarray, q: float) -> float:
    """The quantile, from the area under the density."""
    t = np.linspace(min(mu - 7 * sigma), max(mu + 7 * sigma), 5001)
    density = np.exp(_log_joint(pi, mu, sigma, t[:, None])).sum(1)
    return float(np.interp(q, (density.cumsum() - density / 2) / density.sum(), t))


def _one_gaussian(mean: float, variance: float, q: float) -> float:
    return _by_integrating(np.ones(1), np.array([mean]), np.array([math.sqrt(variance)]), q)


_APART = np.array([0.3, 0.7]), np.array([-2.0, 3.0]), np.array([0.5, 1.0])


def _draw_quantile(rng: Rng) -> Case | None:
    """The quantile is not in a gap between components, where it would be hard to pin down."""
    pi, mu, sigma = _mixture(rng)
    q = rng.uniform(0.03, 0.97)
    density = np.exp(_log_density(pi, mu, sigma, _by_integrating(pi, mu, sigma, q)))
    return (pi, mu, sigma, q) if density > 0.08 else None


check_quantile = Checker(
    [(*_APART, 0.5), (*_APART, 0.05), (*_APART, 0.95), (*_THREE, 0.4)],
    _by_integrating,
    hint=[
        "The mixture's probability below t is the sum of its components', weighted by pi.",
        "That probability rises with t. Start with an interval well beyond all the components.",
        "Test the interval's middle, keep the half that holds q, and repeat fifty times.",
    ],
    mistakes={
        "Probabilities mix, but quantiles do not: you cannot average the components' own.": (
            lambda pi, mu, sigma, q: pi @ (mu + sigma * _one_gaussian(0, 1, q))
        ),
        "That is the quantile of one Gaussian with the mixture's mean and variance.": (
            lambda pi, mu, sigma, q: _one_gaussian(*_by_moments(pi, mu, sigma), q)
        ),
        "Inside erf, divide by σ√2, not by σ.": (
            lambda pi, mu, sigma, q: _by_integrating(pi, mu, sigma / math.sqrt(2), q)
        ),
        "The answer can lie beyond the means. Start with a wider interval.": (
            lambda pi, mu, sigma, q: np.clip(_by_integrating(pi, mu, sigma, q), min(mu), max(mu))
        ),
    },
    tolerance=1e-3,
    draw=_draw_quantile,
)
