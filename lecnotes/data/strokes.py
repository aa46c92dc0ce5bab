"""Pen strokes as a picture like MNIST's: scaled to a 20-pixel box, and centred by mass.

>>> picture = as_digit([[(0, 0), (0, 5)]])
>>> round(picture.reshape(28, 28).max(1).sum().item())  # its height
20
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

PEN = 2.6
"""The width of a stroke, in pixels."""

_SIDE, _BOX, _CENTRE = 28, 20, 14
_FINE = 4  # the pen's path is followed to a quarter of a pixel


def as_digit(strokes: Iterable[Any], pen: float = PEN) -> np.ndarray:
    """The 784 pixels, as ``mnist`` gives them, of strokes that are each an array of points (x, y).

    The units do not matter, and y points up. No strokes give a blank picture.
    """
    paths = [np.asarray(stroke, float) for stroke in strokes]
    if not all(p.ndim == 2 and p.shape[1] == 2 and p.size and np.isfinite(p).all() for p in paths):
        raise ValueError("Each stroke must be one or more finite pairs (x, y).")
    if not 1 <= pen <= _BOX / 2:
        raise ValueError(f"pen must be from 1 to {_BOX // 2} pixels, not {pen}.")
    if not paths:
        return np.zeros(_SIDE**2, np.float32)
    visited = _visited(paths, round(_FINE * (_BOX - pen)))
    corner = _CENTRE - np.array(visited.shape) / (2 * _FINE)
    ink = _inked(visited, corner, pen)
    centre = np.array([ink.sum(1), ink.sum(0)]) @ np.arange(_SIDE) / ink.sum()
    return _inked(visited, corner + _CENTRE - centre, pen).ravel()


def _visited(paths: list[np.ndarray], side: int) -> np.ndarray:
    """The cells that the pen passes over, on a grid whose longer side spans ``side`` of them."""
    points = np.concatenate(paths)[:, ::-1] * [-1, 1]  # row and column
    points -= points.min(0)
    points = side * (points / (points.max() or 1))
    moves = np.diff(points, axis=0, append=points[-1:])
    moves[np.cumsum([len(path) for path in paths]) - 1] = 0  # the pen is lifted
    counts = np.ceil(abs(moves).max(1)).clip(1).astype(int)
    along = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    cells = points.T.repeat(counts, 1) + along * (moves.T / counts).repeat(counts, 1)
    rows, columns = np.rint(cells).astype(int)
    visited = np.zeros((rows.max() + 1, columns.max() + 1), bool)
    visited[rows, columns] = True
    return visited


def _inked(visited: np.ndarray, corner: np.ndarray, pen: float) -> np.ndarray:
    """Each pixel's ink, from its distance to the nearest visited cell, found an axis at a time."""
    down, across = (
        np.square(start + np.arange(cells)[:, None] / _FINE - np.arange(_SIDE), dtype=np.float32)
        for start, cells in zip(corner, visited.shape, strict=True)
    )
    rows, columns = visited.nonzero()
    rows, firsts = np.unique(rows, return_index=True)
    within_row = np.minimum.reduceat(across[columns], firsts)
    squared = (down[rows, :, None] + within_row[:, None]).min(0)
    return ((pen + 1) / 2 - np.sqrt(squared)).clip(0, 1).astype(np.float32)
