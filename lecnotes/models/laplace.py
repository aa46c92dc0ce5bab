"""The Laplace approximation N(w | w_MAP, A⁻¹), with A = αI + βH, and the evidence it implies.

The prior is on the weights, which work in standard units if the net has units. β, the predictions
and the evidence are in the caller's. With several outputs, ``beta`` may hold a value for each.

>>> from lecnotes.models.network import mlp
>>> years, grams = range(2020, 2026), [3010, 3480, 4020, 4490, 4980, 5520]
>>> fit = maximise_evidence(mlp([1, 1]), years, grams, alpha=1, beta=1)[-1]
>>> round(fit.predictive([2026]).mean.item(), -2), round(fit.beta**-0.5, -1)
(6000.0, 20.0)
"""

import math
from dataclasses import replace
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.linalg import solve_triangular

from lecnotes.models.columns import copy_of
from lecnotes.models.inputs import as_tensor, at_least, positive, room_for
from lecnotes.models.jacobian import (
    Probe,
    flat_weights,
    linearise,
    probe_of,
    refuse_if_too_large,
    with_weights,
)
from lecnotes.models.outer_product import factor_by_rotations, outer_product_of
from lecnotes.models.predictive import Predictive
from lecnotes.models.scaling import input_units, output_units, settle
from lecnotes.models.second_order import descend, has_learned, ready_to_descend


def output_covariance(J: Tensor, C: Tensor) -> Tensor:
    """J A⁻¹ Jᵀ for each case, from J (cases, outputs, W) and A = C Cᵀ."""
    j = J.flatten(0, 1).T  # a column for each case and output
    V = solve_triangular(C, j, upper=False).T.reshape(J.shape)  # each C⁻¹j
    return V @ V.mT


def log_occam_factor(w: Tensor, C: Tensor, alpha: float) -> Tensor:
    """What the log evidence adds to the log likelihood, where A = C Cᵀ."""
    half_log_det = C.diagonal().log().sum()  # ½ ln |A|
    return len(w) / 2 * math.log(alpha) - alpha / 2 * (w @ w) - half_log_det


def effective_parameters(C: Tensor, alpha: float) -> Tensor:
    """γ = W − α tr A⁻¹, where A = C Cᵀ."""
    return len(C) - alpha * torch.cholesky_inverse(C).trace()


def next_precisions(
    gamma: float,
    size: float,  # ‖w‖²
    misfit: float,  # Σₙ (yₙ − tₙ)²
    N: int,
) -> tuple[float, float]:
    """The re-estimates of α and β."""
    return gamma / size, (N - gamma) / misfit


class Laplace:
    """The Gaussian at the weights of ``net``, which should be the most probable ones.

    With no ``beta``, the outputs are the logits of a softmax and ``t`` holds class numbers.
    """

    def __init__(self, net: nn.Sequential, x: Any, t: Any, alpha: float, beta: Any = None) -> None:
        positive(alpha=alpha)
        self.W = refuse_if_too_large("Hessian", net)
        self.net, self.w, self.alpha = copy_of(net), flat_weights(net), float(alpha)
        settle(self.net, x, t)
        softmax = beta is None
        if softmax and len(list(net.parameters())[-1]) == 1:
            raise ValueError("A net with one output does regression, so it needs beta.")
        probe = probe_of(net, x, t, softmax=softmax)
        self.beta: Any = None
        if softmax:
            losses = (
                F.cross_entropy(p.centre + p.scale * p.sums(), p.t, reduction="sum")
                for p in probe.parts()
            )
            self.log_likelihood = -sum(map(float, losses))
        else:
            betas = _for_each_output(beta, probe)
            self.beta = betas if torch.as_tensor(beta).numel() > 1 else float(betas[0])
            self._tiny = 1e-20 * float(probe.scale.double().square().min())
            probe = replace(probe, scale=(betas.sqrt() * probe.scale).to(probe.x))
            self.N, chi_squared = probe.t.numel(), probe.misfit()
            self.misfit = chi_squared / self.beta
            log_beta = float(betas.log().mean())
            self.log_likelihood = (self.N * (log_beta - math.log(2 * math.pi)) - chi_squared) / 2
        self.C = self._factor(probe, softmax)  # triangular, with C Cᵀ = A

    def _factor(self, probe: Probe, softmax: bool) -> Tensor:
        A = outer_product_of(probe, softmax)
        if torch.finfo(A.dtype).eps * float(A.diagonal().max()) < 0.02 * self.alpha:
            A.diagonal().add_(self.alpha)
            C, failed = torch.linalg.cholesky_ex(A)
            if not failed:
                return C
        # Rounding in βH has swamped α.
        refuse_if_too_large("Hessian", self.net, double=True)
        fine = replace(probe.at(probe.w.double()), x=probe.x.double(), scale=probe.scale.double())
        return factor_by_rotations(fine, self.alpha, softmax)

    def outputs(self, x: Any) -> tuple[Tensor, Tensor]:
        """The linearised net's mean y (N, L) and covariance J A⁻¹ Jᵀ (N, L, L)."""
        probe = probe_of(self.net, x, double=self.C.dtype == torch.float64)
        L, means, covariances = len(probe.scale), [], []
        room_for("The covariances", len(probe.x) * L * L, "Use fewer cases.", self.C.element_size())
        for part in probe.parts(2 * L * self.W):
            y, J = linearise(part)
            means.append(y)
            covariances.append(output_covariance(J, self.C))
        return torch.cat(means), torch.cat(covariances)

    def predictive(self, x: Any) -> Predictive:
        """N(t | y, 1/β + jᵀA⁻¹j), for a net with one real output."""
        y, covariance = self.outputs(x)
        if self.beta is None or y.shape[1] != 1:
            raise ValueError("predictive is for regression with one output. Use outputs(x).")
        return Predictive(y[:, 0], 1 / self.beta + covariance[:, 0, 0].double())

    def probability(self, x: Any) -> Tensor:
        """p(class 1 | x) of two classes, (N,), with the logit moderated by its variance."""
        y, S = self.outputs(x)
        if self.beta is not None or y.shape[1] != 2:
            raise ValueError("probability is for two classes. Use outputs(x).")
        a, variance = y[:, 1] - y[:, 0], S[:, 0, 0] + S[:, 1, 1] - 2 * S[:, 0, 1]
        return torch.sigmoid(a / (1 + math.pi * variance / 8).sqrt())

    def log_evidence(self) -> float:
        """ln p(𝒟 | α, β), counting this one peak of the posterior."""
        return self.log_likelihood + float(log_occam_factor(self.w, self.C, self.alpha))

    def gamma(self) -> float:
        """The effective number of parameters, γ = W − α tr A⁻¹."""
        return float(effective_parameters(self.C, self.alpha))

    def reestimate(self) -> tuple[float, float]:
        """The next α and β on the way to the highest evidence. Several β keep their ratios."""
        if self.beta is None:
            raise ValueError("A classifier has no beta. Its next alpha is gamma() / (w @ w).")
        if (found := self._next()) is None:
            raise ValueError("The evidence has no peak: the weights or the residuals are all 0.")
        return found

    def _next(self) -> tuple[float, float] | None:
        gamma, size = self.gamma(), float(self.w @ self.w)
        misfit = torch.as_tensor(self.misfit, dtype=torch.float64)
        if size < 1e-20 or misfit.min() < self._tiny or not 0 < gamma < self.N:
            return None
        return next_precisions(gamma, size, self.misfit, self.N)


