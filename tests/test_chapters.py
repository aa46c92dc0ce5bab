"""What every chapter's source keeps to."""

import ast
import re
import tomllib
from pathlib import Path

import pytest

from lecnotes import notebooks, solutions
from lecnotes.reference.chapters import Chapter

ROOT = Path(__file__).parent.parent
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
ORDER = [page for page in PAGES if re.match(r"book/(?!reference/).*/", page)]


def functions(cells):
    trees = [ast.parse(notebooks.source(cell)) for cell in cells if cell["cell_type"] == "code"]
    return {node.name for tree in trees for node in tree.body if isinstance(node, ast.FunctionDef)}


@pytest.mark.parametrize("page", [page for page in PAGES if (ROOT / f"{page}.ipynb").exists()])
def test_notebooks_are_committed_tidy(page):
    notebook = notebooks.read(ROOT / f"{page}.ipynb")
    is_tidy = notebook == notebooks.tidy(solutions.folded(notebook))
    assert is_tidy, f"Run: lecnotes tidy {page}.ipynb"


@pytest.mark.parametrize("page", ORDER)
def test_a_chapter_has_all_its_parts(page):
    chapter = Chapter(page, notebooks.read(ROOT / f"{page}.ipynb"))
    assert re.findall(r"(?m)^## (.*)", chapter.prose)[-3:] == ["Summary", "Exercises", "Sources"]
    assert "**Before you start.**" in chapter.prose
    assert "**Predict.**" in chapter.prose
    assert set(chapter.needs) <= set(ORDER[: ORDER.index(page)])
    assert chapter.sources
    exercises = chapter.prose.partition("## Exercises")[2].split("\n### ")[1:]
    assert len(exercises) >= 4
    assert all("**Solution.**" in exercise for exercise in exercises)
    assert not re.search(r"```\{|\{\w+\}`|\\newcommand", chapter.prose), "plain Markdown only"

    mutation = tomllib.loads((ROOT / f"tests/mutations/{Path(page).name}.toml").read_text("utf-8"))
    assert (ROOT / mutation["file"]).read_text("utf-8").count(mutation["old"]) == 1


@pytest.mark.parametrize("page", ORDER)
def test_solutions_replace_no_answer_and_can_be_left_out(page):
    notebook = solutions.read_unfolded(ROOT / f"{page}.ipynb")
    rest = solutions.without_solutions(notebook)["cells"]
    answers = [cell for cell in notebook["cells"] if cell not in rest]
    stubs = [cell for cell in rest if "exercise" in notebooks.tags(cell)]
    assert not functions(answers) & functions(stubs)
    assert not any("**Solution.**" in notebooks.source(cell) for cell in rest)
