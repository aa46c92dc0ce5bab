"""A posterior's energy for the book's curves, y = v · tanh(ux + b) + c, in a sampler's inner loop.

Most of the arrays are so small that a call costs more than its arithmetic, and numpy's calls are
cheaper than torch's. The one large array, the hidden layer, is worked on in place.

>>> w, cases = np.array([[0.0, 0, 2, 1]]), np.array([[3.0], [1], [0]])  # y = 1 at x = 3, but t = 0
>>> [part.tolist() for part in curve_energy(w, cases, alpha=1, beta=1)]
[[3.0], [[6.0, 2.0, 2.0, 2.0]]]
"""

import math

import numpy as np
import torch

_CACHED = 2**17  # the most hidden activities at once, so that they stay in the processor's cache


@np.errstate(all="ignore")  # a sampler reports the chains that overflow
def curve_energy(
    w: np.ndarray, cases: np.ndarray, alpha: float, beta: float
) -> tuple[np.ndarray, np.ndarray]:
    """U (M,) and ∇U (M, W), where each row of ``w`` is u, b, v and c.

    Each column of ``cases`` is an input, a 1 and a target. They are shared (3, N), or each net
    has its own (M, 3, N).
    """
    M, H = len(w), w.shape[1] // 3
    if M > 1 and M * H * cases.shape[-1] > _CACHED:
        shares = np.split(cases, [M // 2]) if cases.ndim > 2 else [cases, cases]
        halves = zip(np.split(w, [M // 2]), shares, strict=True)
        U, gradients = zip(*(curve_energy(*half, alpha, beta) for half in halves), strict=True)
        return np.concatenate(U), np.concatenate(gradients)
    x, t, v = cases[..., :2, :], cases[..., 2:, :], w[:, None, 2 * H : -1]

    # tanh a = 2 / (1 + e⁻²ᵃ) − 1, and torch's 2ˣ takes a fifth of the time of either tanh.
    h = w[:, : 2 * H].reshape(M, 2, H).mT @ (x * (-2 / math.log(2)))
    torch.from_numpy(h).exp2_()
    h += 1
    np.divide(2, h, out=h)
    h -= 1
    miss = v @ h + (w[:, None, -1:] - t)

    delta = beta * miss
    for_v = (delta @ h.mT)[:, 0]
    h *= h
    np.subtract(1, h, out=h)  # tanh′ a
    for_ub = v * ((delta * x)[:, :, None] @ h.mT[:, None])[:, :, 0]

    prior = alpha * w
    gradient = np.concatenate([for_ub.reshape(M, 2 * H), for_v, delta.sum(2)], 1) + prior
    return (np.vecdot(delta, miss)[:, 0] + np.vecdot(prior, w)) / 2, gradient
