"""The mixture density network: a net whose outputs describe a Gaussian mixture over the target.

Only ``MDN`` itself needs torch. The equations here and ``NumpyMDN`` do not.

>>> from lecnotes.data.inverse import folded_line
>>> from lecnotes.models.mdn import MDN
>>> from lecnotes.models.network import predict
>>> from lecnotes.models.training import train
>>> t, x = folded_line(500)
>>> net = MDN(x, t, hidden=16, components=3)
>>> losses = train(net, negative_log_likelihood, x, t, epochs=300, lr=0.03)
>>> round(mode(predict(net, [0.1])).item(), 1)
0.0
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lecnotes.models.arrays import Array, cast, concat, is_tensor, softplus, split, take_along
from lecnotes.models.backprop import NumpyNet
from lecnotes.models.entry import entry, total
from lecnotes.models.inputs import (
    NUMPY,
    as_rows,
    at_least,
    not_negative,
    positive,
    room_for,
    target_rows,
)
from lecnotes.models.losses import as_outputs
from lecnotes.models.mixture import Mixture
from lecnotes.models.numpy_models import NumpyModel
from lecnotes.models.runtime import on_first_use
from lecnotes.models.tables import Columns, column_names
from lecnotes.models.units import Units, measure, robust_units_of, target_units_of

if TYPE_CHECKING:
    from lecnotes.models.mdn_net import MDN as MDN

__getattr__ = on_first_use(__name__, MDN="lecnotes.models.mdn_net")


def _cases_innermost(a: Any) -> dict[str, Array]:
    """With the cases side by side in memory, work on a few components still fills vector units."""
    a = as_outputs(a, "a")
    return {"a": a.mT.contiguous().mT if is_tensor(a) else a}


@entry(_cases_innermost)
def three_heads(a: Array, K: int, L: int, floor: float) -> Mixture:
    """Read a net's outputs a as K components in L dimensions."""
    a_pi, a_mu, a_sigma = split(a, [K, K + K * L], axis=-1)
    rows = (*a.shape[:-1], K, -1)  # one row for each component
    least = math.log(floor)
    log_sigma = least + softplus(a_sigma - least)  # σ = floor + exp(a_sigma)
    return Mixture(a_pi, a_mu.reshape(rows), log_sigma.reshape(rows))


def head_signals(mixture: Mixture, t: Array, floor: float) -> Array:
    """Each case's derivatives of −ln p(t | x) by the outputs that ``three_heads`` read."""
    gamma, sigma = mixture.responsibilities(t), mixture.sigma
    z = (mixture.mu - t[..., None, :]) / sigma
    by_mu = gamma[..., None] * z / sigma
    by_sigma = gamma[..., None] * (1 - z**2) * (1 - floor / sigma)
    if sigma.shape != z.shape:  # one width serves all the targets
        by_sigma = by_sigma.sum(-1)
    rows = (*gamma.shape[:-1], -1)
    return concat([mixture.pi - gamma, by_mu.reshape(rows), by_sigma.reshape(rows)], -1)


def outline(
    x: Any, t: Any, hidden: Any, components: int, diagonal: bool, floor: float | None
) -> tuple[list[int], float, Units, Units, np.ndarray]:
    """A new MDN's sizes, its floor, the units of x and t, and the standardised targets."""
    x = as_rows(x, "x", NUMPY)
    t = target_rows(x, t)
    at_least(1, components=components)
    positive(floor=1 if floor is None else floor)
    K, L = components, t.shape[-1]
    sizes = [x.shape[-1], *np.ravel(hidden).tolist(), K + K * L + (K * L if diagonal else K)]
    t_units = measure(partial(target_units_of, robust=floor is None), t)
    return sizes, floor or 1e-3, measure(robust_units_of, x), t_units, t_units.standardise(t)


