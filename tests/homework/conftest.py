import pytest

from lecnotes import cli, notebooks


@pytest.fixture
def assign(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and returns its status and all that it said."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LECNOTES_SITE_URL", raising=False)

    def run(*words):
        status = cli.main(["assign", *map(str, words)])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def write_notebook():
    """Writes cells given as (kind, text, *tags)."""

    def write(path, *given):
        cells = [
            notebooks.new_cell(kind, text, f"c{n}") | {"metadata": {"tags": tags}}
            for n, (kind, text, *tags) in enumerate(given)
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(notebooks.dumps({"cells": cells, "metadata": {}}))

    return write
