"""Each cell can be run twice, in the edition without solutions too."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from lecnotes.notebooks import code_cells, source
from lecnotes.solutions import is_solution, read_unfolded

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("book/[!.]*/*.ipynb")), ids=lambda p: p.stem)
def test_a_second_run_of_a_cell_says_what_the_first_did(path):
    # The solutions come last, so that nothing can rest on them.
    cells = sorted(code_cells(read_unfolded(path)), key=is_solution)
    doubled = [nbformat.v4.new_code_cell(source(cell)) for cell in cells for _ in range(2)]
    client = NotebookClient(nbformat.v4.new_notebook(cells=doubled), timeout=900)
    ran = client.execute(cwd=path.parent)
    verdicts = [[out.get("metadata", {}).get("lecnotes") for out in c.outputs] for c in ran.cells]
    verdicts = [list(filter(None, cell)) for cell in verdicts]
    assert verdicts[::2] == verdicts[1::2]
