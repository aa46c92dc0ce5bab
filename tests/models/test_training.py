"""The builder, the losses and the loop, on data as a student might bring them."""

from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from torch import nn

from lecnotes.models import inputs, training
from lecnotes.models.experts import MixtureOfExperts, expected_error
from lecnotes.models.losses import cross_entropy, error_rate, squared_error
from lecnotes.models.mdn import MDN, negative_log_likelihood
from lecnotes.models.network import Dropout, linear_layers, mlp, predict
from lecnotes.models.scaling import await_units
from lecnotes.models.training import one_cycle, train

X, T = [0, 1, 2, 3], [1, 3, 5, 8]


def fitted(x, t, **options):
    net = mlp([1, 1])
    train(
        net, squared_error, x, t, **{"epochs": 300, "lr": 0.1} | options, optimizer=torch.optim.SGD
    )
    return predict(net, x)[:, 0].tolist()


@pytest.mark.parametrize(
    "form",
    [
        list,
        np.array,
        torch.tensor,
        lambda v: np.array(v, np.uint8),
        lambda v: np.array(v, np.float32)[:, None],
        lambda v: torch.tensor(v).double()[:, None],
        lambda v: np.array(v[::-1], float)[::-1],
    ],
)
def test_any_form_of_data_reaches_the_least_squares_line(form):
    line = np.polyval(np.polyfit(X, T, 1), X)
    assert fitted(form(X), T) == pytest.approx(line, abs=1e-4)
    assert fitted(X, form(T)) == pytest.approx(line, abs=1e-4)


@pytest.mark.parametrize(
    ("x", "t", "cause"),
    [
        ([], [], "x is empty"),
        (X, T[:3], "x has 4, t has 3"),
        (X, [1, np.nan, 2, 3], r"t holds NaN or infinity, first at position \(1,\)"),
        (["a", "b"], [1, 2], "x must hold numbers"),
        ([[1], [1, 2]], [1, 2], "rows of one length"),
        ([[1, 2]], [1], r"shape \(cases, 1\)"),
        (X, np.ones((4, 2)), "targets have shape"),
    ],
)
def test_bad_data_get_an_error_that_names_the_cause(x, t, cause):
    with pytest.raises((ValueError, FloatingPointError), match=cause):
        fitted(x, t)


@pytest.mark.parametrize(
    ("t", "cause"), [([0, 3], "classes are 0 to 2"), ([0, 0.5], "class numbers")]
)
def test_bad_labels_are_named(t, cause):
    with pytest.raises(ValueError, match=cause):
        train(mlp([1, 3]), cross_entropy, [0, 1], t, epochs=1)


@pytest.mark.parametrize("loss", [squared_error, cross_entropy])
def test_each_member_of_a_batch_trains_as_it_would_alone(loss):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3, 9, 2)) * [[[1]], [[10]], [[100]]]
    t = rng.integers(2, size=(3, 9)) if loss is cross_entropy else rng.normal(size=(3, 9, 2))
    nets = mlp([2, 4, 2], members=3).double()
    singles = [mlp([2, 4, 2]).double() for _ in range(3)]
    with torch.no_grad():  # one start for all, as the package built it
        for p, q in zip(nets.parameters(), singles[0].parameters(), strict=True):
            p.copy_(q)
    await_units(nets, {nets[0]: 2}, 2)
    for i, single in enumerate(singles):
        train(single, loss, x[i], t[i], epochs=5, batch_size=4)
    train(nets, loss, x, t, epochs=5, batch_size=4)
    alone = torch.stack([predict(single, x[0]) for single in singles])
    torch.testing.assert_close(predict(nets, x[0]), alone)


@pytest.mark.parametrize("sizes", [[1, 4, 1], [3, 1, 2]])
def test_a_batch_with_a_layer_of_one_unit_gives_each_members_outputs(sizes):
    nets, single = mlp(sizes, members=2), mlp(sizes)
    single.load_state_dict({key: value[1] for key, value in nets.state_dict().items()})
    x = np.random.default_rng(0).normal(size=(5, sizes[0]))
    torch.testing.assert_close(predict(nets, x)[1], predict(single, x))


def test_dropout_keeps_the_mean_and_is_off_in_prediction():
    net = mlp([1, 1], nn.ReLU, keep=[0.25])
    with torch.random.fork_rng():
        torch.manual_seed(0)
        masked = net[0](torch.ones(100_000))
    assert set(masked.tolist()) == {0, 4}
    assert float(masked.mean()) == pytest.approx(1, abs=0.03)
    assert torch.equal(predict(net, X), linear_layers(net)[0](torch.tensor(X).float()[:, None]))


def test_one_seed_gives_one_result_and_no_global_state_moves():
    state = torch.get_rng_state()
    runs = [fitted(X, T, epochs=2, batch_size=1, lr=0.05, seed=seed) for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]
    assert torch.equal(state, torch.get_rng_state())


def test_error_rate_counts_the_wrong_cases():
    assert error_rate([[1, 0], [1, 0], [0, 1], [0, 1]], [[0], [1], [1], [1]]) == 0.25


def test_divergence_blames_the_scale_only_when_the_help_is_off():
    with pytest.raises(FloatingPointError, match=r"diverged.*rescale"):
        fitted(np.multiply(X, 1000), T, standardise=False)
    with pytest.raises(FloatingPointError, match=r"learning rate \(now 50\)\.$"):
        fitted(X, T, lr=50)


