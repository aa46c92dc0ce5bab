"""A chapter as a row of blocks, each with what its cell asks of the slides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from docutils import nodes

from lecnotes.notebooks import Cell, tags
from lecnotes.site.folds import blocks_by_cell

# Jupyter's slide types. A cell with none, or with "-", leaves the choice to the build.
_ROLES = {"slide": "slide", "subslide": "slide", "fragment": "fragment"}
_ROLES |= {"notes": "notes", "skip": "skip", "-": "auto"}
_UNSHOWN_SECTIONS = {"exercises", "sources"}
_CLAIM = re.compile(r'class="ln-claim"[^>]* data-verdict="(\w+)"><(summary|p)>(.*?)</\2>', re.S)


@dataclass
class Block:
    """A paragraph, a formula, a list, an output or the like."""

    node: nodes.Element
    section: nodes.section
    cell: int
    role: str

    @property
    def markup(self) -> str:
        return self.node.astext() if isinstance(self.node, nodes.raw) else ""

    @property
    def claim(self) -> tuple[str, str] | None:
        """Its verdict and its line of HTML, if it is a claim."""
        found = _CLAIM.search(self.markup)
        return (found[1], found[3]) if found else None


def _role(cell: Cell) -> str:
    kind = str(cell["metadata"].get("slideshow", {}).get("slide_type") or "-")
    if kind not in _ROLES:
        raise ValueError(f"a cell's slide type is {kind!r}, and not one of {', '.join(_ROLES)}")
    role, own = _ROLES[kind], set(tags(cell))
    is_aside = role == "auto" and own & {"optional", "exercise", "settings"}
    return "skip" if is_aside or "solution" in own else role


def mark(doctree: nodes.document, cells: list[Cell]) -> None:
    """Note each block's cell and role, which are forgotten by the time that the page is written."""
    for k, row in blocks_by_cell(doctree).items():
        for node in row:
            node["slides"] = (k, _role(cells[k]))


def _unboxed(node: nodes.Element) -> Iterator[nodes.Element]:
    if isinstance(node, nodes.container):
        for child in node.children:
            yield from _unboxed(child) if isinstance(child, nodes.Element) else ()
    elif not isinstance(node, nodes.Invisible | nodes.title | nodes.transition):
        yield node


def _marked(section: nodes.section, is_shown: bool) -> Iterator[Block]:
    is_shown = is_shown and not _UNSHOWN_SECTIONS & set(section["ids"])
    for child in section.children:
        if isinstance(child, nodes.section):
            yield from _marked(child, is_shown)
        elif isinstance(child, nodes.Element) and "slides" in child:
            cell, role = child["slides"]
            if role != "skip" and (is_shown or role != "auto"):
                yield from (Block(node, section, cell, role) for node in _unboxed(child))


def blocks(doctree: nodes.document) -> Iterator[Block]:
    """What a deck may show or say. Of a fold, that is only a claim's one line."""
    depth = 0
    for section in (child for child in doctree.children if isinstance(child, nodes.section)):
        for block in _marked(section, True):
            opened = block.markup.count("<details")
            if not depth and (block.claim or not opened):
                yield block
            depth += opened - block.markup.count("</details>")
