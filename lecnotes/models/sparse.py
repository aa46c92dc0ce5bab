"""Products that skip the units which are off, for equations that are written with a plain ``@``.

Most binary units are off, so ``v @ W`` is the sum of a few rows of ``W``.

>>> v, W = torch.eye(200)[:100], torch.randn(200, 500)
>>> with SkippingZeros():
...     torch.equal(v @ W, W[:100])
True
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag
from torch.overrides import TorchFunctionMode

MOST_ON = 0.3
"""With a larger share of its entries set, a matrix is multiplied quicker as it is."""
FEWEST_WEIGHTS = 150_000
"""The products of a smaller layer are over before their zeros could be found."""


class SkippingZeros(TorchFunctionMode):
    """Inside the block, wide float32 products on the CPU skip the zeros of their left matrix.

    The transpose of a right matrix is laid out once, so none may change inside the block.
    """

    def __init__(self) -> None:
        super().__init__()
        self._laid_out: dict[tuple[Any, ...], tuple[Tensor, Tensor]] = {}

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is Tensor.matmul and _worth_a_look(*args):
            return self._product(*args)
        return func(*args, **(kwargs or {}))

    def _product(self, left: Tensor, right: Tensor) -> Tensor:
        entries = np.ascontiguousarray(left.numpy())
        on = entries != 0
        if np.count_nonzero(on) > MOST_ON * on.size:
            return left @ right
        places, width = np.flatnonzero(on), len(right)
        starts = np.searchsorted(places, np.arange(0, on.size, width))
        found = places - places // width * width, starts, entries.take(places)
        columns, offsets, values = map(torch.from_numpy, found)
        table = self._by_rows(right)
        return embedding_bag(columns, table, offsets, mode="sum", per_sample_weights=values)

    def _by_rows(self, matrix: Tensor) -> Tensor:
        if matrix.is_contiguous():
            return matrix
        key = (matrix.data_ptr(), matrix.shape, matrix.stride())
        if key not in self._laid_out:  # holding the matrix too keeps its address from being reused
            # With a third axis, torch transposes twice as fast.
            self._laid_out[key] = matrix, matrix[None].contiguous()[0]
        return self._laid_out[key][1]


def _worth_a_look(left: Tensor, right: Tensor) -> bool:
    plain = all(
        m.ndim == 2 and m.is_cpu and m.dtype == torch.float32 and not m.requires_grad
        for m in (left, right)
    )
    return plain and left.shape[1] == len(right) and right.shape[1] >= 128
