"""The checkers for finding a tangent, propagating it, and measuring distance with it."""

import numpy as np

from lecnotes.exercises._draws import Case, Rng, normals, size, sizes
from lecnotes.teaching import Checker


def _by_differences(W1: np.ndarray, W2: np.ndarray, x: np.ndarray, u: np.ndarray) -> np.ndarray:
    return W2 @ (np.tanh(W1 @ (x + 1e-6 * u)) - np.tanh(W1 @ (x - 1e-6 * u))) / 2e-6


_rng = np.random.default_rng(0)


def _by_neighbours(x: np.ndarray) -> np.ndarray:
    return np.array([x[i - 1] - x[(i + 1) % len(x)] for i in range(len(x))]) / 2


def _draw_shift_tangent(rng: Rng) -> Case:
    return (rng.random(size(rng, 4, 10)),)


check_shift_tangent = Checker(
    [(np.array([0.0, 0, 1, 0, 0]),), (np.array([0.9, 0.4, 0, 0.1, 0.2, 0.6]),)],
    _by_neighbours,
    hint=[
        "You need the row moved one pixel to the right, and the row moved one pixel to the left.",
        "np.roll(x, 1) moves the ink to the right, around the ring.",
        "Subtract the row moved left from the row moved right, and divide by 2ε.",
    ],
    mistakes={
        "That moves the ink to the left. Pixel i should receive the ink of pixel i − 1.": (
            lambda x: -_by_neighbours(x)
        ),
        "The two rows are 2ε apart, so divide by 2.": lambda x: 2 * _by_neighbours(x),
        "Compare the two shifted rows, not one of them with x.": lambda x: np.roll(x, 1) - x,
        "The row is a ring, so its two ends are neighbours.": lambda x: -np.gradient(x),
    },
    draw=_draw_shift_tangent,
)


def _draw_propagate(rng: Rng) -> Case:
    D, H, K = sizes(rng, 3)
    return rng.normal(0, 0.6, (H, D)), *normals(rng, (K, H), D, D)


check_propagate = Checker(
    [
        tuple(_rng.normal(size=shape) for shape in [(H, D), (K, H), (D,), (D,)])
        for D, H, K in [(3, 4, 2), (2, 2, 2)]
    ],
    _by_differences,
    hint=[
        "Differentiate the net one layer at a time, starting from ẋ = u.",
        "Run x forward to get h. Then send u through the same weights and tanh's slopes.",
        "The hidden units change at the rates (1 − h²) times W₁u, entry by entry. Then apply W₂.",
    ],
    mistakes={
        "Scale the tangent by the slope of tanh. Do not apply tanh.": lambda W1, W2, x, u: (
            W2 @ np.tanh(W1 @ u)
        ),
        "Each hidden unit scales the tangent by its slope, 1 − h².": lambda W1, W2, x, u: (
            W2 @ W1 @ u
        ),
        "The slopes depend on the input x, not on the tangent.": lambda W1, W2, x, u: (
            _by_differences(W1, W2, u, u)
        ),
        "The slope is 1 − h², where h is the activity after the tanh.": lambda W1, W2, x, u: (
            W2 @ ((1 - (W1 @ x) ** 2) * (W1 @ u))
        ),
    },
    draw=_draw_propagate,
)


def _left_over(gap: np.ndarray, *tangents: np.ndarray) -> float:
    """The length of the part of the gap that is perpendicular to every tangent."""
    _, sizes, e = np.linalg.svd(np.vstack(tangents))
    return float(np.linalg.norm(e[np.sum(sizes > 1e-9) :] @ gap))


def _one_at_a_time(q: np.ndarray, x: np.ndarray, u_q: np.ndarray, u_x: np.ndarray) -> float:
    gap = q - x
    for u in [*u_q, *u_x]:
        gap = gap - u * (u @ gap) / (u @ u)
    return float(np.linalg.norm(gap))


def _draw_two_sided_distance(rng: Rng) -> Case | None:
    """A shared tangent lies along an axis, so that no solver's rounding can make two of it."""
    D, R = size(rng, 7, 10), size(rng, 1, 3)
    q, x, u_q, u_x = normals(rng, D, D, (R, D), (R, D))
    if rng.random() < 0.25:
        shared = np.eye(D)[[rng.integers(D)]]
        return q, x, shared, 2 * shared
    return (q, x, u_q, u_x) if np.linalg.cond(np.vstack([u_q, u_x])) < 10 else None


check_two_sided_distance = Checker(
    [
        (np.array([4.0, 3, 2]), np.zeros(3), np.array([[1.0, 1, 0]]), np.array([[2.0, 0, 0]])),
        tuple(_rng.normal(size=shape) for shape in [(7,), (7,), (2, 7), (2, 7)]),
        (np.array([5.0, 4, 5]), np.ones(3), np.array([[1.0, 0, 0]]), np.array([[2.0, 0, 0]])),
    ],
    lambda q, x, u_q, u_x: _left_over(q - x, u_q, u_x),
    hint=[
        "Write down the gap between any point of one plane and any point of the other.",
        "It is q − x plus a combination of all the tangents. Least squares makes it shortest.",
        "Give np.linalg.lstsq the tangents as columns, and q − x. Measure what is left over.",
    ],
    mistakes={
        "That is the one-sided distance. The query may slide too.": (
            lambda q, x, u_q, u_x: _left_over(q - x, u_x)
        ),
        "Both digits slide at once, which can beat either sliding alone.": (
            lambda q, x, u_q, u_x: min(_left_over(q - x, u_q), _left_over(q - x, u_x))
        ),
        "Return the distance, not its square.": (
            lambda q, x, u_q, u_x: _left_over(q - x, u_q, u_x) ** 2
        ),
        "The tangents are not perpendicular, so they cannot be removed one at a time.": (
            _one_at_a_time
        ),
    },
    draw=_draw_two_sided_distance,
)
