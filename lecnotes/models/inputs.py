"""The one place where a reader's data become arrays, or are refused with a reason.

Every function takes lists, numpy arrays, tensors, dates and tables. With ``like``, the result has
that array's kind, precision and device: ``like=NUMPY`` gives float64 and loads no torch, and
``like=kind_of(x)`` keeps to what the caller gave. Without it the result is a tensor, in which
float32 stays float32 and all else becomes float64.
"""

import math
from numbers import Integral
from typing import Any

import numpy as np

from lecnotes.models.arrays import Array, cast, is_tensor, library
from lecnotes.models.tables import column_names, numbers

MEMORY_LIMIT = 1e9
"""The most bytes that one array may take. Raise it on a machine with room to spare."""

NUMPY = np.empty(0)
"""As ``like``, asks for a numpy array of float64."""


def kind_of(*values: Any) -> Array:
    """A ``like`` for the caller's own kind of array: a tensor if any of ``values`` is one."""
    first = next(filter(is_tensor, values), values[0])
    single = str(getattr(first, "dtype", "")).endswith("float32")
    xp = library(first)
    device = first.device if is_tensor(first) else None
    return xp.empty(0, dtype=xp.float32 if single else xp.float64, device=device)


def as_tensor(values: Any, name: str, like: Array = None) -> Array:
    """A non-empty, finite floating-point tensor of any shape, or an array such as ``like``."""
    given = values if is_tensor(values) else numbers(values, name)
    if 0 in given.shape:
        raise ValueError(f"{name} is empty.")
    if not is_tensor(given) and (like is None or is_tensor(like)):
        import torch

        given = torch.from_numpy(np.require(given, requirements=["C", "W"]))
    with np.errstate(over="ignore"):
        array = cast(given, kind_of(given) if like is None else like)
    if not all(map(math.isfinite, extremes(array))):
        raise ValueError(_why_not_finite(to_numpy(given), name, column_names(values)))
    return array


def extremes(array: Array) -> tuple[float, float]:
    """The least and the greatest entry. Both are NaN if any entry is."""
    low, high = array.detach().aminmax() if is_tensor(array) else (array.min(), array.max())
    return float(low), float(high)


def _why_not_finite(array: np.ndarray, name: str, columns: Any) -> str:
    bad = np.argwhere(~np.isfinite(array)).tolist()
    if not bad:
        return f"{name} holds {np.abs(array).max():.3g}, which is too large for float32."
    first = tuple(bad[0])
    place = f"in the column {columns[first[1]]!r}, row {first[0]}" if columns else None
    return (
        f"{name} holds NaN or infinity, first {place or f'at position {first}'}. "
        "Drop the cases with missing values, or fill them in."
    )


def as_rows(values: Any, name: str, like: Array = None, width: int | None = None) -> Array:
    """An array with one row per case. Shape (N,) becomes (N, 1); leading axes are kept."""
    rows = as_tensor(values, name, like)
    shape = tuple(rows.shape)
    if rows.ndim < 2:
        rows = rows.reshape(-1, 1)
    if width is not None and rows.shape[-1] != width:
        raise ValueError(f"{name} must have shape (cases, {width}), not {shape}.")
    return rows


def as_matrix(values: Any, name: str, like: Array = None, width: int | None = None) -> Array:
    """Rows, as ``as_rows`` gives them, with no leading axes: (N, D)."""
    rows = as_rows(values, name, like, width)
    if rows.ndim != 2:
        raise ValueError(f"{name} must have one row per case, not shape {tuple(rows.shape)}.")
    return rows


def as_pixels(values: Any, name: str, like: Array = None, width: int | None = None) -> Array:
    """Rows of values from 0 to 1, as binary units need."""
    rows = as_rows(values, name, like, width)
    low, high = extremes(rows)
    if low < 0 or high > 1:
        advice = " Divide pixels by 255." if low >= 0 and high <= 255 else ""
        raise ValueError(f"{name} must lie from 0 to 1, but runs from {low:g} to {high:g}.{advice}")
    return rows


