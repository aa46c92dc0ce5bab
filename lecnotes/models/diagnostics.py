"""Whether Markov chains can be trusted. Draws have shape (chains, draws, quantities).

>>> draws = np.random.default_rng(0).normal(size=(4, 1000))
>>> round(float(r_hat(draws)), 2), round(float(r_hat(draws + [[0], [0], [0], [3]])), 1)
(1.0, 1.7)
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lecnotes.models.arrays import Array, is_tensor, library
from lecnotes.models.inputs import as_tensor, kind_of, to_numpy


def r_hat(draws: Any) -> Array:
    """The spread over all chains as a multiple of that within one: near 1 if they agree."""
    return _for_each_quantity(_r_hat, draws)


def effective_sample_size(draws: Any) -> Array:
    """How many independent draws would estimate each quantity's mean as well as these do."""
    return _for_each_quantity(_effective_sample_size, draws)


def _for_each_quantity(statistic: Callable[[np.ndarray], np.ndarray], draws: Any) -> Array:
    """The statistic in float64, a few quantities at a time, as a tensor if ``draws`` is one."""
    draws = as_tensor(draws, "draws", kind_of(draws))
    if draws.ndim < 2 or draws.shape[1] < 4:
        raise ValueError(f"draws needs shape (chains, 4 or more, …), not {tuple(draws.shape)}.")
    chains, length = draws.shape[:2]
    columns, size = draws.reshape(chains, length, -1), max(1, 2**21 // (chains * length))
    parts = (to_numpy(columns[:, :, i : i + size]) for i in range(0, columns.shape[2], size))
    found = np.concat([statistic(_halves(part)) for part in parts]).reshape(draws.shape[2:])
    return library(draws).as_tensor(found, device=draws.device) if is_tensor(draws) else found[()]


def _halves(draws: np.ndarray) -> np.ndarray:
    """Each chain cut in two, so that a chain that is still drifting disagrees with itself."""
    half = draws.shape[1] // 2
    halves = np.concat([draws[:, :half], draws[:, -half:]]) - draws[0, 0]
    reach = abs(halves).max((0, 1))
    if not reach.all():
        raise ValueError("A quantity has the same value in every draw, so it tells us nothing.")
    return halves / reach  # so that no square overflows


def _variances(halves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The variance within a chain, and an estimate of the variance over all chains."""
    within, between = halves.var(1, ddof=1).mean(0), halves.mean(1).var(0, ddof=1)
    return within, (1 - 1 / halves.shape[1]) * within + between


def _r_hat(halves: np.ndarray) -> np.ndarray:
    within, overall = _variances(halves)
    with np.errstate(divide="ignore"):  # chains frozen in different places never agree
        return np.sqrt(overall / within)


def _effective_sample_size(halves: np.ndarray) -> np.ndarray:
    chains, length = halves.shape[:2]
    within, overall = _variances(halves)
    spectrum = np.fft.rfft(halves - halves.mean(1, keepdims=True), 2 * length, axis=1)
    covariance = np.fft.irfft((abs(spectrum) ** 2).mean(0), axis=0)[:length] / (length - 1)
    rho = 1 - (within - covariance) / overall  # the correlation at lags 0, 1, 2, …
    # Geyer's rule: sums of neighbouring lags are positive and falling, until noise takes over.
    pairs = np.minimum.accumulate(rho[:-1:2] + rho[1::2]).clip(min=0)
    # Chains that overshoot can beat independent draws, but the estimate is then unstable.
    return chains * length / (2 * pairs.sum(0) - 1).clip(min=1 / 3)
