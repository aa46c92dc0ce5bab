"""What a chapter shows is the maths: no guards, no conversions, and no helper out of sight."""

import ast
import dataclasses
import inspect
import re
import sys
import textwrap
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from lecnotes import notebooks, solutions
from lecnotes.teaching.listings import bare, listing

ROOT = Path(__file__).parent.parent
ORDER = re.findall(r"file: (book/(?!reference)\S+)", (ROOT / "_toc.yml").read_text("utf-8"))

WIDTH = 80
GUARDS = {"positive", "room_for"}
CONVERSIONS = {"to_numpy", "cast", "asarray", "deepcopy", "errstate"}
CONVERTING_CALLS = {"to", "double", "float"}
RANDOMNESS = {"normal_like", "uniform_like", "seeded", "bernoulli", "categorical"}
ARRAYS = "lecnotes.models.arrays"
NOT_ELEMENTARY = {"cast", "is_tensor", "library"}
CORE = {f"lecnotes.models.{name}" for name in ("entry", "inputs", "tables", "units", "runtime")}


def imported(nodes):
    """What the imports from the package among ``nodes`` bind, by name."""
    found = {}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("lecnotes"):
            exec(ast.unparse(node), found)
    return found


@cache
def chapter(page):
    """The objects that a chapter shows, and the modules that it draws on."""
    cells = notebooks.code_cells(solutions.read_unfolded(ROOT / f"{page}.ipynb"))
    nodes = [node for cell in cells for node in ast.walk(ast.parse(notebooks.source(cell)))]
    names = imported(nodes)
    shown = [
        bare(eval(ast.unparse(argument), names))
        for node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "show_source"
        for argument in node.args
    ]
    return shown, {home(item) for item in names.values()}


def home(item):
    return item.__name__ if isinstance(item, ModuleType) else getattr(item, "__module__", "")


def owner(item):
    """The class that ``item`` is, or is a method of."""
    if inspect.isclass(item):
        return item
    return vars(sys.modules[item.__module__]).get(item.__qualname__.rpartition(".")[0])


def code_of(node):
    """Every node under ``node``, apart from the annotations."""
    yield node
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from code_of(child)


def scope(item, tree):
    """What the names in a listing stand for. An argument stands for its annotated class."""
    module = vars(sys.modules[item.__module__]) | imported(ast.walk(tree))
    names = dict(module)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names[node.id] = None
    instances = {"self": owner(item), "cls": owner(item)}
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            names[node.arg] = None
            if node.annotation:
                instances[node.arg] = module.get(ast.unparse(node.annotation).strip("'"))
    return names, instances


def meaning(node, names, instances):
    """The function or class that a name or an attribute refers to, if that can be told."""
    if isinstance(node, ast.Name):
        found = names.get(node.id)
    elif isinstance(node.value, ast.Name):
        holder = instances.get(node.value.id) or names.get(node.value.id)
        found = inspect.getattr_static(holder, node.attr, None)
    else:
        return None
    found = bare(found)
    return found if inspect.isfunction(found) or inspect.isclass(found) else None


def is_shown(helper, shown):
    if inspect.isclass(helper):
        return helper in map(owner, shown)
    return helper in shown or owner(helper) in shown


def is_familiar(helper, earlier):
    """An elementary function, a documented model of an earlier chapter, or a record of results."""
    if helper.__module__ == ARRAYS:
        return helper.__name__ not in NOT_ELEMENTARY
    if helper.__name__ in RANDOMNESS:
        return True
    is_record = hasattr(helper, "_fields") or dataclasses.is_dataclass(helper)
    is_taught = helper.__module__ in earlier or is_record
    return is_taught and bool(helper.__doc__) and helper.__module__ not in CORE


def faults(item, shown, earlier=()):
    """A line for each thing that has no place in the listing of ``item``."""
    text = listing(item)
    lines, tree = text.splitlines(), ast.parse(text)
    names, instances = scope(item, tree)
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    found = [(n, f"over {WIDTH} characters") for n, s in enumerate(lines, 1) if len(s) > WIDTH]
    for node in code_of(tree):
        if isinstance(node, ast.Raise | ast.Assert | ast.Try):
            found.append((node.lineno, f"guard `{type(node).__name__.lower()}`"))
        if not isinstance(node, ast.Name | ast.Attribute):
            continue
        name = node.id if isinstance(node, ast.Name) else node.attr
        helper = meaning(node, names, instances)
        is_ours = helper is not None and helper.__module__.startswith(("lecnotes", item.__module__))
        converts = name in CONVERSIONS or name.startswith("as_")
        if name in GUARDS and node in called:
            found.append((node.lineno, f"guard `{name}`"))
        elif converts or (name in CONVERTING_CALLS and node in called):
            found.append((node.lineno, f"conversion `{name}`"))
        elif is_ours and is_shown(helper, shown):
            continue
        elif re.match(r"_[^_]", name):
            found.append((node.lineno, f"private name `{name}`"))
        elif is_ours and not is_familiar(helper, earlier):
            found.append((node.lineno, f"helper `{name}`, which the chapter does not show"))
    return [f"{item.__qualname__}: {why}: {lines[n - 1].strip()}" for n, why in sorted(set(found))]


