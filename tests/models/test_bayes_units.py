"""Curvature and the Bayesian methods, on data in their own units."""

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F
from scipy import stats
from sklearn.datasets import load_diabetes
from sklearn.metrics import r2_score
from torch.func import functional_call, grad, jacrev

from lecnotes.models import hessian
from lecnotes.models.jacobian import flat_weights, weight_jacobian, with_weights
from lecnotes.models.laplace import Laplace, maximise_evidence, most_probable
from lecnotes.models.network import mlp, predict
from lecnotes.models.outer_product import outer_product_hessian
from lecnotes.models.posterior import Posterior
from lecnotes.models.scaling import fit_units, input_units, output_units
from lecnotes.models.second_order import levenberg_marquardt, penalised_error, prune
from lecnotes.models.variational import fit_variational

RNG = np.random.default_rng(0)
U = RNG.uniform(-1, 1, 60)
CURVE = np.sin(4 * U)
V = CURVE + RNG.normal(0, 0.1, 60)
V, CURVE = ((v - V.mean()) / V.std() for v in (V, CURVE))
NOISE = (V - CURVE).std()
UNITS = {  # the centre and the scale of x, then of t
    "years": (2000, 20, 0, 1),
    "grams": (2000, 20, 4200, 800),
    "millionths": (0, 1e-6, 0, 1e-6),
    "timestamps": (1.7e9, 100, 1.7e9, 10),
    "extremes": (0, 1e-30, 0, 1e30),
}


def by_evidence(x, t, scale):
    return maximise_evidence(mlp([1, 8, 1]), x, t, 1, 1, rounds=3)[-1].predictive(x).mean


def by_peak(x, t, scale):
    return predict(most_probable(mlp([1, 8, 1]), x, t, 0.1, (NOISE * scale) ** -2, 40), x)[:, 0]


def by_damped_steps(x, t, scale):
    net = mlp([1, 8, 1])
    return predict(with_weights(net, levenberg_marquardt(net, x, t, 40, 0.003)[-1]), x)[:, 0]


def by_variation(x, t, scale):
    posterior = Posterior(mlp([1, 8, 1]), x, t, 0.3, (NOISE * scale) ** -2)
    return fit_variational(posterior, 300, lr=0.1)[0].predictive(x, 200).mean


@pytest.mark.parametrize("fit", [by_evidence, by_peak, by_damped_steps, by_variation])
def test_a_fresh_net_finds_the_same_curve_in_any_units(fit):
    curves = [(fit(a + b * U, c + d * V, d).numpy() - c) / d for a, b, c, d in UNITS.values()]
    for curve in curves:
        assert np.mean((curve - CURVE) ** 2) < 0.02
        np.testing.assert_allclose(curve, curves[0], atol=0.02)


def test_noise_error_bars_and_evidence_are_in_the_callers_units():
    found = []
    for a, b, c, d in UNITS.values():
        fit = maximise_evidence(mlp([1, 8, 1]), a + b * U, c + d * V, 1, 1, rounds=3)[-1]
        sd = float(fit.predictive([a + 1.2 * b]).sd) / d
        found.append([fit.beta**-0.5 / d, sd, fit.log_evidence() + 60 * np.log(d)])
    np.testing.assert_allclose(found, [found[0]] * len(found), rtol=0.01)
    assert found[0][0] == pytest.approx(NOISE, rel=0.15)


def test_a_lines_evidence_in_grams_is_a_gaussian_density():
    x, t, beta = 2000 + 20 * U, 4200 + 800 * V, 500.0**-2
    net = most_probable(mlp([1, 1]).double(), x, t, 2, beta)
    phi = t.std() * np.column_stack([input_units(net).standardise(x), np.ones(60)])
    exact = stats.multivariate_normal.logpdf(t - t.mean(), cov=phi @ phi.T / 2 + np.eye(60) / beta)
    assert Laplace(net, x, t, 2, beta).log_evidence() == pytest.approx(exact)


def test_outputs_of_very_different_scales_each_get_their_own_noise():
    scales = np.array([1e-3, 350])
    t = np.column_stack([V, U**2 / np.std(U**2) + (V - CURVE)[::-1]]) * scales
    fit = maximise_evidence(mlp([1, 8, 2]), U, t, 1, 1, rounds=3)[-1]
    np.testing.assert_allclose(fit.beta**-0.5, NOISE * scales, rtol=0.2)
    np.testing.assert_allclose((fit.outputs(U)[0].numpy() - t).std(0), NOISE * scales, rtol=0.2)


def test_the_callers_guess_is_kept_when_it_does_best():
    t = 800 * (U / U.std() + 0.01 * V)
    first = maximise_evidence(mlp([1, 1]), U, t, 3, 8.0**-2, rounds=1)[0]
    assert (first.alpha, first.beta) == (3, 8.0**-2)


def test_a_naive_guess_does_not_overfit_noisy_data():
    x, t = load_diabetes(return_X_y=True, scaled=False)
    fit = maximise_evidence(mlp([10, 8, 1]), x[:300], t[:300], 1, 1)[-1]
    assert r2_score(t[300:], fit.predictive(x[300:]).mean) > 0.4


