"""Numbers in writing, for sliders, tables and claims alike."""

import math
import re
from collections import Counter
from collections.abc import Sequence


def numeral(value: float, digits: int) -> str:
    """A number in full if it is short, or else to ``digits`` digits and all of its whole part.

    Commas start at 10,000, so that a year has none.
    """
    if not isinstance(value, int):
        if not math.isfinite(value):
            return str(value).replace("inf", "∞").replace("-", "−")
        if float(f"{value:.12g}") != value:
            whole = len(f"{abs(value):.0f}") if abs(value) < 1e12 else 0
            value = float(f"{value:.{max(digits, whole)}g}")
    text = f"{value + 0:,}" if abs(value) >= 10_000 else f"{value + 0}"
    if isinstance(value, float) and 1e12 <= abs(value) < 1e16 and float(f"{value:.6g}") == value:
        text = f"{value:.6g}"
    return re.sub(r"e\+?(-?)0?", r"e\1", text.removesuffix(".0")).replace("-", "−")


def numerals(values: Sequence[float], digits: int, most: int = 17) -> list[str]:
    """A numeral for each value, with up to ``most`` digits where two would look the same."""
    texts = {value: numeral(value, digits) for value in values if value == value}
    for more in range(digits + 1, most + 1):
        counts = Counter(texts.values())
        if len(counts) == len(texts):
            break
        texts |= {value: numeral(value, more) for value, text in texts.items() if counts[text] > 1}
    return [texts.get(value, "nan") for value in values]
