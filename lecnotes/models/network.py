"""The one network builder, for a single net or for many that run as one batched computation.

>>> nets = mlp([3, 16, 2], members=10)
>>> predict(nets, [[0.1, 0.2, 0.3]]).shape
torch.Size([10, 1, 2])
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lecnotes.models import inputs
from lecnotes.models.backprop import NumpyNet
from lecnotes.models.columns import columns_of, first_layer, input_width, keep_columns
from lecnotes.models.inputs import as_matrix, as_rows, at_least, room_for, same_length, to_numpy
from lecnotes.models.numpy_models import NumpyMLP
from lecnotes.models.runtime import seeded
from lecnotes.models.scaling import (
    Standardised,
    adopt_units,
    await_units,
    input_units,
    output_units,
    precision,
    without_dropout,
)

_UNITS: dict[type, str] = {nn.Tanh: "tanh", nn.Sigmoid: "sigmoid", nn.ReLU: "relu"}
_evaluate = torch.no_grad()(without_dropout)


class Dropout(nn.Module):
    """Inverted dropout: in training, keep each unit with probability ``keep`` and rescale."""

    def __init__(self, keep: float) -> None:
        super().__init__()
        if not 0 < keep <= 1:
            raise ValueError(f"keep must be above 0 and at most 1, not {keep}.")
        self.keep = keep

    def forward(self, h: Tensor) -> Tensor:
        if not self.training:
            return h
        mask = torch.rand_like(h) < self.keep  # true with probability keep
        return h * (mask / self.keep)


class BatchedLinear(nn.Module):
    """M separate linear layers in one product: (N, D) or (M, N, D) to (M, N, H)."""

    def __init__(self, members: int, in_features: int, out_features: int) -> None:
        super().__init__()
        self.members, self.in_features = members, in_features
        bound = in_features**-0.5  # as nn.Linear starts
        self.weight = nn.Parameter(torch.empty(members, out_features, in_features))
        self.bias = nn.Parameter(torch.empty(members, out_features))
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -bound, bound)

    def forward(self, x: Tensor) -> Tensor:
        # With the cases on the last axis in memory, narrow layers still fill the vector units.
        columns = x.expand(self.members, -1, -1).mT
        bias = self.bias[:, :, None]
        # With one input or one output, broadcasting is quicker than a batch of thin products.
        if self.in_features == 1:
            return torch.addcmul(bias, self.weight, columns).mT
        if self.bias.shape[1] == 1:
            return ((self.weight.mT * columns).sum(1, keepdim=True) + bias).mT
        return torch.baddbmm(bias, self.weight, columns).mT


Maker = Callable[..., nn.Module]


def layers(
    sizes: Sequence[int],
    activation: Maker,
    linear: Maker = nn.Linear,
) -> nn.Sequential:
    """A matrix and its biases from each layer to the next."""
    stack = []
    for n_in, n_out in pairwise(sizes):
        stack += [linear(n_in, n_out), activation()]
    return nn.Sequential(*stack[:-1])  # the outputs get no activation


def mlp(
    sizes: Sequence[int],
    activation: Callable[[], nn.Module] = nn.Tanh,
    *,
    keep: Sequence[float] | float | None = None,
    members: int | None = None,
    standardise: bool = True,
    seed: int = 0,
) -> nn.Sequential:
    """A feed-forward net with layers of the given ``sizes``, inputs first, and linear outputs.

    ``keep`` lists dropout's keep probability for the inputs and for each hidden layer. One number
    applies to the hidden layers, or to the inputs if there are none. With ``members``, the result
    is that many independent nets, with outputs (members, N, sizes[-1]).

    The net takes the units of the data that it is first fitted to, and its weights then work in
    standard units. With ``standardise=False`` they always meet the data as they are.
    """
    if np.ndim(sizes) != 1 or len(sizes) < 2 or min(sizes) < 1:
        raise ValueError(f"sizes needs at least two positive layer sizes, not {sizes}.")
    for size in sizes:
        at_least(1, **{"Each of sizes": size})
    at_least(1, members=1 if members is None else members)
    hidden = len(sizes) - 2
    keep = 1.0 if keep is None else keep
    kept = np.ravel(keep).tolist()
    if np.ndim(keep) == 0 and hidden:
        kept = [1.0] + kept * hidden
    if len(kept) != hidden + 1:
        raise ValueError(f"keep needs {hidden + 1} values, for the inputs and each hidden layer.")
    weights = (members or 1) * sum((int(m) + 1) * int(n) for m, n in pairwise(sizes))
    room_for("The weights", weights, "Use fewer units or members.", bytes_each=4)
    if isinstance(activation, nn.Module):
        activation = partial(copy.deepcopy, activation)
    linear: Maker = partial(BatchedLinear, members) if members else nn.Linear
    with seeded(seed):
        net = layers(sizes, activation, linear)
    for depth in reversed(range(len(kept))):
        if kept[depth] != 1:
            net.insert(2 * depth, Dropout(kept[depth]))
    keep_columns(first_layer(net))
    net.register_load_state_dict_pre_hook(adopt_units)
    if standardise:
        await_units(net, {net[0]: sizes[0]}, sizes[-1])
    return net


def linear_layers(net: nn.Module) -> list[nn.Linear | BatchedLinear]:
    """The layers that hold a weight matrix, inputs first."""
    return [layer for layer in net.modules() if isinstance(layer, nn.Linear | BatchedLinear)]


def unit_of(net: nn.Module) -> str:
    """The name in ``backprop.UNITS`` of the hidden units of a net that is built as by ``mlp``."""
    parts: list[Any] = [m for m in net.children() if not isinstance(m, Dropout)]
    units = {_UNITS.get(type(m)) for m in parts[1::2]} or {"tanh"}
    linear = all(type(m) in (nn.Linear, BatchedLinear) and m.bias is not None for m in parts[::2])
    plain = type(net) is nn.Sequential and len(parts) % 2 and linear and len(units) == 1
    if not plain or (unit := units.pop()) is None:
        raise ValueError("net must be a net from mlp, with tanh, sigmoid or ReLU units.")
    return unit


def stack_of(net: Any) -> Any:
    """The layers of a net, without the ``Standardised`` that may hold them."""
    return net.net if isinstance(net, Standardised) else net


def numpy_copy(net: nn.Module, member: int | None = None) -> NumpyMLP:
    """A copy of a net from ``mlp``, or of one ``member`` of it, that needs no torch.

    It has the net's units and names, and no dropout.
    """
    unit, layers = unit_of(stack_of(net)), linear_layers(net)
    pick = ... if member is None or not members_of(net) else member
    W, b = ([to_numpy(getattr(m, name)[pick]) for m in layers] for name in ("weight", "bias"))
    x_units, t_units = (
        units.of_member(member) if units and member is not None else units
        for units in (input_units(net), output_units(net))
    )
    return NumpyMLP(NumpyNet(W, b, unit), x_units, t_units, *columns_of(net))


def members_of(net: nn.Module) -> int | None:
    """How many nets a batch holds, or None for a single net."""
    return getattr(first_layer(net), "members", None)


def inputs_for(net: nn.Module, x: Any) -> Tensor:
    """``x`` as a tensor that ``net`` can take: its precision, device, and columns in order."""
    x = as_rows(columns_of(net).inputs(x), "x", precision(net, "input_units"), input_width(net))
    members = members_of(net)
    if members and x.ndim > 2 and x.shape[:-2] not in ((1,), (members,)):
        raise ValueError(f"x has shape {tuple(x.shape)}, but the batch holds {members} nets.")
    return x


def data_for(net: nn.Sequential, x: Any, t: Any) -> tuple[Tensor, Tensor]:
    """Inputs (N, D) and real targets (N, L) that fit ``net``."""
    x, outputs = inputs_for(net, x), linear_layers(net)[-1].weight.shape[-2]
    x, t = (
        as_matrix(x, "x", x),
        as_matrix(columns_of(net).targets(t), "t", precision(net, "output_units"), outputs),
    )
    same_length(x=x, t=t)
    return x, t


def case_axis(net: nn.Module, x: Tensor) -> int:
    """The axis of ``x`` that counts cases: 1 if each member of a batch has its own, else 0."""
    return int(x.ndim == 3 and members_of(net) is not None)


def cases_that_fit(net: nn.Module, x: Tensor) -> int:
    """How many cases can pass through ``net`` at once, with no layer over the memory limit."""
    axis = case_axis(net, x)
    if 8 * x.numel() * sum(p.numel() for p in net.parameters()) < inputs.MEMORY_LIMIT:
        return x.shape[axis]
    sizes = [1]

    def note(layer: nn.Module, _: Any, h: Any) -> None:
        sizes.append(h.nbytes if isinstance(h, Tensor) else 1)

    hooks = [layer.register_forward_hook(note) for layer in net.modules()]
    try:
        _evaluate(net, x.narrow(axis, 0, 1))
    finally:
        for hook in hooks:
            hook.remove()
    return max(1, int(inputs.MEMORY_LIMIT / max(sizes)))


def predict(net: nn.Module, x: Any) -> Any:
    """The outputs of ``net`` for ``x``, with dropout off and no gradients."""
    x = inputs_for(net, x)
    axis = case_axis(net, x)
    cases, size = x.shape[axis], cases_that_fit(net, x)
    if cases <= size:
        return _evaluate(net, x)
    one = _parts(_evaluate(net, x.narrow(axis, 0, 1)))
    room_for("The outputs", cases * max(part.nbytes for part in one), "Use fewer cases.", 1)
    pieces = [_evaluate(net, piece) for piece in x.split(max(1, size // 8), axis)]
    parts = zip(*map(_parts, pieces), strict=True)
    joined = [torch.cat(part, int(members_of(net) is not None)) for part in parts]
    return joined[0] if isinstance(pieces[0], Tensor) else type(pieces[0])(*joined)


def _parts(y: Any) -> Iterator[Tensor]:
    """The tensors in a net's output."""
    yield from [y] if isinstance(y, Tensor) else y if isinstance(y, tuple) else vars(y).values()