def test_standardise_false_leaves_the_weights_in_the_callers_units():
    x, t, net, raw = 20 + 20 * U, 800 * V, mlp([1, 1]).double(), {"standardise": False}
    phi = np.column_stack([x, np.ones(60)])
    ridge = np.linalg.solve(phi.T @ phi + np.eye(2), phi.T @ t)
    for w in (
        levenberg_marquardt(net, x, t, 30, 1, **raw)[-1],
        flat_weights(most_probable(net, x, t, 1, 1, **raw)),
        maximise_evidence(net, x, t, 1, 1, rounds=1, **raw)[0].w,
    ):
        np.testing.assert_allclose(w, ridge, rtol=1e-6)
    assert Posterior(net, x, t, 1, 1, **raw).energy(ridge[None])[1].abs().max() < 1e-6


def test_only_levenberg_marquardt_gives_the_callers_net_units():
    x, t, net = 2000 + 20 * U, 800 * V, mlp([1, 2, 1])
    before = flat_weights(net)
    most_probable(net, x, t, 1, 1, 1)
    maximise_evidence(net, x, t, 1, 1, 1, 1)
    Posterior(net, x, t, 1, 1)
    assert not input_units(net) and not output_units(net)
    path = levenberg_marquardt(net, x, t, 20, 0.5)
    assert input_units(net) and output_units(net) and torch.equal(flat_weights(net), before)
    errors = [penalised_error(with_weights(net, w).double(), x, t, 0.5) for w in path]
    assert (np.diff(errors) <= 1e-6 * errors[0]).all() and errors[-1] < errors[0]


def test_pruning_does_not_depend_on_the_units():
    paths = []
    for a, b, c, d in UNITS["grams"], UNITS["millionths"]:
        net = mlp([1, 3, 1]).double()
        fit_units(net, a + b * U, c + d * V)
        paths.append(prune(net, a + b * U, "surgeon", 0.1))
    torch.testing.assert_close(*paths)


def test_the_energy_and_the_free_energy_are_those_of_the_real_outputs():
    a, b, c, d = UNITS["timestamps"]
    x, t = a + b * U, c + d * V
    posterior = Posterior(mlp([1, 3, 1]), x, t, 2, 0.3)
    w = posterior.from_prior(1)
    y = predict(with_weights(posterior.net, w[0]), x)[:, 0].numpy()
    np.testing.assert_allclose(posterior.outputs(w, x)[0] - c, y - c, atol=1e-4)
    expected = 0.15 * ((y - t) ** 2).sum() + float(w.square().sum())
    assert float(posterior.energy(w)[0]) == pytest.approx(expected, rel=1e-5)
    standard = Posterior(mlp([1, 3, 1]), x, V, 2, 0.3 * d**2)
    F_real, F_standard = (fit_variational(p, 1)[1][0] for p in (posterior, standard))
    assert F_real - F_standard == pytest.approx(60 * np.log(d), rel=1e-3)


@pytest.mark.parametrize("softmax", [False, True])
def test_derivatives_equal_autograd_through_a_net_that_carries_units(softmax):
    x = torch.tensor(np.column_stack([2000 + 20 * U, 1e-4 * V]))
    t = torch.tensor(np.column_stack([9 + 7 * V, 0.01 * U]))
    net = mlp([2, 3, 2]).double()
    fit_units(net, x, t)
    t, w = (t[:, 1] > 0).long() if softmax else t, flat_weights(net)

    def outputs(w):
        names = dict(net.named_parameters())
        pieces = w.split([p.numel() for p in names.values()])
        shaped = {k: v.view_as(p) for (k, p), v in zip(names.items(), pieces, strict=True)}
        return functional_call(net, shaped, x)

    def error(w):
        y = outputs(w)
        return F.cross_entropy(y, t, reduction="sum") if softmax else (y - t).square().sum() / 2

    J, H, options = jacrev(outputs)(w), jacrev(grad(error))(w), {"softmax": softmax}
    p = outputs(w).softmax(1)
    inner = p.diag_embed() - p[:, :, None] * p[:, None] if softmax else torch.eye(2).double()
    close = torch.testing.assert_close
    close(weight_jacobian(net, x), (outputs(w), J))
    close(hessian.gradient(net, x, t, **options), grad(error)(w))
    close(hessian.two_layer_hessian(net, x, t, **options), H)
    close(hessian.finite_difference_hessian(net, x, t, **options), H, atol=1e-5, rtol=1e-6)
    close(hessian.hessian_vector_product(net, x, t, w, **options), H @ w)
    close(outer_product_hessian(net, x, **options), (J.mT @ inner @ J).sum(0))
    if not softmax:
        close(hessian.diagonal_hessian(net, x, t), H.diagonal())


def test_tables_with_constant_and_collinear_columns_are_matched_by_name():
    days = pd.Timestamp("2020") + pd.to_timedelta(100 * U, "D")
    table = pd.DataFrame({"day": days, "twin": 1e-5 * U, "same": 1e4})
    t, shuffled = pd.Series(4200 + 800 * V), table[["same", "day", "twin"]]
    fit = maximise_evidence(mlp([3, 8, 1]), table, t, 1, 1, rounds=3)[-1]
    posterior = Posterior(fit.net, table, t, fit.alpha, fit.beta)
    for y in fit.predictive(shuffled).mean, posterior.outputs(fit.w[None], shuffled)[0]:
        assert np.mean(((y.numpy() - 4200) / 800 - CURVE) ** 2) < 0.02
    plain = pd.DataFrame({"u": U, "v": V})
    fit = Laplace(mlp([2, 2]), plain, U > 0, 1)
    torch.testing.assert_close(fit.probability(plain[["v", "u"]]), fit.probability(plain))
