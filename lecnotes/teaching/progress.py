"""A progress bar for long training. It is plain HTML, so a saved notebook keeps no dead widget."""

import time
import uuid
from collections.abc import Iterable, Iterator

from lecnotes.mode import place
from lecnotes.output import show_html

_PAUSE = 0.3  # seconds between updates


def progress(steps: range) -> Iterable[int]:
    """Show a bar that counts ``steps`` and then disappears. The published site shows nothing."""
    if place() in ("lab", "colab"):
        return _with_a_bar(steps)
    if place() == "script":
        from tqdm import tqdm

        return tqdm(steps, leave=False, disable=None)  # only on a terminal
    return steps


def _with_a_bar(steps: range) -> Iterator[int]:
    name, shown, last = uuid.uuid4().hex, False, time.monotonic()
    try:
        for done, step in enumerate(steps):
            if time.monotonic() - last > _PAUSE:
                words = f"{done:,} / {len(steps):,}"
                bar = f'<progress value="{done}" max="{len(steps)}"></progress> {words}'
                show_html(bar, words, name, update=shown)
                shown, last = True, time.monotonic()
            yield step
    finally:
        if shown:
            show_html("", "", name, update=True)
