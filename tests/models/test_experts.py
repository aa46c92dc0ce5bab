from functools import partial

import numpy as np
import pytest
import torch

from lecnotes.data.regimes import SWITCH, two_regimes
from lecnotes.models.experts import (
    MixtureOfExperts,
    Opinions,
    cooperative_error,
    expected_error,
    imbalance,
    load,
    mixture_error,
)
from lecnotes.models.network import predict
from lecnotes.models.training import train

OBJECTIVES = [cooperative_error, expected_error, mixture_error]


def random_opinions(seed, *shape):
    rng = np.random.default_rng(seed)
    a, y = (torch.tensor(rng.normal(size=s), requires_grad=True) for s in (shape[:-1], shape))
    return Opinions(a, y)


@pytest.mark.parametrize("seed", range(3))
def test_hand_gradients_equal_autograd(seed):
    opinions, t, sigma = random_opinions(seed, 1, 4, 1), 0.3, 0.7
    p, y = opinions.p[0], opinions.y[0, :, 0]
    gamma = (p.log() - (t - y) ** 2 / (2 * sigma**2)).softmax(0)
    by_hand = {
        cooperative_error: (-2 * p * (t - p @ y) * (y - p @ y), -2 * p * (t - p @ y)),
        expected_error: (p * ((t - y) ** 2 - p @ (t - y) ** 2), -2 * p * (t - y)),
        partial(mixture_error, sigma=sigma): (p - gamma, -gamma * (t - y) / sigma**2),
    }
    for error, expected in by_hand.items():
        found = torch.autograd.grad(error(opinions, [t]), opinions)
        torch.testing.assert_close([g.flatten() for g in found], expected)


@pytest.mark.parametrize("error", OBJECTIVES)
def test_a_batch_sums_its_members(error):
    (a, y), t = random_opinions(0, 3, 6, 4, 2), torch.ones(6, 2)
    singles = sum(error(Opinions(a[m], y[m]), t) for m in range(3))
    torch.testing.assert_close(error(Opinions(a, y), t), singles)


def test_imbalance_runs_from_one_to_the_number_of_experts():
    assert imbalance(torch.eye(4)) == pytest.approx(1)
    collapsed = 50 * torch.eye(4)[[2] * 5]
    assert load(collapsed).tolist() == [0, 0, 1, 0]
    assert imbalance(collapsed) == pytest.approx(4)


def test_imbalance_has_the_gradient_derived_by_hand():
    opinions = random_opinions(0, 7, 3, 1)
    p, f = opinions.p, load(opinions.a)
    (found,) = torch.autograd.grad(imbalance(opinions.a), opinions.a)
    torch.testing.assert_close(found, 3 / 7 * p * (f - (p @ f)[:, None]))
    assert found.abs().max() > 1e-3


def test_the_gate_finds_the_regimes():
    x, t = two_regimes(150)
    features = np.stack([x, x**2 - 1], -1)
    net = MixtureOfExperts(2, 2, gate_inputs=1, members=5)
    adam = partial(torch.optim.Adam, betas=(0.9, 0.99))
    train(net, expected_error, features, t, epochs=600, lr=0.1, optimizer=adam)
    match = (predict(net, features).a.argmax(-1).numpy() == (x > SWITCH)).mean(-1)
    assert np.median(np.maximum(match, 1 - match)) > 0.97


def test_classifying_experts_blend_to_probabilities():
    blend = predict(MixtureOfExperts(2, 3, 4, classify=True), [[1, 2], [300, -4]]).blend
    assert blend.min() >= 0
    torch.testing.assert_close(blend.sum(-1), torch.ones(2))


@pytest.mark.parametrize("error", OBJECTIVES)
def test_flat_targets_equal_a_column_and_bad_ones_are_refused(error):
    opinions = random_opinions(0, 3, 3, 1)
    assert error(opinions, [1, 2, 3]) == error(opinions, np.array([[1.0], [2], [3]]))
    for t, cause in [([1], "1 targets"), ([], "empty"), ([1, np.nan, 2], "NaN")]:
        with pytest.raises(ValueError, match=cause):
            error(opinions, t)


def test_a_width_of_zero_is_refused():
    with pytest.raises(ValueError, match="sigma must be positive"):
        mixture_error(random_opinions(0, 1, 2, 1), [0], sigma=0)


@pytest.mark.parametrize("labels", [None, True])
@pytest.mark.parametrize("members", [None, 2])
@pytest.mark.parametrize("error", [cooperative_error, expected_error, mixture_error])
def test_class_numbers_train_a_classifier_as_one_hot_rows_do(error, labels, members):
    x, t = np.linspace(-1, 1, 9), np.arange(9) // 3
    make = partial(MixtureOfExperts, 1, 2, 3, classify=True, members=members)
    numbered = train(make(), error, x, t, epochs=3, labels=labels)
    assert numbered == pytest.approx(train(make(), error, x, np.eye(3)[t], epochs=3))


def test_imbalance_takes_a_list():
    assert imbalance([[50, 0], [50, 0]]) == pytest.approx(2)
    assert imbalance([[50, 0], [0, 50]]) == pytest.approx(1)
