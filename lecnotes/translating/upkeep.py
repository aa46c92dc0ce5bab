"""Keeps a language's catalogues in step with the English."""

from collections.abc import Iterator
from difflib import get_close_matches
from io import BytesIO

from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import write_po

from lecnotes import files
from lecnotes.language.catalogues import catalogue_path, read_catalogue
from lecnotes.language.phrasebook import GAP
from lecnotes.translating.domains import domains
from lecnotes.translating.extraction import Found
from lecnotes.translating.faults import faults

_HEADER = """\
msgid ""
msgstr ""
"Project-Id-Version: lecnotes\\n"
"Language: {language}\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Content-Transfer-Encoding: 8bit\\n"

"""


def merged(old: Catalog, found: Found) -> Catalog:
    """Today's messages. One that was edited keeps its old translation, marked as fuzzy."""
    notes: dict[str, str] = {}
    for text, note in found:
        notes.setdefault(text, note)
    translated = [message for message in [*old, *old.obsolete.values()] if message.id]
    known = {str(message.id): message for message in translated if message.string}
    spare, new = [text for text in known if text not in notes], Catalog()
    for text, note in notes.items():
        near = [text] if text in known else get_close_matches(text, spare, 1)
        was = known[near[0]] if near else Message(text, "")
        message = new.add(text, was.string, auto_comments=[note] * bool(note))
        message.user_comments, message.flags = was.user_comments, set()
        if GAP.search(text):
            message.flags.add("qt-format")
        if was.id != text or was.fuzzy:
            message.flags.add("fuzzy")
            message.previous_id = was.previous_id or [str(was.id)]
        if was.id in spare:
            spare.remove(str(was.id))
    new.obsolete.update({text: known[text] for text in spare})
    return new


def save(language: str, name: str, catalogue: Catalog) -> None:
    """Write a catalogue, with no dates or line numbers to clutter its history."""
    body = BytesIO()
    write_po(body, catalogue, width=0, omit_header=True, no_location=True, include_previous=True)
    content = _HEADER.format(language=language).encode() + body.getvalue().rstrip() + b"\n"
    path = catalogue_path(language, name)
    if not path.exists() or path.read_bytes() != content:
        files.write(path, content)


def current(language: str) -> Iterator[tuple[str, Catalog]]:
    """Each catalogue's name, and what it would hold after an update."""
    for name, found in domains():
        yield name, merged(read_catalogue(catalogue_path(language, name)), found)


def problem(message: Message) -> str:
    """Why a message still needs a translator, or nothing."""
    if not message.id:
        return ""
    if not message.string:
        return "missing"
    if message.fuzzy:
        return "outdated"
    return ", ".join(faults(str(message.id), str(message.string)))
