"""A predictive distribution for real targets, its error bars, and its scores on held-out cases.

>>> two_nets = Predictive([[1.0, 5.0], [1.0, 9.0]], 0.25)
>>> [end.numpy().round(1).tolist() for end in two_nets.interval(0.9)]
[[0.2, 4.4], [1.8, 9.6]]
"""

from statistics import NormalDist
from typing import Any

import torch
from torch import Tensor

from lecnotes.models.inputs import as_rows, as_tensor, same_length
from lecnotes.models.mixture import Mixture


class Predictive:
    """p(t | x) = ⟨N(t | y, variance)⟩ over S nets, from their outputs ``y`` (S, N) on N cases.

    One net may give (N,) or (N, 1), and many (S, N, 1). ``variance`` is one number, usually 1/β,
    or one for each case, or one for each net and case.

    A column is one net on N cases, unless it is scored against a single target. For the ``mean``,
    ``sd`` or ``interval`` of S nets on one case, give (S, 1, 1).
    """

    def __init__(self, y: Any, variance: Any) -> None:
        given = as_tensor(y, "y").detach().double()
        self._column = given.shape[1:] == (1,)
        y = torch.atleast_2d(given[..., 0] if given.shape[1:][-1:] == (1,) else given)
        variance = as_tensor(variance, "variance", y).detach()
        shapes = [(), y.shape[1:], y.shape]
        if y.ndim != 2 or variance.shape not in shapes + [(*shape, 1) for shape in shapes]:
            raise ValueError(
                "y must have shape (nets, cases), and variance be one number, one for each case or "
                f"one for each net and case, not {tuple(given.shape)} and {tuple(variance.shape)}."
            )
        if variance.min() <= 0:
            raise ValueError("variance must be positive.")
        variance = variance if variance.shape in shapes else variance[..., 0]
        self.y, self.noise = y, variance.sqrt().expand(y.shape if variance.ndim > 1 else len(y.T))
        self.mean = y.mean(0)
        self.sd = (y.var(0, correction=0) + variance.expand_as(y).mean(0)).sqrt()

    def log_loss(self, t: Any) -> Tensor:
        """−ln p(t | x) for each case, (N,)."""
        y, noise, t = self._beside(t)
        mixture = Mixture(torch.zeros_like(y.T), y.T[:, :, None], noise.log().T[:, :, None])
        return -mixture.log_density(t)

    def covers(self, t: Any, level: float = 0.9) -> Tensor:
        """1 where t is in the central interval of probability ``level``, else 0, (N,)."""
        tail, below = _tail(level), _below(*self._beside(t))
        return ((tail <= below) & (below <= 1 - tail)).double()

    def interval(self, level: float = 0.9) -> tuple[Tensor, Tensor]:
        """The low and the high end (N,) of the central interval of probability ``level``."""
        tail = _tail(level)
        return _quantile(self.y, self.noise, tail), -_quantile(-self.y, self.noise, tail)

    def _beside(self, t: Any) -> tuple[Tensor, Tensor, Tensor]:
        """The outputs and the noise (S, N), and the targets (N,) that they are scored on."""
        y, noise, t = self.y, self.noise.expand_as(self.y), as_rows(t, "t", self.y, 1).flatten()
        if self._column and len(t) == 1:
            y, noise = y.T, noise.T
        same_length(predictions=y.T, t=t)
        return y, noise, t


def _tail(level: float) -> float:
    """The probability on each side of a central interval."""
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, not {level}.")
    return (1 - level) / 2


def _below(y: Tensor, noise: Tensor, t: Tensor) -> Tensor:
    """The probability of a target below ``t``."""
    return torch.special.ndtr((t - y) / noise).mean(0)


def _quantile(y: Tensor, noise: Tensor, p: float) -> Tensor:
    """By bisection: the mixture's quantile lies among those of its Gaussians."""
    low, high = (y + NormalDist().inv_cdf(p) * noise).aminmax(dim=0)
    for _ in range(50):
        middle = (low + high) / 2
        short = _below(y, noise, middle) < p
        low, high = middle.where(short, low), high.where(short, middle)
    return high
