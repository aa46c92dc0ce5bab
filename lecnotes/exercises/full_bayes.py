"""The checkers for predictions that average over a posterior."""

import math
from statistics import NormalDist

import numpy as np

from lecnotes.exercises._draws import Case, Rng, bowl, shares, size
from lecnotes.teaching import Checker


def _by_each_net(p: np.ndarray, y: np.ndarray, t: float, beta: float) -> float:
    nets = [NormalDist(output, beta**-0.5) for output in y]
    return -math.log(sum(share * net.pdf(t) for share, net in zip(p, nets, strict=True)))


def _mean_loss(p: np.ndarray, y: np.ndarray, t: float, beta: float) -> float:
    return float(p @ [_by_each_net(np.ones(1), output, t, beta) for output in y[:, None]])


def _mean_output(p: np.ndarray, y: np.ndarray, t: float, beta: float) -> float:
    return _by_each_net(np.ones(1), np.array([p @ y]), t, beta)


def _equal_votes(p: np.ndarray, y: np.ndarray, t: float, beta: float) -> float:
    return _by_each_net(np.full(len(p), 1 / len(p)), y, t, beta)


def _unnormalised(p: np.ndarray, y: np.ndarray, t: float, beta: float) -> float:
    return _by_each_net(p, y, t, beta) + math.log(beta / math.tau) / 2


def _draw_mixture_loss(rng: Rng) -> Case:
    M = size(rng)
    y = rng.uniform(-1.5, 1.5, M)
    return shares(rng, M), y, float(y[0] + rng.uniform(-0.4, 0.4)), rng.uniform(1, 25)


check_mixture_loss = Checker(
    [
        (np.array([0.25, 0.75]), np.array([0.0, 1.0]), 0.2, 4.0),
        (np.array([0.5, 0.2, 0.3]), np.array([-1.0, 0.5, 2.0]), 1.5, 25.0),
        (np.array([0.9, 0.1]), np.array([1.0, 1.2]), 1.05, 100.0),
    ],
    _by_each_net,
    hint=[
        "Each net predicts a Gaussian around its output. How do the nets' predictions combine?",
        "A net gives the target the density √(β/2π) exp(−β(t − y)²/2).",
        "Weight each net's density by its p, add them up, and take −ln of the sum.",
    ],
    mistakes={
        "Average the densities, not their logarithms.": _mean_loss,
        "Average the densities, not the outputs.": _mean_output,
        "Each net votes in proportion to its probability p.": _equal_votes,
        "A density needs its normalising factor, √(β/2π).": _unnormalised,
    },
    draw=_draw_mixture_loss,
)


def _by_ratio(theta: np.ndarray, prior: np.ndarray, k: int, N: int) -> float:
    """The chance of these tosses and one more head, over the chance of these tosses."""
    chances = [prior @ (theta**heads * (1 - theta) ** (N - k)) for heads in (k + 1, k)]
    return chances[0] / chances[1]


def _draw_next_toss(rng: Rng) -> Case:
    coins, N = size(rng), size(rng, 1, 8)
    return rng.uniform(0.1, 0.9, coins), shares(rng, coins), size(rng, 0, N), N


check_next_toss = Checker(
    [
        (np.array([0.5, 1.0]), np.array([0.5, 0.5]), 1, 1),
        (np.array([0.2, 0.5, 0.9]), np.array([0.1, 0.7, 0.2]), 3, 5),
        (np.array([0.3, 0.6]), np.array([0.25, 0.75]), 0, 2),
    ],
    _by_ratio,
    hint=[
        "A coin gives these tosses the probability θᵏ(1 − θ)ᴺ⁻ᵏ.",
        "Multiply that by the prior, and divide by the sum to get the posterior.",
        "The answer is the mean of θ under the posterior.",
    ],
    mistakes={
        "That is the MAP coin. Average over all the coins.": (
            lambda theta, prior, k, N: theta[np.argmax(prior * theta**k * (1 - theta) ** (N - k))]
        ),
        "Scale the posterior to sum to one.": (
            lambda theta, prior, k, N: prior @ (theta ** (k + 1) * (1 - theta) ** (N - k))
        ),
        "Some coins are more common than others, so multiply by the prior.": (
            lambda theta, prior, k, N: _by_ratio(theta, np.ones_like(prior), k, N)
        ),
        "The N − k tails are part of the likelihood too.": (
            lambda theta, prior, k, N: _by_ratio(theta, prior, k, k)
        ),
    },
    draw=_draw_next_toss,
)


def _moments(
    w: np.ndarray, x: np.ndarray, t: np.ndarray, x_new: float, alpha: float, beta: float
) -> np.ndarray:
    """The mean and the variance of the output, from Bayes' rule applied one case at a time."""
    p = np.exp(-alpha * w**2 / 2).prod(1)
    for x_n, t_n in zip(x, t, strict=True):
        p = p * np.exp(-beta * (w[:, 1] * np.tanh(w[:, 0] * x_n) - t_n) ** 2 / 2)
        p = p / p.sum()
    y = w[:, 1] * np.tanh(w[:, 0] * x_new)
    return np.array([p @ y, p @ y**2 - (p @ y) ** 2])


