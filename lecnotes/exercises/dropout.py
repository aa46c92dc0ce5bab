"""The checker of the exercise on the mean network."""

from functools import partial
from itertools import product

import numpy as np

from lecnotes.teaching import Checker


def _mean_input(h: np.ndarray, W: np.ndarray, b: np.ndarray, keep: float) -> np.ndarray:
    """The next layer's input, averaged over every mask of this one."""
    masks = np.array(list(product([0, 1], repeat=len(W))))
    chance = np.where(masks, keep, 1 - keep).prod(1)
    return np.tensordot(chance, (masks[:, None] * h) @ W + b, 1)


def _by_listing_masks(
    x: np.ndarray,
    W1: np.ndarray,
    b1: np.ndarray,
    W2: np.ndarray,
    b2: np.ndarray,
    keep_x: float,
    keep_h: float,
) -> np.ndarray:
    return _mean_input(_mean_input(x, W1, b1, keep_x).clip(0), W2, b2, keep_h)


def _misscaled(powers: tuple[int, int, int, int], *case: np.ndarray) -> np.ndarray:
    """The net with W1, b1, W2 and b2 each scaled by a power of its layer's keep probability."""
    x, *parameters, keep_x, keep_h = case
    keeps = keep_x, keep_x, keep_h, keep_h
    W1, b1, W2, b2 = (p * k**n for p, k, n in zip(parameters, keeps, powers, strict=True))
    return (x @ W1 + b1).clip(0) @ W2 + b2


_rng = np.random.default_rng(0)
_net = [_rng.normal(size=shape) for shape in [(2, 3), (3, 6), (6,), (6, 2), (2,)]]

check_mean_network = Checker(
    [(*_net, 0.8, 0.5), (*_net, 1.0, 0.3), (*_net, 0.4, 0.9)],
    _by_listing_masks,
    hint=[
        "Each layer should get the input that it got on average in training.",
        "A unit that is kept with probability κ sends, on average, κ times its activity.",
        "Each keep probability multiplies the weights that leave the layer it applies to.",
    ],
    mistakes={
        "Biases are never dropped, so they are not scaled.": partial(_misscaled, (1, 1, 1, 1)),
        "Multiply by the keep probability. Dividing is for training.": partial(
            _misscaled, (-1, 0, -1, 0)
        ),
        "The inputs were dropped too, so W1 needs scaling.": partial(_misscaled, (0, 0, 1, 0)),
    },
)
