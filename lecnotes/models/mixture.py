"""The one Gaussian-mixture density, computed in log space, on numpy arrays or tensors.

>>> two = Mixture(logits=[0, 0], mu=[[-1], [1]], log_sigma=[[0], [0]])
>>> two.responsibilities([0.0, 1.0]).round(2)
array([[0.5 , 0.5 ],
       [0.12, 0.88]])
>>> two.sample(1000).shape
(1000, 1)
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from lecnotes.models.arrays import (
    Array,
    cast,
    exp,
    is_tensor,
    log,
    log_softmax,
    logsumexp,
    softmax,
    take_along,
)
from lecnotes.models.entry import entry
from lecnotes.models.inputs import as_tensor, at_least, kind_of, room_for
from lecnotes.models.losses import as_outputs
from lecnotes.models.tables import numbers
from lecnotes.models.units import Units


def _targets(self: "Mixture", t: Any) -> dict[str, Array]:
    """One target for each mixture, or any number if there is only one mixture."""
    mu = self.mu
    t = cast(as_outputs(t, "t", mu), mu)
    if t.shape[-1] != mu.shape[-1]:
        raise ValueError(f"t must have shape (cases, {mu.shape[-1]}), not {tuple(t.shape)}.")
    cases = mu.shape[-3] if mu.ndim > 2 else 1
    if cases not in (1, t.shape[-2]):
        raise ValueError(f"There are mixtures for {cases} cases, but {t.shape[-2]} targets.")
    size = max(math.prod(t.shape) * mu.shape[-2], t.shape[-2] // cases * math.prod(mu.shape))
    room_for("The densities", size, "Use fewer cases.", mu.itemsize)
    return {"t": t}


@dataclass(frozen=True)
class Mixture:
    """p(t) = Σₖ πₖ N(t | μₖ, σₖ²), with π = softmax(logits) and σ = exp(log_sigma).

    For K components in L dimensions, ``logits`` is (K,) and ``mu`` is (K, L). ``log_sigma`` is
    (K, 1) for isotropic components or (K, L) for diagonal ones. A leading axis of N on all three
    gives each case a mixture of its own, and an axis of M before that serves a batch of nets.
    """

    logits: Array
    mu: Array
    log_sigma: Array

    def __post_init__(self) -> None:
        if not all(is_tensor(v) and v.is_floating_point() for v in vars(self).values()):
            like = kind_of(self.mu, self.logits, self.log_sigma)
            for name, values in list(vars(self).items()):
                if name != "logits":
                    values = as_tensor(values, name, like)
                elif not is_tensor(values):
                    values = numbers(values, name)  # a logit of −∞ is a share of 0
                object.__setattr__(self, name, cast(values, like))
        logits, mu, log_sigma = (tuple(v.shape) for v in (self.logits, self.mu, self.log_sigma))
        if not logits or mu[:-1] != logits or log_sigma not in (mu, (*logits, 1)):
            raise ValueError(
                "logits, mu and log_sigma must have shapes (…, K), (…, K, L) and (…, K, 1 or L), "
                f"not {logits}, {mu} and {log_sigma}."
            )

    @property
    def pi(self) -> Array:
        """The components' shares πₖ, with the shape of ``logits``."""
        return softmax(self.logits)

    @property
    def sigma(self) -> Array:
        """The components' widths σₖ, with the shape of ``log_sigma``."""
        return exp(self.log_sigma)

    @entry(_targets)
    def log_joint(self, t: Array) -> Array:
        """ln πₖ + ln N(t | μₖ, σₖ²) for targets (N, L), with shape (N, K)."""
        z = (t[..., None, :] - self.mu) / exp(self.log_sigma)
        log_normal = -0.5 * z**2 - self.log_sigma - math.log(2 * math.pi) / 2
        return log_softmax(self.logits) + log_normal.sum(-1)

    def log_density(self, t: Array) -> Array:
        """ln p(t), with shape (N,)."""
        return logsumexp(self.log_joint(t))

    def responsibilities(self, t: Array) -> Array:
        """γₖ, the probability that component k produced t, (N, K)."""
        return softmax(self.log_joint(t))

    def sample(self, count: int = 1, seed: int = 0) -> Array:
        """``count`` draws from each mixture: (count, L), or (count, N, L) for N cases."""
        at_least(1, count=count)
        room_for("The draws", count * math.prod(self.mu.shape), "Draw fewer.", self.mu.itemsize)
        *cases, _, L = self.mu.shape
        rng = np.random.default_rng(seed)
        u = cast(rng.random((count, *cases, 1)), self.logits)
        z = cast(rng.normal(size=(count, *cases, L)), self.mu)
        k = (u >= self.pi.cumsum(-1)[..., :-1]).sum(-1)[..., None, None]
        mu, sigma = (take_along(v[None], k, -2)[..., 0, :] for v in (self.mu, self.sigma))
        return mu + sigma * z

    def in_units(self, units: Units) -> "Mixture":
        """The same mixture over ``units.restore(t)``."""
        units = units.for_components
        mu = units.restore(self.mu)
        return Mixture(cast(self.logits, mu), mu, self.log_sigma + cast(log(units.scale), mu))
