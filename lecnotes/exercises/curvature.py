"""The checkers for curvature along a direction, a damped step, power iteration and pruning."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lecnotes.exercises._draws import Case, Rng, bowl, normals, size, spaced, symmetric
from lecnotes.teaching import Checker


def _by_eigenvalues(product: Callable[[np.ndarray], np.ndarray], v: np.ndarray) -> float:
    return max(np.linalg.eigvalsh([product(axis) for axis in np.eye(len(v))]), key=abs)


def _draw_sharpest(rng: Rng) -> Case | None:
    """One eigenvalue leads by far, and the start is not perpendicular to its eigenvector."""
    W, top = size(rng), rng.choice([-1, 1]) * 10 ** rng.uniform(0, 3.7)
    H, v = symmetric(rng, top * np.append(1, rng.uniform(-0.7, 0.7, W - 1))), rng.normal(size=W)
    leading = np.linalg.eigh(H / top).eigenvectors[:, -1]
    return (partial(np.matmul, H), v) if abs(v @ leading) > 0.2 else None


check_sharpest = Checker(
    [
        (partial(np.matmul, np.array(H, dtype=float)), np.array(v, dtype=float))
        for H, v in [
            ([[2, 1], [1, 2]], [1, 0]),
            ([[1, 0], [0, -4]], [1, 1]),
            ([[5000, 1000, 0], [1000, 4000, 500], [0, 500, -2000]], [1, -2, 3]),
        ]
    ],
    _by_eigenvalues,
    hint=[
        "In a loop, replace v by product(v) and divide it by its length, np.linalg.norm(v).",
        "Rescale at every step, or a large eigenvalue will make v overflow.",
        "For an eigenvector v of length 1, the eigenvalue is v · Hv.",
    ],
    mistakes={
        "The length of Hv loses the sign.": lambda f, v: abs(_by_eigenvalues(f, v)),
        "That is the curvature along the first v. Keep the new v at each step.": (
            lambda f, v: v @ f(v) / (v @ v)
        ),
    },
    draw=_draw_sharpest,
)


def _by_eigenvectors(H: np.ndarray, v: np.ndarray) -> float:
    """The mean of the eigenvalues, weighted by the squares of v's parts along them."""
    kappa, u = np.linalg.eigh(H)
    return float(np.average(kappa, weights=(v @ u) ** 2))


_BOWL = np.array([[2.0, 1], [1, 2]])
_LARGER = np.array([[4.0, 1, -1, 0.5], [1, 3, 0.5, 1], [-1, 0.5, 2, 0], [0.5, 1, 0, 2]])


def _draw_curvature_along(rng: Rng) -> Case:
    W = size(rng)
    return symmetric(rng, rng.uniform(-2, 5, W)), spaced(rng, W)


check_curvature_along = Checker(
    [
        (_BOWL, np.array([1.0, 1])),
        (np.array([[1.0, 2], [2, 1]]), np.array([2.0, -1])),
        (_LARGER, np.array([1.0, 0, -2, 3])),
    ],
    _by_eigenvectors,
    hint=["First divide v by its length.", "For a direction of length 1, the curvature is vᵀHv."],
    mistakes={
        "Scale v to length 1 first.": lambda H, v: v @ H @ v,
        "v appears twice, so divide by its length squared.": (
            lambda H, v: v @ H @ v / np.linalg.norm(v)
        ),
        "The ½ goes when you differentiate twice.": lambda H, v: _by_eigenvectors(H, v) / 2,
        "The entries off the diagonal count too.": lambda H, v: H.diagonal() @ v**2 / (v @ v),
    },
    draw=_draw_curvature_along,
)


