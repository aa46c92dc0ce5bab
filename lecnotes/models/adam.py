"""The default optimiser of ``train``: torch's fused Adam, without the bookkeeping of its class.

For a small net that bookkeeping costs more than the update, and its first use loads torch's
compiler, which takes seconds. The weights move exactly as under ``torch.optim.Adam(fused=True)``.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

_DEFAULTS: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "weight_decay": 0.0}
_DEFAULTS |= {"amsgrad": False, "maximize": False}


class LeanAdam:
    """As much of an optimiser as ``train`` uses."""

    def __init__(self, parameters: Iterable[Tensor], lr: float) -> None:
        self.defaults = {"lr": lr, "eps": 1e-8}
        self.param_groups = [dict(self.defaults)]
        self.state = [
            (p, torch.zeros_like(p), torch.zeros_like(p), p.new_zeros((), dtype=torch.float32))
            for p in parameters
        ]

    def zero_grad(self) -> None:
        """Forget the gradients."""
        for p, *_ in self.state:
            p.grad = None

    @torch.no_grad()
    def step(self) -> None:
        """Move each weight that has a gradient."""
        if moving := [(p, p.grad, *rest) for p, *rest in self.state if p.grad is not None]:
            weights, gradients, means, squares, steps = map(list, zip(*moving, strict=True))
            settings: dict[str, Any] = _DEFAULTS | self.param_groups[0]
            adam(weights, gradients, means, squares, [], steps, fused=True, **settings)
