"""Random numbers that leave the global state alone, and what the hardware can do."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from lecnotes.models.arrays import Array, is_tensor, library

if TYPE_CHECKING:
    import torch

Progress = Callable[[range], Iterable[int]]
"""Wraps the range of epochs, as ``lecnotes.teaching.progress`` does to show a bar."""

_generator: ContextVar[np.random.Generator | None] = ContextVar("generator", default=None)
_one_at_a_time = threading.RLock()  # torch has one generator, and sliders run in a second thread


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Inside the block, the models' random numbers and all of torch's come from ``seed``."""
    with _one_at_a_time, ExitStack() as undo:
        undo.callback(_generator.reset, _generator.set(np.random.default_rng(seed % 2**64)))
        if torch := sys.modules.get("torch"):
            active = torch.cuda.is_initialized()
            devices = range(torch.cuda.device_count()) if active else []
            undo.enter_context(torch.random.fork_rng(devices=devices))
            torch.default_generator.manual_seed(int(seed))
            if active:
                torch.cuda.manual_seed_all(seed)
        yield


def generator() -> np.random.Generator:
    """numpy's source of random numbers: that of the ``seeded`` block, or else a fresh one."""
    return _generator.get() or np.random.default_rng()


def normal_like(x: Array) -> Array:
    """A draw from N(0, 1) for each entry of ``x``."""
    if is_tensor(x):
        return library(x).randn_like(x)
    return generator().standard_normal(x.shape, x.dtype)


def uniform_like(x: Array) -> Array:
    """A uniform draw between 0 and 1 for each entry of ``x``."""
    return library(x).rand_like(x) if is_tensor(x) else generator().random(x.shape, x.dtype)


def has_bfloat16(device: torch.device) -> bool:
    """Whether ``device`` multiplies bfloat16 natively, and so faster than float32."""
    import torch

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported()
    # Torch has no public test for a CPU, so a version without the private one gets float32.
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def on_first_use(module: str, **homes: str) -> Callable[[str], Any]:
    """A ``__getattr__`` for ``module``, which loads each named torch class only when asked."""

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    return load
