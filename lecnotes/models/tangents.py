"""Tangent vectors of images, and their two uses: a penalty on a net, and a distance.

N cases of D pixels, each with a tangent for each of R transformations, have tangents (N, R, D).
Like a penalty on the weights, ``tangent_penalty`` measures outputs with units in standard ones.

A case at the origin that may slide along the first axis is 4 away from the point (3, 4):

>>> round(tangent_distance([[3, 4]], x=[[0, 0]], tangents=[[[1, 0]]]).item(), 6)
4.0
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import jvp, vmap

from lecnotes.models.arrays import Array
from lecnotes.models.blocks import blocks
from lecnotes.models.distortion import as_images, transform
from lecnotes.models.entry import entry
from lecnotes.models.inputs import as_matrix, as_tensor, extremes, positive, room_for
from lecnotes.models.network import inputs_for, linear_layers
from lecnotes.models.scaling import output_units
from lecnotes.models.tables import by_name, column_names


def tangent(s: Callable, x: Array, epsilon: float) -> Array:
    """u = ∂s/∂ξ at ξ = 0 for a transformation s(x, ξ)."""
    ahead, behind = s(x, epsilon), s(x, -epsilon)
    return (ahead - behind) / (2 * epsilon)


def tangent_vectors(x: Any, epsilon: float = 0.01, **units: float) -> Tensor:
    """How fast each image changes, per unit of each transformation, by central differences.

    ``tangent_vectors(x, rotation=10, right=1)`` gives the change per 10° and the change per pixel.
    """
    if not units:
        raise ValueError("Name at least one transformation, as in rotation=10.")
    positive(epsilon=epsilon)
    x = as_images(x).flatten(1)
    N, D = x.shape
    advice = "Pass a part of the images at a time."
    room_for(f"The tangents of {N:,} images", N * len(units) * D, advice, x.itemsize)
    # Float32 would lose the change that a very small move makes, or any change beside an offset.
    low, high = extremes(x)
    step = epsilon * min(float(as_tensor(unit, name).abs().min()) for name, unit in units.items())
    delicate = step < 1e-3 or max(-low, high) > 10 * (high - low)
    tangents = x.new_empty(N, len(units), D)
    for r, (name, unit) in enumerate(units.items()):
        each = as_tensor(unit, name).flatten()
        if len(each) not in (1, N):
            raise ValueError(f"{name} has {len(each)} values for {N} images.")
        for n in blocks(N, D):
            s = partial(_moved, name, each.expand(N)[n])
            tangents[n, r] = tangent(s, _precise(x[n]) if delicate else x[n], epsilon)
    return tangents


def _moved(name: str, unit: Tensor, x: Tensor, xi: float) -> Tensor:
    return transform(x, **{name: xi * unit})


def _precise(values: Tensor) -> Tensor:
    """As float64, which Apple's GPUs lack."""
    return (values.cpu() if values.is_mps else values).double()


def _tangents_of(x: Tensor, tangents: Any) -> Tensor:
    """(N, R, D) in their own precision. The one tangent of each case may come as (N, D)."""
    tangents = as_tensor(tangents, "tangents")
    if tangents.shape == x.shape or (tangents.ndim == 1 and x.shape == (len(tangents), 1)):
        tangents = tangents.reshape(len(x), 1, -1)
    if tangents.ndim != 3 or tangents.shape[::2] != x.shape:
        raise ValueError(
            f"tangents must have shape ({len(x)}, transformations, {x.shape[-1]}), "
            f"not {tuple(tangents.shape)}."
        )
    return tangents


def _inputs_and_tangents(net: nn.Module, x: Any, tangents: Any) -> dict[str, Any]:
    names, cases = column_names(x), inputs_for(net, x)
    if names is None:
        tangents = _tangents_of(cases, tangents)
    else:  # the tangents' entries go wherever the net puts the columns of x
        places = inputs_for(net, {name: [i] for i, name in enumerate(names)})[0].long()
        tangents = _tangents_of(cases.new_empty(len(cases), len(names)), by_name(tangents, names))
        tangents = tangents[:, :, places.to(tangents.device)]
    widest = max((layer.weight.shape[:-1].numel() for layer in linear_layers(net)), default=1)
    numbers, advice = tangents.shape[:2].numel() * widest, "Pass a batch of the cases at a time."
    room_for("The tangents of the net's widest layer", numbers, advice, cases.itemsize)
    units = output_units(net)
    standard = (lambda x: units.standardise(net(x))) if units else net
    return {"net": standard, "x": cases, "tangents": tangents.to(cases)}


