from functools import partial

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.func import functional_call, grad, jacrev

from lecnotes.models.hessian import (
    diagonal_hessian,
    finite_difference_hessian,
    gradient,
    hessian_vector_product,
    two_layer_hessian,
)
from lecnotes.models.jacobian import flat_weights
from lecnotes.models.network import mlp, predict
from lecnotes.models.outer_product import outer_product_hessian, sequential_inverse

RNG = np.random.default_rng(0)
X, T, LABELS = RNG.normal(size=(9, 2)), RNG.normal(size=(9, 3)), RNG.integers(3, size=9)
close = partial(torch.testing.assert_close, atol=1e-10, rtol=0)


def reference(net, softmax):
    """The gradient and the Hessian, by autograd."""
    named = dict(net.named_parameters())

    def error(w):
        pieces = zip(named.items(), w.split([p.numel() for p in named.values()]), strict=True)
        y = functional_call(net, {k: piece.view_as(p) for (k, p), piece in pieces}, torch.tensor(X))
        if softmax:
            return F.cross_entropy(y, torch.tensor(LABELS), reduction="sum")
        return (y - torch.tensor(T)).square().sum() / 2

    return grad(error)(flat_weights(net)), jacrev(grad(error))(flat_weights(net))


@pytest.mark.parametrize("softmax", [False, True])
@pytest.mark.parametrize("unit", [nn.Tanh, nn.Sigmoid, nn.ReLU])
@pytest.mark.parametrize("sizes", [[2, 3], [2, 4, 3], [2, 3, 2, 3]])
def test_exact_methods_equal_autograd(sizes, unit, softmax):
    net, t = mlp(sizes, unit).double(), LABELS if softmax else T
    g, H = reference(net, softmax)
    v = torch.linspace(-1, 2, len(g)).double()
    close(gradient(net, X, t, softmax=softmax), g)
    close(hessian_vector_product(net, X, t, v, softmax=softmax), H @ v)
    close(finite_difference_hessian(net, X, t, softmax=softmax), H, atol=1e-7)
    if len(sizes) == 3:
        close(two_layer_hessian(net, X, t, softmax=softmax), H)
    if len(sizes) <= (2 if softmax else 3):  # no cross term is dropped
        close(diagonal_hessian(net, X, t, softmax=softmax), H.diagonal())


def test_diagonal_is_exact_for_a_chain_of_single_units():
    net = mlp([2, 1, 1, 1, 3]).double()
    close(diagonal_hessian(net, X, T), reference(net, False)[1].diagonal())


def test_outer_product_is_exact_without_residuals():
    net, x = mlp([2, 60, 3]).double(), RNG.normal(size=(400, 2))  # more than one chunk
    close(outer_product_hessian(net, x), two_layer_hessian(net, x, predict(net, x)))


@pytest.mark.parametrize("softmax", [False, True])
def test_sequential_inverse_equals_the_direct_one(softmax):
    net = mlp([2, 4, 3]).double()
    H = outer_product_hessian(net, X, softmax=softmax) + 0.5 * torch.eye(27)
    close(sequential_inverse(net, X, 0.5, softmax=softmax), H.inverse())


def test_sequential_inverse_survives_a_strength_far_below_the_curvature():
    x = X * 1e6
    phi = np.column_stack([x, np.ones(9)])
    expected = np.linalg.inv(phi.T @ phi + 1e-3 * np.eye(3))
    np.testing.assert_allclose(sequential_inverse(mlp([2, 1]), x, 1e-3), expected, rtol=1e-6)


@pytest.mark.parametrize("softmax", [False, True])
def test_sums_are_the_same_when_the_cases_come_in_parts(softmax, monkeypatch):
    net, t = mlp([2, 120, 3]).double(), LABELS if softmax else T

    def results():
        ways = gradient, diagonal_hessian, two_layer_hessian
        found = [way(net, X, t, softmax=softmax) for way in ways]
        found.append(hessian_vector_product(net, X, t, flat_weights(net), softmax=softmax))
        return [*found, outer_product_hessian(net, X, softmax=softmax)]

    whole = results()
    monkeypatch.setattr("lecnotes.models.jacobian._CHUNK", 1500)
    close(results(), whole)


def test_finite_differences_work_for_a_float32_net():
    net = mlp([2, 4, 3])
    close(finite_difference_hessian(net, X, T), two_layer_hessian(net, X.tolist(), T), atol=1e-4)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: two_layer_hessian(mlp([2, 9000, 3]), X, T), "GB"),
        (lambda: finite_difference_hessian(mlp([2, 9000, 3]), X, T), "GB"),
        (lambda: sequential_inverse(mlp([2, 9000, 3]), X, 1), "GB"),
        (lambda: sequential_inverse(mlp([2, 3]), X, 0), "singular"),
        (lambda: two_layer_hessian(mlp([2, 3]), X, T), "one hidden layer"),
        (lambda: finite_difference_hessian(mlp([2, 3]), X, T, 0), "step"),
        (lambda: hessian_vector_product(mlp([2, 3]), X, T, [1]), "v must have shape"),
        (lambda: gradient(mlp([2, 3]), X, T[:1]), "differ"),
        (lambda: gradient(mlp([2, 3]), X, LABELS), "shape"),
        (lambda: gradient(mlp([2, 3]), X, LABELS + 3, softmax=True), "classes"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
