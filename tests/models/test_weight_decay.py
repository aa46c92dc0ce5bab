import numpy as np
import pytest
import torch
from sklearn.linear_model import Ridge

from lecnotes.models.network import linear_layers, mlp, predict
from lecnotes.models.weight_decay import decay_penalty, input_precisions, train_with_decay


@pytest.mark.parametrize("seed", range(4))
def test_the_gradient_is_strength_times_weight_and_spares_the_biases(seed):
    rng = np.random.default_rng(seed)
    M, D, H = (int(n) for n in rng.integers(2, 5, 3))
    net = mlp([D, H, 1], members=M, seed=seed).double()
    strengths = [rng.random((1, 1, D)), rng.random((M, 1, 1))]
    decay_penalty(net, strengths).backward()
    for layer, lam in zip(linear_layers(net), strengths, strict=True):
        assert np.allclose(layer.weight.grad, lam * layer.weight.detach().numpy())
        assert layer.bias.grad is None


def test_a_linear_net_reaches_the_ridge_solution():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30, 3))
    t = x @ [1, -2, 0.5] + 4 + rng.normal(size=30)
    net = mlp([3, 1], standardise=False).double()
    train_with_decay(net, x.tolist(), t, [0.4], epochs=100, lr=0.2, optimizer=torch.optim.SGD)
    assert np.allclose(predict(net, x)[:, 0], Ridge(alpha=30 * 0.4).fit(x, t).predict(x))


@pytest.mark.parametrize("members", [None, 3])
def test_the_precisions_minimise_minus_the_log_prior(members):
    net = mlp([4, 5, 1], members=members).double()
    alpha = input_precisions(net, epsilon=0.1).requires_grad_()
    log_prior = torch.distributions.Normal(0, alpha**-0.5).log_prob(net[0].weight).sum()
    (0.1 * alpha.sum() / 2 - log_prior).backward()
    assert alpha.shape[-2:] == (1, 4)
    assert alpha.grad.abs().max() < 1e-12


@pytest.mark.parametrize(
    ("strengths", "cause"),
    [
        (0.1, "2 entries"),
        ([0.1], "2 entries"),
        ([0.1, -1], "negative"),
        ([float("nan"), 1], "NaN"),
        ([[1, 2, 3], 1], "same axes"),
        ([np.ones((2, 1, 1)), 1], "same axes"),
    ],
)
def test_bad_strengths_are_refused(strengths, cause):
    with pytest.raises(ValueError, match=cause):
        decay_penalty(mlp([3, 3, 1], members=3), strengths)


def test_epsilon_must_be_positive():
    with pytest.raises(ValueError, match="epsilon"):
        input_precisions(mlp([2, 1]), 0)
