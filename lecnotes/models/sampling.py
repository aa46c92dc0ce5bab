"""Markov chains that draw weights from p(w) ∝ exp(−U(w)). M chains run as one batch.

An ``energy`` takes weights (M, W) and returns U (M,) and its gradient (M, W). A step takes the
energy, a ``State`` and a step size (M, 1), and returns the next state and which chains moved:
(M,), or ``True`` for all. All of it runs on numpy arrays and on tensors.

>>> def bowl(w):
...     return (w**2).sum(1) / 2, w
>>> chains = sample(mala, bowl, np.zeros(500), 0.5, draws=100, burn_in=20)
>>> round(float(chains.draws.var()), 1)
1.0
"""

import math
import sys
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lecnotes.models.arrays import Array, cast, exp, is_tensor, library, log, sqrt, where, zeros
from lecnotes.models.diagnostics import effective_sample_size, r_hat
from lecnotes.models.entry import entry
from lecnotes.models.inputs import NUMPY, as_rows, at_least, kind_of, positive, room_for, to_numpy
from lecnotes.models.runtime import normal_like, seeded, uniform_like

Energy = Callable[[Array], tuple[Array, Array]]


class State(NamedTuple):
    """Where the chains are, with the energy and its gradient there."""

    w: Array
    energy: Array
    gradient: Array


Move = tuple[State, Array]
Step = Callable[[Energy, State, Array], Move]


def langevin(energy: Energy, now: State, eta: Array, noise: float = 1) -> Move:
    """Gradient descent plus noise. With a minibatch energy, this is SGLD."""
    xi = noise * normal_like(now.w)
    w = now.w - eta * now.gradient + sqrt(2 * eta) * xi
    return State(w, *energy(w)), True  # every chain moves


def metropolis(now: State, new: State, log_ratio: Array) -> Move:
    """Move to ``new`` with probability min(1, ratio). NaN never moves."""
    moved = log(uniform_like(log_ratio)) < log_ratio
    w = where(moved[:, None], new.w, now.w)
    height = where(moved, new.energy, now.energy)
    gradient = where(moved[:, None], new.gradient, now.gradient)
    return State(w, height, gradient), moved


def mala(energy: Energy, now: State, eta: Array) -> Move:
    """A Langevin step, kept or refused so that the step size leaves no bias."""

    def log_q(to: State, start: State) -> Array:
        kick = to.w - start.w + eta * start.gradient
        return -(kick**2 / (4 * eta)).sum(1)

    new, _ = langevin(energy, now, eta)
    log_ratio = now.energy - new.energy + log_q(now, new) - log_q(new, now)
    return metropolis(now, new, log_ratio)


@entry(lambda leaps: at_least(1, leaps=leaps))
def leapfrog(
    energy: Energy, now: State, r: Array, epsilon: Array, leaps: int
) -> tuple[State, Array]:
    """Roll from ``now`` with momentum ``r``, to a new state and momentum."""
    w, r = now.w, r - epsilon / 2 * now.gradient
    for _ in range(leaps):
        w = w + epsilon * r
        height, gradient = energy(w)
        r = r - epsilon * gradient
    r = r + epsilon / 2 * gradient  # half a step back
    return State(w, height, gradient), r


def hmc(energy: Energy, now: State, epsilon: Array, leaps: int = 50) -> Move:
    """Hamiltonian Monte Carlo: a push, a roll, and the Metropolis test."""
    epsilon = epsilon * (0.5 + uniform_like(epsilon))  # so no orbit repeats
    r = normal_like(now.w)
    new, r_new = leapfrog(energy, now, r, epsilon, leaps)
    before = now.energy + (r**2).sum(1) / 2
    after = new.energy + (r_new**2).sum(1) / 2
    return metropolis(now, new, before - after)


@dataclass(frozen=True)
class Chains:
    """The ``draws`` (chains, draws, W) and ``acceptance`` of the chains that stayed sound.

    ``diverged`` marks, among all the chains started, those that were left out.
    """

    draws: Array
    acceptance: float
    diverged: Array
    step_size: float

    def pooled(self, count: int = 1000) -> Array:
        """At most ``count`` draws (count, W), spread evenly over all the sound chains."""
        at_least(1, count=count)
        draws = self.draws.reshape(-1, self.draws.shape[2])
        return draws[np.linspace(0, len(draws) - 1, min(count, len(draws))).astype(int)]

    def report(self, measure: Callable[[Array], Array] | None = None) -> dict[str, float]:
        """The diagnostics, at their worst over the weights or the columns of ``measure(w)``."""
        values = self.draws
        if measure:
            values = measure(values.reshape(-1, values.shape[2])).reshape(*values.shape[:2], -1)
        return {
            "acceptance": self.acceptance,
            "effective sample size": float(effective_sample_size(values).min()),
            "R̂": float(r_hat(values).max()),
            "diverged chains": int(self.diverged.sum()),
        }


