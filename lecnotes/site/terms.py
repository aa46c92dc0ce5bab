"""Joins the glossary to the chapters: an entry leads to its definition, and a use to its entry."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform

from lecnotes.reference.glossary import Term, any_of, is_glossary, terms
from lecnotes.site import prose
from lecnotes.site.numbering import add_anchor, facts
from lecnotes.site.translation import english


def glossary(env: BuildEnvironment) -> tuple[str, list[Term]]:
    """The book's glossary, if it has one, and its terms."""
    page = next((page for page in sorted(env.all_docs) if facts(env, page, "terms")), "")
    return page, list(facts(env, page, "terms"))


def is_defined(env: BuildEnvironment, term: Term) -> bool:
    """Whether the chapter that the glossary names sets the term in bold."""
    return term.is_among(facts(env, term.page, "bold"))


def _entries(document: nodes.document, known: list[Term]) -> Iterator[tuple[Term, nodes.Element]]:
    by_name = {term.name: term for term in known}
    for bold in document.findall(nodes.strong):
        if term := by_name.pop(english(bold).replace("’", "'"), None):
            yield replace(term, translation=bold.astext() * ("english" in bold)), bold.parent


def _ancestors(node: nodes.Node) -> list[nodes.Element]:
    return [*_ancestors(node.parent), node.parent] if node.parent is not None else []


class _Note(SphinxTransform):
    default_priority = 871

    def apply(self, **options: Any) -> None:
        page = self.env.docname
        notes, path = self.env.metadata[page], Path(self.env.doc2path(page))
        notes["bold"] = list(map(english, self.document.findall(nodes.strong)))
        if is_glossary(page) and path.suffix == ".md":
            notes["terms"] = []  # those of the file's entries that this edition has kept
            for term, entry in _entries(self.document, terms(page, path.read_text("utf-8-sig"))):
                notes["terms"].append(term)
                entry["ids"].append(term.anchor)
                entry["classes"].append("ln-entry")
                add_anchor(self.document, term.anchor, term.translated_words or term.words)


class _Join(SphinxPostTransform):
    default_priority = 12  # after MyST has resolved its links
    formats = ("html",)

    def run(self, **options: Any) -> None:
        page, (home, known) = self.env.docname, glossary(self.env)
        is_notebook = Path(self.env.doc2path(page)).suffix == ".ipynb"
        if page == home:
            self._lead_to_definitions(known)
        elif known and is_notebook and page != self.config.root_doc:
            self._name_definitions([term for term in known if term.page == page])
            self._mark_uses(known, self._address(home))

    def _address(self, page: str) -> str:
        return self.app.builder.get_relative_uri(self.env.docname, page)

    def _lead_to_definitions(self, known: list[Term]) -> None:
        for term, entry in _entries(self.document, known):
            for link in entry.findall(nodes.reference):
                if is_defined(self.env, term) and link.get("refuri") == self._address(term.page):
                    link["refuri"] += f"#{term.anchor}"

    def _name_definitions(self, own: list[Term]) -> None:
        for bold in self.document.findall(nodes.strong):
            for term in [term for term in own if term.is_among([english(bold)])]:
                bold["ids"].append(term.anchor)
                own.remove(term)

    def _mark_uses(self, known: list[Term], address: str) -> None:
        """Mark each term once in a section, unless the word may have another sense there."""
        known = sorted(known, key=lambda term: -len(term.translated_words or term.words))
        pattern = any_of(known)

        def uses(text: str) -> list[tuple[re.Match[str], Term]]:
            return [(use, known[(use.lastindex or 0) - 1]) for use in pattern.finditer(text)]

        subject = {term for _, term in uses(self.env.titles[self.env.docname].astext())}
        unsure = {term for term in known if term.everyday or term.has_rival_senses}
        seen = set()
        for text in list(prose.texts(self.document)):
            around, marks = _ancestors(text), []
            section = [node for node in around if isinstance(node, nodes.section)][:2][-1:]
            # A prediction's options are controls, and a source's title is not the book's prose.
            if any(isinstance(n, nodes.block_quote) or "sources" in n["ids"] for n in around):
                continue
            for use, term in uses(text):
                if term.anchor in text.parent["ids"] and not term.has_rival_senses:
                    unsure.discard(term)
                if term in unsure or term in subject or (term, *section) in seen:
                    continue
                seen.add((term, *section))
                if not any(isinstance(node, nodes.strong) for node in around):
                    target = f"{address}#{term.anchor}"
                    mark = nodes.reference(refuri=target, internal=True, classes=["ln-term"])
                    marks.append((*use.span(), mark))
            prose.link(text, marks)


def _spare_the_keyboard(app: Sphinx, page: str, template: str, context: Any, _: Any) -> None:
    """Terms are too many to be tab stops, and docutils has no way to say so."""
    if "body" in context:
        context["body"] = context["body"].replace(
            '<a class="ln-term ', '<a tabindex="-1" class="ln-term '
        )


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.add_transform(_Note)
    app.add_post_transform(_Join)
    app.connect("html-page-context", _spare_the_keyboard)
