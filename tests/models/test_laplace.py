import laplace as library
import numpy as np
import pytest
import torch
from scipy import stats
from sklearn.linear_model import BayesianRidge
from torch.utils.data import DataLoader, TensorDataset

from lecnotes.models.jacobian import weight_jacobian
from lecnotes.models.laplace import Laplace, maximise_evidence, most_probable
from lecnotes.models.network import mlp

RNG = np.random.default_rng(0)
X = RNG.normal(size=(30, 3))
T = X @ [1, -2, 0.5] + RNG.normal(1, 0.3, 30)
PHI = np.column_stack([X, np.ones(30)])
LINEAR = mlp([3, 1], standardise=False).double()


@pytest.mark.parametrize(("alpha", "beta"), [(0.1, 9), (30, 0.5)])
def test_exact_for_a_linear_model(alpha, beta):
    fit = Laplace(most_probable(LINEAR, X, T, alpha, beta, 15), X.tolist(), T[:, None], alpha, beta)
    K = PHI @ PHI.T / alpha
    smoother = K @ np.linalg.inv(K + np.eye(30) / beta)
    predictive = fit.predictive(X)
    np.testing.assert_allclose(predictive.mean, smoother @ T, atol=1e-6)
    np.testing.assert_allclose(predictive.sd**2, np.diag(K - smoother @ K) + 1 / beta)
    evidence = stats.multivariate_normal.logpdf(T, cov=K + np.eye(30) / beta)
    assert fit.log_evidence() == pytest.approx(evidence)
    assert fit.gamma() == pytest.approx(np.trace(smoother))


def test_reestimation_agrees_with_scikit_learn():
    flat = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 0)
    peer = BayesianRidge(fit_intercept=False, tol=1e-10, **flat).fit(PHI, T)
    fit = maximise_evidence(LINEAR, X, T, 1, 1, steps=10)[-1]
    assert (fit.alpha, fit.beta) == pytest.approx((peer.lambda_, peer.alpha_), rel=1e-4)


@pytest.mark.parametrize(("outputs", "beta"), [(1, 4.0), (2, 4.0), (2, None), (3, None)])
def test_agrees_with_laplace_torch(outputs, beta):
    net, x = mlp([3, 4, 3, outputs]).double(), torch.tensor(X)
    t = x[:, :outputs].sin() if beta else x[:, :outputs].argmax(1)
    kind = "regression" if beta else "classification"
    peer = library.Laplace(
        net,
        kind,
        "all",
        "full",
        prior_precision=2.0,
        sigma_noise=(beta or 1) ** -0.5,
        backend=library.curvature.GGNInterface,
    )
    peer.fit(DataLoader(TensorDataset(x, t), batch_size=30))
    ours = Laplace(net, x, t, 2, beta)
    assert ours.log_evidence() == pytest.approx(peer.log_marginal_likelihood().item(), rel=1e-6)
    torch.testing.assert_close(ours.outputs(2 * x), peer._glm_predictive_distribution(2 * x))


def test_moderated_probability_is_close_to_the_integral():
    fit = Laplace(mlp([3, 2]).double(), X[:3], [0, 1, 1], 0.5)
    y, S = (part.numpy() for part in fit.outputs(3 * X))
    nodes, weights = np.polynomial.hermite_e.hermegauss(100)
    a = (y @ [-1, 1])[:, None] + np.sqrt(S @ [-1, 1] @ [-1, 1])[:, None] * nodes
    expected = stats.logistic.cdf(a) @ weights / weights.sum()
    np.testing.assert_allclose(fit.probability(3 * X), expected, atol=0.02)


@pytest.mark.parametrize(("dtype", "beta"), [(torch.float32, 1e6), (torch.float64, 1e10)])
def test_a_prior_that_rounding_would_swamp_still_counts(dtype, beta):
    net = mlp([3, 40, 1]).to(dtype)
    fit = Laplace(net, X, T, 1e-6, beta)
    J = weight_jacobian(net.double(), X)[1][:, 0].numpy()
    lam = beta * np.linalg.svd(J, compute_uv=False) ** 2
    log_det = np.log(lam + 1e-6).sum() + (fit.W - 30) * np.log(1e-6)
    assert float(2 * fit.C.diagonal().log().sum()) == pytest.approx(log_det, abs=1e-3)
    assert fit.gamma() == pytest.approx(30, abs=1e-3)


def test_a_perfect_fit_ends_the_search_without_an_error():
    fit = maximise_evidence(LINEAR, X, X @ [1, -2, 0.5], 1, 1)[-1]
    np.testing.assert_allclose(fit.predictive(X).mean, X @ [1, -2, 0.5], atol=1e-8)
    with pytest.raises(ValueError, match="no peak"):
        fit.reestimate()


def test_a_guess_of_too_much_noise_does_not_flatten_a_curve_of_unit_scale():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 60)
    t = np.sin(6 * x) + rng.normal(0, 0.1, 60)
    fit = maximise_evidence(mlp([1, 8, 1]), x, t, 1, 1)[-1]
    assert fit.beta**-0.5 == pytest.approx(0.1, rel=0.2)
    assert np.mean((fit.predictive(x).mean.numpy() - np.sin(6 * x)) ** 2) < 0.01


def test_the_search_keeps_one_beta_as_one_and_several_in_their_ratio():
    net, t = mlp([3, 2], standardise=False).double(), np.column_stack([T, T[::-1]])
    assert isinstance(maximise_evidence(net, X, t, 1, 1e-3, rounds=1)[-1].beta, float)
    first, second = maximise_evidence(net, X, t, 1, [1e-3, 4e-3], rounds=1)[-1].beta
    assert float(second / first) == pytest.approx(4)


def test_rounds_and_steps_have_their_effect():
    assert len(maximise_evidence(LINEAR, X, T, 1, 1, rounds=3, steps=1)) == 3
    short, long = (maximise_evidence(LINEAR, X, T, 1, 1, 1, steps)[0] for steps in (1, 10))
    assert long.log_evidence() > short.log_evidence() + 0.1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Laplace(LINEAR, X, T[:5], 1, 1), "cases differ"),
        (lambda: Laplace(LINEAR, X, X, 1, 1), "shape"),
        (lambda: Laplace(LINEAR, X, T * np.nan, 1, 1), "NaN"),
        (lambda: Laplace(LINEAR, X, T, 1, 0), "beta"),
        (lambda: Laplace(LINEAR, X, T, 1), "beta"),
        (lambda: Laplace(mlp([3, 20_000, 1]), X, T, 1, 1), "over the limit"),
        (lambda: Laplace(LINEAR, X, T, 1, [1, 2]), "one for each output"),
        (lambda: Laplace(LINEAR, X, T, 1, 1).probability(X), "two classes"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
