import pickle
import tracemalloc
from fractions import Fraction
from inspect import unwrap

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures

from lecnotes.models import inputs
from lecnotes.models.linear import gradient_descent, polynomial_features, ridge, ridge_solution

rng = np.random.default_rng(0)
X = rng.normal(size=(30, 4))
T = X @ rng.normal(size=(4, 2)) + 3 + rng.normal(size=(30, 2))


@pytest.mark.parametrize("lam", [0, 1e-3, 10])
@pytest.mark.parametrize("t", [T, T[:, 0]], ids=["two outputs", "one output"])
def test_ridge_matches_scikit_learn(lam, t):
    ours, theirs = ridge(X, t, lam), Ridge(alpha=len(X) * lam).fit(X, t)
    np.testing.assert_allclose(ours.w, theirs.coef_.T, atol=1e-10)
    np.testing.assert_allclose(ours(X), theirs.predict(X), atol=1e-10, strict=True)


def test_shifting_the_targets_moves_only_the_bias():
    plain, shifted = ridge(X, T, 5), ridge(X, T + 100, 5)
    np.testing.assert_allclose(shifted.w, plain.w, atol=1e-10)
    np.testing.assert_allclose(shifted.b, plain.b + 100)


def test_unscaled_powers_fit_as_well_as_scaled_ones():
    x, t = np.linspace(30, 60, 30), T[:, 0]
    raw, scaled = polynomial_features(x, 7), polynomial_features((x - 45) / 15, 7)
    expected = LinearRegression().fit(scaled, t).predict(scaled)
    np.testing.assert_allclose(ridge(raw, t)(raw), expected, atol=1e-5)


def test_redundant_columns_leave_the_predictions_alone():
    wide = np.column_stack([X, X[:, 0], np.zeros(30), np.full(30, 0.1)])
    np.testing.assert_allclose(ridge(wide, T)(wide), ridge(X, T)(X), atol=1e-10)


def test_more_weights_than_cases_interpolate():
    np.testing.assert_allclose(ridge(X[:3], T[:3])(X[:3]), T[:3], atol=1e-10)


@pytest.mark.parametrize("convert", [list, np.array, np.float32, torch.tensor])
def test_ridge_takes_any_kind_of_array(convert):
    w, b = ridge(convert([0, 1, 2]), convert([1, 3, 5]))
    np.testing.assert_allclose([*w, b], [2, 1])


def test_a_column_of_targets_gives_a_column_of_predictions():
    assert ridge(X, T[:, :1])(X).shape == (30, 1)


def test_polynomial_features_match_scikit_learn():
    expected = PolynomialFeatures(5, include_bias=False).fit_transform(X[:, :1])
    np.testing.assert_allclose(polynomial_features(X[:, 0], 5), expected)


def test_descent_follows_the_closed_form_on_a_quadratic():
    curvature, start = np.array([1.0, 4.0]), np.array([2.0, -1.0])
    path = gradient_descent(lambda w: curvature * w, start, eta=0.3, steps=10)
    np.testing.assert_allclose(path, start * (1 - 0.3 * curvature) ** np.arange(11)[:, None])


@pytest.mark.parametrize("gradient", [lambda w: 30 * w, lambda w: w * np.nan])
def test_divergence_is_reported(gradient):
    with pytest.raises(FloatingPointError, match="diverged"):
        gradient_descent(gradient, [1.0], eta=1, steps=1000)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ridge([1, np.nan], [1, 2]), "NaN"),
        (lambda: ridge([], []), "empty"),
        (lambda: ridge([1, 2], [1, 2, 3]), "cases differ"),
        (lambda: ridge(X, T, -1), "lam"),
        (lambda: ridge(X, T, np.nan), "lam"),
        (lambda: ridge(np.ones((2, 2, 2)), [1, 2]), "one row per case"),
        (lambda: ridge(X, T)(X[:, :2]), "shape"),
        (lambda: polynomial_features([1], 0), "degree"),
        (lambda: polynomial_features([1], 2.5), "degree"),
        (lambda: polynomial_features(X, 2), "shape"),
        (lambda: polynomial_features([1e100], 9), "overflows"),
        (lambda: gradient_descent(np.sin, [1], eta=0, steps=5), "positive"),
        (lambda: gradient_descent(np.sin, [1], eta=1, steps=0), "steps"),
        (lambda: gradient_descent(np.sin, [1], eta=1, steps=10**9), "over the limit"),
        (lambda: gradient_descent(lambda w: [1, 2, 3], [1, 2], eta=1, steps=1), "shape"),
        (lambda: polynomial_features(np.ones(10**5), 10**5), "over the limit"),
        (lambda: ridge([0, 1e-300], [0, 1e100]), "too large"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def exact_ridge(rows, t, lam):
    """Weights and predictions from the normal equations, in rational arithmetic."""
    A = np.array([[*map(Fraction, row), Fraction(1)] for row in rows])
    system = np.column_stack([A.T @ A, A.T @ np.array([*map(Fraction, t)])])
    for j in range(A.shape[1] - 1):
        system[j, j] += len(A) * Fraction(lam)
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot)
        system[j] = pivot
    return system[:-1, -1].astype(float), (A @ system[:, -1]).astype(float)


