"""What a loss means for training: which targets it takes, and how it depends on their units."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lecnotes.models import experts
from lecnotes.models.arrays import cast
from lecnotes.models.losses import cross_entropy, squared_error
from lecnotes.models.mixture import Mixture
from lecnotes.models.scaling import in_units
from lecnotes.models.units import Units, near_unit_scale, units_of

Loss = Callable[[Any, Tensor], Tensor]

_WITHOUT_A_SCALE = (
    squared_error,
    experts.cooperative_error,
    experts.expected_error,
    experts.mixture_error,
    F.mse_loss,
    F.l1_loss,
)


def is_squared(loss: Loss) -> bool:
    """Whether the loss is known to grow as the square of an error."""
    loss = getattr(loss, "func", loss)
    return isinstance(loss, nn.MSELoss) or (loss in _WITHOUT_A_SCALE and loss is not F.l1_loss)


def for_each_member(loss: Loss) -> Loss:
    """Torch's losses for classes would take the members of a batch for its cases."""
    if not _is_torchs_for_classes(loss):
        return loss

    def summed(y: Tensor, t: Tensor) -> Tensor:
        each = t.expand(y.shape if t.is_floating_point() else y.shape[:2])
        return torch.stack(list(map(loss, y, each))).sum()

    return summed


def _is_torchs_for_classes(loss: Loss) -> bool:
    loss = getattr(loss, "func", loss)
    return isinstance(loss, nn.CrossEntropyLoss | nn.NLLLoss) or loss in (
        F.cross_entropy,
        F.nll_loss,
    )


def takes_labels(net: nn.Module, loss: Loss, t: np.ndarray, leading_axes: int) -> bool:
    """Whether the targets, of which ``leading_axes`` axes count cases, are class numbers."""
    if _is_torchs_for_classes(loss) or getattr(net, "classify", False):
        return math.prod(t.shape[leading_axes:]) == 1
    return getattr(loss, "func", loss) is cross_entropy


def outputs_need_units(net: nn.Module, loss: Loss, t: np.ndarray) -> bool:
    """Whether the outputs stand for the targets themselves, and not for logits or the like.

    A loss of the reader's own says so by depending on y − t alone.
    """
    if isinstance(net, experts.MixtureOfExperts):
        return not net.classify
    if loss is squared_error:
        return True
    if near_unit_scale(t):
        return False
    units = units_of(t)
    target = torch.tensor(t.reshape(-1, t.shape[-1]) if t.ndim > 2 else t)
    step = torch.tensor(units.scale)
    try:
        here, there = (float(loss(target + k * step, target + (k - 1) * step)) for k in (1, 2))
    except (ValueError, RuntimeError, IndexError, AttributeError, TypeError):
        return False  # it takes outputs of another shape
    return math.isclose(here, there, rel_tol=1e-5)


class StandardLoss:
    """``loss`` of a size near 1, for outputs and targets that are in ``units``.

    The book's losses, and torch's plain ones, compare standardised values, so that each target
    counts equally. Any other may hold numbers in the caller's units, so it is only divided by its
    size. A likelihood is left alone: other units merely add a constant to it.
    """

    def __init__(self, loss: Loss, units: Units, members: int) -> None:
        self.loss, self.units, self.members = loss, units, members
        self.inverse, self.size = units.inverse(), 0.0
        self.plain = loss in _WITHOUT_A_SCALE or isinstance(loss, nn.MSELoss | nn.L1Loss)

    def __call__(self, y: Any, t: Tensor) -> Tensor:
        self.own = self.standard = self.loss(y, t)
        if isinstance(y, Mixture):
            self.size = 1.0
            return self.own
        if not self.size:
            with torch.no_grad():  # a second difference, which is scale² for a squared error
                step = cast(self.units.scale, t)
                rise = (self.loss(y, t + step) + self.loss(y, t - step)) / 2 - self.own
            self.size = abs(float(rise)) / self.members / t.shape[-1] or 1.0
        if self.plain:
            self.standard = self.loss(in_units(y, self.inverse), self.units.standardise(t))
        else:
            self.standard = self.own / self.size
        return self.standard

    def reported(self, error: Tensor) -> Tensor:
        """The last step's loss plus penalty, ``error``, in the caller's units."""
        if self.own is self.standard:
            return error
        return self.own.detach() + self.size * (error - self.standard.detach())
