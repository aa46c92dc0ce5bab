"""With each suggested setting, a chapter runs to its end and keeps its data on the axes.

A trace that is cut on purpose has ``meta="cut"``, and its figure's note or caption says so.
"""

import os
import re
from collections import defaultdict
from pathlib import Path

import nbformat
import numpy as np
import pytest
from IPython.display import display
from nbclient import NotebookClient

from lecnotes import mode, notebooks, solutions
from lecnotes.figures import bars, figure, points
from lecnotes.figures.grid import Grid
from lecnotes.figures.packing import pack
from lecnotes.figures.plots import as_array

ROOT = Path(__file__).parents[2]
SETTING = re.compile(r"(?m)^(\w+) = .*  # .*try (.+)$")
STRAY_MARKERS = 0.05


def suggestions():
    for path in sorted(ROOT.glob("book/[!.]*/*.ipynb")):
        for cell in notebooks.read(path)["cells"]:
            if "settings" in notebooks.tags(cell):
                for name, value in SETTING.findall(notebooks.source(cell)):
                    yield pytest.param(path, name, value, id=f"{path.stem}-{name}")


def outside(values, trace, letter, layout):
    """Which values lie beyond the fixed limits, if any, of the trace's x or y axis."""
    axis = layout.get(f"{letter}axis{trace.get(f'{letter}axis', letter)[1:]}", {})
    values = as_array(values)
    if "range" not in axis or values.dtype.kind not in "biuf":
        return np.zeros(len(values), bool)
    low, high = sorted(axis["range"])
    if axis.get("type") == "log":
        values = np.log10(np.where(values > 0, values, np.nan))
    rounding = 1e-6 * (high - low)
    return (values < low - rounding) | (values > high + rounding)


def off_the_axes(panel):
    """A line for each trace with a bar's top, or more than a few markers, out of sight."""
    layout, stacks = panel["layout"], defaultdict(float)
    for index, trace in enumerate(panel["data"]):
        if trace.get("type") == "bar":
            across, along = "yx" if trace.get("orientation") == "h" else "xy"
            tops = as_array(trace[along]) + as_array(trace.get("base", 0.0))
            if layout.get("barmode") in ("stack", "relative"):
                for i, place in enumerate(as_array(trace[across]).tolist()):
                    stack = place, layout["barmode"] == "relative" and tops[i] < 0
                    tops[i] = stacks[stack] = stacks[stack] + tops[i]
            lost, allowed, kind = outside(tops, trace, along, layout), 0, "bars"
        elif "markers" in trace.get("mode", ""):
            lost = outside(trace["x"], trace, "x", layout) | outside(trace["y"], trace, "y", layout)
            allowed, kind = STRAY_MARKERS * len(lost), "markers"
        else:
            continue
        if lost.sum() > allowed and trace.get("meta") != "cut":
            yield f"{lost.sum()} of {len(lost)} {kind} of trace {trace.get('name') or index!r}"


def draw_a_few(grid):
    """Stands in for ``Grid.precompute``: the start, then both ends of each control."""
    start = grid.at(grid.start)
    for i, control in enumerate(grid.controls.values()):
        for end in (0, len(control.values) - 1):
            grid.at((*grid.start[:i], end, *grid.start[i + 1 :]))
    for number, panel in enumerate(start, 1):
        for fault in off_the_axes(panel):
            where = f"{getattr(grid.draw, '__name__', 'figure')}, panel {number}"
            display(fault, metadata={"off_the_axes": f"{where}: {fault} are off the axes"})
    return pack([start]), []


def faults(path, name, value):
    """The tracebacks and the lost data that a reader sees after changing one setting."""
    notebook = solutions.without_solutions(nbformat.read(path, 4))
    cells = [cell for cell in notebook["cells"] if cell.cell_type == "code"]
    (settings,) = [cell for cell in cells if "settings" in notebooks.tags(cell)]
    settings.source = re.sub(rf"(?m)^{name} = .*", lambda _: f"{name} = {value}", settings.source)
    first = f"__import__('runpy').run_path({str(Path(__file__).resolve())!r}, run_name='kernel');"
    cells.insert(0, nbformat.v4.new_code_cell(first))
    strict = ("PYTEST_VERSION", mode.STATIC)
    environment = {key: text for key, text in os.environ.items() if key not in strict}
    client = NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=900, allow_errors=True)
    for cell in client.execute(cwd=path.parent, env=environment).cells:
        for output in cell.outputs:
            if output.output_type == "error":
                yield f"cell {cell.id}: {output.ename}: {output.evalue}"
            elif fault := output.get("metadata", {}).get("off_the_axes"):
                yield f"cell {cell.id}: {fault}"


@pytest.mark.slow
@pytest.mark.parametrize(("path", "name", "value"), list(suggestions()))
def test_a_suggested_setting_runs_and_stays_on_the_axes(path, name, value):
    found = list(faults(path, name, value))
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("traces", "layout", "count"),
    [
        ([bars(["a"], [0.6])] * 2, {}, 0),
        ([bars(["a"], [0.6])] * 2, {"barmode": "stack"}, 1),
        ([bars([2], [0.5], orientation="h")], {}, 1),
        ([bars(["a"], [2], meta="cut")], {}, 0),
        ([points([0.5] * 50, [0.5] * 49 + [2])], {}, 0),
        ([points([0.5] * 40 + [2] * 10, [0.5] * 50)], {}, 1),
        ([points([0.5], [0.5])], {"ylog": True}, 0),
        ([points([0.5], [0.01])], {"ylog": True}, 1),
    ],
)
def test_lost_data_are_noticed(traces, layout, count):
    assert len(list(off_the_axes(figure(*traces, xlim=(0, 1), ylim=(0.1, 1), **layout)))) == count


if __name__ == "kernel":
    Grid.precompute = draw_a_few
