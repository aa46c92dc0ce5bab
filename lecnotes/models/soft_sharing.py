"""Soft weight sharing: a mixture of Gaussians as the prior on weights, learned with them.

>>> from lecnotes.models.network import mlp
>>> net, prior = mlp([2, 4, 1]), WeightPrior(components=3, floor=0.05)
>>> losses = train_with_sharing(net, prior, [[0, 1], [1, 0]], [1, -1], 0.01, epochs=100)
>>> len(all_weights(quantise(net, [-1, 0, 1])).unique()) <= 3
True
"""

import copy
import math
from typing import Any

import torch
from torch import Tensor, nn

from lecnotes.models.entry import entry
from lecnotes.models.inputs import as_tensor
from lecnotes.models.losses import squared_error
from lecnotes.models.mixture import Mixture
from lecnotes.models.network import linear_layers
from lecnotes.models.training import train


def all_weights(net: nn.Module) -> Tensor:
    """The weights without the biases: (W,), or (M, W) for a batch of nets."""
    return torch.cat([m.weight.flatten(-2) for m in linear_layers(net)], -1)


def _per_member(values: Any, name: str, mu: Tensor) -> Tensor:
    values = as_tensor(values, name, mu)
    if values.min() < 0 or values.shape not in ((), mu.shape[:-1]):
        raise ValueError(f"{name} must be a number of at least 0, or one for each member.")
    return values


def _weights(self: "WeightPrior", w: Any) -> dict[str, Tensor]:
    w = as_tensor(w, "w", self.mu)
    if w.shape[:-1] != self.mu.shape[:-1]:
        raise ValueError(
            f"Weights of shape {tuple(w.shape)} do not suit a prior of shape "
            f"{tuple(self.mu.shape)}. Give the net and the prior the same members."
        )
    return {"w": w}


def sharing_penalty(w: Tensor, p: Mixture) -> Tensor:
    """Ω = −Σⱼ ln p(wⱼ)."""
    return -p.log_density(w).sum(-1)


class WeightPrior(nn.Module):
    """p(w) = Σₖ πₖ N(w | μₖ, σₖ²), with π = softmax(logits) and σ² = floor² + exp(log_var).

    The means start evenly spread from ``-reach`` to ``reach``, each component about as wide as
    the gap to the next. With ``members``, each net of a batch has a mixture of its own, and
    may have its own ``floor``.
    """

    floor: Tensor

    def __init__(
        self, components: int, floor: Any, *, reach: float = 0.6, members: int | None = None
    ) -> None:
        super().__init__()
        if components < 2 or (members is not None and members < 1):
            raise ValueError(f"Need 2+ components and 1+ members, not {components} and {members}.")
        if not 0 < reach < math.inf:
            raise ValueError(f"reach must be positive and finite, not {reach}.")
        shape = (members, components) if members else (components,)
        gap = 2 * reach / (components - 1)
        self.logits = nn.Parameter(torch.zeros(shape))
        self.mu = nn.Parameter(torch.linspace(-reach, reach, components).expand(shape).clone())
        self.log_var = nn.Parameter(torch.full(shape, math.log(gap**2)))
        self.register_buffer("floor", _per_member(floor, "floor", self.mu)[..., None])

    @property
    def sigma(self) -> Tensor:
        """The components' widths."""
        return (self.floor**2 + self.log_var.exp()).sqrt()

    def mixture(self) -> Mixture:
        """One density for all W weights, as values of shape (W, 1)."""
        mu, sigma = self.mu[..., None, :, None], self.sigma[..., None, :, None]
        return Mixture(self.logits[..., None, :], mu, sigma.log())

    @entry(_weights)
    def penalty(self, w: Tensor) -> Tensor:
        """Ω = −Σⱼ ln p(wⱼ) for weights (W,), or one for each row of (M, W)."""
        return sharing_penalty(w[..., None], self.mixture())


@entry(lambda prior, strength: {"strength": _per_member(strength, "strength", prior.mu)})
def train_with_sharing(
    net: nn.Module,
    prior: WeightPrior,
    x: Any,
    t: Any,
    strength: Any,
    **options: Any,
) -> list[float]:
    """Minimise E + λΩ over the net and the prior, with λ the ``strength``.

    E is half the mean squared error, and ``options`` go to ``train``.
    """

    def penalty(_: Tensor) -> Tensor:
        omega = prior.penalty(all_weights(net))
        return 2 * (strength * omega).sum()  # as squared_error is 2E

    def adam(weights: Any, lr: float) -> torch.optim.Optimizer:
        both = [*weights, *prior.parameters()]
        return torch.optim.Adam(both, lr=lr, fused=True)  # fused is quicker

    options |= {"penalty": penalty, "optimizer": adam}
    return train(net, squared_error, x, t, **options)


def nearest_value(w: Tensor, values: Tensor) -> Tensor:
    """Each weight moved to the nearest of the allowed values."""
    distance = (w[..., :, None] - values[..., None, :]).abs()
    return values.gather(-1, distance.argmin(-1))


@torch.no_grad()
def quantise(net: nn.Module, values: Any) -> nn.Module:
    """A copy of ``net`` with each weight moved to the nearest of ``values``, (K,) or (M, K)."""
    net = copy.deepcopy(net)
    for layer in linear_layers(net):
        w = layer.weight.flatten(-2)
        allowed = as_tensor(values, "values", w)
        if allowed.ndim != w.ndim or allowed.shape[:-1] != w.shape[:-1]:
            raise ValueError(f"values needs one row for each net, not {tuple(allowed.shape)}.")
        pieces = w.split(max(1, 2**22 // allowed.numel()), -1)
        rounded = torch.cat([nearest_value(piece, allowed) for piece in pieces], -1)
        layer.weight.copy_(rounded.view_as(layer.weight))
    return net
