"""The book's words in one language. English reads no catalogue."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from lecnotes.language.phrasebook import Phrasebook, filled, has_words


@cache
def _phrasebook(language: str, name: str) -> Phrasebook:
    if language == "en":
        return Phrasebook({})
    from lecnotes.language.catalogues import messages

    return Phrasebook(messages(language, name))


class Words:
    """``translating/site_words.py`` gathers the messages, from the calls to ``say``."""

    def __init__(self, language: str = "en") -> None:
        self.language, self.is_english = language, language == "en"

    def of(self, name: str) -> Phrasebook:
        """The catalogue of a page, or another by its name."""
        return _phrasebook(self.language, name)

    def say(self, english: str, *values: object) -> str:
        """One of the site's own messages, with ``values`` in its gaps."""
        text = self.of("site").messages.get(english, english)
        return filled(text, values) if values else text

    def table(self, table: Mapping[str, Any]) -> dict[str, Any]:
        """A table of the site's own messages, as a ``words.toml`` holds them."""
        return {
            key: self.say(value) if isinstance(value, str) else self.table(value)
            for key, value in table.items()
        }

    @property
    def name(self) -> str:
        """What the language calls itself."""
        own = self.say("English")
        return self.language if own == "English" and not self.is_english else own

    @property
    def tag(self) -> str:
        """Its name in HTML."""
        own = self.say("en")
        return self.language.replace("_", "-") if own == "en" else own

    def plain(self, name: str, english: str) -> str:
        """The translation in the catalogue ``name``, or else the English."""
        return self.of(name).messages.get(english, english)

    def passage(self, name: str, english: str) -> str:
        """A passage of Markdown from the catalogue ``name``, or else the English, marked."""
        return self.of(name).messages.get(english) or self.marked(english)

    def marked(self, english: str) -> str:
        """Markdown that has no translation."""
        if self.is_english or not has_words(english):
            return english
        from lecnotes.language.passages import marked

        return marked(english)

    def heading(self, name: str, english: str) -> str:
        """What follows the hashes of a heading."""
        return self.passage(name, english)

    def markdown(self, name: str, english: str) -> str:
        """Each passage, and the words inside each formula, from the catalogue ``name``."""
        if self.is_english:
            return english
        from lecnotes.language.passages import with_passages

        return self.of(name).in_formulas(with_passages(english, lambda p: self.passage(name, p)))


ENGLISH = Words()
