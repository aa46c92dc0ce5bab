"""Finds the translation of a text, even one that an f-string has filled with numbers.

Only the very words that a translator saw are matched, so no translation can be out of date.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

GAP = re.compile(r"%([1-9]\d?)")
"""The place of a computed value in a message, counted from 1."""

IN_FORMULA = re.compile(r"(?<=\\text\{)[^{}]*(?=\})")
"""Words inside a formula, which are messages of their own."""

_NOT_WORDS = re.compile(r"(`+).+?\1|\$[^$]+\$|\]\([^)]*\)|</?\w[^>]*>|&\w+;|\b(?:nan|inf)\b")
_JOINTS = ("\n", " · ", "; ", ", ")
_DEPTH = 3  # a label in a phrase in a list


def has_words(text: str) -> bool:
    """Whether there is anything to translate, outside code and formulas."""
    return bool(re.search("[A-Za-z]{2}", _NOT_WORDS.sub(" ", text)))


def _splits(text: str, fixed: Sequence[str]) -> Iterator[list[str]]:
    """Each way to fill the gaps between the ``fixed`` parts so as to give ``text``."""
    if not text.startswith(fixed[0]) or not text.endswith(fixed[-1]):
        return
    rest = text[len(fixed[0]) :]
    if len(fixed) == 2:
        if rest.endswith(fixed[1]):
            yield [rest[: len(rest) - len(fixed[1])]]
        return
    for found in re.finditer(f"(?={re.escape(fixed[1])})", rest):
        for others in _splits(rest[found.start() :], fixed[1:]):
            yield [rest[: found.start()], *others]


def _filled(template: str, values: Sequence[str]) -> str:
    return GAP.sub(lambda gap: values[int(gap[1]) - 1], template)


class Phrasebook:
    """``messages`` maps English to another language. ``missing`` gathers what it lacked.

    >>> book = Phrasebook({"%1 after %2 steps": "%2 步后的%1", "error": "误差"})
    >>> book("error after 12 steps")
    '12 步后的误差'
    >>> book("loss"), book.missing
    ('loss', {'loss'})
    """

    def __init__(self, messages: Mapping[str, str]) -> None:
        self.messages = dict(messages)
        self.missing: set[str] = set()
        with_gaps = [(GAP.split(text)[::2], self.messages[text]) for text in messages]
        self._templates = sorted(
            (pair for pair in with_gaps if pair[0][1:]), key=lambda pair: -len("".join(pair[0]))
        )
        self._whole = lru_cache(4096)(self._find)

    def __call__(self, text: str) -> str:
        """The translation, with whatever has none left in English."""
        found = self.whole(text)
        if found is None:
            self.missing.add(text)
            return self._around_values(text)
        return found

    def whole(self, text: str) -> str | None:
        """The translation, if all of the text has one."""
        found = self._whole(text, _DEPTH)
        return found and self.in_formulas(found)

    def in_formulas(self, text: str) -> str:
        """``text`` with the words inside its formulas translated."""
        return IN_FORMULA.sub(lambda words: self(words[0]), text)

    def _find(self, text: str, depth: int) -> str | None:
        if text in self.messages:
            return self.messages[text]
        if not has_words(text):
            return text
        if (core := text.strip()) != text:
            found = self._whole(core, depth)
            return found and text.replace(core, found)
        if not depth:
            return None
        for fixed, template in self._templates:
            for values in _splits(text, fixed):
                if (parts := self._each(values, depth - 1)) is not None:
                    return _filled(template, parts)
        for joint in _JOINTS:
            if joint in text and (parts := self._each(text.split(joint), depth - 1)) is not None:
                return self.messages.get(joint, joint).join(parts)
        return None

    def _each(self, texts: list[str], depth: int) -> list[str] | None:
        parts = []
        for text in texts:
            if (found := self._whole(text, depth)) is None:
                return None
            parts.append(found)
        return parts

    def _around_values(self, text: str) -> str:
        """A known sentence may quote something unknown, such as an error in a reader's code."""
        for fixed, template in self._templates:
            if has_words("".join(fixed[:1])) and (values := next(_splits(text, fixed), None)):
                return _filled(template, [self.whole(value) or value for value in values])
        return text
