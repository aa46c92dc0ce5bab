"""Draws the robot arm of ``lecnotes.data.inverse``, and the cup that it reaches for."""

from typing import Any

import numpy as np

from lecnotes.data.inverse import FOREARM, SHOULDER, UPPER_ARM, hand
from lecnotes.figures import GOLD, GREY, INK, PAPER, Point, figure, line, text, tint
from lecnotes.figures.plots import Figure, Trace
from lecnotes.language import translatable

_NEAREST, _FARTHEST = np.hypot(UPPER_ARM, FOREARM), UPPER_ARM + FOREARM
# From the wrist round both fingers, as complex numbers. The forearm lies along the real axis.
_GRIPPER = np.array([-7.5, -3 + 6.5j, 3 + 5.5j, -3 + 6.5j, -7.5, -3 - 6.5j, 3 - 5.5j]) / 100
# These two are in pixels.
_BASE = "M-24,-20L24,-20L24,-14L15,-14L10,3Q0,17 -10,3L-15,-14L-24,-14Z"
_CUP = (
    "M-18,18L18,18L17,-8Q16,-18 7,-18L-7,-18Q-16,-18 -17,-8Z"
    "M18,13C37,15 36,-11 17,-9L17,-4C30,-5 31,9 18,8Z"
    "M-6,22C-12,28 0,31 -6,38C0,31 -12,28 -6,22M6,22C0,28 12,31 6,38C12,31 0,28 6,22"
)


def _arcs(radii: np.ndarray, count: int) -> np.ndarray:
    """For each distance from the shoulder, ``count`` points across all that the hand can reach."""
    cosine = (UPPER_ARM**2 + radii**2 - FOREARM**2) / (2 * UPPER_ARM * radii)
    beyond = np.arccos(cosine.clip(max=1))  # how far the bent elbow carries the hand to one side
    direction = np.linspace(SHOULDER[0] - beyond, SHOULDER[1] + beyond, count, axis=1)
    return radii[:, None, None] * np.stack([np.cos(direction), np.sin(direction)], -1)


def _region() -> str:
    """The outline of those arcs, as an SVG path."""
    arcs = _arcs(np.linspace(_NEAREST, _FARTHEST, 16), 32)
    outline = np.concatenate([arcs[0], arcs[:, -1], arcs[-1, ::-1], arcs[::-1, 0]])
    return "M" + "L".join(f"{x:.3f},{y:.3f}" for x, y in outline) + "Z"


_REGION = _region()


def _shape(
    path: str, fill: str, edge: str, at: Any = None, layer: str = "between"
) -> dict[str, Any]:
    """A filled outline. With ``at``, it is measured in pixels from there."""
    shape = {"type": "path", "path": path, "layer": layer, "fillcolor": fill}
    pixels = {"xsizemode": "pixel", "ysizemode": "pixel"}
    anchor = {} if at is None else pixels | {"xanchor": float(at[0]), "yanchor": float(at[1])}
    return shape | anchor | {"line": {"color": edge, "width": 1.5}}


def cup_to_drag(start: Any = (0.62, 0.58)) -> Point:
    """A handle that stays within the arm's reach, so that its figure can be precomputed."""
    places = _arcs(np.linspace(_NEAREST + 0.005, _FARTHEST - 0.005, 12), 100)
    return Point(translatable("The cup"), start, places=places.reshape(-1, 2).round(3))


def robot_arm(pose: Any, name: str | None, color: str, share: float = 1.0) -> Trace:
    """The arm at the angles ``pose``. It fades as ``share`` falls from about a half to 0."""
    tip, elbow = complex(*hand(pose)), UPPER_ARM * np.exp(1j * pose[0])
    path = np.concatenate([[0, elbow], tip + _GRIPPER * (tip - elbow) / FOREARM]).round(3)
    joints = {"size": 11, "color": PAPER, "line": {"width": 3, "color": color}}
    joints |= {"opacity": [1, 1] + [0] * len(_GRIPPER)}
    style: Trace = {"mode": "lines+markers", "marker": joints, "hoverinfo": "skip"}
    opacity = round(min(1.0, 0.1 + 2 * float(share)), 2)
    return line(path.real, path.imag, name, color, width=5, opacity=opacity, **style)


def cup_scene(cup: Any, *arms: Trace, note: str = "") -> Figure:
    """The base, the region within reach, the cup at (x₁, x₂), and some ``robot_arm`` traces."""
    shapes = [
        _shape(_REGION, tint(GREY, 0.14), tint(GREY, 0.4)),
        _shape(_BASE, GREY, GREY, (0, 0)),
        _shape(_CUP, GOLD, INK, cup, "above"),
    ]
    label = text(0.12, 1.04, translatable("within reach"), GREY)
    limits: Figure = {"xlim": (-0.11, 1.13), "ylim": (-0.09, 1.15), "equal": True}
    return figure(label, *arms, **limits, shapes=shapes, height=440, note=note, meta={"aspect": 1})
