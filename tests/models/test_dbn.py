"""Deep belief nets and wake–sleep, against sums over every state of a tiny net."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from torch.testing import assert_close

from lecnotes.models import inputs
from lecnotes.models import wake_sleep as tuning
from lecnotes.models.dbn import (
    DBN,
    Layer,
    add_labelled_top,
    dream,
    free_energies,
    from_stack,
    from_weights,
    stack,
    to_mlp,
    to_weights,
    with_labels,
)
from lecnotes.models.enumeration import all_states, factorial
from lecnotes.models.network import predict
from lecnotes.models.rbm import RBM
from lecnotes.models.runtime import seeded
from lecnotes.models.wake_sleep import up_down, wake_sleep

X = np.array([[1, 1, 0, 0], [0, 0, 1, 1]] * 100)
T = np.array([0, 1] * 100)
H1, H2 = all_states(3), all_states(2)


def random_dbn(seed=0):
    """4 pixels, 3 and then 2 features, 2 labels and 3 top units, with untied weights."""

    def normal(*shape):
        return torch.randn(shape, dtype=torch.float64)

    with seeded(seed):
        up = [Layer(normal(4, 3), normal(3)), Layer(normal(3, 2), normal(2))]
        down = [Layer(normal(3, 4), normal(4)), Layer(normal(2, 3), normal(3))]
        return DBN(up, down, RBM(normal(4, 3), normal(4), normal(3), classes=2))


def top_weight(top, h, label):
    """exp(−E) for the features ``h`` and one label, summed over the top units."""
    v, units = with_labels(h, [label] * len(h), 2), all_states(3)
    return ((v @ top.a)[:, None] + units @ top.b + v @ top.W @ units.T).exp().sum(1)


@pytest.mark.parametrize("seed", range(4))
def test_free_energies_match_the_sum_over_top_units(seed):
    dbn, x = random_dbn(seed), all_states(4)
    weights = [top_weight(dbn.top, dbn.features(x), label) for label in (0, 1)]
    assert_close(free_energies(dbn, x), -torch.stack(weights, dim=1).log())


@pytest.mark.parametrize(("label", "emphasis"), [(0, 1), (1, 1), (1, 3)])
def test_dreams_follow_the_distribution_given_their_label(label, emphasis):
    dbn, louder = random_dbn(), random_dbn().top
    louder.W[-2:] *= emphasis
    prior = top_weight(louder, H2, label)
    expected = prior / prior.sum() @ factorial(dbn.down[1](H2), H1)
    pictures = dream(dbn, [label] * 10_000, [15], emphasis)[0]
    shares = torch.cdist(pictures, dbn.down[0](H1)).argmin(1).bincount(minlength=8) / 10_000
    assert_close(shares.double(), expected, atol=0.02, rtol=0)


def test_frames_differ_and_a_seed_repeats_them():
    first, again = (dream(random_dbn(), [0, 1] * 10, [1, 2], seed=3) for _ in range(2))
    assert torch.equal(first, again)
    assert not torch.equal(first[0], first[1])


def test_up_down_has_the_mean_of_the_exact_wake_and_sleep_gradients():
    dbn, x = random_dbn(), torch.tensor([[1.0, 0, 1, 1]]).double()
    with seeded(0):
        labels = torch.tensor([[0.0, 1]]).double().expand(12_000, -1)
        sampled = up_down(dbn, x.expand(12_000, -1), labels, k=15)

    wake = factorial(dbn.up[0](x), H1).T * factorial(dbn.up[1](H1), H2)  # q(h1, h2 | x)
    prior = top_weight(dbn.top, H2, 0) + top_weight(dbn.top, H2, 1)
    sleep = (prior / prior.sum() * factorial(dbn.down[1](H2), H1).T).detach()  # p(h1, h2)
    grey = dbn.down[0](H1)
    parameters = [p.requires_grad_() for p in dbn.parameters()]
    z = top_weight(dbn.top, H2, 0).sum() + top_weight(dbn.top, H2, 1).sum()
    p = factorial(dbn.down[0](H1), x) * factorial(dbn.down[1](H2), H1).T
    p = p * top_weight(dbn.top, H2, 1) / z
    q = factorial(dbn.up[0](grey), H1).diagonal()[:, None] * factorial(dbn.up[1](H1), H2)
    exact = torch.autograd.grad((wake * p.log()).sum() + (sleep * q.log()).sum(), parameters)
    assert_close(sampled, exact, atol=0.02, rtol=0)


def test_a_greedy_net_classifies_and_wake_sleep_unties_its_weights():
    settings = {"epochs": 40, "lr": 0.2, "batch_size": 50}
    rbms = stack(X, [4], **settings)
    dbn = add_labelled_top(rbms, X, T[:, None], 4, **settings)
    assert torch.equal(dbn.up[0].W, dbn.down[0].W.T)
    wake_sleep(dbn, X.tolist(), T.tolist(), epochs=4, k=[1, 2])
    assert not torch.equal(dbn.up[0].W, dbn.down[0].W.T)
    assert not torch.equal(dbn.up[0].W, rbms[0].W)
    assert free_energies(dbn, X).argmin(1).tolist() == T.tolist()
    assert (dream(dbn, T, [30])[0] - torch.tensor(X)).abs().mean() < 0.15


def test_to_mlp_computes_the_features_of_the_stack():
    rbms = stack(X, [3, 2], epochs=2)
    assert_close(predict(to_mlp(rbms, 5)[:-1], X), rbms[1].p_hidden(rbms[0].p_hidden(X)))


def test_weights_survive_half_precision():
    dbn = random_dbn()
    back = from_weights(to_weights(dbn))
    assert back.top.classes == 2
    assert_close(back.parameters(), dbn.to(torch.float32).parameters(), atol=0, rtol=1e-3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda d: free_energies(d, 255 * X), "255"),
        (lambda d: free_energies(d, X[:, :3]), r"\(cases, 4\)"),
        (lambda d: wake_sleep(d, X, T[:5], epochs=1), "numbers of cases"),
        (lambda d: wake_sleep(d, X, T + 1, epochs=1), "class 2"),
        (lambda d: wake_sleep(d, X, T, epochs=1, k=[0]), "Gibbs steps"),
        (lambda d: dream(d, [0], emphasis=np.nan), "emphasis"),
        (lambda d: dream(d, [2]), "class 2"),
        (lambda d: dream(d, [0], [5, 1]), "rising"),
        (lambda d: dream(from_stack(stack(X, [2], epochs=1)), [0]), "no label units"),
        (lambda d: from_stack(stack(X, [3], epochs=1) * 2), "cannot feed"),
        (lambda d: from_weights({"other": torch.ones(1)}), "not a deep belief net"),
        (lambda d: to_mlp([], 2), "empty"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(random_dbn())


def test_numpy_weights_make_a_net_that_agrees_with_torch():
    weights = to_weights(random_dbn())
    dbn, twin = from_weights(weights), from_weights({n: w.numpy() for n, w in weights.items()})
    assert_close(free_energies(twin, X), free_energies(dbn, X).numpy())
    ours, theirs = (dream(net, [1] * 10_000, [15]).mean(1) for net in (twin, dbn))
    assert_close(ours, theirs.numpy(), atol=0.015, rtol=0)
    rbms = stack(X, [3], epochs=1)
    nets = to_mlp(rbms, 2), to_mlp([rbms[0].to(np.float64)], 2)
    assert_close(*(predict(net, X) for net in nets))


def test_a_net_reads_dreams_and_learns_without_torch():
    program = """
import sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "sklearn", "IPython", "plotly"]))
import numpy as np
from lecnotes.models import ais, dbn, enumeration, wake_sleep
shapes = {"up0.W": (4, 3), "up0.b": 3, "down0.W": (3, 4), "down0.b": 4}
shapes |= {"top.W": (5, 6), "top.a": 5, "top.b": 6}
net = dbn.from_weights({name: np.ones(shape, "f2") for name, shape in shapes.items()})
wake_sleep.wake_sleep(net, [[0, 1, 1, 0]], [1], epochs=1)
assert dbn.free_energies(net, dbn.dream(net, [0, 1, 1], [2])[0]).shape == (3, 2)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_each_number_of_gibbs_steps_gets_an_equal_share_of_training(monkeypatch):
    seen, epochs, estimate = [], [], tuning.cd_gradient

    def noting(rbm, v, k):
        seen.append((len(v), k))
        return estimate(rbm, v, k=k)

    monkeypatch.setattr(tuning, "cd_gradient", noting)
    wake_sleep(random_dbn(), X, T, epochs=3, k=[2, 5], batch_size=50, after_epoch=epochs.append)
    assert seen == [(50, 2)] * 6 + [(50, 5)] * 6
    assert epochs == [1, 2, 3]


def test_one_step_of_wake_sleep_has_its_rates_its_decay_and_its_seed():
    dbn = random_dbn()
    with seeded(4):
        rows = torch.randperm(200)
        update = up_down(dbn, torch.tensor(X).double()[rows], H2[[2, 1]][T][rows], 2)
    expected = [
        p + lr * (g - 0.5 * p * (p.ndim == 2))
        for p, g, lr in zip(dbn.parameters(), update, [0.1] * 8 + [0.3] * 3, strict=True)
    ]
    wake_sleep(dbn, X, T, epochs=1, k=2, lr=0.1, top_lr=0.3, decay=0.5, batch_size=200, seed=4)
    assert_close(dbn.parameters(), expected)


