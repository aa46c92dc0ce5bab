"""Every experiment's real code, with its toy settings."""

import copy
import json
from dataclasses import replace
from functools import partial

import pytest
import torch

from lecnotes.data import mnist
from lecnotes.experiments import find, load_weights, names, recorded, records
from lecnotes.experiments.rehearsal import alike, rehearse, shrunk
from lecnotes.experiments.running import reproduce
from lecnotes.models import dbn, network, rbm, stochastic, wake_sleep

# A value to reach, that a model which has learnt nothing is far from: 90% wrong,
# 784 ln ½ = −543 nats (−206 with each pixel's own mean), 0.4 of reach, a variance of 1.
BOUNDS = {
    "dropout": 50,
    "elastic": 50,
    "dbn-backprop": 70,
    "dbn-dropout": 70,
    "dbn-joint": 70,
    "dbn-wake-sleep": 70,
    "rbm-likelihood": -190,
    "robot-arm": 0.15,
    "sunspots": 0.6,
}


@pytest.mark.parametrize("name", names())
def test_an_experiment_learns_and_its_seed_decides_the_result(name, tmp_path):
    real = find(name)
    settings = shrunk(real.settings, real.toy)
    toy = replace(real, settings=settings, run=partial(real.run, settings=settings), toy=None)
    before = copy.deepcopy(settings)
    paths = [reproduce(toy, seed, "cpu", tmp_path) for seed in (0, 0, 1)]
    first, again, other = (records.read(path)["runs"][0] for path in paths)
    assert real.reaches(first["value"], BOUNDS[name])
    assert (first["value"], first["details"]) == (again["value"], again["details"])
    assert first["details"] != other["details"]
    assert first["details"].keys() == recorded(name).details[0].keys()
    assert "null" not in json.dumps(first["details"])
    assert first["stages"]
    if "stages" in recorded(name).runs[0]:  # release 0.1.0 did not time them
        assert len(first["stages"]) == len(recorded(name).runs[0]["stages"])
    assert settings == before
    if "errors" in first["details"]:
        assert first["value"] == 100 * first["details"]["errors"] / settings["data"]["cases"]
    if "weights_sha256" in first:
        net = dbn.from_weights(load_weights(paths[0].with_suffix(".safetensors")))
        x, t = mnist("test", settings["data"]["cases"])
        guesses = dbn.free_energies(net, x).argmin(1).tolist()
        assert (t != guesses).sum() == first["details"]["errors"]


@pytest.mark.parametrize("name", names())
def test_the_record_was_run_with_the_current_code(name):
    stale = f"The record is stale. Run `lecnotes reproduce {name}` for each seed, and record those."
    then = recorded(name).rehearsal
    assert then
    assert alike(then, rehearse(find(name))), stale
    assert torch.get_default_dtype() == torch.float32


@pytest.mark.parametrize(
    ("name", "owner", "attribute"),
    [
        ("rbm-likelihood", rbm, "p_visible"),
        ("dbn-backprop", rbm, "matching_biases"),
        ("dbn-joint", dbn.Layer, "__call__"),
        ("dbn-wake-sleep", wake_sleep, "bernoulli"),
        ("dropout", network.Dropout, "forward"),
        ("robot-arm", network.nn.Linear, "forward"),
    ],
)
def test_a_change_of_one_per_cent_in_a_model_is_noticed(name, owner, attribute, monkeypatch):
    old = getattr(owner, attribute)
    monkeypatch.setattr(owner, attribute, lambda *arguments: 0.99 * old(*arguments))
    assert not alike(recorded(name).rehearsal, rehearse(find(name)))


@pytest.mark.parametrize("name", ["dbn-dropout", "dbn-joint"])
def test_a_rehearsal_is_the_same_on_a_processor_with_bfloat16(name, monkeypatch):
    monkeypatch.setattr(stochastic, "has_bfloat16", lambda device: True)
    assert alike(recorded(name).rehearsal, rehearse(find(name)))
