"""To be written."""

from lecnotes.translating.extraction import Found


def messages() -> Found:
    """Each message, with a note for the translator."""
    yield from ()
