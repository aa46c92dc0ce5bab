"""The checkers for an RBM's energy, CD-1, a missing pixel and the partition function."""

import math
from functools import partial
from itertools import product

import numpy as np

from lecnotes.exercises._draws import Case, Rng, bits, normals, size, sizes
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


def _draw_pixel(rng: Rng) -> Case:
    D, H = size(rng, 4, 8), size(rng)
    W, a, b = normals(rng, (D, H), D, H)
    return RBM(W, a, b), bits(rng, D), size(rng, 0, D - 1)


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
    draw=_draw_pixel,
)


def _random_machine(pixels: int, hidden: int) -> tuple[np.ndarray, ...]:
    return tuple(_rng.normal(size=shape) for shape in [(pixels, hidden), (pixels,), (hidden,)])


def _by_units_on(
    W: np.ndarray, a: np.ndarray, b: np.ndarray, v: np.ndarray, h: np.ndarray
) -> float:
    return -(a[v == 1].sum() + b[h == 1].sum() + W[v == 1][:, h == 1].sum())


_two_pixels = np.full((2, 1), 2.0), np.zeros(2), np.array([-2.0])


def _draw_joint_energy(rng: Rng) -> Case:
    D, H = size(rng, 3, 8), size(rng)
    return *normals(rng, (D, H), D, H), bits(rng, D), bits(rng, H)


check_joint_energy = Checker(
    [
        (*_two_pixels, np.ones(2), np.ones(1)),
        (*_random_machine(3, 3), np.array([1.0, 0.0, 1.0]), np.array([1.0, 1.0, 0.0])),
        (*_random_machine(9, 2), _top_row, np.array([0.0, 1.0])),
    ],
    _by_units_on,
    hint=[
        "There are three terms: one for each layer's biases, and one for the weights.",
        "v @ W is the input that the pixels send to each hidden unit. Multiply it by h, and sum.",
    ],
    mistakes={
        "All three terms have a minus sign.": lambda W, a, b, v, h: _by_units_on(-W, -a, -b, v, h),
        "The biases count too.": lambda W, a, b, v, h: -v @ W @ h,
        "The weights' term has a minus sign as well.": (
            lambda W, a, b, v, h: _by_units_on(-W, a, b, v, h)
        ),
        "Each weight appears once, so there is no ½.": (
            lambda W, a, b, v, h: _by_units_on(W / 2, a, b, v, h)
        ),
    },
    draw=_draw_joint_energy,
)


def _case_by_case(*arguments: np.ndarray, slip: str = "") -> np.ndarray:
    """CD-1 as a mean of outer products, with one of the usual slips if it is named."""
    W, a, b, *rows = arguments
    rbm, products = RBM(W, a, b), []
    for v, u_h, u_v in zip(*rows, strict=True):
        p_data = rbm.p_hidden(v[None])[0]
        h = p_data if slip == "soft h" else 1.0 * (u_h < p_data)
        p_pixels = rbm.p_visible(h[None])[0]
        v_model = p_pixels if slip == "soft v" else 1.0 * (u_v < p_pixels)
        p_model = p_data if slip == "old h" else rbm.p_hidden(v_model[None])[0]
        products.append(np.outer(v, h if slip == "hard h" else p_data) - np.outer(v_model, p_model))
    return np.mean(products, axis=0)


def _draw_cd_1(rng: Rng) -> Case | None:
    """No random number is within rounding of the probability that it is compared with."""
    N, D, H = sizes(rng, 3)
    W, a, b = normals(rng, (D, H), D, H)
    rbm, v, u_h, u_v = RBM(W, a, b), bits(rng, N, D), rng.random((N, H)), rng.random((N, D))
    p_h = rbm.p_hidden(v)
    margin = min(abs(u_h - p_h).min(), abs(u_v - rbm.p_visible(1.0 * (u_h < p_h))).min())
    return (W, a, b, v, u_h, u_v) if margin > 1e-3 else None


check_cd_1 = Checker(
    [
        (
            *_random_machine(D, H),
            _rng.random((N, D)).round(),
            _rng.random((N, H)),
            _rng.random((N, D)),
        )
        for N, D, H in [(5, 4, 3), (6, 3, 3)]
    ],
    _case_by_case,
    hint=[
        "Go up, down and up again. Going down uses W.T and the biases a.",
        "u_h < p is a sample of the hidden units, if p holds their probabilities.",
        "Each phase is pixels.T @ hidden probabilities. Subtract, and divide by N.",
    ],
    mistakes={
        "It is data minus model.": lambda *given: -_case_by_case(*given),
        "Take the mean over the cases, not the sum.": (
            lambda *given: len(given[3]) * _case_by_case(*given)
        ),
        "Sample the hidden units before going down.": partial(_case_by_case, slip="soft h"),
        "Sample the pixels too, with u_v.": partial(_case_by_case, slip="soft v"),
        "Find the hidden probabilities afresh for the new pixels.": (
            partial(_case_by_case, slip="old h")
        ),
        "The positive phase takes the hidden probabilities, not the sample.": (
            partial(_case_by_case, slip="hard h")
        ),
    },
    draw=_draw_cd_1,
)


def _by_one_unit_at_a_time(W: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
    """With the first hidden unit off or on, what is left is a smaller machine."""
    if not len(b):
        return float(np.log1p(np.exp(a)).sum())
    off, on = (_by_one_unit_at_a_time(W[:, 1:], a + h * W[:, 0], b[1:]) for h in (0, 1))
    return float(np.logaddexp(off, b[0] + on))


def _terms(W: np.ndarray, a: np.ndarray, b: np.ndarray) -> list[float]:
    """The log of each hidden state's part of Z."""
    states = np.array(list(product([0, 1], repeat=len(b))))
    return [b @ h + _by_one_unit_at_a_time(W[:, :0], a + W @ h, b[:0]) for h in states]


def _overflowing(W: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
    with np.errstate(over="ignore"):
        return math.log(np.exp(_terms(W, a, b)).sum())


def _draw_log_z(rng: Rng) -> Case:
    D, H = size(rng, 1500, 2000) if rng.random() < 0.2 else size(rng, 3, 40), size(rng, 1, 4)
    return normals(rng, (D, H), D, H)


check_log_z = Checker(
    [_two_pixels, _random_machine(40, 3), _random_machine(2000, 2)],
    _by_one_unit_at_a_time,
    hint=[
        "List the hidden states instead of the pictures. Given one, the pixels are independent.",
        "A hidden state's term is equation (3) with the layers swapped: b for a, and W.T for W.",
        "Keep the log of each term, and add the terms with np.logaddexp.reduce.",
    ],
    mistakes={
        "You left out the hidden biases.": lambda W, a, b: _by_one_unit_at_a_time(W, a, 0 * b),
        "Add the hidden states' terms, not their logarithms.": lambda W, a, b: sum(_terms(W, a, b)),
        "That is only the largest term.": lambda W, a, b: max(_terms(W, a, b)),
        "Z overflows with many pixels. Stay with logarithms.": _overflowing,
    },
    draw=_draw_log_z,
)
