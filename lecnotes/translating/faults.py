"""What a translation must keep of its English: everything but the words."""

import re
from collections import Counter

from lecnotes.language.passages import parser
from lecnotes.language.phrasebook import GAP
from lecnotes.reference.citations import cited_equations

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_LARGE = re.compile(r"[\d.]+ (?:m|b|tr)illion")  # languages group large numbers differently
_MARKS = {"strong_open": "bold", "hardbreak": "a line break"}


def _skeleton(text: str) -> Counter[str]:
    """Its formulas, code, links, tags, bold and gaps. Italics are a matter of style."""
    found = [gap[0] for gap in GAP.finditer(text)]
    for token in parser().parseInline(text)[0].children or []:
        if token.type in ("math_inline", "code_inline"):
            found.append(f"{token.markup}{token.content}{token.markup}")
        elif token.type in ("link_open", "image"):
            found.append(f"a link to {token.attrGet('href') or token.attrGet('src')}")
        elif token.type == "html_inline" and not token.content.startswith(("<span", "</span")):
            found.append(re.sub(r"(?s)(<!-- *(?:yes|no|otherwise):).*", r"\1 … -->", token.content))
        elif token.type in _MARKS:
            found.append(_MARKS[token.type])
    return Counter(found)


def _numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", GAP.sub(" ", text))))


def faults(english: str, translation: str) -> list[str]:
    """How the two differ in more than their words. A number in words may become digits."""
    ours, theirs = _skeleton(english), _skeleton(translation)
    numbers = _numbers(_LARGE.sub("", english)) - _numbers(translation)
    lost = [*(ours - theirs), *sorted(numbers)]
    cited = {f"({number})" for *_, number in cited_equations(english)}
    lost += sorted(number for number in cited if number not in translation)
    return [f"lacks {part}" for part in lost] + [f"adds {part}" for part in theirs - ours]
