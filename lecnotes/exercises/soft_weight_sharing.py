"""The checkers for responsibilities, a step of soft sharing, and the best shared values."""

from decimal import Decimal
from typing import Any

import numpy as np

from lecnotes.exercises._draws import Case, Rng, has_clear_least, normals, shares, size, spaced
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


def _draw_responsibilities(rng: Rng) -> Case | None:
    """Some weights are hundreds of widths from every mean, and clearly nearest to one."""
    K = size(rng)
    w, pi, mu, sigma = rng.uniform(-2, 2), shares(rng, K), spaced(rng, K), rng.uniform(0.3, 1, K)
    if rng.random() < 0.6:
        return w, pi, mu, sigma
    return (w, pi, mu, sigma / 200) if has_clear_least(abs(w - mu) / sigma) else None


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
    draw=_draw_responsibilities,
)


def _by_complex_steps(
    w: np.ndarray,
    dE: np.ndarray,
    pi: np.ndarray,
    mu: np.ndarray,
    sigma: np.ndarray,
    lam: float,
    eta: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The step, with Ω differentiated numerically by a tiny imaginary nudge."""

    def omega(both: np.ndarray) -> complex:
        z = np.subtract.outer(both[: len(w)], both[len(w) :]) / sigma
        return -np.log(np.exp(-(z**2) / 2) @ (pi / sigma)).sum()

    both = np.append(w, mu)
    slopes = np.array([omega(both + 1e-20j * nudge).imag / 1e-20 for nudge in np.eye(len(both))])
    return w - eta * (dE + lam * slopes[: len(w)]), mu - eta * lam * slopes[len(w) :]


def _means_scaled(factor: float, *case: Any) -> tuple[np.ndarray, np.ndarray]:
    w, mu = _by_complex_steps(*case)
    return w, case[3] + factor * (mu - case[3])


def _one_after_the_other(*case: Any) -> tuple[np.ndarray, np.ndarray]:
    w = _by_complex_steps(*case)[0]
    return w, _by_complex_steps(w, *case[1:])[1]


_rng = np.random.default_rng(9)


def _draw_sharing_step(rng: Rng) -> Case:
    W, K = size(rng, 3, 7), size(rng, 2, 4)
    mixture = shares(rng, K), spaced(rng, K), rng.uniform(0.3, 0.8, K)
    return *rng.normal(0, 0.6, (2, W)), *mixture, rng.uniform(0.1, 0.5), rng.uniform(0.05, 0.2)


check_sharing_step = Checker(
    [
        (*_rng.normal(0.3, 0.6, (2, W)), *np.array(mixture), 0.2, 0.1)
        for W, mixture in [
            (3, [[0.7, 0.3], [0.0, 1.0], [0.4, 0.6]]),
            (5, [[0.2, 0.5, 0.3], [-1.0, 0.1, 0.8], [0.5, 0.3, 0.7]]),
        ]
    ],
    _by_complex_steps,
    hint=[
        "Make a table of w − μ with a row for each weight, and a table of responsibilities.",
        "Each row of responsibilities sums to one. A spring's force is λγ(w − μ)/σ².",
        "Sum the forces along rows for the weights, and with the other sign down columns for μ.",
    ],
    mistakes={
        "λ multiplies the means' derivatives too.": lambda *case: _means_scaled(1 / case[5], *case),
        "A mean moves towards its weights. Check the sign.": lambda *case: _means_scaled(-1, *case),
        "Sum over the weights, rather than averaging.": (
            lambda *case: _means_scaled(1 / len(case[0]), *case)
        ),
        "Find both gradients before you move the weights.": _one_after_the_other,
        "The weights feel the data too: add dE.": (
            lambda w, dE, *rest: _by_complex_steps(w, 0 * dE, *rest)
        ),
        "Include the mixing coefficients in the responsibilities.": (
            lambda w, dE, pi, *rest: _by_complex_steps(w, dE, pi**0, *rest)
        ),
    },
    draw=_draw_sharing_step,
)


def _groups(w: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
    """Which weights lie nearest to each value."""
    return [abs(w - v) == abs(np.subtract.outer(values, w)).min(0) for v in values]


def _by_turns(w: np.ndarray, values: np.ndarray, X: np.ndarray, t: np.ndarray) -> np.ndarray:
    """Fit each value in turn to what the others leave unexplained, until nothing changes."""
    sums = np.array([X[:, group].sum(1) for group in _groups(w, values)])
    best = values.copy()
    for _ in range(200):
        for k, column in enumerate(sums):
            best[k] += column @ (t - best @ sums) / (column @ column)
    return best


def _draw_best_values(rng: Rng) -> Case | None:
    """Every group has a weight, and no weight is near the border between two."""
    K, N = size(rng, 2, 4), size(rng, 15, 25)
    groups = rng.permutation(np.append(np.arange(K), rng.integers(K, size=size(rng))))
    values, (X, t) = spaced(rng, K), normals(rng, (N, len(groups)), N)
    w = values[groups] + rng.uniform(-0.12, 0.12, len(groups))
    return (w, values, X, t) if np.linalg.cond(X @ np.eye(K)[groups]) < 4 else None


check_best_values = Checker(
    [
        (np.array(w), np.array(values), _rng.normal(size=(12, len(w))), _rng.normal(size=12))
        for w, values in [
            ([0.1, 0.9, -0.2, 1.3], [0.0, 1.0]),
            ([0.4, -0.8, 0.1, 0.7, -0.1, 0.5], [0.6, -1.0, 0.0]),
        ]
    ],
    _by_turns,
    hint=[
        "Write out X @ w when w = (a, b, a, b), and collect the terms in a and in b.",
        "Each value multiplies the sum of its group's columns of X.",
        "Build the (N, K) matrix of those sums, and give it to np.linalg.lstsq.",
    ],
    mistakes={
        "Those are the groups' means. Fit the predictions, not the weights.": (
            lambda w, values, X, t: np.array([w[group].mean() for group in _groups(w, values)])
        ),
        "Add up a group's columns, rather than averaging them.": (
            lambda w, values, X, t: _by_turns(w, values, X, t) * np.sum(_groups(w, values), axis=1)
        ),
        "Fit the targets t, not the old model's predictions.": (
            lambda w, values, X, t: _by_turns(w, values, X, X @ w)
        ),
    },
    draw=_draw_best_values,
)
