"""A few words that say what a cell of folded code holds."""

import re

_KINDS = {
    "the imports": r"(?m)^(?:import|from) \w",
    "the exercise's checker": r"\bChecker\b[.(]",
    "the code of a figure": r"(?<![\w.])(?:explore|show)\(",
    "the code of a table": r"(?<![\w.])table\(",
    "the test of a claim": r"(?<![\w.])claim\(",
    "the code of a paragraph": r"(?<![\w.])say\(",
    "the code of a listing": r"(?<![\w.])show_source\(",
}


def label(code: str) -> str:
    """The kinds of thing that ``code`` makes, or else the names that it sets."""
    kinds = [kind for kind, pattern in _KINDS.items() if re.search(pattern, code)]
    if kinds:
        return " and ".join(kinds[:2]).capitalize()
    names = dict.fromkeys(re.findall(r"(?m)^(?:def |class |(?=[\w, ]+ = ))(\w+)", code))
    return f"The code that defines {', '.join(list(names)[:3])}" if names else "Supporting code"
