"""Make or mend the virtual environment. Every make target starts here.

This file runs on Python 3.6 and later, so that it can say which version the book needs.
"""

import argparse
import os
import re
import subprocess
import sys
import threading
import urllib.request
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = ("3.11", "3.12", "3.13")
THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
INPUTS = ("requirements.txt", "tests/requirements.txt", "pyproject.toml")
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
PATIENCE = 4  # seconds for that index to answer
VENV_PARTS = {"bin", "etc", "include", "installed", "lib", "lib64", "man", "pyvenv.cfg", "share"}
VENV_PARTS |= {".DS_Store", ".gitignore", ".lock", "CACHEDIR.TAG"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("venv", type=Path)
    parser.add_argument("--this-python", action="store_true", help="keep no venv of another")
    options = parser.parse_args()
    venv = options.venv.resolve()
    allowed = {THIS_PYTHON} & set(PYTHONS) if options.this_python else set(PYTHONS)
    if python_of(venv) not in allowed:
        create(venv)
    if not is_current(venv):
        install(venv)


def python_of(venv: Path) -> str:
    """The version of Python in a sound venv. One that is broken, half-made or moved has none."""
    try:
        said = subprocess.check_output([venv / "bin/pip", "--version"], stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return ""
    found = re.search(r" from (.+) \(python (.+)\)", os.fsdecode(said))
    whole = all((info / "RECORD").exists() for info in venv.glob("lib/*/*/*.dist-info"))
    return found[2] if found and whole and venv in Path(found[1]).resolve().parents else ""


def create(venv: Path) -> None:
    if THIS_PYTHON not in PYTHONS:
        sys.exit(
            f"The book needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and this is {THIS_PYTHON}.\n"
            "Install one of those and name it, as in: make book PYTHON=python3.12"
        )
    if venv.is_file() or not (is_only_a_venv(venv) or all(p.is_dir() for p in venv.rglob("*"))):
        sys.exit(
            f"{venv} holds files that are not a virtual environment's, so it is left alone.\n"
            "Move it away, or name another folder, as in: make book VENV=/path/to/folder"
        )
    say(f"{'Rebuilding' if venv.exists() else 'Making'} {venv} with Python {THIS_PYTHON}")
    subprocess.check_call([sys.executable, "-m", "venv", "--clear", venv])


def is_only_a_venv(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").is_file() and {p.name for p in folder.iterdir()} <= VENV_PARTS


def is_current(venv: Path) -> bool:
    """Whether an installation finished since the lists last changed, and nothing has gone."""
    stamp = venv / "installed"
    changed = max((ROOT / name).stat().st_mtime for name in INPUTS)
    if not stamp.exists() or stamp.stat().st_mtime < changed:
        return False
    present = {plain(info.name.split("-")[0]) for info in venv.glob("lib/*/*/*.dist-info")}
    pinned = re.findall(r"(?m)^([\w.-]+)==", requirements())
    return {"lecnotes", *map(plain, pinned)} <= present


def plain(name: str) -> str:
    return re.sub(r"[-.]", "_", name.lower())


def requirements() -> str:
    return (ROOT / "requirements.txt").read_text(encoding="utf-8")


def install(venv: Path) -> None:
    pip = [str(venv / "bin/pip"), "install"]
    [torch] = re.findall(r"(?m)^torch==(\S+)", requirements())
    index = os.environ.get("TORCH_INDEX", CPU_INDEX)
    # Only on Linux is pip's usual torch a GPU build.
    if sys.platform == "linux" and index and not any(venv.glob(f"lib/*/*/torch-{torch}*")):
        say("Installing the CPU build of torch")
        only = ["--no-deps", "--retries", "1", "--timeout", "15", "--index-url", index]
        if not answers(f"{index}/torch/") or subprocess.call([*pip, *only, f"torch=={torch}"]):
            say("PyTorch's index did not supply it. pip's usual build may be a download of 3 GB")
    say("Installing the book's packages")
    subprocess.check_call([*pip, "-r", "requirements.txt"], cwd=ROOT)
    say("Installing the library that the tests compare against")
    subprocess.check_call([*pip, "--no-deps", "-r", "tests/requirements.txt"], cwd=ROOT)
    (venv / "installed").touch()


def answers(address: str) -> bool:
    """Ask in a thread, because a socket's timeout does not limit the look-up of a name."""
    answered = threading.Event()

    def ask() -> None:
        with suppress(OSError, ValueError, HTTPException), urllib.request.urlopen(address):
            answered.set()

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(PATIENCE)
    return answered.is_set()


def say(step: str) -> None:
    print(f"==> {step}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, KeyboardInterrupt):
        sys.exit("Set-up stopped before it finished. Run make again to carry on.")
