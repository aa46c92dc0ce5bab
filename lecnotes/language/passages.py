"""Markdown as the passages that a translator sees: paragraphs, headings, items and table cells."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin


@cache
def parser() -> MarkdownIt:
    """The Markdown that the book is written in."""
    return MarkdownIt().enable("table").use(dollarmath_plugin)


def marked(english: str) -> str:
    """A passage that has no current translation, in a form that any viewer of Markdown shows."""
    return f'<span class="ln-untranslated" lang="en"><sup>EN</sup> {english}</span>'


def _unwrapped(token: Token) -> str:
    """A passage is the same however its lines are broken."""
    return re.sub(r"(?<!\\)\n", " ", re.sub(r" *\n *", "\n", token.content))


def _inline(markdown: str) -> Iterator[tuple[Token, Token]]:
    """Each run of text, after the token that opens its block."""
    tokens = parser().parse(markdown)
    return ((tokens[k - 1], token) for k, token in enumerate(tokens) if token.type == "inline")


def passages(markdown: str) -> list[str]:
    """The passages, in order."""
    return [_unwrapped(token) for _, token in _inline(markdown)]


def with_passages(markdown: str, change: Callable[[str], str]) -> str:
    """The same Markdown, with ``change`` applied to each passage in turn."""
    lines, written, done = markdown.split("\n"), [], 0
    for (start, end), row in groupby(_inline(markdown), lambda pair: pair[1].map or [0, 0]):
        openings, tokens = zip(*row, strict=True)
        texts = [change(_unwrapped(token)) for token in tokens]
        if openings[0].tag in ("th", "td"):
            margin = re.findall(r"^[ >]*", lines[start])[0]
            new = "| " + " | ".join(text.replace("|", r"\|") for text in texts) + " |"
        else:
            first = tokens[0].content.partition("\n")[0].strip()
            margin, new = lines[start][: lines[start].rfind(first)], texts[0]
        written += [*lines[done:start], margin + new]
        done = start + 1 + tokens[0].content.count("\n") if end > start else done
    return "\n".join([*written, *lines[done:]])
