"""Runs ruff on each notebook with its solutions unfolded. With --fix, it mends and tidies them."""

import json
import subprocess
import sys
from pathlib import Path

from ruff import find_ruff_bin

from lecnotes import files, notebooks, solutions

ROOT = Path(__file__).parents[1]
FORMAT = ["format", "--line-length=80"]  # what the page's column holds


def ruff(path, content, *arguments):
    command = [find_ruff_bin(), *arguments, "--quiet", "--stdin-filename", path]
    config = ["--config", ROOT / "pyproject.toml"]
    return subprocess.run([*command, *config], input=content, capture_output=True, cwd=ROOT)


def faults(path, fix=False):
    """What ruff has to say of the notebook, which is nothing if all is well."""
    content = notebooks.dumps(solutions.read_unfolded(path))
    if fix:
        for arguments in (["check", "--fix-only"], FORMAT):
            content = ruff(path, content, *arguments).stdout or content
        files.write(path, notebooks.dumps(notebooks.tidy(solutions.folded(json.loads(content)))))
    runs = [ruff(path, content, "check"), ruff(path, content, *FORMAT, "--diff")]
    return "".join(f"{path}:\n{(r.stdout + r.stderr).decode()}" for r in runs if r.returncode)


if __name__ == "__main__":
    named = [Path(name).resolve() for name in sys.argv[1:] if name != "--fix"]
    book = [path for path in ROOT.glob("book/**/*.ipynb") if not path.parent.name.startswith(".")]
    sys.exit("".join(faults(path, "--fix" in sys.argv) for path in named or sorted(book)) or 0)
