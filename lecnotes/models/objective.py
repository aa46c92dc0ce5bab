"""What ``train`` minimises for a loss. It goes by which loss it is given, and never tries one out.

The book's errors and torch's squared and absolute ones compare standardised values, so each target
counts equally, and a penalty has the same effect in any units. Every other loss, such as a function
of your own, gets outputs and targets in your units, and is added to the penalty as it stands.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lecnotes.models import experts, mdn
from lecnotes.models.losses import cross_entropy, squared_error
from lecnotes.models.scaling import in_units
from lecnotes.models.units import Units

Loss = Callable[[Any, Tensor], Tensor]

_SQUARED = (
    squared_error,
    experts.cooperative_error,
    experts.expected_error,
    F.mse_loss,
    nn.MSELoss,
)
_ABSOLUTE = (F.l1_loss, nn.L1Loss)
_HUBER = (F.huber_loss, nn.HuberLoss, F.smooth_l1_loss, nn.SmoothL1Loss)
_LIKELIHOODS = (experts.mixture_error, mdn.negative_log_likelihood)
_TORCHS_FOR_CLASSES = (F.cross_entropy, nn.CrossEntropyLoss, F.nll_loss, nn.NLLLoss)


def _kind(loss: Loss) -> Any:
    """The function or the class of a loss, without its settings."""
    return type(loss) if isinstance(loss, nn.Module) else getattr(loss, "func", loss)


def is_squared(loss: Loss) -> bool:
    """Whether the loss is known to be least for the targets' mean, outliers and all."""
    return _kind(loss) in (*_SQUARED, experts.mixture_error)


def is_own(loss: Loss) -> bool:
    """Whether the loss is neither the book's nor torch's."""
    return not getattr(_kind(loss), "__module__", "").startswith(("torch.nn", "lecnotes.models"))


def compares_with_targets(loss: Loss) -> bool:
    """Whether outputs estimate the targets, and are not logits. A reader's loss is taken to."""
    return is_own(loss) or _kind(loss) in _SQUARED + _ABSOLUTE + _HUBER + _LIKELIHOODS


def takes_labels(net: nn.Module, loss: Loss, t: np.ndarray, leading_axes: int) -> bool:
    """Whether the targets, of which ``leading_axes`` axes count cases, are class numbers."""
    if _kind(loss) in _TORCHS_FOR_CLASSES or getattr(net, "classify", False):
        return math.prod(t.shape[leading_axes:]) == 1
    return _kind(loss) is cross_entropy


def for_each_member(loss: Loss) -> Loss:
    """Torch's losses for classes would take the members of a batch for its cases."""
    if _kind(loss) not in _TORCHS_FOR_CLASSES:
        return loss

    def summed(y: Tensor, t: Tensor) -> Tensor:
        each = t.expand(y.shape if t.is_floating_point() else y.shape[:2])
        return torch.stack(list(map(loss, y, each))).sum()

    return summed


class Objective:
    """``loss`` of a size that suits an optimiser, for outputs and targets that are in ``units``."""

    def __init__(self, loss: Loss, units: Units | None, members: int | None) -> None:
        self.loss = for_each_member(loss) if members else loss
        self.inverse: Units | None = None
        self.factor = self.size = 1.0  # on the loss and the penalty, and on the penalty reported
        kind = _kind(loss)
        if units and (kind in _SQUARED + _ABSOLUTE or loss is experts.mixture_error):
            self.inverse = units.inverse()
            self.size = float(np.mean(units.scale ** (1 if kind in _ABSOLUTE else 2)))
        elif units and kind not in _LIKELIHOODS:
            # A constant factor moves no minimum, and lifts tiny gradients above Adam's ε.
            self.factor = min(1, float(units.scale.min())) ** -2
            self.size = 1 / self.factor

    def __call__(self, y: Any, t: Tensor) -> Tensor:
        if isinstance(y, Tensor) and y.shape == t.shape[:-1]:  # a net that gives (N,)
            t = t.squeeze(-1)
        if self.inverse:
            with torch.no_grad():
                self.own = self.loss(y, t)
            self.standard = self.loss(in_units(y, self.inverse), self.inverse.restore(t))
        else:
            self.own = self.loss(y, t)
            self.standard = self.own if self.factor == 1 else self.factor * self.own
        return self.standard

    def reported(self, error: Tensor) -> float:
        """The last step's loss plus penalty, ``error``, in the caller's units."""
        return self.own.item() + self.size * (error.item() - self.standard.item())
