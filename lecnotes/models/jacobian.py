"""The weights of a net from ``mlp`` as one vector, and its outputs' derivatives by each of them.

The vector follows ``net.parameters()``: each layer's matrix row by row, then its biases. In a net
that carries units, the weights work in standard units and the outputs are in the caller's.

>>> from lecnotes.models.network import mlp
>>> y, J = weight_jacobian(with_weights(mlp([2, 1]), [1, 2, 3]), [[4, 5]])
>>> y.tolist(), J.tolist()
([[17.0]], [[[4.0, 5.0, 1.0]]])
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from lecnotes.models import backprop
from lecnotes.models.arrays import cast
from lecnotes.models.backprop import UNITS, backward_pass
from lecnotes.models.columns import columns_of, copy_of
from lecnotes.models.inputs import as_labelled, as_matrix, as_tensor, room_for, same_length
from lecnotes.models.network import linear_layers, members_of, stack_of, unit_of
from lecnotes.models.scaling import input_units, output_units, precision
from lecnotes.models.units import Units

_BENDS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {  # g″ from h and g′
    "tanh": lambda h, slope: -2 * h * slope,
    "sigmoid": lambda h, slope: slope * (1 - 2 * h),
    "relu": lambda h, slope: torch.zeros_like(h),
}
_CHUNK = 2**22  # numbers in an array that serves one part of the cases


class Layer(NamedTuple):
    """A matrix W and its inputs h = g(a) for N cases, with slope g′(a) and bend g″(a)."""

    W: Tensor
    h: Tensor
    slope: Tensor
    bend: Tensor


@dataclass(frozen=True)
class Probe:
    """A net and its cases, checked once, for passes by hand. ``probe_of`` makes one.

    ``x`` and real targets ``t`` are in the units that the weights work in. The last layer's sums
    a give the outputs y = centre + scale × a.
    """

    pieces: list[Tensor]
    unit: str
    x: Tensor
    t: Tensor
    centre: Tensor
    scale: Tensor

    @property
    def w(self) -> Tensor:
        """The weights as one vector (W,)."""
        return torch.cat([piece.flatten() for piece in self.pieces])

    @property
    def per_case(self) -> int:
        """The most numbers that one case needs in a layer, with a backward pass for each output."""
        return len(self.scale) * max(max(W.shape) for W in self.pieces[::2])

    def at(self, w: Tensor) -> "Probe":
        """The same, with the weights ``w``."""
        return replace(self, pieces=_cut(w, self.pieces))

    def parts(self, per_case: int = 1) -> Iterator["Probe"]:
        """So few cases at a time that the layers are small, as are ``per_case`` numbers each."""
        size = max(1, _CHUNK // max(per_case, self.per_case))
        if size >= len(self.x):
            return iter([self])
        pairs = zip(self.x.split(size), self.t.split(size), strict=True)
        return (replace(self, x=x, t=t) for x, t in pairs)

    def whole(self) -> "Probe":
        """All the cases at once, if they fit in memory."""
        size = len(self.x) * self.per_case
        room_for("The layers", size, "Use fewer cases at a time.", self.x.element_size())
        return self

    def sums(self) -> Tensor:
        """The last layer's sums a (N, L)."""
        return self._forward_pass()[1]

    def forward(self) -> tuple[Tensor, list[Layer]]:
        """The last layer's sums a (N, L), and what each layer saw on the way."""
        (x, *hidden), a = self._forward_pass()
        layers = [Layer(self.pieces[0], x, x.new_ones(()), x.new_zeros(()))]
        for W, h in zip(self.pieces[2::2], hidden, strict=True):
            slope = UNITS[self.unit][1](h).to(h)
            layers.append(Layer(W, h, slope, _BENDS[self.unit](h, slope)))
        return a, layers

    def misfit(self) -> float:
        """Σ‖y − t‖²."""
        return sum(float(((p.sums() - p.t) * p.scale).square().sum()) for p in self.parts())

    def _forward_pass(self) -> tuple[list[Tensor], Tensor]:
        W, b = self.pieces[::2], self.pieces[1::2]
        return backprop.forward_pass(W, b, UNITS[self.unit][0], self.x)


def probe_of(
    net: nn.Sequential, x: Any, t: Any = None, *, softmax: bool = False, double: bool = False
) -> Probe:
    """Check a net and its cases. The work is in float64 if ``double``, or if the outputs need it.

    With ``softmax``, any ``t`` holds class numbers.
    """
    unit, linear = unit_of(stack_of(net)), linear_layers(net)
    if members_of(net):
        raise ValueError("net must be a single net from mlp, made without members.")
    like, L = precision(net, "output_units"), len(linear[-1].bias)
    like = like.double() if double else like
    pieces = [p.detach().to(like) for layer in linear for p in (layer.weight, layer.bias)]
    if softmax and L < 2:
        raise ValueError("A softmax needs one output for each class, and at least two.")
    x, t = columns_of(net).inputs(x), columns_of(net).targets(t)
    x = _standardised(x, "x", input_units(net), like, linear[0].in_features)
    units = output_units(net)
    if t is None:
        t = x[:, :0]
    elif softmax:
        t = as_labelled(x, t, classes=L)[1]
    else:
        t = _standardised(t, "t", units, like, L)
    same_length(x=x, t=t)
    centre, scale = (units.centre, units.scale) if units else (0, 1)
    probe = Probe(pieces, unit, x, t, *(cast(v, like).expand(L) for v in (centre, scale)))
    as_tensor(probe.w, "The net's weight vector")
    return probe