def _with_noise(moments: np.ndarray, beta: float) -> tuple[float, float]:
    return moments[0], moments[1] + 1 / beta


_GRID = np.array([(u, v) for u in (0.5, 1.0, 2.0) for v in (0.5, 1.0, 1.5)])
_MANY = np.linspace(-1, 1, 40)


def _draw_grid_prediction(rng: Rng) -> Case:
    """Some have many noisy cases, and so energies in the thousands."""
    us, vs = rng.uniform(0.3, 2, size(rng)), rng.uniform(0.3, 1.5, size(rng))
    N, noise, beta = (40, 2.5, 16.0) if rng.random() < 0.3 else (size(rng), 0.3, rng.uniform(1, 25))
    x = rng.uniform(-1, 1, N)
    t = 0.8 * x + noise * rng.choice([-1, 1], N)
    w = np.array([(u, v) for u in us for v in vs])
    return w, x, t, rng.uniform(-3, 3), rng.uniform(0.3, 2), beta


check_grid_prediction = Checker(
    [
        (_GRID, np.array([-1.0, 0.5]), np.array([-0.7, 0.5]), 2.0, 1.0, 4.0),
        (_GRID, np.array([0.2, 0.4, 1.0]), np.array([0.1, 0.5, 0.6]), -3.0, 0.3, 25.0),
        (_GRID, _MANY, 0.8 * _MANY + 3 * np.cos(40 * _MANY), 1.5, 2.0, 16.0),
    ],
    lambda *given: _with_noise(_moments(*given), given[-1]),
    hint=[
        "Make an array (nets, cases) of residuals, and from it one energy U for each net.",
        "Subtract the lowest energy before you take exp(−U), then scale p to sum to one.",
        "With y each net's output at x_new, the mean is Σpy, and the variance 1/β + Σp(y − mean)².",
    ],
    mistakes={
        "That is the epistemic variance alone. Add the noise.": (
            lambda w, x, t, new, alpha, beta: tuple(_moments(w, x, t, new, alpha, beta))
        ),
        "That is the noise alone. Add the variance of the nets' outputs.": (
            lambda w, x, t, new, alpha, beta: (_moments(w, x, t, new, alpha, beta)[0], 1 / beta)
        ),
        "The energy needs the prior's term, α‖w‖²/2.": (
            lambda w, x, t, new, alpha, beta: _with_noise(_moments(w, x, t, new, 0, beta), beta)
        ),
        "The energy sums over the cases. It does not take their mean.": (
            lambda w, x, t, new, alpha, beta: _with_noise(
                _moments(w, x, t, new, alpha, beta / len(x)), beta
            )
        ),
        "Both terms of the energy have a factor ½.": (
            lambda w, x, t, new, alpha, beta: _with_noise(
                _moments(w, x, t, new, 2 * alpha, 2 * beta), beta
            )
        ),
    },
    draw=_draw_grid_prediction,
)


def _by_conditioning(
    m: np.ndarray, covariance: np.ndarray, phi: np.ndarray, t: float, beta: float
) -> tuple[np.ndarray, np.ndarray]:
    """The weights and the target are jointly Gaussian, so regress the weights on the target."""
    shared = covariance @ phi
    gain = shared / (1 / beta + phi @ shared)
    return m + gain * (t - phi @ m), covariance - np.outer(gain, shared)


def _draw_add_case(rng: Rng) -> Case:
    W = size(rng)
    return rng.normal(size=W), bowl(rng, W), rng.normal(size=W), rng.normal(), rng.uniform(0.5, 5)


check_add_case = Checker(
    [
        (np.array([0.5, -1.0]), np.array([[1.0, 0.3], [0.3, 0.5]]), np.array([1.0, 2.0]), 0.4, 4.0),
        (np.array([1.0, 0.0, 2.0]), np.diag([0.2, 1.0, 3.0]), np.array([1.0, -1.0, 0.5]), 1.0, 0.5),
    ],
    _by_conditioning,
    hint=[
        "Work with the precision A, the inverse of the covariance.",
        "The new case adds βφφᵀ to A. np.outer(phi, phi) is φφᵀ.",
        "The new precision times the new mean equals Am + βtφ, with the old A and m.",
    ],
    mistakes={
        "The prior's mean is now m, not zero.": lambda m, *rest: _by_conditioning(0 * m, *rest),
        "The new case counts in proportion to β.": (
            lambda *given: _by_conditioning(given[0], given[1], given[2], given[3], beta=1)
        ),
        "Return the covariance, not the precision.": (
            lambda *given: (_by_conditioning(*given)[0], np.linalg.inv(_by_conditioning(*given)[1]))
        ),
    },
    draw=_draw_add_case,
)
