"""Turns a Predict prompt with options into a choice. scripts/predictions.js gives the feedback."""

import html
import re

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from lecnotes.site.translation import english

_FEEDBACK = re.compile(r"\s*<!--\s*(yes|no):(.*?)-->\s*", re.DOTALL)

logger = logging.getLogger(__name__)


def _feedback(option: nodes.Element) -> list[tuple[nodes.raw, bool, str]]:
    """Each comment in an option, with whether it says yes, and its sentence."""
    found = [(raw, _FEEDBACK.fullmatch(raw.astext())) for raw in option.findall(nodes.raw)]
    return [(raw, said[1] == "yes", " ".join(said[2].split())) for raw, said in found if said]


def _make_choice(option: nodes.Element, name: str) -> None:
    ((comment, right, sentence),) = _feedback(option)
    comment.parent.remove(comment)
    words = option.next_node(nodes.paragraph)
    value = html.escape(" ".join(english(words).split()))
    opening = (
        f'<label><input type="radio" name="{name}" value="{value}" autocomplete="off" '
        f'data-feedback="{html.escape(sentence)}"{" data-right" * right}><span>'
    )
    words.insert(0, nodes.raw("", opening, format="html"))
    words.append(nodes.raw("", "</span></label>", format="html"))


def _opening(quote: nodes.block_quote) -> str:
    return english(quote.next_node(nodes.paragraph) or quote)


def _add_choices(app: Sphinx, doctree: nodes.document) -> None:
    quotes = doctree.findall(nodes.block_quote)
    prompts = [quote for quote in quotes if _opening(quote).startswith("Predict.")]
    for number, prompt in enumerate(prompts, 1):
        options = list(prompt.findall(nodes.list_item))
        verdicts = [[right for _, right, _ in _feedback(option)] for option in options]
        if not any(verdicts):
            continue
        worded = all(option.next_node(nodes.paragraph) for option in options)
        if not worded or any(len(said) != 1 for said in verdicts) or verdicts.count([True]) != 1:
            rule = "each option needs words and one <!-- no: … -->, and just one has yes for no"
            logger.warning("in a Predict prompt, %s", rule, location=prompt)
            continue
        prompt["classes"] += ["ln-predict", "ln-practice"]
        for option in options:
            _make_choice(option, f"predict-{number}")


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("doctree-read", _add_choices)
