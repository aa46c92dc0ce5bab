"""Reading, tidying and folding notebooks, and running and linting what is folded."""

import json
import subprocess
import sys

import nbformat
import pytest

from lecnotes import notebooks, solutions
from lecnotes.cli import main
from tests.lint_notebooks import faults


def cell(kind, text, *tags, **metadata):
    return {"cell_type": kind, "source": text, "metadata": metadata | {"tags": list(tags)}}


def saved(path, *cells, **metadata):
    path.write_text(json.dumps({"cells": cells, "metadata": metadata}))
    return path


def tidied(path, *cells, **metadata):
    assert main(["tidy", str(saved(path, *cells, **metadata))]) == 0
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["σ\nb", ["σ\n", "b"], ["σ\r\n", "b"]])
def test_a_notebook_is_read_as_editors_save_it(tmp_path, encoding, text):
    names = [{}, {"id": "cell-1"}, {"id": "cell-1"}, {"id": "no good"}]
    cells = [{"cell_type": "code", "source": text} | name for name in names]
    content = {"cells": cells, "nbformat": 4, "nbformat_minor": 0}
    path = tmp_path / "a.ipynb"
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False), encoding, newline="\r\n")
    notebook = notebooks.read(path)
    assert [notebooks.source(cell) for cell in notebook["cells"]] == ["σ\nb"] * 4
    assert [cell["id"] for cell in notebook["cells"]] == ["cell-2", "cell-1", "cell-3", "cell-4"]
    nbformat.validate(json.loads(notebooks.dumps(notebook)))


UNCLOSED = "<details><summary>Show the solution's code</summary>\n\n````python\n1"


@pytest.mark.parametrize(
    "damaged",
    [
        b"",
        b'{"cells": [',
        b"\xe9",
        [],
        {"worksheets": []},
        {"cells": [1]},
        {"cells": [cell("code", 1)]},
        {"cells": [cell("code", "", 1)]},
        {"cells": [cell("code", "", jupyter=1)]},
        {"cells": [cell("markdown", UNCLOSED, "solution")]},
    ],
)
def test_tidy_names_a_damaged_file_and_writes_none(tmp_path, capsys, damaged):
    good, bad = saved(tmp_path / "good.ipynb", cell("code", "1")), tmp_path / "bad.ipynb"
    before = good.read_bytes()
    bad.write_bytes(damaged if isinstance(damaged, bytes) else json.dumps(damaged).encode())
    assert main(["tidy", str(good), str(bad)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"lecnotes: {bad} is damaged")
    assert good.read_bytes() == before


def test_tidy_removes_what_a_run_left_and_nothing_else(tmp_path):
    kept = {"slideshow": {"slide_type": "slide"}, "nbgrader": {"points": 2}}
    ran = {"outputs": [{"output_type": "stream"}], "execution_count": 3}
    code = cell("code", "1", "hide-input", execution={}, jupyter={"outputs_hidden": True}, **kept)
    words = cell("markdown", "![](attachment:a)", "solution") | {"attachments": {"a": {}}}
    path = tidied(tmp_path / "a.ipynb", code | ran, words, rise={}, widgets={})
    notebook = notebooks.read(path)
    code, words = notebook["cells"]
    view = {"outputs_hidden": True, "source_hidden": True}
    assert code["metadata"] == kept | {"tags": ["hide-input"], "jupyter": view}
    assert (code["outputs"], code["execution_count"]) == ([], None)
    assert words["attachments"] == {"a": {}}
    assert notebook["metadata"] == notebooks.METADATA | {"rise": {}}


@pytest.mark.parametrize("kind", ["code", "markdown"])
@pytest.mark.parametrize("text", ["", "a\n\n  b", "  a", "x = '''\n````\n</details>\n'''", "# `a`"])
def test_a_solution_folds_once_and_unfolds_to_what_it_was(tmp_path, kind, text):
    path = tidied(
        tmp_path / "a.ipynb", cell(kind, text, "solution", jupyter={"source_hidden": True})
    )
    notebook = notebooks.read(path)
    (stored,), (opened,) = notebook["cells"], solutions.unfolded(notebook)["cells"]
    assert (stored["cell_type"], stored["metadata"]) == ("markdown", {"tags": ["solution"]})
    assert (opened["cell_type"], opened["source"]) == (kind, text)
    assert solutions.folded(notebook) == notebook
    nbformat.validate(json.loads(path.read_bytes()))


def test_nbval_runs_a_folded_solution_in_its_place_in_any_folder(tmp_path):
    answers = [cell("code", text, "solution") for text in ("x += 1", "raise KeyError(x)")]
    tidied(
        tmp_path / "a.ipynb", cell("code", "x = 1"), answers[0], cell("code", "x *= 7"), answers[1]
    )
    command = [sys.executable, "-m", "pytest", "--color=no", "--nbval", "--nbval-current-env"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 3 passed" in printed
    assert "KeyError" in printed
    assert ": 14" in printed


def test_ruff_sees_the_code_of_solutions(tmp_path):
    path, imports = tmp_path / "a.ipynb", cell("code", "import math")
    assert faults(tidied(path, imports, cell("code", "print(math.pi)", "solution"))) == ""
    undefined = cell("code", "print(math.e, e)", "solution")
    assert "Undefined name `e`" in faults(tidied(path, imports, undefined))
    assert faults(tidied(path, imports, cell("code", "print( math.pi )", "solution"))) != ""
    assert faults(path, fix=True) == ""
    assert "````python\nprint(math.pi)\n" in notebooks.read(path)["cells"][1]["source"]
