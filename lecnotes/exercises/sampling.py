"""The checker of the exercise on MALA's chance of accepting a move."""

import math

from lecnotes.teaching import Checker


def _ratio(w: float, new: float, eta: float) -> float:
    return math.exp(eta / 4 * (w**2 - new**2))


def _by_simplifying(w: float, new: float, eta: float) -> float:
    return min(1.0, _ratio(w, new, eta))


def _symmetric(w: float, new: float, eta: float) -> float:
    return min(1.0, math.exp((w**2 - new**2) / 2))


def _upside_down(w: float, new: float, eta: float) -> float:
    return _by_simplifying(new, w, eta)


check_chance = Checker(
    [(0.5, 1.5, 0.4), (1.0, -2.0, 1.2), (2.0, 0.5, 0.3), (-0.3, -0.9, 0.1)],
    _by_simplifying,
    hint=[
        "R compares the traffic back from new with the traffic out from w.",
        "The gradient is w, so a proposal is Gaussian with mean w − ηw and variance 2η.",
        "Up to a constant, ln q(new | w) = −(new − w + ηw)² / (4η). Swap the two for the way back.",
    ],
    mistakes={
        "The proposal is not symmetric, so q does not cancel.": _symmetric,
        "A probability cannot exceed 1.": _ratio,
        "R is upside down: the reverse traffic goes on top.": _upside_down,
    },
)
