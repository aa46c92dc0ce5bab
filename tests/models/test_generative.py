import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import BernoulliNB, GaussianNB

from lecnotes.data import penguins
from lecnotes.models.generative import (
    SingularCovariance,
    bayes_rule,
    fit_bernoullis,
    fit_gaussians,
    gaussian_estimates,
    log_bernoulli,
    log_gaussian,
)

birds = penguins()
T = np.unique(birds.pop("species"), return_inverse=True)[1]
X = np.column_stack(list(birds.values()))
BITS = np.median(X, axis=0) < X


@pytest.mark.parametrize(
    ("covariance", "reference"),
    [
        ("separate", QuadraticDiscriminantAnalysis()),
        ("shared", LinearDiscriminantAnalysis(solver="lsqr")),
        ("diagonal", GaussianNB(var_smoothing=0)),
    ],
)
def test_gaussians_match_scikit_learn(covariance, reference):
    expected = reference.fit(X, T).predict_proba(X)
    np.testing.assert_allclose(fit_gaussians(X, T, covariance).posterior(X), expected, atol=1e-8)


def test_log_likelihoods_match_scipy():
    gentoo = X[T == 2]
    density = multivariate_normal(gentoo.mean(axis=0), np.cov(gentoo.T, bias=True))
    np.testing.assert_allclose(fit_gaussians(X, T).log_likelihoods(X)[:, 2], density.logpdf(X))


@pytest.mark.parametrize("prior", [None, [0.1, 0.7, 0.2]])
def test_bernoullis_match_scikit_learn(prior):
    expected = BernoulliNB(alpha=0.5, class_prior=prior).fit(BITS, T).predict_proba(BITS)
    np.testing.assert_allclose(fit_bernoullis(BITS, T, 0.5).posterior(BITS, prior), expected)


def test_a_count_of_zero_rules_a_class_out():
    x = [[1, 1]] + 4 * [[1, 0], [0, 1], [0, 0]]
    model = fit_bernoullis(x, [1] + 12 * [0])
    np.testing.assert_allclose(model.posterior([[1, 1], [0, 1]])[:, 1], [3 / 7, 0])


@pytest.mark.parametrize("covariance", ["separate", "shared", "diagonal"])
def test_the_posterior_does_not_depend_on_units(covariance):
    rescaled = X * [1e-6, 1, 1e3, 1e6] + 5
    np.testing.assert_allclose(
        fit_gaussians(rescaled, T, covariance).posterior(rescaled),
        fit_gaussians(X, T, covariance).posterior(X),
        atol=1e-7,
    )


def test_a_distant_case_and_a_zero_prior_still_give_probabilities():
    p = fit_gaussians(X, T).posterior(X[:5] * 1e6, [0, 0.5, 0.5])
    np.testing.assert_allclose(p.sum(axis=1), 1)
    assert not p[:, 0].any()


@pytest.mark.parametrize("convert", [list, np.array, np.float32, torch.tensor])
def test_any_kind_of_array_is_taken(convert):
    model = fit_gaussians(convert([0, 2, 4, 6]), convert([[0], [0], [1], [1]]))
    np.testing.assert_allclose(model.posterior(convert([3])), [[0.5, 0.5]])


