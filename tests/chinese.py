"""What the Chinese edition should say today, when some of its English may await a translator."""

from functools import cache

from lecnotes.language import wording
from lecnotes.language.catalogues import catalogue_path, read_catalogue
from lecnotes.language.phrasebook import GAP, Phrasebook, filled
from lecnotes.reference.words import Words
from lecnotes.translating.domains import domains
from lecnotes.translating.upkeep import merged, problem

_STAND_IN = "\N{REPLACEMENT CHARACTER}"


def zh(catalogue, english, *values):
    """A message's translation, or else its English, with ``values`` in its gaps."""
    return filled(Words("zh").plain(catalogue, english), values)


@cache
def waiting(*catalogues):
    """The messages that ``lecnotes translate zh`` lists, in these catalogues or else in all."""
    return {
        str(message.id)
        for name, found in domains()
        if name in catalogues or not catalogues
        for message in merged(read_catalogue(catalogue_path("zh", name)), found)
        if problem(message)
    }


def unexcused(page, texts):
    """The texts that would still be in English if all the listed messages were translated."""
    listed = waiting("package") | waiting(page)
    done = {text: _STAND_IN + "".join(gap[0] for gap in GAP.finditer(text)) for text in listed}
    book = Phrasebook(wording("zh", page).messages | done)
    return [text for text in texts if _STAND_IN not in (book.outside_formulas(text) or "")]
