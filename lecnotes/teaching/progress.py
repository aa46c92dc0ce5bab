"""A progress bar for long training."""

from collections.abc import Iterable

from lecnotes.mode import is_static


def progress(steps: range) -> Iterable[int]:
    """Show a bar that counts ``steps`` and then disappears. The published site shows nothing."""
    if is_static():
        return steps
    from tqdm.auto import tqdm

    return tqdm(steps, leave=False)
