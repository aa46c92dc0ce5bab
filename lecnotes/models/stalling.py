"""The error for a net that has learned nothing, when its data's units are the likely cause."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from lecnotes.models.network import case_axis, predict
from lecnotes.models.objective import Loss, Objective, compares_with_targets, is_own
from lecnotes.models.scaling import input_units, output_units
from lecnotes.models.units import Units, typical_rows

_FAR = 20  # it decides only whether a failure is blamed on units, never how a net is trained
_GAIN = 0.1  # of the loss: a net that shuffled targets cost less than this explains under 5%
_NOTHING = "The net learned next to nothing, so its training was undone."
_NOT_TARGETS = (
    "The net's outputs were given the targets' units. If your loss reads them as something else, "
    'such as log-rates, pass standardise="inputs".'
)


class NothingLearned(ValueError):
    """The net's outputs fit other cases' targets about as well as their own."""


def want_of_units(net: nn.Module, loss: Loss, x: Tensor, t: Tensor) -> str:
    """What to do if ``net`` meets these data far from standard units, and otherwise nothing."""
    real, units = compares_with_targets(loss) and t.is_floating_point(), output_units(net)
    met = {"inputs": (x, input_units(net))} | ({"targets": (t, units)} if real else {})
    far = " and ".join(name for name, pair in met.items() if _is_far(*pair, case_axis(net, x)))
    if far == "targets" and input_units(net) and not units:
        return (
            "The targets are far from unit scale, and only the net's inputs have units. "
            "Give the targets theirs: net = Standardised(net, t=t), from lecnotes.models.scaling."
        )
    if far and (units or input_units(net)):
        return f"The {far} are far from the units that the net has for good. Build a new net."
    line = "net = Standardised(net, x, t)" if "targets" in far else "net = Standardised(net, x)"
    cure = f"Give it units first: {line}, with Standardised from lecnotes.models.scaling."
    return far and f"The {far} are far from unit scale, and the net has no units. {cure}"


def _is_far(values: Tensor, units: Units | None, axis: int) -> bool:
    """Whether, as the weights meet them, a column is large or all of them hardly vary."""
    ends = values.detach().aminmax(dim=axis, keepdim=True)
    rows = torch.cat([_sample(values.detach(), axis), *ends], axis).double()
    if units and units.scale.shape[-1] in (1, rows.shape[-1]):  # a reader's code may pick columns
        rows = units.standardise(rows)
    widest = (rows.amax(axis) - rows.amin(axis)).max()
    return bool(rows.abs().median(axis).values.max() > _FAR or 0 < widest < 4 / _FAR)


def _not_targets(net: nn.Module, loss: Loss) -> str:
    return _NOT_TARGETS if is_own(loss) and output_units(net) else ""


@torch.no_grad()
def check_learning(net: nn.Module, loss: Loss, x: Tensor, t: Tensor, whole: bool = True) -> None:
    """Refuse a net that training left useless for want of units, on the ``whole`` or a sample."""
    cure, doubt = want_of_units(net, loss, x, t), _not_targets(net, loss)
    if not (cure or doubt):
        return
    axis, error_of = case_axis(net, x), Objective(loss, net).as_given
    x, t = (x, t) if whole else (_sample(x, axis), _sample(t, axis))
    order = np.random.default_rng(0).permutation(t.shape[axis])
    others = t.index_select(axis, torch.tensor(np.roll(order, 1)[order.argsort()], device=t.device))
    error = error_of(y := predict(net, x), t)
    if cure and not torch.equal(t, others) and error_of(y, others) - error < _GAIN * error:
        raise NothingLearned(
            f"{_NOTHING} {cure} If units are not the cause, pass standardise=False."
        )
    if doubt and isinstance(y, Tensor) and error > 2 * abs(error_of(0 * y, t)):
        raise NothingLearned(f"{_NOTHING} {doubt}")


def likely_cure(net: nn.Module, loss: Loss, x: Tensor, t: Tensor) -> str:
    """What to try if training has diverged, where units may be the cause."""
    return want_of_units(net, loss, x, t) or _not_targets(net, loss)


@contextmanager
def undone_on_failure(net: nn.Module) -> Iterator[None]:
    """Put the weights back if training diverges or learns nothing."""
    start = [(p, p.detach().clone()) for p in net.parameters() if not is_lazy(p)]
    try:
        yield
    except (NothingLearned, FloatingPointError):
        for p, before in start:
            p.data.copy_(before)
        raise


def _sample(values: Tensor, axis: int) -> Tensor:
    rows = torch.tensor(typical_rows(np.arange(values.shape[axis])), device=values.device)
    return values.index_select(axis, rows)
