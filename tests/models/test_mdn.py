from functools import partial

import numpy as np
import pytest
import torch

from lecnotes.data.inverse import arm, folded_line, hand, hand_error
from lecnotes.models.mdn import MDN, heaviest_mean, mean, mode, negative_log_likelihood, variance
from lecnotes.models.mixture import Mixture
from lecnotes.models.network import predict
from lecnotes.models.training import one_cycle, train


def random_parameters(seed, outputs, widths=1, leading=()):
    rng = np.random.default_rng(seed)
    shapes = [(3,), (3, outputs), (3, widths)]
    scales = [1, 1, 0.4]
    return [
        torch.tensor(rng.normal(0, scale, leading + shape))
        for shape, scale in zip(shapes, scales, strict=True)
    ]


@pytest.mark.parametrize("outputs", [1, 2, 5])
def test_hand_gradients_equal_autograd(outputs):
    a = [p.requires_grad_() for p in random_parameters(outputs, outputs)]
    mixture, t = Mixture(*a), torch.full((1, outputs), 0.3).double()
    gamma, miss = mixture.responsibilities(t).T, mixture.mu - t
    by_hand = (
        mixture.pi - gamma[:, 0],
        gamma * miss / mixture.sigma**2,
        gamma * (outputs - miss.square().sum(1, keepdim=True) / mixture.sigma**2),
    )
    torch.testing.assert_close(torch.autograd.grad(negative_log_likelihood(mixture, t), a), by_hand)


@pytest.mark.parametrize("widths", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_summaries_equal_sums_over_a_grid(seed, widths):
    mixture = Mixture(*random_parameters(seed, 2, widths))
    t = torch.cartesian_prod(*[torch.linspace(-15, 15, 201).double()] * 2)
    log_density = mixture.log_density(t)
    mass = log_density.softmax(0)
    close = partial(torch.testing.assert_close, atol=1e-5, rtol=1e-5)
    close(mean(mixture), mass @ t)
    close(variance(mixture), mass @ (t - mass @ t).square().sum(1))
    assert mixture.log_density(mode(mixture)[None]) >= log_density.max()


def test_summaries_of_a_batch_equal_those_of_each_case():
    parameters = random_parameters(0, 2, leading=(2, 4))
    for summary in (mean, variance, heaviest_mean, mode):
        single = summary(Mixture(*(p[1, 2] for p in parameters)))
        torch.testing.assert_close(summary(Mixture(*parameters))[1, 2], single)


@pytest.mark.parametrize(("diagonal", "outputs"), [(False, 12), (True, 15)])
def test_number_of_outputs(diagonal, outputs):
    assert MDN(*arm(5), [4], 3, diagonal=diagonal).net[-1].out_features == outputs


def test_units_and_types_of_the_data_do_not_matter():
    t, x = folded_line(50)
    losses = [
        train(MDN(x, t, [8], 2), negative_log_likelihood, x, t, epochs=10)[-1]
        for x, t in [(x, t), ((1e4 * x + 5e4).tolist(), torch.tensor(1000 * t - 300)[:, None])]
    ]
    assert losses[1] == pytest.approx(losses[0] + np.log(1000), abs=1e-3)


@pytest.mark.parametrize(
    "t",
    [[3] * 40, [0] * 20 + [1] * 20, [*np.linspace(0, 1, 39), 1e12], [0] * 38 + [-1e6, 1e6]],
    ids=["constant", "duplicates", "outlier", "both"],
)
def test_loss_stays_finite_and_widths_stay_above_the_floor(t):
    x = np.linspace(0, 1, 40)
    net = MDN(x, t, [8], 3, floor=1e-3)
    losses = train(net, negative_log_likelihood, x, t, epochs=150, lr=0.2)
    assert np.isfinite(losses).all()
    assert predict(net, x).sigma.min() >= 0.999e-3 * (np.std(t) or 1)


def test_every_one_of_ten_seeds_reaches_the_target():
    x, t = np.stack([arm(1000, seed) for seed in range(10)], 1)
    nets = MDN(x, t, [24, 24], 2, diagonal=True, floor=0.02, members=10)
    adam = partial(torch.optim.Adam, betas=(0.9, 0.99), fused=True)
    recipe = {"epochs": 250, "batch_size": 100, "lr": 0.015, "schedule": one_cycle}
    train(nets, negative_log_likelihood, x, t, optimizer=adam, **recipe)
    cups, _ = arm(3000, seed=10)
    errors = hand_error(heaviest_mean(predict(nets, cups)), cups)
    assert errors.shape == (10,) and errors.max() <= 0.005


def test_the_hand_of_a_straight_and_of_a_bent_arm():
    np.testing.assert_allclose(hand([[0, np.pi], [0, np.pi / 2]]), [[1, 0], [0.8, -0.2]], atol=1e-9)


@pytest.mark.parametrize(
    ("x", "t", "options", "cause"),
    [
        ([], [], {}, "empty"),
        ([1, 2], [1, np.nan], {}, "NaN"),
        ([1, 2], [1, 2, 3], {}, "numbers of cases differ"),
        ([1, 2], [1, 2], {"components": 0}, "components.*at least 1"),
        ([1, 2], [1, 2], {"floor": 0}, "positive"),
    ],
)
def test_bad_input_is_refused(x, t, options, cause):
    with pytest.raises(ValueError, match=cause):
        MDN(x, t, [4], **{"components": 2} | options)


def test_data_of_another_width_are_refused():
    x, t = arm(6)
    net = MDN(x, t, [4], 2)
    with pytest.raises(ValueError, match=r"x must have shape \(cases, 2\)"):
        predict(net, x[:, 0])
    with pytest.raises(ValueError, match=r"t must have shape \(cases, 2\)"):
        train(net, negative_log_likelihood, x, t[:, 0], epochs=1)


@pytest.mark.parametrize("members", [None, 3])
def test_the_numpy_copy_gives_the_same_answers(members):
    x, t = np.random.default_rng(0).normal(50, [1, 20], (2, 30, 2))
    net = MDN(x, t, 5, 3, members=members)
    copy = net.to_numpy(2)(x)
    assert isinstance(copy.mu, np.ndarray)
    for summary in (mean, variance, mode, heaviest_mean, lambda m: m.log_density(t)):
        expected = summary(predict(net, x))[2 if members else ...]
        np.testing.assert_allclose(summary(copy), expected, rtol=1e-4)
