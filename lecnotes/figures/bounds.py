"""Finds the data that lie beyond a panel's fixed limits, and marks those cut on purpose."""

from collections import defaultdict
from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from lecnotes.figures.plots import Figure, Trace, points
from lecnotes.figures.values import as_array
from lecnotes.language import translatable

SLACK = 0.003
"""How far beyond a limit a value may lie, as a share of the axis: about a pixel."""
_INSET = 0.02
_ANGLES = {("x", -1): 270, ("x", 1): 90, ("y", -1): 180, ("y", 1): 0}


class _Scale(NamedTuple):
    """An axis with fixed limits. A share is 0 at its first limit and 1 at its second."""

    first: float
    second: float
    log: bool

    def share(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            placed = np.log10(values.clip(min=0)) if self.log else values
            return (placed - self.first) / (self.second - self.first)

    def value(self, share: float) -> float:
        placed = self.first + share * (self.second - self.first)
        return 10**placed if self.log else placed


def _scale(trace: Trace, letter: str, layout: dict[str, Any]) -> _Scale | None:
    axis = layout.get(f"{letter}axis{trace.get(f'{letter}axis', letter)[1:]}", {})
    ends, kind = axis.get("range"), axis.get("type", "-")
    if ends is None or kind not in ("-", "linear", "log"):
        return None
    fixed = all(isinstance(end, Real) for end in ends) and ends[0] != ends[1]
    return _Scale(float(ends[0]), float(ends[1]), kind == "log") if fixed else None


def _coordinates(panel: Figure) -> Iterator[tuple[int, Trace, dict[str, np.ndarray]]]:
    """Where each curve, marker, text and bar's top lies. A field is a backdrop, and has none."""
    barmode = panel["layout"].get("barmode")
    stacks: dict[Any, float] = defaultdict(float)
    for index, trace in enumerate(panel["data"]):
        kind = trace.get("type", "scatter")
        given = {key: as_array(trace[key]).ravel() for key in "xy" if trace.get(key) is not None}
        if kind not in ("scatter", "scattergl", "bar") or not given:
            continue
        count = min(map(len, given.values()))
        at = {key: given.get(key, np.arange(count))[:count] for key in "xy"}
        across, along = ("y", "x") if trace.get("orientation") == "h" else ("x", "y")
        if kind == "bar" and at[along].dtype.kind in "biuf":
            base = as_array(trace.get("base", 0.0))
            tops = at[along] = at[along] + np.resize(base if base.dtype.kind in "iuf" else 0, count)
            if barmode in ("stack", "relative") and "base" not in trace:
                at[along] = tops = tops.astype(float)
                for i, place in enumerate(at[across].tolist()):
                    stack = trace.get("xaxis"), place, barmode == "relative" and tops[i] < 0
                    tops[i] = stacks[stack] = stacks[stack] + np.nan_to_num(tops[i])
        yield index, trace, at


def _shares(trace: Trace, at: dict[str, np.ndarray], layout: dict[str, Any]) -> dict[str, Any]:
    """The coordinates that have fixed limits, as shares of them."""
    shares = {}
    for letter, values in at.items():
        if values.dtype.kind in "biuf" and (scale := _scale(trace, letter, layout)):
            values = values.astype(float)
            if scale.log and trace.get("type") == "bar":  # an empty bar hides nothing
                values[values == 0] = np.nan
            shares[letter] = scale.share(values)
    return shares


def _beyond(shares: dict[str, Any]) -> np.ndarray:
    return np.any([abs(share - 0.5) > 0.5 + SLACK for share in shares.values()], axis=0)


def _is_a_rule(trace: Trace, shares: dict[str, Any]) -> bool:
    """A straight line that crosses the panel shows all that there is to know of it."""
    if trace.get("mode") != "lines" or any(len(ends) != 2 for ends in shares.values()):
        return False
    with np.errstate(all="ignore"):
        return not _beyond({k: np.linspace(a, b, 1000) for k, (a, b) in shares.items()}).all()


def _is_cut(trace: Trace) -> bool:
    return isinstance(trace.get("meta"), str) and trace["meta"] == "cut"


def off_the_axes(panels: list[Figure]) -> dict[str, str]:
    """For each trace that leaves its axes without ``meta="cut"``, how far it goes."""
    faults = {}
    for number, panel in enumerate(panels):
        for index, trace, at in _coordinates(panel):
            shares = {} if _is_cut(trace) else _shares(trace, at, panel["layout"])
            lost = _beyond(shares)
            if lost.any() and not _is_a_rule(trace, shares):
                letter = next(key for key in shares if _beyond({key: shares[key]}).any())
                farthest = at[letter][np.nanargmax(abs(shares[letter] - 0.5))]
                faults[f"panel {number}, trace {trace.get('name') or index!r}"] = (
                    f"{lost.sum()} of {len(lost)} points are off the axes, "
                    f"as far as {letter} = {farthest:.4g}"
                )
    return faults


def with_cuts_marked(panel: Figure) -> Figure:
    """The panel, with an arrowhead at each edge that a trace with ``meta="cut"`` goes beyond."""
    if not any(map(_is_cut, panel["data"])):
        return panel
    layout = panel["layout"]
    marks: dict[tuple[str, str], dict[int, list[Any]]] = {}
    for _, trace, at in _coordinates(panel):
        if not _is_cut(trace):
            continue
        edges = marks.setdefault((trace.get("xaxis", "x"), trace.get("yaxis", "y")), {})
        shares = _shares(trace, at, layout)
        for (letter, side), angle in _ANGLES.items():
            lost = np.flatnonzero(side * (shares.get(letter, 0.5) - 0.5) > 0.5 + SLACK)
            if len(lost):
                i, place = lost[len(lost) // 2], []
                for key in "xy":
                    scale = _scale(trace, key, layout) if key in shares else None
                    inside = scale and scale.value(shares[key][i].clip(_INSET, 1 - _INSET))
                    place.append(at[key][i] if scale is None else inside)
                edges.setdefault(angle, place)
    heads = [
        points(
            [x for x, _ in edges.values()],
            [y for _, y in edges.values()],
            translatable("beyond the axes") if edges else None,
            size=9,
            symbol="triangle-up",
            marker={"angle": list(edges)},
            hoverinfo="skip",
            xaxis=xaxis,
            yaxis=yaxis,
        )
        for (xaxis, yaxis), edges in marks.items()
    ]
    return panel | {"data": [*panel["data"], *heads]}
