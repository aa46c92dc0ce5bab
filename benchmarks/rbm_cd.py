"""The RBM's epoch by CD-1, against learnergy, which also finds a pseudo-likelihood at each step."""

import logging
from collections.abc import Callable
from functools import partial

import torch
from learnergy.models.bernoulli import RBM as LearnergyRBM
from torch.utils.data import TensorDataset

from benchmarks import rbm
from lecnotes.models.rbm import RBM
from lecnotes.models.runtime import seeded

WORK = rbm.WORK.replace("persistent ", "")
TARGET, QUALITY = rbm.TARGET, rbm.QUALITY


def contenders(size: str) -> rbm.Contenders:
    """Both sides have the same rate and batches."""
    logging.getLogger("learnergy").setLevel(logging.WARNING)
    x, score = rbm.task(size)

    def learnergy() -> Callable[[], float]:
        with seeded(0):
            peer = LearnergyRBM(784, rbm.HIDDEN, learning_rate=rbm.RATE)
            peer.fit(TensorDataset(x, torch.zeros(len(x))), batch_size=rbm.BATCH, epochs=1)
        return partial(score, RBM(peer.W.detach(), peer.a.detach(), peer.b.detach()))

    return {"lecnotes": lambda: partial(score, rbm.one_epoch(x, False)), "learnergy": learnergy}
