"""An epoch of a 784×500 RBM by persistent CD, against scikit-learn, all in float32."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from sklearn.neural_network import BernoulliRBM

from lecnotes.data import mnist
from lecnotes.models.ais import ais
from lecnotes.models.rbm import RBM, new_rbm, train_rbm

WORK = "One epoch of a 784×500 RBM by persistent CD-1, batch 100: 10,000 and 60,000 binary digits"
TARGET = 2
QUALITY = "Test log-probability by a short AIS run, nats"
HIDDEN, BATCH, RATE = 500, 100, 0.1

Contenders = dict[str, Callable[[], Callable[[], float]]]


def task(size: str) -> tuple[torch.Tensor, Callable[[RBM], float]]:
    """The training digits, and the function that scores an RBM."""
    pixels = mnist("train", {"small": 10_000, "large": 60_000}[size])[0]
    x, x_test = (torch.from_numpy(p).round() for p in (pixels, mnist("test", 2000)[0]))

    def score(rbm: RBM) -> float:
        return float(-rbm.free_energy(x_test).mean()) - ais(rbm, x, steps=300, chains=32).log_z

    return x, score


def one_epoch(x: torch.Tensor, persistent: bool) -> RBM:
    """Our side. It takes plain steps, since scikit-learn has no momentum."""
    options: dict[str, Any] = {
        "lr": RATE,
        "momentum": 0,
        "batch_size": BATCH,
        "dtype": torch.float32,
    }
    return train_rbm(new_rbm(x, HIDDEN), x, epochs=1, persistent=persistent, **options)


def contenders(size: str) -> Contenders:
    """Both sides have the same rate, batches and number of chains."""
    x, score = task(size)

    def scikit_learn() -> Callable[[], float]:
        peer = BernoulliRBM(HIDDEN, learning_rate=RATE, batch_size=BATCH, n_iter=1, random_state=0)
        peer.fit(x.numpy())
        arrays = peer.components_.T, peer.intercept_visible_, peer.intercept_hidden_
        W, a, b = map(torch.from_numpy, arrays)
        return partial(score, RBM(W, a, b))

    return {"lecnotes": lambda: partial(score, one_epoch(x, True)), "scikit-learn": scikit_learn}
