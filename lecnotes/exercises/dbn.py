"""The checkers for the aggregated posterior, wake–sleep and the ELBO."""

from functools import reduce
from itertools import product

import numpy as np

from lecnotes.exercises._draws import Case, Rng, bits, normals, size, sizes
from lecnotes.teaching import Checker

_rng = np.random.default_rng(20)


def _sigmoid(u: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-u))


def _table(p: np.ndarray) -> np.ndarray:
    """The probability of each state of independent units, in counting order."""
    return reduce(np.kron, np.stack([1 - p, p], 1))


def _states(units: int) -> np.ndarray:
    return np.array(list(product([0, 1], repeat=units)))


def _looked_up(p: np.ndarray, h: np.ndarray) -> float:
    return np.mean([_table(row) for row in p], 0)[(_states(len(h)) == h).all(1)].item()


def _draw_aggregated(rng: Rng) -> Case:
    N, H = sizes(rng, 2)
    return rng.uniform(0.05, 0.95, (N, H)), rng.integers(2, size=H)


check_aggregated = Checker(
    [
        (np.array([[0.9, 0.9, 0.1, 0.1], [0.1, 0.1, 0.9, 0.9]]), np.array([1, 1, 0, 0])),
        (_rng.random((5, 3)), np.array([0, 1, 1])),
    ],
    _looked_up,
    hint=[
        "For one case the features are independent, so their probabilities multiply.",
        "A feature that is off in h contributes 1 − p.",
        "Take the product along axis 1, and then the mean of those products.",
    ],
    mistakes={
        "Averaging the cases first makes the features independent. Multiply first.": (
            lambda p, h: _looked_up(p.mean(0, keepdims=True), h)
        ),
        "The features that are off count too, each with 1 − p.": (
            lambda p, h: (p**h).prod(1).mean()
        ),
        "Take the mean over the cases, not the sum.": lambda p, h: len(p) * _looked_up(p, h),
    },
    draw=_draw_aggregated,
)


def _slope(W: np.ndarray, cause: np.ndarray, effect: np.ndarray) -> np.ndarray:
    """The gradient of ⟨ln p(effect | cause)⟩ for W (causes, effects), by central differences."""

    def score(W: np.ndarray) -> float:
        return -np.logaddexp(0, (1 - 2 * effect) * (cause @ W)).sum(1).mean()

    nudges = 1e-5 * np.eye(W.size).reshape(-1, *W.shape)
    return np.reshape([(score(W + d) - score(W - d)) / 2e-5 for d in nudges], W.shape)


