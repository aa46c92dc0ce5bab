"""The checks can fail: with a method switched off, each claim that credits it turns false."""

import json
import sys
import tomllib
from pathlib import Path

import pytest

from tests.slow.forking import Fork

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/mutations/*.toml")), ids=lambda p: p.stem)
def test_a_broken_method_makes_its_claims_false(path, tmp_path):
    mutations = tomllib.loads(path.read_text("utf-8"))["mutation"]
    (chapter,) = ROOT.glob(f"book/[!.]*/{path.stem}.ipynb")
    command = [sys.executable, "-m", "tests.slow.mutating", chapter]
    with (tmp_path / "out").open("w+b") as out, (tmp_path / "log").open("w+b") as log:
        Fork(command, stdout=out, stderr=log).wait()
        verdicts, said = [json.loads(line) for line in out], log.read().decode(errors="replace")
    assert not [verdict for verdict in verdicts if verdict[2]], "these claims still hold"
    expected = {(mutation["what"], words) for mutation in mutations for words in mutation["breaks"]}
    assert {(what, words) for what, words, _, _ in verdicts} == expected, said[-3000:]
