import numpy as np
import pytest
import torch
from scipy.stats import norm

from lecnotes.models.network import mlp
from lecnotes.models.soft_sharing import WeightPrior, all_weights, quantise, train_with_sharing


@pytest.mark.parametrize("seed", range(4))
def test_each_members_penalty_is_minus_its_log_density(seed):
    rng = np.random.default_rng(seed)
    floors, w = np.array([0, 0.25, 0.5]), rng.normal(size=(3, 20))
    logits, mu, log_var = rng.normal(size=(3, 3, seed + 2))
    prior = WeightPrior(seed + 2, floors, members=3).double()
    for name, values in {"logits": logits, "mu": mu, "log_var": log_var}.items():
        getattr(prior, name).data = torch.tensor(values)
    pi = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
    sigma = np.sqrt(floors[:, None] ** 2 + np.exp(log_var))
    density = (pi[:, None] * norm.pdf(w[:, :, None], mu[:, None], sigma[:, None])).sum(-1)
    assert np.allclose(prior.penalty(w).detach(), -np.log(density).sum(1))


def test_a_far_weight_has_a_finite_penalty():
    assert WeightPrior(3, 0).penalty([0, 1e4]).isfinite()


def test_training_minimises_half_the_mean_squared_error_plus_the_penalty():
    x, t = torch.linspace(-1, 1, 8)[:, None], torch.arange(8.0)[:, None]
    net, prior = mlp([1, 3, 1], standardise=False), WeightPrior(2, 0.1)
    total = (net(x) - t).square().mean() / 2 + 0.3 * prior.penalty(all_weights(net))
    history = train_with_sharing(net, prior, x.tolist(), range(8), 0.3, epochs=1)
    assert history == pytest.approx([2 * total.item()])


def test_the_mixture_finds_two_clusters_of_weights():
    x = np.random.default_rng(0).normal(size=(60, 8))
    true = np.array([1.0] * 2 + [-0.5] * 6)
    net, prior = mlp([8, 1], standardise=False), WeightPrior(2, 0.1)
    train_with_sharing(net, prior, x, x @ true, 1e-3, epochs=250, lr=0.05)
    mu, order = prior.mu.detach().sort()
    assert np.allclose(mu, [-0.5, 1], atol=0.02)
    assert np.allclose(prior.logits.detach().softmax(0)[order], [0.75, 0.25], atol=0.02)
    assert (prior.sigma >= 0.1).all()


@pytest.mark.parametrize("members", [None, 2])
def test_quantising_rounds_the_weights_of_a_copy_and_keeps_the_biases(members):
    net = mlp([3, 4, 1], members=members)
    before = all_weights(net).detach()
    values = [-1, -0.5, 0, 0.5, 1]
    rounded = quantise(net, [values] * members if members else values)
    assert torch.equal(all_weights(rounded), (2 * before).round() / 2)
    assert torch.equal(all_weights(net), before)
    assert torch.equal(rounded[0].bias, net[0].bias)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: WeightPrior(1, 0.1), "components"),
        (lambda: WeightPrior(2, -0.1), "floor"),
        (lambda: WeightPrior(2, [0.1, 0.2], members=3), "floor"),
        (lambda: WeightPrior(2, 0.1, reach=0), "reach"),
        (lambda: WeightPrior(2, 0.1).penalty([]), "empty"),
        (lambda: WeightPrior(2, 0.1).penalty([np.nan]), "NaN"),
        (lambda: WeightPrior(2, 0.1, members=2).penalty([1, 2]), "same members"),
        (lambda: train_with_sharing(mlp([1, 1]), WeightPrior(2, 0), [1], [1], -1), "strength"),
        (lambda: quantise(mlp([1, 1], members=2), [0, 1]), "one row for each net"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
