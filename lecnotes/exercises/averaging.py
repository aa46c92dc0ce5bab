"""The checker for the best weights of an average."""

import numpy as np

from lecnotes.teaching import Checker


def _by_linear_solve(variances: np.ndarray) -> np.ndarray:
    """The stationary point of Σπ²σ², with a Lagrange multiplier for Σπ = 1."""
    n = len(variances)
    system = np.block([[np.diag(2 * variances), np.ones((n, 1))], [np.ones(n), 0]])
    return np.linalg.solve(system, np.eye(n + 1)[-1])[:-1]


check_best_weights = Checker(
    [(np.array(variances),) for variances in ([1.0, 4.0], [2.0, 0.5, 3.0], [0.7])],
    _by_linear_solve,
    hint=[
        "If moving a little weight from one member to another helps, you are not at the minimum.",
        "At the minimum, the derivative 2πᵢσᵢ² is the same for every member.",
        "So πᵢ is a constant divided by σᵢ². Choose the constant to make the sum one.",
    ],
    mistakes={
        "The weights must sum to one.": lambda v: 1 / v,
        "Divide by the variance, not the standard deviation.": lambda v: v**-0.5 / np.sum(v**-0.5),
        "You are given the variances, so do not square them.": lambda v: v**-2 / np.sum(v**-2),
        "A noisier member should get less weight, not more.": lambda v: v / v.sum(),
    },
)
