"""Data in their own units get the right answer, in those units."""

import copy
import io
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
import safetensors.torch as safetensors
import torch
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

from lecnotes.data import mnist, penguins
from lecnotes.models.convolution import convnet
from lecnotes.models.dropout import all_thinned, sample_thinned
from lecnotes.models.experts import (
    MixtureOfExperts,
    cooperative_error,
    expected_error,
    mixture_error,
)
from lecnotes.models.hessian import gradient
from lecnotes.models.laplace import most_probable
from lecnotes.models.losses import cross_entropy, error_rate, squared_error
from lecnotes.models.mdn import MDN, heaviest_mean, mean, negative_log_likelihood
from lecnotes.models.network import mlp, predict
from lecnotes.models.scaling import bare, input_units, output_units
from lecnotes.models.soft_sharing import WeightPrior, train_with_sharing
from lecnotes.models.training import one_cycle, train
from lecnotes.models.weight_decay import decay_penalty, train_with_decay

BIRDS = pd.DataFrame(penguins())
MEASURED = BIRDS.drop(columns="species")
SPECIES = np.unique(BIRDS["species"], return_inverse=True)[1]
U = np.linspace(-1, 1, 60)
WAVE = np.sin(3 * U)


def r_squared(y, t):
    y, t = np.ravel(y), np.ravel(t)
    return 1 - np.mean((y - t) ** 2) / t.var()


def fitted(net, x, t, loss=squared_error, **options):
    train(net, loss, x, t, **{"epochs": 300, "lr": 0.03} | options)
    return net


def test_penguins_in_grams_and_millimetres():
    net = fitted(mlp([4, 16, 3]), MEASURED, SPECIES, cross_entropy)
    assert error_rate(predict(net, MEASURED), SPECIES) == 0
    x, t = MEASURED.iloc[:, :3], MEASURED["body_mass_g"]
    assert predict(fitted(mlp([3, 16, 1]), x, t), x).mean() == pytest.approx(t.mean(), rel=0.005)


def test_diabetes_matches_least_squares():
    x, t = load_diabetes(return_X_y=True, scaled=False)
    X = np.c_[x, np.ones(len(x))]
    best = r_squared(X @ np.linalg.lstsq(X, t)[0], t)
    assert r_squared(predict(fitted(mlp([10, 1]), x, t), x), t) == pytest.approx(best, abs=0.005)


