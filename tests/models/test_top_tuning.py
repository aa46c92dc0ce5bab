"""The top RBM's last stage, against autograd and sums over every state."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from lecnotes.models import top_tuning
from lecnotes.models.dbn import DBN, dream, free_energies, label_energies, with_labels
from lecnotes.models.enumeration import all_states
from lecnotes.models.rbm import RBM, free_energy
from lecnotes.models.runtime import seeded
from lecnotes.models.top_tuning import dream_gradient, label_gradient, tune_top

H = all_states(4)
T = torch.tensor([0] * 9 + [1] * 5 + [2] * 2)


def random_top(seed, scale=1.0):
    with seeded(seed):
        W, a, b = (scale * torch.randn(shape).double() for shape in [(7, 5), 7, 5])
    return RBM(W, a, b, classes=3)


def autograd(top, objective):
    copy = RBM(*(p.clone().requires_grad_() for p in top.parameters()), classes=3)
    return list(torch.autograd.grad(objective(copy), copy.parameters()))


@pytest.mark.parametrize(("margin", "temperature"), [(0, 1), (3, 2)])
@pytest.mark.parametrize("bias", [0, 500])
@pytest.mark.parametrize("seed", range(3))
def test_the_label_gradient_is_autograds(seed, bias, margin, temperature, monkeypatch):
    monkeypatch.setattr(top_tuning, "_SURE", 0)
    top, labels = random_top(seed), torch.eye(3).double()[T]
    top.b[:2] += torch.tensor([bias, -bias])

    def objective(rbm):
        F = label_energies(rbm, H) + margin * labels
        return temperature * (-F / temperature).log_softmax(1)[range(16), T].mean()

    assert_close(label_gradient(top, H, labels, margin, temperature), autograd(top, objective))


@pytest.mark.parametrize("seed", range(3))
def test_fair_dreams_give_the_gradient_of_the_features_given_the_label(seed):
    top = random_top(seed)
    states = [with_labels(H, [label] * 16, 3) for label in range(3)]

    def log_p(rbm):
        return torch.stack([(-free_energy(rbm, v)).log_softmax(0) for v in states])

    with seeded(seed):
        draws = log_p(top).exp().multinomial(30_000, replacement=True)
    dreams = torch.cat([v[rows] for v, rows in zip(states, draws, strict=True)])
    found = dream_gradient(top, with_labels(H, T, 3), dreams)
    assert_close(
        found, autograd(top, lambda rbm: log_p(rbm)[T, range(16)].mean()), atol=0.01, rtol=0
    )
    assert found[1][-3:].abs().max() < 1e-9


@pytest.mark.parametrize("dtype", [torch.float32, np.float64])
@pytest.mark.parametrize("seed", range(2))
def test_an_untrained_net_learns_to_read_and_to_dream(seed, dtype):
    x, t = np.array([[1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 0, 1]] * 30), np.arange(90) % 3
    net = DBN([], [], random_top(seed, 0.1)).to(dtype)

    def faithful():
        return (np.asarray(dream(net, t, [30])[0]) == x).all(1).mean()

    assert faithful() < 0.2
    tune_top(net, x, t, epochs=150, lr=1.0, label_weight=1, life=20, batch_size=30, seed=seed)
    assert faithful() > 0.9
    assert free_energies(net, x).argmin(1).tolist() == t.tolist()


def test_each_label_is_dreamt_at_every_emphasis(monkeypatch):
    seen = []
    monkeypatch.setattr(top_tuning, "gibbs", lambda top, v: seen.append(v[:, -3:]) or v)
    tune_top(DBN([], [], random_top(0)), H, T, epochs=1, chains=3, emphasis=2, k=1)
    assert_close(seen[0], torch.cat([value * torch.eye(3).double() for value in (1, 1.5, 2)]))


@pytest.mark.parametrize(
    "name", ["label_weight", "margin", "temperature", "chains", "emphasis", "k", "life"]
)
def test_a_bad_setting_is_named(name):
    with pytest.raises(ValueError, match=name):
        tune_top(DBN([], [], random_top(0)), H, T, epochs=1, **{name: -1})
