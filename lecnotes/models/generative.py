"""Classifiers that model each class's inputs, then apply Bayes' rule.

>>> model = fit_gaussians([3000, 4000, 5000, 6000], [0, 0, 1, 1])
>>> model.posterior([4400]).round(2)
array([[0.69, 0.31]])
"""

from math import pi
from typing import Any, NamedTuple

import numpy as np

from lecnotes.models.arrays import (
    Array,
    amax,
    cast,
    exp,
    eye,
    is_tensor,
    log,
    log_det,
    solve,
    stack,
    where,
)
from lecnotes.models.entry import entry
from lecnotes.models.fitted import EPS, Fitted, as_features, few_rows, rounding_noise
from lecnotes.models.inputs import (
    NUMPY,
    as_labelled,
    as_matrix,
    as_tensor,
    extremes,
    kind_of,
    not_negative,
    room_for,
)
from lecnotes.models.tables import by_name, column_names, numbers
from lecnotes.models.units import units_of


class SingularCovariance(ValueError):
    """A class has no spread in some direction, so its Gaussian has no density."""


def _prepare_bayes(log_likelihoods: Any, prior: Any) -> dict[str, Any]:
    like = kind_of(log_likelihoods, prior)
    if not is_tensor(log_likelihoods):
        log_likelihoods = numbers(log_likelihoods, "log_likelihoods").copy()
    logs, prior = cast(log_likelihoods, like), as_tensor(prior, "prior", like)
    if logs.ndim != 2 or 0 in logs.shape or not extremes(logs)[1] < np.inf:
        raise ValueError("log_likelihoods must have shape (cases, classes), with no NaN or +∞.")
    if prior.shape != logs.shape[1:] or prior.min() < 0 or abs(prior.sum() - 1) > 1e-6:
        raise ValueError("prior needs one probability for each class, and they must sum to 1.")
    if not ((logs > -np.inf) & (prior > 0)).any(1).all():
        raise ValueError("A case has probability zero under every class, so it has no posterior.")
    return {"log_likelihoods": logs, "prior": prior}


@entry(_prepare_bayes)
def bayes_rule(log_likelihoods: Array, prior: Array) -> Array:
    """Posteriors (N, K) from log class-conditionals (N, K) and a prior (K,)."""
    a = log_likelihoods + log(prior)
    joint = exp(a - amax(a, 1)[:, None])  # less a factor that cancels below
    return joint / joint.sum(1)[:, None]


def gaussian_estimates(
    groups: list[Array], prior: Array, covariance: str, epsilon: float
) -> tuple[Array, Array]:
    """Each class's mean and covariance, from its cases ``groups[k]``."""
    mu = stack([x.mean(0) for x in groups])
    offsets = [x - x.mean(0) for x in groups]
    Sigma = stack([d.T @ d / len(d) for d in offsets])
    identity = eye(mu.shape[1], like=mu)
    if covariance == "shared":
        Sigma[:] = (prior[:, None, None] * Sigma).sum(0)
    if covariance == "diagonal":
        Sigma = Sigma * identity
    return mu, Sigma + epsilon * identity


def log_gaussian(x: Array, mu: Array, Sigma: Array) -> Array:
    """ln N(x | mu, Sigma) for each row of x."""
    d = x - mu
    distance = (d * solve(Sigma, d.T).T).sum(-1)  # dᵀ Σ⁻¹ d
    return -(distance + log_det(2 * pi * Sigma)) / 2


def log_bernoulli(x: Array, mu: Array) -> Array:
    """Σ_j ln P(x_j) for each row of x, where mu[j] = P(x_j = 1)."""
    return where(x == 1, log(mu), log(1 - mu)).sum(1)


class _GaussianParameters(NamedTuple):
    prior: np.ndarray
    mu: np.ndarray
    Sigma: np.ndarray