def spread_components(bias: Array, K: int, t: np.ndarray) -> None:
    """Set a new MDN's last biases for standardised targets ``t``."""
    L = t.shape[-1]
    # Components that start in one place would take a long time to part.
    bias[..., K : K + K * L] = cast(np.linspace(-1.5, 1.5, 2 * K + 1)[1::2].repeat(L), bias)
    # One starts wide enough for any outliers, whose gradients would drown all the others.
    if (reach := np.abs(t).max()) > 30:
        bias[..., -(bias.shape[-1] // K - 1 - L) :] = math.log(reach)


@dataclass(eq=False)
class NumpyMDN(NumpyModel):
    """An ``MDN`` that needs no torch. Call it on inputs to get their ``Mixture``."""

    net: NumpyNet
    components: int
    floor: float
    x_units: Units
    t_units: Units
    columns: Columns = None
    target_columns: Columns = None

    @classmethod
    def random(
        cls,
        x: Any,
        t: Any,
        hidden: Sequence[int] | int,
        components: int,
        *,
        diagonal: bool = False,
        floor: float | None = None,
        unit: str = "tanh",
        members: int | None = None,
        seed: int = 0,
    ) -> "NumpyMDN":
        """An untrained one, for a ``Learner``. The arguments are those of ``MDN``."""
        sizes, floor, x_units, t_units, standard = outline(
            x, t, hidden, components, diagonal, floor
        )
        net = NumpyNet.random(sizes, unit, members=members, seed=seed)
        net.W[-1] *= 0.3  # so that the biases decide where the components start
        spread_components(net.b[-1], components, standard)
        return cls(net, components, floor, x_units, t_units, column_names(x), column_names(t))

    def __call__(self, x: Any) -> Mixture:
        return self._read(self.net.predict(self.inputs(x))).in_units(self.t_units)

    def signals(self, outputs: list[Array], t: Array) -> tuple[float, list[Array]]:
        mixture = self._read(*outputs)
        error = float(negative_log_likelihood(mixture, t)) + self.log_scale()
        return error, [head_signals(mixture, t, self.floor)]

    def _read(self, a: Array) -> Mixture:
        return three_heads(a, self.components, self.t_units.scale.shape[-1], self.floor)


def _mixture(mixture: Any) -> None:
    if not isinstance(mixture, Mixture):
        raise ValueError(
            f"This needs a Mixture, as predict gives for an MDN, not a {type(mixture).__name__}."
        )


def _climbers(mixture: Any, steps: int) -> None:
    _mixture(mixture)
    not_negative(steps=steps)
    mu = mixture.mu
    room_for("The climbers", mu.shape[-2] * math.prod(mu.shape), "Use fewer cases.", mu.itemsize)


@entry(_mixture, total)
def negative_log_likelihood(mixture: Mixture, t: Array) -> Array:
    """E, the mean over cases of −ln p(t | x)."""
    return -mixture.log_density(t).mean(-1)


@entry(_mixture)
def mean(mixture: Mixture) -> Array:
    """m = Σₖ πₖ μₖ, with shape (N, L)."""
    return (mixture.pi[..., None] * mixture.mu).sum(-2)


@entry(_mixture)
def variance(mixture: Mixture) -> Array:
    """The expected ‖t − m‖², (N,). An isotropic σₖ² counts L times."""
    offset = mixture.mu - mean(mixture)[..., None, :]
    return (mixture.pi * (mixture.sigma**2 + offset**2).sum(-1)).sum(-1)


def highest(points: Array, scores: Array) -> Array:
    """Of each case's K points, the one with the highest score."""
    k = scores.argmax(-1)
    return take_along(points, k[..., None, None], -2)[..., 0, :]


@entry(_mixture)
def heaviest_mean(mixture: Mixture) -> Array:
    """The mean of the component with the largest πₖ, with shape (N, L)."""
    return highest(mixture.mu, mixture.pi)


def _shared_by_climbers(mixture: Mixture) -> dict[str, Mixture]:
    """With an axis for the points that climb on it, so that all of them climb at once."""
    mu, log_sigma = mixture.mu[..., None, :, :], mixture.log_sigma[..., None, :, :]
    return {"mixture": Mixture(mixture.logits[..., None, :], mu, log_sigma)}


@entry(_shared_by_climbers)
def climb(mixture: Mixture, t: Array, steps: int) -> tuple[Array, Array]:
    """Move each case's points t uphill. Returns them, and ln p at each."""
    mu, sigma = mixture.mu, mixture.sigma
    for _ in range(steps):
        gamma = mixture.responsibilities(t)[..., None]
        t = (gamma * mu / sigma**2).sum(-2) / (gamma / sigma**2).sum(-2)
    return t, mixture.log_density(t)


@entry(_climbers)
def mode(mixture: Mixture, steps: int = 50) -> Array:
    """The highest of the peaks reached by climbing from each μₖ, (N, L)."""
    peaks, heights = climb(mixture, mixture.mu, steps)
    return highest(peaks, heights)
