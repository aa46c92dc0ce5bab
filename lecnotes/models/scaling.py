"""Lets a net work in standard units, while ``net(x)`` takes and gives the caller's own.

The layers that first meet the data get a child ``input_units``, and the last layer a child
``output_units``. Hooks apply them, so the net keeps its layers and weights, and a slice, a copy or
a ``state_dict`` takes the units along. Data near unit scale leave the net as it is.
"""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lecnotes.models.inputs import NUMPY, as_rows, kind_of, to_numpy
from lecnotes.models.mixture import Mixture
from lecnotes.models.tables import by_name, column_names
from lecnotes.models.units import (
    Units,
    near_unit_scale,
    robust_units_of,
    target_units_of,
    typical_rows,
)

_FAR = 100  # spreads from its centre, at which typical data must be in other units altogether


class Conversion(nn.Module):
    """Holds a layer's units, in float64 whatever the precision of the net."""

    like: Tensor

    def __init__(self, units: Units, like: Tensor) -> None:
        super().__init__()
        self.units = units
        self.register_buffer("like", like.new_empty(0), persistent=False)

    def get_extra_state(self) -> Tensor:
        return torch.tensor(np.stack([self.units.centre, self.units.scale]))

    def set_extra_state(self, state: Tensor) -> None:
        self.units = Units(*to_numpy(state))


def in_units(y: Any, units: Units) -> Any:
    """A net's outputs, as a tensor, a ``Mixture`` or ``Opinions``, restored to ``units``."""
    if isinstance(y, Mixture):
        fine = units.needs_float64
        return (Mixture(y.logits, y.mu.double(), y.log_sigma) if fine else y).in_units(units)
    if isinstance(y, Tensor):
        return units.restore(y.double() if units.needs_float64 else y)
    outputs = in_units(y.y, units)
    return type(y)(y.a.to(outputs), outputs)


def to_standard(layer: Any, x: Tensor) -> Tensor:
    """The inputs of ``layer`` as its weights take them."""
    conversion = layer._modules.get("input_units")
    return conversion.units.standardise(x).to(conversion.like.dtype) if conversion else x


def _before(layer: Any, args: tuple[Any, ...]) -> tuple[Any, ...]:
    return to_standard(layer, args[0]), *args[1:]


def _after(layer: Any, args: Any, y: Any) -> Any:
    return in_units(y, layer.output_units.units) if layer.output_units else y


def set_units(layer: nn.Module, side: str, units: Units, like: Tensor) -> None:
    """Give ``layer`` its ``"input_units"`` or ``"output_units"``, as ``side`` says."""
    if not hasattr(layer, side) and side == "input_units":
        layer.register_forward_pre_hook(_before)
    elif not hasattr(layer, side):
        layer.register_forward_hook(_after)
    setattr(layer, side, Conversion(units, like))


def _all_units(net: nn.Module, side: str) -> list[Units]:
    return [found.units for layer in net.modules() if (found := layer._modules.get(side))]  # type: ignore[misc]


def input_units(net: nn.Module) -> Units | None:
    """The units in which ``net`` takes its inputs, or None if it takes them as they are."""
    return next(iter(_all_units(net, "input_units")), None)


def output_units(net: nn.Module) -> Units | None:
    """The units in which ``net`` gives its outputs, or None if it gives them as they are."""
    return next(iter(_all_units(net, "output_units")), None)


def bare(net: Any) -> Any:
    """A copy of ``net`` that takes and gives standard units."""
    net = copy.deepcopy(net)
    for layer in list(net.modules()):
        for side in {"input_units", "output_units"} & set(layer._modules):
            setattr(layer, side, None)
    return net


def first_layer(net: nn.Module) -> Any:
    """The first layer with weights, which also remembers what the net was fitted to."""
    for layer in net.modules():
        if layer._parameters:
            return layer
    raise ValueError("net has no weights.")


def precision(net: nn.Module, side: str) -> Tensor:
    """A ``like`` for the net's inputs or targets: its weights, or float64 if they need that."""
    like = next(net.parameters()).detach()
    fine = any(units.needs_float64 for units in _all_units(net, side))
    return like.new_empty(0, dtype=torch.float64) if fine else like


