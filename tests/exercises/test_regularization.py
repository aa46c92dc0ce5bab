"""These chapters' checkers reject answers that are nearly right."""

import numpy as np
import pytest

from lecnotes.exercises.convolution import check_kernel_gradient
from lecnotes.exercises.invariance import check_propagate
from lecnotes.exercises.soft_weight_sharing import check_responsibilities
from lecnotes.exercises.weight_decay import check_output_spread
from lecnotes.models.convolution import convolve


def rejects(check, attempt):
    """Whether the attempt runs, and is found to differ from the right answer."""
    return check.judge(attempt)[1].startswith("Not yet")


@pytest.mark.parametrize(
    "variance",
    [
        pytest.param(lambda H, v, b: H / v**2 + 1 / b**2, id="precisions squared"),
        pytest.param(lambda H, v, b: H**2 / v + 1 / b, id="one weight for all units"),
        pytest.param(lambda H, v, b: H / v + 1, id="bias of variance 1"),
        pytest.param(lambda H, v, b: 1 / (v / H + b), id="precisions added"),
    ],
)
def test_output_spread_rejects_a_near_miss(variance):
    assert rejects(check_output_spread, lambda H, v, b: np.sqrt(variance(H, v, b)))


@pytest.mark.parametrize(
    "slope",
    [
        pytest.param(lambda a: 1 - a**2, id="of the pre-activation"),
        pytest.param(lambda a: 1 - np.tanh(a), id="not squared"),
        pytest.param(lambda a: 1 - np.tanh(np.tanh(a)) ** 2, id="tanh twice"),
    ],
)
def test_propagate_needs_the_right_slope(slope):
    assert rejects(check_propagate, lambda W1, W2, x, u: W2 @ (slope(W1 @ x) * (W1 @ u)))


@pytest.mark.parametrize(
    "attempt",
    [
        pytest.param(lambda x, d: (convolve(x[0], d[0]), d.sum()), id="first image"),
        pytest.param(lambda x, d: (convolve(x.sum(0), d.sum(0)), d.sum()), id="added too soon"),
        pytest.param(lambda x, d: (sum(map(convolve, x, d)).T, d.sum()), id="transposed"),
        pytest.param(lambda x, d: (sum(map(convolve, x, d)), d.mean()), id="mean for the bias"),
    ],
)
def test_kernel_gradient_rejects_a_near_miss(attempt):
    assert rejects(check_kernel_gradient, attempt)


def test_the_chapters_convolve_is_not_itself_the_answer():
    assert check_kernel_gradient.judge(convolve)[0] == "failed"


@pytest.mark.parametrize(
    "fallback",
    [
        pytest.param(lambda pi, z: pi, id="pi"),
        pytest.param(lambda pi, z: np.ones(len(pi)) / len(pi), id="even"),
        pytest.param(lambda pi, z: np.zeros(len(pi)), id="zeros"),
        pytest.param(lambda pi, z: np.eye(len(pi))[abs(z).argmin()], id="all to the nearest"),
    ],
)
def test_responsibilities_may_not_guess_on_underflow(fallback):
    def attempt(w, pi, mu, sigma):
        z = (w - mu) / sigma
        terms = pi / sigma * np.exp(-(z**2) / 2)
        return terms / terms.sum() if terms.any() else fallback(pi, z)

    assert rejects(check_responsibilities, attempt)
