"""A teacher's whole course, from an installed wheel: site, slides, PDF, homework and an update."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from deno import find_deno_bin
from nbgrader.api import Gradebook
from pypdf import PdfReader

from benchmarks._browser import ROOT
from lecnotes import notebooks
from lecnotes.edition import Edition
from lecnotes.homework.finding import chosen
from lecnotes.site.wheel import WHEEL, write_wheel
from tests.browser.test_building import edit, save

FIRST, SECOND = "book/foundations/generative-classifiers", "book/foundations/regression"
NEW = "book/mine/lengths"
CHAPTER = [
    (
        "markdown",
        [],
        "# Lengths\n\nHow long is a wombat?\n\n**Before you start.** You need "
        "[regression](../foundations/regression.ipynb) and [dropout](../bayes/dropout.ipynb).\n\n"
        "Its length is\n\n$$\n\\ell = \\sqrt{x^2 + y^2} . \\tag{1}\n$$",
    ),
    (
        "code",
        ["hide-input"],
        "import numpy as np\nfrom lecnotes.figures import Slider, explore, figure, line\n"
        "from checks import check_norm\n\n"
        "def reach(y):\n"
        "    return figure(line([0, 3], [0, y]), x='across', y='up', xlim=(0, 5), ylim=(0, 5),\n"
        "                  note=f'length {np.hypot(3, y):.0f}')\n\n"
        "explore(reach, 'A wombat.', y=Slider('Height', [0, 4]))",
    ),
    ("markdown", [], "## Summary\n\n- Square, add, and take the root."),
    ("markdown", [], "## Exercises\n\n### 1. A vector's length\n\nUse equation (1)."),
    ("code", ["exercise"], "def norm(v):\n    raise NotImplementedError\n\n\ncheck_norm(norm)"),
    ("markdown", ["solution"], "**Solution.** Ask Pythagoras."),
    (
        "code",
        ["solution"],
        "def norm_solution(v):\n    return np.sqrt(v @ v)\n\n\ncheck_norm(norm_solution)",
    ),
]
CHECKS = """import numpy as np
from lecnotes.teaching import Checker

check_norm = Checker(
    [(np.array([3.0, 4.0]),)],
    np.linalg.norm,
    hint="Square, add, and take the root.",
    mistakes={"Take the square root.": lambda v: v @ v},
    draw=lambda rng: (rng.normal(size=rng.integers(2, 7)),),
)
"""
TOC = f"""format: jb-book
root: book/index
parts:
  - caption: The course
    numbered: 1
    chapters: [file: {FIRST}, file: {SECOND}, file: {NEW}]
  - caption: Reference
    chapters: [file: book/reference/map, file: book/reference/glossary]
