"""Chooses what a chapter's slides show, and leaves its other prose as their notes."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from docutils import nodes

from lecnotes.site.folds import raw
from lecnotes.site.numbering import FIGURE
from lecnotes.site.slides.blocks import Block, blocks
from lecnotes.site.slides.excerpts import (
    LINES,
    joined,
    length,
    lines,
    pieces,
    sentences,
    shared,
    within,
    words,
)

_FEW_EQUATIONS = 3  # a chapter with fewer tagged ones shows every display
# The most characters of a chapter's opening, and of the words before and after an equation.
_QUESTION, _WHOLE_LEAD, _LEAD, _SEQUEL = 480, 260, 180, 190
_LISTS = (nodes.bullet_list, nodes.enumerated_list)
_PROSE = (nodes.paragraph, nodes.math_block, nodes.block_quote, nodes.table, *_LISTS)
_FEEDBACK = re.compile(r'data-feedback="([^"]*)"( data-right)?')


@dataclass
class Slide:
    """``kind`` names its style in deck.css."""

    kind: str
    section: nodes.section
    body: list[nodes.Element]
    notes: list[nodes.Element] = field(default_factory=list)


def _asks(sentence: nodes.Element) -> bool:
    return bool(re.search(r"[?？]\W*$", words(sentence)))


def _question(opening: nodes.Element) -> list[nodes.Element]:
    """The opening as far as its last question, since what follows may give the answer away."""
    every = sentences(opening)
    if not any(map(_asks, every)):
        return [joined(within(every, length, _QUESTION / 2) or every[:1])]
    end = max(k for k, sentence in enumerate(every) if _asks(sentence))
    kept = _last(every[: end + 1], _QUESTION)
    start = max((k + 1 for k, sentence in enumerate(kept) if not _asks(sentence)), default=0)
    question = joined(kept[start:])
    question["classes"].append("ln-asked")
    return [joined(kept[:start]), question] if start else [question]


def _prediction(prompt: nodes.Element) -> list[nodes.Element]:
    """Each option's feedback waits for the next key. See predictions.py for its mark-up."""
    prompt = prompt.deepcopy()
    for option in prompt.findall(nodes.list_item):
        paragraph = option.next_node(nodes.paragraph)
        if paragraph and (said := _FEEDBACK.search(paragraph[0].astext())):
            paragraph[:] = paragraph[1:-1]
            option["classes"] += ["ln-right"] if said[2] else []
            option += raw(f'<p class="ln-why fragment" data-fragment-index="0">{said[1]}</p>')
    return [child for child in prompt.children if isinstance(child, nodes.Element)]


def _last(every: list[nodes.paragraph], room: float) -> list[nodes.paragraph]:
    """The last sentence, and as many before it as fit."""
    return within(reversed(every), length, room)[::-1] or every[-1:]


def _lead(paragraph: nodes.Element, is_midway: bool) -> nodes.Element:
    """In mid-derivation, earlier sentences are about a formula that the slide does not show."""
    if not is_midway and length(paragraph) <= _WHOLE_LEAD:
        return paragraph
    return joined(_last(sentences(paragraph), 0 if is_midway else _LEAD))


def _sequel(paragraph: nodes.Element, equation: nodes.Element) -> list[nodes.Element]:
    """The end of the equation's own sentence, and those straight after it that name something."""
    runs_on = not re.search(r"\.\s*(\\end\{\w+\}|\\tag\{[^}]*\}|\s)*$", equation.astext())
    every, kept = sentences(paragraph), []
    for k, sentence in enumerate(every[:3]):
        if any(sentence.findall(nodes.strong)) or (k == 0 and runs_on):
            kept = every[: k + 1]
    kept = within(kept, length, _SEQUEL) or kept[:runs_on]
    return [joined(kept)] if kept else []


def _equation(row: list[Block], k: int) -> list[nodes.Element]:
    before, after = (
        [block.node for block in near if block.role == "auto" and _is_paragraph(block)]
        for near in (row[:k][-1:], row[k + 1 : k + 2])
    )
    is_midway = k > 1 and isinstance(row[k - 2].node, nodes.math_block)
    lead = [_lead(node, is_midway) for node in before]
    sequel = [part for node in after for part in _sequel(node, row[k].node)]
    whole = [*lead, row[k].node, *sequel]
    return whole if sum(map(lines, whole)) <= LINES else [*lead, row[k].node]


def _is_paragraph(block: Block) -> bool:
    return isinstance(block.node, nodes.paragraph)


def _is_picture(node: nodes.Element) -> bool:
    return any(node.findall(nodes.image)) and (isinstance(node, nodes.figure) or not length(node))


def _is_prompt(node: nodes.Element) -> bool:
    """A quotation in the prose that opens in bold, as a prediction does, with options or none."""
    if not (isinstance(node, nodes.block_quote) and isinstance(node.parent, nodes.section)):
        return False
    first = next((text for text in node.findall(nodes.Text) if text != ""), node)
    return isinstance(first.parent, nodes.strong)


