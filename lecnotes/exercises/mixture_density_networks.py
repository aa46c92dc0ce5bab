"""The checker for the loss of a Gaussian mixture, which must survive an outlier."""

from typing import Any

import numpy as np

from lecnotes.teaching import Checker

_ROOT = np.sqrt(2 * np.pi)


def _log_joint(pi: np.ndarray, mu: np.ndarray, sigma: np.ndarray, t: float) -> np.ndarray:
    return np.log(pi / (sigma * _ROOT)) - ((t - mu) / sigma) ** 2 / 2


def _by_adding_densities(pi: np.ndarray, mu: np.ndarray, sigma: np.ndarray, t: float) -> float:
    with np.errstate(divide="ignore"):
        return -np.log(np.sum(pi * np.exp(-(((t - mu) / sigma) ** 2) / 2) / (sigma * _ROOT)))


def _log_density(*case: Any) -> float:
    return np.logaddexp.reduce(_log_joint(*case))


_THREE = np.array([0.5, 0.3, 0.2]), np.array([1.0, 0.0, 0.6]), np.array([0.1, 0.5, 0.3])
_TWINS = np.array([0.4, 0.6]), np.array([-1.0, 1.0]), np.array([0.025, 0.025])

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
        "For each component, find ℓ = ln(pi) − ln(sigma) − ½ ln 2π − ½ ((t − mu)/sigma)².",
        "With m the largest ℓ, the log density is m + ln Σ exp(ℓ − m).",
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
)
