"""What a notebook's cells become on the page: the argument, with its code folded behind it."""

import html
import json
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from lecnotes.notebooks import Cell, hides_code, source, tags
from lecnotes.reference.words import Words
from lecnotes.site.folds import blocks_by_cell, closing, fold_runs, fold_set_up, opening, raw
from lecnotes.site.labels import label
from lecnotes.site.statements import Notes, Part, is_figure, parts_of_folded, parts_of_visible
from lecnotes.site.translation import words
from lecnotes.teaching.notices import LOOKS

# An exercise is set by practice.py, and the other tags are Jupyter Book's own ways to hide things.
_LEFT_ALONE = {"exercise", "hide-cell", "hide-output"} | {
    f"remove{dash}{what}" for dash in "-_" for what in ("input", "output")
}


def _code(text: str) -> nodes.literal_block:
    return nodes.literal_block(text, text, language="ipython3")


def _box(kind: str, *children: nodes.Node) -> nodes.container:
    return nodes.container("", *children, classes=[kind], is_div=True)


def _fold(kind: str, summary: str, code: str) -> list[nodes.Node]:
    return [opening(kind, summary), _code(code), closing()] if code else []


def _verdict(notes: Notes, code: str, spoken: Words) -> list[nodes.Node]:
    """One line, from which the numbers and the test open."""
    verdict, headline, *details = map(html.escape, notes["notice"])
    said = {"passed": spoken.say("passed"), "failed": spoken.say("failed")}.get(verdict)
    said = html.escape(said or spoken.say("unsolved"))
    mark = f'<span class="ln-sign" role="img" aria-label="{said}">{LOOKS[verdict][0]}</span>'
    name = f' id="{html.escape(notes["anchor"])}"' if notes["anchor"] else ""
    small = "".join(f"<p>{line}</p>" for line in details if line)
    if not small and not code:
        return [
            raw(f'<div class="ln-claim" data-verdict="{verdict}"><p>{mark}{headline}</p></div>')
        ]
    start = opening("ln-claim", mark + headline, f'{name} data-verdict="{verdict}"')
    return [start, raw(small), *([_code(code)] if code else []), closing()]


def _output(node: nodes.Node, notes: Notes, code: str, spoken: Words) -> list[nodes.Node]:
    if "notice" in notes:
        return _verdict(notes, code, spoken)
    if is_figure(notes):  # scripts/figures.js moves the fold into the figure
        return [_box("ln-drawn", node, *_fold("ln-code", html.escape(spoken.say("Code")), code))]
    if "listing" in notes:
        origin = raw(f'<p class="ln-origin">{html.escape(notes["origin"])}</p>')
        node = _box("ln-listing", origin, _code(notes["listing"].rstrip()))
    hint = html.escape(spoken.say("The code behind this"))
    sign = f'<span role="img" aria-label="{hint}" title="{hint}"></span>'
    return [_box("ln-computed", node, *_fold("ln-aside", sign, code)) if code else node]


def _outputs(cell: Cell, box: nodes.Element) -> list[tuple[nodes.Element, Notes]]:
    """Each output as myst-nb set it, with our notes on it. Printed text has none."""
    rich = (output for output in cell["outputs"] if output.get("data"))
    notes = (output.get("metadata", {}).get("lecnotes", {}) for output in rich)
    made = [node for row in box.children[1:] for node in row.children]
    return [
        (node, next(notes) if any(node.findall(_is_bundle)) else {})
        for node in made
        if isinstance(node, nodes.Element)
    ]


def _is_bundle(node: nodes.Node) -> bool:
    return isinstance(node, nodes.container) and node.get("nb_element") == "mime_bundle"


def _set_code_cells(cells: list[Cell], boxes: dict[int, nodes.Element], spoken: Words) -> None:
    # Folded code with no output waits for a figure or a claim, but not one in another fold.
    waiting: dict[frozenset[str], list[int]] = {}
    for k, box in boxes.items():
        cell, region = cells[k], frozenset({"solution", "optional"} & set(tags(cells[k])))
        waiting = {r: ks for r, ks in waiting.items() if not r or _same_run(cells, ks[-1], k, r)}
        outputs = _outputs(cell, box)
        box.attributes.pop("hide_mode", None)
        box.children = []
        if hides_code(cell) and not outputs:
            box += _fold("ln-helper", html.escape(label(source(cell), spoken)), source(cell))
            waiting.setdefault(region, []).append(k)
            continue
        split = parts_of_folded if hides_code(cell) else parts_of_visible
        for part in split(source(cell), [notes for _, notes in outputs]):
            if part.output is None:
                box += _box("cell_input", _code(part.code))
                continue
            node, notes = outputs[part.output]
            helpers = waiting.pop(region, []) if is_figure(notes) or "claim" in notes else []
            for helper in helpers:
                boxes[helper].children = []
            box += _output(node, notes, _with_helpers(part, [cells[h] for h in helpers]), spoken)


def _same_run(cells: list[Cell], first: int, last: int, region: frozenset[str]) -> bool:
    return all(region <= set(tags(cell)) for cell in cells[first : last + 1])


def _with_helpers(part: Part, helpers: list[Cell]) -> str:
    return "\n\n\n".join([*(source(cell).strip("\n") for cell in helpers), part.code]).rstrip()


def _keep_cells(app: Sphinx, page: str, text: list[str]) -> None:
    if Path(app.env.doc2path(page)).suffix == ".ipynb":
        app.env.temp_data["lecnotes_cells"] = json.loads(text[0])["cells"]


def _set_cells(app: Sphinx, doctree: nodes.document) -> None:
    cells = app.env.temp_data.get("lecnotes_cells")
    if not cells:
        return
    blocks, spoken = blocks_by_cell(doctree), words(app.config)
    gathered = fold_set_up(cells, blocks, spoken)
    boxes = {
        block["cell_index"]: block
        for k, row in blocks.items()
        for block in row
        if block.get("nb_element") == "cell_code"
        and k not in gathered
        and not _LEFT_ALONE & set(tags(cells[k]))
    }
    _set_code_cells(cells, boxes, spoken)
    fold_runs(doctree, cells, blocks, spoken)


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("source-read", _keep_cells, priority=480)  # with outputs, and still in English
    app.connect("doctree-read", _set_cells, priority=300)
