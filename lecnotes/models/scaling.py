"""Lets a net's weights work in standard units, while ``net(x)`` takes and gives the caller's own.

The package's nets take the units of the data that they are first fitted to, and keep them for
good. Their first and last layers hold them, so a slice, a copy or a ``state_dict`` takes them
along. Any other module, and a net whose weights you have set, is trained as it stands. One line
gives it units:

>>> own = nn.Sequential(nn.Linear(1, 8), nn.Tanh(), nn.Linear(8, 1))
>>> net = Standardised(own, x=[2020, 2022], t=[3000, 5000])
>>> net.output_units
Conversion(centre=[4000.], scale=[1000.])
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lecnotes.models.columns import (
    columns_of,
    copy_of,
    first_layer,
    input_width,
    keep_columns,
    remember_columns,
    set_columns,
)
from lecnotes.models.inputs import NUMPY, as_rows, kind_of, to_numpy
from lecnotes.models.mixture import Mixture
from lecnotes.models.units import Units, measure, robust_units_of, target_units_of

_SIDES = ("input_units", "output_units")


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
        self.units = Units(*to_numpy(state).copy())

    def extra_repr(self) -> str:
        with np.printoptions(precision=3, threshold=6):
            return f"centre={self.units.centre}, scale={self.units.scale}"


class Standardised(nn.Module):
    """``net`` with the units of inputs ``x`` before it, and those of targets ``t`` after it.

    Leave ``t`` out unless the outputs estimate the targets and are free to take any value: so
    leave it out for classes, or after a sigmoid. Leave ``x`` out if the inputs have units already,
    as when you give a trained net a new last layer. Leave both out to load a saved ``state_dict``.
    Each column gets its own units, but cases with more axes, such as pictures, get one for all.
    """

    def __init__(self, net: nn.Module, x: Any = None, t: Any = None) -> None:
        super().__init__()
        if output_units(net) or (input_units(net) and x is not None):
            raise ValueError("net has units already. Build a new net for data in other units.")
        self.net, like = net, precision(net, "input_units")
        keep_columns(self)
        self.register_load_state_dict_pre_hook(adopt_units)
        set_columns(self, names := columns_of(net)._replace(t=None))
        remember_columns(self, x := x if x is None else names.inputs(x), t)
        rules: list[Any] = [robust_units_of, partial(target_units_of, robust=True)]
        for side, rule, name, values in zip(_SIDES, rules, "xt", (x, t), strict=True):
            if values is not None:
                rows = as_rows(values, name, kind_of(values))
                pictures = rows.ndim > 2 and not hasattr(first_layer(net), "members")
                set_units(
                    self, side, measure(rule, rows.reshape(-1, 1) if pictures else rows), like
                )

    def forward(self, x: Tensor) -> Any:
        return self.net(x)


@dataclass(frozen=True)
class _New:
    entrances: dict[nn.Module, int | None]
    outputs: int | None
    checksum: int


def await_units(net: Any, entrances: dict[nn.Module, int | None], outputs: int | None) -> None:
    """Mark a net that the package has just built, so that its first fit sets its units.

    Each of ``entrances`` reads so many columns, or with None a picture, whose pixels share one
    scale. ``outputs`` is the number of real targets that the net can estimate.
    """
    net._new = _New(entrances, outputs, _checksum(net))


def _checksum(net: nn.Module) -> int:
    total = zlib.crc32(repr([type(m) for m in net.modules() if type(m) is not Conversion]).encode())
    for p in net.parameters():
        total = zlib.crc32(p.detach().cpu().float().numpy().tobytes(), total)
    return total


def fit_units(net: Any, x: Any, t: Any = None, robust: bool = False) -> None:
    """Give a new net from the package the units of inputs ``x`` and of real targets ``t``.

    A net that has been fitted or changed is left alone. ``robust`` suits a loss that, unlike
    squared error, pays little heed to outlying targets.
    """
    new, like = vars(net).get("_new"), next(net.parameters())
    if new and new.checksum == _checksum(net):
        rows = as_rows(columns_of(net).inputs(x), "x", kind_of(x), input_width(net))
        targets = None if t is None else as_rows(columns_of(net).targets(t), "t", NUMPY)
        for layer, width in new.entrances.items():
            seen = _cases(net, rows[..., :width]) if width else rows.reshape(-1, 1)
            set_units(layer, "input_units", measure(robust_units_of, seen), like)
        if targets is not None and targets.shape[-1] == new.outputs:
            units = measure(partial(target_units_of, robust=robust), _cases(net, targets))
            set_units(_exit(net), "output_units", units, like)
    settle(net, x, t)


def settle(net: nn.Module, x: Any, t: Any) -> None:
    """End a net's first fit: it keeps the units that it has, and the names of these columns."""
    vars(net).pop("_new", None)
    remember_columns(net, x, t)


