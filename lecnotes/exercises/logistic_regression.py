"""The checker for a log-softmax that cannot overflow."""

import numpy as np

from lecnotes.teaching import Checker


def _by_pairs(a: np.ndarray, axis: int = 1) -> np.ndarray:
    return a - np.logaddexp.reduce(a, axis=axis, keepdims=True)


@np.errstate(all="ignore")
def _log_of_ratio(a: np.ndarray) -> np.ndarray:
    return np.log(np.exp(a) / np.exp(a).sum(axis=1, keepdims=True))


@np.errstate(all="ignore")
def _less_log_sum(a: np.ndarray) -> np.ndarray:
    return a - np.log(np.exp(a).sum(axis=1, keepdims=True))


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
)
