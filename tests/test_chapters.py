"""What every chapter's source keeps to."""

import ast
import re
import tomllib
from functools import cache
from pathlib import Path

import pytest

from lecnotes import notebooks, solutions
from lecnotes.reference.chapters import Chapter

ROOT = Path(__file__).parent.parent
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
ORDER = [page for page in PAGES if re.match(r"book/(?!reference/).*/", page)]
ENDING = ["Today", "Summary", "Exercises", "Sources"]


def functions(cells):
    trees = [ast.parse(notebooks.source(cell)) for cell in cells if cell["cell_type"] == "code"]
    return {node.name for tree in trees for node in tree.body if isinstance(node, ast.FunctionDef)}


def code_of(page):
    return notebooks.code_cells(solutions.read_unfolded(ROOT / f"{page}.ipynb"))


@cache
def calls_in(code):
    nodes = ast.walk(ast.parse(code))
    return [(ast.unparse(node.func), node) for node in nodes if isinstance(node, ast.Call)]


def calls(cells, *names):
    found = [call for cell in cells for call in calls_in(notebooks.source(cell))]
    return [node for name, node in found if name in names]


def shown(cell):
    """The lines of a code cell that the page shows."""
    if "hide-input" in notebooks.tags(cell):
        return []
    code = re.split(r"(?m)^(?:claim|say|table|show_source)\(", notebooks.source(cell))[0]
    return list(filter(None, code.splitlines()))


@pytest.mark.parametrize("page", [page for page in PAGES if (ROOT / f"{page}.ipynb").exists()])
def test_notebooks_are_committed_tidy(page):
    notebook = notebooks.read(ROOT / f"{page}.ipynb")
    is_tidy = notebook == notebooks.tidy(solutions.folded(notebook))
    assert is_tidy, f"Run: lecnotes tidy {page}.ipynb"


@pytest.mark.parametrize("page", ORDER)
def test_a_chapter_has_all_its_parts(page):
    chapter = Chapter(page, notebooks.read(ROOT / f"{page}.ipynb"))
    assert re.findall(r"(?m)^## (.*)", chapter.prose)[-4:] == ENDING
    assert "**Before you start.**" in chapter.prose
    assert "**Predict.**" in chapter.prose
    assert set(chapter.needs) <= set(ORDER[: ORDER.index(page)])
    assert chapter.sources
    exercises = chapter.prose.partition("## Exercises")[2].split("\n### ")[1:]
    assert len(exercises) >= 4
    assert all("**Solution.**" in exercise for exercise in exercises)
    assert not re.search(r"```\{|\{\w+\}`|\\newcommand", chapter.prose), "plain Markdown only"
    assert all(f"### {n}. " in chapter.prose for n in range(1, len(exercises) + 1))
    assert all(kind in chapter.prose for kind in ("Warm-up: ", "The central step: ", "A stretch: "))


@pytest.mark.parametrize("page", ORDER)
def test_a_chapter_is_drawn_and_hands_on(page):
    cells = code_of(page)
    assert calls(cells, "Diagram")
    assert calls(cells, "Point", "Points", "Canvas", "cup_to_drag")
    assert sum("exercise" in notebooks.tags(cell) for cell in cells) >= 3


@pytest.mark.parametrize("page", ORDER)
def test_the_main_path_takes_under_40_minutes(page):
    """At 130 words or 30 lines of code a minute, half a minute a formula, and one a figure."""
    cells = solutions.read_unfolded(ROOT / f"{page}.ipynb")["cells"]
    end = next(k for k, cell in enumerate(cells) if "## Exercises" in notebooks.source(cell))
    main = [cell for cell in cells[: end + 1] if "optional" not in notebooks.tags(cell)]
    code = [cell for cell in main if cell["cell_type"] == "code"]
    prose = "\n".join(notebooks.source(cell) for cell in main if cell not in code)
    parts = prose.partition("## Exercises")[0].split("$$")
    said = [ast.unparse(call) for call in calls(code, "say")]
    words = len(" ".join(parts[::2] + said).split())
    lines = sum(len(shown(cell)) for cell in code) + 12 * len(calls(code, "show_source"))
    assert words / 130 + lines / 30 + len(parts) // 2 / 2 + len(calls(code, "explore", "show")) < 40


@pytest.mark.parametrize("page", ORDER)
def test_the_code_on_show_fits_the_column(page):
    assert not [line for cell in code_of(page) for line in shown(cell) if len(line) > 80]


@pytest.mark.parametrize("page", ORDER)
def test_each_claim_is_broken_by_a_mutation_or_credits_no_method(page):
    listed = tomllib.loads((ROOT / f"tests/mutations/{Path(page).name}.toml").read_text("utf-8"))
    cells = code_of(page)
    for mutation in listed["mutation"]:
        file = mutation.get("file")
        code = [(ROOT / file).read_text("utf-8")] if file else map(notebooks.source, cells)
        assert "\n".join(code).count(mutation["old"]) == 1, mutation["what"]
    openings = {*listed["no_method"], *(words for m in listed["mutation"] for words in m["breaks"])}
    claims = [ast.literal_eval(call.args[0]) for call in calls(cells, "claim")]
    named = {words: [text for text in claims if text.startswith(words)] for words in openings}
    assert not [words for words, texts in named.items() if len(texts) != 1]
    assert not set(claims) - {text for (text,) in named.values()}


@pytest.mark.parametrize("page", ORDER)
def test_solutions_replace_no_answer_and_can_be_left_out(page):
    notebook = solutions.read_unfolded(ROOT / f"{page}.ipynb")
    rest = solutions.without_solutions(notebook)["cells"]
    answers = [cell for cell in notebook["cells"] if cell not in rest]
    stubs = [cell for cell in rest if "exercise" in notebooks.tags(cell)]
    assert not functions(answers) & functions(stubs)
    assert not any("**Solution.**" in notebooks.source(cell) for cell in rest)