def adopt_units(net: nn.Module, state: dict[str, Any], prefix: str, *_: Any) -> None:
    """A hook for ``load_state_dict``, by which a new net takes on the units of a saved one."""
    for key in state:
        *path, side, last = ["", *key.removeprefix(prefix).split(".")]
        if key.startswith(prefix) and last == "_extra_state" and side.endswith("put_units"):
            layer = net.get_submodule(".".join(path[1:]))
            set_units(layer, side, Units(*to_numpy(state[key])), next(net.parameters()))


def fit_units(net: nn.Module, x: Any, t: Any = None, robust: bool = False) -> None:
    """Give ``net`` the units of inputs ``x`` and real targets ``t``, if they are not near 1.

    A net that has been fitted before keeps its units, so that training can carry on. ``robust``
    suits a loss that, unlike squared error, pays little heed to outlying targets.
    """
    first, like = first_layer(net), next(net.parameters()).detach()
    first.columns = getattr(first, "columns", None) or column_names(x)
    x = by_name(x, first.columns)
    fitted = getattr(first, "fitted", False) or bool(input_units(net) or output_units(net))
    x = as_rows(x, "x", kind_of(x), input_width(net))
    x = x.detach().cpu().numpy() if isinstance(x, Tensor) else x
    if x.ndim == 3 and hasattr(first, "members"):
        x = x.reshape(-1, x.shape[-1])
    if _needs_units(x, input_units(net), fitted):
        for layer, seen in _entrances(net, x).items():
            seen = seen if seen.ndim == 2 else seen.reshape(-1, 1)  # pictures have one scale
            if not near_unit_scale(seen) or getattr(layer, "input_units", None):
                set_units(layer, "input_units", robust_units_of(seen), like)
    if t is not None:
        t = as_rows(t, "t", NUMPY)
        t = t.reshape(-1, t.shape[-1])
        if _needs_units(t, output_units(net), fitted) and not _scales_itself(net, x):
            last = net
            while isinstance(last, nn.Sequential):
                last = last[-1]
            set_units(last, "output_units", target_units_of(t, robust), like)
    first.fitted = True


def input_width(net: nn.Module) -> int | None:
    """The number of columns that ``net`` takes, if its first layer says."""
    return getattr(first_layer(net), "in_features", None)


def _needs_units(values: np.ndarray, units: Units | None, fitted: bool) -> bool:
    if not fitted:
        return not near_unit_scale(values)
    z = typical_rows(values)
    z = units.standardise(z) if units and len(units.scale) in (1, z.shape[-1]) else z
    return bool((np.median(np.abs(z), axis=0) > _FAR).any())


def without_dropout(net: nn.Module, x: Tensor) -> Any:
    """``net(x)`` in evaluation mode. The net is left in the mode that it had."""
    was_training = net.training
    try:
        return net.eval()(x)
    finally:
        net.train(was_training)


def _entrances(net: nn.Module, x: np.ndarray) -> dict[nn.Module, np.ndarray]:
    """The layers with weights or dropout that no other such layer feeds, and what each receives.

    Autograd finds them: an input needs a gradient only if it has passed through one of them.
    """
    seen = {}

    def note(layer: nn.Module, args: tuple[Any, ...]) -> tuple[Any, ...]:
        h = args[0]
        if not isinstance(h, Tensor) or h.requires_grad or not h.is_floating_point():
            return args
        seen[layer] = to_numpy(h)
        return torch.zeros_like(h, dtype=like.dtype).requires_grad_().clone(), *args[1:]

    like = next(net.parameters())
    layers = [m for m in net.modules() if m._parameters or "Dropout" in type(m).__name__]
    hooks = [layer.register_forward_pre_hook(note, prepend=True) for layer in layers]
    cases = np.arange(len(x))
    ends = np.r_[x.argmin(0).ravel(), x.argmax(0).ravel()] if x.ndim == 2 else cases[:0]
    try:
        with torch.enable_grad():
            rows = np.union1d(typical_rows(cases), ends)
            without_dropout(net, like.new_tensor(x[rows], dtype=torch.float64))
    finally:
        for hook in hooks:
            hook.remove()
    return seen


@torch.no_grad()
def _scales_itself(net: nn.Module, x: np.ndarray) -> bool:
    """Whether the net's author has already made its outputs large."""
    y = without_dropout(net, precision(net, "input_units").new_tensor(typical_rows(x)[:64]))
    return not output_units(net) and isinstance(y, Tensor) and float(y.abs().median()) > _FAR
