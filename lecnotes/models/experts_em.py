"""A mixture of polynomial experts on one input, fitted without gradients, in numpy alone.

The gate is Bayes' rule for one Gaussian over x for each expert (Xu, Jordan and Hinton, 1995). So
every update is a weighted mean or a weighted least-squares fit, and a few rounds are enough.

>>> x = np.linspace(-1, 1, 40)
>>> here = fit_by_em(x, np.sign(x), experts=2)([-0.5, 0.5])
>>> here.pi.argmax(-1), here.mu[0, :, 0].round(1)
(array([0, 1]), array([-1.,  1.]))
"""

from dataclasses import dataclass
from inspect import unwrap
from typing import Any

import numpy as np

from lecnotes.models.arrays import logsumexp, softmax
from lecnotes.models.inputs import NUMPY, as_matrix, at_least, not_negative, room_for, same_length
from lecnotes.models.mixture import Mixture
from lecnotes.models.units import Units, units_of

_FLOOR = 0.02
"""The least width, as a share of the spread of x or of t."""
_log_joint = unwrap(Mixture.log_joint)


@dataclass(frozen=True)
class LocalExperts:
    """Experts from left to right. Call it on inputs (N,) to get their ``Mixture`` over t.

    Its ``pi`` (N, M) holds the gate's weights, and its ``mu`` (N, M, 1) the experts' outputs.
    """

    gate: Mixture
    w: np.ndarray
    log_sigma: float
    x_units: Units
    t_units: Units

    def __call__(self, x: Any) -> Mixture:
        x = self.x_units.standardise(as_matrix(x, "x", NUMPY, 1))
        y = (np.vander(x[:, 0], self.w.shape[1]) @ self.w.T)[..., None]
        standard = Mixture(_log_joint(self.gate, x), y, np.full_like(y, self.log_sigma))
        return standard.in_units(self.t_units)


def _log_width(variance: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(variance, _FLOOR**2)) / 2


def fit_by_em(
    x: Any, t: Any, experts: int, degree: int = 2, rounds: int = 5, starts: int = 12, seed: int = 0
) -> LocalExperts:
    """The likeliest of ``starts`` fits to inputs (N,) and targets (N,), after ``rounds`` of EM.

    Each start cuts the cases into runs along x. A round fits each expert to the cases, weighted by
    its responsibilities, and then works those out afresh. The experts share one learned width σ.
    """
    at_least(1, experts=experts, rounds=rounds, starts=starts)
    not_negative(degree=degree)
    x, t = as_matrix(x, "x", NUMPY, 1), as_matrix(t, "t", NUMPY, 1)
    same_length(x=x, t=t)
    room_for("The fits", starts * experts * (len(x) + degree) * (degree + 2), "Use fewer starts.")
    x_units, t_units = units_of(x), units_of(t)
    x, t = x_units.standardise(x), t_units.standardise(t)[:, 0]
    X = np.vander(x[:, 0], degree + 1)
    ridge = 1e-6 * np.eye(degree + 1)  # for an expert with fewer cases than weights

    shifts = np.random.default_rng(seed).uniform(-0.7, 0.7, (starts, experts - 1))
    shifts[0] = 0
    cuts = (np.arange(1, experts) + shifts) * len(x) / experts
    owner = (x.argsort(0).argsort(0) >= cuts[:, None]).sum(-1)
    gamma = owner[:, None] == np.arange(experts)[:, None]  # (starts, experts, N)

    for _ in range(rounds):
        gamma = gamma + 1e-12
        weighted = gamma[:, :, None] * X.T
        w = np.linalg.solve(weighted @ X + ridge, weighted @ t[:, None])[..., 0]
        squares = (t - w @ X.T) ** 2
        log_sigma = _log_width((gamma * squares).sum((1, 2), keepdims=True) / len(x))
        count = gamma.sum(-1, keepdims=True)
        centre = gamma @ x / count
        spread = _log_width(gamma @ x**2 / count - centre**2)
        gate = Mixture(np.log(count).mT, centre[:, None], spread[:, None])
        joint = _log_joint(gate, x).mT - squares / (2 * np.exp(2 * log_sigma)) - log_sigma
        gamma = softmax(np.ascontiguousarray(joint), 1)

    best = logsumexp(joint, 1).sum(-1).argmax()
    chosen = best, centre[best, :, 0].argsort()
    gate = Mixture(np.log(count[chosen][:, 0]), centre[chosen], spread[chosen])
    return LocalExperts(gate, w[chosen], log_sigma[best].item(), x_units, t_units)
