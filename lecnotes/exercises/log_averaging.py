"""The checker for the logarithm of a mixture, computed without underflow."""

import numpy as np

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
)
