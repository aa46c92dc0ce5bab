"""A few words that say what a cell of folded code holds."""

import re

from lecnotes.reference.words import ENGLISH, Words


def _kinds(words: Words) -> dict[str, str]:
    return {
        words.say("the imports"): r"(?m)^(?:import|from) \w",
        words.say("the exercise's checker"): r"\bChecker\b[.(]",
        words.say("the code of a figure"): r"(?<![\w.])(?:explore|show)\(",
        words.say("the code of a table"): r"(?<![\w.])table\(",
        words.say("the test of a claim"): r"(?<![\w.])claim\(",
        words.say("the code of a paragraph"): r"(?<![\w.])say\(",
        words.say("the code of a listing"): r"(?<![\w.])show_source\(",
    }


def label(code: str, words: Words = ENGLISH) -> str:
    """The kinds of thing that ``code`` makes, or else the names that it sets."""
    kinds = [kind for kind, pattern in _kinds(words).items() if re.search(pattern, code)]
    if kinds:
        text = words.say("%1 and %2", *kinds[:2]) if kinds[1:] else kinds[0]
        return text[0].upper() + text[1:]
    names = list(dict.fromkeys(re.findall(r"(?m)^(?:def |class |(?=[\w, ]+ = ))(\w+)", code)))
    if not names:
        return words.say("Supporting code")
    return words.say("The code that defines %1", words.say(", ").join(names[:3]))
