"""Strict builds of a small edition, one after another as its teacher changes the contents."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from lecnotes import notebooks

ROOT = Path(__file__).parents[2]
FULL = "https://example.org/full/book/"
LINKS = (
    "**Before you start.** Read [Laplace](../bayes/laplace.ipynb#equation-1), [a draft](draft.md), "
    "[the nets](../generative/dbn.ipynb#figure-x) and {doc}`the notation <../reference/notation>`."
)
SAY = "from lecnotes.teaching import say\nsay('It is in [the RBM](../generative/rbm.ipynb).')"


def write(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [notebooks.new_cell(kind, text, kind) for kind, text in cells]
    notebook = notebooks.tidy({"cells": cells, "nbformat": 4, "nbformat_minor": 5})
    path.write_bytes(notebooks.dumps(notebook))


def build(root, chapters, **config):
    def part(names, **options):
        return {"caption": "A part", "chapters": [{"file": f"book/{n}"} for n in names], **options}

    parts = [part(chapters, numbered=True), part(["reference/map", "reference/glossary"])]
    toc = {"format": "jb-book", "root": "book/index", "parts": parts}
    config["sphinx"] = {"extra_extensions": ["lecnotes.site"]}
    for name, content in (("_toc.yml", toc), ("_config.yml", config)):
        (root / name).write_text(json.dumps(content))
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", "--keep-going", root]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    return done.returncode, re.findall("WARNING: (.*)", done.stdout + done.stderr)


def test_an_edition_builds_strictly_and_follows_each_change(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "")
    monkeypatch.setenv("LECNOTES_SITE_URL", "")
    book, site = tmp_path / "book", tmp_path / "_build/html"
    shutil.copytree(ROOT / "book/reference", book / "reference")
    welcome = notebooks.read(ROOT / "book/index.ipynb")["cells"]
    prose = "\n\n".join(cell["source"] for cell in welcome if cell["cell_type"] == "markdown")
    write(book / "index.ipynb", ("markdown", prose))
    write(book / "own/week 1.ipynb", ("markdown", f"# Week one\n\n{LINKS}"), ("code", SAY))
    write(book / "generative/dbn.ipynb", ("markdown", "# Left on the disk"))
    (book / "own/draft.md").write_text("# Draft\n\nOn the Hessian.")

    def page(name):
        text = (site / f"book/{name}.html").read_text("utf-8")
        return text.partition("<article")[2].partition("</article>")[0]

    def away(text):
        return re.findall(rf"{FULL}([\w/#.-]+)", text)

    assert build(tmp_path, ["own/week 1"], title="Mine", full_book=FULL[:-5]) == (0, [])
    stock = ["bayes/laplace.html#equation-1", "generative/dbn.html#figure-x", "generative/rbm.html"]
    assert away(page("own/week 1")) == [*stock[:2], "reference/notation.html", stock[2]]
    download = site / "_sources/book/own/week 1.ipynb"
    assert away(download.read_text("utf-8")) == stock
    assert ", a draft, " in page("own/week 1")
    assert "<h1>Mine<" in page("index")
    assert re.search(r'href="own/week%201.html"[^>]*>(<[^>]*>)*Begin', page("index"))
    assert "# Mine" in (site / "_sources/book/index.ipynb").read_text("utf-8")
    assert "Not in this edition" in page("reference/map")
    assert "term-hessian" not in page("reference/glossary")

    laplace = "# Laplace\n\n**Before you start.** Nothing.\n\n$$ x \\tag{1} $$"
    write(book / "bayes/laplace.ipynb", ("markdown", laplace))
    chapters = ["own/draft", "own/week 1", "bayes/laplace"]
    assert build(tmp_path, chapters, title="Ours") == (0, [])
    assert 'href="../bayes/laplace.html#equation-1"' in page("own/week 1")
    assert not away(page("own/week 1") + download.read_text("utf-8"))
    assert "It is in the RBM." in page("own/week 1")
    assert "<h1>Ours<" in page("index")
    assert re.search(r'href="own/draft.html"[^>]*>(<[^>]*>)*Begin', page("index"))
    assert ">2. Week one</text>" in page("reference/map")
    assert "Later in this edition: 3." in page("reference/map")
    assert "term-hessian" in page("reference/glossary")

    typos = ["../generative/rmb.ipynb", "../bayes/laplace.ipynb#equation-2"]
    (book / "own/draft.md").write_text("# Draft\n\n" + " ".join(f"[a]({to})" for to in typos))
    failed, warnings = build(tmp_path, chapters, title="Ours")
    assert failed
    assert [re.search("rmb|equation-2", line)[0] for line in warnings] == ["rmb", "equation-2"]
