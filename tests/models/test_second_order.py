import numpy as np
import pytest
import torch
from sklearn.linear_model import Ridge

from lecnotes.models.jacobian import flat_weights, with_weights
from lecnotes.models.network import mlp
from lecnotes.models.second_order import levenberg_marquardt, penalised_error, prune

RNG = np.random.default_rng(0)
X = RNG.normal(size=(30, 3)) @ RNG.normal(size=(3, 3))
T = X @ [1, -2, 0.5] + RNG.normal(size=30)
DESIGN = np.c_[X, np.ones(30)]


def ridge(columns):
    w = np.zeros(4)
    w[columns] = Ridge(0.3, fit_intercept=False).fit(DESIGN[:, columns], T).coef_
    return w


def test_a_linear_net_reaches_the_ridge_solution():
    path = levenberg_marquardt(mlp([3, 1]), X, T, 15, 0.3, standardise=False)
    np.testing.assert_allclose(path[-1], ridge([0, 1, 2, 3]), atol=1e-7)


def test_the_error_never_rises_though_the_hessian_is_singular():
    net, x = mlp([1, 8, 1]).double(), np.linspace(-1, 1, 5)
    before = flat_weights(net)
    path = levenberg_marquardt(net, x, np.sin(3 * x), 80)
    errors = [penalised_error(with_weights(net, w), x, np.sin(3 * x)) for w in path]
    assert (np.diff(errors) <= 0).all()
    assert errors[-1] < 1e-12
    assert torch.equal(flat_weights(net), before)


def test_the_surgeon_finds_the_best_refit_of_a_linear_net():
    left, net = [0, 1, 2, 3], mlp([3, 1]).double()
    for w in prune(with_weights(net, ridge(left)), X, "surgeon", 0.3)[1:-1]:
        refits = [ridge([i for i in left if i != q]) for q in left]
        best = min(refits, key=lambda v: ((DESIGN @ v - T) ** 2).sum() + 0.3 * v @ v)
        np.testing.assert_allclose(w, best, atol=1e-9)
        left = best.nonzero()[0].tolist()


@pytest.mark.parametrize("rule", ["magnitude", "damage"])
def test_adjusting_refits_the_survivors_of_any_rule(rule):
    net = with_weights(mlp([3, 1]).double(), ridge([0, 1, 2, 3]))
    for w in prune(net, X, rule, 0.3, adjust=True)[1:-1]:
        np.testing.assert_allclose(w, ridge(w.nonzero()[:, 0].tolist()), atol=1e-9)


def test_without_adjusting_the_surgeons_survivors_stay_put():
    net = mlp([3, 1]).double()
    path = prune(net, X, "surgeon", 0.3, adjust=False)
    assert ((path == 0) | (path == path[0])).all()


@pytest.mark.parametrize(("rule", "first"), [("magnitude", 0), ("damage", 1)])
def test_damage_spares_a_small_weight_on_a_large_input(rule, first):
    net = with_weights(mlp([3, 1]), [0.1, 1, 9, 9])
    path = prune(net, X * [100, 1, 1], rule, 0.3)
    assert path[1, first] == 0
    assert (path == 0).sum(1).tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: levenberg_marquardt(mlp([3, 1]), X, T, 0), "steps"),
        (lambda: levenberg_marquardt(mlp([3, 1]), X, T, 1, -1), "strength"),
        (lambda: levenberg_marquardt(mlp([3, 9000, 1]), X, T, 1), "GB"),
        (lambda: prune(mlp([3, 1]), X, "axe", 1), "rule"),
        (lambda: prune(mlp([3, 1]), X, "surgeon", 0), "singular"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
