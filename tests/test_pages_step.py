"""The Publish workflow's question about Pages, with a fake gh."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("gh", "source", "address", "hint"),
    [
        ("echo workflow https://a.example/", "workflow", "https://a.example/", ""),
        ("echo legacy https://a.example/", "legacy", "https://a.example/", "set to a branch"),
        ("echo '{\"status\": 404}'; exit 1", "off", "", "Pages is off"),
    ],
)
def test_the_publish_workflow_says_when_pages_is_not_ready(tmp_path, gh, source, address, hint):
    (tmp_path / "gh").write_text(f"#!/bin/sh\n{gh}\n")
    (tmp_path / "gh").chmod(0o755)
    files = {f"GITHUB_{name}": tmp_path / name for name in ("OUTPUT", "ENV", "STEP_SUMMARY")}
    for file in files.values():
        file.touch()
    env = files | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "GITHUB_REPOSITORY": "a/b"}
    said = subprocess.check_output([ROOT / ".ci/pages"], env=env, encoding="utf-8")
    output, variables, summary = map(Path.read_text, files.values())
    assert output == f"source={source}\n"
    assert variables == f"LECNOTES_SITE_URL={address}\n" * bool(address)
    assert hint in said
    assert ("choose GitHub Actions" in summary) == said.startswith("::warning") == bool(hint)
