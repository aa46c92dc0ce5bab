"""Uses of the Hessian for the penalised error ½Σ‖y − t‖² + ½λ‖w‖², where λ is ``strength``.

The functions leave the net's weights alone, and return vectors in float64, for ``with_weights``.
As in ``train``, a net that carries units has its penalised error minimised in standard units.

>>> from lecnotes.models.network import mlp, predict
>>> net, years, grams = mlp([1, 1]), [2020, 2021, 2022], [3000, 3500, 4000]
>>> path = levenberg_marquardt(net, years, grams, steps=10)
>>> round(predict(with_weights(net, path[-1]), [2023]).item())
4500
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.linalg import solve_ex

from lecnotes.models.arrays import eye, stack
from lecnotes.models.columns import copy_of
from lecnotes.models.hessian import gradient_of
from lecnotes.models.inputs import at_least, not_negative
from lecnotes.models.jacobian import Probe, probe_of, refuse_if_too_large, with_weights
from lecnotes.models.losses import squared_error
from lecnotes.models.network import data_for
from lecnotes.models.outer_product import outer_product_of
from lecnotes.models.scaling import fit_units, settle
from lecnotes.models.stalling import check_learning


def damped_steps(
    error_at: Callable[[Tensor], float],
    gradient_at: Callable[[Tensor], Tensor],
    hessian_at: Callable[[Tensor], Tensor],
    w: Tensor,
    steps: int,
) -> Tensor:
    """Levenberg–Marquardt: the weights at the start, and after each step."""
    path, error, mu = [w], error_at(w), 10.0
    for _ in range(steps):
        damped = hessian_at(w) + mu * eye(len(w), like=w)
        step = solve_ex(damped, -gradient_at(w)).result
        tried = error_at(w + step)
        if tried < error:  # the quadratic was a good guide: trust it further
            w, error, mu = w + step, tried, mu / 3
        else:
            mu = min(4 * mu, 1e12)
        path.append(w)
    return stack(path)


def deletions(
    hessian_at: Callable[[Tensor], Tensor],
    w: Tensor,
    rule: str,
    adjust: bool,
) -> Tensor:
    """The weights at the start, and after each deletion."""
    path, left = [w], list(range(len(w)))
    while left:
        w, A = w.clone(), hessian_at(w)[left][:, left]
        if rule == "magnitude":
            q = (w[left] ** 2).argmin()
        elif rule == "damage":
            q = (w[left] ** 2 * A.diagonal()).argmin()
        else:  # the surgeon
            q = (w[left] ** 2 / A.inverse().diagonal()).argmin()
        if adjust:  # the survivors make up for the loss
            column = A.inverse()[:, q]
            w[left] -= w[left[q]] / column[q] * column
        w[left.pop(q)] = 0
        path.append(w)
    return stack(path)


def penalised_error(net: nn.Sequential, x: Any, t: Any, strength: float = 0.0) -> float:
    """½Σ‖y − t‖² + ½λ‖w‖². If the outputs carry units, λ is scaled by their square."""
    not_negative(strength=strength)
    probe = probe_of(net, x, t)
    return _error_at(probe, strength * float(probe.scale.square().mean()), probe.w)


def levenberg_marquardt(
    net: nn.Sequential,
    x: Any,
    t: Any,
    steps: int,
    strength: float = 0.0,
    *,
    standardise: bool = True,
) -> Tensor:
    """The weights at the start and after each step: (steps + 1, W).

    A new ``net`` takes the data's units, as in ``train``, unless ``standardise`` is false. These
    weights then work in standard units, and ``with_weights(net, w)`` predicts in the caller's.
    """
    not_negative(strength=strength)
    fitted = ready_to_descend(net, x, t, steps, standardise)
    path = descend(_in_standard_units(probe_of(fitted, x, t, double=True)), steps, strength)
    has_learned(with_weights(fitted, path[-1]), x, t, steps * standardise)
    (fit_units if standardise else settle)(net, x, t)
    return path


def ready_to_descend(
    net: nn.Sequential, x: Any, t: Any, steps: int, standardise: bool
) -> nn.Sequential:
    """A copy of ``net``, with the data's units if ``standardise``, once the work is seen to fit."""
    at_least(1, steps=steps)
    refuse_if_too_large("Hessian", net, double=True)
    refuse_if_too_large("path", net, steps + 1, double=True)
    probe_of(net, x, t, double=True)
    net = copy_of(net)
    (fit_units if standardise else settle)(net, x, t)
    return net


def has_learned(net: nn.Sequential, x: Any, t: Any, steps: int) -> nn.Sequential:
    """``net``, unless so many damped steps have taught it nothing, for want of units."""
    if steps >= 10:
        check_learning(net, squared_error, *data_for(net, x, t), whole=False)
    return net


def descend(probe: Probe, steps: int, lam: float) -> Tensor:
    """``damped_steps`` on a probe's penalised error."""
    slope, bend = partial(_gradient_at, probe, lam), partial(_hessian_at, probe, lam)
    return damped_steps(partial(_error_at, probe, lam), slope, bend, probe.w, steps)


def prune(
    net: nn.Sequential, x: Any, rule: str, strength: float, *, adjust: bool | None = None
) -> Tensor:
    """Remove the weights one at a time. Row k of the result (W + 1, W) has lost k of them.

    ``rule`` chooses each weight. With ``adjust``, the others then move to make up for it, which
    by default only the surgeon's do.
    """
    if rule not in ("magnitude", "damage", "surgeon"):
        raise ValueError(f"rule must be 'magnitude', 'damage' or 'surgeon', not {rule!r}.")
    if not 0 < strength < float("inf"):
        raise ValueError(f"strength must be positive, not {strength}: H alone may be singular.")
    refuse_if_too_large("Hessian", net, double=True)
    probe = _in_standard_units(probe_of(net, x, double=True))
    adjust = rule == "surgeon" if adjust is None else adjust
    return deletions(partial(_hessian_at, probe, strength), probe.w, rule, adjust)


def _in_standard_units(probe: Probe) -> Probe:
    return replace(probe, scale=torch.ones_like(probe.scale))


def _error_at(probe: Probe, lam: float, w: Tensor) -> float:
    return (probe.at(w).misfit() + lam * float(w @ w)) / 2


def _gradient_at(probe: Probe, lam: float, w: Tensor) -> Tensor:
    return gradient_of(probe.at(w)) + lam * w


def _hessian_at(probe: Probe, lam: float, w: Tensor) -> Tensor:
    H = outer_product_of(probe.at(w))
    H.diagonal().add_(lam)
    return H
