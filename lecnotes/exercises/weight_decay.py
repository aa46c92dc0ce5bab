"""The checkers for a prior's spread, for decay with early stopping, and for AdamW."""

from functools import partial
from itertools import product

import numpy as np

from lecnotes.exercises._draws import Case, Rng, gradients, has_clear_least, normals, size
from lecnotes.teaching import Checker


def _by_enumeration(H: int, alpha_v: float, alpha_0: float) -> float:
    signs = np.array(list(product([-1, 1], repeat=H + 1)))
    return float(np.std(signs @ np.array([alpha_v] * H + [alpha_0]) ** -0.5))


def _draw_output_spread(rng: Rng) -> Case:
    return size(rng, 2, 9), rng.uniform(0.3, 8), rng.uniform(0.3, 8)


check_output_spread = Checker(
    [(3, 4.0, 1.0), (8, 0.5, 10.0)],
    _by_enumeration,
    hint=[
        "The output is a sum of H terms ±vⱼ and the bias, and they are all independent.",
        "The variances of independent terms add, and a variance is one over a precision.",
        "Add H variances of 1/alpha_v to the bias's, then take a square root.",
    ],
    mistakes={
        "The alphas are precisions, not variances.": lambda H, v, b: np.sqrt(H * v + b),
        "That is the variance. Take its square root.": lambda H, v, b: H / v + 1 / b,
        "Add variances, not standard deviations.": lambda H, v, b: H * v**-0.5 + b**-0.5,
        "The output bias varies too.": lambda H, v, b: np.sqrt(H / v),
    },
    draw=_draw_output_spread,
)


def _path(X: np.ndarray, t: np.ndarray, lam: float, eta: float, steps: int) -> np.ndarray:
    """Every step of the descent in closed form, along the Hessian's eigenvectors."""
    kappa, U = np.linalg.eigh(X.T @ X / len(t) + lam * np.eye(X.shape[1]))
    shares = 1 - (1 - eta * kappa) ** np.arange(steps + 1)[:, None]
    return (shares * (U.T @ X.T @ t / len(t) / kappa)) @ U.T


def _best(path: np.ndarray, X: np.ndarray, t: np.ndarray, lam: float = 0) -> np.ndarray:
    return path[np.argmin(np.mean((path @ X.T - t) ** 2, axis=1) + lam * np.sum(path**2, axis=1))]


_rng = np.random.default_rng(6)
_X, _V, _w = _rng.normal(size=(6, 3)), _rng.normal(size=(5, 3)), np.array([1.0, -2.0, 0.5])


def _draw_decay_and_stop(rng: Rng) -> Case | None:
    """The best step may be the start, the last or one between, and is never a near tie."""
    D = size(rng, 2, 4)
    X, V, w = normals(rng, (size(rng, 6, 10), D), (size(rng, 5, 8), D), D)
    v = rng.choice([-1, 0.3, 0.5, 1]) * V @ w
    descent = rng.uniform(0.1, 0.5), rng.uniform(0.03, 0.08), size(rng, 10, 30)
    errors = np.mean((_path(X, X @ w, *descent) @ V.T - v) ** 2, axis=1)
    return (X, X @ w, V, v, *descent) if has_clear_least(errors) else None


check_decay_and_stop = Checker(
    [(_X, _X @ _w, _V, share * _V @ _w, 0.2, 0.05, 30) for share in (0.4, 1.0, -1.0)],
    lambda X, t, V, v, lam, eta, steps: _best(_path(X, t, lam, eta, steps), V, v),
    hint=[
        "The gradient of E is X.T @ (X @ w - t) / N, and the penalty adds lam * w.",
        "Keep the start, and the weights after each step, in a list.",
        "Score each by its mean squared error on the validation set, and return the best.",
    ],
    mistakes={
        "Those are the last weights. Save the best, as a copy that later steps cannot change.": (
            lambda X, t, V, v, lam, eta, steps: _path(X, t, lam, eta, steps)[-1]
        ),
        "Leave the penalty out of the validation error.": (
            lambda X, t, V, v, lam, eta, steps: _best(_path(X, t, lam, eta, steps), V, v, lam)
        ),
        "The start counts as a candidate too.": (
            lambda X, t, V, v, lam, eta, steps: _best(_path(X, t, lam, eta, steps)[1:], V, v)
        ),
        "The weights after the last step count too.": (
            lambda X, t, V, v, lam, eta, steps: _best(_path(X, t, lam, eta, steps)[:-1], V, v)
        ),
        "The decay factor is 1 − ηλ, not 1 − λ.": (
            lambda X, t, V, v, lam, eta, steps: _best(_path(X, t, lam / eta, eta, steps), V, v)
        ),
        "E is a mean over the cases, so divide its gradient by N.": (
            lambda X, t, V, v, lam, eta, steps: _best(
                _path(X, t, lam / len(t), eta * len(t), steps), V, v
            )
        ),
    },
    draw=_draw_decay_and_stop,
)


def _moves(gradients: np.ndarray, corrected: bool = True) -> np.ndarray:
    """Adam's direction at every step, with its running averages written as weighted means."""
    age = np.subtract.outer(*[np.arange(len(gradients))] * 2)

    def average(values: np.ndarray, keep: float) -> np.ndarray:
        shares = np.tril((1 - keep) * keep**age)
        return shares @ values / (shares.sum(1, keepdims=True) if corrected else 1)

    return average(gradients, 0.9) / (np.sqrt(average(gradients**2, 0.999)) + 1e-8)


def _unrolled(
    w: np.ndarray, gradients: np.ndarray, eta: float, lam: float, corrected: bool = True
) -> np.ndarray:
    """The start and every move, each shrunk by the decays that came after it."""
    left = (1 - eta * lam) ** np.arange(len(gradients), -1, -1)
    return left @ np.vstack([w, -eta * _moves(gradients, corrected)])


def _coupled(w: np.ndarray, gradients: np.ndarray, eta: float, lam: float) -> np.ndarray:
    seen = []
    for gradient in gradients:
        seen.append(gradient + lam * w)
        w = w - eta * _moves(np.array(seen))[-1]
    return w


def _draw_adamw(rng: Rng) -> Case:
    W = size(rng)
    eta, lam = rng.uniform(0.05, 0.2), rng.uniform(0.2, 0.8)
    return rng.normal(size=W), gradients(rng, size(rng, 1, 7), W), eta, lam


check_adamw = Checker(
    [
        (np.array([1.0, -2.0]), np.array([[0.5, 0.0]]), 0.1, 0.5),
        (_w, _rng.normal(size=(5, 3)) * [10, 1, 0.01], 0.05, 0.3),
    ],
    _unrolled,
    hint=[
        "Keep running averages m of the gradient and s of its square. Neither involves lam.",
        "At step τ, counted from 1, divide m by 1 − 0.9**τ and s by 1 − 0.999**τ.",
        "Multiply w by 1 − ηλ, then subtract η times the corrected m / (√s + 1e-8).",
    ],
    mistakes={
        "That is Adam with a penalty. Keep λw out of the running averages.": _coupled,
        "Correct both averages for starting at zero.": partial(_unrolled, corrected=False),
        "The decay factor is 1 − ηλ, not 1 − λ.": (
            lambda w, g, eta, lam: _unrolled(w, g, eta, lam / eta)
        ),
        "Decay the weights before Adam's move, not after it.": (
            lambda w, g, eta, lam: (1 - eta * lam) * _unrolled(w / (1 - eta * lam), g, eta, lam)
        ),
    },
    draw=_draw_adamw,
)
