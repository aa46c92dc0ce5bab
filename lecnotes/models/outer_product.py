"""The outer-product (Gauss–Newton) approximation to the Hessian, H ≈ Σₙ Jₙᵀ Λₙ Jₙ.

Jₙ holds the derivatives of case n's outputs by the weights, and Λₙ the second derivatives of its
error by its outputs. The error is a sum over cases: of ½‖y − t‖², where Λ is the identity, or with
``softmax=True`` of the cross-entropy, where Λ = diag(p) − ppᵀ. Neither needs the targets.

>>> from lecnotes.models.network import mlp
>>> outer_product_hessian(mlp([1, 1]), [1, 2]).tolist()
[[5.0, 3.0], [3.0, 2.0]]
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import combinations_with_replacement
from typing import Any

import torch
from torch import Tensor, nn

from lecnotes.models.arrays import Array, eye
from lecnotes.models.entry import entry
from lecnotes.models.jacobian import (
    Probe,
    jacobian_factors,
    multiply_out,
    probe_of,
    refuse_if_too_large,
)

Factors = tuple[Tensor, Tensor]


@entry(lambda gradients: {"gradients": (z.reshape(len(z), 1) for z in gradients)})
def sherman_morrison(inverse: Array, gradients: Iterable[Array]) -> Array:
    """From A⁻¹ to (A + Σ zzᵀ)⁻¹, taking in one column z (W, 1) at a time."""
    for z in gradients:
        column = inverse @ z
        inverse = inverse - column @ column.T / (1 + z.T @ column)
    return inverse


def outer_product_factors(net: nn.Sequential, x: Any, *, softmax: bool = False) -> list[Factors]:
    """The ``jacobian_factors`` of Bₙ = Sₙ Jₙ, where Sₙᵀ Sₙ = Λₙ, so that H ≈ Σₙ Bₙᵀ Bₙ."""
    return _factors(probe_of(net, x, softmax=softmax).whole(), softmax)


def outer_product_hessian(net: nn.Sequential, x: Any, *, softmax: bool = False) -> Tensor:
    """The matrix (W, W), which is symmetric and has no negative eigenvalue."""
    refuse_if_too_large("Hessian", net)
    return outer_product_of(probe_of(net, x, softmax=softmax), softmax)


def sequential_inverse(
    net: nn.Sequential, x: Any, strength: float, *, softmax: bool = False
) -> Tensor:
    """(λI + Σ jjᵀ)⁻¹ for λ = ``strength``, in float64, taking in one row j at a time."""
    if not 0 < strength < float("inf"):
        raise ValueError(f"strength must be positive, not {strength}: H alone may be singular.")
    W = refuse_if_too_large("inverse Hessian", net, double=True)
    probe = probe_of(net, x, softmax=softmax, double=True)
    if max(float(B.square().sum(1).max()) for B in _rows(probe, softmax)) > 1e9 * strength:
        # The updates would subtract numbers so nearly equal that even float64 keeps no digits.
        return torch.cholesky_inverse(factor_by_rotations(probe, strength, softmax))
    columns = (j for B in _rows(probe, softmax) for j in B[:, :, None])
    return sherman_morrison(eye(W, probe.x) / strength, columns)


def outer_product_of(probe: Probe, softmax: bool = False) -> Tensor:
    """As ``outer_product_hessian``, for a probe."""
    W = sum(piece.numel() for piece in probe.pieces)
    H = probe.x.new_zeros(W, W)
    if len(probe.scale) * W < 2000:  # about where working block by block starts to pay
        return reduce(lambda H, B: H.addmm_(B.T, B), _rows(probe, softmax), H)
    sizes = [piece.numel() for piece in probe.pieces]
    blocks = [rows.split(sizes, dim=1) for rows in H.split(sizes)]
    for part in probe.parts():
        factors = _factors(part, softmax)
        for r, c in combinations_with_replacement(range(len(factors)), 2):
            blocks[r][c].add_(_block(factors[r], factors[c]))
            if r != c:
                blocks[c][r].copy_(blocks[r][c].T)
    return H


def factor_by_rotations(probe: Probe, lam: float, softmax: bool = False) -> Tensor:
    """The Cholesky factor of λI + H, by QR. It never forms H, whose rounding can swamp λ."""
    R = eye(len(probe.w), probe.x) * lam**0.5
    for B in _rows(probe, softmax):
        R = torch.linalg.qr(torch.cat([B, R]), mode="r").R
    return R.T * R.diagonal().sign()


def _factors(probe: Probe, softmax: bool) -> list[Factors]:
    a, layers = probe.forward()
    S = torch.ones_like(a).diag_embed()
    if softmax:
        p = (probe.centre + probe.scale * a).softmax(1)
        S = p.sqrt()[:, :, None] * (S - p[:, None, :])
    return jacobian_factors(layers, S * probe.scale)


def _rows(probe: Probe, softmax: bool) -> Iterator[Tensor]:
    """The rows of all the Bₙ, a few hundred at a time."""
    size = max(1, 512 // len(probe.scale))
    for part in probe.parts():
        factors = _factors(part, softmax)
        for n in range(0, len(part.x), size):
            some = [(d[n : n + size], h[n : n + size]) for d, h in factors]
            yield multiply_out(some).flatten(0, 1)


def _block(row: Factors, column: Factors) -> Tensor:
    """Σₙ (δₙ[j] · δ′ₙ[k]) hₙ[i] h′ₙ[l] for the weights (j, i) and (k, l).

    Summing over the outputs first makes the cost independent of their number. A block on the
    diagonal is symmetric in j, k and in i, l, so only a quarter of its entries are computed.
    """
    (delta, h), (delta2, h2) = row, column
    jk, jk_place = _pairs(delta.shape[2], delta2.shape[2], row is column, h.device)
    il, il_place = _pairs(h.shape[1], h2.shape[1], row is column, h.device)
    total = h.new_zeros(len(jk[0]), len(il[0]))
    size = max(1, min(32, 2**24 // max(total.shape)), 2**20 // max(total.shape))
    for d, d2, u, u2 in zip(*(part.split(size) for part in (delta, delta2, h, h2)), strict=True):
        errors = (d.mT @ d2).flatten(1).index_select(1, jk[0] * d2.shape[2] + jk[1])
        inputs = u.T.contiguous()[il[0]].mul_(u2.T.contiguous()[il[1]])
        total.addmm_(errors.T, inputs.T)
    block = total.index_select(1, il_place.flatten())[jk_place].unflatten(2, il_place.shape)
    return block.transpose(1, 2).reshape(delta.shape[2] * h.shape[1], -1)


def _pairs(rows: int, columns: int, symmetric: bool, device: torch.device) -> tuple[Tensor, Tensor]:
    """The P distinct entries of a matrix as indices (2, P), and each entry's place among them."""
    place = torch.ones(rows, columns, dtype=torch.long, device=device)
    pairs = (place.triu() if symmetric else place).nonzero().T
    place[pairs[0], pairs[1]] = torch.arange(pairs.shape[1], device=device)
    return pairs, place.triu() + place.triu(1).T if symmetric else place
