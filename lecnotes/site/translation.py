"""Puts a page into the language of the build, and lets each passage remember its English.

So whatever the build recognises by English words, and every id, is the same in any language.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from docutils import nodes
from docutils.utils.smartquotes import educate_tokens
from markdown_it.token import Token
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.transforms import SphinxTransform

from lecnotes.language.passages import parser, with_passages
from lecnotes.language.phrasebook import has_words
from lecnotes.links import FULL_BOOK
from lecnotes.reference.words import Words

UNTRANSLATED = ["ln-untranslated", "language-en"]  # docutils writes the second as lang="en"

_TRACE = re.compile(r"<!--(passage|heading|untranslated) ([\w+/=]*)-->")
_FRONT_MATTER = re.compile(r"(?s)(?:---\r?\n.*?\n---\r?\n)?")
_MYST_LINE = re.compile(r"\(\S+\)=|%|\+\+\+")  # a target, a comment or a break


def _trace(kind: str, english: str) -> str:
    return f"<!--{kind} {b64encode(english.encode()).decode()}-->"


class _Traced(Words):
    """Each passage ends in a comment that holds its English, until ``_Read`` takes that in."""

    def passage(self, name: str, english: str) -> str:
        found = self.of(name).messages.get(english)
        return found + _trace("passage", english) if found else self.marked(english)

    def marked(self, english: str) -> str:
        is_prose = not self.is_english and has_words(english) and not _MYST_LINE.match(english)
        return english + _trace("untranslated", english) if is_prose else english

    def heading(self, name: str, english: str) -> str:
        """MyST makes the id from the English, and the translation waits in a paragraph below.

        That opens with a tag, or one that starts with a number would be read as a list.
        """
        if found := self.of(name).messages.get(english):
            return f"{english}\n\n<wbr>{found}{_trace('heading', english)}"
        return self.marked(english)

    def markdown(self, name: str, english: str) -> str:
        if self.is_english or _is_all_english(self, name):
            return english
        front = _FRONT_MATTER.findall(english)[0]
        body = english.removeprefix(front)
        pairs = pairwise(parser().parse(body))
        makers = (
            self.heading if opening.type == "heading_open" else self.passage
            for opening, token in pairs
            if token.type == "inline"
        )
        translated = with_passages(body, lambda passage: next(makers)(name, passage))
        return front + self.of(name).in_formulas(translated)


def words(config: Config) -> Words:
    """The words of this build, with Markdown in the form that a page is read from."""
    return _Traced(config.lecnotes_language)


def _is_all_english(spoken: Words, page: str) -> bool:
    """A teacher's own page may use any of MyST's syntax, so its source is left as it is."""
    return page not in FULL_BOOK.files and not spoken.of(page).messages


def _runs(tokens: list[Token]) -> Iterator[tuple[str, str]]:
    for token in tokens:
        if token.content and not token.content.startswith("<!--"):
            yield "plain" if token.type == "text" else "literal", token.content


def _shown(tokens: list[Token]) -> str:
    return "".join(educate_tokens(_runs(tokens), "qDe"))


def english(node: nodes.Element) -> str:
    """The text of a paragraph or a bold phrase, as the English page has it."""
    return node.get("english") or node.astext()


def _remember(passage: nodes.Element, markdown: str) -> None:
    """A translation has the bold phrases of its English, in the same order."""
    tokens = parser().parseInline(markdown)[0].children or []
    passage["english"] = _shown(tokens)
    ends = [k for k, token in enumerate(tokens) if token.tag == "strong"]
    phrases = (tokens[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
    for bold, phrase in zip(passage.findall(nodes.strong), phrases, strict=False):
        bold["english"] = _shown(phrase)


def _close_up(bold: nodes.strong) -> None:
    """Markdown needs a space after bold that ends in a mark, but a wide mark holds its own."""
    after = bold.next_node(descend=False, siblings=True)
    if bold.astext().endswith(tuple("。，：；？！")) and isinstance(after, nodes.Text):
        bold.parent[bold.parent.index(bold) + 1] = nodes.Text(after.removeprefix(" "))


class _Read(SphinxTransform):
    default_priority = 200  # before smart quotes, and all of our own

    def apply(self, **options: Any) -> None:
        if words(self.config).is_english:
            return
        for raw in list(self.document.findall(nodes.raw)):
            if trace := _TRACE.fullmatch(raw.astext()):
                passage = raw.parent
                passage.remove(raw)
                self._take(passage, trace[1], b64decode(trace[2]).decode())
        for bold in self.document.findall(nodes.strong):
            _close_up(bold)
        if _is_all_english(words(self.config), self.env.docname):
            for node in self.document.findall(nodes.TextElement):
                if isinstance(node, nodes.paragraph | nodes.title) and has_words(node.astext()):
                    node["classes"] += UNTRANSLATED

    def _take(self, passage: nodes.Element, kind: str, markdown: str) -> None:
        if kind == "untranslated":
            passage["classes"] += UNTRANSLATED
            return
        if kind == "heading":
            passage = self._retitled(passage)
        passage["support_smartquotes"] = False
        _remember(passage, markdown)

    def _retitled(self, translation: nodes.Element) -> nodes.Element:
        section = translation.parent
        title = section[section.index(translation) - 1]
        section.remove(translation)
        title[:] = translation.children[1:]
        slugs = getattr(self.document, "myst_slugs", {})
        for slug, (line, anchor, _) in slugs.items():
            if anchor in section["ids"]:
                slugs[slug] = (line, anchor, title.astext())
        return title


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.add_transform(_Read)
