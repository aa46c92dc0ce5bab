"""The ids and numbers of sections, figures and equations."""

import html
import json
import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform

from lecnotes.reference.citations import TAG, figure_id
from lecnotes.site.translation import words

_UNNAMED = re.compile(r'(<figure class="ln-figure")(?=.*?"application/json">(.*?)</script>)', re.S)
FIGURE = re.compile(
    r'<figure class="ln-figure" id="(?P<id>[^"]*)".*?'
    r"<figcaption[^>]*>(?P<caption>.*?)</figcaption>",
    re.S,
)


def facts(env: BuildEnvironment, page: str, name: str) -> Any:
    """What was noted under ``name`` when ``page`` was read, if the book has that page."""
    return env.metadata.get(page, {}).get(name, {})


def add_anchor(document: nodes.document, anchor: str, label: str) -> None:
    """Let Markdown link to ``anchor`` as to a heading. A link with no words gets ``label``."""
    env, slugs = document.settings.env, vars(document).setdefault("myst_slugs", {})
    slugs.setdefault(anchor, (0, anchor, label))
    env.metadata[env.docname]["myst_slugs"] = slugs


def section_number(env: BuildEnvironment, page: str, anchor: str = "") -> str:
    """Such as "10.2", or "10" for the page itself, or nothing outside a numbered part."""
    numbers = env.toc_secnumbers.get(page, {}).get(anchor and f"#{anchor}")
    return ".".join(map(str, numbers or ()))


def figure_label(env: BuildEnvironment, page: str, anchor: str) -> str:
    """Such as "Figure 10.3", or nothing if ``anchor`` is not a figure's."""
    count = facts(env, page, "figures").get(anchor)
    number = f"{section_number(env, page)}.{count}".lstrip(".")
    return words(env.config).say("Figure %1", number) if count else ""


def _rewrite(document: nodes.document, pattern: re.Pattern[str], new: Any) -> None:
    for raw in document.findall(nodes.raw):
        text, changes = pattern.subn(new, raw.astext())
        if changes:
            raw[:] = [nodes.Text(text)]


class _Name(SphinxTransform):
    default_priority = 870  # before MyST looks for the targets of links

    def apply(self, **options: Any) -> None:
        for toctree in self.document.findall(addnodes.toctree):
            if toctree.get("numbered"):
                toctree["numbered"] = 2  # a third level would number each exercise twice
        self._name_sections()
        self._name_equations()
        self._name_figures()

    def _name_sections(self) -> None:
        """Markdown's name for a heading may differ from Sphinx's, and a download links by it."""
        ids = self.document.ids
        for slug, (_, anchor, _) in getattr(self.document, "myst_slugs", {}).items():
            if slug and slug not in ids and anchor in ids:
                ids[anchor]["ids"].append(slug)
                ids[slug] = ids[anchor]

    def _name_equations(self) -> None:
        taken = set()
        for block in self.document.findall(nodes.math_block):
            for number in TAG.findall(block.astext()):
                if (anchor := f"equation-{number}") in taken:
                    self.document.reporter.warning(f"two equations are ({number})", base_node=block)
                    continue
                taken.add(anchor)
                block["ids"].append(anchor)
                add_anchor(self.document, anchor, words(self.config).say("equation (%1)", number))

    def _name_figures(self) -> None:
        figures: dict[str, int] = {}

        def named(opening: re.Match[str]) -> str:
            anchor = figure_id(json.loads(opening[2])["name"], {*figures, *self.document.ids})
            figures[anchor] = len(figures) + 1
            add_anchor(self.document, anchor, words(self.config).say("the figure"))
            return f'{opening[1]} id="{html.escape(anchor)}"'

        _rewrite(self.document, _UNNAMED, named)
        self.env.metadata[self.env.docname]["figures"] = figures


class _NumberFigures(SphinxPostTransform):
    default_priority = 11  # a chapter has its number only once every page has been read
    formats = ("html",)

    def run(self, **options: Any) -> None:
        def numbered(figure: re.Match[str]) -> str:
            label = figure_label(self.env, self.env.docname, figure["id"])
            lead = figure.string[figure.start() : figure.start("caption")]
            return f'{lead}<span class="ln-number">{label}</span> {figure["caption"]}</figcaption>'

        _rewrite(self.document, FIGURE, numbered)


def _configure(app: Sphinx, config: Config) -> None:
    config.html_secnumber_suffix = " "


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("config-inited", _configure)
    app.add_transform(_Name)
    app.add_post_transform(_NumberFigures)
