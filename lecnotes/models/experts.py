"""A mixture of linear experts, its three objectives, and a loss that keeps every expert in work.

Only ``MixtureOfExperts`` itself needs torch.

>>> import numpy as np
>>> from lecnotes.models.experts import MixtureOfExperts
>>> from lecnotes.models.network import predict
>>> from lecnotes.models.training import train
>>> x = np.linspace(-1, 1, 50)
>>> net = MixtureOfExperts(inputs=1, experts=2)
>>> losses = train(net, expected_error, x, abs(x), epochs=500, lr=0.1)
>>> predict(net, [-0.5, 0.8]).blend.numpy().round(1).ravel()
array([0.5, 0.8], dtype=float32)
"""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from lecnotes.models.arrays import Array, is_tensor, one_hot, softmax, zeros
from lecnotes.models.entry import entry, total
from lecnotes.models.inputs import as_labels, positive
from lecnotes.models.losses import as_outputs
from lecnotes.models.mixture import Mixture
from lecnotes.models.runtime import on_first_use

if TYPE_CHECKING:
    from lecnotes.models.experts_net import MixtureOfExperts as MixtureOfExperts

__getattr__ = on_first_use(__name__, MixtureOfExperts="lecnotes.models.experts_net")


class Opinions(NamedTuple):
    """The gate's logits a (N, M) and the experts' outputs y (N, M, L)."""

    a: Array
    y: Array

    @property
    def p(self) -> Array:
        """The gate's probabilities pᵢ, with shape (N, M)."""
        return softmax(self.a)

    @property
    def blend(self) -> Array:
        """ȳ = Σᵢ pᵢ yᵢ, with shape (N, L)."""
        return (self.p[..., None] * self.y).sum(-2)


def _judged(opinions: Any, t: Any) -> dict[str, Any]:
    if not isinstance(opinions, Opinions):
        kind = type(opinions).__name__
        raise ValueError(f"This loss needs the Opinions of a MixtureOfExperts, not a {kind}.")
    y = as_outputs(opinions.y, "y")
    opinions = Opinions(as_outputs(opinions.a, "a", y), y)
    *_, cases, _, outputs = y.shape
    numbered = is_tensor(t) and not t.is_floating_point() and t.shape == y.shape[:-2]
    t = t[..., None] if numbered else t
    t = as_outputs(t, "t", y)
    if outputs > 1 and t.shape[-1] == 1:
        t = one_hot(as_labels(t, "t", outputs, y).reshape(t.shape[:-1]), outputs, y)
    if t.shape[-1] != outputs:
        raise ValueError(f"t must have shape (cases, {outputs}), not {tuple(t.shape)}.")
    if t.shape[-2] != cases:
        raise ValueError(f"There are outputs for {cases} cases, but {t.shape[-2]} targets.")
    return {"opinions": opinions, "t": t}


def _with_width(opinions: Any, t: Any, sigma: float) -> dict[str, Any]:
    positive(sigma=sigma)
    return _judged(opinions, t)


def _logits(a: Any) -> dict[str, Array]:
    return {"a": as_outputs(a, "a")}


@entry(_judged, total)
def cooperative_error(opinions: Opinions, t: Array) -> Array:
    """S = ‖t − ȳ‖²: mix the outputs, then compare with the target."""
    return ((t - opinions.blend) ** 2).sum(-1).mean(-1)


@entry(_judged, total)
def expected_error(opinions: Opinions, t: Array) -> Array:
    """S = Σᵢ pᵢ ‖t − yᵢ‖²: compare each expert with the target, then mix."""
    errors = ((t[..., None, :] - opinions.y) ** 2).sum(-1)
    return (opinions.p * errors).sum(-1).mean(-1)


@entry(_with_width, total)
def mixture_error(opinions: Opinions, t: Array, sigma: float = 1.0) -> Array:
    """E = −ln Σᵢ pᵢ N(t | yᵢ, σ²): a Gaussian around each expert's output."""
    log_sigma = zeros(opinions.y.shape, like=opinions.y) + math.log(sigma)
    return -Mixture(opinions.a, opinions.y, log_sigma).log_density(t).mean(-1)


def cooperative_signals(opinions: Opinions, t: Array) -> Opinions:
    """Each case's derivatives of ``cooperative_error`` by a and by y."""
    p, blend = opinions.p, opinions.blend[..., None, :]
    miss = 2 * (blend - t[..., None, :])
    return Opinions(p * (miss * (opinions.y - blend)).sum(-1), p[..., None] * miss)


def expected_signals(opinions: Opinions, t: Array) -> Opinions:
    """Each case's derivatives of ``expected_error`` by a and by y."""
    p, miss = opinions.p, opinions.y - t[..., None, :]
    errors = (miss**2).sum(-1)
    return Opinions(p * (errors - (p * errors).sum(-1)[..., None]), 2 * p[..., None] * miss)


def mixture_signals(opinions: Opinions, t: Array, sigma: float = 1.0) -> Opinions:
    """Each case's derivatives of ``mixture_error`` by a and by y."""
    z = (opinions.y - t[..., None, :]) / sigma
    gamma = softmax(opinions.a - (z**2).sum(-1) / 2)
    return Opinions(opinions.p - gamma, gamma[..., None] * z / sigma)


@entry(_logits)
def load(a: Array) -> Array:
    """fᵢ, the share of the cases for which expert i has the largest logit."""
    return one_hot(a.argmax(-1), a.shape[-1], like=a).mean(-2)


@entry(_logits)
def imbalance(a: Array) -> Array:
    """Ω = M Σᵢ fᵢ Pᵢ, where Pᵢ is the mean of pᵢ. Equal loads make it 1."""
    M, P = a.shape[-1], softmax(a).mean(-2)
    return M * (load(a) * P).sum(-1)