class Gaussians(Fitted, _GaussianParameters):
    """One Gaussian for each class: ``prior`` (K,), ``mu`` (K, D) and ``Sigma`` (K, D, D)."""

    redundant: tuple[int, ...] = ()
    """The inputs that the densities leave out, because they add nothing to the others."""

    def log_likelihoods(self, x: Any) -> np.ndarray:
        """ln N(x | mu_k, Sigma_k) for each case and class, (N, K)."""
        means, covariances = as_matrix(self.mu, "mu", NUMPY), as_tensor(self.Sigma, "Sigma", NUMPY)
        used = np.delete(np.arange(means.shape[1]), self.redundant)
        x, columns = _new_cases(x, self, means)[:, used], []
        for mu, Sigma in zip(means[:, used], covariances[:, used][:, :, used], strict=True):
            s = np.sqrt(np.diag(Sigma))
            standard = log_gaussian((x - mu) / s, 0 * mu, Sigma / s / s[:, None])
            columns.append(standard - np.log(s).sum())
        return np.column_stack(columns)

    def posterior(self, x: Any, prior: Any = None) -> np.ndarray:
        """P(class | x), (N, K), under the fitted prior or another."""
        return _posterior(self, x, prior)


def fit_gaussians(x: Any, t: Any, covariance: str = "separate", epsilon: float = 0.0) -> Gaussians:
    """Maximum-likelihood Gaussians, with ``epsilon`` added to every variance.

    An input that is constant over all the cases, or a linear function of earlier inputs, says
    nothing more about the class, and the densities leave it out. Any other singular covariance
    raises ``SingularCovariance``, as separate covariances do for exact copies of an input.
    """
    if covariance not in ("separate", "shared", "diagonal"):
        raise ValueError(f"covariance must be separate, shared or diagonal, not {covariance!r}.")
    not_negative(epsilon=epsilon)
    rows = as_features(x)
    members, prior = _classes(rows, t)
    room_for("The covariances", 2 * len(prior) * rows.shape[1] ** 2, "Use fewer features.")
    reach = np.ptp(rows, axis=0)
    if np.any((reach > 1e150) | ((reach > 0) & (reach < 1e-150) & (epsilon == 0))):
        raise ValueError("In these units a variance is beyond the range of float64. Rescale x.")
    centre = np.median(few_rows(rows), axis=0)
    groups = [rows[cases] - centre for cases in members]
    mu, Sigma = gaussian_estimates(groups, prior, covariance, epsilon)
    model = Gaussians(prior, centre + mu, Sigma).remember(columns=column_names(x))
    if _first_singular(model, rows, mu) is not None:
        model.redundant = _redundant(rows, covariance)
        if (k := _first_singular(model, rows, mu)) is not None:
            raise SingularCovariance(
                f"The covariance of class {k} is singular: its cases have no spread in some "
                "direction. Use more cases or fewer features, or raise epsilon."
            )
    return model


class _BernoulliParameters(NamedTuple):
    prior: np.ndarray
    mu: np.ndarray


class Bernoullis(Fitted, _BernoulliParameters):
    """Naive Bayes for binary inputs: ``prior`` (K,), and ``mu`` (K, D) = P(x_j = 1 | class k)."""

    def log_likelihoods(self, x: Any) -> np.ndarray:
        """Σ_j ln P(x_j | class k) for each case and class, (N, K)."""
        means = as_matrix(self.mu, "mu", NUMPY)
        x = _binary(_new_cases(x, self, means))
        return np.column_stack([log_bernoulli(x, mu) for mu in means])

    def posterior(self, x: Any, prior: Any = None) -> np.ndarray:
        """P(class | x), (N, K), under the fitted prior or another."""
        return _posterior(self, x, prior)


def fit_bernoullis(x: Any, t: Any, pseudocount: float = 0.0) -> Bernoullis:
    """Count the ones in each class, after adding ``pseudocount`` made-up ones and zeros."""
    not_negative(pseudocount=pseudocount)
    rows = _binary(as_features(x))
    members, prior = _classes(rows, t)
    mu = [(rows[cases].sum(0) + pseudocount) / (len(cases) + 2 * pseudocount) for cases in members]
    return Bernoullis(prior, np.array(mu)).remember(columns=column_names(x))


