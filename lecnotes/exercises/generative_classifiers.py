"""The checker for the weights of Bernoulli naive Bayes."""

import numpy as np

from lecnotes.teaching import Checker


def _by_probing(mu_1: np.ndarray, mu_2: np.ndarray, prior: float) -> tuple[np.ndarray, float]:
    probes = np.vstack([np.zeros(len(mu_1)), np.eye(len(mu_1))])
    first, second = (np.where(probes, mu, 1 - mu).prod(axis=1) for mu in (mu_1, mu_2))
    a = np.log(prior * first / ((1 - prior) * second))
    return a[1:] - a[0], a[0]


check_naive_weights = Checker(
    [
        (np.array([0.8, 0.3]), np.array([0.4, 0.5]), 0.5),
        (np.array([0.9, 0.2, 0.6]), np.array([0.1, 0.7, 0.6]), 0.25),
    ],
    _by_probing,
    hint=[
        "Take the logarithm of each class's product of Bernoullis, and subtract.",
        "b is the log-odds when every feature is 0; wⱼ is the change when xⱼ turns to 1.",
        "A yes adds ln(μ₁/μ₂) to the prior's log-odds, and a no adds ln((1 − μ₁)/(1 − μ₂)).",
    ],
    mistakes={
        "The bias must include the log-odds of the prior.": lambda m1, m2, prior: _by_probing(
            m1, m2, 0.5
        ),
        "A no is evidence too: keep the factors 1 − μ.": lambda m1, m2, prior: (
            np.log(m1 / m2),
            np.log(prior / (1 - prior)),
        ),
        "That is the log-odds of class 2. Put class 1 on top.": lambda m1, m2, prior: _by_probing(
            m2, m1, 1 - prior
        ),
    },
)
