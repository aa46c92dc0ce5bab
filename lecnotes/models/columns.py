"""Which columns a torch net takes and gives: how many, and their names if its data had any.

The package's nets save the names with their weights. Nothing is attached to any other module, so
a saved or copied one has no names, unless ``scaling.Standardised`` holds them.
"""

import copy
import json
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import torch
from torch import nn

from lecnotes.models.tables import Columns, by_name, column_names

Net = TypeVar("Net", bound=nn.Module)

_VERSION = 1
_beside: WeakKeyDictionary[nn.Module, SimpleNamespace] = WeakKeyDictionary()


class Names(NamedTuple):
    """The names of a net's inputs ``x`` and targets ``t``, or None where it met none."""

    x: Columns
    t: Columns

    def inputs(self, x: Any) -> Any:
        """A table's inputs, in the net's order."""
        return by_name(x, self.x)

    def targets(self, t: Any) -> Any:
        """A table's targets, in the net's order."""
        return by_name(t, self.t, "t")


def first_layer(net: nn.Module) -> Any:
    """The first layer with weights."""
    for layer in net.modules():
        if any(p is not None for p in layer._parameters.values()):
            return layer
    raise ValueError("net has no weights.")


def input_width(net: nn.Module) -> int | None:
    """The number of columns that ``net`` takes, unless a reader's own code meets them first."""
    if hasattr(net, "in_features") and net._parameters:
        return getattr(net, "in_features", None) or None  # a lazy layer has 0
    if type(net) is not nn.Sequential and not type(net).__module__.startswith("lecnotes.models"):
        return None
    parts = (m for m in net.children() if type(m).__name__ not in ("Dropout", "Conversion"))
    return next(map(input_width, parts), None)


def keep_columns(layer: Any) -> None:
    """Let a layer that the package has built hold its net's names, and save them."""
    layer.columns = layer.target_columns = None
    layer.register_state_dict_post_hook(_save)
    layer.register_load_state_dict_pre_hook(_load)


def _holder(net: nn.Module) -> Any:
    holder = net if "target_columns" in vars(net) else first_layer(net)
    return holder if "columns" in vars(holder) else _beside.setdefault(net, SimpleNamespace())


def columns_of(net: nn.Module) -> Names:
    """The names that ``net`` was fitted to."""
    held = vars(_holder(net))
    return Names(held.get("columns"), held.get("target_columns"))


def set_columns(net: nn.Module, names: Names) -> None:
    """Replace the names of ``net``."""
    holder = _holder(net)
    holder.columns, holder.target_columns = names


def remember_columns(net: nn.Module, x: Any, t: Any) -> None:
    """Give ``net`` the names of these data, where it has none yet."""
    known = columns_of(net)
    set_columns(net, Names(known.x or column_names(x), known.t or column_names(t)))


def copy_of(net: Net) -> Net:
    """A deep copy of ``net``, which has its names."""
    twin = copy.deepcopy(net)
    set_columns(twin, columns_of(net))
    return twin


def _save(layer: nn.Module, state: dict[str, Any], prefix: str, *_: Any) -> None:
    """The names go in as a tensor of JSON's bytes, since safetensors and loops expect tensors."""
    if any(names := columns_of(layer)):
        x, t = (side and list(map(str, side)) for side in names)
        text = json.dumps({"version": _VERSION, "x": x, "t": t})
        state[prefix + "columns"] = torch.tensor(list(text.encode()), dtype=torch.uint8)


def _load(layer: nn.Module, state: dict[str, Any], prefix: str, *_: Any) -> None:
    if prefix + "columns" in state:
        saved = json.loads(bytes(state.pop(prefix + "columns").tolist()))
        if saved["version"] != _VERSION:
            raise ValueError("This net was saved by a later version of lecnotes. Upgrade it.")
        set_columns(layer, Names(*(saved[side] and tuple(saved[side]) for side in "xt")))