def _figure(block: Block) -> list[nodes.Element]:
    """The caption stands outside the room that the figure fills, in the slide's own type."""
    if not (found := FIGURE.search(block.markup)):
        return []
    figure = found[0].rpartition("<figcaption")[0]
    room = f'<div class="ln-room" data-prevent-swipe>{figure}</figure></div>'
    return [raw(f'{room}<p class="ln-caption">{found["caption"]}</p>')]


def _claim(verdict: str, line: str) -> nodes.Element:
    """A paragraph with the same words, so that its height can be told."""
    sign, end, text = line.partition("</span>")
    content = (
        raw(f'<span data-verdict="{verdict}">{sign}{end}</span>'),
        nodes.Text(html.unescape(text)),
    )
    return nodes.paragraph("", "", *content, classes=["ln-finding"])


def _paged(kind: str, section: nodes.section, body: list[nodes.Element]) -> Iterator[Slide]:
    parts = [piece for node in body for piece in pieces(node)]
    return (Slide(kind, section, group) for group in shared(parts, lines, LINES))


class _Deck:
    """Prose waits for the slide that it leads up to, or stays with the one that it explains."""

    def __init__(self, chapter: list[Block]) -> None:
        displays = [block.node for block in chapter if isinstance(block.node, nodes.math_block)]
        tagged = [node for node in displays if node["ids"] or node.get("number")]
        self.equations = tagged if len(tagged) >= _FEW_EQUATIONS else displays
        self.opening = next(filter(_is_paragraph, chapter), None)
        self.slides: list[Slide] = []
        self.waiting: list[nodes.Element] = []

    def add(self, *slides: Slide) -> None:
        if slides:
            self.settle(slides[0].section, keep=slides[0].kind != "claims")
            slides[0].notes, self.waiting = self.waiting, []
            self.slides += slides

    def settle(self, section: nodes.section, keep: int = 0) -> None:
        if self.slides and self.slides[-1].section is section:
            cut = max(0, len(self.waiting) - keep)
            self.slides[-1].notes += self.waiting[:cut]
            del self.waiting[:cut]

    def add_section(self, section: nodes.section, row: list[Block]) -> None:
        claims = []
        is_summary = "summary" in section["ids"]
        if is_summary and any(isinstance(block.node, _LISTS) for block in row):
            # The words around a summary's points lead to other chapters.
            asides = [block for block in row if block.role == "auto" and _is_paragraph(block)]
            self.waiting += [block.node for block in asides]
            row = [block for block in row if block not in asides]
        for _, run in groupby(range(len(row)), lambda k: row[k].cell):
            cell = list(run)
            role = row[cell[0]].role
            if role in ("slide", "fragment") or (is_summary and role == "auto"):
                self.add_whole([row[k] for k in cell], "summary" if is_summary else "text")
                continue
            for k in cell:
                if role == "auto" and (claim := row[k].claim):
                    claims.append(_claim(*claim))
                elif role == "auto":
                    self.add(*self.chosen(row, k))
                if isinstance(row[k].node, _PROSE) and not _is_prompt(row[k].node):
                    self.waiting.append(row[k].node)
        if len(claims) > 1:
            self.add(*_paged("claims", section, claims))
        else:  # one line makes a poor slide
            self.waiting += claims
        self.settle(section)

    def chosen(self, row: list[Block], k: int) -> list[Slide]:
        """The slide that a block earns unasked, if any."""
        block = row[k]
        if figure := _figure(block):
            return [Slide("figure", block.section, figure)]
        if _is_picture(block.node):
            return [Slide("picture", block.section, [block.node])]
        if block is self.opening and isinstance(block.section.parent, nodes.document):
            return [Slide("question", block.section, _question(block.node))]
        if _is_prompt(block.node):
            return [Slide("prediction", block.section, _prediction(block.node))]
        if any(block.node is node for node in self.equations):
            return [Slide("equation", block.section, _equation(row, k))]
        return []

    def add_whole(self, cell: list[Block], kind: str) -> None:
        """All that a cell shows. A figure or a prediction still has a slide to itself."""
        section, role = cell[0].section, cell[0].role
        for alone, run in groupby(
            cell, lambda block: bool(_figure(block)) or _is_prompt(block.node)
        ):
            row = list(run)
            if alone:
                self.add(*(slide for k in range(len(row)) for slide in self.chosen(row, k)))
                continue
            body = [_claim(*block.claim) if block.claim else block.node for block in row]
            last = self.slides[-1] if self.slides else None
            if role == "fragment" and last and _has_room(last, section, body):
                last.body += [raw('<div class="fragment">'), *body, raw("</div>")]
            else:
                self.add(*_paged(kind, section, body))


def _has_room(slide: Slide, section: nodes.section, more: list[nodes.Element]) -> bool:
    is_open = slide.section is section and slide.kind not in ("figure", "prediction", "question")
    return is_open and sum(map(lines, slide.body + more)) <= LINES


def choose(doctree: nodes.document) -> list[Slide]:
    """The slides that follow the title, in the chapter's order."""
    chapter = list(blocks(doctree))
    deck = _Deck(chapter)
    for _, run in groupby(chapter, lambda block: id(block.section)):
        row = list(run)
        deck.add_section(row[0].section, row)
    return deck.slides
