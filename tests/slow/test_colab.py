"""Each chapter by the path that it takes in Colab, with a stand-in for Colab's own module."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from lecnotes import notebooks, solutions

ROOT = Path(__file__).parents[2]
STAND_IN = """
import sys as _sys
from types import ModuleType as _Module, SimpleNamespace as _Namespace

_callbacks = {}
_sys.modules["google.colab"] = _Module("google.colab")
_sys.modules["google.colab"].output = _Namespace(register_callback=_callbacks.__setitem__)
"""


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("book/[!.]*/*.ipynb")), ids=lambda p: p.stem)
def test_a_chapter_runs_and_saves_as_a_small_notebook_with_no_widgets(path, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_VERSION")  # or the kernel would take this for nbval
    notebook = nbformat.reads(notebooks.dumps(solutions.unfolded(notebooks.read(path))), 4)
    first, last = map(nbformat.v4.new_code_cell, [STAND_IN, "print(len(_callbacks))"])
    notebook.cells = [first, *notebook.cells, last]
    NotebookClient(notebook, timeout=900).execute(cwd=tmp_path)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output for output in outputs if "data" in output]
    failed = [o.data for o in shown if "failed" in o.metadata.get("lecnotes", {}).values()]
    figures = sum('<figure class="ln-figure' in o.data.get("text/html", "") for o in shown)
    assert not [output for output in outputs if output.output_type == "error"]
    assert not failed
    assert int(last.outputs[0].text) == figures
    assert not [kind for output in shown for kind in output.data if "widget" in kind]
    assert "widgets" not in notebook.metadata
    assert len(notebooks.dumps(notebook)) < 3e6