def _for_each_output(beta: Any, probe: Probe) -> Tensor:
    """The noise's precision for each output (L,), in float64."""
    betas = as_tensor(beta, "beta", probe.scale.double()).flatten()
    if len(betas) not in (1, len(probe.scale)):
        raise ValueError(f"beta must be one number or one for each output, not {len(betas)}.")
    positive(beta=float(betas.min()))
    return betas.expand_as(probe.scale)


def most_probable(
    net: nn.Sequential,
    x: Any,
    t: Any,
    alpha: float,
    beta: Any,
    steps: int = 100,
    *,
    standardise: bool = True,
) -> nn.Sequential:
    """A copy of ``net``, moved uphill to a peak of the posterior. For regression.

    The copy of a new net takes the data's units, as in ``train``, unless ``standardise`` is false.
    """
    positive(alpha=alpha)
    net = ready_to_descend(net, x, t, steps, standardise)
    probe = probe_of(net, x, t, double=True)
    betas = _for_each_output(beta, probe) * probe.scale**2  # in standard units
    probe = replace(probe, scale=(betas / betas.mean()).sqrt())
    w = descend(probe, steps, alpha / float(betas.mean()))[-1]
    return has_learned(with_weights(net, w), x, t, steps * standardise)


def maximise_evidence(
    net: nn.Sequential,
    x: Any,
    t: Any,
    alpha: float,
    beta: Any,
    rounds: int = 8,
    steps: int = 25,
    *,
    standardise: bool = True,
) -> list[Laplace]:
    """Fit the weights and re-estimate α and β, in turn. Returns each round's Gaussian.

    ``alpha`` and ``beta`` are first guesses. Too little noise threads every case and too much
    ignores the data, and the search may recover from neither. So it also starts from noise of 10%
    and 50% of the targets' spread, and returns the run that ends with the highest evidence.
    ``standardise=False`` makes one run, from the guesses and in the net's own units.
    """
    positive(alpha=alpha)
    at_least(1, rounds=rounds)
    net = ready_to_descend(net, x, t, steps, standardise)

    def run(net: nn.Sequential, alpha: float, beta: Any) -> list[Laplace]:
        history = []
        for _ in range(rounds):
            net = most_probable(net, x, t, alpha, beta, steps, standardise=False)
            history.append(Laplace(net, x, t, alpha, beta))
            alpha, beta = history[-1]._next() or (alpha, beta)  # a perfect fit has nowhere to go
        return history

    guesses = _guesses(net, beta, probe_of(net, x, t, double=True)) if standardise else [beta]
    runs = (run(net, alpha, guess) for guess in guesses)
    best = max(runs, key=lambda history: history[-1].log_evidence())
    has_learned(best[-1].net, x, t, rounds * steps * standardise)
    return best


def _guesses(net: nn.Sequential, beta: Any, probe: Probe) -> list[Tensor]:
    """First values of β, with the caller's own unless the data's units put it far out."""
    betas = _for_each_output(beta, probe)
    variance = probe.scale**2 * (float(probe.t.var(0, correction=0).mean()) or 1)
    others = [1 / (share**2 * variance) for share in (0.1, 0.5)]
    if not (input_units(net) or output_units(net)):
        given = as_tensor(beta, "beta", betas)  # one stays one, and several keep their ratios
        return [given, *(given / given.mean() * other.mean() for other in others)]
    noise = (betas * variance) ** -0.5  # as a share of the spread
    credible = bool(((noise > 0.003) & (noise < 0.9)).all())
    return [betas] * credible + others
