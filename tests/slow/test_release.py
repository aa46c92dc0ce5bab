"""Readers keep each release's notebooks, with their answers in them, and its run files.

All of those must work with the package as it is now. They are taken from git's history.
"""

import ast
import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from benchmarks._release import RELEASE
from lecnotes import mode, notebooks
from lecnotes.copying import copy_book
from lecnotes.copying.record import FIRST_RELEASE
from lecnotes.data import mnist
from lecnotes.experiments import find, load_weights, records
from lecnotes.models import dbn
from lecnotes.notebooks import tags
from lecnotes.solutions import read_unfolded
from lecnotes.sources import visible_files
from tests.test_release_names import check_name
from tools.first_record import first_copies, first_record

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
RECORDS = "lecnotes/experiments/records"
FIRST, SECOND = RELEASE[:7], "778537b"
# Each release, with its claims about a weakness of the weights that it shipped. A reader gets a
# notice, and the changelog says why.
OUTDATED = {FIRST: ["Without emphasis, fewer of the dreams"], SECOND: []}
# These have claims about weights that meet the data as they are. Unchanged, they run to their end
# with notices. After the changelog's step, every claim holds.
RAW_WEIGHTS = {
    FIRST: ["curvature", "weight-decay", "invariance", "mixture-of-experts", "laplace", "sampling"],
    SECOND: ["weight-decay", "soft-weight-sharing", "laplace", "dropout", "pretraining"],
}
AS_FOR_A_READER = "import lecnotes.teaching.claims\nlecnotes.teaching.claims.is_strict = bool"
STEP = (ROOT / "CHANGELOG.md").read_text("utf-8").split("```python")[1].split("```")[0]
# What the changelog says is gone from the second release's API page.
GONE = (
    r"shortcuts:|by_hand:|curve_energy:|:near_unit_scale|:outputs_need_units|:StandardLoss|:Probe\("
)


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True).stdout


NOTEBOOKS = [
    pytest.param(commit, name, upgraded, id=f"{commit}-{Path(name).stem}" + "-upgraded" * upgraded)
    for commit in OUTDATED
    for name in git("ls-tree", "-r", "--name-only", commit).decode().splitlines()
    if name.endswith(".ipynb")
    for upgraded in {False, Path(name).stem in RAW_WEIGHTS[commit]}
]


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """The folder of each release's files."""
    folders = {commit: tmp_path_factory.mktemp(commit) for commit in OUTDATED}
    for commit, folder in folders.items():
        archive = git("archive", "--format=zip", "-0", commit)
        assert archive, f"This clone lacks commit {commit}. Run: git fetch --unshallow"
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return folders


@pytest.mark.parametrize(("commit", "name", "upgraded"), NOTEBOOKS)
def test_an_old_notebook_runs_to_its_end(releases, commit, name, upgraded):
    """A false claim raises. Each figure is drawn at every position of its controls."""
    path = releases[commit] / name
    notebook = nbformat.reads(notebooks.dumps(read_unfolded(path)), 4)
    for cell in notebook.cells:
        if any(words in cell.source for words in OUTDATED[commit]):
            cell.metadata["tags"] = [*tags(cell), "raises-exception"]
    if upgraded:
        imports = next(cell for cell in notebook.cells if cell.cell_type == "code")
        words = re.findall(r"\w+", imports.source)
        for line in filter(None, STEP.splitlines()):
            imports.source += f"\n{line}" * (re.match(r"\w+", line)[0] in words)
    elif path.stem in RAW_WEIGHTS[commit]:
        notebook.cells.insert(0, nbformat.v4.new_code_cell(AS_FOR_A_READER))
    where = "import lecnotes\nprint(lecnotes.__file__)"
    notebook.cells.append(nbformat.v4.new_code_cell(where))
    environment = os.environ | {mode.STATIC: "1", "PYTHONPATH": str(ROOT)}
    NotebookClient(notebook, timeout=900).execute(cwd=path.parent, env=environment)
    assert Path(notebook.cells[-1].outputs[0].text.strip()).is_relative_to(ROOT / "lecnotes")
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            assert output.get("ename") in (None, "FalseClaim")
            verdict = output.get("metadata", {}).get("lecnotes", {}).get("exercise")
            assert verdict in (None, "passed" if "solution" in tags(cell) else "unsolved")


@pytest.mark.parametrize("commit", OUTDATED)
def test_the_old_run_files_load(releases, commit):
    contents = [records.read(path) for path in (releases[commit] / RECORDS).glob("*.json")]
    assert len(contents) == 8
    assert all(find(content["name"]).unit == content["unit"] for content in contents)


