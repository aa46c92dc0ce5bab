"""Exact answers for RBMs so small that we can list every state of a layer.

>>> rbm = RBM(W=[[2.0], [2.0]], a=[0.0, 0.0], b=[-2.0])
>>> log_probability(rbm, [[0, 0], [0, 1], [1, 1]]).round(2).tolist()
[-2.48, -1.91, -0.48]
"""

from typing import Any

import numpy as np

from lecnotes.models.arrays import Array, logsumexp, where
from lecnotes.models.inputs import as_tensor, kind_of, room_for
from lecnotes.models.rbm import RBM
from lecnotes.models.stochastic import as_states, in_blocks

MAX_UNITS = 16
"""A layer of this many units has 65,536 states."""


def all_states(units: int, like: Array = None) -> Array:
    """Every binary vector of this length, in counting order.

    They are the rows of a float64 tensor, or of an array such as ``like``.
    """
    if units not in range(1, MAX_UNITS + 1):
        raise ValueError(
            f"Only the states of 1 to {MAX_UNITS} units can be listed, not of {units}. "
            "For the partition function of a large RBM, use ais."
        )
    return as_tensor(np.arange(2**units)[:, None] // 2 ** np.arange(units)[::-1] % 2, "", like)


def factorial(p: Any, states: Any) -> Array:
    """The probabilities (N, S) of ``states`` (S, D) for independent units, on with ``p`` (N, D)."""
    p = as_states(p, "p", kind_of(p, states))
    on = as_states(states, "states", p, p.shape[1]) > 0.5
    room_for("The table of probabilities", len(p) * len(on), bytes_each=p.dtype.itemsize)

    def table(rows: Array) -> Array:
        return where(on, rows[:, None], 1 - rows[:, None]).prod(-1)

    return in_blocks(table, p, width=len(on) * p.shape[1])


def log_partition(rbm: RBM) -> Array:
    """ln Z: the larger layer is summed out by the free energy, and the smaller one is listed."""
    if rbm.classes:
        raise ValueError("Enumeration is written for RBMs without label units.")
    if len(rbm.b) < len(rbm.a):
        rbm = RBM(rbm.W.T, rbm.b, rbm.a)  # the layers swap roles, and Z stays the same
    states = all_states(len(rbm.a), rbm.W)
    return logsumexp(-rbm.free_energy(states))


def log_probability(rbm: RBM, v: Any) -> Array:
    """ln p(v) for each row of ``v``."""
    return -rbm.free_energy(v) - log_partition(rbm)


def gibbs_matrix(rbm: RBM) -> Array:
    """T[s, s′], the probability that one Gibbs step takes visible state s to s′."""
    if rbm.classes or max(rbm.W.shape) > 10:
        raise ValueError("gibbs_matrix takes at most 10 units in each layer, and no label units.")
    v, h = (all_states(units, rbm.W) for units in rbm.W.shape)
    return factorial(rbm.p_hidden(v), h) @ factorial(rbm.p_visible(h), v)
