"""The checkers for the cross-entropy, a unit's training, a safe log-softmax, and Adam."""

from collections.abc import Callable

import numpy as np

from lecnotes.exercises._draws import Case, Rng, bits, gradients, size, sizes
from lecnotes.teaching import Checker


def _by_pairs(a: np.ndarray, axis: int = 1) -> np.ndarray:
    return a - np.logaddexp.reduce(a, axis=axis, keepdims=True)


@np.errstate(all="ignore")
def _log_of_ratio(a: np.ndarray) -> np.ndarray:
    return np.log(np.exp(a) / np.exp(a).sum(axis=1, keepdims=True))


@np.errstate(all="ignore")
def _less_log_sum(a: np.ndarray) -> np.ndarray:
    return a - np.log(np.exp(a).sum(axis=1, keepdims=True))


def _draw_log_softmax(rng: Rng) -> Case:
    N, K = sizes(rng, 2)
    shape = [(N, 1), (N, K), (1,)][rng.integers(3)]
    return (rng.normal(0, 2, (N, K)) + 1000 * rng.integers(-1, 2, shape),)


check_log_softmax = Checker(
    [
        (np.array([[1.0, 2, 3], [0, 0, 5]]),),
        (np.array([[1000.0, 999], [-1000, -1001]]),),
        (np.array([[-2000.0, 1000, 0], [1000, -2000, 999], [-2000, 0, 1000]]),),
    ],
    _by_pairs,
    hint=[
        "Adding one number to all the logits of a row changes nothing. Which number is safest?",
        "Make each row's largest logit zero. keepdims=True keeps a row's maximum as a column.",
        "After that shift, use ln y = a − ln Σ exp(a), and never form y itself.",
    ],
    mistakes={
        "The exponentials overflow. Shift the logits first.": _log_of_ratio,
        "The sum of exponentials overflows. Shift the logits first.": _less_log_sum,
        "Sum over the classes, axis 1, not over the cases.": lambda a: _by_pairs(a, axis=0),
        "The first logit need not be the largest.": lambda a: _less_log_sum(a - a[:, :1]),
        "Each row needs a shift of its own.": lambda a: _less_log_sum(a - a.max()),
        "A tiny y rounds to zero. Find ln y without forming y.": lambda a: _log_of_ratio(
            _by_pairs(a)
        ),
    },
    draw=_draw_log_softmax,
)


def _of_the_truth(y: np.ndarray, t: np.ndarray) -> np.ndarray:
    return np.where(t == 1, y, 1 - y)


def _draw_cross_entropy(rng: Rng) -> Case:
    N = size(rng, 2, 8)
    return rng.uniform(0.02, 0.98, N), bits(rng, N)


check_cross_entropy = Checker(
    [
        (np.array([0.9, 0.2]), np.array([1.0, 0])),
        (np.array([0.5, 0.01, 0.7]), np.array([0.0, 1, 0])),
    ],
    lambda y, t: np.log(1 / _of_the_truth(y, t).prod()) / len(t),
    hint=[
        "The probability of the true class is y where t is 1, and 1 − y where t is 0.",
        "Take np.log of each of those, average, and change the sign.",
    ],
    mistakes={
        "Change the sign, so that smaller is better.": (
            lambda y, t: np.log(_of_the_truth(y, t)).mean()
        ),
        "E is a mean over the cases, not a sum.": lambda y, t: -np.log(_of_the_truth(y, t)).sum(),
        "Cases with t = 0 cost something too: −ln(1 − y).": lambda y, t: -np.mean(t * np.log(y)),
        "Use the natural logarithm, np.log.": lambda y, t: -np.log2(_of_the_truth(y, t)).mean(),
    },
    draw=_draw_cross_entropy,
)


def _by_differences(
    x: np.ndarray,
    t: np.ndarray,
    eta: float,
    steps: int,
    loss: Callable[..., np.ndarray] = lambda a, t: np.logaddexp(0, a) - t * a,
    bias: bool = True,
) -> tuple[np.ndarray, float]:
    """Descend on slopes that are measured by nudging each parameter."""
    X = np.column_stack([x, np.full(len(x), bias)])
    theta, nudges = np.zeros(X.shape[1]), 1e-5 * np.eye(X.shape[1])
    for _ in range(steps):
        up, down = (loss((theta + d) @ X.T, t).mean(axis=1) for d in (nudges, -nudges))
        theta = theta - eta * (up - down) / 2e-5
    return theta[:-1], theta[-1]


