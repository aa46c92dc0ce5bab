"""The checkers for dropout's spread, gradient and mean network, and for conformal sets."""

from functools import partial
from itertools import product

import numpy as np

from lecnotes.exercises._draws import Case, Rng, normals, size, sizes
from lecnotes.teaching import Checker


def _every_mask(units: int, keep: float) -> tuple[np.ndarray, np.ndarray]:
    masks = np.array(list(product([0, 1], repeat=units)))
    return masks, np.where(masks, keep, 1 - keep).prod(1)


def _mean_input(h: np.ndarray, W: np.ndarray, b: np.ndarray, keep: float) -> np.ndarray:
    """The next layer's input, averaged over every mask of this one."""
    masks, chance = _every_mask(len(W), keep)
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


def _draw_mean_network(rng: Rng) -> Case:
    N, D, H, K = sizes(rng, 4)
    return *normals(rng, (N, D), (D, H), H, (H, K), K), rng.uniform(0.3, 1), rng.uniform(0.3, 1)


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
        "The hidden units were dropped too, so W2 needs scaling.": partial(
            _misscaled, (1, 0, 0, 0)
        ),
    },
    draw=_draw_mean_network,
)


def _moments(h: np.ndarray, w: np.ndarray, keep: float) -> tuple[float, float]:
    masks, chance = _every_mask(len(h), keep)
    y = masks * h / keep @ w
    return chance @ y, chance @ (y - chance @ y) ** 2


def _draw_mean_and_variance(rng: Rng) -> Case:
    H = size(rng, 2, 7)
    return *normals(rng, H, H), rng.uniform(0.2, 0.95)


check_mean_and_variance = Checker(
    [
        (np.array([1.0, 0.5]), np.array([2.0, -2.0]), 0.5),
        (_rng.normal(size=5), _rng.normal(size=5), 0.8),
        (_rng.normal(size=3), _rng.normal(size=3), 1.0),
    ],
    _moments,
    hint=[
        "Each mⱼ/κ has mean 1. What is its variance?",
        "mⱼ has variance κ(1 − κ), and dividing by κ divides a variance by κ².",
        "The units are independent, so add up (wⱼhⱼ)² times that variance.",
    ],
    mistakes={
        "Those are for plain dropout. Here the survivors are divided by κ.": (
            lambda h, w, keep: _moments(keep * h, w, keep)
        ),
        "κ(1 − κ) is the variance of mⱼ. You need that of mⱼ/κ.": (
            lambda h, w, keep: (h @ w, _moments(keep * h, w, keep)[1])
        ),
        "Each unit has its own coin, so square each term before you add.": (
            lambda h, w, keep: (h @ w, (1 - keep) / keep * (h @ w) ** 2)
        ),
        "Return the variance, not the standard deviation.": (
            lambda h, w, keep: (h @ w, _moments(h, w, keep)[1] ** 0.5)
        ),
    },
    draw=_draw_mean_and_variance,
)


