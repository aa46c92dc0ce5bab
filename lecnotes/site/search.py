"""The search's index and its page, in place of Sphinx's. scripts/search.js is the reader's end."""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder

from lecnotes import files
from lecnotes.figures.assets import bundle
from lecnotes.site.browser_packages import browser_packages
from lecnotes.site.passages import HEADINGS, Passage, read_passages
from lecnotes.site.translation import words

_PAGE = """<h1>{title}</h1>
<form class="ln-search-page" action="search.html" role="search" aria-label="{form}">
<input type="search" name="q" aria-label="{box}" autocomplete="off"></form>
<noscript><p>{unable}</p></noscript>"""


def _entry(page: str, passage: Passage) -> list[str]:
    """A passage's kind, id, name, text and bold words, as scripts/finder.js reads them."""
    name, _, rest = passage.text.partition("\n")
    if passage.tag in HEADINGS:
        return ["heading", passage.id, passage.text, "", ""]
    if PurePosixPath(page).name == "glossary" and passage.bold and rest:
        return ["term", passage.id, name.strip(), rest.strip(), ""]
    if passage.tag == "dt" and (signature := re.search(r"([\w.]+)(?:[(:]| =|$)", passage.text)):
        return ["name", passage.id, signature[1], passage.text, ""]
    return ["text", passage.id, "", passage.text, passage.bold.strip()]


def _record(app: Sphinx, page: str) -> Path:
    return Path(app.doctreedir, "search", f"{page}.json")


def _read_page(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Keep a page's passages whenever it is written, so that they always agree with it."""
    if tree is not None:
        context["body"], passages = read_passages(context["body"])
        hidden = {"no-search", "nosearch"} & set(app.env.metadata[page])
        entries = [] if hidden else [_entry(page, passage) for passage in passages]
        files.write(_record(app, page), json.dumps(entries).encode())


def _write_index(app: Sphinx, error: Exception | None) -> None:
    """One script with the library and the text, since a page on disk can load but not fetch."""
    if error or app.builder.format != "html":
        return
    pages = {
        app.builder.get_target_uri(page): json.loads(_record(app, page).read_bytes())
        for page in sorted(app.env.found_docs)
        if _record(app, page).exists()
    }
    library = (browser_packages() / "minisearch" / "index.js").read_text("utf-8")
    library = re.sub(r"(?ms)^ */\*\*.*?\*/\n|^//# sourceMappingURL\S*", "", library)
    finder = bundle(Path(__file__).with_name("scripts") / "finder.js")
    text = json.dumps(pages, ensure_ascii=False, separators=(",", ":"))
    script = f"{library}\nglobalThis.lecnotesFinder = {finder}.finder(MiniSearch, {text});\n"
    files.write(Path(app.outdir, "_static", "lecnotes", "search.js"), script.encode())


def _retire_sphinx_search(app: Sphinx) -> None:
    if isinstance(app.builder, StandaloneHTMLBuilder):
        app.builder.search = False
        Path(app.outdir, app.builder.searchindex_filename).unlink(missing_ok=True)


def _add_page(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    spoken = words(app.config)
    said = {
        "title": spoken.say("Search"),
        "form": spoken.say("This page's search"),
        "box": spoken.say("Words to find"),
        "unable": spoken.say("The search needs JavaScript."),
    }
    said = {name: html.escape(text) for name, text in said.items()}
    yield "search", {"title": said["title"], "body": _PAGE.format(**said)}, "page.html"


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("builder-inited", _retire_sphinx_search)
    app.connect("html-collect-pages", _add_page)
    app.connect("html-page-context", _read_page, priority=950)
    app.connect("build-finished", _write_index)
