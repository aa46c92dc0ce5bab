"""The two directions of annealing, against sums over every state of a small RBM."""

from itertools import pairwise

import numpy as np
import pytest
import torch

from lecnotes.models.ais import ais, anneal, reverse_ais
from lecnotes.models.enumeration import all_states, gibbs_matrix, log_partition, log_probability
from lecnotes.models.rbm import RBM
from lecnotes.models.runtime import seeded
from lecnotes.models.stochastic import matching_biases

STATES = all_states(4).double()
DATA = STATES[::3][:5]
PATHS = [([], [0, 1]), ([], [0, 1 / 3, 2 / 3, 1]), ([0.8], [0, 0.4, 0.8, 0.9, 1])]


@pytest.fixture
def rbm():
    with seeded(0):
        return RBM(*(1.5 * torch.randn(shape).double() for shape in [(4, 3), 4, 3]))


def where_chains_end(rbm, betas):
    """The exact chance that a forward chain ends in each state."""
    a0 = matching_biases(DATA)
    chance = (STATES @ a0).softmax(0)
    for beta in betas[1:]:
        stage = RBM(beta * rbm.W, (1 - beta) * a0 + beta * rbm.a, beta * rbm.b)
        chance = chance @ gibbs_matrix(stage)
    return chance


@pytest.mark.parametrize(("knots", "betas"), PATHS)
def test_the_forward_estimate_is_unbiased_on_any_path(rbm, knots, betas):
    estimate = ais(rbm, DATA, steps=len(betas) - 1, chains=100_000, knots=knots)
    assert abs(estimate.log_z - log_partition(rbm)) < 4 * estimate.error < 0.2


@pytest.mark.parametrize(("knots", "betas"), PATHS)
def test_the_reverse_estimate_is_unbiased_for_where_forward_chains_end(rbm, knots, betas):
    v = STATES.repeat(10_000, 1)
    log_z = reverse_ais(rbm, DATA, v, steps=len(betas) - 1, knots=knots)
    draws = (-rbm.free_energy(v) - log_z).exp().view(10_000, -1)
    mean, error = draws.mean(0), draws.std(0) / 100
    assert ((mean - where_chains_end(rbm, betas)).abs() < 4 * error).all()
    assert ((mean - log_probability(rbm, STATES).exp()).abs() > 4 * error).any()


def test_from_exact_samples_the_two_close_in_on_ln_z_from_either_side(rbm):
    with seeded(0):
        v = STATES[log_probability(rbm, STATES).exp().multinomial(4000, replacement=True)]
    exact, widths = log_partition(rbm), []
    for steps in (1, 10, 100):
        low = ais(rbm, DATA, steps=steps, chains=len(v)).runs.mean()
        high = reverse_ais(rbm, DATA, v, steps=steps).mean()
        assert low < exact < high
        widths.append(high - low)
    assert all(narrow < wide / 3 for wide, narrow in pairwise(widths))


def test_the_reverse_estimate_takes_numpy_a_seed_and_a_bar(rbm):
    twin, bars = rbm.to(np.float64), []
    first, again, other = (
        reverse_ais(twin, DATA, STATES, steps=300, seed=s, progress=lambda r: bars.append(r) or r)
        for s in (0, 0, 1)
    )
    assert isinstance(first, np.ndarray)
    assert first.tolist() == again.tolist() != other.tolist()
    assert first.mean() == pytest.approx(float(log_partition(rbm)), abs=0.2)
    assert len(bars) == 3


def test_anneal_gives_the_runs_of_ais(rbm):
    with seeded(0):
        runs = anneal(rbm, matching_biases(DATA), 20, 5)
    assert torch.equal(runs, ais(rbm, DATA, steps=20, chains=5).runs)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda r: ais(r, DATA, knots=[0.9, 0.5]), "knots must rise"),
        (lambda r: ais(r, DATA, knots=[1.0]), "knots must rise"),
        (lambda r: reverse_ais(r, DATA, DATA, knots=[np.nan]), "knots must rise"),
        (lambda r: reverse_ais(r, DATA, DATA, steps=0), "steps"),
        (lambda r: reverse_ais(r, DATA, DATA / 2), "only 0 and 1"),
        (lambda r: reverse_ais(r, DATA, DATA[:, :3]), r"\(cases, 4\)"),
        (lambda r: reverse_ais(RBM(r.W, r.a, r.b, 2), DATA, DATA), "label units"),
    ],
)
def test_bad_input_is_refused_with_its_cause(rbm, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(rbm)
