"""Drawings of models, in one visual language. A diagram is a panel like any other.

A circle is one number, and a box is a layer or a whole model. An arrow is a computation or a
directed connection, a plain line an undirected one, and a dashed arrow runs against the model's own
direction. A colour is a role: see ``ROLES``.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from lecnotes.figures.plots import Figure, Trace, figure, heatmap, line, text
from lecnotes.figures.style import BLUE, GOLD, GREEN, GREY, GREYS, INK, ORANGE, PINK, tint
from lecnotes.figures.symbols import typeset
from lecnotes.language import translated

ROLES = {
    "input": GREY,
    "hidden": BLUE,
    "output": ORANGE,
    "gate": GREEN,
    "error": PINK,
    "target": GOLD,
    "off": GREY,
}
"""The colour of each role. A gate is whatever chooses or weighs, and what is off is dashed."""

WIDEST = 330  # what a phone can show at full size
Place = tuple[float, float]


@dataclass(frozen=True)
class Node:
    """What a link can join: its centre, half its size, and the radius of its corners."""

    centre: complex
    half: complex = 0j
    corner: float = 0

    def outside(self, places: np.ndarray) -> np.ndarray:
        """How far each place is from the outline. It is negative inside."""
        offset = places - self.centre
        dx = abs(offset.real) - self.half.real + self.corner
        dy = abs(offset.imag) - self.half.imag + self.corner
        return np.hypot(dx.clip(0), dy.clip(0)) + np.maximum(dx, dy).clip(None, 0) - self.corner

    def outline(self) -> np.ndarray:
        """Points around its edge."""
        inner, turn = self.half - self.corner * (1 + 1j), np.linspace(0, np.pi / 2, 8)
        centres = [inner, -inner.conjugate(), -inner, inner.conjugate()]
        arcs = [c + self.corner * np.exp(1j * turn) * 1j**k for k, c in enumerate(centres)]
        return self.centre + np.concatenate([*arcs, arcs[0][:1]])


Ends = Node | Place | Sequence[Node]


def _nodes(ends: Any) -> list[Node]:
    if isinstance(ends, Node):
        return [ends]
    return list(ends) if all(isinstance(end, Node) for end in ends) else [Node(complex(*ends))]


def _colour(role: str) -> str:
    if role not in ROLES:
        raise ValueError(f"A role is one of {', '.join(ROLES)}, not {role!r}.")
    return ROLES[role]


class Diagram:
    """A sheet of ``width`` by ``height`` pixels, with (0, 0) at its top left.

    It may be 330 wide, to fit a phone, and is drawn larger where there is room. For a wider
    drawing, set two side by side. Labels may hold a little TeX, as in ``"$w_{ij}$"``.

    >>> sheet = Diagram(200, 100)
    >>> inputs = sheet.units(["$x_1$", "$x_2$"], (40, 50), "input")
    >>> sheet.link(inputs, sheet.unit("$y$", (160, 50), "output"))
    >>> sheet.panel("One unit")["layout"]["title"]
    {'text': 'One unit'}
    """

    def __init__(self, width: int = WIDEST, height: int = 180) -> None:
        if not (0 < width <= WIDEST and height > 0):
            raise ValueError(f"A diagram may be {WIDEST} pixels wide, not {width} by {height}.")
        self.width, self.height = width, height
        self._pictures: list[Trace] = []
        self._paths: dict[tuple[str, float, bool, float], list[np.ndarray]] = defaultdict(list)
        self._labels: dict[tuple[int, str], list[tuple[complex, str]]] = defaultdict(list)

    def unit(self, label: str, at: Place, role: str = "hidden", *, radius: float = 16) -> Node:
        """A circle."""
        return self._node(Node(complex(*at), radius * (1 + 1j), radius), label, role)

    def units(
        self,
        labels: int | Sequence[str],
        at: Place,
        role: str | Sequence[str] = "hidden",
        *,
        gap: float = 44,
        across: bool = False,
        radius: float = 16,
    ) -> list[Node]:
        """A column of circles centred on ``at``, or a row ``across``. "…" stands for more.

        ``labels`` may be a count, and ``role`` may be one for each.
        """
        names = [""] * labels if isinstance(labels, int) else labels
        roles = [role] * len(names) if isinstance(role, str) else role
        made = []
        for k, (name, own) in enumerate(zip(names, roles, strict=True)):
            centre = complex(*at) + (k - (len(names) - 1) / 2) * gap * (1 if across else 1j)
            if name == "…":
                self.label("⋯" if across else "⋮", (centre.real, centre.imag))
            else:
                made.append(self.unit(name, (centre.real, centre.imag), own, radius=radius))
        return made

    def box(self, label: str, at: Place, role: str = "hidden", *, size: Place = (80, 32)) -> Node:
        """A box centred on ``at``."""
        node = Node(complex(*at), complex(*size) / 2, min(6, min(size) / 2))
        return self._node(node, label, role)

    def picture(self, pixels: Any, at: Place, *, size: float = 56, **options: Any) -> Node:
        """An array of values from 0 to 1, ``size`` pixels high. ``options`` are ``heatmap``'s."""
        rows, columns = np.shape(pixels)
        x, y = ((np.arange(n) - (n - 1) / 2) * size / rows for n in (columns, rows))
        look: Trace = {"limits": (0, 1), "colors": GREYS, "hoverinfo": "skip"} | options
        self._pictures.append(heatmap(at[0] + x, at[1] + y, pixels, **look))
        node = Node(complex(*at), complex(size * columns / rows, size) / 2)
        self._paths[GREY, 1, False, 0].append(node.outline())
        return node

    def link(
        self,
        start: Ends,
        end: Ends,
        label: str = "",
        role: str = "input",
        *,
        heads: int = 1,
        dashed: bool = False,
        width: float = 1.3,
        bend: float = 0,
        along: float = 0.5,
        beside: float = 11,
    ) -> None:
        """Join each of ``start`` to each of ``end``, with 0, 1 or 2 arrowheads.

        An end is a node, a list of nodes or a place. The link bows ``bend`` pixels to its left.
        The first link has the label, a share ``along`` its way and ``beside`` pixels to its left.
        """
        colour, s = _colour(role), np.linspace(0, 1, 400)
        for k, (a, b) in enumerate(product(_nodes(start), _nodes(end))):
            chord = b.centre - a.centre
            left = -1j * chord / (abs(chord) or 1)
            path = a.centre + s * chord + 4 * s * (1 - s) * bend * left
            path = path[(a.outside(path) >= 1) & (b.outside(path) >= 1)]
            if len(path) < 2:
                raise ValueError(f"The ends of a link overlap, at {a.centre.real, a.centre.imag}.")
            corners = np.linspace(0, len(path) - 1, 16 if bend else 2, dtype=int)
            self._paths[colour, width, dashed or role == "off", 0].append(path[corners])
            for before, tip in [path[-2:], path[1::-1]][:heads]:
                back = (before - tip) / abs(before - tip) * (5 + 1.5 * width)
                head = tip + back * np.array([0, 1 + 0.38j, 1 - 0.38j, 0])
                self._paths[colour, 0.5, False, 1].append(head)
            if label and k == 0:
                place = path[round(along * (len(path) - 1))] + beside * left
                self.label(label, (place.real, place.imag))

    def label(self, words: str, at: Place, *, size: int = 13, align: str = "centre") -> None:
        """Words centred on ``at``, or with their ``"left"`` or ``"right"`` end there."""
        sides = {"centre": "center", "left": "right", "right": "left"}
        if align not in sides:
            raise ValueError(f"align is one of {', '.join(sides)}, not {align!r}.")
        if words:
            shown = typeset(translated(words))
            self._labels[size, f"middle {sides[align]}"].append((complex(*at), shown))

    def panel(self, title: str = "", *traces: Trace, note: str = "") -> Figure:
        """The drawing, for ``explore``. Any ``traces`` are drawn over it, in its coordinates."""
        drawn = list(self._pictures)
        for (colour, width, dashed, fill), paths in self._paths.items():
            z = np.concatenate([np.append(path, complex(np.nan, np.nan)) for path in paths])
            self._check(z)
            look: Trace = {"width": width, "dash": "4px,3px" if dashed else "solid"}
            look |= {"fill": "toself", "fillcolor": tint(colour, fill)} if fill else {}
            drawn.append(line(z.real, z.imag, None, colour, hoverinfo="skip", **look))
        for (size, side), labels in self._labels.items():
            z = np.array([place for place, _ in labels])
            self._check(z)
            trace = text(z.real, z.imag, "", INK, size=size, textposition=side)
            drawn.append(trace | {"text": [words for _, words in labels]})
        sheet: Figure = {"xlim": (0, self.width), "ylim": (self.height, 0), "equal": True}
        sheet |= {"height": round(1.3 * self.height), "min_width": self.width}
        sheet |= {"meta": {"aspect": self.width / self.height}, "margin": dict.fromkeys("lrtb", 0)}
        return figure(*drawn, *traces, title=title, note=note, **sheet)

    def _node(self, node: Node, label: str, role: str) -> Node:
        off = role == "off"
        self._paths[_colour(role), 1 if off else 1.6, off, 0 if off else 0.16].append(
            node.outline()
        )
        self.label(label, (node.centre.real, node.centre.imag))
        return node

    def _check(self, z: np.ndarray) -> None:
        off = (z.real < 0) | (z.real > self.width) | (z.imag < 0) | (z.imag > self.height)
        if off.any():
            place = f"({z[off][0].real:.0f}, {z[off][0].imag:.0f})"
            raise ValueError(f"The diagram reaches {place}, off its {self.width} × {self.height}.")
