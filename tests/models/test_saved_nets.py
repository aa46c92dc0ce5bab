"""Nets that were saved by a release load, and predict what they did then.

Run as a program with a release on the path, this file writes that release's nets to the file named.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

from lecnotes.models.convolution import convnet
from lecnotes.models.experts import MixtureOfExperts, expected_error
from lecnotes.models.losses import cross_entropy, squared_error
from lecnotes.models.mdn import MDN, mean, negative_log_likelihood
from lecnotes.models.network import mlp, predict
from lecnotes.models.scaling import adopt_units
from lecnotes.models.training import train

U = np.linspace(-1, 1, 16)
NEAR = pd.DataFrame({"u": U, "v": np.cos(5 * U)})
FAR, GRAMS = NEAR * [100, 1e-3] + [1.7e9, 0], 4000 + 800 * U
PIXELS = 255.0 * (np.arange(16 * 16).reshape(16, 16) % 7 > 3)
NETS = {
    "near": (lambda: mlp([2, 3, 1]), squared_error, NEAR, U),
    "far": (lambda: mlp([2, 3, 1], keep=[0.9, 0.9]), squared_error, FAR, GRAMS),
    "batch": (lambda: mlp([2, 3, 1], members=2), squared_error, FAR, GRAMS),
    "experts": (lambda: MixtureOfExperts(2, 2, gate_inputs=1), expected_error, FAR, GRAMS),
    "MDN": (lambda: MDN(FAR, GRAMS, 3, 2), negative_log_likelihood, FAR, GRAMS),
    "convnet": (lambda: convnet([2], 2, side=4, field=3), cross_entropy, PIXELS, U > 0),
    "own": (lambda: nn.Sequential(nn.Linear(2, 1)), squared_error, FAR, GRAMS),
}


def outputs(net, x):
    y = predict(net, x)
    return mean(y) if hasattr(y, "mu") else getattr(y, "blend", y)


@pytest.fixture(params=sorted(Path(__file__).with_name("saved").glob("*.pt")), ids=lambda p: p.stem)
def saved(request):
    return torch.load(request.param, weights_only=False)


@pytest.mark.parametrize("name", NETS)
def test_a_pickle_predicts_as_it_did_and_trains_on(saved, name):
    (_, loss, x, t), (net, _, expected) = NETS[name], saved[name]
    x = x.iloc[:, ::-1] if isinstance(x, pd.DataFrame) else x
    torch.testing.assert_close(outputs(net, x), expected)
    train(net, loss, x, t, epochs=1, lr=0)
    torch.testing.assert_close(outputs(net, x), expected)
    losses = train(net, loss, x, t, epochs=20)
    assert losses[-1] < losses[0]


@pytest.mark.parametrize("name", NETS)
def test_a_state_dict_predicts_as_it_did(saved, name):
    (build, loss, x, t), (_, state, expected) = NETS[name], saved[name]
    net = build()
    if name == "own":
        adopt_units(net, state)
    net.load_state_dict(state)
    torch.testing.assert_close(outputs(net, x), expected)
    train(net, loss, x, t, epochs=1, lr=0)
    torch.testing.assert_close(outputs(net, x), expected)


def test_an_mdn_in_numpy_predicts_as_it_did(saved):
    net, _, expected = saved["MDN"]
    for copy in saved["numpy"], net.to_numpy():
        np.testing.assert_allclose(mean(copy(FAR.iloc[:, ::-1])), expected, rtol=1e-5)


if __name__ == "__main__":
    found = {}
    for name, (build, loss, x, t) in NETS.items():
        train(net := build(), loss, x, t, epochs=5)
        found[name] = net, net.state_dict(), outputs(net, x)
    torch.save(found | {"numpy": found["MDN"][0].to_numpy()}, sys.argv[1])
