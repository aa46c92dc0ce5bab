"""The checkers for Laplace's error bars, effective parameters, KL and the ELBO."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lecnotes.exercises._draws import Case, Rng, normals, shares, size, sizes, symmetric
from lecnotes.teaching import Checker


def _by_covariance(H: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """The share of the prior's variance that the data remove, along each principal axis."""
    identity = np.eye(len(H))
    removed = identity - alpha * np.linalg.inv(alpha * identity + beta * H)
    return np.linalg.svd(removed, compute_uv=False)


def _without_beta(H: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    return _by_covariance(H, alpha, 1)


def _diagonal(H: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    return _by_covariance(H * np.eye(len(H)), alpha, beta)


def _rising(H: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    return _by_covariance(H, alpha, beta)[::-1]


def _draw_effective(rng: Rng) -> Case:
    return symmetric(rng, 10 ** rng.uniform(-2, 1, size(rng))), *rng.uniform(0.3, 4, 2).tolist()


check_effective = Checker(
    [
        (np.array([[2.0, 1.999], [1.999, 2.0]]), 0.5, 4.0),
        (np.diag([1.0, 9.0, 0.01]), 2.0, 3.0),
        (np.array([[1.0, 0.5, 0.0], [0.5, 4.0, -1.0], [0.0, -1.0, 0.5]]), 3.0, 0.7),
    ],
    _by_covariance,
    hint=[
        "Look for the sum that defines γ, and for what its κᵢ are.",
        "np.linalg.eigvalsh gives the eigenvalues of a symmetric matrix, smallest first.",
        "Each eigenvalue κ of H gives the term βκ / (α + βκ).",
    ],
    mistakes={
        "Multiply each eigenvalue by β.": _without_beta,
        "Use the eigenvalues, not the diagonal.": _diagonal,
        "Put the largest term first.": _rising,
    },
    draw=_draw_effective,
)


def _extra_loss(q: np.ndarray, p: np.ndarray) -> float:
    """The log loss of p on draws from q, less that of q itself. Here 0⁰ is 1."""
    return math.log(np.prod(q**q)) - math.log(np.prod(p**q))


def _draw_kl_divergence(rng: Rng) -> Case:
    K = size(rng, 3, 7)
    q = shares(rng, K) * (rng.permutation(K) >= size(rng, 0, 1))
    return q / q.sum(), shares(rng, K)


check_kl_divergence = Checker(
    [
        (np.array([0.5, 0.5]), np.array([0.8, 0.2])),
        (np.array([0.1, 0.6, 0.3]), np.array([0.5, 0.25, 0.25])),
        (np.array([0.0, 0.25, 0.75]), np.array([0.4, 0.4, 0.2])),
    ],
    _extra_loss,
    hint=[
        "An average under q is a sum, with each term multiplied by its q.",
        "Sum q ln(q/p), over the entries where q > 0.",
    ],
    mistakes={
        "That is KL(p ‖ q). Average under q.": (
            lambda q, p: _extra_loss(p, q) if q.all() else math.inf
        ),
        "The ratio is q/p, so that the answer is never negative.": lambda q, p: -_extra_loss(q, p),
        "Use natural logarithms.": lambda q, p: _extra_loss(q, p) / math.log(2),
        "Add the terms up. q has already averaged them.": lambda q, p: _extra_loss(q, p) / len(q),
    },
    draw=_draw_kl_divergence,
)


def _slopes(f: Callable[[np.ndarray], Any], at: np.ndarray) -> np.ndarray:
    """Central differences, with a row for each entry of ``at``."""
    return np.array([(f(at + step) - f(at - step)) / 2e-6 for step in 1e-6 * np.eye(len(at))])


def _epistemic(w: np.ndarray, x: np.ndarray, new: float, alpha: float, beta: float) -> float:
    """The linearised outputs are jointly Gaussian, so condition the new one on the targets."""
    J = _slopes(lambda v: v[1] * np.tanh(v[0] * np.append(x, new)), w)
    K = J.T @ J / alpha
    return K[-1, -1] - K[-1, :-1] @ np.linalg.solve(K[:-1, :-1] + np.eye(len(x)) / beta, K[-1, :-1])


def _draw_predictive_variance(rng: Rng) -> Case:
    w, x = rng.uniform(-2, 2, 2), rng.uniform(-1.5, 1.5, size(rng, 2, 7))
    return w, x, rng.uniform(-3, 3), rng.uniform(0.3, 2), rng.uniform(2, 25)


check_predictive_variance = Checker(
    [
        (np.array([0.8, 1.3]), np.array([-1.0, 0.5, 1.0]), 3.0, 1.0, 25.0),
        (np.array([-0.5, 2.0]), np.array([0.2, 0.4]), -1.5, 0.3, 4.0),
    ],
    lambda *given: 1 / given[-1] + _epistemic(*given),
    hint=[
        "With h = tanh(w₁x), the derivatives of y are w₂x(1 − h²) and h.",
        "A is αI plus β times the sum of jjᵀ over the training inputs.",
        "Find j at x_new, and return 1/β + j @ np.linalg.solve(A, j).",
    ],
    mistakes={
        "That is the epistemic variance alone. Add the noise.": _epistemic,
        "Return the variance, not the standard deviation.": (
            lambda w, x, new, alpha, beta: (1 / beta + _epistemic(w, x, new, alpha, beta)) ** 0.5
        ),
        "Multiply H by β.": (
            lambda w, x, new, alpha, beta: 1 / beta + _epistemic(w, x, new, alpha, 1)
        ),
        "H is a sum over the cases, not a mean.": (
            lambda w, x, new, alpha, beta: 1 / beta + _epistemic(w, x, new, alpha, beta / len(x))
        ),
    },
    draw=_draw_predictive_variance,
)


def _by_differences(*given: Any, fit: float = 1, prior: float = 1) -> tuple[np.ndarray, np.ndarray]:
    """The slopes of the ELBO, with its two terms multiplied by ``fit`` and ``prior``."""
    mu, s, xi, Phi, t, alpha, beta = given

    def elbo(mu: np.ndarray, s: np.ndarray) -> float:
        misfit = np.mean([np.sum((Phi @ (mu + s * row) - t) ** 2) for row in xi])
        kl = np.sum(alpha * (mu**2 + s**2) - 1 - np.log(alpha * s**2)) / 2
        return -fit * beta / 2 * misfit - prior * kl

    return _slopes(lambda v: elbo(v, s), mu), _slopes(lambda v: elbo(mu, v), s)


_rng = np.random.default_rng(16)


def _draw_elbo_gradient(rng: Rng) -> Case:
    W, draws, N = sizes(rng, 3)
    mu, xi, Phi, t = normals(rng, W, (draws, W), (N, W), N)
    return mu, rng.uniform(0.2, 0.8, W), xi, Phi, t, rng.uniform(0.5, 2), rng.uniform(1, 4)


check_elbo_gradient = Checker(
    [
        (
            _rng.normal(size=W),
            _rng.uniform(0.2, 0.8, W),
            *(_rng.normal(size=shape) for shape in [(draws, W), (N, W), (N,)]),
            alpha,
            beta,
        )
        for W, draws, N, alpha, beta in [(2, 3, 4, 2.0, 4.0), (3, 2, 5, 0.5, 1.5)]
    ],
    _by_differences,
    hint=[
        "For each draw w = mu + s * xi, the log-likelihood's gradient by w is βΦᵀ(t − Φw).",
        "By the chain rule, that reaches mu as it is, and s multiplied by xi. Average the draws.",
        "The KL's derivatives are αμ and αs − 1/s. Subtract them.",
    ],
    mistakes={
        "The ELBO also has the KL from the prior.": lambda *g: _by_differences(*g, prior=0),
        "Subtract the KL. Do not add it.": lambda *g: _by_differences(*g, prior=-1),
        "That is the gradient of minus the ELBO.": lambda *g: _by_differences(*g, fit=-1, prior=-1),
        "Take the mean over the draws, not the sum.": lambda *g: _by_differences(*g, fit=len(g[2])),
        "Sum over the cases. Do not take their mean.": (
            lambda *g: _by_differences(*g, fit=1 / len(g[4]))
        ),
    },
    draw=_draw_elbo_gradient,
)