STEPS = np.arange(30.0)
TIMES = {
    "years": 1990 + STEPS,
    "seconds": 1.7e9 + STEPS,
    "days in seconds": 1.7e9 + 86_400 * STEPS,
    "tiny": -1e-3 + STEPS / 2**30,
}


@pytest.mark.parametrize("lam", [0, 1e-6, 1e3])
@pytest.mark.parametrize("degree", [2, 6, 12])
@pytest.mark.parametrize("name", TIMES)
def test_powers_far_from_zero_fit_as_in_exact_arithmetic(name, degree, lam):
    x = TIMES[name]
    exact = [[Fraction(v) ** k for k in range(1, degree + 1)] for v in x]
    w, y = exact_ridge(exact, T[:, 0], lam)
    fit = ridge(polynomial_features(x, degree), T[:, 0], lam)
    np.testing.assert_allclose(fit(polynomial_features(x, degree)), y, atol=1e-7)
    np.testing.assert_allclose(fit.w, w, atol=1e-6 * np.abs(w).max())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_powers_are_found_among_other_columns_and_predict_new_cases(dtype):
    def features(years, other):
        return np.column_stack([other, np.vander(years, 7)]).astype(dtype)

    def truth(years, other):
        return ((years - 2003) / 15) ** 6 + 2 * other

    years, new = TIMES["years"], np.array([1995.5, 2025])
    fit = ridge(features(years, X[:, 0]), truth(years, X[:, 0]))
    np.testing.assert_allclose(fit(features(new, X[:2, 1])), truth(new, X[:2, 1]), atol=1e-4)


def test_a_fit_to_powers_is_still_linear_in_other_rows_and_follows_its_weights():
    powers = polynomial_features(TIMES["years"], 3)
    fit = ridge(powers, T[:, 0])
    np.testing.assert_allclose(fit(np.eye(3)), fit.w + fit.b)
    np.testing.assert_allclose(fit._replace(b=fit.b + 1)(powers), fit(powers) + 1, atol=1e-5)


AWKWARD = {
    "scales": X * [1e-9, 1, 1e6, 1e12],
    "offsets": X + np.array([1.7e9, 0, -1e6, 1e12]),
    "constant": np.column_stack([X, np.full(30, 0.1), np.zeros(30)]),
    "same thing twice": np.column_stack([X[:, :2], 2**20 * X[:, 2], 2**30 * X[:, 2]]),
    "a total": np.column_stack([STEPS * 1e6, STEPS**2 % 7, STEPS * 1e6 + STEPS**2 % 7]),
    "two pairs": np.column_stack([1e-2 * X[:, [0, 0]], 1e4 * X[:, [1, 1]]]) * [1, 2, 1, 4],
    "a vast total": np.column_stack([STEPS * 1e9, STEPS**2 % 7, STEPS * 1e9 + STEPS**2 % 7]),
    "tiny beside twins": np.column_stack([1e-9 * X[:, 0], 1e9 * X[:, [1, 1]]]),
    "outlier": np.vstack([X[1:], np.full(4, 1e9)]),
}