def as_labels(values: Any, name: str, classes: int | None = None, like: Array = None) -> Array:
    """Class numbers 0, 1, 2, … as int64. A column (N, 1) becomes (N,)."""
    if is_tensor(values) and not values.is_floating_point() and values.numel():
        labels = values
    else:
        labels = as_tensor(values, name, NUMPY)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    low, high = extremes(labels)
    if low < 0 or high > 2**53 or (labels is not values and (labels != labels // 1).any()):
        raise ValueError(f"{name} must hold class numbers 0, 1, 2, …")
    if classes is not None and high >= classes:
        raise ValueError(f"{name} holds class {int(high)}, but the classes are 0 to {classes - 1}.")
    if like is not None and not is_tensor(like):
        return to_numpy(labels).astype(np.int64)
    import torch

    device = like.device if like is not None else values.device if is_tensor(values) else None
    return torch.as_tensor(labels).long().to(device)


def same_length(**arrays: Any) -> None:
    """Refuse arrays that do not hold the same number of cases."""
    if len({len(array) for array in arrays.values()}) > 1:
        counts = ", ".join(f"{name} has {len(array)}" for name, array in arrays.items())
        raise ValueError(f"The numbers of cases differ: {counts}.")


def as_pair(x: Any, t: Any, like: Array = None) -> tuple[Array, Array]:
    """Inputs (N, D) and real targets (N, L) of one precision."""
    x = as_rows(x, "x", like)
    t = as_rows(t, "t", x)
    same_length(x=x, t=t)
    return x, t


def target_rows(x: Array, t: Any) -> np.ndarray:
    """A row of targets for each case of ``x``, which is (N, D), or (M, N, D) for a batch."""
    t = as_rows(t, "t", NUMPY)
    t = t[:, :, None] if x.ndim == 3 and t.ndim == 2 else t
    same_length(x=x, t=t)
    if x.ndim != t.ndim:
        raise ValueError(f"t must have one row per case, not shape {t.shape}.")
    if x.ndim == 3:
        same_length(x=x[0], t=t[0])
    return t


def as_labelled(
    x: Any, t: Any, like: Array = None, classes: int | None = None
) -> tuple[Array, Array]:
    """Inputs (N, D) and class numbers (N,)."""
    x = as_rows(x, "x", like)
    t = as_labels(t, "t", classes, x)
    if t.ndim != 1:
        raise ValueError(f"t must hold one class number per case, not shape {tuple(t.shape)}.")
    same_length(x=x, t=t)
    return x, t


def as_probabilities(p: Any, name: str = "p", like: Array = None) -> Array:
    """An array whose last axis holds distributions."""
    p = as_tensor(p, name, like)
    if p.ndim == 0 or p.min() < 0 or abs(p.sum(-1) - 1).max() > 1e-4:
        raise ValueError(
            f"{name} must hold probabilities that sum to 1 along the last axis. "
            "If these are logits, apply a softmax first."
        )
    return p


def to_numpy(values: Array) -> np.ndarray:
    """An array or a tensor that has passed the checks of ``inputs``, as a float64 array."""
    return cast(values, NUMPY)


def positive(**settings: float) -> None:
    """Refuse a setting that is zero, negative, infinite or NaN."""
    for name, value in settings.items():
        if not 0 < value < math.inf:
            raise ValueError(f"{name} must be positive and finite, not {value}.")


def not_negative(**settings: float) -> None:
    """Refuse a setting that is negative, infinite or NaN."""
    for name, value in settings.items():
        if not 0 <= value < math.inf:
            raise ValueError(f"{name} must be zero or positive, and finite, not {value}.")


def at_least(least: int, /, **counts: Any) -> None:
    """Refuse a count that is no whole number, or is below ``least``."""
    for name, value in counts.items():
        if not isinstance(value, Integral) or int(value) < least:
            raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}.")


def room_for(what: str, numbers: int, advice: str = "", bytes_each: int = 8) -> None:
    """Refuse an array that would be over the memory limit, before it is made."""
    if numbers * bytes_each > MEMORY_LIMIT:
        raise ValueError(
            f"{what} would take {numbers * bytes_each / 1e9:,.1f} GB, over the limit of "
            f"{MEMORY_LIMIT / 1e9:g} GB (lecnotes.models.inputs.MEMORY_LIMIT). {advice}".strip()
        )
