"""What the build recorded of the book's figures, at every position of their controls."""

import json

import pytest

from benchmarks._browser import ROOT, SITE
from tests.browser.old_links import RELEASED, WITHDRAWN
from tests.browser.outputs import untranslated
from tests.chinese import unexcused

NOTEBOOKS = sorted(
    path.relative_to(ROOT).with_suffix("").as_posix()
    for pattern in ("book/*.ipynb", "book/[!.]*/*.ipynb")
    for path in ROOT.glob(pattern)
)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_data_stay_on_the_axes_unless_marked_as_cut(name):
    (stored,) = (SITE.parent / "outputs" / name).glob("*.json")
    outputs = [output for cell in json.loads(stored.read_bytes()) for output in cell]
    notes = [output.get("metadata", {}).get("lecnotes", {}) for output in outputs]
    faults = [fault for note in notes if "samples" in note for fault in note["off_the_axes"]]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_an_output_stays_in_english_only_while_it_awaits_a_translator(name):
    assert unexcused(name, untranslated(name)) == []


def test_every_page_that_had_a_figure_is_still_there():
    assert WITHDRAWN.keys() <= RELEASED.keys() <= set(NOTEBOOKS)
    assert all((SITE / f"{name}.html").exists() for name in RELEASED)
