"""Forward and backward passes written out, which spare a small net the cost of autograd.

The cases lie on the last axis, so that narrow layers still fill the vector units. Each error
function takes outputs a and targets t in standard units, and each target's ``scale``. It returns
the error in the caller's units, and the slopes by a of the error that training minimises.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from lecnotes.models.arrays import cast


def _product(A: Tensor, B: Tensor) -> Tensor:
    """AB. A column times a row is quicker by broadcasting."""
    return A * B if A.shape[-1] == 1 else A @ B


def forward(weights: Sequence[Tensor], biases: Sequence[Tensor], x: Tensor) -> list[Tensor]:
    """The activities of every layer of one tanh net, or of a batch, from x to the outputs.

    It finds tanh a as 2σ(2a) − 1, which is quicker, and out by no more than the rounding of a
    number near 1.
    """
    activities, minus_one = [x], x.new_full((), -1)
    for W, b in zip(weights[:-1], biases[:-1], strict=True):
        h = _product(W + W, activities[-1]).add_(b.unsqueeze(-1), alpha=2).sigmoid_()
        activities.append(torch.add(minus_one, h, alpha=2, out=None if h.requires_grad else h))
    return [*activities, _product(weights[-1], activities[-1]).add_(biases[-1].unsqueeze(-1))]


def backward(
    weights: Sequence[Tensor], activities: Sequence[Tensor], delta: Tensor
) -> list[Tensor]:
    """The gradients of the weights and then of the biases, from the slopes at the outputs."""
    by_weights, by_biases = [], []
    for layer in reversed(range(len(weights))):
        h = activities[layer]
        by_weights.append(delta @ h.mT)
        by_biases.append(delta.sum(-1))
        if layer:
            delta, through_tanh = _product(weights[layer].mT, delta), torch.ops.aten.tanh_backward
            in_place = {} if delta.requires_grad else {"grad_input": delta}
            delta = through_tanh(delta, h, **in_place)
    return by_weights[::-1] + by_biases[::-1]


def squared_slopes(a: Tensor, t: Tensor, scale: np.ndarray | None) -> tuple[float, Tensor]:
    """For ``squared_error``."""
    miss, N = a - t, a.shape[-1]
    own = miss if scale is None else miss * cast(scale[:, None], miss)
    return float((own * own).sum()) / N, miss.mul_(2 / N)


def mixture_slopes(
    a: Tensor, t: Tensor, scale: np.ndarray | None, K: int, floor: float
) -> tuple[float, Tensor]:
    """For the ``negative_log_likelihood`` of the mixture that ``three_heads`` reads from a."""
    *members, outputs, N = a.shape
    L, rows = t.shape[-2], (*members, K, -1, N)
    logits, mu, a_sigma = a.split_with_sizes([K, K * L, outputs - K - K * L], -2)
    above_floor = a_sigma.exp().view(rows)
    sigma = above_floor + floor
    z = (mu.view(rows) - t.unsqueeze(-3)).div_(sigma)
    pi, log_total = _shares(logits)
    gamma, log_joint = _shares(logits - torch.addcmul(sigma.log(), z, z, value=0.5).sum(-2))
    constant = L * math.log(2 * math.pi) / 2 + (0 if scale is None else sum(map(math.log, scale)))
    error = float(log_total.sub_(log_joint).sum()) / N + math.prod(members) * constant

    pull = gamma.unsqueeze(-2) * z
    by_log_sigma = torch.addcmul(gamma.unsqueeze(-2), pull, z, value=-1).sum_to_size(sigma.shape)
    by_mu, by_a_sigma = pull.div_(sigma), by_log_sigma.mul_(above_floor.div_(sigma))
    slopes = [pi.sub_(gamma), by_mu.flatten(-3, -2), by_a_sigma.flatten(-3, -2)]
    return error, torch.cat(slopes, -2).mul_(1 / N)


def _shares(a: Tensor) -> tuple[Tensor, Tensor]:
    """softmax(a) and ln Σ eᵃ over the components, from one set of exponentials."""
    shares = a.softmax(-2)
    return shares, a.amax(-2).sub_(shares.amax(-2).log_())
