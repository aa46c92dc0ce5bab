"""The mixture density network: a net whose outputs describe a Gaussian mixture over the target.

Only ``MDN`` itself needs torch. The equations here, and a trained net's ``to_numpy()``, do not.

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
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lecnotes.models.arrays import Array, is_tensor, softplus, split, take_along
from lecnotes.models.backprop import NumpyNet
from lecnotes.models.entry import entry, total
from lecnotes.models.inputs import NUMPY, as_matrix, not_negative, room_for
from lecnotes.models.losses import as_outputs
from lecnotes.models.mixture import Mixture
from lecnotes.models.runtime import on_first_use
from lecnotes.models.tables import Columns, by_name
from lecnotes.models.units import Units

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


@dataclass(frozen=True)
class NumpyMDN:
    """A trained ``MDN`` that needs no torch. Call it on inputs to get their ``Mixture``."""

    net: NumpyNet
    components: int
    floor: float
    x_units: Units
    t_units: Units
    columns: Columns = None

    def __call__(self, x: Any) -> Mixture:
        x = as_matrix(by_name(x, self.columns), "x", NUMPY, len(self.x_units.scale))
        a = self.net.predict(self.x_units.standardise(x))
        standard = three_heads(a, self.components, len(self.t_units.scale), self.floor)
        return standard.in_units(self.t_units)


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
