"""The checker for responsibilities that survive underflow."""

from decimal import Decimal

import numpy as np

from lecnotes.teaching import Checker


def _by_decimals(w: float, pi: np.ndarray, mu: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """Bayes' rule as it stands, in numbers whose exponents go down to −999,999."""
    heights, exponents = pi / sigma, -(((w - mu) / sigma) ** 2) / 2
    terms = [Decimal(h) * Decimal(e).exp() for h, e in zip(heights, exponents, strict=True)]
    return np.array([float(term / sum(terms)) for term in terms])


def _in_floats(
    w: float, pi: np.ndarray, mu: np.ndarray, sigma: np.ndarray, fallback: np.ndarray
) -> np.ndarray:
    terms = pi / sigma * np.exp(-(((w - mu) / sigma) ** 2) / 2)
    return terms / terms.sum() if terms.any() else fallback


check_responsibilities = Checker(
    [
        (0.4, np.array([0.7, 0.3]), np.array([0.0, 1.0]), np.array([0.2, 0.5])),
        (5.00001, np.array([0.2, 0.8]), np.array([0.0, 10.0]), np.array([0.01, 0.01])),
        (4.0, np.array([0.5, 0.3, 0.2]), np.array([1.0, 0, -4]), np.array([0.005, 0.01, 0.02])),
    ],
    _by_decimals,
    hint=[
        "Far from every mean, each term rounds to zero. Its logarithm is still an ordinary number.",
        "The logarithm of a term is ln(π/σ) − (w − μ)²/2σ², plus a constant that cancels.",
        "Subtract the largest logarithm from them all, exponentiate, and divide by the sum.",
    ],
    mistakes={
        "Every term underflowed to zero. Work with logarithms.": lambda w, pi, mu, sigma: (
            _in_floats(w, pi, mu, sigma, fallback=pi * np.nan)
        ),
        "Tiny terms still differ, so π is no answer. Use logarithms.": lambda w, pi, mu, sigma: (
            _in_floats(w, pi, mu, sigma, fallback=pi)
        ),
        "Include the mixing coefficients.": lambda w, pi, mu, sigma: _by_decimals(
            w, pi**0, mu, sigma
        ),
        "A Gaussian's density has a factor 1/σ.": lambda w, pi, mu, sigma: _by_decimals(
            w, pi * sigma, mu, sigma
        ),
    },
)
