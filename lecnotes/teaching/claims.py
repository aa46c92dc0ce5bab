"""A statement in words, beside the computation that tests it."""

from collections.abc import Mapping
from typing import Any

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
    texts = zip(measured, readable_together(measured.values()), strict=True)
    numbers = " · ".join(f"{name}: {text}" for name, text in texts)
    if not holds and is_strict():
        raise FalseClaim(f"This no longer holds: {text}\nMeasured: {numbers}")
    if not holds:
        found = "If you changed a setting, you have found where the claim stops being true."
        notice("claim", "failed", f"This no longer holds: {text}", [numbers, found])
        return
    details = [numbers] + [f"This refutes a common mistake: “{refutes}”"] * bool(refutes)
    notice("claim", "passed", text, details, anchor(refutes) if refutes else "")
