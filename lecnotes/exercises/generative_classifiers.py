"""The checkers for Bayes' rule, and for the classifiers that are built on it."""

import numpy as np

from lecnotes.exercises._draws import Case, Rng, bowl, normals, shares, size
from lecnotes.teaching import Checker


def _by_probing(mu_1: np.ndarray, mu_2: np.ndarray, prior: float) -> tuple[np.ndarray, float]:
    probes = np.vstack([np.zeros(len(mu_1)), np.eye(len(mu_1))])
    first, second = (np.where(probes, mu, 1 - mu).prod(axis=1) for mu in (mu_1, mu_2))
    a = np.log(prior * first / ((1 - prior) * second))
    return a[1:] - a[0], a[0]


def _draw_naive_weights(rng: Rng) -> Case:
    return *rng.uniform(0.05, 0.95, (2, size(rng, 2, 6))), rng.uniform(0.1, 0.9)


check_naive_weights = Checker(
    [
        (np.array([0.8, 0.3]), np.array([0.4, 0.5]), 0.5),
        (np.array([0.9, 0.2, 0.6]), np.array([0.1, 0.7, 0.6]), 0.25),
    ],
    _by_probing,
    hint=[
        "Take the logarithm of each class's product of Bernoullis, and subtract.",
        "b is the log-odds when every feature is 0; wⱼ is the change when xⱼ turns to 1.",
        "A yes adds ln(μ₁/μ₂) to the prior's log-odds, and a no adds ln((1 − μ₁)/(1 − μ₂)).",
    ],
    mistakes={
        "The bias must include the log-odds of the prior.": lambda m1, m2, prior: _by_probing(
            m1, m2, 0.5
        ),
        "A no is evidence too: keep the factors 1 − μ.": lambda m1, m2, prior: (
            np.log(m1 / m2),
            np.log(prior / (1 - prior)),
        ),
        "That is the log-odds of class 2. Put class 1 on top.": lambda m1, m2, prior: _by_probing(
            m2, m1, 1 - prior
        ),
    },
    draw=_draw_naive_weights,
)


def _draw_rare_posterior(rng: Rng) -> Case:
    return 10 ** rng.uniform(-3, -0.2), rng.uniform(0.5, 0.99), rng.uniform(0.01, 0.4)


check_rare_posterior = Checker(
    [(0.001, 0.99, 0.02), (0.6, 0.8, 0.2), (0.25, 0.5, 0.1)],
    [99 / 2097, 48 / 56, 125 / 200],
    hint=[
        "What share of all birds are rare and marked? What share are of another kind and marked?",
        "The other birds have the prior 1 − prior. Divide the first share by the sum of the two.",
    ],
    mistakes={
        "Multiply each likelihood by its prior.": lambda p, rare, other: rare / (rare + other),
        "Divide by the share of all birds that have the mark.": lambda p, rare, other: p * rare,
        "The other birds have a prior too, 1 − prior.": (
            lambda p, rare, other: p * rare / (p * rare + other)
        ),
        "That is the odds. The sum underneath must include the rare birds.": (
            lambda p, rare, other: p * rare / ((1 - p) * other)
        ),
    },
    draw=_draw_rare_posterior,
    reference=lambda p, rare, other: 1 / (1 + (1 / p - 1) * other / rare),
)


def _pooled(x_1: np.ndarray, x_2: np.ndarray, ddof: int = 0) -> np.ndarray:
    scatter = (len(x_1) - 1) * np.cov(x_1.T) + (len(x_2) - 1) * np.cov(x_2.T)
    return scatter / (len(x_1) + len(x_2) - ddof)


def _by_distances(
    x_1: np.ndarray, x_2: np.ndarray, Sigma: np.ndarray, prior: bool = True
) -> tuple[np.ndarray, float]:
    """Read w and b from the log-odds at the origin, and one step along each axis."""
    probes = np.vstack([np.zeros(len(Sigma)), np.eye(len(Sigma))])
    offsets = (probes - x.mean(0) for x in (x_1, x_2))
    first, second = (np.sum(d @ np.linalg.inv(Sigma) * d, axis=1) for d in offsets)
    a = (second - first) / 2 + prior * np.log(len(x_1) / len(x_2))
    return a[1:] - a[0], a[0]


_rng = np.random.default_rng(2)


def _draw_gaussian_weights(rng: Rng) -> Case | None:
    D = size(rng, 2, 4)
    x_1, x_2 = (rng.normal(mean, 1, (size(rng, 5, 12), D)) for mean in normals(rng, D, D))
    return (x_1, x_2) if np.linalg.cond(_pooled(x_1, x_2)) < 20 else None


