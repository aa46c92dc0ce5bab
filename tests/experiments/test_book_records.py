"""The records that ship with the book belong to the experiments as they now are."""

import json
from pathlib import Path

import pytest

from lecnotes.experiments import find, names, recorded, records


@pytest.mark.parametrize("name", names())
def test_the_record_was_run_with_the_current_settings(name):
    experiment, record = find(name), recorded(name)
    assert experiment.name == name
    assert record.settings == json.loads(json.dumps(experiment.settings))
    assert tuple(run["seed"] for run in record.runs) == experiment.seeds[: len(record.runs)]


@pytest.mark.parametrize("name", names())
def test_the_results_page_has_what_it_needs(name):
    experiment, record = find(name), recorded(name)
    assert experiment.title
    assert experiment.link.startswith("https://")
    assert (Path(__file__).parents[2] / "book" / f"{experiment.chapter}.ipynb").exists()
    assert experiment.tried or experiment.reaches(record.mean, experiment.published)
    assert record.cpu_seconds < 3600
    assert (experiment.unit == "% test error") == (experiment.test_cases == 10_000)


def test_a_variant_does_not_stand_in_for_its_papers_method():
    papers = {find(name).link for name in names() if not find(name).variant}
    assert all(find(name).link in papers for name in names())
    assert recorded("dbn-joint").verdict == "our own variant"
    assert "tuning" not in recorded("dbn-wake-sleep").settings


def test_the_rbm_is_measured_with_enough_chains():
    assert min(run["effective_chains"] for run in recorded("rbm-likelihood").details) >= 20


def test_the_rbms_reverse_estimate_is_not_above_its_forward_one():
    for run in recorded("rbm-likelihood").runs:
        noted = run["details"]
        assert noted["reverse"] < run["value"] + 2 * (noted["reverse_error"] + noted["log_z_error"])


def test_every_record_has_an_experiment():
    assert {path.stem for path in records.BOOK.iterdir()} <= set(names())


def test_the_shipped_weights_are_whole_and_under_12_mb():
    files = list(records.BOOK.glob("*.safetensors"))
    assert sum(path.stat().st_size for path in files) < 12e6
    promised = {name for name in names() if "weights_sha256" in recorded(name).runs[0]}
    assert {path.stem for path in files} == promised
    for name in promised:
        assert all(w.isfinite().all() for w in recorded(name).weights().values())