"""


class Teacher:
    """An environment that borrows this one's libraries, but has the package only from a wheel."""

    def __init__(self, home):
        self.home, self.course = home, home / "my course"
        venv.create(home / "venv")
        (packages,) = home.glob("venv/lib/*/site-packages")
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        (home / "venv/bin/deno").symlink_to(find_deno_bin())
        self.install(ROOT)

    def run(self, *words, folder=None):
        unset = ("PYTHONPATH", "GITHUB_REPOSITORY", "LECNOTES_SITE_URL")
        settings = {name: value for name, value in os.environ.items() if name not in unset}
        settings["JUPYTER_PATH"] = str(Path(sys.prefix, "share/jupyter"))
        command = [self.home / "venv/bin/python", *words]
        done = subprocess.run(
            command, cwd=folder or self.course, env=settings, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def lecnotes(self, *words, folder=None):
        return self.run(self.home / "venv/bin/lecnotes", *words, folder=folder)

    def install(self, book):
        write_wheel(book, self.home)
        options = ["--no-deps", "--no-index", "--force-reinstall"]
        self.run("-m", "pip", "install", *options, WHEEL, folder=self.home)

    def build(self):
        self.run(Path(sys.executable).with_name("jupyter-book"), "build", "-W", ".")


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    teacher = Teacher(tmp_path_factory.mktemp("teacher"))
    course = teacher.course
    teacher.lecnotes("copy", course, folder=teacher.home)
    assert str(teacher.home) in teacher.run("-c", "import lecnotes; print(lecnotes.__file__)")
    edit(course / "_config.yml", "title: Classic Ideas of Neural Networks", "title: Wombats 101")
    edit(course / "_config.yml", "author:", "full_book: https://example.org/full/\nauthor:")
    (course / "_toc.yml").write_text(TOC)
    (course / "book/mine").mkdir()
    (course / "book/mine/checks.py").write_text(CHECKS)
    save(course / f"{NEW}.ipynb", CHAPTER)
    teacher.build()
    return teacher


def test_the_site_is_the_edition(teacher, visit):
    site = teacher.course / "_build/html"
    page = visit((site / "book/index.html").as_uri())
    assert page.locator("h1").inner_text().startswith("Wombats 101")
    page.get_by_role("link", name="Begin with the first chapter").click()
    assert page.url.endswith(f"{FIRST}.html")
    page.goto((site / f"{NEW}.html").as_uri())
    away = page.locator("article").get_by_role("link", name="dropout").get_attribute("href")
    assert away == "https://example.org/full/book/bayes/dropout.html"
    assert not (site / "book/bayes").exists()
    assert "Boltzmann machine</strong>" not in (site / "book/reference/glossary.html").read_text()


def test_each_chapter_has_a_deck_whose_figure_works(teacher, visit):
    decks = teacher.course / "_build/html/slides"
    found = {path.relative_to(decks).with_suffix("").as_posix() for path in decks.rglob("*.html")}
    assert found == {FIRST, SECOND, NEW}
    page = visit((decks / f"{NEW}.html").as_uri() + "#figure-reach")
    page.get_by_text("length 3").first.wait_for()
    page.keyboard.press("ArrowUp")
    page.get_by_text("length 5").first.wait_for()


def test_the_pdf_is_the_edition(teacher):
    teacher.lecnotes("pdf", "--out", "course.pdf")
    pages = [page.extract_text() for page in PdfReader(teacher.course / "course.pdf").pages]
    assert "Wombats 101" in pages[0]
    text = " ".join(" ".join(pages).split())
    order = ["Generative classifiers", "Regression", "Lengths", "How long is a", "Ask Pythagoras"]
    assert sorted(order, key=text.index) == order
    assert "Why averaging helps" not in pages[1]


def test_homework_is_marked_on_hidden_cases(teacher):
    marking = teacher.home / "marking"
    teacher.lecnotes("assign", "hw", "lengths:1=3", "regression:1", "--course", marking)
    teacher.run("-m", "nbgrader", "generate_assignment", "hw", folder=marking)
    assert not re.search("Pythagoras|_solution", (marking / "release/hw/hw.ipynb").read_text())
    for student, answer in {"right": "return sum(v**2) ** 0.5", "table": "return 5.0"}.items():
        path = shutil.copytree(marking / "release", marking / "submitted" / student) / "hw/hw.ipynb"
        notebook = notebooks.read(path)
        (stub,) = (cell for cell in notebook["cells"] if cell["id"] == "q1-code")
        stub["source"] = f"def norm(v):\n    {answer}"
        path.write_bytes(notebooks.dumps(notebook))
    teacher.run("-m", "nbgrader", "autograde", "hw", folder=marking)
    with Gradebook(f"sqlite:///{marking / 'gradebook.db'}") as marks:
        assert [marks.find_submission("hw", name).score for name in ("right", "table")] == [3, 0]


def test_an_update_reaches_the_handout_and_keeps_every_edit(teacher):
    course, handout, later = teacher.course, teacher.home / "handout", teacher.home / "later"
    teacher.lecnotes("copy", handout, "--no-solutions")
    assert list(Edition(handout).pages) == list(Edition(course).pages)
    assert "Pythagoras" not in (handout / f"{NEW}.ipynb").read_text()
    edit(course / f"{SECOND}.ipynb", "## Summary", "## What my class should know")
    mine = {name: (course / name).read_bytes() for name in (f"{SECOND}.ipynb", "_toc.yml")}

    shutil.copytree(ROOT / "book", later / "book")
    for name in ("_toc.yml", "_config.yml"):
        shutil.copy(ROOT / name, later)
    for page in (FIRST, SECOND):
        edit(later / f"{page}.ipynb", "## Today", "## Tomorrow")
    teacher.install(later)
    said = teacher.lecnotes("copy", ".")
    assert f"{SECOND}.ipynb" in said
    assert {name: (course / name).read_bytes() for name in mine} == mine
    assert "## Tomorrow" in teacher.lecnotes("copy", ".", "--diff", f"{SECOND}.ipynb")

    teacher.lecnotes("copy", handout)
    assert "## Tomorrow" in (handout / f"{FIRST}.ipynb").read_text("utf-8")
    teacher.build()
    assert "Tomorrow" in (course / f"_build/html/{FIRST}.html").read_text("utf-8")


def test_the_plans_set_exercises_that_exist():
    page = (ROOT / "book/reference/teachers.md").read_text("utf-8")
    picks = re.findall(r"`([a-z-]+:[\d,-]+)`", page)
    assert len(picks) > 25
    assert all(chosen([pick], Edition(ROOT)) for pick in picks)
