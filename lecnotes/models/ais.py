"""Annealed importance sampling (Neal 2001) for the partition function Z of an RBM.

The path runs from independent pixels at β = 0, whose Z is known, to the RBM at β = 1:

    p_β(v, h) ∝ exp((1 − β) a₀·v − β ℰ(v, h)).

>>> rbm = RBM(W=[[2.0], [2.0]], a=[0.0, 0.0], b=[-2.0])  # ln Z is 2.60
>>> round(ais(rbm, [[0, 0], [1, 1]]).log_z, 1)
2.6
"""

import math
from dataclasses import dataclass
from typing import Any

from lecnotes.models.arrays import (
    Array,
    exp,
    is_tensor,
    library,
    logsumexp,
    sigmoid,
    softmax,
    softplus,
    zeros,
)
from lecnotes.models.inputs import at_least, kind_of, to_numpy
from lecnotes.models.rbm import RBM
from lecnotes.models.runtime import Progress, seeded
from lecnotes.models.stochastic import (
    bernoulli,
    copy_as,
    matching_biases,
    room_for_states,
    skipping_zeros,
)


@dataclass
class Estimate:
    """Each chain's own estimate of ln Z, as ``runs`` (chains,), and what they say together."""

    runs: Array

    @property
    def log_z(self) -> float:
        """The log of the mean estimate of Z. That mean is unbiased, so its log tends to be low."""
        return float(logsumexp(to_numpy(self.runs))) - math.log(len(self.runs))

    @property
    def error(self) -> float:
        """The standard error of ``log_z``. It cannot reveal a mode that no chain has found."""
        return float(exp(to_numpy(self.runs) - self.log_z).std(ddof=1)) / math.sqrt(len(self.runs))

    @property
    def effective_chains(self) -> float:
        """How many equally weighted chains these are worth. Distrust an estimate with few."""
        return float(1 / (softmax(to_numpy(self.runs)) ** 2).sum())


def anneal(
    rbm: RBM,
    a0: Array,
    S: int,
    chains: int,
    progress: Progress = iter,
) -> Array:
    """Each chain's estimate of ln Z, after S stages from the biases a₀."""
    W, a, b = rbm.W, rbm.a, rbm.b
    log_z0 = len(b) * math.log(2) + softplus(a0).sum()
    v = bernoulli(sigmoid(a0 + zeros((chains, len(a)), like=a)))
    log_weight = zeros(chains, like=a)
    for s in progress(range(1, S + 1)):
        before, beta = (s - 1) / S, s / S
        # The weight gains ln fₛ(v) − ln fₛ₋₁(v), with h summed out.
        z = v @ W + b
        gain = softplus(beta * z) - softplus(before * z)
        log_weight += (beta - before) * v @ (a - a0) + gain.sum(1)
        # One Gibbs step that leaves pₛ unchanged.
        h = bernoulli(sigmoid(beta * z))
        v = bernoulli(sigmoid((1 - beta) * a0 + beta * (h @ W.T + a)))
    return log_z0 + log_weight


def ais(
    rbm: RBM,
    data: Any,
    *,
    steps: int = 1000,
    chains: int = 100,
    progress: Progress = iter,
    seed: int = 0,
) -> Estimate:
    """Estimate ln Z in ``steps`` even steps of β, from independent pixels fitted to ``data``."""
    if steps < 1 or chains < 2:
        raise ValueError(f"AIS needs at least 1 step and 2 chains, not {steps} and {chains}.")
    at_least(1, steps=steps, chains=chains)
    if rbm.classes:
        raise ValueError("AIS is written for RBMs without label units.")
    rbm = rbm.to(kind_of(rbm.W).dtype)  # half precision could not hold the sum of the gains
    room_for_states(chains, max(rbm.W.shape), rbm.W)
    a0 = matching_biases(rbm.as_visible(data))
    with seeded(seed), skipping_zeros(rbm.W):
        runs = anneal(rbm, a0, steps, chains, progress)
    return Estimate(copy_as(runs.cpu() if is_tensor(runs) else runs, library(runs).float64))
