import json
import re
import subprocess
import sys

import pytest

from lecnotes import notebooks, solutions
from lecnotes.cli import main
from lecnotes.copying.record import RECORD
from lecnotes.reference.pages import filled

CHAPTER = "book/combining/averaging.ipynb"


@pytest.fixture(autouse=True)
def outside_any_book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def solutions_in(path):
    return sum("solution" in notebooks.tags(cell) for cell in notebooks.read(path)["cells"])


def test_a_copy_restores_missing_files_and_leaves_changed_ones(tmp_path, capsys):
    folder = tmp_path / "my 书"
    assert main(["copy", str(folder)]) == 0
    (folder / CHAPTER).write_text("my answers")
    (folder / "_toc.yml").unlink()
    capsys.readouterr()
    assert main(["copy", str(folder), "--no-solutions"]) == 0
    assert (folder / CHAPTER).read_text() == "my answers"
    assert (folder / "_toc.yml").exists()
    (line,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith(" "))
    assert line.strip() == CHAPTER


def test_untouched_files_follow_the_edition_asked_for(tmp_path):
    main(["copy", str(tmp_path)])
    assert solutions_in(tmp_path / CHAPTER) > 0
    main(["copy", str(tmp_path), "--no-solutions"])
    assert sum(map(solutions_in, tmp_path.rglob("*.ipynb"))) == 0
    assert "NotImplementedError" in (tmp_path / CHAPTER).read_text("utf-8")


def test_a_handout_stays_one_until_the_solutions_are_asked_for(tmp_path):
    main(["copy", str(tmp_path), "--no-solutions"])
    main(["copy", str(tmp_path)])
    assert sum(map(solutions_in, tmp_path.rglob("*.ipynb"))) == 0
    for path in tmp_path.rglob("*.ipynb"):
        path.unlink()
    main(["copy", str(tmp_path)])
    assert solutions_in(tmp_path / CHAPTER) == 0
    main(["copy", str(tmp_path), "--solutions"])
    main(["copy", str(tmp_path)])
    assert solutions_in(tmp_path / CHAPTER) > 0


def test_an_unmarked_handout_of_another_version_stays_one(tmp_path):
    main(["copy", str(tmp_path), "--no-solutions"])
    (tmp_path / RECORD).unlink()
    for path in tmp_path.rglob("*.ipynb"):
        path.write_text(json.dumps(notebooks.read(path)))
    (tmp_path / CHAPTER).unlink()
    main(["copy", str(tmp_path)])
    assert solutions_in(tmp_path / CHAPTER) == 0


def test_one_stripped_chapter_does_not_make_a_handout(tmp_path):
    main(["copy", str(tmp_path)])
    stripped = solutions.without_solutions(notebooks.read(tmp_path / CHAPTER))
    (tmp_path / CHAPTER).write_text(json.dumps(stripped))
    main(["copy", str(tmp_path)])
    assert solutions_in(tmp_path / "book/bayes/dropout.ipynb") > 0


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """The reference pages of a copy that was made with no Sphinx and no torch."""
    folder = tmp_path_factory.mktemp("copy")
    absent = "import sys; sys.modules.update(torch=None, sphinx=None, nbformat=None)"
    program = f"{absent}; from lecnotes.cli import main; sys.exit(main())"
    subprocess.run([sys.executable, "-c", program, "copy", folder], check=True)
    return folder / "book/reference"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("map", "| 1. ["),
        ("mistakes", "dropout scales the biases"),
        ("bibliography", "Srivastava"),
        ("api", "**`mlp("),
        ("api", "**`MDN("),
        ("api", "**`explore("),
        ("api", "**`SEED`**"),
    ],
)
def test_a_generated_page_holds_its_content_in_plain_markdown(reference, name, words):
    text = (reference / f"{name}.md").read_text("utf-8")
    assert words in text
    assert not re.search(r"<svg|```\{|\.html", text)
    links = re.findall(r"\]\(([^)#]+\.ipynb)", text)
    assert len(links) > 10
    assert all((reference / link).is_file() for link in links)


def test_filling_a_page_again_replaces_the_lists_and_keeps_the_words_around_them():
    page = "A\n<!-- generated: x -->\nB\n<!-- generated: x -->\nC\n"
    first = filled("p", page, [], {"x": lambda *_: "old"})
    again = filled("p", first, [], {"x": lambda *_: "new"})
    assert re.sub("<!--.*?-->", "", again).split() == ["A", "new", "B", "new", "C"]


def test_a_file_in_the_way_gets_one_line(tmp_path, capsys):
    (tmp_path / "taken").write_text("mine")
    assert main(["copy", str(tmp_path / "taken")]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert (tmp_path / "taken").read_text() == "mine"


def test_a_copy_relies_on_no_locale(tmp_path):
    strict = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning"]
    subprocess.run([sys.executable, *strict, "-m", "lecnotes", "copy", tmp_path], check=True)
    assert (tmp_path / CHAPTER).exists()
