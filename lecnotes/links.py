"""Where Markdown's links between pages lead, in an edition that may omit some of the pages."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from lecnotes.sources import PACKAGE

SUFFIXES = (".ipynb", ".md")

_LITERAL = (
    r"^[ >]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)(?:^[ >]*(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`+)(?!`)(?:.|\n(?!\n))+?(?<!`)(?P=ticks)(?!`)"
    r"|\\."
)
_LINK = re.compile(
    rf"{_LITERAL}|(?<!!)\[(?P<words>(?:\\.|[^][\\]|\[[^][]*\])*)\]"
    r"""\(\s*(?P<to><[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))+)(?P<title>\s+(?:"[^"]*"|'[^']*'))?\s*\)""",
    re.MULTILINE,
)


def name_of(file: str) -> str:
    """The page that ``file`` makes, such as ``book/combining/averaging``."""
    return posixpath.splitext(file)[0] if file.endswith(SUFFIXES) else file


@dataclass(frozen=True)
class FullBook:
    """The book that editions are chosen from. ``files`` has each page's file, by its name."""

    title: str
    chapters: list[str]
    files: dict[str, str]


def _full_book() -> FullBook:
    listed = tomllib.loads((PACKAGE / "full_book.toml").read_text("utf-8"))
    files = {name_of(file): file for file in listed["chapters"] + listed["other_pages"]}
    return FullBook(listed["title"], list(map(name_of, listed["chapters"])), files)


FULL_BOOK = _full_book()


def target(address: str, page: str) -> tuple[str, str]:
    """The file, from the top of the book, and the anchor that a link in ``page`` leads to."""
    path, _, anchor = address.partition("#")
    joined = posixpath.normpath(posixpath.join("/", posixpath.dirname(page), path))
    return joined.lstrip("/") if path else page, anchor


@dataclass(frozen=True)
class Link:
    """A link to a page's ``file``, or within a page if that is empty. It was ``typed`` so."""

    words: str
    file: str
    anchor: str
    typed: str
    title: str

    @property
    def page(self) -> str:
        return name_of(self.file)

    def led_to(self, address: str) -> str:
        """Markdown for its words as a link to ``address``, or alone if there is none."""
        words = self.words or posixpath.basename(self.page)
        return f"[{words}]({address}{self.title})" if address else words


def _link(found: re.Match[str], page: str) -> Link | None:
    address = (found["to"] or "").strip("<>")
    if not address or re.match(r"[\w+.-]+:|//", address):
        return None
    file, anchor = target(unquote(address), page)
    if not (is_within := address.startswith("#")) and not file.endswith(SUFFIXES):
        return None
    return Link(found["words"], "" if is_within else file, anchor, found[0], found["title"] or "")


def links_in(markdown: str, page: str) -> Iterator[Link]:
    """Each inline link to a page, outside code."""
    return filter(None, (_link(found, page) for found in _LINK.finditer(markdown)))


def rewritten(markdown: str, page: str, new: Callable[[Link], str]) -> str:
    """The text with ``new(link)`` in place of each inline link to a page, outside code."""
    return _LINK.sub(lambda found: new(to) if (to := _link(found, page)) else found[0], markdown)


def _on(site: str, page: str, anchor: str) -> str:
    return site and f"{site}{quote(page)}.html" + f"#{quote(anchor)}" * bool(anchor)


@dataclass(frozen=True)
class Links:
    """The links of the edition of ``pages`` in ``root``. Either address may be empty."""

    root: Path
    pages: Collection[str]
    site: str = ""
    full_book: str = ""

    def omits(self, file: str) -> bool:
        """Whether ``file`` is a real page that the edition leaves out. A typo is not."""
        if name_of(file) in self.pages or not file.endswith(SUFFIXES):
            return False
        return file in FULL_BOOK.files.values() or (self.root / file).is_file()

    def in_full_book(self, page: str, anchor: str = "") -> str:
        """The address of a place in the full book, if it has that page and its own is known."""
        return _on(self.full_book, page, anchor) if page in FULL_BOOK.files else ""

    def relinked(self, markdown: str, page: str) -> str:
        """The text with links to omitted pages led to the full book, or made plain words."""

        def new(link: Link) -> str:
            if self.omits(link.file):
                return link.led_to(self.in_full_book(link.page, link.anchor))
            return link.typed

        return rewritten(markdown, page, new)

    def detached(self, markdown: str, page: str, keep_relative: bool = False) -> str:
        """The text with every link led to the edition's site or the full book, or made plain.

        A link to one of its own headings stays, since only figures and equations need the site.
        With ``keep_relative`` and no site, so does a link to another of the edition's pages.
        """

        def new(link: Link) -> str:
            other = link.page or page
            if link.file and other in self.pages:
                stays = keep_relative and not self.site
            elif link.file:
                stays = not self.omits(link.file)
            else:
                stays = not link.anchor.startswith(("figure-", "equation-"))
            own = _on(self.site, other, link.anchor) if other in self.pages else ""
            return (
                link.typed if stays else link.led_to(own or self.in_full_book(other, link.anchor))
            )

        return rewritten(markdown, page, new)
