import os
import subprocess
import sys

import pytest

from lecnotes import files

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and size limits")


def test_a_write_follows_a_link_and_keeps_the_permissions(tmp_path):
    real, link = tmp_path / ("x" * 250), tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    files.write(link, b"new")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o640)
    assert set(tmp_path.iterdir()) == {real, link}


def test_a_write_that_fails_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "a.ipynb"
    before = '{"cells": [{"cell_type": "code", "source": "%s"}]}' % ("x" * 20_000)
    path.write_text(before)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))"
    program = f"import sys; from lecnotes.cli import main; {limit}; sys.exit(main())"
    command = [sys.executable, "-c", program, "tidy", path]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (1, f"lecnotes: Cannot write {path}: File too large.\n")
    assert path.read_text() == before
    assert list(tmp_path.iterdir()) == [path]
