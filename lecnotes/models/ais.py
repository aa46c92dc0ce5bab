"""Annealed importance sampling (Neal 2001) for the partition function Z of an RBM.

The path runs from independent pixels at β = 0, whose Z is known, to the RBM at β = 1:

    p_β(v, h) ∝ exp((1 − β) a₀·v − β ℰ(v, h)).

``ais`` walks it forwards, and tends to flatter a model. ``reverse_ais`` walks it backwards from
the pictures to be scored, and tends to do the opposite.

>>> rbm = RBM(W=[[2.0], [2.0]], a=[0.0, 0.0], b=[-2.0])  # ln Z is 2.60
>>> round(ais(rbm, [[0, 0], [1, 1]]).log_z, 1)
2.6
>>> round(float(reverse_ais(rbm, [[0, 0], [1, 1]], [[1, 1]] * 100).mean()), 1)
2.6
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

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


def walk(
    rbm: RBM,
    a0: Array,
    v: Array,
    betas: Sequence[float],
    progress: Progress = iter,
) -> Array:
    """The log weights of chains that go from the rows of v along betas."""
    W, a, b = rbm.W, rbm.a, rbm.b
    log_weight = zeros(len(v), like=a)
    for s in progress(range(1, len(betas))):
        before, beta = betas[s - 1], betas[s]
        # The weight gains ln fₛ(v) − ln fₛ₋₁(v), with h summed out.
        z = v @ W + b
        gain = softplus(beta * z) - softplus(before * z)
        log_weight += (beta - before) * (v @ (a - a0)) + gain.sum(1)
        # One Gibbs step that leaves pₛ unchanged.
        h = bernoulli(sigmoid(beta * z))
        v = bernoulli(sigmoid((1 - beta) * a0 + beta * (h @ W.T + a)))
    return log_weight


def anneal(
    rbm: RBM,
    a0: Array,
    S: int,
    chains: int,
    progress: Progress = iter,
    knots: Sequence[float] = (),
) -> Array:
    """Each chain's estimate of ln Z, after S stages from the biases a₀."""
    v = bernoulli(sigmoid(a0 + zeros((chains, len(a0)), like=a0)))
    return _log_z0(rbm, a0) + walk(rbm, a0, v, _betas(S, knots), progress)


def ais(
    rbm: RBM,
    data: Any,
    *,
    steps: int = 1000,
    chains: int = 100,
    knots: Sequence[float] = (),
    progress: Progress = iter,
    seed: int = 0,
) -> Estimate:
    """Estimate ln Z in ``steps`` steps of β, from independent pixels fitted to ``data``.

    The ``knots`` cut the path into stretches, which get equal shares of the steps. With
    ``knots=[0.9]``, half of them lie above β = 0.9, where a trained machine mixes slowly.
    """
    if steps < 1 or chains < 2:
        raise ValueError(f"AIS needs at least 1 step and 2 chains, not {steps} and {chains}.")
    rbm, a0 = _ends(rbm, data, steps, chains)
    with seeded(seed), skipping_zeros(rbm.W):
        return Estimate(_in_double(anneal(rbm, a0, steps, chains, progress, knots)))


def reverse_ais(
    rbm: RBM,
    data: Any,
    v: Any,
    *,
    steps: int = 1000,
    knots: Sequence[float] = (),
    progress: Progress = iter,
    seed: int = 0,
) -> Array:
    """An estimate of ln Z from each binary row of ``v``, by walking the path of ``ais`` backwards.

    With such an estimate Ẑ, exp(−F(v)) / Ẑ is unbiased for the chance that a forward chain ends
    at v (Burda et al. 2015). So −F(v) − ln Ẑ is on average below the log of that chance, which
    tends to ln p(v) as the steps grow. The mean of ln Ẑ is sure to be at least ln Z only if the
    rows are exact samples of the RBM.
    """
    v = rbm.as_visible(v)
    if (v != v.round()).any():
        raise ValueError("v must hold only 0 and 1. Draw binary pixels with bernoulli.")
    rbm, a0 = _ends(rbm, data, steps, len(v))
    # A forward chain ends with a Gibbs step at β = 1, so a backward chain begins with one.
    betas = [1.0, *reversed(_betas(steps, knots))]
    with seeded(seed), skipping_zeros(rbm.W):
        return _in_double(_log_z0(rbm, a0) - walk(rbm, a0, rbm.as_visible(v), betas, progress))


def _ends(rbm: RBM, data: Any, steps: int, chains: int) -> tuple[RBM, Array]:
    """The two ends of the path: the RBM, and the biases a₀."""
    at_least(1, steps=steps, chains=chains)
    if rbm.classes:
        raise ValueError("AIS is written for RBMs without label units.")
    rbm = rbm.to(kind_of(rbm.W).dtype)  # half precision could not hold the sum of the gains
    room_for_states(chains, max(rbm.W.shape), rbm.W)
    return rbm, matching_biases(rbm.as_visible(data))


def _betas(steps: int, knots: Sequence[float]) -> list[float]:
    corners = [0, *knots, 1]
    if not (np.diff(corners) > 0).all():
        raise ValueError(f"knots must rise, and lie between 0 and 1, not {knots}.")
    places = np.linspace(0, len(corners) - 1, steps + 1)
    return np.interp(places, range(len(corners)), corners).tolist()


def _log_z0(rbm: RBM, a0: Array) -> Array:
    return len(rbm.b) * math.log(2) + softplus(a0).sum()


def _in_double(runs: Array) -> Array:
    return copy_as(runs.cpu() if is_tensor(runs) else runs, library(runs).float64)
