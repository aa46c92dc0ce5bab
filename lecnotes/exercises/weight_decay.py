"""The checker for the spread of a net's output under its prior."""

from itertools import product

import numpy as np

from lecnotes.teaching import Checker


def _by_enumeration(H: int, alpha_v: float, alpha_0: float) -> float:
    signs = np.array(list(product([-1, 1], repeat=H + 1)))
    return float(np.std(signs @ np.array([alpha_v] * H + [alpha_0]) ** -0.5))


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
)
