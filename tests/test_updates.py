"""Updates and handouts, from a small book that stands in for the installed one."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from lecnotes import files, notebooks
from lecnotes.cli import main
from lecnotes.copying import updating
from lecnotes.copying.record import RECORD
from lecnotes.edition import Edition
from lecnotes.sources import visible_files

ONE, TWO, THREE = (f"book/part/{name}.ipynb" for name in ("one", "two", "three"))


def chapter(path, text="Words.", code="x = 1", solution="answer = 42"):
    cells = [
        notebooks.new_cell("markdown", f"# {path.stem}\n\n{text}", "a"),
        notebooks.new_cell("code", code, "b"),
        notebooks.new_cell("code", solution, "c") | {"metadata": {"tags": ["solution"]}},
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    notebook = {"cells": cells, "metadata": notebooks.METADATA, "nbformat": 4, "nbformat_minor": 5}
    path.write_bytes(notebooks.dumps(notebook))


def contents(folder, *names):
    entries = "".join(f"  - file: {name.removesuffix('.ipynb')}\n" for name in names)
    (folder / "_toc.yml").write_text(f"format: jb-book\nroot: book/start\nchapters:\n{entries}")


def edit(path, old="x = 1", new="x = 'mine'"):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def run_and_save(path, shown="1\n"):
    notebook = nbformat.read(path, 4)
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text=shown)]
    nbformat.write(notebook, path)


def held(folder):
    return {name.as_posix(): (folder / name).read_bytes() for name in visible_files(folder)}


def listed(said, heading):
    """The files under the line that holds ``heading``."""
    lines = said.partition(heading)[2].splitlines()[1:]
    return [line.strip() for line in lines[: [x[:1] == " " for x in [*lines, ""]].index(False)]]


@pytest.fixture
def book(tmp_path, monkeypatch):
    folder = tmp_path / "installed"
    chapter(folder / ONE, "See [the second](two.ipynb).")
    chapter(folder / TWO)
    (folder / "book/start.md").write_text("# Start\n\nHello.\n")
    (folder / "_config.yml").write_text("title: Stock\n")
    contents(folder, ONE, TWO)
    monkeypatch.setattr(updating, "installed", lambda: Edition(folder))
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def copy(capsys):
    def run(*arguments, status=0):
        assert main(["copy", *map(str, arguments)]) == status
        out, error = capsys.readouterr()
        assert len(error.splitlines()) == status
        return out + error

    return run


@pytest.fixture
def mine(book, copy, tmp_path):
    copy(tmp_path / "my 书")
    return tmp_path / "my 书"


@pytest.fixture
def course(mine):
    """A teacher's edition, which leaves out the second chapter and has a third."""
    chapter(mine / THREE, "New.")
    contents(mine, ONE, THREE)
    (mine / "_config.yml").write_text("title: Course\n")
    return mine


def test_untouched_files_are_updated_and_edited_ones_kept(book, mine, copy):
    edit(mine / ONE)
    edit(mine / "book/start.md", "Hello", "Hi")
    before = held(mine)
    chapter(book / ONE, "Better.")
    chapter(book / TWO, "Better.")
    for _ in range(2):
        assert listed(copy(mine), "newer version") == [ONE]
    assert [name for name in before if held(mine)[name] != before[name]] == [TWO]
    (mine / ONE).rename(mine / "book/part/kept.ipynb")
    assert "newer" not in copy(mine)
    assert b"Better" in held(mine)[ONE]


def test_the_suggested_command_shows_the_cells_that_differ(book, mine, copy):
    run_and_save(mine / ONE, "an output")
    chapter(book / ONE, "Better.", solution="answer = 43")
    command = shlex.split(copy(mine).partition("differs in one: ")[2].splitlines()[0])
    chapter(book / TWO, "Not yet.")
    before = held(mine)
    shown = copy(*command[2:])
    changed = [line for line in shown.splitlines()[2:] if line.startswith(("+", "-"))]
    assert changed == ["-See [the second](two.ipynb).", "+Better."]
    assert copy(mine, "--diff", mine / ONE) == shown
    assert held(mine) == before
    assert "has no file" in copy(mine, "--diff", "nothing.md", status=1)


