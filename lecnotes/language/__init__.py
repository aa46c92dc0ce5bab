"""The language in which a chapter speaks. Its code stays as it is, and its outputs change."""

from lecnotes.language.phrasebook import Phrasebook

_spoken: list[tuple[str, Phrasebook]] = []


def speak(language: str, page: str) -> None:
    """From now on, show captions, labels, claims and hints in ``language``, as ``page`` has them."""
    from lecnotes.language.catalogues import messages

    english = language == "en"
    _spoken[:] = [] if english else [(language, Phrasebook(messages(language, "package", page)))]


def translated(text: str) -> str:
    """A plain text in the language that is spoken."""
    return _spoken[0][1](text) if _spoken else text
