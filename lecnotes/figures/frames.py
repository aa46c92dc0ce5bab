"""The room that a figure's panels need, so that the player can set it aside before drawing."""

from numbers import Real
from typing import Any

from lecnotes.figures.plots import Figure
from lecnotes.language.phrasebook import width


class Frames:
    """The sizes of the panels at the start, and the longest words that each has in any state."""

    def __init__(self) -> None:
        self.longest: dict[int, dict[str, Any]] = {}

    def note(self, panels: list[Figure]) -> None:
        """Make room for the words of one more state."""
        for number, panel in enumerate(panels):
            kept = self.longest.setdefault(number, {})
            for part, words in _words(panel).items():
                kept[part] = max(kept.get(part, words), words, key=_bulk)

    def spec(self, start: list[Figure]) -> list[dict[str, Any]]:
        """What the player's room.js reads."""
        return [
            {key: panel["layout"].get(key) for key in ("height", "meta", "title")}
            | {"longest": self.longest[number], **_shape(panel)}
            for number, panel in enumerate(start)
        ]


def _title(owner: dict[str, Any]) -> str:
    title = owner.get("title")
    return str(title.get("text") or "") if isinstance(title, dict) else ""


def _words(panel: Figure) -> dict[str, Any]:
    meta = panel["layout"].get("meta")
    keyed = (t for t in panel["data"] if t.get("name") and t.get("showlegend") is not False)
    return {
        "title": _title(panel["layout"]),
        "note": str(meta.get("note") or "") if isinstance(meta, dict) else "",
        "legend": list(dict.fromkeys(str(trace["name"]) for trace in keyed)),
    }


def _bulk(words: str | list[str]) -> int:
    """About how many letters they take up, with a line's break and a legend's keys."""
    if isinstance(words, str):
        return width(words) + 30 * words.count("\n")
    return sum(width(name) + 5 for name in words)


def _shape(panel: Figure) -> dict[str, Any]:
    """The titles of its visible axes, whether it has words on it, and its data's proportions."""
    layout = panel["layout"]
    x, y = layout.get("xaxis", {}), layout.get("yaxis", {})
    ends = [*x.get("range", [None]), *y.get("range", [None])]
    equal = "scaleanchor" in y and all(isinstance(end, Real) for end in ends) and ends[2] != ends[3]
    texts = [trace for trace in panel["data"] if "text" in trace.get("mode", "")]
    return {
        "axes": [_title(axis) if axis.get("visible", True) else None for axis in (x, y)],
        "lettered": bool(texts or len(layout.get("annotations", ()))),
        "ratio": abs(float((ends[1] - ends[0]) / (ends[3] - ends[2]))) if equal else None,
    }
