"""Builds of a one-chapter book, with a private copy of the package to edit."""

import html
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from functools import partial
from pathlib import Path

import psutil
import pytest

from benchmarks._browser import ROOT
from lecnotes import notebooks, solutions
from lecnotes.site.wheel import WHEEL

CELLS = [
    ("markdown", [], "# One\n\nSee [home](../index.md)."),
    ("code", ["hide-input"], "from lecnotes.answer import N\nfrom lecnotes.teaching import claim"),
    ("code", [], "claim('N is small.', N < 3, {'N is': N})"),
    ("markdown", ["solution"], "**Solution.** Words."),
    ("code", ["solution"], "N + 4320"),
]


def save(path, cells):
    cells = [
        {"cell_type": kind, "id": f"c{i}", "metadata": {"tags": tags}, "source": text}
        for i, (kind, tags, text) in enumerate(cells)
    ]
    notebook = {"cells": cells, "nbformat": 4, "nbformat_minor": 5}
    path.write_bytes(notebooks.dumps(notebooks.tidy(solutions.folded(notebook))))


def edit(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


@pytest.fixture
def book(tmp_path):
    root = tmp_path / "my book"
    ignore = shutil.ignore_patterns("files", "records")
    shutil.copytree(ROOT / "lecnotes", root / "lecnotes", ignore=ignore)
    shutil.copy(ROOT / "_config.yml", root)
    (root / "lecnotes/answer.py").write_text("N = 1")
    toc = "format: jb-book\nroot: book/index\nchapters:\n- file: book/part/one\n"
    (root / "_toc.yml").write_text(toc)
    (root / "book/part").mkdir(parents=True)
    (root / "book/index.md").write_text("# Home")
    save(root / "book/part/one.ipynb", CELLS)
    return root


def build(root, repository=""):
    settings = {"PYTHONPATH": str(root), "GITHUB_REPOSITORY": repository, "LECNOTES_SITE_URL": ""}
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", "."]
    return subprocess.run(
        command, cwd=root, env=os.environ | settings, capture_output=True, text=True
    )


def page(root):
    return (root / "_build/html/book/part/one.html").read_text("utf-8")


def test_editing_the_package_runs_the_chapters_again_and_a_false_claim_fails(book):
    assert "ran book/part/one" in build(book).stdout
    assert "N is: 1" in page(book)
    assert re.search(r'(?s)"ln-solution".*Words\..*4321.*</details>', page(book))
    assert page(book).count("Show the solution") == 1
    assert not re.search("colab|mybinder|github.com", page(book))
    assert "ran book/part/one" not in build(book).stdout
    (book / "lecnotes/answer.py").write_text("N = 2 + 0")
    assert build(book).returncode == 0
    assert "N is: 2" in page(book)
    (book / "lecnotes/answer.py").write_text("N = 30")
    failed = build(book)
    assert failed.returncode != 0
    assert "This no longer holds: N is small." in failed.stdout + failed.stderr


def ran(root):
    done = build(root)
    assert done.returncode == 0, done.stdout + done.stderr
    return set(re.findall(r"ran book/part/(\w+)", done.stdout))


def test_only_the_chapters_that_used_a_file_run_again_and_sidebars_follow_the_contents(book):
    assert ran(book) == {"one"}
    two, marks = book / "book/part/two.ipynb", book / "book/part/marks.csv"
    marks.write_text("12345")
    save(two, [("markdown", [], "# Second"), ("code", [], "print(open('marks.csv').read())")])
    edit(book / "_toc.yml", "part/one\n", "part/one\n- file: book/part/two\n")
    (book / "lecnotes/unused.py").write_text("")
    assert ran(book) == {"two"}
    assert "Second" in page(book)

    marks.write_text("67890")
    edit(book / "book/part/one.ipynb", "See ", "Visit ")
    assert ran(book) == {"two"}
    assert "67890" in (book / "_build/html/book/part/two.html").read_text("utf-8")
    assert "Visit " in page(book)

    edit(two, "# Second", "# Renamed")
    assert ran(book) == set()
    assert "Renamed" in page(book)

    edit(book / "lecnotes/answer.py", "1", "2")
    assert ran(book) == {"one"}

    edit(book / "_toc.yml", "- file: book/part/two\n", "")
    assert ran(book) == set()
    assert "Renamed" not in page(book)
    assert not list((book / "_build/html").rglob("two.*"))


def test_a_page_whose_writing_was_cut_short_is_written_by_the_next_build(book):
    ran(book)
    written = book / "_build/html/book/part/one.html"
    old, times = written.read_bytes(), written.stat()
    edit(book / "lecnotes/answer.py", "1", "2")
    ran(book)
    written.write_bytes(old)
    os.utime(written, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert ran(book) == set()
    assert "N is: 2" in page(book)


@pytest.mark.parametrize(
    "command", [["lecnotes", "preview", "book/part/one.ipynb"], ["jupyter-book", "build", "."]]
)
def test_ctrl_c_stops_the_kernels_at_once(book, command):
    slow = "import time\nopen('started', 'w').close()\ntime.sleep(200)"
    save(book / "book/part/one.ipynb", [CELLS[0], ("code", [], slow)])
    program = Path(sys.executable).with_name(command[0])
    # A shell starts a background job, and so its children, deaf to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(
        [program, *command[1:]], cwd=book, stderr=subprocess.DEVNULL, preexec_fn=listen
    ) as running:
        while not (book / "book/part/started").exists():
            assert running.poll() is None
            time.sleep(0.1)
        kernels = running.children(recursive=True)
        running.send_signal(signal.SIGINT)
        status = running.wait(timeout=15)
    assert status == (130 if command[0] == "lecnotes" else 1)
    assert kernels
    assert not any(kernel.is_running() for kernel in kernels)


def test_launch_links_lead_to_what_publishing_puts_there(book, tmp_path):
    assert build(book, "owner/name").returncode == 0
    remote = tmp_path / "remote.git"
    subprocess.run(["git", "init", "-q", "--bare", remote], check=True)
    subprocess.run(["bash", ROOT / ".ci/publish", book / "_build/html", remote], check=True)
    links = html.unescape(page(book))
    branch, path = re.search(
        r'colab\.research[\w./]*/owner/name/blob/([^/]+)/([^"]+)', links
    ).groups()
    subprocess.run(["git", "clone", "-q", "-b", branch, remote, tmp_path / "pages"], check=True)
    (opened,) = re.findall(r'mybinder\.org/v2/gh/owner/name/HEAD\?urlpath=lab/tree/([^"]+)', links)
    assert (book / opened).is_file()
    assert (tmp_path / "pages/.nojekyll").exists()
    assert f'href="../../{path}"' in links  # the download button gives the same copy

    title, setup, imports, _, words, code = notebooks.read(tmp_path / "pages" / path)["cells"]
    assert f"https://owner.github.io/name/{WHEEL}" in notebooks.source(setup)
    exec(notebooks.source(setup).replace("subprocess.run", "must_not_be_called"), {})
    assert "(https://owner.github.io/name/book/index.html)" in notebooks.source(title)
    assert notebooks.source(words).startswith("<details>")
    assert notebooks.source(code).startswith("<details>")
    assert code["cell_type"] == "markdown"
    assert notebooks.source(imports).startswith("# @title The imports\n")
    for cell in (setup, imports):
        assert cell["metadata"]["cellView"] == "form"
        assert cell["metadata"]["jupyter"] == {"source_hidden": True}
    packed = zipfile.ZipFile(tmp_path / "pages" / WHEEL).namelist()
    assert {"lecnotes/answer.py", "lecnotes/_book/book/part/one.ipynb"} <= set(packed)


def test_one_chapter_can_be_previewed_alone(book):
    (book / "book/part/marks.csv").write_text("12345")
    save(book / "book/part/one.ipynb", [*CELLS, ("code", [], "print(open('marks.csv').read())")])
    save(book / "book/part/other.ipynb", [("code", [], "1 / 0")])
    command = [sys.executable, "-m", "lecnotes", "preview", "book/part/one.ipynb"]
    environment = os.environ | {"PYTHONPATH": str(book)}
    printed = subprocess.check_output(command, cwd=book, env=environment, text=True)
    built = book / "_build/preview/one/_build/html/one.html"
    assert printed.splitlines()[-1] == built.resolve().as_uri()
    assert "N is: 1" in built.read_text("utf-8")
    assert "12345" in built.read_text("utf-8")


def test_the_api_page_is_made_again_only_when_its_inputs_change(book):
    toc = book / "_toc.yml"
    toc.write_text(toc.read_text() + "- file: book/api\n")
    (book / "book/api.md").write_text("# API\n\n<!-- generated: api -->\n")
    chapter, made = book / "book/part/one.ipynb", book / "_build/.doctrees/book/api.doctree"

    def is_remade_after(path, old, new):
        before = made.stat().st_mtime_ns
        edit(path, old, new)
        assert build(book).returncode == 0
        return made.stat().st_mtime_ns != before

    assert build(book).returncode == 0
    assert not is_remade_after(chapter, "See ", "**Before you start.** See ")
    assert is_remade_after(
        chapter, "from lecnotes.t", "from lecnotes.data import mnist\\nfrom lecnotes.t"
    )
    assert is_remade_after(book / "lecnotes/figures/style.py", "A see-through", "A glassy")
    text = (book / "_build/html/book/api.html").read_text("utf-8")
    assert "A glassy" in text
    assert "Used in:" in text
