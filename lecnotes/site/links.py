"""Makes references into links, and rewrites a page when something that it cites has changed."""

import json
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging

from lecnotes import files
from lecnotes.reference.citations import cited_equations
from lecnotes.site import prose
from lecnotes.site.numbering import facts, figure_label
from lecnotes.site.terms import glossary, is_defined
from lecnotes.site.translation import words

logger = logging.getLogger(__name__)


def _anchors(env: BuildEnvironment, page: str) -> dict[str, str]:
    """The id in the page of each anchor that Markdown may link to."""
    return {slug: anchor for slug, (_, anchor, _) in facts(env, page, "myst_slugs").items()}


class _Link(SphinxPostTransform):
    default_priority = 11  # after MyST has resolved its links, and before terms are marked
    formats = ("html",)

    def run(self, **options: Any) -> None:
        page = self.env.docname
        for text in list(prose.texts(self.document)):
            prose.link(text, self._to_equations(text))
        relative = self.app.builder.get_relative_uri
        pages = {relative(page, other): other for other in self.env.all_docs}
        for link in self.document.findall(nodes.reference):
            address, _, anchor = link.get("refuri", f"#{link.get('refid')}").partition("#")
            if not (target := pages.get(address)):
                continue
            if label := figure_label(self.env, target, anchor):
                unbroken = label.replace(" ", "\N{NO-BREAK SPACE}")
                link.append(nodes.Text(words(self.config).say(" (%1)", unbroken)))
            # The welcome page's links are ways in, and should need only one tap.
            is_known = not anchor or anchor in _anchors(self.env, target).values()
            if is_known and page != self.config.root_doc:
                link["classes"].append("ln-cite")

    def _cited(self, text: nodes.Text) -> list[tuple[int, int, str]]:
        """Any passage may still be in English."""
        spoken = words(self.config)
        own = [] if spoken.is_english else list(cited_equations(text, spoken.say("equation (%1)")))
        return list(cited_equations(text)) or own

    def _to_equations(self, text: nodes.Text) -> list[tuple[int, int, nodes.reference]]:
        links = []
        for start, end, number in self._cited(text):
            if (anchor := f"equation-{number}") in _anchors(self.env, self.env.docname):
                links.append((start, end, nodes.reference(refid=anchor, internal=True)))
            else:
                message = "this page cites equation (%s), but none of its equations has \\tag{%s}"
                logger.warning(message, number, number, location=self.env.docname)
        return links


def _note_cited(app: Sphinx, doctree: nodes.document) -> None:
    links = [link for link in doctree.findall(addnodes.pending_xref) if "reftargetid" in link]
    cited = [(link["reftarget"], link["reftargetid"]) for link in links]
    app.env.metadata[app.env.docname]["cited"] = cited


def _borrowed(env: BuildEnvironment, page: str) -> bytes:
    """All that the written page takes from other pages."""
    home, terms = glossary(env)
    cited = [
        (other in env.all_docs, _anchors(env, other).get(slug), figure_label(env, other, slug))
        for other, slug in facts(env, page, "cited")
    ]
    defined = [is_defined(env, term) for term in terms if page == home]
    return json.dumps([cited, home, repr(terms), defined]).encode()


def _record(app: Sphinx, page: str) -> Path:
    return Path(app.doctreedir, f"{page}.borrowed")


def _keep(app: Sphinx, page: str, template: str, context: Any, doctree: Any) -> None:
    if doctree is not None:
        files.write(_record(app, page), _borrowed(app.env, page))


def _outdated(app: Sphinx, env: BuildEnvironment) -> list[str]:
    written = [page for page in env.all_docs if _record(app, page).exists()]
    return [page for page in written if _record(app, page).read_bytes() != _borrowed(env, page)]


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.add_post_transform(_Link)
    app.connect("doctree-read", _note_cited)
    app.connect("env-get-updated", _outdated, priority=600)  # once the chapters have numbers
    app.connect("html-page-context", _keep)
