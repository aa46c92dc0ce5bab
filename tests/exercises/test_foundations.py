"""These chapters' checkers reject answers that are nearly right."""

import numpy as np
import pytest

from lecnotes.exercises.backpropagation import check_layer_backward
from lecnotes.exercises.curvature import check_sharpest
from lecnotes.exercises.generative_classifiers import check_naive_weights
from lecnotes.exercises.logistic_regression import check_log_softmax
from lecnotes.exercises.regression import check_ridge_gradient


def rejects(check, attempt):
    """Whether the attempt runs, and is found to differ from the right answer."""
    with np.errstate(all="ignore"):
        return check.judge(attempt)[1].startswith("Not yet")


@pytest.mark.parametrize(
    "penalty",
    [
        pytest.param(lambda theta, lam: 2 * lam * np.append(theta[:-1], 0), id="no half"),
        pytest.param(lambda theta, lam: lam * np.append(0, theta[1:]), id="bias first"),
        pytest.param(lambda theta, lam: lam * theta, id="bias penalised"),
        pytest.param(lambda theta, lam: lam * np.append(abs(theta[:-1]), 0), id="no sign"),
    ],
)
def test_ridge_gradient_needs_the_right_penalty(penalty):
    def attempt(theta, X, t, lam):
        return X.T @ (X @ theta - t) / len(t) + penalty(theta, lam)

    assert rejects(check_ridge_gradient, attempt)


@pytest.mark.parametrize(
    "bias",
    [
        pytest.param(lambda no, prior: no.sum() + np.log(prior), id="prior, not its odds"),
        pytest.param(lambda no, prior: no.mean() + np.log(prior / (1 - prior)), id="mean"),
        pytest.param(lambda no, prior: no.sum() - np.log(prior / (1 - prior)), id="other prior"),
    ],
)
def test_naive_weights_needs_the_right_bias(bias):
    def attempt(mu_1, mu_2, prior):
        no = np.log((1 - mu_1) / (1 - mu_2))
        return np.log(mu_1 / mu_2) - no, bias(no, prior)

    assert rejects(check_naive_weights, attempt)


@pytest.mark.parametrize(
    "shifted",
    [
        pytest.param(lambda a: a - a[:, :1], id="first column"),
        pytest.param(lambda a: a - a[:, -1:], id="last column"),
        pytest.param(lambda a: a - a.mean(axis=1, keepdims=True), id="mean"),
        pytest.param(lambda a: a - a.min(axis=1, keepdims=True), id="smallest"),
        pytest.param(lambda a: a - a.max(), id="largest of all rows"),
        pytest.param(lambda a: a - a.max(axis=0), id="largest of each column"),
        pytest.param(lambda a: a.clip(-700, 700), id="clipped"),
    ],
)
def test_log_softmax_needs_each_rows_largest_logit(shifted):
    def attempt(a):
        return shifted(a) - np.log(np.exp(shifted(a)).sum(axis=1, keepdims=True))

    assert rejects(check_log_softmax, attempt)


@pytest.mark.parametrize("guard", [0, 1e-300])
def test_log_softmax_may_not_form_the_probabilities(guard):
    def attempt(a):
        terms = np.exp(a - a.max(axis=1, keepdims=True))
        return np.log(terms / terms.sum(axis=1, keepdims=True) + guard)

    assert rejects(check_log_softmax, attempt)


@pytest.mark.parametrize(
    "attempt",
    [
        pytest.param(lambda h, W, d: (h.T @ d, (1 - h**2) * (d @ W)), id="transposed"),
        pytest.param(lambda h, W, d: (d.T @ h, h * (1 - h) * (d @ W)), id="sigmoid's slope"),
        pytest.param(lambda h, W, d: (d.T @ h / len(h), (1 - h**2) * (d @ W)), id="mean"),
    ],
)
def test_layer_backward_rejects_a_near_miss(attempt):
    assert rejects(check_layer_backward, attempt)


@pytest.mark.parametrize(
    ("rescale", "value"),
    [
        pytest.param(True, lambda v, Hv: np.linalg.norm(Hv), id="no sign"),
        pytest.param(True, lambda v, Hv: Hv[0] / v[0], id="first entry"),
        pytest.param(False, lambda v, Hv: v @ Hv / (v @ v), id="never rescaled"),
    ],
)
def test_sharpest_rejects_a_near_miss(rescale, value):
    def attempt(product, v):
        for _ in range(100):
            v = product(v) / (np.linalg.norm(product(v)) if rescale else 1)
        return value(v, product(v))

    assert rejects(check_sharpest, attempt)
