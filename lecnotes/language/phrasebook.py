"""Finds the translation of a text, even one that an f-string has filled with numbers.

Only the very words that a translator saw are matched, so no translation can be out of date. A gap
may hold numbers, or words that have a translation of their own, and nothing else.
"""

import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple
from unicodedata import east_asian_width

GAP = re.compile(r"%([1-9]\d?)")
"""The place of a computed value in a message, counted from 1."""

IN_FORMULA = re.compile(r"(?<=\\text\{)[^{}]*(?=\})")
"""Words inside a formula, which are messages of their own."""

_NOT_WORDS = re.compile(r"(`+).+?\1|\$[^$]+\$|\]\([^)]*\)|</?\w[^>]*>|&\w+;|\b(?:nan|inf)\b")
_MID_WORD = re.compile(r"(?<=[A-Za-z])[A-Za-z]")
_JOINTS = ("\n", " · ", "; ", ", ")
_DEPTH = 3  # a label in a phrase in a list


def has_words(text: str) -> bool:
    """Whether there is anything to translate, outside code and formulas."""
    return bool(re.search("[A-Za-z]{2}", _NOT_WORDS.sub(" ", text)))


def width(text: str) -> int:
    """How many letters' room it takes. A Chinese character takes that of two."""
    return len(text) + (0 if text.isascii() else sum(east_asian_width(c) in "WF" for c in text))


def filled(template: str, values: Sequence[object]) -> str:
    """The message with its gaps filled."""
    return GAP.sub(lambda gap: str(values[int(gap[1]) - 1]), template)


class _Template(NamedTuple):
    """``quoted`` says of each gap whether it lies in code, a formula or an address."""

    fixed: list[str]
    quoted: list[bool]
    translation: str

    @classmethod
    def of(cls, english: str, translation: str) -> "_Template":
        spans = [range(*found.span()) for found in _NOT_WORDS.finditer(english)]
        quoted = [any(gap.start() in span for span in spans) for gap in GAP.finditer(english)]
        return cls(GAP.split(english)[::2], quoted, translation)

    def may_fit(self, text: str) -> bool:
        ends = text.startswith(self.fixed[0]) and text.endswith(self.fixed[-1])
        return ends and all(part in text for part in self.fixed)

    def applied(self, text: str, translate: Callable[[str], str | None]) -> str | None:
        """The translation of a ``text`` that may fit, if its values have one."""

        def value(gap: int, start: int, end: int) -> str | None:
            if _MID_WORD.match(text, start) or _MID_WORD.match(text, end):
                return None
            if self.quoted[gap]:
                return None if re.search(r"[`$]|\]\(", text[start:end]) else text[start:end]
            return translate(text[start:end])

        @cache
        def values(gap: int, start: int) -> list[str] | None:
            after = self.fixed[gap + 1]
            if gap + 1 == len(self.quoted):
                end = len(text) - len(after)
                last = value(gap, start, end) if start <= end else None
                return None if last is None else [last]
            end = start - 1
            while (end := text.find(after, end + 1)) >= 0:
                first = value(gap, start, end)
                if first is not None and (rest := values(gap + 1, end + len(after))):
                    return [first, *rest]
            return None

        found = values(0, len(self.fixed[0]))
        return None if found is None else filled(self.translation, found)


class Phrasebook:
    """``messages`` maps English to another language. ``missing`` gathers what it lacked.

    >>> book = Phrasebook({"%1 after %2 steps": "%2 步后的%1", "error": "误差"})
    >>> book("error after 12 steps")
    '12 步后的误差'
    >>> book("loss after 12 steps"), book.missing
    ('loss after 12 steps', {'loss after 12 steps'})
    """

    def __init__(self, messages: Mapping[str, str]) -> None:
        self.messages = {
            english: translation
            for english, translation in messages.items()
            if set(GAP.findall(english)) == set(GAP.findall(translation))  # or it would lose one
        }
        self.missing: set[str] = set()
        pairs = (*self.messages.items(), *_with_lists(self.messages))
        self._templates = sorted(
            (_Template.of(*pair) for pair in pairs if _counts_its_gaps(pair[0])),
            key=lambda template: -len("".join(template.fixed)),
        )
        self._unbroken = {_unbroken(english): new for english, new in self.messages.items()}
        self._found = lru_cache(4096)(self._find)

    def __call__(self, text: str) -> str:
        """The translation, or else the English."""
        found = self.whole(text)
        if found is None:
            self.missing.add(text)
        return text if found is None else found

    def whole(self, text: str) -> str | None:
        """The translation, if all of the text has one."""
        found = self.outside_formulas(text)
        return found and self.in_formulas(found)

    def outside_formulas(self, text: str) -> str | None:
        """The same, with its formulas left as they are."""
        return self._found(text, _DEPTH)

    def in_formulas(self, text: str) -> str:
        """``text`` with the words inside its formulas translated."""
        return IN_FORMULA.sub(lambda words: self(words[0]), text)

    def _find(self, text: str, depth: int) -> str | None:
        if text in self.messages:
            return self.messages[text]
        if not has_words(text):
            return text
        if (core := text.strip()) != text:
            found = self._found(core, depth)
            return found and text.replace(core, found)
        if found := self.messages.get(text[0].swapcase() + text[1:]):  # as at the head of a row
            return (found[0].upper() if text[0].isupper() else found[0]) + found[1:]
        if "\n" in text and (found := self._unbroken.get(_unbroken(text))):
            room = max(map(width, text.split("\n")))
            return textwrap.fill(found, max(1, room * len(found) // width(found)))
        return self._from_parts(text, lambda part: self._found(part, depth - 1)) if depth else None

    def _from_parts(self, text: str, translate: Callable[[str], str | None]) -> str | None:
        for template in self._templates:
            if template.may_fit(text) and (found := template.applied(text, translate)) is not None:
                return found
        for joint in filter(text.__contains__, _JOINTS):
            parts = [found for part in text.split(joint) if (found := translate(part)) is not None]
            if len(parts) > text.count(joint):
                return filled(self.messages.get(f"%1{joint}%2", f"%1{joint}%2"), ["", ""]).join(
                    parts
                )
        return None


def _with_lists(messages: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Code puts a list after a message such as "means:", and a name before ", standardised"."""
    for english, translation in messages.items():
        if english.endswith(":") and not GAP.search(english):
            yield f"{english} %1", translation + " " * translation[-1].isascii() + "%1"
        elif english.startswith(", ") and not GAP.search(english):
            yield f"%1{english}", f"%1{translation}"


def _counts_its_gaps(english: str) -> bool:
    """As a message from an f-string does. Prose may hold such signs too, in an address."""
    gaps = list(map(int, GAP.findall(english)))
    return bool(gaps) and gaps == list(range(1, len(gaps) + 1))


def _unbroken(text: str) -> str:
    return "".join(text.split())
