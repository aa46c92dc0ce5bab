"""A mixture density network against scikit-mdn's, with the same size of net and the same steps.

Each has one hidden layer, and takes full batches by Adam at one constant rate, which is all that
the peer's ``fit`` offers. Its hidden units are softplus and ours tanh, and our components start
apart, so the held-out losses differ.
"""

import math
from collections.abc import Callable

import numpy as np
import torch
from skmdn import MixtureDensityEstimator, mdn_loss

from lecnotes.data.inverse import folded_line
from lecnotes.models.mdn import MDN, negative_log_likelihood
from lecnotes.models.network import predict
from lecnotes.models.runtime import seeded
from lecnotes.models.training import train

WORK = "An MDN of 10 units and 5 components, 500 full-batch Adam steps: 1,000 and 20,000 cases"
TARGET = 2
QUALITY = "Held-out loss"
HIDDEN, COMPONENTS, STEPS, RATE = 10, 5, 500, 0.01  # the peer's defaults, but for the steps


def contenders(size: str) -> dict[str, Callable[[], Callable[[], float]]]:
    """Both get the same standardised float32 data."""
    cases = {"small": 1000, "large": 20_000}[size]
    causes, effects = folded_line(cases + 5000, seed=0)
    (t, t_test), (x, x_test) = (
        np.split(((v - v.mean()) / v.std()).astype(np.float32)[:, None], [cases])
        for v in (causes, effects)
    )
    units = math.log(causes.std())  # turns a loss on standardised targets into the original's

    def ours() -> Callable[[], float]:
        net = MDN(x, t, HIDDEN, COMPONENTS)
        train(net, negative_log_likelihood, x, t, epochs=STEPS, lr=RATE)
        return lambda: units + negative_log_likelihood(predict(net, x_test), t_test).item()

    def peer() -> Callable[[], float]:
        with seeded(0):
            net = MixtureDensityEstimator(HIDDEN, COMPONENTS, STEPS, RATE).fit(x, t).model_
        return lambda: units + mdn_loss(*net(torch.tensor(x_test)), torch.tensor(t_test)).item()

    return {"lecnotes": ours, "scikit-mdn": peer}
