"""The torch module behind ``lecnotes.models.mdn.MDN``."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from lecnotes.models.columns import columns_of, first_layer, remember_columns
from lecnotes.models.mdn import NumpyMDN, outline, spread_components, three_heads
from lecnotes.models.mixture import Mixture
from lecnotes.models.network import linear_layers, mlp, numpy_copy
from lecnotes.models.scaling import output_units, set_units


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
        sizes, self.floor, x_units, t_units, standard = outline(
            x, t, hidden, components, diagonal, floor
        )
        if standard.shape[:-2] not in ((), (1,), (members,)):
            raise ValueError(f"x has data for {len(standard)} nets, but members is {members}.")
        self.components, self.targets = components, standard.shape[-1]
        self.net = mlp(sizes, members=members, standardise=False, seed=seed)
        bias = linear_layers(self.net)[-1].bias.detach()
        spread_components(bias, components, standard)
        remember_columns(self, x, t)
        set_units(first_layer(self), "input_units", x_units, bias)
        set_units(self, "output_units", t_units, bias)

    def forward(self, x: Tensor) -> Mixture:
        """The mixture for each case."""
        return three_heads(self.net(x), self.components, self.targets, self.floor)

    def to_numpy(self, member: int = 0) -> NumpyMDN:
        """A copy that needs no torch: of this net, or of one ``member`` of a batch."""
        inner, t_units = numpy_copy(self.net, member), output_units(self)
        rest: Any = inner.x_units, t_units and t_units.of_member(member), *columns_of(self)
        return NumpyMDN(inner.net, self.components, self.floor, *rest)
