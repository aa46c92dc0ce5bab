"""A panel's texts in the language that is spoken. Its numbers, and all that steers plotly, stay."""

from collections.abc import Mapping
from typing import Any

from lecnotes.figures.plots import Figure
from lecnotes.figures.values import Markup, as_array, is_encoded
from lecnotes.language import speech, translated

_WORDS = {"name", "text", "title", "note", "hovertext", "hovertemplate", "texttemplate", "labels"}
_WORDS |= {"ticktext", "tickprefix", "ticksuffix"}
_CATEGORIES = {"x", "y", "x0", "x1", "y0", "y1", "theta", "tickvals", "categoryarray"}
_SHOWN = _WORDS | _CATEGORIES


def translated_panel(panel: Figure) -> Figure:
    """A copy, since a drawing function may return the same panel again."""
    return _translated(panel, False) if speech() else panel


def _translated(value: Any, is_shown: bool) -> Any:
    if isinstance(value, str):  # a diagram's labels were translated before they were typeset
        return translated(value) if is_shown and not isinstance(value, Markup) else value
    if isinstance(value, Mapping) and not is_encoded(value):
        return {key: _translated(item, key in _SHOWN) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_translated(item, is_shown) for item in value]
    if is_shown and hasattr(value, "__array__") and (array := as_array(value)).dtype.kind in "OU":
        return _translated(array.tolist(), True)
    return value