def _updates(W: np.ndarray, R: np.ndarray, *samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    v_real, h_real, v_dream, h_dream = samples
    return _slope(W.T, h_real, v_real).T, _slope(R, v_dream, h_dream)


def _summed_updates(W: np.ndarray, R: np.ndarray, *samples: np.ndarray) -> tuple[np.ndarray, ...]:
    dW, dR = _updates(W, R, *samples)
    return len(samples[0]) * dW, len(samples[2]) * dR


def _phases(real: int, dreams: int, pixels: int, causes: int) -> tuple[np.ndarray, ...]:
    shapes = product((real, dreams), (pixels, causes))
    return *_rng.normal(size=(2, pixels, causes)), *(_rng.random(s).round() for s in shapes)


def _draw_updates(rng: Rng) -> Case:
    real, dreams, D, H = sizes(rng, 4)
    samples = (bits(rng, *shape) for shape in product((real, dreams), (D, H)))
    return *normals(rng, (D, H), (D, H)), *samples


check_updates = Checker(
    [_phases(5, 5, 4, 3), _phases(6, 4, 3, 3)],
    _updates,
    hint=[
        "W learns in the wake phase, from the real pair. R learns in sleep, from the dream.",
        "Each update is the input times the residual, as in equation (2). R's input is v.",
        "The residuals are v_real − σ(h_real @ W.T) and h_dream − σ(v_dream @ R).",
    ],
    mistakes={
        "Each matrix must learn from the pairs that the other one made.": (
            lambda W, R, *samples: _updates(W, R, *samples[2:], *samples[:2])
        ),
        "R learns from the dreams, whose true causes are known.": (
            lambda W, R, *samples: _updates(W, R, *samples[:2], *samples[:2])
        ),
        "The weights are untied: predict the features with R, not W.": (
            lambda W, R, *samples: _updates(W, W, *samples)
        ),
        "We climb the log-probability, so the residual is the state minus its probability.": (
            lambda *arrays: tuple(-update for update in _updates(*arrays))
        ),
        "Take the mean over the cases, not the sum.": _summed_updates,
    },
    draw=_draw_updates,
)


def _by_listing_states(R: np.ndarray, b: np.ndarray, v: np.ndarray, h: np.ndarray) -> float:
    states = _states(len(b))
    q = np.exp((v @ R + b) @ states.T)
    true = (h[:, None] == states).all(2)
    return float(np.log(q[true] / q.sum(1)).mean())


def _summed(R: np.ndarray, b: np.ndarray, v: np.ndarray, h: np.ndarray) -> float:
    return _by_listing_states(R, b, v, h) * len(v)


def _per_unit(R: np.ndarray, b: np.ndarray, v: np.ndarray, h: np.ndarray) -> float:
    return _by_listing_states(R, b, v, h) / len(b)


def _only_on(R: np.ndarray, b: np.ndarray, v: np.ndarray, h: np.ndarray) -> float:
    return float(-(h * np.logaddexp(0, -v @ R - b)).sum(1).mean())


def _case(dreams: int, pixels: int, causes: int) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(0)
    v, h = (rng.random((dreams, units)).round() for units in (pixels, causes))
    return rng.normal(size=(pixels, causes)), rng.normal(size=causes), v, h


def _draw_sleep(rng: Rng) -> Case:
    N, D, H = sizes(rng, 3)
    return *normals(rng, (D, H), H), bits(rng, N, D), bits(rng, N, H)


check_sleep = Checker(
    [_case(2, 4, 3), _case(14, 9, 4)],
    _by_listing_states,
    hint=[
        "q is factorial, so its logarithm is a sum over the hidden units.",
        "The guesses are p = σ(v @ R + b). A unit that was off was given the probability 1 − p.",
        "Add up h ln p + (1 − h) ln(1 − p) over the units, then average over the dreams.",
    ],
    mistakes={
        "Take the mean over the dreams, not the sum.": _summed,
        "The units' probabilities multiply, so sum their logarithms: do not average.": _per_unit,
        "The units that were off count too.": _only_on,
    },
    draw=_draw_sleep,
)


def _likelihood(W: np.ndarray, a: np.ndarray, h: np.ndarray, v: np.ndarray) -> np.ndarray:
    return _sigmoid((2 * v - 1) * (a + h @ W.T)).prod(-1)


def _joint(W: np.ndarray, a: np.ndarray, prior: np.ndarray, v: np.ndarray) -> np.ndarray:
    return _table(prior) * _likelihood(W, a, _states(len(prior)), v)


def _kl(q: np.ndarray, p: np.ndarray) -> float:
    return q @ np.log(q / p)


def _less_the_gap(
    W: np.ndarray, a: np.ndarray, prior: np.ndarray, q: np.ndarray, v: np.ndarray
) -> float:
    joint = _joint(W, a, prior, v)
    return np.log(joint.sum()) - _kl(_table(q), joint / joint.sum())


def _draw_elbo(rng: Rng) -> Case:
    D, H = size(rng), size(rng, 2, 4)
    return *normals(rng, (D, H), D), *rng.uniform(0.05, 0.95, (2, H)), bits(rng, D)


check_elbo = Checker(
    [
        (np.full((1, 2), 12.0), np.array([-6.0]), np.full(2, 0.1), np.full(2, 0.5), np.ones(1)),
        (_rng.normal(size=(4, 3)), _rng.normal(size=4), *_rng.random((2, 3)), np.arange(4) % 2),
    ],
    _less_the_gap,
    hint=[
        "List all the states h, for instance with itertools.product([0, 1], repeat=len(q)).",
        "For each, find p(v | h), p(h) and q(h). All three are products over units, on or off.",
        "Add up q(h) [ln p(v | h) + ln p(h) − ln q(h)] over the states.",
    ],
    mistakes={
        "That is ln p(v) itself. Take the logarithm inside the expectation.": (
            lambda W, a, prior, q, v: np.log(_joint(W, a, prior, v).sum())
        ),
        "You have left out the term −ln q(h).": (
            lambda W, a, prior, q, v: _table(q) @ np.log(_joint(W, a, prior, v))
        ),
        "Weight each state by q(h). They do not count equally.": (
            lambda W, a, prior, q, v: np.log(_joint(W, a, prior, v) / _table(q)).mean()
        ),
        "Average ln p(v | h) over binary states. Putting in the mean of h is not the same.": (
            lambda W, a, prior, q, v: (
                np.log(_likelihood(W, a, q, v)) - _kl(_table(q), _table(prior))
            )
        ),
    },
    draw=_draw_elbo,
)
