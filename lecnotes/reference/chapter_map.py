"""The map of the chapters, and routes through it, from what each says that it needs."""

from html import escape
from itertools import accumulate, groupby
from unicodedata import east_asian_width
from urllib.parse import quote

from lecnotes.links import FULL_BOOK, Link
from lecnotes.reference.chapters import Chapter
from lecnotes.reference.markdown import link_to
from lecnotes.reference.words import ENGLISH, Words

_ROW, _GAP, _LEFT, _LETTERS = 28, 16, 110, 44


class _Needs:
    """What each chapter rests on, wherever the edition has put it."""

    def __init__(self, chapters: list[Chapter], words: Words) -> None:
        self.words = words
        self.chapters = {chapter.page: chapter for chapter in chapters}
        self.place = {page: place for place, page in enumerate(self.chapters)}
        is_numbered = any(chapter.number for chapter in chapters)
        self.number = {
            page: chapter.number if is_numbered else str(self.place[page] + 1)
            for page, chapter in self.chapters.items()
        }
        self.named = {page: set(c.needs) & self.place.keys() for page, c in self.chapters.items()}
        self.all = {page: self._reached(page) for page in self.chapters}

    def _reached(self, page: str) -> set[str]:
        """All that ``page`` needs, directly or not."""
        found, waiting = {page}, self.named[page]
        while waiting:
            found |= waiting
            waiting = set().union(*(self.named[other] for other in waiting)) - found
        return found - {page}

    def direct(self, page: str) -> set[str]:
        """What it needs and does not get through an earlier chapter, and any that comes later."""
        through = {
            other
            for step in self.named[page]
            if self.is_later(page, step) and page not in self.all[step]
            for other in self.all[step]
            if self.is_later(step, other)
        }
        return self.named[page] - through - {page}

    def is_later(self, other: str, page: str) -> bool:
        return self.place[other] > self.place[page]

    def omitted(self, pages: set[str]) -> list[Link]:
        """The links by which any of ``pages`` names a chapter that the edition leaves out."""
        links: dict[str, Link] = {}
        for page in self.ordered(pages):
            for other, link in self.chapters[page].needs.items():
                is_own = other not in FULL_BOOK.files and link.file.endswith(".ipynb")
                if other not in self.chapters and (is_own or other in FULL_BOOK.chapters):
                    links.setdefault(other, link)
        known = [page for page in FULL_BOOK.chapters if page in links]
        return [links[page] for page in dict.fromkeys([*known, *links])]

    def ordered(self, pages: set[str]) -> list[str]:
        return sorted(pages, key=self.place.__getitem__)

    def label(self, page: str, words: str) -> str:
        return f"{self.number[page]}. {words}" if self.number[page] else words

    def heading(self, page: str) -> str:
        return self.label(page, self.chapters[page].link(self.words))

    def _name(self, omitted: Link) -> str:
        """The words of the link, or in a translation the title that starts the page's catalogue."""
        titles = self.words.of(omitted.page).messages.values()
        return next(iter(titles), " ".join(omitted.words.split()))

    def gaps(self, page: str, needed: set[str], named_by: set[str]) -> list[str]:
        """A line for those of ``needed`` that come later, and one for the omitted chapters."""
        later = [self.heading(p) for p in self.ordered(needed) if self.is_later(p, page)]
        omitted = [link_to(self._name(to), to.file) for to in self.omitted(named_by)]
        lines = [self.words.say("Later in this edition: %1.", " · ".join(later))] * bool(later)
        return lines + [self.words.say("Not in this edition: %1.", " · ".join(omitted))] * bool(
            omitted
        )

    def row(self, page: str, earlier: str, gaps: list[str]) -> str:
        steps = "<br>".join(filter(None, [earlier, *gaps]))
        return _row(self.heading(page), steps or self.words.say("nothing"))


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def chapter_list(chapters: list[Chapter], words: Words = ENGLISH) -> str:
    """The map as a table, for viewers that draw no SVG."""
    needs = _Needs(chapters, words)
    rows = [_row(words.say("Chapter"), words.say("Builds directly on")), "|:--|:--|"]
    for page in needs.chapters:
        direct = needs.direct(page)
        earlier = [other for other in needs.ordered(direct) if needs.is_later(page, other)]
        steps = " · ".join(needs.chapters[other].link(words) for other in earlier)
        rows.append(needs.row(page, steps, needs.gaps(page, direct, {page})))
    return "\n".join(rows)


def _fitted(label: str) -> str:
    """SVG does not wrap text. A Chinese character is as wide as two letters."""
    widths = list(accumulate(1 + (east_asian_width(letter) in "WF") for letter in label))
    fitting = sum(width <= _LETTERS for width in widths)
    return label if fitting == len(label) else label[: fitting - 2].rstrip() + "…"


def _key(words: Words, has_later: bool, has_omitted: bool) -> str:
    arcs = words.say(
        "An arc joins each chapter to the ones that it builds on directly. Point at a chapter to "
        "light up its arcs."
    )
    dashed = words.say("A dashed arc leads to a chapter that comes later in this edition.")
    hollow = words.say("A chapter with a hollow dot needs one that this edition leaves out.")
    sentences = " ".join([arcs, *[dashed] * has_later, *[hollow] * has_omitted])
    return sentences.replace("。 ", "。")  # a wide stop holds its own space


def chapter_map(chapters: list[Chapter], words: Words = ENGLISH) -> str:
    """The chapters in a column, with an arc from each to those that it builds on directly."""
    needs = _Needs(chapters, words)
    height: dict[str, float] = {}
    for gaps, (_, part) in enumerate(groupby(chapters, lambda chapter: chapter.part)):
        for chapter in part:
            height[chapter.page] = _ROW * (len(height) + 0.5) + _GAP * gaps
    groups, has_later = [], False
    for page, chapter in needs.chapters.items():
        y, arcs, dot = height[page], "", ""
        for other in sorted(needs.direct(page)):
            bend = _LEFT - min(140, 14 + 0.36 * abs(y - height[other]))
            ends, dashes = f"{bend},{height[other]} {_LEFT},{height[other]}", ""
            if needs.is_later(other, page):
                dashes = ' class="ln-later"'
                has_later = True
            arcs += f'<path{dashes} d="M{_LEFT},{y} C{bend},{y} {ends}"/>'
        if needs.omitted({page}):
            dot = ' class="ln-lacking"'
        title = words.plain(page, chapter.title)
        groups.append(
            f'<g>{arcs}<a href="../../{quote(page)}.html">'
            f'<circle{dot} cx="{_LEFT}" cy="{y}" r="5"/><text x="{_LEFT + 12}" y="{y + 5}">'
            f"{escape(_fitted(needs.label(page, title)))}</text></a></g>"
        )
    box = f"0 0 440 {max(height.values(), default=0) + _ROW / 2}"
    key = _key(words, has_later, bool(needs.omitted(set(needs.chapters))))
    return f'{key}\n\n<div><svg class="ln-map" viewBox="{box}">{"".join(groups)}</svg></div>'


def routes(chapters: list[Chapter], words: Words = ENGLISH) -> str:
    """A table of the shortest way to each chapter."""
    needs = _Needs(chapters, words)
    rows = [_row(words.say("To read"), words.say("Read these first")), "|:--|:--|"]
    for page, needed in needs.all.items():
        earlier = [other for other in needs.ordered(needed) if needs.is_later(page, other)]
        links = [needs.chapters[other].link(words, needs.number[other]) for other in earlier]
        steps = words.say(", ").join(links)
        rows.append(needs.row(page, steps, needs.gaps(page, needed, needed | {page})))
    return "\n".join(rows)