@pytest.mark.parametrize("lam", [1e-6, 1])
@pytest.mark.parametrize("name", AWKWARD)
def test_the_penalty_is_on_the_weights_in_the_callers_units(name, lam):
    x = AWKWARD[name]
    w, y = exact_ridge(x, T[:, 0], lam)
    fit = ridge(x, T[:, 0], lam)
    rounding = 1e-15 * np.abs(x).max(0) @ np.abs(w)
    np.testing.assert_allclose(fit(x), y, atol=1e-6 + rounding)
    np.testing.assert_allclose(fit.w, w, atol=1e-5 * np.abs(w).max())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_error_in_a_redundant_column_is_not_fitted(dtype):
    x = np.column_stack([X, X[:, 0] / 3 + 273.15]).astype(dtype)
    np.testing.assert_allclose(ridge(x, T)(x), ridge(X, T)(X), atol=1e-3)
    assert np.abs(ridge(x, T).w).max() < 10


@pytest.mark.parametrize("lam", [0, 1])
def test_constant_inputs_predict_the_mean(lam):
    np.testing.assert_allclose(ridge(np.full((30, 200), 0.1), T, lam).b, T.mean(0))


@pytest.mark.parametrize("seed", range(5))
def test_units_change_the_predictions_only_by_those_units(seed):
    rng = np.random.default_rng(seed)
    scale, size = 10.0 ** rng.uniform(-30, 30, 4), 10.0 ** rng.uniform(-30, 30)
    x = (X + rng.uniform(-1e6, 1e6, 4)) * scale
    np.testing.assert_allclose(ridge(x, (T + 50) * size)(x) / size - 50, ridge(X, T)(X), atol=1e-7)


def test_far_more_inputs_than_cases_need_little_memory():
    rng = np.random.default_rng(1)
    x, t = rng.normal(size=(50, 20_000)) * rng.uniform(0.1, 10, 20_000), rng.normal(size=50)
    tracemalloc.start()
    fit = ridge(x, t, 100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * x.nbytes
    np.testing.assert_allclose(fit.w, Ridge(alpha=50 * 100).fit(x, t).coef_, atol=1e-12)


def test_too_many_cases_are_refused_at_once(monkeypatch):
    monkeypatch.setattr(inputs, "MEMORY_LIMIT", 500)
    with pytest.raises(ValueError, match="over the limit"):
        ridge(X, T)


def test_columns_are_matched_by_name_and_the_fit_is_still_a_pair():
    table = pd.DataFrame(X, columns=list("abcd"))
    fit = ridge(table, T)
    w, b = fit
    for model in (fit, pickle.loads(pickle.dumps(fit)), fit._replace(b=b)):
        np.testing.assert_allclose(model(table[list("dcba")]), X @ w + b)
    with pytest.raises(ValueError, match="lacks the columns"):
        fit(table.rename(columns={"a": "z"}))


def test_the_equations_agree_on_tensors():
    ones = np.column_stack([X, np.ones(30)])
    theta = ridge_solution(torch.tensor(ones), torch.tensor(T), 0.3)
    np.testing.assert_allclose(theta, np.vstack(ridge(X, T, 0.3)))
    path = unwrap(gradient_descent)(torch.sin, torch.tensor(X[0]), 0.1, 5)
    np.testing.assert_allclose(path, gradient_descent(np.sin, X[0], 0.1, 5))


@pytest.mark.parametrize("lam", [0, 0.3])
@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, torch.tensor])
def test_ridge_solution_takes_a_vector_of_targets(form, lam):
    ones = np.column_stack([X, np.ones(30)])
    A = ones.T @ ones + 30 * lam * np.diag([1] * X.shape[1] + [0])
    theta = ridge_solution(form(ones), form(T[:, 0]), lam)
    np.testing.assert_allclose(theta, np.linalg.solve(A, ones.T @ T[:, 0]))


def test_ridge_solution_names_what_is_wrong():
    with pytest.raises(ValueError, match="X has 30, T has 29"):
        ridge_solution(X, T[1:], 0)
    with pytest.raises(ValueError, match="lam"):
        ridge_solution(X, T, -1)


def test_a_small_difference_between_large_counts_is_not_taken_for_rounding():
    before, born = 10**7 + 999 * STEPS**2, STEPS % 2
    x = np.column_stack([before, before + born])
    np.testing.assert_allclose(ridge(x, born).w, [-1, 1])
