"""Folds that hold whole cells: solutions, digressions, and a chapter's imports and settings."""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from docutils import nodes

from lecnotes.notebooks import Cell, hides_code, source, tags
from lecnotes.reference.words import Words

Blocks = dict[int, list[nodes.Element]]


def raw(markup: str) -> nodes.raw:
    """Mark-up that goes into the page as it is."""
    return nodes.raw("", markup, format="html")


def opening(kind: str, summary: str, attributes: str = "") -> nodes.raw:
    """The start of a fold, which ``closing`` ends. The ``summary`` is mark-up."""
    return raw(f'<details class="{kind}"{attributes}><summary>{summary}</summary>')


def closing() -> nodes.raw:
    """The end of a fold."""
    return raw("</details>")


def blocks_by_cell(doctree: nodes.document) -> Blocks:
    """What each cell became. myst-nb numbers the lines of cell k from 10,000 (k + 1)."""
    found: Blocks = {}
    number = 0

    def visit(parent: nodes.Element) -> None:
        nonlocal number
        for child in parent.children:
            if isinstance(child, nodes.Element):
                number = max(number, (child.line or 0) // 10_000 - 1)
                if isinstance(child, nodes.section):
                    visit(child)
                else:
                    found.setdefault(number, []).append(child)

    visit(doctree)
    return found


def _runs(cells: list[Cell], tag: str, blocks: Blocks) -> Iterator[list[nodes.Element]]:
    for tagged, run in groupby(range(len(cells)), lambda k: tag in tags(cells[k])):
        if tagged:
            yield [block for k in run for block in blocks.get(k, [])]


def _stretches(parent: nodes.Element, run: list[nodes.Element]) -> Iterator[list[nodes.Element]]:
    """The run as rows of siblings. Its outermost headings stay in sight, each above a row."""

    def within(node: nodes.Node) -> bool:
        if isinstance(node, nodes.section):
            return parent[0] in run and all(map(within, node.children))
        return node in run

    body = [c for c in parent.children if isinstance(c, nodes.Element)]
    for inside, row in groupby((c for c in body if not isinstance(c, nodes.title)), within):
        if inside:
            yield list(row)
        else:
            for section in (child for child in row if isinstance(child, nodes.section)):
                yield from _stretches(section, run)


def _wrap(row: list[nodes.Element], kind: str, summary: str) -> None:
    # The ends are the row's siblings, since Sphinx does not look for sections in a container.
    parent = row[0].parent
    parent.insert(parent.index(row[0]), opening(kind, summary))
    parent.insert(parent.index(row[-1]) + 1, closing())


def _either(closed: str, opened: str) -> str:
    closed, opened = html.escape(closed), html.escape(opened)
    return f'<span class="ln-if-closed">{closed}</span><span class="ln-if-open">{opened}</span>'


def fold_runs(doctree: nodes.document, cells: list[Cell], blocks: Blocks, words: Words) -> None:
    """Fold each run of cells that are tagged ``optional``, or ``solution``."""
    summaries = {
        "optional": _either(words.say("Read this section"), words.say("Hide this section")),
        "solution": _either(words.say("Show the solution"), words.say("Hide the solution")),
    }
    rows = [
        (row, tag)
        for tag in summaries
        for run in _runs(cells, tag, blocks)
        for row in _stretches(doctree, run)
    ]
    for row, tag in rows:
        _wrap(row, f"ln-{tag}", summaries[tag])


def _is_setting(cell: Cell) -> bool:
    return "settings" in tags(cell) and not cell.get("outputs")


def _is_imports(cell: Cell) -> bool:
    imports = re.match(r"(?:\s*#.*\n)*\s*(?:import|from) ", source(cell))
    return bool(imports) and hides_code(cell) and not cell["outputs"]


def _set_up_label(words: Words, has_imports: bool, has_settings: bool, names: list[str]) -> str:
    if not has_settings:
        return words.say("Imports")
    kinds = words.say("Imports and settings") if has_imports else words.say("Settings")
    return words.say("%1: %2", kinds, words.say(", ").join(names)) if names else kinds


def fold_set_up(cells: list[Cell], blocks: Blocks, words: Words) -> list[int]:
    """Gather the imports, the settings and the words about them in one fold, and name its cells."""
    main = [k for k in blocks if not {"solution", "optional", "exercise"} & set(tags(cells[k]))]
    settings = [k for k in main if _is_setting(cells[k])]
    prose = [
        k - 1
        for k in settings
        if k - 1 in main and re.fullmatch(r"\*\*Try changing(?:.\n?)*", source(cells[k - 1]))
    ]
    imports = [k for k in main if _is_imports(cells[k])]
    gathered = [*sorted(prose + settings), *imports]
    if not gathered:
        return []
    first = blocks[min(gathered)][0]
    parent, place = first.parent, first.parent.index(first)
    row = [block for k in gathered for block in blocks[k]]
    for block in row:
        block.parent.remove(block)
        block.attributes.pop("hide_mode", None)
    parent[place:place] = row
    names = [n for k in settings for n in re.findall(r"(?m)^(\w+) *[=:]", source(cells[k]))]
    _wrap(row, "ln-set-up", html.escape(_set_up_label(words, bool(imports), bool(settings), names)))
    return gathered
