"""What nets of stochastic binary units share: drawing states, and following a sampled gradient."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from lecnotes.models import inputs
from lecnotes.models.arrays import Array, cast, concat, is_tensor, library, log, one_hot, zeros
from lecnotes.models.inputs import as_pixels, at_least, extremes, not_negative, room_for
from lecnotes.models.runtime import Progress, generator, has_bfloat16, seeded, uniform_like
from lecnotes.models.tables import numbers


def as_states(values: Any, name: str, like: Array = None, width: int | None = None) -> Array:
    """A matrix of values from 0 to 1, with one row for each case."""
    states = as_pixels(values, name, like)
    if states.ndim != 2:
        raise ValueError(
            f"{name} must have one row per case, not shape {tuple(states.shape)}. "
            "Flatten each picture."
        )
    if width is not None and states.shape[1] != width:
        if np.shape(values) != (width,):
            raise ValueError(f"{name} must have shape (cases, {width}), not {tuple(states.shape)}.")
        return states.T  # a single case
    return states


def bernoulli(p: Array) -> Array:
    """1 with probability ``p`` (to within 2⁻¹⁷), else 0."""
    if not is_tensor(p):
        p = numbers(p, "p")
        return cast(uniform_like(p) < p, p)
    # Random numbers can cost as much as the products, so each 64-bit draw serves four units.
    torch = library(p)
    words = torch.empty((p.numel() + 3) // 4, dtype=torch.int64, device=p.device)
    bits = words.random_(-(2**63), None).view(torch.int16)[: p.numel()].view(p.shape)
    uniform = bits.float().add_(2**15 + 0.5).mul_(2**-16)
    return uniform.lt_(p).to(p.dtype)


def categorical(p: Array) -> Array:
    """One-hot rows, with the 1 in column c with probability ``p[..., c]``."""
    if is_tensor(p):
        chosen = p.float().nan_to_num(1).reshape(-1, p.shape[-1]).multinomial(1).view(p.shape[:-1])
    else:
        p = numbers(p, "p")
        chosen = (p / generator().standard_exponential(p.shape)).argmax(-1)
    return one_hot(chosen, p.shape[-1], p)


def matching_biases(v: Array) -> Array:
    """The biases of independent units that are on as often as in ``v``, yet never certain."""
    mean = v.mean(0).clip(1e-3, 1 - 1e-3)
    return log(mean / (1 - mean))


def room_for_states(cases: int, units: int, like: Array) -> None:
    """Refuse more states than the memory limit allows."""
    what = f"{cases:,} states of {units:,} units"
    room_for(what, cases * units, "Take fewer at a time.", like.dtype.itemsize)


def in_blocks(function: Callable[..., Array], *rows: Array, width: int) -> Array:
    """``function(*rows)``, a block at a time, when it needs ``width`` numbers for each case."""
    size = max(1, int(min(inputs.MEMORY_LIMIT / 8, 2**22) // width))
    starts = range(0, len(rows[0]), size)
    return concat([function(*(part[i : i + size] for part in rows)) for i in starts])


def copy_as(values: Array, dtype: Any) -> Array:
    """A copy in a precision of torch's, which gives a tensor, or of numpy's."""
    if type(dtype).__module__ != "torch":
        return np.array(cast(values, np.empty(0, dtype)), order="C")
    import torch

    tensor = values if is_tensor(values) else torch.from_numpy(np.array(values))
    return tensor.to(dtype, copy=True, memory_format=torch.contiguous_format)


def untie(*parts: Any) -> None:
    """Copy any of the parts' ``W``, ``a`` and ``b`` that could not be changed by itself.

    That is one which starts where another does, repeats its own entries, or is read-only.
    """
    seen = set()
    for part in parts:
        for name in filter(vars(part).__contains__, "Wab"):
            p = getattr(part, name)
            place, strides = (
                (p.data_ptr(), p.stride()) if is_tensor(p) else (p.ctypes.data, p.strides)
            )
            if place in seen or 0 in strides or not (is_tensor(p) or p.flags.writeable):
                setattr(part, name, copy_as(p, p.dtype))
            seen.add(place)


def detached(values: Array) -> Array:
    """The same memory, out of autograd's sight."""
    return values.detach() if is_tensor(values) else values


def working_dtype(weights: Array) -> Any:
    """bfloat16 for float32 weights on a CPU that multiplies it natively, else their own precision.

    Only the sampled gradients use it. Their noise is far larger than its rounding error.
    """
    suits = is_tensor(weights) and weights.is_cpu and weights.dtype == library(weights).float32
    return library(weights).bfloat16 if suits and has_bfloat16(weights.device) else weights.dtype


