"""Leads links to the pages that an edition omits to the full book, or makes them plain words."""

import posixpath
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging

from lecnotes.links import FULL_BOOK, SUFFIXES, Links, name_of, target
from lecnotes.site import translation

logger = logging.getLogger(__name__)


def links(env: BuildEnvironment) -> Links:
    """The links of the edition that is being built."""
    site, full_book = env.config.lecnotes_site, env.config.lecnotes_full_book
    return Links(Path(env.srcdir), env.found_docs, site, full_book)


def _report(app: Sphinx, env: BuildEnvironment) -> None:
    if env.found_docs & FULL_BOOK.files.keys() and FULL_BOOK.files.keys() - env.found_docs:
        plain = "are plain words; set full_book in _config.yml to lead them to the full book"
        address = env.config.lecnotes_full_book
        logger.info("links to omitted pages %s", f"lead to {address}" if address else plain)


class _Name(SphinxTransform):
    """MyST knows a page only by its file. A deleted one may come back with no new reading."""

    default_priority = 860

    def apply(self, **options: Any) -> None:
        for link in self.document.findall(addnodes.pending_xref):
            if link["reftype"] == "myst" and not link["refdomain"]:
                file, anchor = target(link["reftarget"], self.env.docname)
                if file in FULL_BOOK.files.values():
                    link["refdomain"], link["reftarget"] = "doc", name_of(file)
                    link["reftargetid"] = anchor or None


class _LeadAway(SphinxPostTransform):
    default_priority = 8  # before MyST warns of the links that it cannot resolve

    def run(self, **options: Any) -> None:
        edition = links(self.env)
        for link in list(self.document.findall(addnodes.pending_xref)):
            page = self._page(link)
            if page and any(edition.omits(page + suffix) for suffix in SUFFIXES):
                words = link[0].children or [nodes.Text(posixpath.basename(page))]
                if address := edition.in_full_book(page, link.get("reftargetid") or ""):
                    title = translation.words(self.config).say(FULL_BOOK.title)
                    away = {"refuri": address, "reftitle": title}
                    words = [nodes.reference("", "", *words, **away)]
                link.replace_self(words)

    def _page(self, link: addnodes.pending_xref) -> str:
        """The page that a link names, by its file, or with no suffix as in a ``doc`` role."""
        if link["refdomain"] == "doc":
            return link["reftarget"]
        is_label = link["reftarget"].lower() in self.env.domaindata["std"]["anonlabels"]
        if link["reftype"] == "doc" or (link["reftype"] == "myst" and not is_label):
            return target(link["reftarget"], self.env.docname)[0]
        return ""


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("env-updated", _report)
    app.add_transform(_Name)
    app.add_post_transform(_LeadAway)
