import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F
from scipy.optimize import linprog
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from lecnotes.models.linear import polynomial_features
from lecnotes.models.logistic import Separable, fit_logistic, logistic_error, logistic_gradient

rng = np.random.default_rng(0)
X = rng.normal(size=(80, 3))
T = (X @ [1, -2, 0.5] + 1 + rng.logistic(size=80) > 0).astype(float)


@pytest.mark.parametrize("size", [1, 1000])
def test_error_and_gradient_match_autograd(size):
    theta = np.array([0.3, -1, 2]) * size
    tracked = torch.tensor(theta, requires_grad=True)
    error = F.binary_cross_entropy_with_logits(torch.tensor(X) @ tracked, torch.tensor(T))
    error.backward()
    np.testing.assert_allclose(logistic_error(theta, X, T), error.item())
    np.testing.assert_allclose(logistic_gradient(theta, X, T), tracked.grad)


@pytest.mark.parametrize("lam", [1e-10, 0.01, 100])
def test_fit_matches_scikit_learn(lam):
    theirs = LogisticRegression(C=1 / (len(X) * lam), solver="newton-cg", tol=1e-10).fit(X, T)
    w, b = fit_logistic(X, T, lam)
    np.testing.assert_allclose([*w, b], [*theirs.coef_[0], *theirs.intercept_], atol=1e-6)


def test_units_and_redundant_features_do_not_change_an_unpenalised_fit():
    wide = np.column_stack([X * [1e-6, 1, 1e6] + 100, X[:, 1], np.full(80, 0.1)])
    np.testing.assert_allclose(fit_logistic(wide, T)(wide), fit_logistic(X, T)(X), atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_a_tiny_penalty_gives_a_stationary_point_with_more_features_than_cases(seed):
    x, t = np.random.default_rng(seed).normal(size=(10, 20)), np.arange(10) % 2
    fit = fit_logistic(x, t, 1e-6)
    np.testing.assert_allclose(x.T @ (t - expit(fit(x))) / 10, 1e-6 * fit.w, atol=1e-10)


def test_separable_classes_are_named():
    with pytest.raises(Separable, match="lam"):
        fit_logistic(X, X[:, 0] > 0)


def test_classes_that_only_touch_get_the_limiting_probabilities_under_a_tiny_penalty():
    fit = fit_logistic([-1, 0, 0, 1], [0, 0, 1, 1], 1e-14)
    np.testing.assert_allclose(expit(fit([-1, 0, 1])), [0, 0.5, 1], atol=1e-9)


@pytest.mark.parametrize("convert", [list, np.array, np.float32, torch.tensor])
def test_any_kind_of_array_is_taken(convert):
    fit = fit_logistic(convert([0, 0, 1, 1, 1]), convert([[0], [1], [0], [1], [1]]))
    np.testing.assert_allclose(expit(fit([0, 1])), [1 / 2, 2 / 3])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, np.nan], [0, 1]), "NaN"),
        (([], []), "empty"),
        ((X, T[1:]), "cases differ"),
        ((X, 2 * T), "class 2"),
        ((X, 2 * T - 1), "class numbers"),
        ((X, 0 * T), "both"),
        ((X, T, -1), "lam"),
        ((np.ones((2, 2, 2)), [0, 1]), "one row per case"),
    ],
)
def test_bad_input_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        fit_logistic(*arguments)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (0.1, 1.7e9)])
def test_classes_that_overlap_only_on_a_plane_are_separable(scale, offset):
    with pytest.raises(Separable):
        fit_logistic(np.array([0, 0, 0, 0, 1, 1, 1]) * scale + offset, [0, 1, 0, 1, 1, 1, 1])


def test_a_rare_feature_seen_in_one_class_makes_them_separable():
    with pytest.raises(Separable):
        fit_logistic(np.column_stack([X, np.arange(80) == 3]), T)


def test_separable_is_raised_exactly_when_a_linear_program_finds_a_plane():
    rng, verdicts = np.random.default_rng(2), []
    for _ in range(300):
        N, D = rng.integers(6, 40), rng.integers(1, 6)
        x = rng.integers(-2, 3, (N, D))
        t = np.append([0, 1], x[2:] @ rng.integers(-2, 3, D) + rng.logistic(0, 0.5, N - 2) > 0)
        signed = np.column_stack([x, np.ones(N)]) * (2 * t[:, None] - 1)
        best = linprog(-signed.sum(0), -signed, np.zeros(N), bounds=(-1, 1))
        try:
            fit_logistic((x + rng.uniform(-100, 100, D)) * 10 ** rng.uniform(-6, 6, D), t)
            verdicts.append((False, best.fun < -1e-6))
        except Separable:
            verdicts.append((True, best.fun < -1e-6))
    assert set(verdicts) == {(False, False), (True, True)}


@pytest.mark.parametrize("far", [1e3, 1e9])
@pytest.mark.parametrize("direction", [[1, 0, 0], [1, -1, 1]])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_outlier_on_its_own_side_changes_nothing(far, direction, dtype):
    fit = fit_logistic(np.vstack([X, far * np.array(direction)], dtype=dtype), np.append(T, 1))
    np.testing.assert_allclose(fit(X), fit_logistic(X, T)(X), atol=1e-5)


@pytest.mark.parametrize("lam", [0, 0.1])
def test_offsets_move_only_the_bias(lam):
    moved = X + np.array([1.7e9, 2000, -1e6])
    np.testing.assert_allclose(fit_logistic(moved, T, lam).w, fit_logistic(X, T, lam).w, atol=1e-6)


def test_a_penalty_that_is_tiny_in_the_inputs_units_still_finds_its_minimum():
    x, t = X * 1e8, X[:, 0] > 0
    fit, sign = fit_logistic(x, t, 0.01), 2 * t - 1
    pull = x.T @ (sign * expit(-sign * fit(x))) / len(t)
    np.testing.assert_allclose(pull, 0.01 * fit.w, rtol=1e-5)


def test_powers_of_years_fit_as_powers_of_scaled_years_do():
    raw, scaled = (polynomial_features(x, 6) for x in (2000 + 5 * X[:, 0], X[:, 0]))
    t = np.arange(80) % 2
    np.testing.assert_allclose(
        fit_logistic(raw, t)(raw), fit_logistic(scaled, t)(scaled), atol=1e-6
    )


def test_far_more_features_than_cases():
    x, t = np.random.default_rng(3).normal(size=(20, 10_000)), np.arange(20) % 2
    fit = fit_logistic(x, t, 0.1)
    np.testing.assert_allclose(x.T @ (t - expit(fit(x))) / 20, 0.1 * fit.w, atol=1e-10)


def test_columns_are_matched_by_name():
    table = pd.DataFrame(X, columns=list("abc"))
    np.testing.assert_allclose(fit_logistic(table, T)(table[list("cab")]), fit_logistic(X, T)(X))


@pytest.mark.parametrize("equation", [logistic_error, logistic_gradient])
def test_the_equations_take_tensors_lists_and_a_column_of_targets(equation):
    theta = np.array([0.3, -1, 2])
    on_tensors = equation(torch.tensor(theta), X, T)
    assert isinstance(on_tensors, torch.Tensor)
    np.testing.assert_allclose(on_tensors, equation(theta, X, T))
    np.testing.assert_allclose(equation(list(theta), X, T[:, None]), equation(theta, X, T))
    with pytest.raises(ValueError, match="0 to 1"):
        equation(theta, X, 2 * T - 1)
