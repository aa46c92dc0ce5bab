"""The book's contents, the page's own, and the words around them."""

import re
import tomllib
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from lecnotes.site.translation import words

_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
_HEADING = re.compile(r'<h([23])\b[^>]*>((?:(?!</h).)*?)<a class="headerlink" href="(#[^"]+)"')
_CAPTION = re.compile(r'<span class="caption-text">(.*?)</span>')


def outline(body: str) -> list[dict[str, Any]]:
    """A page's sections and their subsections, as they are headed in its finished HTML."""
    sections: list[dict[str, Any]] = []
    for level, title, link in _HEADING.findall(body):
        siblings = sections[-1]["inner"] if level == "3" and sections else sections
        siblings.append({"title": re.sub(r"</?a\b[^>]*>", "", title), "link": link, "inner": []})
    return sections


def _add_context(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    tree = context["toctree"](collapse=False, maxdepth=2, titles_only=True, includehidden=True)
    tree = re.sub(r"(<a [^>]*>)(\d[\d.]*) ", r'\1<span class="section-number">\2 </span>', tree)
    parts = list(filter(None, re.split(r'(?=<p [^>]*class="caption")', tree)))
    own = "".join(part for part in parts if 'class="current' in part)
    context["book_parts"] = parts
    context["own_part"] = "".join(_CAPTION.findall(own))
    context["outline"] = outline(context.get("body", ""))
    context["words"], context["say"] = words(app.config).table(_WORDS), words(app.config).say


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("html-page-context", _add_context, priority=990)
