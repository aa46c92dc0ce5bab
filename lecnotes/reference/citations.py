"""How a chapter names its equations and figures, and how its prose cites an equation."""

import re
from collections.abc import Container, Iterator

TAG = re.compile(r"\\tag\s*\{\s*(\w+)\s*\}")
"""The number of an equation, in its TeX."""

_NUMBER = r"\(\d+[a-z]?\)"
_JOINT = r"(?:,?\s+(?:and|or|to)\s+|,\s+|\s*[–-]\s*)"
_CITATION = re.compile(rf"\b[Ee]quations?\s+{_NUMBER}(?:{_JOINT}{_NUMBER})*")


def cited_equations(text: str, form: str = "") -> Iterator[tuple[int, int, str]]:
    """The start, end and number of each link in words such as "equations (3) and (4)".

    Another language cites each equation alone, in a ``form`` such as "式 (%1)".
    """
    pattern = r"\s*".join(map(re.escape, form.split())).replace(r"\(%1\)", _NUMBER)
    for citation in re.finditer(f"(?i){pattern}" if form else _CITATION, text):
        numbers = list(re.compile(_NUMBER).finditer(text, *citation.span()))
        for number in numbers:
            start = citation.start() if len(numbers) == 1 else number.start()
            yield start, number.end(), number[0].strip("()")


def figure_id(name: str, taken: Container[str]) -> str:
    """The id of the next figure called ``name``, on a page that has the ids ``taken``."""
    anchor, repeat = f"figure-{name}", 1
    while anchor in taken:
        repeat += 1
        anchor = f"figure-{name}-{repeat}"
    return anchor
