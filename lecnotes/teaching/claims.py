"""A statement in words, beside the computation that tests it."""

from collections.abc import Mapping
from typing import Any

from lecnotes.language import translated, worded
from lecnotes.mode import is_strict
from lecnotes.teaching.notices import anchor, notice
from lecnotes.teaching.text import readable, readable_together


class FalseClaim(AssertionError):
    """A claim does not hold. A notebook shows the explanation and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def claim(text: str, holds: Any, measured: Mapping[str, Any], *, refutes: str = "") -> None:
    """Show ``text`` with a tick and the ``measured`` numbers.

    A false claim is a plain notice in a reader's notebook, and fails a script, the build and nbval.
    ``holds`` is one true or false value. ``refutes`` words a common mistake that the claim
    disproves; the site lists those on one page. All texts are plain, with no Markdown or LaTeX.
    """
    holds = holds.tolist() if hasattr(holds, "tolist") else holds
    if not isinstance(holds, bool):
        raise TypeError(
            f"A claim's test must be one True or False, not {readable(holds)}. "
            "Compare a number with something, or reduce an array with .all()."
        )
    pairs = list(zip(map(str, measured), readable_together(measured.values()), strict=True))
    if not holds and is_strict():
        numbers = " · ".join(map(": ".join, pairs))
        raise FalseClaim(f"This no longer holds: {text}\nMeasured: {numbers}")
    text = translated(text)
    details = [" · ".join(worded("%1: %2", *map(translated, pair)) for pair in pairs)]
    if not holds:
        found = worded("If you changed a setting, you have found where the claim stops being true.")
        notice("claim", "failed", worded("This no longer holds: %1", text), [*details, found])
        return
    if refutes:
        details.append(worded("This refutes a common mistake: “%1”", translated(refutes)))
    notice("claim", "passed", text, details, anchor(refutes) if refutes else "")
