"""Takes the language that is spoken along to the page's Python, which has no catalogues."""

from dataclasses import dataclass

from lecnotes.capsule import Capsule
from lecnotes.language import ENGLISH, speak_from, speech


@dataclass
class Translated(Capsule):
    """A capsule with the messages of its page."""

    language: str
    messages: dict[str, str]


def with_speech(capsule: Capsule) -> Capsule:
    """The capsule with what it needs in order to speak. An English one needs nothing."""
    if not (now := speech()):
        return capsule
    return Translated(**vars(capsule), language=now.language, messages=now.book.messages)


def speak_as(capsule: Capsule) -> None:
    """Speak as its chapter did."""
    now = speech()
    if not isinstance(capsule, Translated):
        speak_from(ENGLISH, {})
    elif not now or now.book.messages != capsule.messages:
        speak_from(capsule.language, capsule.messages)