@pytest.mark.parametrize(
    ("x", "t"),
    [
        (X[:4], [0] * 4),
        (np.tile(X[:, :1], 5), T),
        (np.column_stack([X, np.where(T == 0, 0.1, X[:, 0] ** 2)]), T),
        (np.column_stack([X, X[:, 0] / 3 + T]), T),
        (np.ones((4, 2)), [0, 0, 1, 1]),
    ],
    ids=["few cases", "copies", "constant in a class", "redundant in a class", "all constant"],
)
def test_a_singular_covariance_is_named_and_epsilon_mends_it(x, t):
    with pytest.raises(SingularCovariance, match="class 0"):
        fit_gaussians(x, t)
    np.testing.assert_allclose(fit_gaussians(x, t, epsilon=0.01).posterior(x).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit_gaussians([1, np.nan], [0, 1]), "NaN"),
        (lambda: fit_gaussians([], []), "empty"),
        (lambda: fit_gaussians(X, T[1:]), "cases differ"),
        (lambda: fit_gaussians(X, T * 2), "no case of class 1"),
        (lambda: fit_gaussians(X, T, "full"), "covariance must"),
        (lambda: fit_gaussians(X, T, epsilon=-1), "epsilon"),
        (lambda: fit_gaussians(np.ones((2, 10_000)), [0, 1]), "over the limit"),
        (lambda: fit_gaussians(X, T).posterior(X[:, :2]), "shape"),
        (lambda: fit_gaussians(X, T).posterior(X, [0.5, 0.5]), "prior"),
        (lambda: fit_gaussians(X, T).posterior(X, [1, 1, 1]), "prior"),
        (lambda: fit_bernoullis(X, T), "zeros and ones"),
        (lambda: fit_bernoullis(BITS, T, -1), "pseudocount"),
        (lambda: fit_bernoullis([0, 0], [0, 1]).posterior([1]), "zero under every class"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


KINDS = ["separate", "shared", "diagonal"]


@pytest.mark.parametrize("covariance", KINDS)
def test_extreme_units_and_offsets_leave_the_posterior_alone(covariance):
    moved = X * [1e-100, 1e100, 1, 1] + [0, 0, 1.7e12, -1.7e15]
    np.testing.assert_allclose(
        fit_gaussians(moved, T, covariance).posterior(moved),
        fit_gaussians(X, T, covariance).posterior(X),
        atol=1e-3,
    )


@pytest.mark.parametrize("covariance", KINDS)
def test_constant_columns_say_nothing(covariance):
    wide = np.column_stack([np.zeros(len(X)), X, np.full((len(X), 2), 0.1)])
    model = fit_gaussians(wide, T, covariance)
    assert model.redundant == (0, 5, 6)
    np.testing.assert_allclose(model.posterior(wide), fit_gaussians(X, T, covariance).posterior(X))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("covariance", ["separate", "shared"])
def test_columns_that_others_determine_say_nothing_more(covariance, dtype):
    wide = np.column_stack([X[:, :2], X[:, 0] / 3 + X[:, 1], X[:, 2:], X[:, 3] / 1000 + 273.15])
    model = fit_gaussians(wide.astype(dtype), T, covariance)
    expected = fit_gaussians(X, T, covariance).posterior(X)
    assert model.redundant == (2, 5)
    np.testing.assert_allclose(model.posterior(wide), expected, atol=1e-5)


@pytest.mark.parametrize("covariance", KINDS)
def test_epsilon_is_added_in_the_callers_units(covariance):
    plain, wider = (fit_gaussians(X, T, covariance, epsilon).Sigma for epsilon in (0, 2))
    np.testing.assert_allclose(wider, plain + 2 * np.eye(4))


@pytest.mark.parametrize(("fit", "x"), [(fit_gaussians, X), (fit_bernoullis, BITS)])
def test_columns_are_matched_by_name_and_the_model_is_still_a_tuple(fit, x):
    table = pd.DataFrame(x, columns=list(birds))
    model = fit(table, T)
    for same in (model, model._replace(prior=model[0])):
        np.testing.assert_allclose(same.posterior(table.iloc[:, ::-1]), fit(x, T).posterior(x))
    np.testing.assert_allclose(type(model)(*model).posterior(x), model.posterior(x))


@pytest.mark.parametrize("covariance", KINDS)
def test_the_equations_agree_on_tensors(covariance):
    model, x = fit_gaussians(X, T, covariance, 0.1), torch.tensor(X)
    prior = torch.tensor(model.prior)
    mu, Sigma = gaussian_estimates([x[k == T] for k in range(3)], prior, covariance, 0.1)
    logs = torch.stack([log_gaussian(x, mu[k], Sigma[k]) for k in range(3)], 1)
    np.testing.assert_allclose(bayes_rule(logs, prior).numpy(), model.posterior(X))


def test_the_bernoulli_equation_agrees_on_tensors():
    model = fit_bernoullis(BITS, T)
    logs = log_bernoulli(torch.tensor(BITS), torch.tensor(model.mu[2]))
    np.testing.assert_allclose(logs, model.log_likelihoods(BITS)[:, 2])
