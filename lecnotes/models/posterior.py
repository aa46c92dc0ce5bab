"""The posterior over a net's weights, p(w | 𝒟) ∝ exp(−U(w)), for Gaussian noise and prior.

U(w) = β/2 Σₙ (y(xₙ, w) − tₙ)² + α/2 ‖w‖², with noise precision β and prior precision α.

>>> from lecnotes.models.network import mlp
>>> posterior = Posterior(mlp([1, 1]), [-1, 1], [0, 2], alpha=1, beta=4)
>>> [part.tolist() for part in posterior.energy([[1, 0]])]  # slope 1 and bias 0
[[4.5], [[1.0, -8.0]]]
"""

import copy
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from lecnotes.models.by_hand import backward, forward
from lecnotes.models.curve_energy import curve_energy
from lecnotes.models.inputs import as_matrix, at_least, positive, room_for, same_length
from lecnotes.models.jacobian import probe_of
from lecnotes.models.network import inputs_for, linear_layers
from lecnotes.models.runtime import seeded
from lecnotes.models.scaling import bare, fit_units, in_units, input_units, output_units, precision

_CHUNK = 2**22  # the most activities in a layer at once


def data_for(net: nn.Sequential, x: Any, t: Any) -> tuple[Tensor, Tensor]:
    """Inputs (N, D) and real targets (N, L) that fit ``net``."""
    x, outputs = inputs_for(net, x), linear_layers(net)[-1].weight.shape[-2]
    x, t = as_matrix(x, "x", x), as_matrix(t, "t", precision(net, "output_units"), outputs)
    same_length(x=x, t=t)
    return x, t


class Posterior:
    """U(w) for M weight vectors (M, W) at once, each laid out as ``flat_weights(net)``.

    ``net`` gives the architecture and the precision. It has tanh units and one output.

    If the data are far from unit scale, the weights and their prior are in standard units, unless
    ``standardise`` is false. ``beta`` and the outputs stay in the caller's. The attribute ``net``
    is a copy that carries the units, and so is the one to give to ``with_weights``.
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
        kinds = [type(module) for module in net.children()]
        plain = kinds == [nn.Linear, nn.Tanh] * (len(kinds) // 2) + [nn.Linear]
        if not plain or len(linear_layers(net)[-1].bias) > 1:
            raise ValueError("net must be a single net from mlp, with tanh units and one output.")
        self.net, self.alpha, self.beta = copy.deepcopy(net), float(alpha), float(beta)
        if standardise:
            probe_of(net, x, t, double=True)  # bad data must not set the units
            fit_units(self.net, x, t)
        self.x, self.t = data_for(self.net, x, t)
        self.sizes = [self.x.shape[1], *(len(layer.bias) for layer in linear_layers(net))]
        self._pieces = [parameter.numel() for parameter in net.parameters()]
        self.W = sum(self._pieces)
        probe, like = probe_of(self.net, x, t), next(net.parameters())
        self._x, self._t = probe.x.to(like).T, probe.t.to(like).T  # a column for each case
        self._beta = self.beta * float(probe.scale) ** 2
        self._curve_cases = None
        if self.sizes[::2] == [1, 1] and len(self.sizes) == 3 and _suits_numpy(self._x):
            self._curve_cases = torch.cat([self._x, torch.ones_like(self._x), self._t]).numpy()

    def in_standard_units(self) -> "Posterior":
        """The same posterior over the weights, with the data and β in the weights' own units."""
        cases = self._x.T, self._t.T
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
        cases = x.T.split(max(1, _CHUNK // max(self.sizes)), dim=1)
        nets = w.split(max(1, 2**20 // (len(x) * max(self.sizes))))
        parts = [[forward(*self._layers(v), z)[-1] for z in cases] for v in nets]
        y = torch.cat([torch.cat(part, 2) for part in parts])
        units = output_units(self.net)
        return in_units(y[:, 0], units) if units else y[:, 0]

    def energy(self, w: Any, batch_size: int | None = None) -> tuple[Tensor, Tensor]:
        """U (M,) and ∇U (M, W), or estimates from a minibatch that each net draws for itself.

        Samplers call this many thousands of times, so it backpropagates by hand, and it lets a
        tensor with NaN through for the sampler to report.
        """
        x, t, beta, rows = self._x, self._t, self._beta, None
        ready = isinstance(w, Tensor) and w.shape[1:] == (self.W,) and w.dtype == x.dtype
        w = w if ready else as_matrix(w, "w", x, self.W)
        if batch_size is not None:
            at_least(1, batch_size=batch_size)
            room_for("The minibatches", len(w) * batch_size * len(x), "Use smaller ones.")
            rows = torch.randint(x.shape[1], (len(w), batch_size), device=w.device)
            beta = beta * x.shape[1] / batch_size
        cases, N = self._curve_cases, batch_size or x.shape[1]
        if cases is not None and not w.requires_grad and N * self.sizes[1] <= _CHUNK:
            cases = cases if rows is None else cases.take(rows.numpy(), 1).swapaxes(0, 1)
            U, gradient = curve_energy(w.numpy(), cases, self.alpha, beta)
            return torch.from_numpy(U), torch.from_numpy(gradient)
        if rows is not None:
            x, t = x.T[rows].mT, t.T[rows].mT
        misfit, slope = self._misfit(w, x, t)
        prior = self.alpha * w
        energy = torch.linalg.vecdot(prior, w).add_(misfit, alpha=beta) / 2
        return energy, prior.add(slope, alpha=beta)

    def _misfit(self, w: Tensor, x: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
        """Σₙ (yₙ − tₙ)² for each net, and half of its gradient."""
        cases = x.shape[-1]
        if cases > 1 and w.shape[0] * cases * max(self.sizes) > _CHUNK:
            halves = zip(x.tensor_split(2, -1), t.tensor_split(2, -1), strict=True)
            first, second = (self._misfit(w, *half) for half in halves)
            return first[0] + second[0], first[1] + second[1]
        weights, biases = self._layers(w)
        *activities, y = forward(weights, biases, x)
        delta = y - t
        slopes = backward(weights, activities, delta)
        by_layer = zip(slopes[: len(weights)], slopes[len(weights) :], strict=True)
        flat = torch.cat([slope.flatten(1) for pair in by_layer for slope in pair], 1)
        return torch.linalg.vecdot(delta, delta)[:, 0], flat

    def _layers(self, w: Tensor) -> tuple[list[Tensor], Sequence[Tensor]]:
        """Each layer's matrices (M, outputs, inputs), and its biases (M, outputs)."""
        pieces = w.split_with_sizes(self._pieces, 1)
        shaped = zip(pieces[::2], self.sizes[1:], strict=True)
        return [piece.unflatten(1, (outputs, -1)) for piece, outputs in shaped], pieces[1::2]


def _suits_numpy(x: Tensor) -> bool:
    return x.is_cpu and x.dtype in (torch.float32, torch.float64) and not x.requires_grad
