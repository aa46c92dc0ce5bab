"""A deck for each chapter, at ``slides/PAGE.html``. scripts/deck.js runs it, with reveal.js."""

import html
import posixpath
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from lecnotes import files
from lecnotes.figures.assets import bundle
from lecnotes.site.browser_packages import browser_packages
from lecnotes.site.folds import raw
from lecnotes.site.numbering import section_number
from lecnotes.site.page_python import SCRIPTS
from lecnotes.site.plotly_choice import plotly_link
from lecnotes.site.slides import blocks
from lecnotes.site.slides.choosing import Slide, choose
from lecnotes.site.theme.speaking import home

FOLDER = "slides"

_ADDRESS = re.compile(r'(<(?:a|img|link|script|video|iframe)\b[^<>]*?\s(?:href|src)=")([^"]*)')
_MATHML = re.compile(r"<math\b.*</math>", re.S)

logger = logging.getLogger(__name__)


def _is_chapter(env: BuildEnvironment, page: str) -> bool:
    path = Path(env.doc2path(page, False))
    is_reference = path.parent.name == "reference" or page == env.config.root_doc
    return path.suffix == ".ipynb" and not is_reference


def _mark(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    if _is_chapter(app.env, page) and (cells := app.env.temp_data.get("lecnotes_cells")):
        try:
            blocks.mark(doctree, cells)
        except ValueError as error:
            logger.warning("%s", error, location=page)


def _copy(node: nodes.Node, is_note: bool = False) -> nodes.Node:
    """A copy without the page's ids and glossary links.

    The speaker's window has none of our styles, so a note's formulas are left to the browser.
    """
    copy = node.deepcopy()
    for inner in list(copy.findall(nodes.Element)):
        if is_note or not isinstance(inner, nodes.math_block):
            inner["ids"] = []
        if is_note and (mathml := _MATHML.search(inner.get("html", ""))):
            inner["html"], inner["number"] = mathml[0], None
        if "ln-term" in inner["classes"] and inner.parent:
            inner.parent.replace(inner, inner.children)
    return copy


def _set(env: BuildEnvironment, page: str, slide: Slide) -> list[nodes.Node]:
    section = slide.section
    is_top = isinstance(section.parent, nodes.document)
    number = section_number(env, page, "" if is_top else section["ids"][0])
    return [
        raw(f'<section data-kind="{slide.kind}"><h2>'),
        raw(f'<span class="section-number">{number} </span>' if number else ""),
        *map(_copy, section[0].children),
        raw('</h2><div class="ln-body">'),
        *map(_copy, slide.body),
        raw('</div><aside class="notes">'),
        *(_copy(note, is_note=True) for note in slide.notes),
        raw("</aside></section>\n"),
    ]


def _moved(markup: str, chapter: str) -> str:
    """Mark-up that was written for a chapter's page, for a page from which that is ``chapter``."""

    def move(found: re.Match[str]) -> str:
        address = urlsplit(found[2])
        if address.scheme or found[2].startswith("/"):
            return found[0]
        path = posixpath.normpath(posixpath.join(chapter, "..", address.path))
        return found[1] + address._replace(path=path if address.path else chapter).geturl()

    return _ADDRESS.sub(move, markup)


def _file(app: Sphinx, page: str) -> Path:
    return Path(app.outdir, FOLDER, f"{page}.html")


def _write(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    builder, env = app.builder, app.env
    if not (doctree and isinstance(builder, StandaloneHTMLBuilder) and _is_chapter(env, page)):
        return
    if f"{FOLDER}/{page}" in env.found_docs:
        logger.warning(
            "the page %s/%s is where this chapter's slides belong", FOLDER, page, location=page
        )
        return
    parts = [part for slide in choose(doctree) for part in _set(env, page, slide)]
    whole = builder.render_partial(nodes.container("", *parts))["fragment"]
    slides = whole.partition(">")[2].rpartition("</div>")[0]
    own = {
        "deck": slides,
        "plotly": plotly_link(slides, context["home"]),
        "reveal": f"{home(app.config)}_static/lecnotes/vendor/{browser_packages().name}/reveal",
    }
    chapter = "../" * (page.count("/") + 1) + html.escape(builder.get_target_uri(page))
    markup = _moved(builder.templates.render("slides.html", context | own), chapter)
    files.write(_file(app, page), markup.encode())
    context["slides"] = f"{context['content_root']}{FOLDER}/{quote(page)}.html"


def _add_assets(app: Sphinx) -> None:
    if app.builder.format == "html":
        static = Path(app.outdir, "_static", "lecnotes")
        files.write(static / "deck.js", f"{bundle(SCRIPTS / 'deck.js')};\n".encode())
        files.write(static / "deck.css", Path(__file__).with_name("deck.css").read_bytes())


def _drop_removed(
    app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]
) -> list[str]:
    for page in removed:
        if f"{FOLDER}/{page}" not in env.found_docs:
            _file(app, page).unlink(missing_ok=True)
    return []


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("builder-inited", _add_assets)
    app.connect("doctree-read", _mark, priority=250)  # before cells.py moves and folds the blocks
    app.connect("html-page-context", _write, priority=995)  # with the theme's words and styles
    app.connect("env-get-outdated", _drop_removed)
