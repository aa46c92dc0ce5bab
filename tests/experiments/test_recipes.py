"""Every experiment's real code, with its settings and the digits shrunk to toy size."""

import copy
import json

import pytest

from lecnotes.data import real
from lecnotes.experiments import find, load_weights, names, recorded, records
from lecnotes.experiments.running import reproduce
from lecnotes.models import dbn

DIGITS = 500
DENSE = {"sizes": [784, 48, 48, 10], "epochs": 6, "batch_size": 50, "lr": 0.01}
PRETRAINED = {
    "sizes": [48] * 3,
    "greedy": {"epochs": 8},
    "epochs": 20,
    "batch_size": 50,
    "lr": 0.03,
}

# The toy settings, and a value to reach that a model which has learnt nothing is far from: 90%
# wrong, 784 ln ½ = −543 nats (−206 with each pixel's own mean), 0.4 of reach, a variance of 1.
TOYS = {
    "dropout": (DENSE, 50),
    "elastic": (DENSE, 50),
    "dbn-backprop": (PRETRAINED, 70),
    "dbn-dropout": (PRETRAINED, 70),
    "dbn-joint": (
        {
            "sizes": [64, 64],
            "greedy": {"epochs": 8},
            "top": {"hidden": 64, "epochs": 10},
            "wake_sleep": {"epochs": 3},
            "batch_size": 25,
        },
        70,
    ),
    "rbm-likelihood": (
        {
            "hidden": 16,
            "training": {"epochs": 10, "lr": 0.05, "batch_size": 25},
            "ais": {"steps": 200, "chains": 20},
        },
        -190,
    ),
    "robot-arm": ({"training_cases": 300, "test_cases": 100, "training": {"epochs": 40}}, 0.15),
    "sunspots": (
        {
            "epochs": 60,
            "folds": 2,
            "restarts_per_fold": 1,
            "final_restarts": 2,
            "grids": {"sharing": {"strength": [0.001]}, "decay": {"first": [0.02]}},
        },
        0.6,
    ),
}


@pytest.fixture
def shrink(monkeypatch):
    whole = real._mnist_bytes
    monkeypatch.setattr(real, "_mnist_bytes", lambda part: [a[:DIGITS] for a in whole(part)])

    def change(settings, changes):
        for key, value in changes.items():
            assert key in settings
            if isinstance(value, dict):
                change(settings[key], value)
            else:
                monkeypatch.setitem(settings, key, value)

    return change


@pytest.mark.parametrize("name", names())
def test_an_experiment_learns_and_its_seed_decides_the_result(name, shrink, tmp_path):
    experiment, (changes, bound) = find(name), TOYS[name]
    shrink(experiment.settings, changes)
    settings, bars = copy.deepcopy(experiment.settings), []

    def progress(steps):
        bars.append(steps)
        return steps

    paths = [reproduce(experiment, seed, "cpu", tmp_path, progress) for seed in (0, 0, 1)]
    first, again, other = (records.read(path)["runs"][0] for path in paths)
    assert experiment.reaches(first["value"], bound)
    assert (first["value"], first["details"]) == (again["value"], again["details"])
    assert first["details"] != other["details"]
    assert first["details"].keys() >= recorded(name).details[0].keys()
    assert "null" not in json.dumps(first["details"])
    assert bars
    assert experiment.settings == settings
    if "errors" in first["details"]:
        assert first["value"] == 100 * first["details"]["errors"] / DIGITS
    if "weights_sha256" in first:
        net = dbn.from_weights(load_weights(paths[0].with_suffix(".safetensors")))
        x, t = real.mnist("test")
        guesses = dbn.free_energies(net, x).argmin(1).tolist()
        assert (t != guesses).sum() == first["details"]["errors"]