def test_outputs_are_work_but_opening_a_notebook_is_not(book, mine, copy):
    run_and_save(mine / ONE)
    opened = nbformat.read(mine / TWO, 4)
    opened.metadata.language_info.version = "3.12.1"
    opened.metadata.kernelspec.display_name = "Python 3 (ipykernel)"
    opened.cells[1].metadata.update(trusted=True, tags=[])
    nbformat.write(opened, mine / TWO)
    chapter(book / ONE, "Better.")
    chapter(book / TWO, "Better.")
    assert listed(copy(mine), "newer version") == [ONE]
    assert notebooks.read(mine / ONE)["cells"][1]["outputs"]
    assert b"Better" in held(mine)[TWO]


def test_line_endings_and_a_byte_order_mark_are_no_edit(book, mine, copy):
    for name in [*held(mine), RECORD]:
        (mine / name).write_bytes(
            b"\xef\xbb\xbf" + (mine / name).read_bytes().replace(b"\n", b"\r\n")
        )
    edit(book / "book/start.md", "Hello", "Welcome")
    chapter(book / TWO, "Better.")
    assert "2 written, 3 up to date." in copy(mine)


def test_leaving_out_the_solutions_makes_no_newer_version(mine, copy):
    edit(mine / ONE)
    assert listed(copy(mine, "--no-solutions"), "still there") == [ONE]
    assert "newer" not in copy(mine)


def test_files_that_left_the_book_go_unless_edited_or_in_use(book, mine, copy):
    chapter(book / TWO, code="x = 1; open('two.csv')")
    chapter(book / "book/old/old.ipynb")
    (book / "book/part/two.csv").write_text("1")
    contents(book, ONE, TWO, "book/old/old")
    copy(mine)
    edit(mine / TWO)
    contents(book, ONE)
    said = copy(mine)
    assert listed(said, "Removed") == ["book/old/old.ipynb"]
    assert listed(said, "so kept") == ["book/part/two.csv", TWO]
    assert not (mine / "book/old").exists()
    assert {TWO, "book/part/two.csv"} < set(held(mine))


def test_a_teachers_contents_decide_which_pages_are_there(book, course, copy):
    (course / TWO).unlink()
    (course / ONE).unlink()
    chapter(book / "book/new.ipynb")
    contents(book, ONE, TWO, "book/new")
    said = copy(course)
    assert listed(said, "are new") == ["book/new.ipynb"]
    assert listed(said, "newer version") == ["_toc.yml"]
    assert {name for name in held(course) if name.endswith("ipynb")} == {ONE, THREE}
    contents(course, ONE, THREE, "book/new")
    contents(book, TWO, "book/new")
    assert listed(copy(course), "so kept") == [ONE]
    assert {name for name in held(course) if name.endswith("ipynb")} == {
        ONE,
        THREE,
        "book/new.ipynb",
    }


def test_nothing_is_written_or_removed_through_a_link(book, mine, copy, tmp_path):
    for name in (ONE, TWO):
        (mine / name).symlink_to((mine / name).rename(tmp_path / Path(name).name))
    before = held(mine)
    chapter(book / ONE, "Better.")
    contents(book, ONE)
    copy(mine)
    assert (held(mine)[ONE], held(mine)[TWO]) == (before[ONE], before[TWO])


def test_a_linked_folder_does_not_cost_an_edition_its_solutions(course, copy, tmp_path):
    before = held(course)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/book").symlink_to(course / "book")
    copy("out", "--from", course, "--no-solutions")
    assert held(course) == before


def test_an_interrupted_copy_is_finished_by_a_later_release(book, copy, monkeypatch, tmp_path):
    def write(path, content, write=files.write):
        if path.name == "two.ipynb":
            raise OSError("The disk is full.")
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(files, "write", write)
        copy("out", "--no-solutions", status=1)
    chapter(book / ONE, "Better.")
    assert "2 written, 3 up to date." in copy("out")
    assert not any(b"answer" in content for content in held(tmp_path / "out").values())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2, "files": 0}, "later lecnotes"),
        ({"release": "0.10.0"}, "later lecnotes"),
        ({"release": "soon"}, "damaged"),
        ({"form": {"solutions": "no"}}, "damaged"),
        ({"edition": {"path": 1, "title": ""}}, "damaged"),
        ({"files": {"../elsewhere.md": []}}, "damaged"),
        ({"files": {ONE: "0"}}, "damaged"),
        (None, "damaged"),
    ],
)
def test_a_record_that_cannot_be_trusted_stops_the_copy(book, mine, copy, change, cause):
    text = (mine / RECORD).read_text()
    (mine / RECORD).write_text(json.dumps(json.loads(text) | change) if change else text[:40])
    chapter(book / ONE, "Better.")
    before = held(mine)
    assert cause in copy(mine, status=1)
    (mine / RECORD).unlink()
    assert listed(copy(mine), "newer version") == [ONE]
    assert held(mine) == before


