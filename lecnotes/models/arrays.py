"""Elementary functions that take numpy arrays and tensors alike, so an equation is written once.

Each returns the kind of array that it is given, and none loads torch. Operators, indexing, ``.T``,
``.sum(axis)`` and ``.mean(axis)`` already work the same on both kinds.
"""

import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A numpy array or a tensor."""


def is_tensor(x: Any) -> bool:
    """Whether ``x`` is a tensor. It cannot be one if torch was never loaded."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(x, torch.Tensor)


def library(x: Any) -> Any:
    """The module, torch or numpy, whose functions suit ``x``."""
    return sys.modules["torch"] if is_tensor(x) else np


def cast(x: Any, like: Array) -> Array:
    """``x`` with the kind, precision and device of ``like``."""
    if is_tensor(like):
        return library(like).as_tensor(x, dtype=like.dtype, device=like.device)
    return np.asarray(x.detach().cpu().double() if is_tensor(x) else x, like.dtype)


def zeros(shape: int | Sequence[int], like: Array) -> Array:
    """Zeros with the kind, precision and device of ``like``."""
    return library(like).zeros(shape, dtype=like.dtype, device=like.device)


def eye(size: int, like: Array) -> Array:
    """The identity matrix, with the kind, precision and device of ``like``."""
    return library(like).eye(size, dtype=like.dtype, device=like.device)


def one_hot(t: Array, classes: int, like: Array) -> Array:
    """For each class number, a row of zeros with a one in that column."""
    return cast(t[..., None] == library(t).arange(classes, device=t.device), like)


def stack(arrays: Sequence[Array], axis: int = 0) -> Array:
    """Join arrays along a new axis."""
    return library(arrays[0]).stack(arrays, axis)


def concat(arrays: Sequence[Array], axis: int = 0) -> Array:
    """Join arrays along an axis that they have."""
    return library(arrays[0]).concat(arrays, axis)


def split(x: Array, cuts: Sequence[int], axis: int = 0) -> Sequence[Array]:
    """The pieces of ``x`` between the positions ``cuts`` along an axis."""
    if is_tensor(x):
        return x.split([b - a for a, b in pairwise([0, *cuts, x.shape[axis]])], axis)
    return np.split(x, cuts, axis)


def moveaxis(x: Array, source: int, destination: int) -> Array:
    """``x`` with one axis moved to a new place."""
    return library(x).moveaxis(x, source, destination)


def where(condition: Array, yes: Any, no: Any) -> Array:
    """``yes`` where the condition holds, and ``no`` elsewhere."""
    return library(condition).where(condition, yes, no)


def take_along(x: Array, index: Array, axis: int) -> Array:
    """The entries of ``x`` at ``index`` along one axis. Both have the same number of axes."""
    return x.take_along_dim(index, axis) if is_tensor(x) else np.take_along_axis(x, index, axis)


def einsum(indices: str, *arrays: Array) -> Array:
    """A sum of products over the indices that do not appear after the arrow."""
    return library(arrays[0]).einsum(indices, *arrays)


def diag(column: Array) -> Array:
    """The diagonal matrix of a column (…, M, 1)."""
    return column * eye(column.shape[-2], like=column)


def kron(A: Array, B: Array) -> Array:
    """A ⊗ B for each case, which is A with every entry replaced by that entry times B."""
    return einsum("nij,nkl->nikjl", A, B).reshape(len(A), A.shape[1] * B.shape[1], -1)


def sum_of_krons(A: Array, B: Array) -> Array:
    """Σₙ Aₙ ⊗ Bₙ, without storing the terms."""
    return einsum("nij,nkl->ikjl", A, B).reshape(A.shape[1] * B.shape[1], -1)


def amax(x: Array, axis: int = -1, keepdims: bool = False) -> Array:
    """The largest entries along an axis."""
    return x.amax(axis, keepdims) if is_tensor(x) else np.max(x, axis, keepdims=keepdims)


def solve(A: Array, B: Array) -> Array:
    """A⁻¹B."""
    return library(A).linalg.solve(A, B)


def least_squares(A: Array, B: Array) -> Array:
    """The matrix X for which AX misses B by the least sum of squares."""
    return library(A).linalg.lstsq(A, B)[0]


def log_det(A: Array) -> Array:
    """ln det A for a positive definite matrix, without overflow."""
    return library(A).linalg.slogdet(A)[1]


def exp(x: Array) -> Array:
    """eˣ."""
    return library(x).exp(x)


def log(x: Array) -> Array:
    """ln x, with ln 0 = −∞."""
    if is_tensor(x):
        return x.log()
    with np.errstate(divide="ignore"):
        return np.log(x)


def sqrt(x: Array) -> Array:
    """√x."""
    return library(x).sqrt(x)


def tanh(a: Array) -> Array:
    """tanh a."""
    return library(a).tanh(a)


def sigmoid(a: Array) -> Array:
    """σ(a) = 1 / (1 + e⁻ᵃ)."""
    if is_tensor(a):
        return a.sigmoid()
    with np.errstate(over="ignore"):  # 1 / ∞ is the right answer
        return 1 / (1 + np.exp(np.negative(a)))


def softplus(a: Array) -> Array:
    """ln(1 + eᵃ), without overflow."""
    if is_tensor(a):
        return library(a).nn.functional.softplus(a, threshold=40)
    return np.maximum(a, 0) + np.log1p(np.exp(-np.abs(a)))


def logsumexp(a: Array, axis: int = -1, keepdims: bool = False) -> Array:
    """ln Σ eᵃ along an axis, without overflow."""
    if is_tensor(a):
        return a.logsumexp(axis, keepdims)
    top = np.nan_to_num(np.max(a, axis, keepdims=True), posinf=0, neginf=0)
    total = top + log(np.exp(a - top).sum(axis, keepdims=True))
    return total if keepdims else total.squeeze(axis)[()]


def log_softmax(a: Array, axis: int = -1) -> Array:
    """a − ln Σ eᵃ along an axis."""
    if is_tensor(a):  # with the short axis first, torch works on many cases at a time
        return a.movedim(axis, 0).log_softmax(0).movedim(0, axis)
    return a - logsumexp(a, axis, keepdims=True)


def softmax(a: Array, axis: int = -1) -> Array:
    """eᵃ / Σ eᵃ along an axis."""
    if is_tensor(a):
        return a.softmax(axis)
    terms = np.exp(a - np.max(a, axis, keepdims=True))
    return terms / terms.sum(axis, keepdims=True)
