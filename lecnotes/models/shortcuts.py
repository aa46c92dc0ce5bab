"""A quicker ``training_step``, by the passes of ``by_hand``, for the two plainest kinds of work.

They are a batch of tanh nets under ``squared_error``, and an MDN under its likelihood. Any other
layer or loss, a hook or a frozen weight leaves the work to autograd.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from lecnotes.models.by_hand import backward, forward, mixture_slopes, squared_slopes
from lecnotes.models.losses import squared_error
from lecnotes.models.mdn import negative_log_likelihood
from lecnotes.models.mdn_net import MDN
from lecnotes.models.network import BatchedLinear, members_of
from lecnotes.models.objective import Loss
from lecnotes.models.scaling import output_units, to_standard

Step = Callable[[Tensor, Tensor, Optimizer], float]
"""Takes a step on some of the cases, and returns the error before it, in the caller's units."""


def shortcut(net: nn.Module, loss: Loss, x: Tensor, t: Tensor) -> Step | None:
    """The quicker step for ``net`` on the data x and t, if there is one."""
    slopes: Callable[..., tuple[float, Tensor]]
    if loss is negative_log_likelihood and type(net) is MDN and (layers := _linear(net.net)):
        last, targets = net, net.targets
        slopes = partial(mixture_slopes, K=net.components, floor=net.floor)
    elif loss is squared_error and members_of(net) and (layers := _linear(net)):
        last, targets, slopes = layers[-1], layers[-1].bias.shape[-1], squared_slopes
    else:
        return None
    weights, biases = [m.weight for m in layers], [m.bias for m in layers]
    if (
        t.shape != (*x.shape[:-1], targets)
        or x.shape[:-2] not in ((), weights[0].shape[:-2])
        or x.requires_grad
        or t.requires_grad
        or torch.is_autocast_enabled(x.device.type)
        or _hooks(net) != ("input_units" in layers[0]._modules) + ("output_units" in last._modules)
        or not all(map(_is_plain, weights + biases))
    ):
        return None
    units = output_units(net)

    def step(x: Tensor, t: Tensor, optimizer: Optimizer) -> float:
        optimizer.zero_grad()
        with torch.no_grad():
            *activities, a = forward(weights, biases, to_standard(layers[0], x).mT)
            t, scale = (units.standardise(t), units.scale) if units else (t, None)
            error, delta = slopes(a.to(t.dtype), t.mT.contiguous(), scale)
            gradients = backward(weights, activities, delta.to(a.dtype))
            for p, gradient in zip(weights + biases, gradients, strict=True):
                p.grad = gradient.contiguous() if p.grad is None else p.grad.add_(gradient)
        optimizer.step()
        return error

    return step


def _linear(net: nn.Module) -> list[Any]:
    """The linear layers of ``net``, if it has only those, all of one kind, and tanh between."""
    parts: list[Any] = list(net) if type(net) is nn.Sequential else []
    plain = (
        len(parts) % 2
        and all(type(m) is nn.Tanh for m in parts[1::2])
        and all(type(m) in (nn.Linear, BatchedLinear) and m.bias is not None for m in parts[::2])
        and len({m.weight.shape[:-2] for m in parts[::2]}) == 1
    )
    return parts[::2] if plain else []


def _hooks(net: nn.Module) -> int:
    """How many hooks the layers have. Units take one for the inputs and one for the outputs."""
    return sum(
        len(m._forward_pre_hooks | m._forward_hooks | m._backward_pre_hooks | m._backward_hooks)
        for m in net.modules()
    )


def _is_plain(p: Tensor) -> bool:
    hooked = p._backward_hooks or p._post_accumulate_grad_hooks
    return p.requires_grad and p.is_leaf and not hooked and p.is_contiguous() and p.itemsize >= 4
