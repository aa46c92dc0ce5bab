"""The quick paths of ``train``, against autograd and torch's own Adam."""

import copy
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils import prune

from lecnotes.models.by_hand import forward
from lecnotes.models.losses import squared_error
from lecnotes.models.mdn import MDN, negative_log_likelihood
from lecnotes.models.network import mlp
from lecnotes.models.shortcuts import shortcut
from lecnotes.models.training import one_cycle, train

UNITS = {"standard": (0, 1), "large": (300, 40), "timestamps": (1e9, 1e3)}


def data(inputs=2, targets=1, leading=(), units="standard"):
    rng, (centre, scale) = np.random.default_rng(0), UNITS[units]
    x, t = (rng.normal(size=(*leading, 30, width)) for width in (inputs, targets))
    return torch.tensor(centre + scale * x), torch.tensor(centre + scale * t * t.shape[-1])


def assert_trains_as_by_autograd(net, loss, x, t, tolerance=1e-9, **options):
    """A penalty, even of nothing, sends ``train`` through autograd. SGD shows a gradient's size."""
    twin = copy.deepcopy(net)
    fit = partial(train, loss=loss, x=x, t=t, epochs=2, batch_size=20, optimizer=torch.optim.SGD)
    expected = fit(twin, penalty=lambda x: 0, **options)
    assert fit(net, **options) == pytest.approx(expected, rel=tolerance)
    for p, q in zip(net.parameters(), twin.parameters(), strict=True):
        torch.testing.assert_close((p, p.grad), (q, q.grad), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize("leading", [(), (3,)])
@pytest.mark.parametrize("sizes", [[1, 4, 1], [2, 1, 3, 2], [3, 2]])
def test_a_batch_of_tanh_nets(sizes, leading, units):
    nets, (x, t) = mlp(sizes, members=3).double(), data(sizes[0], sizes[-1], leading, units)
    assert_trains_as_by_autograd(nets, squared_error, x, t)
    assert shortcut(nets, squared_error, x, t)


@pytest.mark.parametrize(("members", "leading"), [(None, ()), (3, ()), (3, (3,))])
@pytest.mark.parametrize(("targets", "diagonal"), [(1, False), (2, False), (2, True)])
@pytest.mark.parametrize("components", [1, 3])
def test_an_mdn(components, targets, diagonal, members, leading):
    x, t = data(2, targets, leading, "large")
    net = MDN(x, t, [4, 3], components, diagonal=diagonal, floor=0.3, members=members).double()
    assert_trains_as_by_autograd(net, negative_log_likelihood, x, t)
    assert shortcut(net, negative_log_likelihood, x, t)


@pytest.mark.parametrize("units", UNITS)
def test_in_single_precision(units):
    x, t = data(units=units)
    assert_trains_as_by_autograd(mlp([2, 4, 1], members=2), squared_error, x, t, 1e-5)
    t[0] *= 1e25  # its square would overflow
    assert_trains_as_by_autograd(MDN(x, t, 4, 3), negative_log_likelihood, x, t, 1e-4)


def test_tanh_is_right_to_rounding_and_keeps_zero():
    a = torch.cat([torch.zeros(1), torch.logspace(-9, 3, 2000), -torch.logspace(-9, 3, 2000)])
    h = forward([torch.ones(1, 1)] * 2, [torch.zeros(1)] * 2, a[None])[1][0]
    assert h[0] == 0 and (h - a.double().tanh()).abs().max() < 2 * torch.finfo().eps


CHANGES = {
    "output hook": lambda net: net[1].register_forward_hook(lambda layer, x, h: 2 * h),
    "input hook": lambda net: net.register_forward_pre_hook(lambda layer, x: 2 * x[0]),
    "gradient hook": lambda net: net[0].weight.register_hook(torch.neg),
    "pruned": lambda net: prune.l1_unstructured(net[0], "weight", 0.5),
    "frozen": lambda net: net[0].requires_grad_(False),
    "another unit": lambda net: net.__setitem__(1, nn.Sigmoid()),
    "squashed outputs": lambda net: net.append(nn.Tanh()),
    "tied": lambda net: setattr(net[2], "weight", net[0].weight),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize("when", ["before", "during"])
def test_a_changed_net_is_trained_as_it_now_is(change, when):
    def losses(**options):
        net = mlp([2, 2, 2], members=2).double()
        if when == "before":
            change(net)
        else:
            options["after_epoch"] = lambda epoch: epoch == 1 and change(net)
        return train(net, squared_error, *data(2, 2), epochs=4, lr=0.1, **options)

    assert losses() == pytest.approx(losses(penalty=lambda x: 0), rel=1e-9)


def test_targets_of_another_width_are_not_broadcast():
    with pytest.raises(ValueError, match="targets have shape"):
        train(mlp([2, 3, 2], members=2), squared_error, *data(2, 1), epochs=1)


def test_the_default_optimiser_moves_the_weights_exactly_as_torchs_adam():
    def weights(optimizer):
        net = mlp([2, 4, 1])
        net[0].requires_grad_(False)
        recipe = {"epochs": 5, "schedule": one_cycle, "optimizer": optimizer}
        train(net, squared_error, *data(), after_epoch=lambda _: net.requires_grad_(), **recipe)
        return net.state_dict()

    expected = weights(partial(torch.optim.Adam, fused=True))
    torch.testing.assert_close(weights(None), expected, rtol=0, atol=0)
