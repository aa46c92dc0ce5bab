"""Links between pages become links within the one document, or lead to the site."""

import re
from itertools import count
from urllib.parse import quote, unquote, urldefrag, urljoin, urlsplit

from bs4 import Tag

from lecnotes.pdf.chapters import Chapter, element

_LOCAL = re.compile(r"(.*\.)?localhost|127\.[\d.]+|0\.0\.0\.0|::1")


def is_public(address: str) -> bool:
    """Whether an address means the same on another machine."""
    parts = urlsplit(address)
    on_web = parts.scheme in ("http", "https") and not _LOCAL.fullmatch(parts.hostname or "")
    return on_web or parts.scheme == "mailto"


class Anchors:
    """Gives each place that is linked to a plain name, which no other page's ids can share."""

    def __init__(self) -> None:
        self._numbers = count(1)

    def name(self, target: Tag) -> str:
        """The name starts as the id did, since style sheets look at that."""
        if "data-named" not in target.attrs:
            start = re.sub(r"[^a-z0-9-]", "", str(target.get("id", "")))[:40]
            target.attrs |= {"id": f"{start}_{next(self._numbers)}", "data-named": ""}
        return str(target["id"])

    def page_of(self, target: Tag, sentence: str) -> Tag:
        """A link in the words of ``sentence``, with a place for the number of the page."""
        before, _, after = sentence.partition("%1")
        name = self.name(target)
        number = element("span", "ln-folio", "0", **{"data-of": name})
        return element("a", "ln-to-page", before, number, after, href=f"#{name}")


def link_figures(chapter: Chapter, address: str, words: str) -> None:
    """Set the controls' values above each figure that has some, and a link to where they work."""
    for figure in chapter.article.select(".ln-figure[data-values]"):
        line = element("p", "ln-values", element("span", "", str(figure["data-values"])))
        if address:
            place = f"{address}{chapter.path}#{quote(str(figure['id']))}"
            line.append(element("a", "", words, href=place))
        figure.insert(0, line)


def join_links(chapters: list[Chapter], anchors: Anchors, address: str) -> None:
    """What the book lacks is sought on the site at ``address``, or else becomes plain words."""
    places = {
        unquote(chapter.path): {str(tag["id"]): tag for tag in chapter.article.select("[id]")}
        | {"": chapter.heading}
        for chapter in chapters
    }
    for chapter in chapters:
        for link in chapter.article.select("a[href]"):
            whole = urljoin(chapter.path, str(link["href"]))
            path, anchor = map(unquote, urldefrag(whole))
            if page := places.get(path.partition("?")[0]):
                link["href"] = f"#{anchors.name(page.get(anchor, page['']))}"
            elif is_public(outside := urljoin(address, whole)):
                link["href"] = outside
            else:
                link.unwrap()