@pytest.mark.parametrize(
    ("x", "t"),
    [
        (2005 + 15 * U, WAVE),
        (1.7e9 + 100 * U, WAVE),
        (U, 1e-6 * WAVE),
        (1e-30 * U, 1e30 * WAVE),
        (U, 1.7e9 + WAVE),
        (np.datetime64("2020-01-01T00", "ns") + (U * 1e14).astype("m8[ns]"), WAVE),
        (np.c_[1e-6 * U, 1e6 * np.cos(40 * U)], WAVE),
        (np.c_[100 * U, 200 * U, np.full(60, 2020)], WAVE),
    ],
)
def test_a_wave_is_learned_in_any_units(x, t):
    net = fitted(mlp([np.size(x) // 60, 16, 1]), x, t)
    assert r_squared(predict(net, x), t) > 0.98


@pytest.mark.parametrize("seed", range(3))
def test_an_outlying_input_does_not_squash_the_others(seed):
    net = fitted(mlp([1, 16, 1], seed=seed), np.r_[U, 1e6], np.r_[WAVE, 0], epochs=600)
    assert r_squared(predict(net, U), WAVE) > 0.95


def plain(x, t, loss=squared_error, **options):
    return predict(fitted(mlp([2, 8, 2], **options), x, t, loss, epochs=30), x)


def experts(x, t, loss):
    return predict(fitted(MixtureOfExperts(2, 3, 2, gate_inputs=1), x, t, loss, epochs=30), x).blend


def density(x, t, summary, **options):
    net = fitted(MDN(x, t, 8, 2, **options), x, t, negative_log_likelihood, epochs=30)
    return summary(predict(net, x))


def penalised(x, t, sharing):
    net = mlp([2, 8, 2])
    if sharing:
        train_with_sharing(net, WeightPrior(3, 0.05), x, t, 0.01, epochs=30)
    else:
        train_with_decay(net, x, t, [0.1, 0.1], epochs=30)
    return predict(net, x)


def thinned(x, t):
    net = fitted(mlp([2, 4, 2], keep=[0.8, 0.5]), x, t, epochs=30)
    return torch.cat([sample_thinned(net, x, 5), all_thinned(net, x)[0]])


MODELS = [
    plain,
    partial(plain, loss=nn.MSELoss()),
    partial(plain, members=3),
    thinned,
    *(partial(experts, loss=loss) for loss in (cooperative_error, expected_error, mixture_error)),
    partial(density, summary=mean),
    partial(density, summary=heaviest_mean, diagonal=True),
    partial(density, summary=lambda mixture: mixture.sample(3)),
    *(partial(penalised, sharing=sharing) for sharing in (False, True)),
]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(3))
def test_other_units_change_the_predictions_only_by_those_units(model, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(40, 2))
    t = np.sin(x @ rng.normal(size=(2, 2))) + rng.normal(0, 0.1, (40, 2))
    a, c = 10 ** rng.uniform(-12, 12, (2, 2))
    b, d = [a, c] * 10 ** rng.uniform(0, 7, (2, 2))
    moved = (model(a * x + b, c * t + d).double().numpy() - d) / c
    np.testing.assert_allclose(moved, model(x, t), atol=2e-3)


def test_each_epochs_loss_is_in_the_callers_units():
    net, t = mlp([1, 4, 1]), 4000 + 800 * WAVE
    history = train(net, squared_error, U, t, epochs=3, lr=0)
    assert history[-1] == pytest.approx(np.mean((predict(net, U).numpy().ravel() - t) ** 2), 1e-4)


def test_a_readers_own_loss_keeps_its_meaning():
    t = 1e-6 * (5 + np.random.default_rng(0).normal(size=500))

    def pinball(y, t):
        return torch.maximum(0.9 * (t - y), 0.1 * (y - t)).mean()

    def poisson(y, t):
        return (y.exp() - t * y).mean()

    options = {"x": np.zeros(500), "schedule": one_cycle, "lr": 0.2}
    quantile = predict(fitted(mlp([1, 1]), t=t, loss=pinball, **options), [0]).item()
    assert quantile == pytest.approx(np.quantile(t, 0.9), rel=0.005)
    counts = np.round(t * 1e7)
    net = mlp([1, 1])
    with pytest.raises((ValueError, FloatingPointError), match='standardise="inputs"'):
        fitted(net, t=counts, loss=poisson, **options)
    fitted(net, t=counts, loss=poisson, standardise="inputs", **options)
    rate = predict(net, [0]).exp().item()
    assert rate == pytest.approx(counts.mean(), rel=0.005)


@pytest.mark.parametrize("loss", [expected_error, partial(mixture_error, sigma=20_000)])
def test_experts_on_house_prices(loss):
    rng = np.random.default_rng(0)
    area = rng.uniform(40, 260, 300)
    price = 1e5 + 1000 * area + 4000 * np.maximum(area - 150, 0) + rng.normal(0, 2e4, 300)
    net = fitted(MixtureOfExperts(1, 2), area, price, loss, epochs=500, lr=0.1)
    assert np.std(predict(net, area).blend.numpy().ravel() - price) < 23_000


def test_each_target_of_an_mdn_has_a_width_in_its_own_units():
    t = np.random.default_rng(0).normal(size=(600, 2)) * [0.7, 350]
    x = np.linspace(0, 1, 600)
    net = fitted(MDN(x, t, [], 1), x, t, negative_log_likelihood)
    np.testing.assert_allclose(predict(net, [0.5]).sigma.ravel(), [0.7, 350], rtol=0.1)


def test_an_mdn_gives_an_outlier_a_component_and_fits_the_rest():
    x = np.linspace(-1, 1, 300)
    t = 2 * x + np.random.default_rng(0).normal(0, 0.1, 300)
    t[100] = 1e6
    net = fitted(MDN(x, t, 8, 3), x, t, negative_log_likelihood, epochs=400)
    assert r_squared(heaviest_mean(predict(net, x)), 2 * x) > 0.98


@pytest.mark.parametrize("when_built", [True, False])
def test_a_net_can_be_told_to_have_no_units_for_good(when_built):
    net = mlp([1, 4, 1], standardise=not when_built)
    fitted(net, U, WAVE, epochs=1, lr=0, standardise=when_built)
    fitted(net, U + 1, WAVE, epochs=5)
    assert list(net.state_dict()) == ["0.weight", "0.bias", "2.weight", "2.bias"]


def by_decay(x, t, scale):
    train_with_decay(net := mlp([1, 1]), x, t, [0.5], epochs=100, lr=0.05)
    return predict(net, x)


def by_penalty(loss_at, x, t, scale):
    net = mlp([1, 1])
    options = {"epochs": 100, "schedule": one_cycle, "penalty": lambda _: decay_penalty(net, [2])}
    return predict(fitted(net, x, t, loss_at(scale), **options), x)


LOSSES = {
    "absolute": lambda scale: nn.L1Loss(),
    "Huber": lambda scale: nn.HuberLoss(delta=0.3 * scale),
    "smooth": lambda scale: nn.SmoothL1Loss(beta=0.3 * scale),
    "own": lambda scale: lambda y, t: ((y - t) ** 2).mean(),
    "own, absolute": lambda scale: lambda y, t: scale * (y - t).abs().mean(),
}


def by_prior(x, t, scale):
    return predict(most_probable(mlp([1, 1]), x, t, 10, scale**-2, 10), x)


def by_mixture(x, t, scale):
    net, loss = MixtureOfExperts(1, 2), partial(mixture_error, sigma=0.5 * scale)
    fitted(net, x, t, loss, epochs=30, penalty=lambda _: decay_penalty(net, [1, 1]))
    return predict(net, x).blend


@pytest.mark.parametrize(
    "fit", [by_decay, by_prior, by_mixture, *(partial(by_penalty, f) for f in LOSSES.values())]
)
def test_a_penalty_has_one_meaning_at_every_scale(fit):
    rng = np.random.default_rng(0)
    x = rng.normal(size=12)
    x, t = ((v - v.mean()) / v.std() for v in (x, x + rng.normal(0, 0.3, 12)))
    scales = [1e-6, 0.149, 0.151, 4.99, 5.01, 1e6, *10 ** rng.uniform(-6, 6, 3)]
    expected = fit(x, t, 1.0)
    for s in scales:
        np.testing.assert_allclose(fit(s * x, s * t, s) / s, expected, atol=2e-3)


@pytest.mark.parametrize("scale", [1e-3, 1e3])
def test_a_squared_error_of_ones_own_is_the_books(scale):
    def losses(loss):
        net = mlp([1, 4, 1]).double()
        return train(
            net, loss, U, scale * WAVE, epochs=9, penalty=lambda _: decay_penalty(net, [1, 1])
        )

    assert losses(LOSSES["own"](scale)) == pytest.approx(losses(squared_error), rel=1e-4)


def test_divergence_leaves_a_trained_net_as_it_was():
    net = fitted(mlp([1, 4, 1]), U, WAVE, epochs=5)
    before = predict(net, U)
    with pytest.raises(FloatingPointError, match="undone"):
        fitted(net, U, WAVE, lr=1e4, optimizer=torch.optim.SGD)
    assert torch.equal(predict(net, U), before)


def test_a_series_is_a_named_column():
    net = fitted(mlp([1, 1]), BIRDS[["bill_depth_mm"]], BIRDS["body_mass_g"], epochs=1)
    assert torch.equal(predict(net, BIRDS["bill_depth_mm"]), predict(net, BIRDS))
    with pytest.raises(ValueError, match="lacks the columns"):
        predict(net, BIRDS["bill_length_mm"])


def test_weight_decay_is_ridge_on_standardised_columns():
    x, t = load_diabetes(return_X_y=True, scaled=False)
    x = np.delete(x, 1, axis=1)  # the sex, which has two values
    train_with_decay(net := mlp([9, 1]).double(), x, t, [0.3], epochs=400, lr=0.05)
    peer = make_pipeline(StandardScaler(), Ridge(0.3 * len(x))).fit(x, t)
    np.testing.assert_allclose(predict(net, x).ravel(), peer.predict(x), rtol=1e-4)


def by_hand(net):
    adam = torch.optim.Adam(net.parameters())
    net(torch.ones(1, 2)).sum().backward()
    adam.step()
    return net


def reloaded(net):
    other = mlp([2, 4, 2], seed=1)
    net.load_state_dict(fitted(other, [[1, 2], [5, 9]], [[0, 1], [7, 3]], epochs=1).state_dict())
    return net


def nudged(net):
    net[2].bias.data += 1e-3
    return net


CHANGES = {
    "by hand": by_hand,
    "reloaded": reloaded,
    "nudged": nudged,
    "fitted": lambda net: fitted(net, [[1, 2], [5, 9]], [[0, 1], [7, 3]], epochs=1, lr=0),
    "lengthened": lambda net: net.append(nn.Softplus()),
    "wrapped": lambda net: nn.Sequential(net),
    "own": lambda net: nn.Sequential(nn.Linear(2, 2), nn.Sigmoid()),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize("loss", [squared_error, nn.L1Loss(), cross_entropy, lambda y, t: y.sum()])
def test_only_the_optimisers_steps_change_a_net_that_is_not_new(change, loss):
    rng, net = np.random.default_rng(0), change(mlp([2, 4, 2]))
    x, t = rng.normal(size=(2, 9, 2)) * 10 ** rng.uniform(-6, 6, (2, 1, 2))
    before = predict(net, x)
    fitted(net, x, [1] * 9 if loss is cross_entropy else t, loss, epochs=2, lr=0)
    assert torch.equal(predict(net, x), before)


def test_a_copy_of_a_new_net_in_another_precision_is_new():
    net = fitted(copy.deepcopy(mlp([1, 4, 1])).double(), 2005 + 15 * U, WAVE, epochs=1)
    assert input_units(net).centre == pytest.approx(2005)


@pytest.mark.parametrize("bad", [{"t": [9] * 60, "loss": cross_entropy}, {"loss": lambda y, t: y}])
def test_a_fit_that_fails_is_not_the_first(bad):
    net = mlp([1, 4, 1])
    before = predict(net, U)
    with pytest.raises((ValueError, RuntimeError)):
        fitted(net, {"year": 2005 + U}, **{"t": 1e3 * WAVE} | bad)
    assert torch.equal(predict(net, U), before)
    assert r_squared(predict(fitted(net, {"u": U}, WAVE), U), WAVE) > 0.9


def test_a_state_without_units_takes_them_away():
    net = mlp([1, 4, 1])
    start, before = copy.deepcopy(net.state_dict()), predict(net, U)
    fitted(net, 2005 + U, 800 * WAVE, epochs=2).load_state_dict(start)
    assert torch.equal(predict(net, U), before)


TWO = MEASURED[["bill_length_mm", "bill_depth_mm"]], MEASURED[["flipper_length_mm", "body_mass_g"]]
KINDS = {
    "mlp": (lambda: mlp([2, 4, 2], keep=[0.9, 0.9]), squared_error),
    "no units": (lambda: mlp([2, 4, 2], standardise=False), squared_error),
    "batch": (lambda: mlp([2, 4, 2], members=2), squared_error),
    "experts": (lambda: MixtureOfExperts(2, 2, 2, gate_inputs=1), expected_error),
    "MDN": (lambda: MDN(np.eye(2), np.eye(2), 4, 2), negative_log_likelihood),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_names_of_inputs_and_targets_are_saved(kind):
    (build, loss), (x, t) = KINDS[kind], TWO
    net, loaded = fitted(build(), x, t, loss, epochs=2), build()
    loaded.load_state_dict(safetensors.load(safetensors.save(net.state_dict())))
    expected = train(copy.deepcopy(net), loss, x.to_numpy(), t.to_numpy(), epochs=2)
    for same in (loaded, pickle.loads(pickle.dumps(net))):
        assert train(same, loss, x.iloc[:, ::-1], t.iloc[:, ::-1], epochs=2) == expected
        with pytest.raises(ValueError, match=r"t lacks the columns.*body_mass_g"):
            train(same, loss, x, t.set_axis(["flipper_length_mm", "mass"], axis=1), epochs=1)


def test_second_order_methods_match_targets_by_name():
    x, t = TWO
    net = most_probable(mlp([2, 2]), x, t, 1, 1e-3, 5)
    assert torch.equal(gradient(net, x, t.iloc[:, ::-1]), gradient(net, x, t))


def test_names_saved_by_a_later_version_are_refused():
    state = fitted(mlp([2, 2]), *TWO, epochs=1).state_dict()
    state["0.columns"] = torch.tensor(list(b'{"version": 2}'), dtype=torch.uint8)
    with pytest.raises(ValueError, match="later version"):
        mlp([2, 2]).load_state_dict(state)


def test_pixels_up_to_255_train_a_convolutional_net():
    x, t = mnist("fit", 600)
    net = fitted(convnet([4]), 255 * x, t, cross_entropy, epochs=4, batch_size=50, lr=0.01)
    assert error_rate(predict(net, 255 * x), t) < 0.12
    assert input_units(net).scale.shape == (1,)


def test_the_units_go_wherever_the_net_goes():
    x, t = 1.7e9 + 100 * U, 4000 + 800 * WAVE
    net = fitted(mlp([1, 8, 1]), x, t, epochs=5)
    y, file, fresh = predict(net, x), io.BytesIO(), mlp([1, 8, 1], seed=1)
    torch.save(net.state_dict(), file)
    fresh.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    for same in (fresh, copy.deepcopy(net).float()):
        assert torch.equal(predict(same, x), y)
    assert torch.equal(net(torch.tensor(x)[:, None]), y)
    assert torch.equal(net[-1](predict(net[:-1], x)), y)
    standard = predict(bare(net), input_units(net).standardise(x[:, None]))
    torch.testing.assert_close(output_units(net).restore(standard), y)


def test_training_carries_on_in_the_same_units():
    x, t = 2005 + 15 * U, 4000 + 800 * WAVE
    net = fitted(mlp([1, 8, 1]), x, t, epochs=5)
    before = predict(net, x)
    assert torch.equal(predict(fitted(net, x[:2], t[:2], epochs=1, lr=0), x), before)
    for other in (x, np.log(t)), (1e6 * x, t):
        with pytest.raises(ValueError, match="far from the units that the net has for good"):
            fitted(net, *other)
        assert torch.equal(predict(net, x), before)


def test_columns_are_matched_by_name():
    x, t = MEASURED.iloc[:, :3], MEASURED["body_mass_g"]
    net = fitted(mlp([3, 4, 1]), x, t, epochs=2)
    assert torch.equal(predict(net, BIRDS.iloc[:, ::-1]), predict(net, x.to_numpy()))
    with pytest.raises(ValueError, match=r"lacks the columns.*bill_depth_mm"):
        predict(net, x.drop(columns="bill_depth_mm"))
    mdn = MDN(x, t, 4, 2)
    expected = predict(mdn, x).mu
    assert torch.equal(predict(mdn, x.iloc[:, ::-1]).mu, expected)
    np.testing.assert_allclose(mdn.to_numpy()(x.iloc[:, ::-1]).mu, expected, rtol=1e-5)


def test_a_robust_loss_is_not_misled_by_an_outlying_target():
    net = fitted(mlp([1, 16, 1]), np.r_[U, 0], np.r_[WAVE, 1e6], nn.L1Loss(), epochs=600)
    assert r_squared(predict(net, U), WAVE) > 0.98


def test_a_column_that_is_mostly_zero_and_has_an_outlier():
    x = np.r_[np.zeros(300), np.linspace(0, 1000, 20), 1e8]
    assert (
        r_squared(predict(fitted(mlp([1, 16, 1]), x, np.tanh(x / 500)), x), np.tanh(x / 500)) > 0.98
    )


def test_a_constant_target_is_restored():
    t = np.full(60, 4202.0)
    assert predict(fitted(mlp([1, 4, 1]), U, t, epochs=5), [0]).item() == pytest.approx(4202, abs=1)
    assert mean(predict(MDN(U, t, 4, 2), [0])).item() == pytest.approx(4202, abs=1)


@pytest.mark.parametrize("scale", [1e-6, 30, 1e6])
@pytest.mark.parametrize(
    "optimizer",
    [
        partial(torch.optim.SGD, momentum=0.9),
        partial(torch.optim.Adam, weight_decay=0.01),
        torch.optim.Adadelta,
    ],
)
def test_an_optimiser_treats_a_loss_of_ones_own_alike_at_every_scale(optimizer, scale):
    x = np.linspace(-1, 1, 40)
    ours, theirs, recipe = mlp([1, 8, 1]), mlp([1, 8, 1]), {"epochs": 40, "optimizer": optimizer}
    train(ours, squared_error, x, np.sin(3 * x), **recipe)
    train(theirs, lambda y, t: ((y - t) ** 2).mean(), x, scale * np.sin(3 * x), **recipe)
    np.testing.assert_allclose(predict(theirs, x) / scale, predict(ours, x), atol=1e-3)


@pytest.mark.parametrize("optimizer", [None, torch.optim.AdamW])
def test_adams_epsilon_does_not_drown_an_absolute_loss_of_ones_own(optimizer):
    x = np.linspace(-1, 1, 40)
    net, t = mlp([1, 1]), 1e12 * x
    train(net, lambda y, t: (y - t).abs().mean(), x, t, epochs=400, optimizer=optimizer)
    np.testing.assert_allclose(predict(net, x).ravel(), t, atol=5e10)


@pytest.mark.parametrize("odd", [1, 10, 20])
def test_a_column_that_differs_only_by_rounding_is_constant(odd):
    x = np.c_[np.linspace(-1, 1, 40), [0.1 + 0.2] * odd + [0.3] * (40 - odd)]
    train(net := mlp([2, 8, 1]), squared_error, x, x[:, 0], epochs=200)
    nudged = predict(net, x + np.array([0, 1e-9]))
    np.testing.assert_allclose(nudged, predict(net, x), atol=1e-5)


@pytest.mark.parametrize(
    "as_rows",
    [
        lambda table: table.to_dict("records"),
        lambda table: [row for _, row in table.iterrows()],
        lambda table: list(table.itertuples(index=False)),
    ],
)
def test_rows_that_name_their_values_are_matched_by_name(as_rows):
    x = pd.DataFrame({"a": [1.0, 2, 4], "b": [30.0, 10, 20]}, index=["p", "q", "r"])
    train(net := mlp([2, 4, 1]), squared_error, as_rows(x), x["a"], epochs=5)
    y, swapped = predict(net, x.to_numpy()), x[["b", "a"]]
    torch.testing.assert_close(predict(net, swapped), y)
    torch.testing.assert_close(predict(net, as_rows(swapped)), y)
    torch.testing.assert_close(predict(net, as_rows(swapped)[1]), y[1:2])
