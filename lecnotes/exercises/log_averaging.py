"""The checkers for the mixture and the product, their log losses, and a student's gradient."""

import numpy as np

from lecnotes.exercises._draws import Case, Rng, bits, shares, size, sizes
from lecnotes.teaching import Checker


def _log_softmax(a: np.ndarray) -> np.ndarray:
    return a - np.logaddexp.reduce(a, axis=-1, keepdims=True)


def _through_probabilities(logits: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(np.exp(_log_softmax(logits)).mean(axis=0))


def _without_a_shift(logits: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        e = np.exp(logits)
        return np.log((e / e.sum(axis=1, keepdims=True)).mean(axis=0))


# Logits are log probabilities plus a constant for each member, so the answers are known.
_P = np.array([[0.6, 0.3, 0.1], [0.1, 0.2, 0.7]])
_ODDS = np.log([[1, 1, 1], [1, 3, 1], [1, 1, 7]])


def _draw_log_mixture(rng: Rng) -> Case:
    """The logits differ by 1,000 between members, or between classes, or not at all."""
    M, K = sizes(rng, 2)
    shape = [(M, 1), (K,), ()][rng.integers(3)]
    return (rng.normal(0, 2, (M, K)) + 1000 * bits(rng, *shape),)


check_log_mixture = Checker(
    [
        (np.log(_P) + np.array([[1], [3]]),),
        (_ODDS + np.array([0, 1000, 1000]),),
        (np.log(_P) + np.array([[-1000], [1000]]),),
    ],
    [
        np.log([0.35, 0.25, 0.4]),
        np.log([7 / 24, 11 / 24, 13 / 24]) - [1000, 0, 0],
        np.log([0.35, 0.25, 0.4]),
    ],
    hint=[
        "Never form a probability. Start by finding each member's log probabilities.",
        "A member's ln p is its logits minus their log-sum-exp over the classes (keepdims=True).",
        "The log of the mean is the log-sum-exp of ln p over the members, minus ln M.",
    ],
    mistakes={
        "The softmax rounds to zero before you take its log. Stay with logarithms throughout.": (
            _through_probabilities
        ),
        "exp(1000) overflows. Stay with logarithms throughout.": _without_a_shift,
        "That is the product: average the probabilities, not the logits.": lambda a: _log_softmax(
            a.mean(axis=0)
        ),
        "That is the log of the sum. Subtract ln M.": lambda a: np.logaddexp.reduce(
            _log_softmax(a), axis=0
        ),
        "Normalise each member's logits before you mix them.": lambda a: _log_softmax(
            np.logaddexp.reduce(a, axis=0)
        ),
    },
    draw=_draw_log_mixture,
    reference=lambda a: _log_softmax(np.logaddexp.reduce(_log_softmax(a), axis=0)),
)


def _by_odds(p: np.ndarray, power: float) -> float:
    odds = np.prod(p / (1 - p)) ** power
    return odds / (1 + odds)


def _draw_chance_of_rain(rng: Rng) -> Case:
    return (rng.uniform(0.02, 0.98, size(rng, 2, 6)),)


check_chance_of_rain = Checker(
    [(np.array(p),) for p in ([0.5, 0.9], [0.9, 0.9, 0.001], [0.2, 0.3, 0.6, 0.1])],
    lambda p: (p.mean(), _by_odds(p, 1 / len(p))),
    hint=[
        "There are two classes. A forecaster gives p to rain, and 1 − p to a dry day.",
        "Find the geometric mean of p, and that of 1 − p. Their sum is Z.",
    ],
    mistakes={
        "Return the mixture first.": lambda p: (_by_odds(p, 1 / len(p)), p.mean()),
        "Divide by Z, the sum of the geometric means for rain and for a dry day.": (
            lambda p: (p.mean(), p.prod() ** (1 / len(p)))
        ),
        "Take the M-th root of each product.": lambda p: (p.mean(), _by_odds(p, 1)),
        "A square root suits only two members. Take the M-th root.": (
            lambda p: (p.mean(), _by_odds(p, 0.5))
        ),
    },
    draw=_draw_chance_of_rain,
)


def _loss(p: np.ndarray, t: np.ndarray) -> float:
    return -np.mean([np.log(row[k]) for row, k in zip(p, t, strict=True)])


def _losses(p: np.ndarray, t: np.ndarray, power: float = 1, axis: int | None = 1) -> np.ndarray:
    """The three losses, from each predictor's whole table of probabilities."""
    roots = p.prod(0) ** (power / len(p))
    product = roots / roots.sum(axis, keepdims=True)
    return np.array([np.mean([_loss(one, t) for one in p]), _loss(p.mean(0), t), _loss(product, t)])


_rng = np.random.default_rng(11)


def _draw_three_losses(rng: Rng) -> Case:
    M, N, K = sizes(rng, 3)
    return shares(rng, M, N, K), rng.integers(K, size=N)


check_three_losses = Checker(
    [
        (_rng.dirichlet(np.ones(3), (2, 4)), np.array([0, 2, 1, 2])),
        (_rng.dirichlet(np.ones(3), (3, 3)), np.array([1, 1, 0])),
    ],
    lambda p, t: tuple(_losses(p, t)),
    hint=[
        "p[:, np.arange(len(t)), t] holds each member's probability for each case's true class.",
        "For a random member, take logarithms first. For the mixture, average the members first.",
        "The product's loss is the random member's plus the mean of ln Z. Each case has its own Z.",
    ],
    mistakes={
        "A log loss is minus the logarithm.": lambda p, t: tuple(-_losses(p, t)),
        "Take the mean over the cases, not the sum.": lambda p, t: tuple(len(t) * _losses(p, t)),
        "Without Z, the product only ties with a random member. Renormalise it.": (
            lambda p, t: tuple(_losses(p, t)[[0, 1, 0]])
        ),
        "For the mixture, average the probabilities before you take the logarithm.": (
            lambda p, t: tuple(_losses(p, t)[[0, 0, 2]])
        ),
        "The product takes the M-th root.": lambda p, t: tuple(_losses(p, t, power=len(p))),
        "Z sums over the classes alone, for each case.": (
            lambda p, t: tuple(_losses(p, t, axis=None))
        ),
    },
    draw=_draw_three_losses,
)


def _soft(a: np.ndarray, T: float) -> np.ndarray:
    return np.exp(_log_softmax(a / T))


def _by_differences(a: np.ndarray, teachers: np.ndarray, T: float) -> np.ndarray:
    q, steps = _soft(teachers, T).mean(0), 1e-5 * np.eye(len(a))
    return (_log_softmax((a - steps) / T) - _log_softmax((a + steps) / T)) @ q / 2e-5


def _draw_student_gradient(rng: Rng) -> Case:
    M, K = sizes(rng, 2)
    return rng.normal(0, 2, K), rng.normal(0, 3, (M, K)), rng.uniform(1, 5)


check_student_gradient = Checker(
    [
        (_rng.normal(0, 2, K), _rng.normal(0, 3, (M, K)), T)
        for M, K, T in [(2, 3, 1.0), (3, 3, 2.0), (4, 5, 5.0)]
    ],
    _by_differences,
    hint=[
        "Divide every logit by T, and take a softmax for the student and for each member.",
        "q is the mean of the members' probabilities, and y − q is the gradient for a / T.",
        "The chain rule brings one more factor, the derivative of a / T.",
    ],
    mistakes={
        "That is the gradient for a / T. The chain rule divides it by T.": (
            lambda a, teachers, T: T * _by_differences(a, teachers, T)
        ),
        "The gradient is output minus target.": (
            lambda a, teachers, T: -_by_differences(a, teachers, T)
        ),
        "Averaging the logits gives the product. Average the members' probabilities.": (
            lambda a, teachers, T: _by_differences(a, teachers.mean(0, keepdims=True), T)
        ),
        "The members' logits are divided by T too.": (
            lambda a, teachers, T: _by_differences(a, T * teachers, T)
        ),
        "The student's logits are divided by T too.": (
            lambda a, teachers, T: _by_differences(T * a, teachers, T)
        ),
    },
    draw=_draw_student_gradient,
)
