"""A morph's frames depend on their position alone, and cost only their new steps."""

import numpy as np
import pytest
import torch

from lecnotes.models import morph
from lecnotes.models.dbn import DBN, Layer
from lecnotes.models.morph import Morph
from lecnotes.models.rbm import RBM

A, B = [1, 0, 1, 0, 1, 1], [0, 1, 1, 0, 0, 0]


@pytest.fixture(params=[np.float32, torch.float32], ids=["numpy", "torch"])
def net(request):
    normal = np.random.default_rng(0).standard_normal
    up, down = Layer(normal((6, 20)), normal(20)), Layer(normal((20, 6)) / 3, normal(6))
    top = RBM(normal((23, 100)) / 2, normal(23), normal(100), 3)
    return DBN([up], [down], top).to(request.param)


def test_a_frame_is_the_same_whatever_came_before(net):
    visits = [(A, 0, 9), (A, 0, 3), (A, 0, 12), (A, 1, 2), (B, 1, 2), (A, 0, 1), (A, 0, 9)]
    used = Morph(net, 3)
    frames = [used(*visit).tolist() for visit in visits]
    assert frames == [Morph(net, 3)(*visit).tolist() for visit in visits]
    assert frames[0] != frames[1] != frames[2]  # two chains share their coins, so those may merge
    assert Morph(net, 3, seed=1)(*visits[0]).tolist() != frames[0]
    assert used(A, 2, 0).tolist() == A


def test_each_step_is_taken_once_with_the_label_held_and_one_chain_is_kept(net, monkeypatch):
    held, gibbs = [], morph.gibbs

    def counted(top, v):
        held.append(v[0, -3:].tolist())
        return gibbs(top, v)

    monkeypatch.setattr(morph, "gibbs", counted)
    frame = Morph(net, 3)
    for label, steps in [(1, 4), (1, 5), (1, 2), (1, 0), (1, 5), (2, 1), (1, 1)]:
        frame(A, label, steps)
    assert held == [[0, 3, 0]] * 5 + [[0, 0, 3], [0, 3, 0]]
    frame(B, 1, 1)
    assert len(held) == 8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(([A, B], 0, 1), "one row"), ((A, 0, -1), "steps"), ((A, 3, 1), "0 to 2")],
)
def test_bad_input_names_its_cause(net, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Morph(net)(*arguments)
