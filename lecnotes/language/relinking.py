"""Finds a passage whose links were led elsewhere, as they are in a downloaded notebook's code."""

import re

from lecnotes.language.phrasebook import GAP, Phrasebook

_LINK = re.compile(r"\[([^][]*)\]\(([^()]*)\)")


def with_links_of(passage: str, book: Phrasebook) -> Phrasebook:
    """A book in which links lead where those of ``passage`` do, or are plain words as there."""
    addresses = dict(_LINK.findall(passage))

    def relinked(english: str, text: str) -> str:
        new = {old: addresses.get(words) for words, old in _LINK.findall(english)}

        def link(found: re.Match[str]) -> str:
            address = found[2] if GAP.search(found[0]) else new.get(found[2])
            return f"[{found[1]}]({address})" if address else found[1]

        return _LINK.sub(link, text)

    linked = ((english, text) for english, text in book.messages.items() if "](" in english)
    return Phrasebook({relinked(e, e): relinked(e, text) for e, text in linked} | book.messages)
