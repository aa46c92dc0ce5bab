"""Each chapter's settings and predictions have the form that the page and the slow test read."""

import ast
import re
from pathlib import Path

import pytest

from lecnotes.notebooks import read, source, tags

ROOT = Path(__file__).parent.parent
ORDER = re.findall(r"file: (book/(?!reference)\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
SETTING = re.compile(r"([A-Z][A-Z0-9_]*) = (.+?)  # .+: try (.+)")
PREDICTION = re.compile(r"> \*\*Predict\.\*\* .+\n(?:> .+\n)*>\n((?:> - .+\n){2,4})")
OPTION = re.compile(r"> - \S.* <!-- (yes|no): (\S.*) -->")


@pytest.mark.parametrize("page", ORDER)
def test_settings_follow_the_imports_and_are_used(page):
    cells = read(ROOT / f"{page}.ipynb")["cells"]
    _, settings, *later = [cell for cell in cells if cell["cell_type"] == "code"]
    assert [cell for cell in cells if "settings" in tags(cell)] == [settings]
    assert tags(settings) == ["settings"]
    assert source(cells[cells.index(settings) - 1]).startswith("**Try changing.** ")

    nodes = [node for cell in later for node in ast.walk(ast.parse(source(cell)))]
    lines = source(settings).splitlines()
    assert 2 <= len(lines) <= 3
    for line in lines:
        setting = SETTING.fullmatch(line)
        assert setting, line
        name, default, suggested = setting.groups()
        assert ast.literal_eval(suggested) != ast.literal_eval(default), line
        uses = {type(node.ctx) for node in nodes if isinstance(node, ast.Name) and node.id == name}
        assert uses == {ast.Load}, f"{name} must be read later, and never set again"


@pytest.mark.parametrize("page", ORDER)
def test_a_prediction_is_a_choice_with_one_right_answer(page):
    cells = read(ROOT / f"{page}.ipynb")["cells"]
    paragraphs = [text for cell in cells for text in source(cell).strip().split("\n\n")]
    predictions = [text for text in paragraphs if "**Predict.**" in text]
    assert predictions
    for text in predictions:
        prediction = PREDICTION.fullmatch(text + "\n")
        assert prediction, text
        options = [OPTION.fullmatch(line) for line in prediction[1].splitlines()]
        assert all(options), text
        assert [option[1] for option in options].count("yes") == 1, text
        assert not any(re.search(r"\$|--|>", option[2]) for option in options), text
