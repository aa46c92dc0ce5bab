"""Second derivatives of a net's error by its weights, written out by hand.

The error is a sum over cases: of ½‖y − t‖², or with ``softmax=True`` of the cross-entropy for class
numbers t. Weights are in the order of ``flat_weights``. See also ``outer_product``.

>>> from lecnotes.models.network import mlp
>>> hessian_vector_product(mlp([1, 1]), [1, 2], [0, 0], [1, 0]).tolist()  # Σx² and Σx
[5.0, 3.0]
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, einsum, nn

from lecnotes.models.arrays import concat, diag, eye, kron, stack, sum_of_krons
from lecnotes.models.entry import entry
from lecnotes.models.inputs import positive
from lecnotes.models.jacobian import (
    Layer,
    Probe,
    jacobian_factors,
    probe_of,
    refuse_if_too_large,
    unflatten,
)
from lecnotes.models.scaling import precision


def diagonal_pass(layers: list[Layer], delta: Tensor, Lambda: Tensor) -> Tensor:
    """Backpropagate c = ∂²Eₙ/∂a² beside δ, for each case and unit."""
    c = Lambda.diagonal(dim1=1, dim2=2)
    parts: list[Tensor] = []
    for W, h, slope, bend in reversed(layers):
        parts = [(c.T @ h**2).flatten(), c.sum(0), *parts]  # W, then b
        back = delta @ W
        c, delta = slope**2 * (c @ W**2) + bend * back, slope * back
    return concat(parts)


def central_differences(
    gradient_at: Callable[[Tensor], Tensor],
    w: Tensor,
    epsilon: float,
) -> Tensor:
    """Row q is the rate at which the gradient changes with weight q."""
    rows = []
    for nudge in epsilon * eye(len(w), like=w):
        rise = gradient_at(w + nudge) - gradient_at(w - nudge)
        rows.append(rise / (2 * epsilon))
    return stack(rows)


def _as_columns(x: Any, h: Any, slope: Any, bend: Any, delta: Any) -> dict[str, Tensor]:
    rows = {"x": x, "h": h, "slope": slope, "bend": bend, "delta": delta}
    return {name: values[:, :, None] for name, values in rows.items()}


@entry(_as_columns)
def exact_blocks(
    V: Tensor,
    x: Tensor,
    h: Tensor,
    slope: Tensor,
    bend: Tensor,
    delta: Tensor,
    Lambda: Tensor,
) -> Tensor:
    """The Hessian, summed over cases. Each case's x and h end in a 1."""
    G, C = diag(slope), diag(bend * (V.T @ delta))
    P = eye(h.shape[1], like=V)[:-1]
    B, GP = G @ V.T, slope * P  # G is diagonal, so it only scales rows
    VV = sum_of_krons(Lambda, h @ h.mT)
    WV = sum_of_krons(kron(B @ Lambda, h.mT) + kron(delta.mT, GP), x)
    WW = sum_of_krons(B @ Lambda @ B.mT + C, x @ x.mT)
    return concat([concat([WW, WV], axis=1), concat([WV.T, VV], axis=1)])


def r_operator(
    layers: list[Layer],
    delta: Tensor,
    Lambda: Tensor,
    v: list[Tensor],  # cut up as the weights are: a matrix, its biases, …
) -> Tensor:
    """N Hv, by a pass forward and one back. Ra stands for R{a}, and so on."""
    Ra, tape = torch.zeros_like(layers[0].h), []
    for layer, RW, Rb in zip(layers, v[::2], v[1::2], strict=True):
        W, h, slope, bend = layer
        Rh, Rslope = slope * Ra, bend * Ra
        tape.append((W, RW, h, Rh, slope, Rslope))
        Ra = Rh @ W.T + h @ RW.T + Rb
    Rdelta = einsum("nkK,nK->nk", Lambda, Ra)
    parts: list[Tensor] = []
    for W, RW, h, Rh, slope, Rslope in reversed(tape):
        parts = [(Rdelta.T @ h + delta.T @ Rh).flatten(), Rdelta.sum(0), *parts]
        back, Rback = delta @ W, Rdelta @ W + delta @ RW
        delta, Rdelta = slope * back, slope * Rback + Rslope * back
    return concat(parts)


