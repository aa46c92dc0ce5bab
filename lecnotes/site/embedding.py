"""A page for each figure alone, at ``embed/CHAPTER/NAME.html``, for a course page's iframe."""

import html
import posixpath
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from lecnotes import files
from lecnotes.figures.assets import bundle
from lecnotes.site.numbering import FIGURE
from lecnotes.site.page_python import SCRIPTS
from lecnotes.site.plotly_choice import plotly_link
from lecnotes.site.theme.speaking import WORDS_SCRIPT, home, html_language
from lecnotes.site.translation import words

_PAGE = """<!DOCTYPE html>
<html lang="{language}" class="ln-embed" data-theme="light"
 data-content_root="{root}" data-home="{home}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>{title}</title>
<link rel="icon" href="{root}_static/lecnotes/icon.png">
<link rel="stylesheet" href="{root}_static/lecnotes/site.css">
{words}{plotly}
<script defer src="{root}_static/lecnotes/player.js"></script>
<script defer src="{root}_static/lecnotes/embed.js"></script>
</head>
<body>
<main class="ln-room">{figure}</figure></main>
<footer><a href="{chapter}" target="_blank" rel="noopener">{source}</a></footer>
</body>
</html>
"""


def _text(markup: str) -> str:
    return re.sub(r"<[^>]*>", "", markup)


def _add_script(app: Sphinx) -> None:
    if app.builder.format == "html":
        script = bundle(SCRIPTS / "embed.js")
        files.write(Path(app.outdir, "_static/lecnotes/embed.js"), f"{script};\n".encode())


def _write_pages(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    folder = f"embed/{page}"
    root = posixpath.relpath(".", folder) + "/"
    source = f"{_text(context.get('title', ''))} · {html.escape(app.config.html_title)}"
    script = f'<script defer src="{root}{WORDS_SCRIPT}"></script>'
    spoken, pages = words(app.config), {}
    for figure in FIGURE.finditer(context.get("body", "")):
        anchor = html.unescape(figure["id"])
        pages[f"{anchor.removeprefix('figure-')}.html"] = _PAGE.format(
            language=html_language(app.config),
            title=spoken.say("A figure from %1", source),
            home=root + home(app.config),
            words="" if spoken.is_english else script,
            root=root,
            plotly=plotly_link(figure[0], root + home(app.config)),
            figure=figure[0],
            chapter=f"{root}{app.builder.get_target_uri(page)}#{quote(anchor)}",
            source=source,
        )
    for old in Path(app.outdir, folder).glob("*.html"):
        if old.name not in pages:
            old.unlink()
    for name, text in pages.items():
        files.write(Path(app.outdir, folder, name), text.encode())
    if pages:
        address = context["content_root"] + quote(folder)
        link = f'<meta id="ln-embeds" name="lecnotes-embeds" content="{address}/">'
        context["metatags"] = context.get("metatags", "") + link


def _drop_removed(
    app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]
) -> list[str]:
    for page in removed:
        for old in Path(app.outdir, "embed", page).glob("*.html"):
            old.unlink()
    return []


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("builder-inited", _add_script)
    app.connect("html-page-context", _write_pages)
    app.connect("env-get-outdated", _drop_removed)