def _linearised(w: np.ndarray, x: np.ndarray, t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The outputs' gradients, by central differences, and the residuals."""

    def y(w: np.ndarray) -> np.ndarray:
        return w[1] * np.tanh(w[0] * x)

    return np.transpose([y(w + d) - y(w - d) for d in 1e-6 * np.eye(2)]) / 2e-6, y(w) - t


def _change(Z: np.ndarray, r: np.ndarray, mu: float) -> np.ndarray:
    """The damped step is a ridge regression of the residuals on the gradients."""
    return -np.linalg.lstsq(np.r_[Z, np.sqrt(len(r) * mu) * np.eye(2)], np.r_[r, 0, 0])[0]


def _damped_everywhere(w: np.ndarray, x: np.ndarray, t: np.ndarray, mu: float) -> np.ndarray:
    Z, r = _linearised(w, x, t)
    return w - np.linalg.solve(Z.T @ Z + len(r) * mu, Z.T @ r)


def _without_x(w: np.ndarray, x: np.ndarray, t: np.ndarray, mu: float) -> np.ndarray:
    Z, r = _linearised(w, x, t)
    return w + _change(np.c_[Z[:, 0] / x, Z[:, 1]], r, mu)


def _draw_damped_step(rng: Rng) -> Case:
    N = size(rng, 2, 7)
    return rng.uniform(-1.5, 1.5, 2), *normals(rng, N, N), rng.uniform(0.1, 1)


check_damped_step = Checker(
    [
        (np.array([0.5, 0.3]), np.array([0.5, 2]), np.array([0.5, 1]), 0.1),
        (np.array([-1.2, 0.8]), np.array([-1, 0.4, 1.5]), np.array([0.3, 0.1, -0.6]), 0.5),
    ],
    lambda w, x, t, mu: w + _change(*_linearised(w, x, t), mu),
    hint=[
        "With h = tanh(w₁x), the output's two derivatives are w₂x(1 − h²) and h.",
        "Make them the two columns of Z. Then G is ZᵀZ/N, and the gradient is Zᵀr/N.",
        "Solve (G + μI)Δ = −gradient, and add Δ to w.",
    ],
    mistakes={
        "Return the new weights, not the change.": (
            lambda w, x, t, mu: _change(*_linearised(w, x, t), mu)
        ),
        "That step goes uphill. The residual is y − t, and the step has a minus sign.": (
            lambda w, x, t, mu: w - _change(*_linearised(w, x, t), mu)
        ),
        "G and the gradient are means, so divide both by the number of cases.": (
            lambda w, x, t, mu: w + _change(*_linearised(w, x, t), mu / len(x))
        ),
        "Add μ to the diagonal alone, with mu * np.eye(2).": _damped_everywhere,
        "By the chain rule, the derivative by w₁ has a factor x.": _without_x,
    },
    draw=_draw_damped_step,
)


def _by_refitting(A: np.ndarray, w: np.ndarray, gone: list[int]) -> np.ndarray:
    """Minimise the quadratic over the survivors alone."""
    left, new = np.delete(np.arange(len(w)), gone), np.zeros(len(w))
    new[left] = np.linalg.solve(A[np.ix_(left, left)], A[left] @ w)
    return new


def _separately(A: np.ndarray, w: np.ndarray, gone: list[int]) -> np.ndarray:
    return w + sum(_by_refitting(A, w, [q]) - w for q in gone)


def _in_turn(A: np.ndarray, w: np.ndarray, gone: list[int]) -> np.ndarray:
    for q in gone:
        w = _by_refitting(A, w, [q])
    return w


def _draw_delete_together(rng: Rng) -> Case:
    W = size(rng, 3, 6)
    return bowl(rng, W), rng.normal(size=W), rng.permutation(W)[: size(rng, 1, W - 1)].tolist()


check_delete_together = Checker(
    [
        (_BOWL, np.array([1.0, 1]), [0]),
        (_LARGER, np.array([0.5, -1, 2, 1]), [0, 1]),
        (_LARGER, np.array([1.0, 0.4, -0.7, 2]), [3, 0, 2]),
    ],
    _by_refitting,
    hint=[
        "For a deleted weight, the change Δ is −w. The survivors' changes are the unknowns.",
        "At the best change, AΔ is zero in every survivor's row.",
        "Those rows are as many linear equations as there are survivors. Solve them.",
    ],
    mistakes={
        "The survivors must move too.": lambda A, w, gone: _by_refitting(np.eye(len(w)), w, gone),
        "Return the new weights, not the change.": (
            lambda A, w, gone: _by_refitting(A, w, gone) - w
        ),
        "Separate adjustments do not add up, since each moves the other deleted weights.": (
            _separately
        ),
        "A later adjustment has brought an earlier weight back to life.": _in_turn,
    },
    draw=_draw_delete_together,
)
