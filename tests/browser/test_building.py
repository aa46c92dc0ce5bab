"""Builds of a one-chapter book, with a private copy of the package to edit."""

import html
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from benchmarks._browser import ROOT
from lecnotes import notebooks
from lecnotes.site.wheel import WHEEL

CELLS = [
    ("markdown", [], "# One\n\nSee [home](../index.md)."),
    ("code", [], "from lecnotes.answer import N\nfrom lecnotes.teaching import claim"),
    ("code", [], "claim('N is small.', N < 3, {'N is': N})"),
    ("markdown", ["solution"], "**Solution.** Words."),
    ("code", ["solution"], "N + 1"),
]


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
    cells = [
        {"cell_type": kind, "id": f"c{i}", "metadata": {"tags": tags}, "source": text}
        for i, (kind, tags, text) in enumerate(CELLS)
    ]
    notebook = notebooks.tidy({"cells": cells, "nbformat": 4, "nbformat_minor": 5})
    (root / "book/part/one.ipynb").write_bytes(notebooks.dumps(notebook))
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
    assert not re.search("colab|mybinder|github.com", page(book))
    assert "ran book/part/one" not in build(book).stdout
    (book / "lecnotes/answer.py").write_text("N = 2 + 0")
    assert build(book).returncode == 0
    assert "N is: 2" in page(book)
    (book / "lecnotes/answer.py").write_text("N = 30")
    failed = build(book)
    assert failed.returncode != 0
    assert "This no longer holds: N is small." in failed.stdout + failed.stderr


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

    setup, title, *_, words, code = notebooks.read(tmp_path / "pages" / path)["cells"]
    assert f"https://owner.github.io/name/{WHEEL}" in notebooks.source(setup)
    exec(notebooks.source(setup).replace("subprocess.run", "must_not_be_called"), {})
    assert "(https://owner.github.io/name/book/index.html)" in notebooks.source(title)
    assert notebooks.source(words).startswith("<details>")
    assert code["metadata"]["cellView"] == "form"
    packed = zipfile.ZipFile(tmp_path / "pages" / WHEEL).namelist()
    assert {"lecnotes/answer.py", "lecnotes/_book/book/part/one.ipynb"} <= set(packed)


def test_one_chapter_can_be_previewed_alone(book):
    command = [sys.executable, "-m", "lecnotes", "preview", "book/part/one.ipynb"]
    environment = os.environ | {"PYTHONPATH": str(book)}
    printed = subprocess.check_output(command, cwd=book, env=environment, text=True)
    built = book / "_build/preview/one/_build/html/one.html"
    assert printed.splitlines()[-1] == built.resolve().as_uri()
    assert "N is: 1" in built.read_text("utf-8")


def test_the_api_page_is_made_again_only_when_its_inputs_change(book):
    toc = book / "_toc.yml"
    toc.write_text(toc.read_text() + "- file: book/api\n")
    (book / "book/api.md").write_text("# API\n\n<!-- generated: api -->\n")
    chapter, made = book / "book/part/one.ipynb", book / "_build/.doctrees/book/api.doctree"

    def is_remade_after(path, old, new):
        before = made.stat().st_mtime_ns
        path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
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
