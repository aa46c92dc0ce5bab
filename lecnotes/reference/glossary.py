"""The glossary's terms, read from its Markdown, and the ways in which prose may write them."""

import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

_GAP = r"[\s–-]+"
_WIDE = "[\u2e80-\u9fff]"  # the scripts that are written with no spaces between words
_UNSPACED = f"(?<={_WIDE})|(?={_WIDE})"
_ENTRY = re.compile(r"^\*\*(?P<name>[^*\n]+)\*\*(?P<rest>.*(?:\n.+)*)", re.MULTILINE)
_CHAPTER = re.compile(r"\]\(([^\s():#]+)\.(?:ipynb|md)\)")
_ENGLISH = re.compile(r' · <span lang="en">([^<]+)</span>')  # after a translated entry's term
_EMPTY_SECTION = re.compile(r"^## .*\n\s*(?=^## |\Z)", re.MULTILINE)


def _with_plural(word: str) -> str:
    word = re.sub("['’]", "['’]", re.escape(word))
    return re.sub("ix$", "(?:ix|ices)", re.sub("y$", "(?:y|ies)", word)) + "(?:e?s)?"


@dataclass(frozen=True)
class Term:
    """``name`` may end in brackets that hold an abbreviation, or a sense such as "of a model".

    ``page`` is the chapter that defines it. An ``everyday`` word means something else elsewhere.
    ``translation`` is its name in the language of the page, if that is not English.
    """

    name: str
    page: str = ""
    everyday: bool = False
    translation: str = ""

    @property
    def words(self) -> str:
        return self.name.partition(" (")[0]

    @property
    def has_rival_senses(self) -> bool:
        return " " in self.name.partition(" (")[2]

    @property
    def anchor(self) -> str:
        """The id of its entry in the glossary, and of its definition in its chapter."""
        name = self.name if self.has_rival_senses else self.words
        return "-".join(["term", *re.findall(r"\w+", re.sub("['’]", "", name.lower()))])

    @cached_property
    def pattern(self) -> str:
        """Its words in any case and number, with hyphens or spaces, or else its abbreviation."""
        words = _GAP.join(map(_with_plural, re.split(_GAP, self.words)))
        short = "" if self.has_rival_senses else self.name.partition(" (")[2].rstrip(")")
        return f"(?i:{words})" + f"|{re.escape(short)}s?" * bool(short)

    @cached_property
    def translated_words(self) -> str:
        return re.split(r" \(|（", self.translation)[0]

    def is_used_in(self, text: str) -> bool:
        uses = re.finditer(rf"(?:{self.pattern})(?![\w–-])", text)
        return any(not re.fullmatch(r"[\w–-]", text[use.start() - 1 : use.start()]) for use in uses)

    def is_among(self, phrases: Iterable[str]) -> bool:
        """Whether one of ``phrases`` is this term, with no more than brackets after it."""
        whole = re.compile(rf"(?:{self.pattern})(?:\s\(.*\))?")
        return any(map(whole.fullmatch, phrases))


def any_of(known: list[Term]) -> re.Pattern[str]:
    """A use of any term, in English or in translation. Each term has a group, in order."""

    def group(term: Term) -> str:
        own = term.translated_words  # one character alone may be part of any word
        return f"((?i:{re.escape(own)})|{term.pattern})" if own[1:] else f"({term.pattern})"

    start, end = rf"(?:(?<![\w–-])|{_UNSPACED})", rf"(?:(?![\w–-])|{_UNSPACED})"
    return re.compile(f"{start}(?:{'|'.join(map(group, known))}){end}")


def is_glossary(page: str) -> bool:
    """A book's glossary is known by its file's name."""
    return posixpath.basename(page) == "glossary"


def _term(page: str, entry: re.Match[str]) -> Term:
    links = _CHAPTER.findall(entry["rest"])
    chapter = posixpath.normpath(posixpath.join(page, "..", links[-1])) if links else ""
    english = _ENGLISH.match(entry["rest"])
    return Term(
        english[1] if english else entry["name"], chapter, "<!-- everyday -->" in entry["rest"]
    )


def terms(page: str, text: str) -> list[Term]:
    """The entries of the glossary at ``page``: each paragraph of ``text`` that starts in bold."""
    return [_term(page, entry) for entry in _ENTRY.finditer(text)]


def with_only(page: str, text: str, is_wanted: Callable[[Term], bool]) -> str:
    """The glossary without its unwanted entries, or any letter that is left with none."""
    kept = _ENTRY.sub(lambda entry: entry[0] if is_wanted(_term(page, entry)) else "", text)
    return text if kept == text else re.sub(r"\n{3,}", "\n\n", _EMPTY_SECTION.sub("", kept))
