import pytest

from lecnotes.site.labels import label


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import numpy as np\nfrom lecnotes.teaching import Checker, claim", "The imports"),
        ("def wave(a): ...\nexplore(wave, 'Look.')", "The code of a figure"),
        ("show(f)\nclaim('So.', True, {})", "The code of a figure and the test of a claim"),
        ("check = Checker([], [])", "The exercise's checker"),
        ("x = 1\ndef f():\n    y = 2", "The code that defines x, f"),
    ],
)
def test_a_label_says_what_is_folded(code, words):
    assert label(code) == words
