import pytest
from docutils.core import publish_doctree
from myst_parser.parsers.docutils_ import Parser

from lecnotes.site import predictions

YES, NO = "a <!-- yes: So. -->", "b <!-- no: Not so. -->"


@pytest.mark.parametrize(
    ("options", "chosen", "warned"),
    [
        ([NO, YES], True, False),
        (["a", "b"], False, False),
        ([NO, NO], False, True),
        ([YES, YES], False, True),
        ([YES, "b"], False, True),
        ([YES, "<!-- no: No words. -->"], False, True),
    ],
)
def test_only_a_sound_prompt_becomes_a_choice(monkeypatch, options, chosen, warned):
    warnings = []
    monkeypatch.setattr(predictions.logger, "warning", lambda *words, **_: warnings.append(words))
    text = "\n> - ".join(["> **Predict.** Which?\n>", *options])
    page = publish_doctree(text, parser=Parser())
    predictions._add_choices(None, page)
    assert ('type="radio"' in page.astext(), bool(warnings)) == (chosen, warned)