def _standardised(values: Any, name: str, units: Units | None, like: Tensor, width: int) -> Tensor:
    if units is None:
        return as_matrix(values, name, like, width).detach()
    fine = like.double() if units.needs_float64 else like
    return units.standardise(as_matrix(values, name, fine, width).detach()).to(like)


def flat_weights(net: nn.Module) -> Tensor:
    """A copy of all weights and biases as one vector (W,)."""
    return torch.cat([parameter.detach().flatten() for parameter in net.parameters()])


def unflatten(net: nn.Module, w: Any, name: str = "w") -> list[Tensor]:
    """A vector (W,) cut into pieces with the shapes of the net's parameters."""
    parameters: list[Tensor] = list(net.parameters())
    W = sum(parameter.numel() for parameter in parameters)
    w = as_tensor(w, name, parameters[0])
    if w.shape != (W,):
        raise ValueError(f"{name} must have shape ({W},), not {tuple(w.shape)}.")
    return _cut(w, parameters)


def _cut(w: Tensor, like: list[Tensor]) -> list[Tensor]:
    pieces = w.split([p.numel() for p in like])
    return [piece.view_as(p) for piece, p in zip(pieces, like, strict=True)]


@torch.no_grad()
def with_weights(net: nn.Sequential, w: Any) -> nn.Sequential:
    """A copy of ``net`` that has the weights ``w``."""
    changed = copy_of(net)
    for parameter, piece in zip(changed.parameters(), unflatten(net, w), strict=True):
        parameter.copy_(piece)
    return changed


def refuse_if_too_large(
    what: str, net: nn.Module, rows: int | None = None, *, double: bool = False
) -> int:
    """The number of weights W, if a matrix (rows, W) fits in memory. By default it is square."""
    W = sum(parameter.numel() for parameter in net.parameters())
    rows = W if rows is None else rows
    advice = "hessian_vector_product and diagonal_hessian need no such matrix."
    bytes_each = 8 if double else precision(net, "output_units").element_size()
    room_for(f"The {what}, {rows:,} × {W:,},", rows * W, advice, bytes_each)
    return W


def forward_pass(net: nn.Sequential, x: Any) -> tuple[Tensor, list[Layer]]:
    """The outputs (N, L) with dropout off, and what each layer saw on the way."""
    probe = probe_of(net, x).whole()
    a, layers = probe.forward()
    return as_tensor(probe.centre + probe.scale * a, "The net's output"), layers


def jacobian_factors(layers: list[Layer], delta: Tensor) -> list[tuple[Tensor, Tensor]]:
    """Backpropagate L error vectors per case at once, starting from ``delta`` (N, L, outputs).

    Each matrix, then its biases, gets a pair δ (N, L, units) and h (N, inputs). The derivative
    by the weight in row j and column i is δ[j] h[i]. A bias has the one input h = 1.
    """
    slopes = [layer.slope.expand_as(layer.h)[:, None] for layer in layers]
    deltas = backward_pass([layer.W for layer in layers], lambda slope: slope, slopes, delta)
    one = delta.new_ones(len(delta), 1)
    return [(d, h) for d, layer in zip(deltas, layers, strict=True) for h in (layer.h, one)]


def multiply_out(factors: list[tuple[Tensor, Tensor]]) -> Tensor:
    """The products δ[j] h[i] for every weight: (N, L, W)."""
    return torch.cat([(d[..., None] * h[:, None, None]).flatten(2) for d, h in factors], dim=2)


def linearise(probe: Probe) -> tuple[Tensor, Tensor]:
    """As ``weight_jacobian``, for a probe."""
    a, layers = probe.forward()
    J = multiply_out(jacobian_factors(layers, probe.scale.diag().expand(len(a), -1, -1)))
    return probe.centre + probe.scale * a, J


def weight_jacobian(net: nn.Sequential, x: Any) -> tuple[Tensor, Tensor]:
    """The outputs y (N, L), and J (N, L, W) with J[n, k, i] = ∂y[n, k] / ∂w[i]."""
    probe = probe_of(net, x)
    refuse_if_too_large("Jacobian", net, rows=len(probe.x) * len(probe.scale))
    return linearise(probe)