def _posterior(model: Gaussians | Bernoullis, x: Any, prior: Any) -> np.ndarray:
    prior = as_tensor(model.prior if prior is None else prior, "prior", NUMPY)
    return bayes_rule(model.log_likelihoods(x), prior)


def _new_cases(x: Any, model: Fitted, mu: np.ndarray) -> np.ndarray:
    rows = as_matrix(by_name(x, model.columns), "x", NUMPY, mu.shape[1])
    room_for("The likelihoods", len(rows) * len(mu), "Use fewer cases at a time.")
    return rows


def _classes(x: np.ndarray, t: Any) -> tuple[list[np.ndarray], np.ndarray]:
    """The positions of each class's cases, and each class's share of them all."""
    t = as_labelled(x, t, NUMPY)[1]
    classes, counts = np.unique(t, return_counts=True)
    if len(classes) <= classes[-1]:
        missing = np.argmax(classes != np.arange(len(classes)))
        raise ValueError(f"t has no case of class {missing}. Number the classes 0, 1, 2, …")
    return np.split(np.argsort(t, kind="stable"), counts.cumsum()[:-1]), counts / len(t)


def _binary(x: np.ndarray) -> np.ndarray:
    if ((x != 0) & (x != 1)).any():
        raise ValueError("x must hold only zeros and ones.")
    return x == 1


def _first_singular(model: Gaussians, x: np.ndarray, centred_mu: np.ndarray) -> int | None:
    """Judge by the correlations, so that the features' units do not matter."""
    used = np.delete(np.arange(x.shape[1]), model.redundant)
    floors = EPS * (np.abs(model.mu) + len(x) * np.abs(centred_mu)) * np.ptp(x, axis=0).astype(bool)
    for k, Sigma in enumerate(model.Sigma[:, used][:, :, used]):
        s = np.sqrt(np.diag(Sigma))
        if not len(used) or (s <= floors[k, used]).any():
            return k
        variances, directions = np.linalg.eigh(Sigma / s / s[:, None])
        blur = np.linalg.norm(directions[:, 0] * rounding_noise(x[:, used], s))
        if variances[0] < 1e-12 + blur**2:
            return k
    return None


def _redundant(x: np.ndarray, covariance: str) -> tuple[int, ...]:
    """The constant columns and, unless the covariance is diagonal, those that others determine."""
    units = units_of(x)
    Z = units.standardise(x)
    constant = np.ptp(x, axis=0) <= 1e-15 * np.abs(units.centre)
    copies = np.unique(x[:, ~constant], axis=1).shape[1] < (~constant).sum()
    if covariance == "diagonal" or (covariance == "separate" and copies):
        return tuple(np.flatnonzero(constant).tolist())
    R: Array = np.linalg.qr((Z - Z.mean(0)) / len(x) ** 0.5, mode="r")
    noise = rounding_noise(x, units.scale)
    kept: list[int] = []
    dual = np.empty((0, len(R)))  # gives a column as a sum of the kept ones
    for j in np.flatnonzero(~constant).tolist():
        shares = dual @ R[:, j]
        shares += dual @ (R[:, j] - R[:, kept] @ shares)
        rest = R[:, j] - R[:, kept] @ shares
        if np.linalg.norm(rest) > 1e-12 + 4 * (noise[j] + np.abs(shares) @ noise[kept]):
            new = rest / (rest @ rest)
            kept, dual = [*kept, j], np.vstack([dual - np.outer(shares, new), new])
    if len(kept) >= len(x) - 1:  # so few cases would make any input look redundant
        return tuple(np.flatnonzero(constant).tolist())
    return tuple(np.delete(np.arange(x.shape[1]), kept).tolist())
