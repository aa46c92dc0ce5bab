"""The language in which a chapter speaks. Its code stays as it is, and its outputs change.

This module and the phrasebook need only the standard library, since they also run in the page.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from lecnotes.language.phrasebook import Phrasebook, filled
from lecnotes.language.relinking import with_links_of
from lecnotes.mode import is_static

ENGLISH = "en"
MARK = "ᴱᴺ "
"""What stands before a plain text that the site shows in English for want of a translation."""


class Speech(NamedTuple):
    """A language, the phrases of one page in it, and the words of the figures' player."""

    language: str
    book: Phrasebook
    player_words: dict[str, str]


_speech: list[Speech] = []


def speak(language: str, page: str) -> None:
    """Show captions, labels, claims and hints in ``language`` from now on, as ``page`` has them.

    ``page`` is a name such as ``book/combining/averaging``. Any other text stays as it is.
    """
    if language == ENGLISH:
        _speech.clear()
        return
    from lecnotes.language.catalogues import messages

    player_words = {} if is_static() else messages(language, "scripts")  # the site has its own
    _speech[:] = [Speech(language, wording(language, page), player_words)]


def speak_from(language: str, messages: Mapping[str, str]) -> None:
    """Speak with these ``messages``, where there are no catalogues."""
    _speech[:] = [] if language == ENGLISH else [Speech(language, Phrasebook(messages), {})]


def speech() -> Speech | None:
    """What is being spoken, unless that is English."""
    return _speech[0] if _speech else None


def translated(text: str) -> str:
    """A chapter's plain text, in the language that is spoken."""
    found = _speech[0].book.whole(text) if _speech else text
    return _lacking(text) if found is None else found


def worded(message: str, *values: object) -> str:
    """One of the package's own sentences, with ``values`` in its gaps just as they are."""
    found = _speech[0].book.messages.get(message) if _speech else message
    return filled(found or _lacking(message), values)


def translatable(text: str) -> str:
    """Puts a text of the package in the catalogues. It is translated where it is shown."""
    return text


def wording(language: str, *names: str) -> Phrasebook:
    """The package's phrases in ``language``, and those of the catalogues that are named."""
    if language == ENGLISH:
        return Phrasebook({})
    from lecnotes.language.catalogues import messages

    return Phrasebook(messages(language, "package", *names))


def translated_prose(markdown: str) -> str:
    """A chapter's computed Markdown, in the language that is spoken."""
    if not _speech:
        return markdown
    from lecnotes.language.passages import marked, with_passages

    book = _speech[0].book

    def passage(english: str) -> str:
        found = book.outside_formulas(english)
        if found is None and not is_static():
            found = with_links_of(english, book).outside_formulas(english)
        return _lacking(english, marked) if found is None else found

    return book.in_formulas(with_passages(markdown, passage))


def untranslated() -> dict[str, Any]:
    """A note for an output of the site, of the texts left in English since the last one."""
    missing = _speech[0].book.missing if _speech else set()
    note = {"untranslated": sorted(missing)} if missing and is_static() else {}
    missing.clear()
    return note


def _lacking(english: str, mark: Callable[[str], str] = MARK.__add__) -> str:
    """Away from the site, a text with no translation is most likely the reader's own."""
    if not is_static():
        return english
    _speech[0].book.missing.add(english)
    return mark(english)
