"""The torch module behind ``lecnotes.models.mdn.MDN``."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lecnotes.models.backprop import NumpyNet
from lecnotes.models.inputs import NUMPY, as_pair, at_least, positive, to_numpy
from lecnotes.models.mdn import NumpyMDN, three_heads
from lecnotes.models.mixture import Mixture
from lecnotes.models.network import linear_layers, members_of, mlp
from lecnotes.models.scaling import first_layer, set_units
from lecnotes.models.tables import column_names
from lecnotes.models.units import robust_units_of, target_units_of


class MDN(nn.Module):
    """p(t | x) = Σₖ πₖ(x) N(t | μₖ(x), σₖ(x)²), with K isotropic or ``diagonal`` components.

    The training data ``x`` (N, D) and ``t`` (N, L) only set the sizes and the units. The net works
    with standardised values inside, so an isotropic component is round once each target is
    measured in its own spread. ``hidden`` is one layer's size, or a list of them.

    No σ falls below ``floor`` times the standard deviation of its target. By default the floor is
    a thousandth of the target's spread without its outliers.
    """

    def __init__(
        self,
        x: Any,
        t: Any,
        hidden: Sequence[int] | int,
        components: int,
        *,
        diagonal: bool = False,
        floor: float | None = None,
        members: int | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__()
        columns, (x, t) = column_names(x), as_pair(x, t, NUMPY)
        t = t[:, :, None] if x.ndim == 3 and t.ndim == 2 else t
        self.floor = 1e-3 if floor is None else floor
        at_least(1, components=components)
        positive(floor=self.floor)
        self.components, self.targets = K, L = components, t.shape[-1]
        outputs = K + K * L + (K * L if diagonal else K)
        sizes = [x.shape[-1], *np.ravel(hidden).tolist(), outputs]
        self.net = mlp(sizes, members=members, seed=seed)
        first, bias = first_layer(self.net), linear_layers(self.net)[-1].bias.detach()
        t_units = target_units_of(t, robust=floor is None)
        first.columns = columns
        set_units(first, "input_units", robust_units_of(x), bias)
        set_units(self, "output_units", t_units, bias)
        # Components that start in one place would take a long time to part.
        bias[..., K : K + K * L] = torch.linspace(-1.5, 1.5, 2 * K + 1)[1::2].repeat_interleave(L)
        # One starts wide enough for any outliers, whose gradients would drown all the others.
        if (reach := np.abs(t_units.standardise(t)).max()) > 30:
            bias[..., -L if diagonal else -1 :] = math.log(reach)

    def forward(self, x: Tensor) -> Mixture:
        """The mixture for each case."""
        return three_heads(self.net(x), self.components, self.targets, self.floor)

    def to_numpy(self, member: int = 0) -> NumpyMDN:
        """A copy that needs no torch: of this net, or of one ``member`` of a batch."""
        first: Any = first_layer(self.net)
        pick = member if members_of(self) else ...
        layers = linear_layers(self.net)
        W, b = ([to_numpy(getattr(m, name)[pick]) for m in layers] for name in ("weight", "bias"))
        units = first.input_units.units, self.get_submodule("output_units").units
        return NumpyMDN(NumpyNet(W, b), self.components, self.floor, *units, first.columns)  # type: ignore[arg-type]