@entry(_inputs_and_tangents)
def tangent_penalty(net: nn.Module, x: Tensor, tangents: Tensor) -> Tensor:
    """Ω: the mean over cases of Σᵣ ‖J uᵣ‖², with J the net's Jacobian."""

    def slope(u: Tensor) -> Tensor:
        return jvp(net, (x,), (u,))[1]  # J u for all cases, without forming J

    slopes = vmap(slope, in_dims=1, randomness="same")(tangents)  # (R, N, L)
    return (slopes**2).sum() / len(x)


def plane_basis(tangents: Tensor, tolerance: float) -> Tensor:
    """Perpendicular unit vectors e that span each case's tangent plane."""
    _, sizes, e = torch.linalg.svd(tangents, full_matrices=False)
    needed = sizes > tolerance * sizes[:, :1]  # the rest add no direction
    return e * needed[:, :, None]


def squared_distances(q: Tensor, x: Tensor, e: Tensor) -> Tensor:
    """d² from each query q to the plane through each stored case x."""
    d2 = torch.cdist(q, x) ** 2
    for e_r in e.unbind(1):
        along = q @ e_r.T - (x * e_r).sum(1)  # eᵣᵀ(q − x), for every pair
        d2 = d2 - along**2
    return d2


def tangent_distance(queries: Any, x: Any, tangents: Any) -> Tensor:
    """The distance (queries, N) from each query to the tangent plane of each stored case."""
    queries = by_name(queries, column_names(x), "queries")
    tangents = by_name(tangents, column_names(x), "tangents")
    x = as_matrix(x, "x")
    queries = as_matrix(queries, "queries", width=x.shape[-1])
    tangents = _tangents_of(x, tangents)
    room_for(
        f"The distances from {len(queries):,} queries to {len(x):,} cases",
        len(queries) * len(x),
        "Pass a part of the queries at a time.",
        x.itemsize,
    )
    distances = x.new_empty(len(queries), len(x))
    for n in blocks(len(x), tangents[0].numel()):
        stored = _precise(x[n])
        u = tangents[n].to(stored.device, stored.dtype)
        lengths = u.abs().amax(-1, keepdim=True)  # only a tangent's direction matters
        tolerance = 1e-5 if tangents.dtype == torch.float32 else 1e-12
        e = plane_basis(u / lengths.where(lengths > 0, 1), tolerance)
        for i in blocks(len(queries), max(stored.shape)):
            distances[i, n] = _distances(queries[i].to(stored.device, stored.dtype), stored, e)
    return distances


def _distances(q: Tensor, x: Tensor, e: Tensor) -> Tensor:
    """The roots of ``squared_distances``, safe from overflow and from cancellation."""
    centre = x.median(0).values
    near_q, near_x = q - centre, x - centre
    reach = max(map(abs, extremes(near_q) + extremes(near_x)))
    scale = math.ldexp(1, math.frexp(reach)[1] - 1)  # a power of two divides exactly
    near_q, near_x = near_q / scale, near_x / scale
    d2 = squared_distances(near_q, near_x, e)
    # Where d² is a tiny difference of large terms, measure what is left of q − x itself.
    doubtful = d2 <= 1e-6 * (near_q.square().sum(1, keepdim=True) + near_x.square().sum(1))
    pairs = doubtful.nonzero()
    for some in blocks(len(pairs), e[0].numel()):
        i, n = pairs[some].T
        gap, basis = ((q[i] - x[n]) / scale)[:, None], e[n]
        d2[i, n] = (gap - gap @ basis.mT @ basis).square().sum((1, 2))
    return scale * d2.sqrt()
