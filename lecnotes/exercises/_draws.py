"""The parts from which the checkers draw their hidden cases.

A hidden case is no harder than the question says. It is well conditioned, has no near tie, and
overflows only where a visible case does, so that any right method gives the same answer.
"""

from typing import Any

import numpy as np

Rng = np.random.Generator
Case = tuple[Any, ...]


def size(rng: Rng, low: int = 2, high: int = 5) -> int:
    """A whole number from ``low`` to ``high``, both included."""
    return int(rng.integers(low, high + 1))


def sizes(rng: Rng, count: int) -> list[int]:
    """The lengths of several axes."""
    return [size(rng) for _ in range(count)]


def normals(rng: Rng, *shapes: int | tuple[int, ...]) -> tuple[np.ndarray, ...]:
    """A standard Gaussian array of each shape."""
    return tuple(rng.normal(size=shape) for shape in shapes)


def bits(rng: Rng, *shape: int) -> np.ndarray:
    """Zeros and ones, as floats."""
    return rng.random(shape).round()


def shares(rng: Rng, *shape: int) -> np.ndarray:
    """Probabilities, none of them tiny, that sum to one along the last axis."""
    odds = rng.uniform(0.1, 1, shape)
    return odds / odds.sum(-1, keepdims=True)


def spaced(rng: Rng, count: int) -> np.ndarray:
    """Numbers around zero, in no order, and at least 0.3 apart."""
    rising = rng.uniform(0.3, 1, count).cumsum()
    return rng.permutation(rising - rising.mean() + rng.uniform(-0.5, 0.5))


def symmetric(rng: Rng, eigenvalues: np.ndarray) -> np.ndarray:
    """A symmetric matrix with these eigenvalues."""
    axes = np.linalg.qr(rng.normal(size=(len(eigenvalues),) * 2)).Q
    matrix = axes * eigenvalues @ axes.T
    return (matrix + matrix.T) / 2


def bowl(rng: Rng, side: int) -> np.ndarray:
    """A positive definite matrix."""
    return symmetric(rng, rng.uniform(0.3, 3, side))


def gradients(rng: Rng, steps: int, weights: int) -> np.ndarray:
    """Of either sign, and too large for Adam's ε to matter."""
    return rng.choice([-1, 1], (steps, weights)) * 10 ** rng.uniform(-0.5, 1, (steps, weights))


def has_clear_least(scores: Any) -> bool:
    """Whether the least of the scores is beyond the reach of rounding from the next."""
    least, second = np.sort(scores)[:2]
    return bool(second - least > 1e-4 * (1 + abs(least)))
