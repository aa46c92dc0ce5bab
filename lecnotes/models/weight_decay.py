"""Gaussian priors on groups of weights: weight decay and automatic relevance determination.

A layer's strength λ is a number, or an array with the axes of its weights: (1, D) gives each input
a strength of its own, and (M, 1, 1) each member of a batch of nets.

>>> from lecnotes.models.network import mlp
>>> net = mlp([1, 1])
>>> losses = train_with_decay(net, [-1, 1], [-1, 1], strengths=[1.0], epochs=500)
>>> round(net[0].weight.item(), 2)
0.5
"""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from lecnotes.models.arrays import Array
from lecnotes.models.entry import entry
from lecnotes.models.inputs import as_tensor, positive
from lecnotes.models.losses import squared_error
from lecnotes.models.network import linear_layers
from lecnotes.models.training import train


def _strengths(net: nn.Module, strengths: Any) -> dict[str, list[Tensor]]:
    layers = linear_layers(net)
    if not hasattr(strengths, "__len__") or len(strengths) != len(layers):
        raise ValueError(f"strengths needs {len(layers)} entries, one for each layer of weights.")
    return {"strengths": list(map(_strength, strengths, (layer.weight for layer in layers)))}


def _strength(lam: Any, w: Tensor) -> Tensor:
    lam = as_tensor(lam, "A strength", w)
    fits = lam.ndim == w.ndim and all(n in (1, m) for n, m in zip(lam.shape, w.shape, strict=True))
    if lam.numel() > 1 and not fits:
        raise ValueError(
            f"A strength has shape {tuple(lam.shape)}, but its layer's weights have shape "
            f"{tuple(w.shape)}. Give it the same axes, with length 1 where it is shared."
        )
    if lam.min() < 0:
        raise ValueError(f"A strength cannot be negative, but one is {float(lam.min()):g}.")
    return lam


@entry(_strengths)
def decay_penalty(net: nn.Module, strengths: Sequence[Any]) -> Array:
    """½ Σ λ w², with one λ for each layer. Biases are left free."""
    pairs = zip(strengths, linear_layers(net), strict=True)
    return sum((lam * layer.weight**2).sum() for lam, layer in pairs) / 2


@entry(_strengths)
def train_with_decay(
    net: nn.Module, x: Any, t: Any, strengths: Sequence[Any], **options: Any
) -> list[float]:
    """Minimise E + ½ Σ λ w², with E half the mean squared error.

    ``options`` go to ``train``.
    """

    def penalty(_: Tensor) -> Tensor:
        return 2 * decay_penalty(net, strengths)  # as squared_error is 2E

    return train(net, squared_error, x, t, penalty=penalty, **options)


@entry(lambda epsilon: positive(epsilon=epsilon))
def input_precisions(net: nn.Module, epsilon: float = 0.01) -> Tensor:
    """α = H / (‖w‖² + ε) for the H weights that leave each input: (1, D)."""
    w = linear_layers(net)[0].weight.detach()
    H = w.shape[-2]
    return H / ((w**2).sum(-2, keepdim=True) + epsilon)
