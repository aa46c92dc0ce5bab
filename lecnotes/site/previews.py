"""Writes beside each page a script with a preview of each place in it that a link may lead to.

A page opened from disk can load a script, but cannot fetch. scripts/previews.js shows them.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment

from lecnotes import files
from lecnotes.site.numbering import FIGURE, section_number
from lecnotes.site.translation import words


def _file(app: Sphinx, page: str) -> Path:
    return Path(app.outdir, f"{page}.previews.js")


def _with_its_formula(paragraph: nodes.Element | None) -> list[nodes.Element]:
    """A sentence may run on into a displayed formula."""
    if paragraph is None:
        return []
    after = paragraph.next_node(descend=False, siblings=True)
    return [paragraph, after] if isinstance(after, nodes.math_block) else [paragraph]


def _previews(
    builder: StandaloneHTMLBuilder, page: str, doctree: nodes.document
) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each id, with a heading and a body in HTML. The page itself has the empty id."""

    def markup(parts: Iterable[nodes.Node]) -> str:
        copy = nodes.inline("", "", *(part.deepcopy() for part in parts))
        whole = builder.render_partial(nodes.container("", copy))["fragment"].strip()
        return whole.partition("<span>")[2].rpartition("</span>")[0]

    for k, section in enumerate(doctree.findall(nodes.section)):
        title = section.next_node(nodes.title)
        number = section_number(builder.env, page, section["ids"][0] if k else "")
        heading = f"{number} {markup(title.children if title else [])}".strip()
        body = markup(_with_its_formula(section.next_node(nodes.paragraph)))
        yield section["ids"][0], (heading, body)
        if not k:
            yield "", (heading, body)
    for node in doctree.findall(nodes.Element):
        if isinstance(node, nodes.raw):
            yield from ((f["id"], ("", f["caption"])) for f in FIGURE.finditer(node.astext()))
        for anchor in node["ids"]:
            if isinstance(node, nodes.math_block):
                name = words(builder.config).say("Equation (%1)", anchor.removeprefix("equation-"))
                yield anchor, (name, markup([node]))
            elif isinstance(node, nodes.strong):
                yield anchor, ("", markup(_with_its_formula(node.parent)))
            elif "ln-entry" in node["classes"]:
                yield anchor, ("", markup([node]))


def _write(app: Sphinx, page: str, template: str, context: Any, doctree: Any) -> None:
    if doctree is not None and isinstance(app.builder, StandaloneHTMLBuilder):
        previews = json.dumps(dict(_previews(app.builder, page, doctree)))
        files.write(_file(app, page), f"document.currentScript.previews = {previews};\n".encode())


def _drop_removed(
    app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]
) -> list[str]:
    for page in removed:
        _file(app, page).unlink(missing_ok=True)
    return []


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("html-page-context", _write)
    app.connect("env-get-outdated", _drop_removed, priority=600)