def test_a_handout_holds_the_editions_pages_and_what_they_name(course, copy, tmp_path):
    code = """import os, checks
from lecnotes import data
open("数据 1.csv"), open(Path("..") / ".." / "shared" / "b.csv"), open(f"runs/{n}.txt")
print("two.ipynb", ".", "..", f"{n}", "../../_build", "../../source", "../../gradebook.db")"""
    chapter(course / THREE, "![](my%20plot.png)", code, solution="open('answers.csv')")
    run_and_save(course / THREE, "answer is 42")
    (course / "_config.yml").write_text("logo: art/logo.png\nexclude_patterns: [art]\n")
    named = ["checks.py", "helper.py", "数据 1.csv", "my plot.png", "runs/1.txt"]
    needed = ["art/logo.png", "_static/a.css", "shared/b.csv", *(f"book/part/{n}" for n in named)]
    private = ["answers.csv", "marks.csv", "exam.md", ".ipynb_checkpoints/three.ipynb"]
    others = ["art/draft.png", "_build/a.html", "source/a.py", "gradebook.db", "lecnotes/a.py"]
    for name in [*needed, *others, *(f"book/part/{name}" for name in private)]:
        files.write(course / name, b"import helper\n")
    said = copy("out", "--from", course, "--no-solutions")
    out = held(tmp_path / "out")
    assert set(out) == {"_config.yml", "_toc.yml", "book/start.md", ONE, THREE, *needed}
    assert set(listed(said, "that they name")) == set(needed)
    assert not any(b"answer" in content for content in out.values())
    assert b"See the second." in out[ONE]


def test_a_handout_follows_its_edition(course, copy, tmp_path):
    copy("out", "--from", course, "--no-solutions")
    chapter(course / THREE, "Corrected.")
    contents(course, THREE)
    assert '"Course"' in copy("out")
    out = held(tmp_path / "out")
    assert set(out) == {"_config.yml", "_toc.yml", "book/start.md", THREE}
    assert b"Corrected" in out[THREE]
    assert b"answer" not in out[THREE]


def test_away_from_its_edition_a_handout_is_only_restored(course, copy, tmp_path):
    copy("out", "--from", course, "--no-solutions")
    student = Path(shutil.copytree(tmp_path / "out", tmp_path / "far/away"))
    before = held(student)
    (student / "book/start.md").unlink()
    (student / THREE).unlink()
    assert listed(copy(student), "Missing") == [THREE]
    assert held(student) == {name: before[name] for name in before if name != THREE}
    assert "--from" in copy(student, "--solutions", status=1)
    copy(student, "--installed")
    assert '"Stock"' in copy(student)
    assert b"answer" not in held(student)[TWO]


def test_inside_an_edition_only_a_new_handout_comes_from_it(course, copy, monkeypatch):
    monkeypatch.chdir(course / "book")
    assert '"Course"' in copy("../handout", "--no-solutions")
    assert '"Stock"' in copy("../stock", "--no-solutions", "--installed")
    assert '"Stock"' in copy("../stock", "--no-solutions")
    assert '"Stock"' in copy("..")
    said = copy("../../fresh")
    assert '"Stock"' in said
    assert f"--from '{course}'" in said


def test_a_readers_answers_do_not_reach_a_handout(mine, copy, monkeypatch, tmp_path):
    edit(mine / ONE)
    monkeypatch.chdir(mine)
    assert "installed book" in copy("../out", "--no-solutions")
    assert b"mine" not in held(tmp_path / "out")[ONE]


def test_a_bad_edition_gets_one_line_and_nothing_is_written(course, copy, tmp_path):
    assert "no _toc.yml" in copy("out", "--from", "nowhere", status=1)
    assert "own sources" in copy(course, "--from", course, status=1)
    (course / THREE).unlink()
    assert "three" in copy("out", "--from", course, status=1)
    (course / "_toc.yml").write_text("")
    assert "_toc.yml" in copy("out", "--from", course, status=1)
    assert not (tmp_path / "out").exists()


def test_a_name_that_the_terminal_cannot_show_is_no_error(course):
    command = [sys.executable, "-m", "lecnotes", "copy", "out", "--from", course]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert b"To begin" in said
