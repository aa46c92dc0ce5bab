"""A change to anything that a process used is seen, and a change to anything else is not."""

import json
import os
import py_compile
import subprocess
import sys

import pytest

from lecnotes.site import watch


def watched(folder, code):
    """What the code prints, and a function that names the paths which have changed since."""
    log = folder.parent / f"{folder.name}.log"
    start = f"import runpy; runpy.run_path({watch.__file__!r})['watch']({str(log)!r})\n"
    printed = subprocess.check_output([sys.executable, "-c", start + code], cwd=folder, text=True)
    used = dict(map(json.loads, log.read_bytes().splitlines()))
    return printed, lambda: [path for path in used if watch.state(path) != used[path]]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("open('a.csv').read()", "a.csv"),
        ("open(b'a.csv', 'r+').read()", "a.csv"),
        ("import os; os.open('a.csv', os.O_RDONLY)", "a.csv"),
        ("import numpy; numpy.loadtxt('a.csv')", "a.csv"),
        ("import os; os.chdir('data'); open('../a.csv')", "a.csv"),
        ("import threading; threading.Thread(target=open, args=['a.csv']).start()", "a.csv"),
        ("import glob; glob.glob('data/*.csv')", "data/new.csv"),
        ("import os; os.listdir()", "new.csv"),
        ("import os; os.path.exists('new.csv')", "new.csv"),
        ("import pathlib; pathlib.Path('new.csv').is_file()", "new.csv"),
        ("try: open('new.csv')\nexcept OSError: pass", "new.csv"),
        ("import local", "local.py"),
        ("try: import new\nexcept ImportError: pass", "new.py"),
        ("import colorsys", "colorsys.py"),
    ],
)
def test_a_change_to_what_was_used_is_seen(tmp_path, code, name):
    (tmp_path / "data").mkdir()
    for existing in ("a.csv", "local.py"):
        (tmp_path / existing).write_text("1")
    _, changed = watched(tmp_path, code)
    assert changed() == []
    (tmp_path / name).write_text("2")
    assert len(changed()) == 1


def test_neighbours_scratch_files_and_a_process_s_own_output_do_not_count(tmp_path):
    (tmp_path / "local.py").write_text("1")
    code = """
import local, importlib.metadata, os, pathlib, shutil, tempfile
importlib.metadata.entry_points()
pathlib.Path("out.txt").write_text("mine")
with tempfile.TemporaryDirectory() as scratch:
    open(shutil.copy("out.txt", scratch)).read()
    os.listdir(scratch)
"""
    _, changed = watched(tmp_path, code)
    (tmp_path / "local.py").write_text("1")
    (tmp_path / "neighbour.py").write_text("2")
    assert changed() == []


def test_a_library_s_source_and_compiled_modules_count(tmp_path):
    code = "import numpy; print(numpy.__file__); print(numpy._core._multiarray_umath.__file__)"
    printed, _ = watched(tmp_path, code)
    used = dict(map(json.loads, tmp_path.with_suffix(".log").read_bytes().splitlines()))
    assert [used[path] for path in printed.splitlines()] == [
        *map(watch.state, printed.splitlines())
    ]


def test_a_stale_pyc_is_not_run(tmp_path):
    module = tmp_path / "local.py"
    module.write_text("N = 1")
    py_compile.compile(module, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    times = module.stat()
    module.write_text("N = 2")
    os.utime(module, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert watched(tmp_path, "import local; print(local.N)")[0] == "2\n"
