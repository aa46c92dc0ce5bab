"""The checker of the exercise on the log loss of an average."""

import math
from statistics import NormalDist

import numpy as np

from lecnotes.teaching import Checker


def _by_each_net(p: np.ndarray, y: np.ndarray, t: float, beta: float) -> float:
    nets = [NormalDist(output, beta**-0.5) for output in y]
    return -math.log(sum(share * net.pdf(t) for share, net in zip(p, nets, strict=True)))


def _mean_loss(p: np.ndarray, y: np.ndarray, t: float, beta: float) -> float:
    return float(p @ [_by_each_net(np.ones(1), output, t, beta) for output in y[:, None]])


def _mean_output(p: np.ndarray, y: np.ndarray, t: float, beta: float) -> float:
    return _by_each_net(np.ones(1), np.array([p @ y]), t, beta)


def _equal_votes(p: np.ndarray, y: np.ndarray, t: float, beta: float) -> float:
    return _by_each_net(np.full(len(p), 1 / len(p)), y, t, beta)


def _unnormalised(p: np.ndarray, y: np.ndarray, t: float, beta: float) -> float:
    return _by_each_net(p, y, t, beta) + math.log(beta / math.tau) / 2


check_mixture_loss = Checker(
    [
        (np.array([0.25, 0.75]), np.array([0.0, 1.0]), 0.2, 4.0),
        (np.array([0.5, 0.2, 0.3]), np.array([-1.0, 0.5, 2.0]), 1.5, 25.0),
        (np.array([0.9, 0.1]), np.array([1.0, 1.2]), 1.05, 100.0),
    ],
    _by_each_net,
    hint=[
        "Each net predicts a Gaussian around its output. How do the nets' predictions combine?",
        "A net gives the target the density √(β/2π) exp(−β(t − y)²/2).",
        "Weight each net's density by its p, add them up, and take −ln of the sum.",
    ],
    mistakes={
        "Average the densities, not their logarithms.": _mean_loss,
        "Average the densities, not the outputs.": _mean_output,
        "Each net votes in proportion to its probability p.": _equal_votes,
        "A density needs its normalising factor, √(β/2π).": _unnormalised,
    },
)
