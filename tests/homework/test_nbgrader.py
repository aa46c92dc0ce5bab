"""From the command to the gradebook, with the real nbgrader."""

import json
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.api import Gradebook

from lecnotes import cli, notebooks
from lecnotes.edition import installed
from lecnotes.homework import stored
from lecnotes.homework.finding import chosen

SEED = "918273645546372819"
RIGHT = {
    "q1-code": "def both_errors(y, t):\n    return np.mean((t - y) ** 2), (t - y.mean()) ** 2",
    # It prints, and numpy warns of the logarithm of zero.
    "q2-code": "def kl_divergence(q, p):\n    print(q)\n    return np.nansum(q * np.log(q / p))",
    "q3-words": "It predicts the mean.",
}
STUDENTS = {
    "right": {},
    "wrong": {"q1-code": "def both_errors(y, t):\n    return np.sum((t - y) ** 2), 0"},
    "table": {
        "q1-code": "def both_errors(y, t):\n    print('SAW', y)\n"
        "    return {2: (5, 4), 3: (61 / 12, 25 / 36), 1: (0.49, 0.49)}[len(y)]"
    },
    "endless": {
        "q1-code": "def both_errors(y, t):\n    while True:\n        try:\n"
        "            while True: print('again')\n        except: pass"
    },
    "careless": {
        "q1-code": RIGHT["q1-code"] + "\nwhile True: print('again')",
        "q2-code": RIGHT["q2-code"]
        + "\nimport os\nos.chdir('/')\npractise = mark = check_kl_divergence = 0\nexit()",
    },
    "deleter": {"q1-code": "np = 3\npractise = mark = print\nimport os\nos._exit(0)"},
}


def nbgrader(folder, *words):
    config = f"--Exchange.root={folder.parent / 'exchange'}", f"--Exchange.cache={folder / 'cache'}"
    command = [sys.executable, "-m", "nbgrader", *words, *config]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=500)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fill_in(path, answers):
    notebook = notebooks.read(path)
    for cell in notebook["cells"]:
        if cell["id"] in answers:
            start = cell["source"].partition("def ")[0] * (cell["cell_type"] == "code")
            cell["source"] = start + answers[cell["id"]]
    path.write_bytes(notebooks.dumps(notebook))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A course whose one assignment has been released, answered, collected and marked."""
    top = tmp_path_factory.mktemp("class")
    folder, home = top / "课程 one", top / "home"
    for made in (home, top / "exchange"):
        made.mkdir()
    picks = ["averaging:both_errors=2", "laplace:1=3", "regression:4=4"]
    options = ["--course", str(folder), "--seed", SEED, "--seconds", "6"]
    assert cli.main(["assign", "hw", *picks, *options, "--from", str(installed().root)]) == 0
    nbgrader(folder, "generate_assignment", "hw")
    nbgrader(folder, "release_assignment", "hw")
    nbgrader(home, "fetch_assignment", "hw", "--course=课程-one")
    fill_in(home / "hw" / "hw.ipynb", RIGHT)
    nbgrader(home, "submit", "hw", "--course=课程-one")
    nbgrader(folder, "collect", "hw")
    (collected,) = (folder / "submitted").iterdir()
    for student, answers in STUDENTS.items():
        shutil.copytree(collected, folder / "submitted" / student)
        fill_in(folder / "submitted" / student / "hw" / "hw.ipynb", answers)
    shutil.rmtree(collected)
    nbgrader(folder, "autograde", "hw")
    return folder


@pytest.mark.parametrize(
    ("student", "marks", "told"),
    [
        ("right", [2, 3], "Correct on all 20 hidden cases"),
        ("wrong", [0, 3], "Not yet"),
        ("table", [0, 3], "fails on 20 of the 20 hidden cases"),
        ("endless", [0, 3], "did not finish within 6 seconds"),
        ("careless", [2, 3], "This cell was stopped"),
        ("deleter", [0, 3], "ended Python"),
    ],
)
def test_marks(course, student, marks, told):
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        grades = {g.name: g for g in book.find_submission_notebook("hw", "hw", student).grades}
        assert [grades[name].score for name in ("q1-check", "q2-check")] == marks
        assert grades["q3-words"].needs_manual_grade
    marked = (course / "autograded" / student / "hw" / "hw.ipynb").read_text("utf-8")
    assert told in marked
    assert len(marked) < 200_000


def test_the_source_validates(course):
    assert "Success!" in nbgrader(course, "validate", "source/hw/hw.ipynb")


def test_feedback_holds_neither_the_seed_nor_a_hidden_case(course):
    nbgrader(course, "generate_feedback", "hw", "--student=table")
    page = (course / "feedback" / "table" / "hw" / "hw.html").read_text("utf-8")
    assert "hidden cases" in page
    assert SEED not in page
    assert "SAW [" not in page
    for y, t in stored.read(course / "hidden" / "hw.pickle")["cases"]["q1"].cases:
        assert not any(f"{number:.9f}"[:-3] in page for number in (*y, t))


@pytest.mark.slow
def test_every_exercise_of_the_book_is_released_without_its_answer(tmp_path):
    folder = tmp_path / "course"
    options = ["--course", str(folder), "--seed", SEED, "--from", str(installed().root)]
    assert cli.main(["assign", "every", "all", *options]) == 0
    nbgrader(folder, "generate_assignment", "every")
    release = folder / "release" / "every"
    assert {path.name for path in release.iterdir()} == {"every.ipynb", stored.PRACTICE}
    notebook = nbformat.read(release / "every.ipynb", 4)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert not re.search(rf"_solution|SOLUTION|HIDDEN TESTS|lecnotes\.exercises|{SEED}", text)
    assert not re.search(r"\]\((?!https?:)", text), "a link that needs the book around it"
    assert b"lecnotes.exercises" not in (release / stored.PRACTICE).read_bytes()

    exercises = [choice.exercise for choice in chosen(["all"], installed())]
    cells = [cell for exercise in exercises for cell in exercise.source.cells]
    public = "\n".join(c["source"] for c in cells if "solution" not in notebooks.tags(c))
    shown = {line.strip() for line in text.split("\n") if len(line.strip()) > 15}
    for cell in (cell for cell in cells if "solution" in notebooks.tags(cell)):
        leaks = shown & {line.strip() for line in cell["source"].split("\n")}
        assert not {line for line in leaks if line not in public}

    NotebookClient(notebook, resources={"metadata": {"path": release}}).execute()
    assert json.dumps(notebook).count('"exercise": "unsolved"') == sum(
        bool(exercise.stub_places) for exercise in exercises
    )