def test_wake_sleep_unties_layers_that_are_views_of_one_matrix():
    tied = random_dbn()
    tied.down[0].W = tied.up[0].W.T
    copy = tied.to(torch.float64)
    assert_close(*(wake_sleep(dbn, X, T, epochs=2).parameters() for dbn in (tied, copy)))


def test_wake_sleep_in_bfloat16_takes_nearly_the_same_steps(monkeypatch):
    def tuned():
        return wake_sleep(random_dbn().to(torch.float32), X, T, epochs=5).parameters()

    monkeypatch.setattr(tuning, "working_dtype", lambda W: torch.float32)
    fine = tuned()
    monkeypatch.setattr(tuning, "working_dtype", lambda W: torch.bfloat16)
    rough = tuned()
    assert_close(rough, fine, atol=0.02, rtol=0)
    assert not torch.equal(rough[0], fine[0])


def test_seeds_and_settings_reach_each_rbm_and_the_classifier():
    def weights(**options):
        rbms = stack(X, [3, 2], epochs=1, **options)
        top = add_labelled_top([], X, T, 3, epochs=1, **options).top
        return [rbm.W for rbm in (*rbms, top)]

    for options in ({"seed": 1}, {"lr": 0.2}):
        assert not any(map(torch.equal, weights(), weights(**options)))
    rbms = stack(X, [3], epochs=1)
    assert not torch.equal(*(predict(to_mlp(rbms, 2, seed=seed), X) for seed in (0, 1)))
    thinned = to_mlp(rbms, 2, keep=[0.5, 0.5]).train()
    with seeded(0):
        assert len(thinned(torch.ones(50, 4).double()).unique(dim=0)) > 1


@pytest.mark.parametrize("sizes", [[], [3]])
def test_columns_are_matched_by_name(sizes):
    table = pd.DataFrame(X, columns=list("wxyz"))
    dbn = add_labelled_top(stack(table, sizes, epochs=2), table, pd.Series(T), 3, epochs=2)
    assert_close(free_energies(dbn, table[list("zyxw")]), free_energies(dbn, X))


def test_free_energies_come_in_blocks_and_too_many_dreams_are_refused(monkeypatch):
    dbn = random_dbn()
    whole = free_energies(dbn, X)
    monkeypatch.setattr(inputs, "MEMORY_LIMIT", 4000)
    assert_close(free_energies(dbn, X), whole)
    with pytest.raises(ValueError, match="over the limit"):
        dream(dbn, [0] * 10, range(100))
