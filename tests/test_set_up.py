"""The set-up script, with a fake pip and an index on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import time

import pytest

from benchmarks._browser import serve
from tools import set_up

FAKE_PIP = """#!/bin/sh
[ "$1" = --version ] && echo "pip 1 from {venv}/lib/pip (python {python})" && exit
echo "$@" >> {venv}/bin/log
case "$*" in *"$PIP_FAILS_ON"*) exit 1;; esac
"""


def fake_venv(venv, python=set_up.THIS_PYTHON):
    (venv / "bin").mkdir(parents=True)
    (venv / "pyvenv.cfg").touch()
    (venv / "bin/pip").write_text(FAKE_PIP.format(venv=venv, python=python))
    (venv / "bin/pip").chmod(0o755)


def finished_venv(venv, python=set_up.THIS_PYTHON):
    fake_venv(venv, python)
    for name in ("lecnotes-1", "torch-2.0+cpu"):
        (venv / f"lib/python/site-packages/{name}.dist-info").mkdir(parents=True)
        (venv / f"lib/python/site-packages/{name}.dist-info/RECORD").touch()
    (venv / "installed").touch()


@pytest.fixture
def venv(tmp_path, monkeypatch):
    (tmp_path / "tests").mkdir()
    for name in set_up.INPUTS:
        (tmp_path / name).write_text("torch==2.0\n")
    monkeypatch.setattr(set_up, "ROOT", tmp_path)
    monkeypatch.setenv("TORCH_INDEX", "")
    monkeypatch.setenv("PIP_FAILS_ON", "nothing at all")
    return tmp_path / "venv"


@pytest.fixture
def run(venv, monkeypatch):
    """Run the script, and return what it did: "venv", or the arguments of a pip install."""
    check_call = subprocess.check_call

    def without_a_real_venv(command, **options):
        if command[1:4] != ["-m", "venv", "--clear"]:
            return check_call(command, **options)
        shutil.rmtree(venv, ignore_errors=True)
        fake_venv(venv)
        return (venv / "bin/log").write_text("venv\n")

    def run(*flags):
        monkeypatch.setattr(subprocess, "check_call", without_a_real_venv)
        monkeypatch.setattr(sys, "argv", ["set_up.py", str(venv), *flags])
        set_up.main()
        log = venv / "bin/log"
        return log.read_text().splitlines() if log.exists() else []

    return run


INSTALLS = ["install -r requirements.txt", "install --no-deps -r tests/requirements.txt"]
OTHER = next(python for python in set_up.PYTHONS if python != set_up.THIS_PYTHON)
linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere torch is the CPU build")


def test_a_wrong_python_is_named_before_anything_changes(venv, run, monkeypatch):
    monkeypatch.setattr(set_up, "THIS_PYTHON", "3.10")
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 to 3\.13, and this is 3\.10"):
        run()
    assert not venv.exists()


def test_a_sound_venv_is_kept_unless_another_python_is_asked_for(venv, run):
    finished_venv(venv, OTHER)
    assert run() == []
    assert run("--this-python") == ["venv", *INSTALLS]


def test_a_venv_of_an_unsupported_python_is_rebuilt(venv, run):
    finished_venv(venv, "3.10")
    assert run() == ["venv", *INSTALLS]


def test_a_copied_venv_is_rebuilt(venv, run):
    finished_venv(venv.with_name("original"))
    shutil.copytree(venv.with_name("original"), venv)
    assert run() == ["venv", *INSTALLS]


@pytest.mark.parametrize("lost", ["bin/pip", "lib/*/*/torch*/RECORD"])
def test_a_broken_venv_is_rebuilt(venv, run, lost):
    finished_venv(venv)
    next(venv.glob(lost)).unlink()
    assert run() == ["venv", *INSTALLS]


@pytest.mark.parametrize(
    "change",
    [
        lambda venv: (venv / "installed").unlink(),
        lambda venv: os.utime(venv / "installed", (0, 0)),
        lambda venv: shutil.rmtree(next(venv.glob("lib/*/*/torch*"))),
    ],
)
def test_a_sound_venv_that_lacks_something_is_completed(venv, run, change):
    finished_venv(venv)
    change(venv)
    assert run() == INSTALLS


@pytest.mark.parametrize("files", [["bin/mine"], ["pyvenv.cfg", "thesis.tex"]])
def test_only_a_venv_is_ever_removed(venv, run, files):
    (venv / "bin").mkdir(parents=True)
    for name in files:
        (venv / name).touch()
    with pytest.raises(SystemExit, match="left alone"):
        run()
    assert all((venv / name).exists() for name in files)


def test_a_failed_install_is_not_taken_for_a_finished_one(venv, run, monkeypatch):
    monkeypatch.setenv("PIP_FAILS_ON", "--no-deps")
    with pytest.raises(subprocess.CalledProcessError):
        run()
    assert not (venv / "installed").exists()


@linux
@pytest.mark.parametrize("fails_on", ["nothing at all", "--index-url"])
def test_torch_is_first_sought_in_an_index_that_answers(tmp_path, run, monkeypatch, fails_on):
    (tmp_path / "cpu/torch").mkdir(parents=True)
    monkeypatch.setenv("PIP_FAILS_ON", fails_on)
    with serve(tmp_path) as address:
        monkeypatch.setenv("TORCH_INDEX", f"{address}cpu")
        _, torch, *rest = run()
    assert torch.endswith(f"--index-url {address}cpu torch==2.0")
    assert rest == INSTALLS


@linux
@pytest.mark.parametrize("hangs", [False, True])
def test_an_index_that_refuses_or_hangs_costs_little_time(run, monkeypatch, capsys, hangs):
    monkeypatch.setattr(set_up, "PATIENCE", 0.2)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if hangs:
            server.listen()
        monkeypatch.setenv("TORCH_INDEX", f"http://127.0.0.1:{server.getsockname()[1]}")
        start = time.monotonic()
        assert run() == ["venv", *INSTALLS]
        assert time.monotonic() - start < 5
    assert "3 GB" in capsys.readouterr().out
