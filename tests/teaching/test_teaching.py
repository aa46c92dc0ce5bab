import inspect

import numpy as np
import pytest
import torch

from lecnotes.teaching import claim, progress, show_source, table


def test_a_true_claim_shows_a_tick_and_its_numbers_as_text(shown):
    claim("a <b> c", np.True_, {"gap": torch.tensor(-1.23456e-9)})
    assert shown[0]["text/plain"] == "✓ a <b> c\ngap: −1.235e−9"
    assert "a &lt;b&gt; c" in shown[0]["text/html"]
    assert 'class="ln-claim mathjax_ignore tex2jax_ignore"' in shown[0]["text/html"]


def test_a_false_claim_stops_a_script_with_an_explanation(shown):
    with pytest.raises(AssertionError, match=r"no longer holds: It rains\.\nMeasured: drops: 0"):
        claim("It rains.", False, {"drops": 0})
    assert not shown


@pytest.mark.parametrize("holds", [0.3, np.array([True, False]), None, "yes"])
def test_a_claim_cannot_pass_by_mere_truthiness(holds):
    with pytest.raises(TypeError, match="one True or False"):
        claim("It rains.", holds, {})


def stub(x):
    raise NotImplementedError


def test_source_and_tables(shown):
    show_source(stub)
    table(["a|b", "n"], [["x", 12345.6]])
    assert inspect.getsource(stub) in shown[0].data
    assert shown[1].data == "| a\\|b | n |\n| :-- | --: |\n| x | 12,345.6 |"


def test_progress_leaves_no_trace_on_the_site(monkeypatch, capsys):
    monkeypatch.setenv("LECNOTES_STATIC", "1")
    assert list(progress(range(3))) == [0, 1, 2]
    assert capsys.readouterr() == ("", "")
