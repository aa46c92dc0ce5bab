import numpy as np
import pytest
from scipy import optimize, special, stats

from lecnotes.data.regimes import SWITCH, two_regimes
from lecnotes.models.experts_em import fit_by_em


@pytest.mark.parametrize("degree", [0, 1, 3])
def test_one_expert_is_the_least_squares_polynomial(degree):
    x, t = two_regimes(60)
    x, t = 10 * x + 50, 3 * t - 7
    y = np.polyval(np.polyfit(x, t, degree), x)
    here = fit_by_em(x, t, 1, degree)(x)
    np.testing.assert_allclose(here.mu[:, 0, 0], y, atol=1e-4)
    np.testing.assert_allclose(here.sigma, np.std(t - y), rtol=1e-6)


def test_em_reaches_the_maximum_that_a_general_optimiser_finds():
    rng = np.random.default_rng(0)
    side = np.arange(200) < 70
    x = rng.normal(np.where(side, -1, 1), np.where(side, 0.6, 0.9))
    t = np.where(side, 2 + x, -0.5 * x) + rng.normal(0, 0.4, 200)

    def parts(theta):
        slope, bias, centre, log_spread = theta[:8].reshape(4, 2)
        gate = stats.norm.logpdf(x[:, None], centre, np.exp(log_spread))
        return gate + special.log_softmax([theta[8], 0]), slope * x[:, None] + bias

    def error(theta):
        gate, y = parts(theta)
        return -special.logsumexp(gate + stats.norm.logpdf(t[:, None], y, theta[9]), 1).mean()

    theta = optimize.minimize(error, [1, -0.5, 2, 0, -1, 1, 0, 0, 0, 0.4], tol=1e-7).x
    (gate, y), here = parts(theta), fit_by_em(x, t, 2, degree=1, rounds=200)(x)
    np.testing.assert_allclose(here.pi, special.softmax(gate, 1), atol=1e-4)
    np.testing.assert_allclose(here.mu[..., 0], y, atol=1e-4)
    np.testing.assert_allclose(here.sigma, theta[9], atol=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_the_border_is_at_the_change_of_regime_and_not_in_the_gap(seed):
    x, t = two_regimes(150, seed=seed)
    favourite = fit_by_em(x, t, 2, seed=seed)(x).pi.argmax(-1)
    assert np.mean(favourite == (x > SWITCH)) > 0.9


@pytest.mark.parametrize("t", [[0.3], [0.3, 0.3], [0.0, 0.6]])
def test_more_experts_than_inputs_give_the_mean(t):
    here = fit_by_em([2] * len(t), t, 4)([2, 5])
    assert np.isfinite(here.mu).all()
    assert here.pi[0] @ here.mu[0, :, 0] == pytest.approx(0.3, abs=1e-4)


@pytest.mark.parametrize(
    ("t", "experts", "cause"), [([1, 2], 0, "experts"), ([1], 2, "x"), ([1, np.nan], 2, "t")]
)
def test_bad_input_is_named(t, experts, cause):
    with pytest.raises(ValueError, match=rf"\b{cause}\b"):
        fit_by_em([0, 1], t, experts)
