"""The posterior over a net's weights, p(w | 𝒟) ∝ exp(−U(w)), for Gaussian noise and prior.

U(w) = β/2 Σₙ (y(xₙ, w) − tₙ)² + α/2 ‖w‖², with noise precision β and prior precision α.

>>> from lecnotes.models.network import mlp
>>> posterior = Posterior(mlp([1, 1]), [-1, 1], [-1, 1], alpha=1, beta=4)
>>> [part.tolist() for part in posterior.energy([[1, 1]])]  # slope 1 and bias 1
[[5.0], [[1.0, 9.0]]]
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lecnotes.models.arrays import Array, concat, split
from lecnotes.models.backprop import UNITS, as_row_biases, forward_pass, weight_gradient
from lecnotes.models.columns import copy_of
from lecnotes.models.inputs import as_matrix, at_least, positive, room_for
from lecnotes.models.jacobian import probe_of
from lecnotes.models.network import data_for, inputs_for, linear_layers
from lecnotes.models.runtime import seeded
from lecnotes.models.scaling import bare, fit_units, in_units, input_units, output_units, settle

_CHUNK = 2**22  # the most activities in a layer at once


class Posterior:
    """U(w) for M weight vectors (M, W) at once, each laid out as ``flat_weights(net)``.

    ``net`` gives the architecture and the precision. It comes from ``mlp``, and has one output.

    The attribute ``net`` is a copy, and is the one to give to ``with_weights``. The copy of a new
    net takes the data's units, as in ``train``, unless ``standardise`` is false. The weights and
    their prior are then in standard units, while ``beta`` and the outputs stay in the caller's.
    """

    def __init__(
        self,
        net: nn.Sequential,
        x: Any,
        t: Any,
        alpha: float,
        beta: float,
        *,
        standardise: bool = True,
    ) -> None:
        positive(alpha=alpha, beta=beta)
        self._g, self._slope = UNITS[probe_of(net, x, double=True).unit]
        if len(linear_layers(net)[-1].bias) > 1:
            raise ValueError("net must be a single net from mlp, with one output.")
        self.net, self.alpha, self.beta = copy_of(net), float(alpha), float(beta)
        (fit_units if standardise else settle)(self.net, x, t)
        self.x, self.t = data_for(self.net, x, t)
        self.sizes = [self.x.shape[1], *(len(layer.bias) for layer in linear_layers(net))]
        *self._cuts, self.W = np.cumsum([p.numel() for p in net.parameters()]).tolist()
        probe, like = probe_of(self.net, x, t), next(net.parameters())
        self._x, self._t = probe.x.to(like), probe.t.to(like)
        self._beta = self.beta * float(probe.scale) ** 2

    def in_standard_units(self) -> "Posterior":
        """The same posterior over the weights, with the data and β in the weights' own units."""
        cases = self._x, self._t
        return Posterior(bare(self.net), *cases, self.alpha, self._beta, standardise=False)

    def from_prior(self, count: int, seed: int = 0) -> Tensor:
        """``count`` weight vectors drawn from N(0, I/α)."""
        at_least(1, count=count)
        room_for("The weights", count * self.W, "Draw fewer.", self._x.element_size())
        with seeded(seed):
            return torch.randn(count, self.W).to(self._x) / math.sqrt(self.alpha)

    def outputs(self, w: Any, x: Any) -> Tensor:
        """The outputs (M, N) of each of the M nets."""
        w, x = as_matrix(w, "w", self._x, self.W), inputs_for(self.net, x)
        room_for("The outputs", len(w) * len(x))
        if units := input_units(self.net):
            x = units.standardise(x).to(w)
        cases = x.split(max(1, _CHUNK // max(self.sizes)))
        nets = w.split(max(1, 2**20 // (len(x) * max(self.sizes))))
        parts = [[forward_pass(*self._layers(v), self._g, z)[1] for z in cases] for v in nets]
        y = torch.cat([torch.cat(part, 1) for part in parts])[..., 0]
        units = output_units(self.net)
        return in_units(y, units) if units else y

    def energy(self, w: Any, batch_size: int | None = None) -> tuple[Tensor, Tensor]:
        """U (M,) and ∇U (M, W), or estimates from a minibatch that each net draws for itself.

        It lets a tensor with NaN through, for the sampler to report.
        """
        x, t, beta = self._x, self._t, self._beta
        ready = isinstance(w, Tensor) and w.shape[1:] == (self.W,) and w.dtype == x.dtype
        w = w if ready else as_matrix(w, "w", x, self.W)
        if batch_size is not None:
            at_least(1, batch_size=batch_size)
            room_for("The minibatches", len(w) * batch_size * x.shape[1], "Use smaller ones.")
            rows = torch.randint(len(x), (len(w), batch_size), device=w.device)
            x, t, beta = x[rows], t[rows], beta * len(x) / batch_size
        if w.requires_grad or not w.is_cpu or w.itemsize < 4:
            return self._energy(w, x, t, beta)
        with np.errstate(all="ignore"):  # on such small arrays, numpy's calls cost less
            U, gradient = self._energy(w.numpy(), x.numpy(), t.numpy(), beta)
        return torch.from_numpy(U), torch.from_numpy(gradient)

    def _energy(self, w: Array, x: Array, t: Array, beta: float) -> tuple[Array, Array]:
        W, b = self._layers(w)
        U, gradient = self.alpha / 2 * (w * w).sum(1), self.alpha * w
        size = max(1, _CHUNK // (len(w) * max(self.sizes)))
        for first in range(0, x.shape[-2], size):
            h, y = forward_pass(W, b, self._g, x[..., first : first + size, :])
            miss = y - t[..., first : first + size, :]
            dW, db = weight_gradient(W, self._slope, h, beta * miss)
            slopes = [
                part.reshape(len(w), -1) for pair in zip(dW, db, strict=True) for part in pair
            ]
            U, gradient = U + beta / 2 * (miss * miss).sum((1, 2)), gradient + concat(slopes, 1)
        return U, gradient

    def _layers(self, w: Array) -> tuple[list[Array], list[Array]]:
        """Each layer's matrices (M, outputs, inputs), and its biases (M, 1, outputs)."""
        pieces = split(w, self._cuts, 1)
        shaped = zip(pieces[::2], self.sizes[1:], strict=True)
        return [p.reshape(len(w), n, -1) for p, n in shaped], as_row_biases(pieces[1::2])