@pytest.mark.parametrize("commit", OUTDATED)
def test_the_old_weights_give_the_recorded_error(releases, commit):
    folder = releases[commit] / RECORDS
    run = records.read(folder / "dbn-joint.json")["runs"][0]
    weights = load_weights(folder / "dbn-joint.safetensors", run["weights_sha256"])
    x, t = mnist("test")
    guesses = dbn.free_energies(dbn.from_weights(weights), x).argmin(1).tolist()
    assert (t != guesses).sum() == run["details"]["errors"]


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    """A copy and a handout, made by the first release's own code."""
    return first_copies(tmp_path_factory.mktemp("copies"))


def held(folder):
    return {name: (folder / name).read_bytes() for name in visible_files(folder)}


def test_the_shipped_checksums_are_those_of_the_old_copies(copies):
    assert first_record(*copies).dumps() == FIRST_RELEASE.read_bytes()


@pytest.mark.parametrize("solutions", [True, False])
def test_an_old_copy_becomes_todays_but_for_its_edits(copies, solutions, tmp_path):
    old = shutil.copytree(copies[not solutions], tmp_path / "old")
    chapter = Path("book/combining/averaging.ipynb")
    answered = (old / chapter).read_bytes().replace(b"raise NotImplementedError", b"return 1")
    (old / chapter).write_bytes(answered)
    assert copy_book(old).newer == [chapter]
    copy_book(tmp_path / "new", solutions)
    assert held(old) == held(tmp_path / "new") | {chapter: answered}


def test_an_old_edition_builds_after_an_update_and_so_does_its_handout(copies, tmp_path):
    """It keeps the release's settings, since it has a title of its own."""
    course = shutil.copytree(copies[0], tmp_path / "course")
    config = (course / "_config.yml").read_text("utf-8")
    (course / "_config.yml").write_text(config.replace("Classic", "Our"), "utf-8")
    pages = "".join(f"- file: book/{page}\n" for page in ("combining/averaging", "reference/map"))
    (course / "_toc.yml").write_text(f"format: jb-book\nroot: book/index\nchapters:\n{pages}")
    for arguments in (["."], ["../handout", "--no-solutions"]):
        command = [sys.executable, "-m", "lecnotes", "copy", *arguments]
        subprocess.run(command, cwd=course, check=True)
    for book in (course, tmp_path / "handout"):
        builder = Path(sys.executable).with_name("jupyter-book")
        subprocess.run([builder, "build", "--warningiserror", book], check=True)
        page = (book / "_build/html/book/combining/averaging.html").read_text("utf-8")
        assert "Our Ideas" in page
        assert ("Show the solution" in page) == (book == course)


def signature(function):
    arguments = function.args
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    arguments.defaults = [ast.Constant(...) for _ in arguments.defaults]
    arguments.kw_defaults = [value and ast.Constant(...) for value in arguments.kw_defaults]
    return "(" + re.sub(r"^(self|cls)(, )?", "", ast.unparse(arguments)) + ")"


def documented(body, prefix, exported=None):
    """Each public name with a docstring, and its arguments."""
    for node in body:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or node.name.startswith("_"):
            continue
        if not ast.get_docstring(node) or (exported and node.name not in exported):
            continue
        if isinstance(node, ast.ClassDef):
            made = [item for item in node.body if getattr(item, "name", "") == "__init__"]
            yield prefix + node.name + "".join(map(signature, made))
            yield from documented(node.body, f"{prefix}{node.name}.")
        elif any("property" in ast.unparse(item) for item in node.decorator_list):
            yield prefix + node.name
        else:
            yield prefix + node.name + signature(node)


def api_page(folder):
    """What the first release's API page listed."""
    for path in sorted(folder.glob("lecnotes/*/*.py")):
        package, body = path.parent.name, ast.parse(path.read_bytes()).body
        if package in ("data", "models") and not path.stem.startswith("_"):
            yield from documented(body, f"lecnotes.{package}.{path.stem}:")
        elif package in ("figures", "teaching", "experiments"):
            front = ast.parse(path.with_name("__init__.py").read_bytes())
            exported = {node.name for node in ast.walk(front) if isinstance(node, ast.alias)}
            yield from documented(body, f"lecnotes.{package}:", exported)


def test_the_list_of_names_is_the_old_api_page(releases):
    listed = (ROOT / "tests/release_names.txt").read_text("utf-8").splitlines()
    assert listed == list(api_page(releases[FIRST]))


def test_the_second_releases_names_are_there_and_take_their_arguments(releases, subtests):
    command = [sys.executable, Path(__file__).with_name("api_names.py")]
    environment = os.environ | {"PYTHONPATH": str(releases[SECOND])}
    lines = subprocess.check_output(command, env=environment, text=True).splitlines()
    assert len(lines) == 528
    for line in (line for line in lines if not re.search(GONE, line)):
        with subtests.test(line):
            check_name(line)
