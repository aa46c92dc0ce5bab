"""A module that the package did not build trains as in plain torch, until it is given units."""

import copy

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.datasets import load_breast_cancer, load_diabetes
from torch import nn

from lecnotes.models.laplace import most_probable
from lecnotes.models.losses import cross_entropy, squared_error
from lecnotes.models.network import mlp, predict
from lecnotes.models.runtime import seeded
from lecnotes.models.scaling import Standardised
from lecnotes.models.training import train

U = np.linspace(-1, 1, 60)
WAVE = np.sin(3 * U)
YEARS, PRICES = 2005 + 15 * U, 3e5 + 5e4 * WAVE


def own(inputs=1, outputs=1, unit=nn.Tanh, last=()):
    with seeded(0):
        return nn.Sequential(nn.Linear(inputs, 16), unit(), nn.Linear(16, outputs), *last)


def r_squared(y, t):
    return 1 - np.mean((np.ravel(y) - t) ** 2) / t.var()


class Squared(nn.Module):
    """It makes its own features, and gives one number for each case."""

    def __init__(self):
        super().__init__()
        self.inner = mlp([2, 1])

    def forward(self, x):
        return self.inner(torch.cat([x, x**2], 1))[:, 0]


def rare_cancers():
    x, benign = load_breast_cancer(return_X_y=True)
    rows = np.r_[np.flatnonzero(benign), np.flatnonzero(1 - benign)[:7]]
    return x[rows], 1.0 - benign[rows, None]


DIABETES = load_diabetes(return_X_y=True, scaled=False)


@pytest.mark.parametrize(
    ("net", "x", "t", "lr"),
    [
        (own(30, unit=nn.ReLU, last=[nn.Sigmoid()]), *rare_cancers(), 1e-3),
        (own(10, unit=nn.ReLU, last=[nn.Softplus()]), DIABETES[0], DIABETES[1][:, None], 0.01),
        (Squared(), U[:, None], WAVE, 0.01),
    ],
)
def test_it_trains_and_saves_as_in_plain_torch(net, x, t, lr):
    net, twin, before = net.double(), copy.deepcopy(net).double(), copy.deepcopy(net)
    x, t, adam = torch.tensor(x), torch.tensor(t), torch.optim.Adam(twin.parameters(), lr)
    for _ in range(100):
        adam.zero_grad()
        nn.MSELoss()(twin(x), t).backward()
        adam.step()
    train(net, nn.MSELoss(), x, t, epochs=100, lr=lr)
    torch.testing.assert_close(net.state_dict(), twin.state_dict())
    torch.testing.assert_close(predict(net, x), twin(x))
    for layer, untouched in zip(net.modules(), before.modules(), strict=True):
        assert vars(layer).keys() == vars(untouched).keys()
        assert not layer._forward_hooks and not layer._forward_pre_hooks


def test_its_columns_are_matched_though_nothing_is_attached():
    net, x = own(2), pd.DataFrame({"u": U, "wave": WAVE})
    train(net, squared_error, x, U, epochs=2)
    assert torch.equal(predict(net, x[["wave", "u"]]), predict(net, x))
    assert net.state_dict().keys() == own(2).state_dict().keys()
    assert vars(net[0]).keys() == vars(own(2)[0]).keys()


def test_a_loss_is_called_once_a_step_on_the_real_targets():
    seen = []

    def loss(y, t):
        seen.append(t.ravel().tolist())
        return ((y - t) ** 2).mean()

    train(mlp([1, 4, 1]).double(), loss, YEARS, PRICES, epochs=3)
    assert seen == [PRICES.tolist()] * 3


@pytest.mark.parametrize("unit", [nn.Tanh, nn.ReLU])
@pytest.mark.parametrize("loss", [squared_error, lambda y, t: (y - t).abs().mean()])
@pytest.mark.parametrize(
    ("x", "t"), [(YEARS, WAVE), (U, PRICES), (1e-6 * U, WAVE), (U, 1e-6 * WAVE)]
)
def test_the_error_names_the_line_that_cures_it(x, t, loss, unit):
    net = own(unit=unit)
    with pytest.raises(ValueError, match=r"next to nothing.*net = Standardised\(net, x"):
        train(net, loss, x, t, epochs=100, lr=0.03)
    torch.testing.assert_close(net.state_dict(), own(unit=unit).state_dict())
    train(net := Standardised(net, x, t), loss, x, t, epochs=300, lr=0.03)
    assert r_squared(predict(net, x), t) > 0.9


def test_a_classifier_is_told_to_give_units_to_its_inputs_alone():
    with pytest.raises(ValueError, match=r"Standardised\(net, x\)"):
        train(own(outputs=2), cross_entropy, YEARS, U > 0, epochs=100)
    train(own(outputs=2), cross_entropy, YEARS, U > 0, epochs=100, standardise=False)


def test_a_net_with_units_for_its_inputs_alone_is_told_to_add_the_targets():
    with pytest.raises(ValueError, match=r"Standardised\(net, t=t\)"):
        train(Standardised(own(), YEARS), squared_error, YEARS, PRICES, epochs=100)


def test_a_new_last_layer_takes_the_line_that_the_error_names():
    x = pd.DataFrame({"year": YEARS, "square": U**2})
    train(net := mlp([2, 16, 1]), squared_error, x, pd.DataFrame({"wave": WAVE}), epochs=100)
    net[-1] = own()[-1]
    with pytest.raises(ValueError, match=r"Standardised\(net, t=t\)"):
        train(net, squared_error, x, PRICES, epochs=100)
    net = Standardised(net, t=(t := pd.DataFrame({"price": PRICES})))
    train(net, squared_error, x[["square", "year"]], t, epochs=300, lr=0.03)
    assert r_squared(predict(net, x), PRICES) > 0.9
    loaded = Standardised(mlp([2, 16, 1]))
    loaded.load_state_dict(net.state_dict())
    assert torch.equal(predict(loaded, x[["square", "year"]]), predict(net, x))


def test_divergence_names_the_line_too():
    with pytest.raises(FloatingPointError, match=r"diverged.*Standardised"):
        train(nn.Linear(1, 1), squared_error, YEARS, WAVE, epochs=50, optimizer=torch.optim.SGD)


def test_second_order_methods_name_the_line_and_take_its_result():
    with pytest.raises(ValueError, match="Standardised"):
        most_probable(own(), YEARS, PRICES, 1, 1e-6, 20)
    net = most_probable(Standardised(own(), YEARS, PRICES), YEARS, PRICES, 1, 1e-6, 20)
    assert r_squared(predict(net, YEARS), PRICES) > 0.98


def test_a_net_that_scales_its_own_data_is_left_alone():
    class Scaling(nn.Module):
        def __init__(self):
            super().__init__()
            self.inner = mlp([1, 16, 1])

        def forward(self, x):
            return 3e5 + 5e4 * self.inner((x - 2005) / 15)

    train(net := Scaling(), squared_error, YEARS, PRICES, epochs=300, lr=0.03)
    assert r_squared(predict(net, YEARS), PRICES) > 0.98


def test_standardised_saves_its_units_and_names():
    x = pd.DataFrame({"second": 1.7e9 + 100 * U, "wave": WAVE})
    net, loaded = Standardised(own(2), x, PRICES), Standardised(own(2))
    train(net, squared_error, x, PRICES, epochs=5)
    loaded.load_state_dict(net.state_dict())
    assert torch.equal(predict(loaded, x[["wave", "second"]]), predict(net, x))
    with pytest.raises(ValueError, match="has units already"):
        Standardised(net, x)
