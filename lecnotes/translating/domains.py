"""Which messages belong in which catalogue."""

from collections.abc import Iterator

from lecnotes.edition import installed
from lecnotes.sources import PACKAGE
from lecnotes.translating import api_words, package_words, script_words, site_words
from lecnotes.translating.extraction import Found, in_page, in_python


def _with_checkers(page: str, found: Found) -> Found:
    yield from found
    checkers = PACKAGE / "exercises" / f"{page.rpartition('/')[2].replace('-', '_')}.py"
    if checkers.exists():
        yield from in_python(checkers.read_text("utf-8"))


def domains() -> Iterator[tuple[str, Found]]:
    """Each catalogue's name, and its messages. A chapter's include its checkers' advice."""
    book = installed()
    for page, path in book.pages.items():
        yield page, _with_checkers(page, in_page(book.root / path))
    yield "package", package_words.messages()
    yield "site", site_words.messages()
    yield "scripts", script_words.messages()
    yield "api", api_words.messages()
