"""What the API page is made from: the groups of modules, their examples and their docstrings."""

import ast
import doctest
import re
from importlib import import_module

import pytest
from docutils import nodes
from docutils.core import publish_doctree

from lecnotes.reference.api import model_groups, public_modules, served
from lecnotes.sources import PACKAGE

ROOT = PACKAGE.parent
GROUPS = model_groups()
CAPTIONS = re.findall(r"caption: ([IVX]+\. .*)", (ROOT / "_toc.yml").read_text("utf-8"))
PARTS = [f"Part {caption}" for caption in CAPTIONS]


def test_the_groups_are_the_parts_of_the_book_and_the_core():
    assert list(GROUPS) == [*PARTS, "The shared core"]


def test_each_module_is_in_one_group():
    """A torch class with a file of its own is listed under the module that serves it."""
    listed = [name for names in GROUPS.values() for name in names]
    homes = {home.split(".")[-1] for name in listed for home in served("models", name).values()}
    wanted = set(public_modules("models")) - homes
    assert set(listed) == wanted, "See the docstring of lecnotes/models/__init__.py."
    assert len(listed) == len(wanted)


@pytest.mark.parametrize("name", [name for part in PARTS for name in GROUPS.get(part, [])])
def test_a_model_has_an_example_with_a_result(name):
    words = import_module(f"lecnotes.models.{name}").__doc__
    assert any(example.want for example in doctest.DocTestParser().get_examples(words))


def faults(words):
    tree = publish_doctree(words, settings_overrides={"warning_stream": False, "halt_level": 5})
    messages = [*tree.findall(nodes.system_message), *tree.transform_messages]
    return [message[0].astext() for message in messages if message["level"] > 1]


def test_docstrings_are_restructured_text():
    assert faults("The length |w| of w.")
    assert faults("Takes *args.")
    assert not {
        (path.name, getattr(node, "name", ""), fault)
        for package in ("data", "models", "figures", "teaching", "experiments")
        for path in (PACKAGE / package).glob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if not getattr(node, "name", "").startswith("_") and ast.get_docstring(node)
        for fault in faults(ast.get_docstring(node))
    }


def test_the_opening_example_runs(capsys):
    page = (ROOT / "book/reference/api.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    high, low = map(float, re.findall(r"-?\d+\.\d+", capsys.readouterr().out))
    assert (high, low) == pytest.approx((1, -1), abs=0.3)