def move(
    w: Array,
    g: Array,
    velocity: Array,
    lr: float,
    momentum: float = 0.9,
    decay: float = 0.0,
) -> None:
    """Move ``w`` up its gradient ``g``, with momentum and weight decay."""
    if momentum:
        velocity *= momentum
        velocity += g
        if decay:
            add_scaled(velocity, -decay, w)
    elif decay:
        w *= 1 - lr * decay
    add_scaled(w, lr, velocity if momentum else g)


def add_scaled(target: Array, factor: float, values: Array) -> None:
    """``target += factor * values``, which torch can do without a matrix in between."""
    if is_tensor(target):
        target.add_(values, alpha=factor)
    else:
        target += factor * values


def skipping_zeros(like: Array) -> AbstractContextManager[Any]:
    """A block in which products of tensors skip the units that are off. See ``sparse``."""
    if not is_tensor(like):
        return nullcontext()
    from lecnotes.models.sparse import FEWEST_WEIGHTS, SkippingZeros

    return SkippingZeros() if like.numel() >= FEWEST_WEIGHTS else nullcontext()


def ascend(
    parameters: list[Array],
    gradient: Callable[[Array, float], list[Array]],
    cases: int,
    *,
    epochs: int,
    lr: float | Sequence[float],
    decay: float,
    batch_size: int,
    after_epoch: Callable[[int], object] | None,
    progress: Progress,
    seed: int,
    warm_up: float = 0.0,
    momentum: float = 0.9,
) -> None:
    """Move ``parameters`` along ``gradient(rows, share of training done)``, a batch at a time.

    ``train`` cannot do this, since there is no loss to differentiate. The steps have ``momentum``
    and a rate that falls from ``lr`` (one for all, or one each) to zero over the second half.
    The rate first rises from zero over the share ``warm_up`` of training, without which a large
    one switches many units of a wide layer off for good.
    ``decay`` is the weight decay of the matrices. ``after_epoch`` gets the number of epochs done.
    """
    rates = np.broadcast_to(lr, len(parameters)).tolist()
    for rate in rates:
        not_negative(lr=rate, decay=decay)
    parameters = [detached(p) for p in parameters]
    velocities = [zeros(p.shape, p) for p in parameters]
    largest = max(parameters, key=lambda p: math.prod(p.shape))

    def step(rows: Array, done: float, share: float) -> None:
        with skipping_zeros(largest):
            slopes = gradient(rows, done)
        for w, g, velocity, rate in zip(parameters, slopes, velocities, rates, strict=True):
            move(w, detached(g), velocity, share * rate, momentum, decay if w.ndim == 2 else 0)

    run_epochs(
        step, parameters, cases, epochs=epochs, lr=max(rates), warm_up=warm_up,
        batch_size=batch_size, after_epoch=after_epoch, progress=progress, seed=seed,
    )  # fmt: skip


def run_epochs(
    step: Callable[[Array, float, float], None],
    parameters: list[Array],
    cases: int,
    *,
    epochs: int,
    lr: float,
    warm_up: float,
    batch_size: int,
    after_epoch: Callable[[int], object] | None,
    progress: Progress,
    seed: int,
) -> None:
    """Call ``step(rows, share of training done, share of the rate)`` on ``ascend``'s schedule."""
    at_least(1, epochs=epochs, batch_size=batch_size)
    not_negative(warm_up=warm_up)
    with seeded(seed), np.errstate(over="ignore", invalid="ignore"):
        for epoch in progress(range(epochs)):
            for index, rows in enumerate(minibatches(cases, batch_size, parameters[0])):
                done = (epoch + index * batch_size / cases) / epochs
                step(rows, done, min(1, 2 * (1 - done), done / warm_up if warm_up else 1))
            if not all(math.isfinite(end) for p in parameters for end in extremes(p)):
                raise FloatingPointError(
                    f"Training diverged in epoch {epoch + 1}. Lower the learning rate (now {lr:g})."
                )
            if after_epoch:
                after_epoch(epoch + 1)


def minibatches(cases: int, size: int, like: Array) -> Iterator[Array]:
    """The rows of each minibatch of one epoch, shuffled, as arrays of the kind of ``like``."""
    order = library(like).randperm(cases) if is_tensor(like) else generator().permutation(cases)
    return (order[first : first + size] for first in range(0, cases, size))
