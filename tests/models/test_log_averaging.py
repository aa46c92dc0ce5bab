import numpy as np
import pytest
import torch
from scipy.stats import gmean
from sklearn import metrics

from lecnotes.models.log_averaging import (
    calibration_error,
    log_loss,
    mixture,
    product,
    reliability,
)

TWO = [[0.3, 0.2, 0.5], [0.1, 0.8, 0.1]]


def test_the_worked_example():
    roots = np.sqrt([0.03, 0.16, 0.05])
    np.testing.assert_allclose(mixture(TWO), [0.2, 0.5, 0.3])
    np.testing.assert_allclose(product(TWO), roots / roots.sum())


@pytest.mark.parametrize("seed", range(10))
def test_rules_match_references_and_beat_the_mean_member(seed):
    rng = np.random.default_rng(seed)
    members, classes = rng.integers(2, 7, size=2)
    p = rng.dirichlet(np.full(classes, 0.7), (members, 30))
    shares, t = rng.dirichlet(np.ones(members)), rng.integers(classes, size=30)
    geometric = gmean(p, weights=shares[:, None, None])
    np.testing.assert_allclose(mixture(p, shares), np.average(p, 0, shares))
    np.testing.assert_allclose(product(p, shares), geometric / geometric.sum(1, keepdims=True))
    losses = [metrics.log_loss(t, member, labels=range(classes)) for member in p]
    np.testing.assert_allclose(log_loss(p, t), losses)
    assert max(log_loss(mixture(p), t), log_loss(product(p), t)) < np.mean(losses)


def test_a_zero_is_a_veto_unless_its_member_has_no_share():
    p = [[0, 1], [0.9, 0.1]]
    assert product(p).tolist() == [0, 1]
    np.testing.assert_allclose(product(p, [0, 1]), p[1])
    assert log_loss(p, [0, 0]) == np.inf


def test_product_survives_tiny_probabilities_in_float32():
    p = torch.tensor([[1, 1e-30], [1e-30, 1]]).repeat(50, 1)
    torch.testing.assert_close(product(p), torch.tensor([0.5, 0.5]))


def test_reliability_by_hand():
    p = [[0.9, 0.1], [0.4, 0.6], [0.0, 1.0], [0.7, 0.3], [0.8, 0.2]]
    t = np.array([[0], [0], [1], [0], [1]])
    np.testing.assert_allclose(reliability(p, t, 2), [[0.7, 0.95], [1 / 3, 1], [3, 2]])
    assert calibration_error(p, t, 2) == pytest.approx((3 * (0.7 - 1 / 3) + 2 * 0.05) / 5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mixture([[2.0, -1.0]]), "softmax"),
        (lambda: mixture([0.5, 0.5]), "each member"),
        (lambda: mixture([]), "empty"),
        (lambda: mixture([[np.nan, 1]]), "NaN"),
        (lambda: mixture(TWO, [1]), "2 members"),
        (lambda: product(TWO, [1, 1]), "shares"),
        (lambda: product([[0, 1], [1, 0]]), "no product"),
        (lambda: log_loss(TWO, [0]), "differ"),
        (lambda: log_loss(TWO, [0, 3]), "class 3"),
        (lambda: log_loss(TWO[0], [0]), "each case"),
        (lambda: reliability(TWO, [0, 1], 3), "bins"),
        (lambda: reliability(TWO, [0, 1], 1.5), "bins"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda p, t: mixture(p),
        lambda p, t: product(p),
        lambda p, t: mixture(p, [[0.2], [0.0], [0.8]]),
        lambda p, t: product(p, torch.tensor([0.25, 0.25, 0.5])),
        lambda p, t: product(list(p)),
        log_loss,
        lambda p, t: reliability(p[0], t, 3)[1],
        lambda p, t: calibration_error(p[0], t, 3),
    ],
)
def test_results_follow_the_kind_of_p_and_agree(call):
    rng = np.random.default_rng(0)
    p, t = rng.dirichlet(np.ones(4), (3, 20)), rng.integers(4, size=20)
    by_numpy, by_torch = call(p, torch.tensor(t)), call(torch.tensor(p), t)
    assert isinstance(by_numpy, np.ndarray | np.floating)
    assert isinstance(by_torch, torch.Tensor)
    np.testing.assert_allclose(by_numpy, by_torch)


def test_gradients_pass_through_both_rules():
    a = torch.tensor(np.random.default_rng(0).normal(size=(3, 2, 4)), requires_grad=True)
    for rule in mixture, product:
        assert torch.autograd.gradcheck(lambda a, f=rule: log_loss(f(a.softmax(-1)), [0, 3]), a)


def test_cases_sorted_by_class_do_not_spoil_a_calibrated_forecast():
    p, t = [[0.75, 0.25]] * 40, [0] * 30 + [1] * 10
    assert calibration_error(p, t, 4) == pytest.approx(0)