def _by_differences(*case: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each weight's derivative, by moving that weight a little either way."""
    x, t, W1, W2, m, keep = case

    def error() -> float:
        return np.sum(((x @ W1).clip(0) * m / keep @ W2 - t) ** 2) / (2 * len(x))

    gradients = np.zeros_like(W1), np.zeros_like(W2)
    for W, gradient in zip((W1, W2), gradients, strict=True):
        for place, w in np.ndenumerate(W.copy()):
            for step in (1e-5, -1e-5):
                W[place] = w + step
                gradient[place] += error() / (2 * step)
            W[place] = w
    return gradients


def _slipped(slip: str, *case: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Backpropagation with one thing left out."""
    x, t, W1, W2, m, keep = case
    h = (x @ W1).clip(0)
    delta = (h * m / keep @ W2 - t) / (1 if slip == "mean" else len(x))
    back = {"mask": np.ones_like(m), "scale": m}.get(slip, m / keep) * (slip == "slope" or h > 0)
    sent = h if slip == "sent" else h * m / keep
    return x.T @ (delta @ W2.T * back), sent.T @ delta


_layers = [_rng.normal(size=shape) for shape in [(4, 3), (4, 2), (3, 5), (5, 2)]]


def _draw_dropout_gradients(rng: Rng) -> Case | None:
    """No unit is at the ReLU's corner, where the slope is a matter of convention."""
    (N, D, H, L), keep = sizes(rng, 4), rng.uniform(0.4, 0.9)
    x, t, W1, W2 = normals(rng, (N, D), (N, L), (D, H), (H, L))
    m = 1.0 * (rng.random((N, H)) < keep)
    return (x, t, W1, W2, m, keep) if abs(x @ W1).min() > 0.01 else None


check_dropout_gradients = Checker(
    [(*_layers, 1.0 * (_rng.random((4, 5)) < keep), keep) for keep in (0.5, 0.8)],
    _by_differences,
    hint=[
        "Go forward first, and keep what the hidden layer sends: h * m / keep.",
        "The outputs' error signal is (y − t)/N. W2's gradient pairs it with what was sent.",
        "Send it back through W2.T, then multiply by m / keep and by the ReLU's slope.",
    ],
    mistakes={
        "The error signal must go back through the same mask.": partial(_slipped, "mask"),
        "The division by keep belongs in the backward pass too.": partial(_slipped, "scale"),
        "W2 received the thinned activities, not the whole of h.": partial(_slipped, "sent"),
        "A ReLU whose input is negative passes no error signal.": partial(_slipped, "slope"),
        "E is a mean over the cases, so divide by their number.": partial(_slipped, "mean"),
        "This is inverted dropout, so divide the survivors by keep.": (
            lambda *case: _by_differences(*case[:-1], np.ones(()))
        ),
    },
    draw=_draw_dropout_gradients,
)


def _by_counting(p_cal: np.ndarray, t_cal: np.ndarray, p: np.ndarray, level: float) -> np.ndarray:
    """A class is in if too few of the held-out cases gave their own class more probability."""
    better = np.sum(p_cal[range(len(t_cal)), t_cal] > p[..., None], axis=-1)
    return better < level * (len(t_cal) + 1)


def _by_percentile(p_cal: np.ndarray, t_cal: np.ndarray, p: np.ndarray, level: float) -> np.ndarray:
    return 1 - p <= np.quantile(1 - p_cal[range(len(t_cal)), t_cal], level)


def _calibration(cases: int, level: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The new cases include the held-out ones, so that some score equals the radius."""
    p = _rng.dirichlet(np.ones(3), cases + 20)
    return p[:cases], _rng.multinomial(1, p[:cases]).argmax(1), p, level


def _draw_conformal_sets(rng: Rng) -> Case | None:
    """c(N + 1) is far from a whole number, so that rounding cannot move the rank."""
    N, K, level = size(rng, 3, 12), size(rng, 3, 5), rng.uniform(0.5, 0.95)
    p = rng.dirichlet(np.ones(K), N + size(rng, 3, 8))
    is_clear = 0.1 < level * (N + 1) % 1 < 0.9 and np.diff(np.sort(p, None)).min() > 1e-6
    return (p[:N], rng.multinomial(1, p[:N]).argmax(1), p, level) if is_clear else None


check_conformal_sets = Checker(
    [_calibration(10, 0.75), _calibration(7, 0.5), _calibration(4, 0.9)],
    _by_counting,
    hint=[
        "A held-out case's score is 1 minus the probability that it gave to its true class.",
        "Find the radius q from those scores, as for an interval. It may be infinite.",
        "Class k is in a new case's set if its score, were k the truth, would be at most q.",
    ],
    mistakes={
        "A plain percentile is too small. Take the score of rank ⌈c(N + 1)⌉.": _by_percentile,
        "The rank is ⌈c(N + 1)⌉, not ⌈cN⌉.": (
            lambda p_cal, t, p, c: _by_counting(p_cal, t, p, c * len(t) / (len(t) + 1))
        ),
        "Score each held-out case by its true class, not by the model's favourite.": (
            lambda p_cal, t, p, c: _by_counting(p_cal, p_cal.argmax(1), p, c)
        ),
        "With too few cases the radius is infinite, and every class is in.": (
            lambda p_cal, t, p, c: _by_counting(p_cal, t, p, min(c, (len(t) - 0.5) / (len(t) + 1)))
        ),
        "Ranks count from 1, but indices from 0.": (
            lambda p_cal, t, p, c: _by_counting(p_cal, t, p, c + 1 / (len(t) + 1))
        ),
        "A score that equals the radius is inside.": (
            lambda p_cal, t, p, c: _by_counting(p_cal, t, p - 1e-12, c)
        ),
    },
    draw=_draw_conformal_sets,
)