def sample(
    step: Step,
    energy: Energy,
    start: Any,
    step_size: float,
    *,
    draws: int,
    burn_in: int = 0,
    thin: int = 1,
    accept: float | None = None,
    seed: int = 0,
) -> Chains:
    """Run a chain from each row of ``start``: ``burn_in`` steps, then keep every ``thin``-th.

    With ``accept``, burn-in also tunes the step size towards that acceptance rate. A chain has
    diverged if its energy runs far above where it began, or if it refuses every step while the
    others accept plenty. It is left out with a warning, and if no chain is left that is an error.

    ``energy`` is given numpy arrays if ``start`` is one, and otherwise tensors.
    """
    positive(step_size=step_size)
    at_least(1, draws=draws, thin=thin)
    at_least(0, burn_in=burn_in)
    if accept is not None and not (0 < accept < 1 and burn_in > 0):
        raise ValueError("accept must lie between 0 and 1, and needs a burn_in to tune the step.")
    w = _starting_points(start)
    room_for("The draws", draws * math.prod(w.shape), "Keep fewer, and raise thin.")
    torch = sys.modules.get("torch")
    with seeded(seed), np.errstate(all="ignore"), torch.no_grad() if torch else nullcontext():
        now = _first_state(energy, w)
        w, xp = now.w, library(now.w)
        ceiling = now.energy + 10 * (abs(now.energy) + w.shape[1] + 100)
        size = zeros((len(w), 1), w) + float(step_size)
        for tau in range(burn_in):
            now, moved = step(energy, now, size)
            if accept is not None:
                excess = cast(moved, w).reshape(-1, 1) - accept
                size = size * exp(excess * 2 / math.sqrt(tau + 1))
        size = xp.full_like(size, _median(size))
        kept, moves = zeros((len(w), draws, w.shape[1]), w), zeros(len(w), w)
        highest = now.energy
        for draw in range(draws):
            for _ in range(thin):
                now, moved = step(energy, now, size)
                moves += moved
            kept[:, draw], highest = now.w, xp.maximum(highest, now.energy)
    stuck = (moves == 0) & bool(_median(moves) >= 10 or (not moves.any() and draws * thin >= 10))
    diverged = ~(highest < ceiling) | ~xp.isfinite(kept).reshape(len(w), -1).all(1) | stuck
    news = f"{int(diverged.sum())} of {len(w)} chains diverged at step size {_median(size):.3g}"
    if diverged.all():
        raise FloatingPointError(f"{news}. Lower it.")
    if diverged.any():
        warnings.warn(f"{news} and were left out. Lower it.", RuntimeWarning, stacklevel=2)
    acceptance = float(moves[~diverged].mean()) / (draws * thin)
    return Chains(kept[~diverged], acceptance, diverged, _median(size))


def _median(values: Array) -> float:
    return float(np.quantile(to_numpy(values), 0.5, method="lower"))


def _starting_points(start: Any) -> Array:
    if isinstance(start, np.ndarray):
        return as_rows(start, "start", kind_of(start))
    try:
        return as_rows(start, "start")
    except ImportError:  # without torch, numpy is all that an energy can want
        return as_rows(start, "start", NUMPY)


def _first_state(energy: Energy, w: Array) -> State:
    height, gradient = energy(w)
    if is_tensor(gradient) and not is_tensor(w):  # as from a Posterior
        w = cast(w, gradient)
    now = State(w, height, gradient)
    shapes = [tuple(np.shape(part)) for part in now]
    if w.ndim != 2 or shapes[1:] != [shapes[0][:1], shapes[0]]:
        raise ValueError(
            "The weights, energy and gradient must have shapes (M, W), (M,) and (M, W), "
            f"not {', '.join(map(str, shapes))}."
        )
    if not all(np.isfinite(to_numpy(part)).all() for part in (height, gradient)):
        raise ValueError("The energy or its gradient is NaN or infinite at the start.")
    return now