@contextmanager
def new_again_on_failure(net: Any) -> Iterator[None]:
    """A fit that fails, and leaves a new net's weights as they were, was not its first."""
    new, names = vars(net).get("_new"), columns_of(net)
    try:
        yield
    except BaseException:
        if new and new.checksum == _checksum(net):
            drop_units(net)
            set_columns(net, names)
            net._new = new
        raise


def _cases(net: nn.Module, rows: Any) -> Any:
    own = rows.ndim == 3 and len(rows) == getattr(first_layer(net), "members", None)
    return rows if own else rows.reshape(-1, rows.shape[-1])


def in_units(y: Any, units: Units) -> Any:
    """A net's outputs, as a tensor, a ``Mixture`` or ``Opinions``, restored to ``units``."""
    if isinstance(y, Tensor):
        return units.restore(y.double() if units.needs_float64 else y)
    if isinstance(y, Mixture):
        fine = units.needs_float64
        return (Mixture(y.logits, y.mu.double(), y.log_sigma) if fine else y).in_units(units)
    outputs = in_units(y.y, units.for_components)
    return type(y)(y.a.to(outputs), outputs)


def to_standard(layer: Any, x: Tensor) -> Tensor:
    """The inputs of ``layer`` as its weights take them."""
    conversion = layer._modules.get("input_units")
    return conversion.units.standardise(x).to(conversion.like.dtype) if conversion else x


def _before(layer: Any, args: tuple[Any, ...]) -> tuple[Any, ...]:  # pickled nets name this
    return to_standard(layer, args[0]), *args[1:]


def _after(layer: Any, args: Any, y: Any) -> Any:  # and this
    return in_units(y, layer.output_units.units) if layer.output_units else y


def set_units(layer: nn.Module, side: str, units: Units, like: Tensor) -> None:
    """Give ``layer`` its ``"input_units"`` or ``"output_units"``, as ``side`` says."""
    if not hasattr(layer, side) and side == "input_units":
        layer.register_forward_pre_hook(_before)
    elif not hasattr(layer, side):
        layer.register_forward_hook(_after)
    setattr(layer, side, Conversion(units, like))


def drop_units(net: nn.Module) -> None:
    """Let ``net`` take and give standard units."""
    for layer in list(net.modules()):
        layer._modules.update(dict.fromkeys(layer._modules.keys() & _SIDES))


def bare(net: Any) -> Any:
    """A copy of ``net`` that takes and gives standard units."""
    drop_units(net := copy_of(net))
    return net


def adopt_units(net: nn.Module, state: dict[str, Any], prefix: str = "", *_: Any) -> None:
    """A hook for ``load_state_dict``, by which a net takes the units of a saved one, or none."""
    if all(prefix + name in state for name, _ in net.named_parameters()):
        drop_units(net)
    for key in state:
        *path, side, last = ["", *key.removeprefix(prefix).split(".")]
        if key.startswith(prefix) and last == "_extra_state" and side in _SIDES:
            layer, units = net.get_submodule(".".join(path[1:])), Units(*to_numpy(state[key]))
            set_units(layer, side, units, next(net.parameters()))
            settle(net, None, None)


def _all_units(net: nn.Module, side: str) -> list[Units]:
    return [found.units for layer in net.modules() if (found := layer._modules.get(side))]  # type: ignore[misc]


def input_units(net: nn.Module) -> Units | None:
    """The units in which ``net`` takes its inputs, or None if it takes them as they are."""
    return next(iter(_all_units(net, "input_units")), None)


def output_units(net: nn.Module) -> Units | None:
    """The units in which ``net`` gives its outputs, or None if it gives them as they are."""
    return getattr(_exit(net)._modules.get("output_units"), "units", None)


def _exit(net: nn.Module) -> nn.Module:
    return _exit(net[-1]) if isinstance(net, nn.Sequential) else net


def precision(net: nn.Module, side: str) -> Tensor:
    """A ``like`` for the net's inputs or targets: its weights, or float64 if they need that."""
    like = next(first_layer(net).parameters()).detach()
    fine = any(units.needs_float64 for units in _all_units(net, side))
    return like.new_empty(0, dtype=torch.float64) if fine else like


def without_dropout(net: nn.Module, x: Tensor) -> Any:
    """``net(x)`` in evaluation mode. The net is left in the mode that it had."""
    was_training = net.training
    try:
        return net.eval()(x)
    finally:
        net.train(was_training)
