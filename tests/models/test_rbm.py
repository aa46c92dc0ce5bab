"""The RBM, its sampler, its gradient estimates and AIS, against sums over every joint state."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import torch
from torch.testing import assert_close

from lecnotes.data import mnist
from lecnotes.data.stripes import bars_and_stripes
from lecnotes.models import inputs
from lecnotes.models.ais import ais
from lecnotes.models.enumeration import (
    all_states,
    factorial,
    gibbs_matrix,
    log_partition,
    log_probability,
)
from lecnotes.models.rbm import (
    RBM,
    centred_contrast,
    contrastive_divergence,
    new_rbm,
    train_rbm,
)
from lecnotes.models.runtime import seeded
from lecnotes.models.stochastic import bernoulli


def random_rbm(visible=4, hidden=3, classes=0, seed=0):
    with seeded(seed):
        shapes = [(visible, hidden), (visible,), (hidden,)]
        return RBM(*(torch.randn(shape, dtype=torch.float64) for shape in shapes), classes)


def joint(rbm):
    """The allowed visible states, the hidden states, and exp(−E) for each pair."""
    v, h = (torch.tensor(list(product([0.0, 1.0], repeat=n))).double() for n in rbm.W.shape)
    if rbm.classes:
        v = v[v[:, -rbm.classes :].sum(1) == 1]
    return v, h, ((v @ rbm.a)[:, None] + h @ rbm.b + v @ rbm.W @ h.T).exp()


def shares(samples, states):
    return (samples[:, None] == states).all(-1).double().mean(0)


def exact_gradient(rbm, rows):
    free = RBM(*(p.clone().requires_grad_() for p in rbm.parameters()))
    table = joint(free)[2]
    return torch.autograd.grad((table.sum(1) / table.sum()).log()[rows].mean(), free.parameters())


@pytest.mark.parametrize("seed", range(6))
def test_conditionals_and_energies_match_the_joint_table(seed):
    rbm = random_rbm(4 + seed % 2, 2 + seed, classes=seed % 3 and 3, seed=seed)
    v, h, table = joint(rbm)
    assert_close(rbm.p_hidden(v), table @ h / table.sum(1, keepdim=True))
    assert_close(rbm.p_visible(h), table.T @ v / table.sum(0)[:, None])
    assert_close(rbm.free_energy(v), -table.sum(1).log())
    assert_close(rbm.energy(v[:3], h[:3]), -table.diagonal()[:3].log())


@pytest.mark.parametrize("hidden", [2, 6])
def test_enumeration_matches_the_joint_table(hidden):
    rbm = random_rbm(4, hidden)
    v, _, table = joint(rbm)
    assert_close(log_partition(rbm), table.sum().log())
    assert_close(log_probability(rbm, v).exp(), table.sum(1) / table.sum())
    step = (table / table.sum(1, keepdim=True)) @ (table / table.sum(0)).T
    assert_close(gibbs_matrix(rbm), step)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.bfloat16])
def test_bernoulli_is_unbiased_and_its_units_are_independent(dtype):
    p = torch.tensor([0, 2**-9, 0.25, 0.5, 0.5, 0.875, 1], dtype=dtype)
    with seeded(0):
        draws = bernoulli(p.expand(100_001, -1)).double()
    p = p.double()
    assert ((draws.mean(0) - p).abs() <= 4 * (p * (1 - p) / len(draws)).sqrt()).all()
    assert_close(draws[:, 1:-1].T.corrcoef(), torch.eye(5).double(), atol=0.015, rtol=0)


@pytest.mark.parametrize("classes", [0, 2])
def test_gibbs_chains_reach_the_model_distribution(classes):
    rbm = random_rbm(classes=classes)
    v, _, table = joint(rbm)
    with seeded(0):
        samples = rbm.gibbs(v[:1].expand(10_000, -1), 20)
    assert_close(shares(samples, v), table.sum(1) / table.sum(), atol=0.02, rtol=0)


def test_successive_draws_differ_and_a_seed_repeats_them():
    rbm, v = random_rbm(), torch.zeros(50, 4)
    with seeded(1):
        first, second = rbm.gibbs(v), rbm.gibbs(v)
    with seeded(1):
        assert torch.equal(rbm.gibbs(v), first)
    assert not torch.equal(first, second)


def test_long_and_persistent_chains_give_the_exact_gradient():
    rbm, rows = random_rbm(), [1, 6, 11]
    data = joint(rbm)[0][rows].repeat(4000, 1)
    with seeded(0):
        long, _, end = contrastive_divergence(rbm, data, 20)
        persistent = contrastive_divergence(rbm, data, 1, end)[0]
    for estimate in (long, persistent):
        assert_close(estimate, exact_gradient(rbm, rows), atol=0.02, rtol=0)


def test_cd1_has_the_mean_of_one_exact_gibbs_step():
    rbm = random_rbm()
    v = all_states(4)
    weights = torch.eye(16).double()[5] - gibbs_matrix(rbm)[5]
    with seeded(0):
        dW = contrastive_divergence(rbm, v[5].expand(20_000, -1))[0][0]
    assert_close(dW, (weights * v.T) @ rbm.p_hidden(v), atol=0.015, rtol=0)


def test_the_centred_step_is_the_gradient_in_centred_coordinates():
    rbm = random_rbm()
    v, v_model = all_states(4)[:6], all_states(4)[9:]
    h, h_model = rbm.p_hidden(v), rbm.p_hidden(v_model)
    mu, lam = v.mean(0), h.mean(0)

    def plain(W, a, b):
        return [W, a - W @ lam, b - mu @ W]

    centred = [p.clone().requires_grad_() for p in (rbm.W, rbm.a + rbm.W @ lam, rbm.b + mu @ rbm.W)]
    same = RBM(*plain(*centred))
    gap = same.free_energy(v_model).mean() - same.free_energy(v).mean()
    expected = plain(*torch.autograd.grad(gap, centred))
    assert_close(centred_contrast(v, h, v_model, h_model), expected)


@pytest.mark.parametrize("settings", [{"k": 3}, {"k": 3, "persistent": True, "centred": True}])
def test_training_raises_the_exact_likelihood(settings):
    data = torch.tensor([[1.0, 1, 0, 0], [0, 0, 1, 1]]).repeat(100, 1)
    rbm = train_rbm(new_rbm(data, 3), data, epochs=100, lr=0.02, batch_size=50, **settings)
    assert log_probability(rbm, data).mean() > -1.2  # from −ln 16, and at best −ln 2


def test_one_seed_gives_one_result_whatever_holds_the_data():
    data = bars_and_stripes()
    state = torch.get_rng_state()

    def weights(v, seed=0):
        return train_rbm(new_rbm(v, 4), v, epochs=3, batch_size=5, seed=seed).W

    for same in (data.tolist(), data.astype(int), data.astype(bool), torch.tensor(data)):
        assert torch.equal(weights(same), weights(data))
    assert not torch.equal(weights(data, seed=1), weights(data))
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("seed", range(3))
def test_ais_finds_the_partition_function_within_its_error(seed):
    rbm = random_rbm(8, 5, seed=seed)
    estimate = ais(rbm, all_states(8)[:100], steps=200, chains=200, seed=seed)
    assert abs(estimate.log_z - joint(rbm)[2].sum().log()) < 4 * estimate.error < 0.15
    assert 100 < estimate.effective_chains <= 200


def test_bars_and_stripes_lists_each_picture_once():
    pictures = bars_and_stripes(3).reshape(-1, 3, 3)
    assert len(pictures) == len(np.unique(pictures, axis=0)) == 14
    assert all((p == p[0]).all() or (p.T[0] == p.T).all() for p in pictures)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda r: new_rbm([[0, 255]], 2), "255"),
        (lambda r: new_rbm(np.zeros((5, 4, 4)), 2), "Flatten"),
        (lambda r: new_rbm([[0, 1]], 0), "hidden"),
        (lambda r: train_rbm(r, [[0, 1, 0, np.nan]], epochs=1), "NaN"),
        (lambda r: train_rbm(r, [], epochs=1), "empty"),
        (lambda r: train_rbm(r, [[0, 1]], epochs=1), r"\(cases, 4\)"),
        (lambda r: train_rbm(r, [[0, 1, 0, 1]], epochs=0), "epochs"),
        (lambda r: train_rbm(r, [[0, 1, 0, 1]], epochs=1, k=0), "k must"),
        (lambda r: train_rbm(r, [[0, 1, 0, 1]], epochs=1, lr=-1), "lr"),
        (lambda r: train_rbm(r, [[0, 1, 0, 1]], epochs=1, momentum=1), "momentum"),
        (lambda r: ais(r, [[0, 1, 0, 1]], chains=1), "2 chains"),
        (lambda r: log_partition(random_rbm(40, 30)), "use ais"),
        (lambda r: gibbs_matrix(random_rbm(16, 3)), "at most 10"),
        (lambda r: RBM(r.W, r.b, r.a), "shapes"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(random_rbm())


def test_divergence_is_reported():
    with pytest.raises(FloatingPointError, match="diverged"):
        train_rbm(random_rbm(), all_states(4), epochs=9, lr=1e100, decay=1)


def test_numpy_and_torch_agree():
    for classes in (2, 0):
        rbm = random_rbm(classes=classes)
        twin = RBM(*(p.numpy() for p in rbm.parameters()), classes)
        v, h, table = joint(rbm)
        calls = [("p_hidden", v), ("p_visible", h), ("free_energy", v), ("energy", v[:8], h)]
        for name, *states in calls:
            found = getattr(twin, name)(*(s.tolist() for s in states))
            assert_close(found, getattr(rbm, name)(*states).numpy())
        with seeded(0):
            samples = torch.from_numpy(twin.gibbs(v[:1].expand(10_000, -1).numpy(), 20))
        assert_close(shares(samples, v), table.sum(1) / table.sum(), atol=0.02, rtol=0)
    assert_close(log_probability(twin, v), log_probability(rbm, v).numpy())
    assert_close(gibbs_matrix(twin), gibbs_matrix(rbm).numpy())
    assert ais(twin, v, steps=200).log_z == pytest.approx(table.sum().log().item(), abs=0.05)


@pytest.mark.parametrize(
    "option",
    [
        {},
        {"k": 3},
        {"persistent": True, "lr": 0.05},
        {"momentum": 0.5},
        {"centred": True},
        {"mean_field": True},
        {"decay": 0.1},
        {"warm_up": 0.5},
        {"lr": 0.2},
        {"batch_size": 7},
        {"seed": 1},
    ],
    ids=str,
)
def test_training_is_sgd_on_the_estimate_that_its_options_ask_for(option):
    s = {"k": 1, "persistent": False, "centred": False, "mean_field": False, "decay": 0}
    s |= {"momentum": 0.9, "warm_up": 0, "lr": 0.05, "batch_size": 4, "seed": 0} | option
    data, rbm, start = all_states(4)[:12], random_rbm(), None
    groups = [{"params": [rbm.W], "weight_decay": s["decay"]}, {"params": [rbm.a, rbm.b]}]
    sgd = torch.optim.SGD(groups, momentum=s["momentum"], maximize=True)
    with seeded(s["seed"]):
        for epoch in range(2):
            for index, rows in enumerate(torch.randperm(12).split(s["batch_size"])):
                (rbm.W.grad, rbm.a.grad, rbm.b.grad), _, end = contrastive_divergence(
                    rbm, data[rows], s["k"], start, s["mean_field"], s["centred"]
                )
                start = end if s["persistent"] else None
                done = (epoch + index * s["batch_size"] / 12) / 2
                rising = done / s["warm_up"] if s["warm_up"] else 1
                for group in sgd.param_groups:
                    group["lr"] = s["lr"] * min(1, rising, 2 - 2 * done)
                sgd.step()
    ours, plain = (
        train_rbm(random_rbm(), data, epochs=2, **{"batch_size": 4} | chosen)
        for chosen in (option, {})
    )
    assert_close(ours.parameters(), rbm.parameters())
    assert torch.allclose(ours.W, plain.W) == (not option)


def test_binarising_draws_the_grey_levels_afresh(monkeypatch):
    seen = []
    monkeypatch.setattr("lecnotes.models.rbm.rbm_step", lambda rbm, v, *rest: seen.append(v))
    grey = torch.tensor([[0, 0.3, 1]])
    train_rbm(new_rbm(grey, 2), grey, epochs=2000, binarise=True, dtype=torch.float32)
    assert torch.cat(seen).unique().tolist() == [0, 1]
    assert_close(torch.cat(seen).mean(0), grey[0], atol=0.04, rtol=0)


def test_mean_field_keeps_the_probabilities_of_the_last_step():
    rbm, start = random_rbm(), all_states(3)
    _, v_model, p_model = contrastive_divergence(rbm, all_states(4), start=start, mean_field=True)
    assert_close([v_model, p_model], [rbm.p_visible(start), rbm.p_hidden(v_model)])


def test_chains_in_bfloat16_train_weights_that_stay_in_float32():
    data, epochs = torch.tensor([[1.0, 1, 0, 0], [0, 0, 1, 1]]).repeat(100, 1), []
    settings = {"epochs": 100, "k": 3, "lr": 0.02, "batch_size": 50, "persistent": True}
    rough, fine = (
        train_rbm(new_rbm(data, 3), data, dtype=dtype, after_epoch=epochs.append, **settings)
        for dtype in (torch.bfloat16, torch.float32)
    )
    assert rough.W.dtype == torch.float32
    assert not torch.equal(rough.W, fine.W)
    assert log_probability(rough, data).mean() > -1.2
    assert epochs == [*range(1, 101)] * 2


@pytest.mark.parametrize("layout", ["transposed", "expanded", "shared", "autograd"])
def test_training_is_the_same_in_any_memory_layout(layout):
    W, zero, data = random_rbm(9, 9).W, torch.zeros(9).double(), bars_and_stripes(3)
    plain = RBM(W.clone(), zero.clone(), zero.clone())
    odd = {
        "transposed": RBM(W.T.contiguous().T, zero.repeat(2)[::2], zero.clone()),
        "expanded": RBM(W, zero[:1].expand(9), zero.clone()),
        "shared": RBM(W, zero, zero),
        "autograd": RBM(*(p.clone().requires_grad_() for p in plain.parameters())),
    }[layout]
    train_rbm(plain, data, epochs=5)
    train_rbm(odd, np.asfortranarray(data[::-1])[::-1], epochs=5)
    assert_close(odd.parameters(), plain.parameters())


def test_an_rbm_of_numpy_arrays_trains():
    data = [[1, 1, 0, 0], [0, 0, 1, 1]] * 100
    rbm = new_rbm(data, 3).to(np.float32)
    train_rbm(rbm, data, epochs=100, k=3, lr=0.02, batch_size=50)
    assert rbm.W.dtype == np.float32
    assert log_probability(rbm, data).mean() > -1.2


def test_persistent_chains_do_not_overshoot_by_default():
    x = torch.from_numpy(mnist("fit", 2000)[0]).round()

    def score(rbm):
        return -rbm.free_energy(x).mean() - ais(rbm, x, steps=200, chains=10).log_z

    settings = {"epochs": 5, "persistent": True, "centred": True, "batch_size": 50}
    default, hasty = (train_rbm(new_rbm(x, 400), x, lr=lr, **settings) for lr in (None, 0.05))
    assert score(hasty) < score(new_rbm(x, 400)) < score(default) - 30


def test_persistent_chains_take_plain_steps_by_default():
    default, plain = (
        train_rbm(random_rbm(), all_states(4), epochs=3, persistent=True, **settings)
        for settings in ({}, {"lr": 0.2, "momentum": 0})
    )
    assert_close(default.parameters(), plain.parameters())


def test_columns_are_matched_by_name():
    table = pd.DataFrame(all_states(4).numpy()[3:], columns=list("wxyz"))
    turned = table[list("zyxw")]
    rbm = train_rbm(new_rbm(table, 3), turned, epochs=5)
    assert_close(rbm.W, train_rbm(new_rbm(table.values, 3), table.values, epochs=5).W)
    assert_close(rbm.free_energy(turned), rbm.free_energy(table.values))


def test_one_case_may_be_a_flat_list():
    rbm = random_rbm()
    assert_close(rbm.p_hidden([0, 1, 1, 0]), rbm.p_hidden([[0, 1, 1, 0]]))


def test_small_answers_come_in_blocks_and_large_ones_are_refused(monkeypatch):
    rbm, v = random_rbm(4, 40), all_states(4)
    calls = [
        lambda: rbm.free_energy(v),
        lambda: rbm.energy(v, v.repeat(1, 10)),
        lambda: log_partition(rbm),
        lambda: factorial(0.1 + 0.8 * v[:7], v),
    ]
    whole = [call() for call in calls]
    monkeypatch.setattr(inputs, "MEMORY_LIMIT", 1000)
    assert_close([call() for call in calls], whole)
    for call in (rbm.p_hidden, rbm.gibbs, lambda v: new_rbm(v, 40), lambda v: ais(rbm, v)):
        with pytest.raises(ValueError, match="over the limit"):
            call(v)


def test_the_options_of_ais_have_their_effect():
    rbm, v, bars = random_rbm(8, 5), all_states(8), []
    short, long = (ais(rbm, v, steps=steps, chains=50) for steps in (2, 200))
    assert short.runs.shape == (50,)
    assert long.runs.std() < short.runs.std() / 3
    other = ais(rbm, v, steps=2, chains=50, seed=1, progress=lambda r: bars.append(len(r)) or r)
    assert not torch.equal(other.runs, short.runs)
    assert bars == [2]
