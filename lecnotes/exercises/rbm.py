"""The checker of the exercise on filling in a pixel."""

from itertools import product

import numpy as np

from lecnotes.models.rbm import RBM
from lecnotes.teaching import Checker


def _by_listing_states(rbm: RBM, v: np.ndarray, i: int) -> float:
    V, H = (np.array(list(product([0, 1], repeat=units))) for units in rbm.W.shape)
    joint = np.exp(V @ rbm.W @ H.T + (V @ rbm.a)[:, None] + H @ rbm.b)
    agrees = np.delete(v == V, i, axis=1).all(1)
    return float(np.average(V[:, i], weights=joint.sum(1) * agrees))


def _off(rbm: RBM, v: np.ndarray, i: int) -> float:
    return 1 - _by_listing_states(rbm, v, i)


def _as_given(rbm: RBM, v: np.ndarray, i: int) -> float:
    return _by_listing_states(rbm, v, i) if v[i] else _off(rbm, v, i)


def _reconstruction(rbm: RBM, v: np.ndarray, i: int) -> float:
    return float(rbm.p_visible(rbm.p_hidden(v[None]))[0, i])


_rng = np.random.default_rng(0)
_rbm = RBM(_rng.normal(size=(9, 6)), _rng.normal(size=9), _rng.normal(size=6))
_top_row, _two_columns = np.repeat([1.0, 0.0, 0.0], 3), np.tile([0.0, 1.0, 1.0], 3)

check_pixel = Checker(
    [(_rbm, _top_row, 0), (_rbm, _top_row, 4), (_rbm, _two_columns, 8), (_rbm, _two_columns, 3)],
    _by_listing_states,
    hint=[
        "Only two pictures agree with all the other pixels.",
        "Make two copies of v, with pixel i off and on. Each has probability exp(−F) / Z.",
        "Divide the probability of the picture with the pixel on by the sum of both. Z cancels.",
    ],
    mistakes={
        "That is the probability of off. Lower free energy means higher probability.": _off,
        "That is the probability of the value in v, which may be 0. Ask for 1.": _as_given,
        "That is a reconstruction, which has already seen the pixel.": _reconstruction,
    },
)
