"""What goes with dropout: listing its nets, sampling them, and the max-norm constraint.

>>> from lecnotes.models.network import mlp
>>> net = mlp([2, 4, 3], keep=0.5)
>>> outputs, chance = all_thinned(net, [[0.5, -1.0]])
>>> outputs.shape, chance.sum().item()
(torch.Size([16, 1, 3]), 1.0)
"""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from lecnotes.models.entry import entry
from lecnotes.models.inputs import at_least, positive, room_for
from lecnotes.models.network import Dropout, inputs_for, linear_layers, members_of
from lecnotes.models.runtime import seeded

_ADVICE = "Use fewer cases or fewer thinned nets."


def _listable(units: int, keep: float) -> None:
    if not 1 <= units <= 20:
        raise ValueError(f"Masks are listed for 1 to 20 units, not {units}. Sample them instead.")
    if not 0 < keep <= 1:
        raise ValueError(f"keep must be above 0 and at most 1, not {keep}.")


def _thinnable(net: nn.Sequential, x: Any) -> dict[str, Any]:
    """The net with its own dropout off, since the masks are applied from outside."""
    if members_of(net):
        raise ValueError("net must be a single net, made without members.")
    if not isinstance(net, nn.Sequential) or not any(isinstance(m, Dropout) for m in net):
        raise ValueError("net has no dropout. Make it with mlp(..., keep=...).")
    x = inputs_for(net, x)
    if x.ndim != 2:
        raise ValueError(f"x must have one row for each case, not shape {tuple(x.shape)}.")
    room_for("A layer", len(x) * _widest(net), _ADVICE, x.itemsize)
    training = any(layer.training for layer in net.modules())
    return {"net": copy.deepcopy(net).eval() if training else net, "x": x}


def _widest(net: nn.Sequential) -> int:
    return max(max(layer.weight.shape) for layer in linear_layers(net))


def _few_enough(net: nn.Sequential, x: Any) -> dict[str, Any]:
    ready, count = _thinnable(net, x), 1
    for i, layer in enumerate(net):
        if isinstance(layer, Dropout):
            units = linear_layers(net[i:])[0].in_features
            _listable(units, layer.keep)
            count *= 2**units
    room_for("The nets", count * len(ready["x"]) * _widest(net), _ADVICE)
    return ready


def _samples(net: nn.Sequential, x: Any, samples: int) -> dict[str, Any]:
    ready = _thinnable(net, x)
    at_least(1, samples=samples)
    room_for("The samples", samples * len(ready["x"]) * len(linear_layers(net)[-1].bias), _ADVICE)
    return ready


@entry(_listable)
def all_masks(units: int, keep: float) -> tuple[Tensor, Tensor]:
    """Every way to keep (1) or drop (0) H units, (2^H, H), and its chance."""
    bits = torch.arange(2**units)[:, None] >> torch.arange(units) & 1
    masks = torch.ones(units, dtype=torch.float64) * bits  # n in binary
    kept = masks.sum(1)
    return masks, keep**kept * (1 - keep) ** (units - kept)


@entry(_few_enough, lambda result: (result[0], result[1].to(result[0])))
@torch.no_grad()
def all_thinned(net: nn.Sequential, x: Tensor) -> tuple[Tensor, Tensor]:
    """The outputs (M, N, K) of all M thinned nets, and their chances (M,)."""
    h, chance = x[None], torch.ones(1)
    for layer in net:
        h = layer(h)
        if isinstance(layer, Dropout):  # each net branches, once for each mask
            masks, odds = all_masks(h.shape[-1], layer.keep)
            kept = masks[:, None] == 1
            h = (h[:, None] * kept / layer.keep).flatten(0, 1)
            chance = torch.outer(chance, odds).flatten()
    return h, chance


@entry(_samples)
@torch.no_grad()
def sample_thinned(
    net: nn.Sequential,
    x: Tensor,
    samples: int,
    seed: int = 0,
) -> Tensor:
    """Monte Carlo dropout: the outputs (samples, N, K) of random thinned nets.

    All cases go through the same net, so each sample is one function of x.
    """
    outputs = []
    with seeded(seed):
        for _ in range(samples):
            h = x
            for layer in net:
                h = layer(h)
                if isinstance(layer, Dropout):
                    h = h * (torch.rand_like(h[0]) < layer.keep) / layer.keep
            outputs.append(h)
    return torch.stack(outputs)


@entry(lambda limit: positive(limit=limit))
@torch.no_grad()
def max_norm(net: nn.Module, limit: float) -> None:
    """Shrink each unit's incoming weights to a length of at most ``limit``."""
    for layer in linear_layers(net):
        length = layer.weight.norm(dim=-1, keepdim=True)
        layer.weight *= (limit / length).clamp(max=1)