@pytest.mark.parametrize("page", ORDER, ids=lambda page: Path(page).name)
def test_a_chapter_shows_only_the_maths(page):
    shown, _ = chapter(page)
    earlier = {module for before in ORDER[: ORDER.index(page)] for module in chapter(before)[1]}
    found = [line for item in shown for line in faults(item, shown, earlier)]
    if found:
        advice = "Move guards and conversions to the entry. Show a helper, or write it out."
        pytest.fail("\n".join([*found, advice]), pytrace=False)


SAMPLE = '''
import copy
from typing import NamedTuple

import numpy as np

from lecnotes.models import arrays, losses
from lecnotes.models.arrays import Array, cast, is_tensor, sigmoid
from lecnotes.models.entry import entry
from lecnotes.models.inputs import positive, room_for
from lecnotes.models.losses import squared_error
from lecnotes.models.runtime import normal_like

class Pair(NamedTuple):
    """Two results."""
    a: Array
    b: Array

def _prepare(x):
    raise ValueError

def helper(x):
    return x

class Net:
    @entry(
        _prepare,
    )
    def forward(self, x):
        return x

    @property
    def size(self):
        return 1

    def backward(self, x):
        return self.forward(x)

@entry(_prepare)
def equation(x: Array, net: Net):
'''


@pytest.fixture
def sample(tmp_path, monkeypatch):
    """Makes a module whose function ``equation`` has the given body."""

    def make(body):
        path = tmp_path / "sample.py"
        path.write_text(SAMPLE + textwrap.indent(body, "    ") + "\n", encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        return import_module("sample")

    yield make
    del sys.modules["sample"]


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("raise ValueError", "guard `raise`"),
        ("assert x", "guard `assert`"),
        ("try:\n    pass\nfinally:\n    pass", "guard `try`"),
        ("positive(x=x)", "guard `positive`"),
        ("room_for(x)", "guard `room_for`"),
        ("net.as_visible(x)", "conversion `as_visible`"),
        ("x.to_numpy()", "conversion `to_numpy`"),
        ("cast(x, x)", "conversion `cast`"),
        ("x.to(x)", "conversion `to`"),
        ("x.double()", "conversion `double`"),
        ("x.float()", "conversion `float`"),
        ("float(x)", "conversion `float`"),
        ("np.asarray(x)", "conversion `asarray`"),
        ("copy.deepcopy(x)", "conversion `deepcopy`"),
        ("np.errstate()", "conversion `errstate`"),
        ("_prepare(x)", "private name `_prepare`"),
        ("x._cache", "private name `_cache`"),
        ("helper(x)", "helper `helper`"),
        ("map(helper, x)", "helper `helper`"),
        ("Net()", "helper `Net`"),
        ("net.forward(x)", "helper `forward`"),
        ("net.size", "helper `size`"),
        ("is_tensor(x)", "helper `is_tensor`"),
        ("squared_error(x, x)", "helper `squared_error`"),
        ("losses.squared_error(x, x)", "helper `squared_error`"),
        ("from lecnotes.models.network import mlp\nmlp(x)", "helper `mlp`"),
        ("x" + " + x" * 20, "over 80 characters"),
    ],
)
def test_each_rule_can_fail(sample, body, fault):
    equation = bare(sample(body).equation)
    (found,) = faults(equation, [equation])
    assert fault in found


def test_the_maths_passes_with_shown_elementary_and_earlier_functions(sample):
    module = sample(
        "for _ in range(net.size):\n"
        "    y: float = sigmoid(helper(x)) + arrays.tanh(normal_like(x))\n"
        "return Pair(net.forward(y), squared_error(y, x))"
    )
    shown = [bare(module.equation), module.helper, module.Net]
    assert faults(shown[0], shown, {"lecnotes.models.losses"}) == []


def test_a_method_may_call_another_only_if_that_is_shown(sample):
    net = sample("pass").Net
    assert "helper `forward`" in faults(net.backward, [net.backward])[0]
    assert faults(net.backward, [net.backward, bare(net.forward)]) == []


def test_a_listing_leaves_out_entry_lines_and_keeps_other_decorators(sample):
    module = sample("return x")
    assert listing(module.equation) == "def equation(x: Array, net: Net):\n    return x\n"
    assert listing(module.Net.forward) == "def forward(self, x):\n    return x\n"
    assert listing(module.Net).startswith("class Net:\n    def forward(self, x):\n")
    assert listing(module.Net.size).startswith("@property\ndef size")
