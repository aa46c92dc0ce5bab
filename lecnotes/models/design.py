"""Restating a penalised linear fit on columns that rounding cannot spoil.

Inputs come offset, in any units, redundant, or more numerous than the cases. A ``Design`` has
independent columns of about unit size that can make the same predictions, and gives each the
penalty that keeps the problem the same.
"""

from dataclasses import dataclass

import numpy as np

from lecnotes.models.fitted import EPS, rounding_noise
from lecnotes.models.powers import Powers, find_powers
from lecnotes.models.units import units_of


@dataclass(frozen=True, eq=False)
class Solution:
    """The model y = (x − centre) @ v + c, once the ``powers`` in x have been replaced."""

    powers: list[Powers]
    centre: np.ndarray
    v: np.ndarray
    c: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return (_replaced(x, self.powers) - self.centre) @ self.v + self.c

    def weights(self) -> tuple[np.ndarray, np.ndarray]:
        """w and b for the caller's own columns."""
        w, b = self.v.copy(), self.c - self.centre @ self.v
        for run in self.powers:
            terms = run.coefficients @ self.v[run.columns]
            w[run.columns], b = terms[1:], b + terms[0]
        return w, b


@dataclass(frozen=True, eq=False)
class Design:
    """Inputs ``X`` that end with a column of ones, with a penalty ``lam`` for each column.

    ``noise`` is the size of each column's rounding error. The other fields lead back to the
    caller's inputs.
    """

    X: np.ndarray
    lam: np.ndarray
    noise: np.ndarray
    powers: list[Powers]
    centre: np.ndarray
    scale: np.ndarray
    basis: np.ndarray | None

    def solution(self, theta: np.ndarray) -> Solution:
        """The model whose outputs are ``X @ theta``."""
        v = theta[:-1] if self.basis is None else self.basis @ theta[:-1]
        with np.errstate(over="ignore"):
            return Solution(self.powers, self.centre, (v.T / self.scale).T, theta[-1])


def design_for(x: np.ndarray, lam: float) -> Design:
    """Restate a fit to ``x`` (N, D) whose penalty is (lam / 2) ‖w‖²."""
    powers, basis = [], None
    Z, root, noise, centre, scale = _standardised(x, lam, [])
    sound = _well_conditioned(Z, root, noise)
    if (not sound or noise.max() > 1e-10) and (powers := find_powers(x)):
        Z, root, noise, centre, scale = _standardised(x, lam, powers)
        sound = _well_conditioned(Z, root, noise)
    if not sound:
        Z, root, noise, basis = _independent(Z, root, noise)
    X = np.column_stack([Z, np.ones(len(x))])
    return Design(X, np.append(root**2, 0), np.append(noise, EPS), powers, centre, scale, basis)


def _replaced(x: np.ndarray, powers: list[Powers]) -> np.ndarray:
    new = x.copy() if powers else x
    for run in powers:
        new[:, run.columns] = run.replacements(x)
    return new


def _standardised(x: np.ndarray, lam: float, powers: list[Powers]) -> tuple[np.ndarray, ...]:
    """Centred columns, in which the spread or the penalty's ``root`` is 1 and the other no more."""
    x, root = _replaced(x, powers), np.full(x.shape[1], lam**0.5)
    for run in powers:
        root[run.columns] *= np.hypot.reduce(run.coefficients[1:])
    units = units_of(x)
    scale = np.maximum(units.scale, root)
    Z = (x - units.centre) / scale
    Z[:, np.abs(Z).max(0) * scale <= 1e-15 * np.abs(units.centre)] = 0
    return Z, root / scale, rounding_noise(x, scale), units.centre, scale


def _well_conditioned(Z: np.ndarray, root: np.ndarray, noise: np.ndarray) -> bool:
    N, D = Z.shape
    if max(N, 100) < D:
        return False
    curvature = Z.T @ Z / N + np.diag(root**2)
    return bool(np.linalg.eigvalsh(curvature)[0] > 1e-8 + 1e3 * noise.max())


def _independent(Z: np.ndarray, root: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, ...]:
    """As many perpendicular columns as the data have directions, and their ``basis``."""
    N, D = Z.shape
    centred = (Z - Z.mean(0)) / N**0.5
    square = np.linalg.qr(centred, mode="r") if N > D else centred
    _, s, V = np.linalg.svd(square, full_matrices=False)
    blur = np.linalg.norm(V * noise, axis=1) + EPS * s[0]
    real = s > (4 + (D / N) ** 0.5) * blur
    error = 2 * s[~real].max(initial=EPS * s[0])
    s, blur, basis = s[real], blur[real], V[real].T
    if not root.any() or not real.any():
        return Z @ (basis / s), 0 * s, blur / s, basis / s
    basis = _least_penalised(basis, root, error / s[-1])
    penalty = root[:, None] * basis
    whiten = np.linalg.inv(np.linalg.qr(np.vstack([np.diag(s), penalty]), mode="r"))
    turn = whiten @ np.linalg.svd(penalty @ whiten, full_matrices=False).Vh.T
    basis = basis @ turn
    return Z @ basis, np.linalg.norm(penalty @ turn, axis=0), blur @ np.abs(turn), basis


def _least_penalised(V: np.ndarray, root: np.ndarray, error: float) -> np.ndarray:
    """For each column of ``V``, known to ``error``, the cheapest weights that predict alike."""
    freedom = np.sqrt(np.maximum(1 - (V**2).sum(1), 0))  # of each weight, at fixed predictions
    slight = np.flatnonzero(freedom < 0.1)
    residuals = V @ V[slight].T
    residuals[slight, range(len(slight))] -= 1
    freedom[slight] = np.linalg.norm(residuals, axis=0)  # the same, without the cancellation
    free = freedom > 10 * error
    if not free.any():
        return V
    # A floor under the prices keeps the error in V from passing for a bargain.
    price = np.maximum(root / (root * freedom)[free].max(), error**0.5 / 10)
    price[~free] = price[free].min()
    order = np.argsort(price)  # QR is accurate with its heaviest rows first
    Q, R = np.linalg.qr(V[order] / price[order, None])
    return np.linalg.solve(R, Q[np.argsort(order)].T).T / price[:, None]