def error_at_outputs(
    net: nn.Sequential, x: Any, t: Any, softmax: bool = False
) -> tuple[list[Layer], Tensor, Tensor]:
    """The layers, and each case's derivatives by the last one's sums: δ (N, L) and Λ (N, L, L)."""
    return _at_outputs(probe_of(net, x, t, softmax=softmax).whole(), softmax)


def _at_outputs(probe: Probe, softmax: bool) -> tuple[list[Layer], Tensor, Tensor]:
    (a, layers), s = probe.forward(), probe.scale
    if not softmax:
        return layers, s**2 * (a - probe.t), (s**2).diag().expand(len(a), -1, -1)
    p = (probe.centre + s * a).softmax(1)
    Lambda = p.diag_embed() - p[:, :, None] * p[:, None]
    return layers, s * (p - F.one_hot(probe.t, len(s))), s.outer(s) * Lambda


def _summed(term: Callable[..., Tensor], probe: Probe, softmax: bool, per_case: int = 1) -> Tensor:
    """The sum of ``term(layers, δ, Λ)`` over the cases, taken a part at a time."""
    parts = probe.parts(per_case)
    return reduce(Tensor.add_, (term(*_at_outputs(part, softmax)) for part in parts))


def _backward_pass(layers: list[Layer], delta: Tensor, _: Tensor) -> Tensor:
    factors = jacobian_factors(layers, delta[:, None])
    return torch.cat([(d[:, 0].T @ h).flatten() for d, h in factors])


def gradient_of(probe: Probe, softmax: bool = False) -> Tensor:
    """As ``gradient``, for a probe."""
    return _summed(_backward_pass, probe, softmax)


def gradient(net: nn.Sequential, x: Any, t: Any, *, softmax: bool = False) -> Tensor:
    """∇E (W,), by backpropagation."""
    return gradient_of(probe_of(net, x, t, softmax=softmax), softmax)


def diagonal_hessian(net: nn.Sequential, x: Any, t: Any, *, softmax: bool = False) -> Tensor:
    """An estimate of the Hessian's diagonal (W,), from one backward pass."""
    return _summed(diagonal_pass, probe_of(net, x, t, softmax=softmax), softmax)


def finite_difference_hessian(
    net: nn.Sequential, x: Any, t: Any, step: float = 1e-5, *, softmax: bool = False
) -> Tensor:
    """Central differences of the gradient (W, W), taken in float64."""
    positive(step=step)
    refuse_if_too_large("Hessian", net, double=True)
    probe = probe_of(net, x, t, softmax=softmax, double=True)
    H = central_differences(lambda w: gradient_of(probe.at(w), softmax), probe.w, step)
    return H.to(precision(net, "output_units"))


def two_layer_hessian(net: nn.Sequential, x: Any, t: Any, *, softmax: bool = False) -> Tensor:
    """The exact Hessian (W, W) of a net with one hidden layer."""
    W = refuse_if_too_large("Hessian", net)
    probe = probe_of(net, x, t, softmax=softmax)
    if len(probe.pieces) != 4:
        raise ValueError("net needs exactly one hidden layer. hessian_vector_product takes any.")
    (units, D), L = probe.pieces[0].shape, len(probe.scale)
    H = _summed(_blocks, probe, softmax, per_case=L * max(D + 1, units + 1, L) ** 2)
    # The blocks keep each bias beside its unit's weights; flat_weights puts the biases after them.
    first, second = torch.arange(W).tensor_split([units * (D + 1)])
    grids = first.view(units, -1), second.view(L, -1)
    order = torch.cat([part.flatten() for grid in grids for part in (grid[:, :-1], grid[:, -1])])
    return H[order[:, None], order]


def _blocks(layers: list[Layer], delta: Tensor, Lambda: Tensor) -> Tensor:
    V, h, slope, bend = layers[1]
    x, h = (F.pad(values, (0, 1), value=1) for values in (layers[0].h, h))
    return exact_blocks(V, x, h, slope, bend, delta, Lambda)


def hessian_vector_product(
    net: nn.Sequential, x: Any, t: Any, v: Any, *, softmax: bool = False
) -> Tensor:
    """Hv (W,), exactly, by the R-operator."""
    probe = probe_of(net, x, t, softmax=softmax)
    pieces = [piece.to(probe.x) for piece in unflatten(net, v, "v")]
    return _summed(partial(r_operator, v=pieces), probe, softmax)
