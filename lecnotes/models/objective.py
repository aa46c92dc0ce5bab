"""What ``train`` minimises for a loss. It goes by which loss it is given, and never tries one out.

The book's errors and torch's squared and absolute ones compare standardised values, so each target
counts equally. ``mixture_error`` does so until it is given a ``sigma``, which is in your units.

Any other loss may hold numbers of yours, so it gets outputs and targets in your units. It is then
divided by the targets' variance, as a squared error is. So a penalty and a learning rate have one
meaning at every scale. If your loss is not in squared units, multiply it until it is: an absolute
error by the targets' spread. Likelihoods, and any loss of an MDN, are not divided.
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
from lecnotes.models.network import members_of
from lecnotes.models.scaling import in_units, output_units

Loss = Callable[[Any, Tensor], Tensor]

_SQUARED = (
    squared_error,
    experts.cooperative_error,
    experts.expected_error,
    F.mse_loss,
    nn.MSELoss,
)
_ABSOLUTE = (F.l1_loss, nn.L1Loss)
_HUBER = (F.huber_loss, nn.HuberLoss)
_SMOOTH = (F.smooth_l1_loss, nn.SmoothL1Loss)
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
    return is_own(loss) or _kind(loss) in _SQUARED + _ABSOLUTE + _HUBER + _SMOOTH + _LIKELIHOODS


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
    """``loss`` in standard units, for a net whose outputs may have units of their own."""

    def __init__(self, loss: Loss, net: nn.Module) -> None:
        self.loss = for_each_member(loss) if members_of(net) else loss
        kind, units = _kind(loss), output_units(net)
        plain = kind in _SQUARED + _ABSOLUTE or loss is experts.mixture_error
        self.inverse = units.inverse() if units and plain else None
        unitless = kind in _LIKELIHOODS or isinstance(net, mdn.MDN)
        power = 0 if unitless else 1 if kind in _ABSOLUTE + _SMOOTH else 2
        self.size = float(np.mean(units.scale**power)) if units else 1.0
        self.divisor = 1.0 if plain else self.size

    def as_given(self, y: Any, t: Tensor) -> Tensor:
        """The loss in the caller's units. A net that gives (N,) is given targets (N,)."""
        flat = isinstance(y, Tensor) and y.shape == t.shape[:-1]
        return self.loss(y, t.squeeze(-1) if flat else t)

    def __call__(self, y: Any, t: Tensor) -> Tensor:
        with torch.set_grad_enabled(not self.inverse):
            self.own = self.standard = self.as_given(y, t)
        if self.inverse:
            self.standard = self.as_given(in_units(y, self.inverse), self.inverse.restore(t))
        elif self.divisor != 1:
            self.standard = self.own / self.divisor
        return self.standard

    def reported(self, error: Tensor) -> float:
        """The last step's loss plus penalty, ``error``, in the caller's units."""
        return self.own.item() + self.size * (error.item() - self.standard.item())