check_gaussian_weights = Checker(
    [
        (np.array([[0.0, 0], [2, 1], [1, 2], [3, 3]]), np.array([[4.0, 0], [6, 1]])),
        (_rng.normal(1, 1, (5, 3)), _rng.normal(0, 2, (8, 3))),
    ],
    lambda a, b: _by_distances(a, b, _pooled(a, b)),
    hint=[
        "Find each class's mean, and subtract it from that class's cases.",
        "Stack all those offsets in one array d. The shared covariance is d.T @ d / len(d).",
        "np.linalg.solve(Sigma, mu_1 - mu_2) gives w. The priors are in the ratio of the counts.",
    ],
    mistakes={
        "The bias must include the log of the ratio of the priors.": (
            lambda a, b: _by_distances(a, b, _pooled(a, b), prior=False)
        ),
        "Weight each class's covariance by its number of cases.": lambda a, b: _by_distances(
            a, b, (np.cov(a.T, ddof=0) + np.cov(b.T, ddof=0)) / 2
        ),
        "Measure each case from its own class's mean, not from the mean of all.": (
            lambda a, b: _by_distances(a, b, np.cov(np.vstack([a, b]).T, ddof=0))
        ),
        "Maximum likelihood divides by N, but np.cov divides by N − 1.": lambda a, b: _by_distances(
            a, b, np.average([np.cov(a.T), np.cov(b.T)], 0, [len(a), len(b)])
        ),
        "Maximum likelihood divides by N, not by N − 2.": (
            lambda a, b: _by_distances(a, b, _pooled(a, b, ddof=2))
        ),
        "That is the log-odds of class 2. Put class 1 on top.": (
            lambda a, b: _by_distances(b, a, _pooled(a, b))
        ),
    },
    draw=_draw_gaussian_weights,
)


def _posterior(d: np.ndarray, Sigma: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Bayes' rule, from the offset to each class's mean."""
    distances = np.einsum("ki,kij,kj->k", d, np.linalg.inv(Sigma), d)
    joint = prior * np.exp(-distances / 2) / np.sqrt(np.linalg.det(Sigma))
    return joint / joint.sum()


def _by_vagueness(
    x: np.ndarray, mu: np.ndarray, Sigma: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """A missing measurement is one made with enormous noise."""
    return _posterior(np.nan_to_num(x) - mu, Sigma + np.diag(1e12 * np.isnan(x)), prior)


def _without_determinants(
    x: np.ndarray, mu: np.ndarray, Sigma: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    seen = ~np.isnan(x)
    return _by_vagueness(x, mu, Sigma, prior * np.linalg.det(Sigma[:, seen][:, :, seen]) ** 0.5)


_ROOTS, _MEANS = _rng.normal(size=(3, 3, 5)) / 2, _rng.normal(size=(3, 3))
_MODEL = _MEANS, _ROOTS @ _ROOTS.transpose(0, 2, 1), np.array([0.5, 0.2, 0.3])


def _draw_posterior_with_gaps(rng: Rng) -> Case:
    """At least one measurement is left."""
    K, D = size(rng, 2, 4), size(rng, 3, 5)
    x, mu = normals(rng, D, (K, D))
    x[rng.permutation(D)[: size(rng, 0, D - 1)]] = np.nan
    return x, mu, np.array([bowl(rng, D) for _ in range(K)]), shares(rng, K)


check_posterior_with_gaps = Checker(
    [(np.array(x), *_MODEL) for x in ([0.5, np.nan, -0.3], [np.nan, 0.4, np.nan], [0.2, 0.1, 0.6])],
    _by_vagueness,
    hint=[
        "seen = ~np.isnan(x) marks the measurements that you have.",
        "For class k, keep (x - mu[k])[seen] and Sigma[k][seen][:, seen].",
        "Put those into the Gaussian's density, multiply by the prior, and divide by the sum.",
    ],
    mistakes={
        "A missing measurement is not a measurement of zero. Leave it out.": (
            lambda x, mu, Sigma, prior: _posterior(np.nan_to_num(x) - mu, Sigma, prior)
        ),
        "Filling a gap with the class's mean invents evidence. Leave it out.": (
            lambda x, mu, Sigma, prior: _posterior(np.nan_to_num(x - mu), Sigma, prior)
        ),
        "Multiply each likelihood by its prior.": (
            lambda x, mu, Sigma, prior: _by_vagueness(x, mu, Sigma, np.ones(len(prior)))
        ),
        "The determinants differ between classes, so they do not cancel.": _without_determinants,
    },
    draw=_draw_posterior_with_gaps,
)
