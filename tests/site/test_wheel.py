import json
import re
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import nbformat
import pytest

from benchmarks._browser import serve
from lecnotes import files
from lecnotes.site.wheel import RELEASES, WHEEL, write_wheel


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    book = tmp_path_factory.mktemp("book")
    shown = nbformat.v4.new_output("stream", text="the answer")
    cell = nbformat.v4.new_code_cell("open('data.csv')", outputs=[shown])
    for name in ("one.ipynb", "omitted.ipynb"):
        files.write(book / name, json.dumps(nbformat.v4.new_notebook(cells=[cell])).encode())
    for name in ("data.csv", "marks.csv", "_static/look.css"):
        files.write(book / name, b"")
    files.write(book / "_config.yml", b"title: Course")
    files.write(book / "_toc.yml", b"format: jb-book\nroot: one")
    write_wheel(book, book / "_build")
    return book / "_build"


def test_the_wheel_carries_the_edition_and_no_more(site):
    with zipfile.ZipFile(site / WHEEL) as wheel:
        names = {name.partition("/_book/")[2] for name in wheel.namelist() if "/_book/" in name}
        assert names == {"_config.yml", "_toc.yml", "one.ipynb", "data.csv", "_static/look.css"}
        assert b"the answer" not in wheel.read("lecnotes/_book/one.ipynb")


def test_pip_installs_todays_package_from_the_first_releases_address(site, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    with serve(site) as address:
        wheel = f"{address}package/lecnotes-0.1.0-py3-none-any.whl"
        subprocess.run([*pip, "--no-cache-dir", "--target", tmp_path, wheel], check=True)
    command = [sys.executable, "-m", "lecnotes"]
    said = subprocess.check_output([*command, "--version"], cwd=tmp_path, text=True)
    assert said == f"lecnotes {version('lecnotes')}\n"
    subprocess.run([*command, "copy", "mine"], cwd=tmp_path, check=True)
    assert [path.name for path in (tmp_path / "mine").rglob("*.ipynb")] == ["one.ipynb"]


def test_every_release_keeps_its_address():
    changes = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
    assert set(re.findall(r"(?m)^## (\d\S*)", changes)) == set(RELEASES)