def test_every_option_of_train_has_its_effect():
    net, seen = mlp([1, 1], standardise=False).double(), []
    w, b = (parameter.item() for parameter in net.parameters())
    history = train(
        net,
        squared_error,
        [1] * 4,
        [2] * 4,
        epochs=3,
        lr=0.1,
        batch_size=2,
        optimizer=torch.optim.SGD,
        schedule=lambda done: 1 - done,
        penalty=lambda x: 0.5 * net[0].weight.sum(),
        after_step=lambda: seen.append(net[0].weight.item()),
        after_epoch=lambda epoch: seen.append(epoch),
        progress=lambda epochs: seen.append(epochs) or epochs,
    )
    expected, errors = [range(3)], []
    for step in range(6):
        rate, miss = 0.1 * (1 - step / 6), w + b - 2
        errors.append(miss**2 + 0.5 * w)
        w, b = w - rate * (2 * miss + 0.5), b - rate * 2 * miss
        expected += [pytest.approx(w)] + [step // 2 + 1] * (step % 2)
    assert seen == expected
    assert history == pytest.approx(np.reshape(errors, (3, 2)).mean(1))


@pytest.mark.parametrize("form", [list, np.array, torch.tensor])
@pytest.mark.parametrize("smoothing", [0, 0.2])
def test_the_losses_take_any_form_and_equal_torchs(form, smoothing):
    y, t = [[1.0, -2, 0.5], [0, 3, 1]], [2, 0]
    expected = nn.CrossEntropyLoss(label_smoothing=smoothing)(torch.tensor(y), torch.tensor(t))
    assert float(cross_entropy(form(y), form(t), smoothing)) == pytest.approx(expected.item())
    assert squared_error(form([1, 2]), form([[1], [5]])) == 4.5


@pytest.mark.parametrize(
    "loss", [nn.CrossEntropyLoss(), nn.functional.cross_entropy, lambda y, t: cross_entropy(y, t)]
)
@pytest.mark.parametrize("members", [None, 2])
def test_any_cross_entropy_takes_class_numbers(loss, members):
    x, t = np.linspace(-1, 1, 30), np.arange(30)
    runs = [train(mlp([1, 30], members=members), f, x, t, epochs=3) for f in (loss, cross_entropy)]
    assert runs[0] == pytest.approx(runs[1])


def test_one_keep_probability_serves_every_hidden_layer():
    net = mlp([3, 4, 5, 1], nn.ReLU(), keep=0.8)
    assert [getattr(layer, "keep", None) for layer in net if not isinstance(layer, nn.ReLU)] == [
        *(None, 0.8, None, 0.8, None)
    ]
    assert isinstance(mlp([3, 1], keep=0.8)[0], Dropout)


@pytest.mark.parametrize("members", [None, 3])
def test_the_memory_limit_holds(monkeypatch, members):
    with pytest.raises(ValueError, match="MEMORY_LIMIT"):
        mlp([50_000, 50_000], members=members)
    net, x = mlp([1, 200, 1], members=members), np.linspace(0, 1, 500)
    whole, largest = predict(net, x), []
    monkeypatch.setattr(inputs, "MEMORY_LIMIT", 1e5)
    net[0].register_forward_hook(lambda layer, _, h: largest.append(h.nbytes))
    torch.testing.assert_close(predict(net, x), whole)
    with pytest.raises(ValueError, match="Set batch_size to"):
        train(net, squared_error, x, x, epochs=1)
    train(net, squared_error, x, x, epochs=1, batch_size=40)
    assert max(largest) <= 1e5


def test_the_default_optimiser_moves_the_weights_exactly_as_torchs_adam():
    def weights(optimizer):
        net = mlp([1, 4, 1])
        net[0].requires_grad_(False)
        recipe = {"epochs": 5, "schedule": one_cycle, "optimizer": optimizer}
        train(net, squared_error, X, T, after_epoch=lambda _: net.requires_grad_(), **recipe)
        return net.state_dict()

    expected = weights(partial(torch.optim.Adam, fused=True))
    torch.testing.assert_close(weights(None), expected, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("net", "loss"),
    [
        (mlp([1, 4, 1], members=3), squared_error),
        (MDN(X, T, 4, 2), negative_log_likelihood),
        (MixtureOfExperts(1, 2), expected_error),
        (nn.Linear(1, 1), nn.MSELoss()),
    ],
)
def test_every_step_is_the_one_that_the_chapter_shows(net, loss, monkeypatch):
    before = [p.clone() for p in net.parameters()]
    shown = Mock(wraps=training.training_step)
    monkeypatch.setattr(training, "training_step", shown)
    moves = Mock(param_groups=[{"lr": 1}])
    train(net, loss, X, T, epochs=3, batch_size=2, optimizer=lambda *_, lr: moves)
    assert shown.call_count == moves.step.call_count == 6
    assert all(map(torch.equal, before, net.parameters()))


def test_an_optimiser_that_needs_several_gradients_a_step_is_refused():
    with pytest.raises(ValueError, match="LBFGS needs several"):
        train(mlp([1, 1]), squared_error, [0, 1], [0, 1], epochs=1, optimizer=torch.optim.LBFGS)
