"""Cuts prose into sentences, and long blocks into pieces that fit a slide.

Sizes are in lines of a slide's text at 4:3, where deck.css gives the least room.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from docutils import nodes

LINES = 13.0
"""What a slide holds under its heading."""

_LINE = 56  # characters
_CODE_LINE, _ROW, _GAP = 0.7, 1.3, 0.5
_STOP = re.compile(r"[.?!][)”’]*\s+(?![a-z\s])|[。？！][）”]*\s*")
_ENDED = re.compile(r"[.?!。？！][)）”’]*\s*$")

Item = TypeVar("Item")


def length(node: nodes.Node) -> float:
    """Its width, in Latin characters."""
    if isinstance(node, nodes.math):
        return 1 + 1.5 * len(
            re.sub(r"\\(?:math|bold|text|color)\w*|[{}^_ ]|(?<=\\)\w+", "", node.astext())
        )
    if isinstance(node, nodes.Text):
        return sum(1 + (unicodedata.east_asian_width(sign) in "WF") for sign in node)
    return 0 if isinstance(node, nodes.raw) else sum(map(length, node.children))


def lines(node: nodes.Node) -> float:
    """Its height, with the gap below it."""
    if isinstance(node, nodes.paragraph):
        return math.ceil(length(node) / _LINE) + _GAP
    if isinstance(node, nodes.math_block):
        tex = node.astext()
        tall = sum(
            bool(re.search(r"\\(?:d?frac|sum|prod|int|underbrace)", row))
            for row in tex.split("\\\\")
        )
        return 1.3 * (tex.count("\\\\") + 1) + 1.2 * tall + 2 * _GAP
    if isinstance(node, nodes.literal_block):
        return _CODE_LINE * (node.astext().count("\n") + 1) + 2 * _GAP
    if isinstance(node, nodes.row):
        return _ROW + _CODE_LINE * (length(node) // _LINE)
    return LINES if isinstance(node, nodes.image) else sum(map(lines, node.children))


def words(node: nodes.Node) -> str:
    """Its text, with the punctuation that a formula has taken in."""
    if isinstance(node, nodes.math):
        return f"{node.get('before', '')}${node.get('after', '')}"
    return str(node) if isinstance(node, nodes.Text) else "".join(map(words, node.children))


def joined(parts: Iterable[nodes.Element]) -> nodes.paragraph:
    """Sentences, as one paragraph."""
    whole = nodes.paragraph()
    for part in parts:
        whole.extend([node.deepcopy() for node in part.children])
        whole["classes"] = list(part["classes"])
    return whole


def sentences(paragraph: nodes.Element) -> list[nodes.paragraph]:
    """Each as a paragraph of its own."""
    found: list[list[nodes.Node]] = [[]]
    for node in paragraph.children:
        if not isinstance(node, nodes.Text):
            found[-1].append(node.deepcopy())
            continue
        # A stop may lie in the formula or the emphasis before this text.
        before = words(found[-1][-1]) if found[-1] else ""
        carried = ended[0] if (ended := _ENDED.search(before)) else ""
        text, start = carried + str(node), len(carried)
        for stop in _STOP.finditer(text):
            found[-1].append(nodes.Text(text[start : stop.end()]))
            found.append([])
            start = stop.end()
        found[-1].append(nodes.Text(text[start:]))
    made = (nodes.paragraph("", "", *row, classes=paragraph["classes"]) for row in found)
    return [sentence for sentence in made if sentence.astext().strip()]


def within(items: Iterable[Item], size: Callable[[Item], float], room: float) -> list[Item]:
    """As many of the first items as fit."""
    taken = []
    for item in items:
        if (room := room - size(item)) < 0:
            break
        taken.append(item)
    return taken


def shared(items: Sequence[Item], size: Callable[[Item], float], room: float) -> list[list[Item]]:
    """The items in as few groups as fit, and those as even as may be."""

    def groups(most: float) -> Iterator[list[Item]]:
        done = 0
        while done < len(items):
            group = within(items[done:], size, most) or [items[done]]
            done += len(group)
            yield group

    fewest = len(list(groups(room)))
    tries = (list(groups(room * tenths / 10)) for tenths in range(5, 11))
    return next(found for found in tries if len(found) == fewest)


def pieces(node: nodes.Element) -> list[nodes.Element]:
    """A block that is too long for a slide, as several of its kind."""
    if lines(node) <= LINES:
        return [node]
    if isinstance(node, nodes.paragraph):
        return list(map(joined, shared(sentences(node), length, _LINE * (LINES - 2))))
    if isinstance(node, nodes.literal_block):
        rows = shared(node.astext().split("\n"), lambda _: _CODE_LINE, LINES - 2 * _GAP)
        texts = map("\n".join, rows)
        return [nodes.literal_block(text, text, **node.attributes) for text in texts]
    return _with_rows_shared(node)


def _holds_rows(node: nodes.Node) -> bool:
    return isinstance(node, nodes.bullet_list | nodes.enumerated_list | nodes.tbody)


def _with_rows_shared(node: nodes.Element) -> list[nodes.Element]:
    """A list goes on from its last number, and a table repeats its head."""
    if (body := next(node.findall(_holds_rows), None)) is None:
        return [node]
    made, done = [], 0
    for group in shared(body.children, lines, LINES - lines(node) + lines(body)):
        made.append(node.deepcopy())
        rows = next(made[-1].findall(_holds_rows))
        rows[:] = rows[done : done + len(group)]
        rows["start"] = rows.get("start", 1) + done
        done += len(group)
    return made