_X, _T = np.array([[1.0, 2], [-1, 0.5], [0, -1], [2, 1], [0.5, 0]]), np.array([1.0, 0, 0, 1, 1])


def _draw_train_unit(rng: Rng) -> Case:
    N, D = size(rng, 4, 9), size(rng, 1, 4)
    return rng.normal(size=(N, D)), bits(rng, N), rng.uniform(0.2, 1.5), size(rng, 1, 6)


check_train_unit = Checker(
    [(_X, _T, 1.0, 1), (_X, _T, 0.5, 4), (_X[:3, :1], _T[:3], 2.0, 3)],
    _by_differences,
    hint=[
        "Start from w = np.zeros(x.shape[1]) and b = 0. The logits are x @ w + b.",
        "In each step, find y = 1 / (1 + np.exp(-a)) afresh, and then the residuals y − t.",
        "The gradient is x.T @ (y - t) / len(t) for w, and the mean residual for b.",
    ],
    mistakes={
        "E is a mean, so divide its gradient by N.": (
            lambda x, t, eta, steps: _by_differences(x, t, eta * len(t), steps)
        ),
        "That climbs. Subtract the gradient, which has y − t in it and not t − y.": (
            lambda x, t, eta, steps: _by_differences(x, t, -eta, steps)
        ),
        "The bias must learn too.": lambda x, t, eta, steps: _by_differences(
            x, t, eta, steps, bias=False
        ),
        "The factor y(1 − y) belongs to squared error. For cross-entropy it cancels.": (
            lambda x, t, eta, steps: _by_differences(
                x, t, eta, steps, lambda a, t: (1 / (1 + np.exp(-a)) - t) ** 2 / 2
            )
        ),
        "Put the logits through the sigmoid before subtracting the targets.": (
            lambda x, t, eta, steps: _by_differences(
                x, t, eta, steps, lambda a, t: (a - t) ** 2 / 2
            )
        ),
    },
    draw=_draw_train_unit,
)


def _faded(values: np.ndarray, decay: float, corrected: bool = True) -> np.ndarray:
    """Each step's weighted average of the rows so far."""
    age = np.subtract.outer(np.arange(len(values)), np.arange(len(values)))
    shares = np.tril((1 - decay) * decay ** np.abs(age))
    return shares @ values / (shares.sum(axis=1, keepdims=True) if corrected else 1)


def _adam(
    g: np.ndarray, eta: float, corrected: bool = True, decay: float = 0.9, power: float = 0.5
) -> np.ndarray:
    m, s = _faded(g, decay, corrected), _faded(g**2, 0.999, corrected)
    return -eta * np.sum(m / (s**power + 1e-8), axis=0)


def _draw_adam_move(rng: Rng) -> Case:
    return gradients(rng, size(rng, 1, 7), size(rng)), rng.uniform(0.05, 0.5)


check_adam_move = Checker(
    [
        (np.array([[100.0, -0.01]]), 0.1),
        (np.array([[1.0, 2], [1, -2], [3, 2], [0.5, -2]]), 0.5),
    ],
    _adam,
    hint=[
        "Keep m, s and the total move. All start at zero. Update m and s with each row in turn.",
        "Count the steps from τ = 1. Use m / (1 − 0.9^τ) and s / (1 − 0.999^τ) in the step.",
        "Those corrected values are for this step only. Carry the uncorrected m and s forward.",
    ],
    mistakes={
        "Correct both averages for their start at zero.": lambda g, eta: _adam(g, eta, False),
        "Step against the gradient.": lambda g, eta: _adam(g, -eta),
        "Divide by the square root of s.": lambda g, eta: _adam(g, eta, power=1),
        "The step uses the average m, not the newest gradient.": (
            lambda g, eta: _adam(g, eta, decay=0)
        ),
    },
    draw=_draw_adam_move,
)
