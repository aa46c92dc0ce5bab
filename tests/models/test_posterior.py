"""The posterior's energy, the grid, the variational Gaussian and the predictive scores."""

import itertools

import numpy as np
import pytest
import torch
from scipy import stats

from lecnotes.data.gap import gap_problem
from lecnotes.models.grid import TwoUnitGrid, grid_posterior
from lecnotes.models.jacobian import with_weights
from lecnotes.models.network import mlp
from lecnotes.models.posterior import Posterior
from lecnotes.models.predictive import Predictive
from lecnotes.models.runtime import seeded
from lecnotes.models.variational import fit_variational

DATA = gap_problem(8)
NET = mlp([1, 3, 1])


@pytest.mark.parametrize("sizes", [[1, 1], [1, 4, 1], [3, 5, 2, 1], [2, 1, 1]])
def test_energy_and_gradient_match_autograd(sizes):
    rng = np.random.default_rng(0)
    x, t = torch.tensor(rng.normal(size=(7, sizes[0]))), torch.tensor(rng.normal(size=7))
    posterior = Posterior(mlp(sizes).double(), x, t, 0.7, 3)
    w = posterior.from_prior(3)
    for row, energy, gradient in zip(w, *posterior.energy(w), strict=True):
        net = with_weights(posterior.net, row)
        expected = 1.5 * (net(x)[:, 0] - t).square().sum()
        expected = expected + 0.35 * sum(p.square().sum() for p in net.parameters())
        slopes = torch.autograd.grad(expected, list(net.parameters()))
        torch.testing.assert_close(energy, expected)
        torch.testing.assert_close(gradient, torch.cat([slope.flatten() for slope in slopes]))
        torch.testing.assert_close(posterior.outputs(row[None], x), net(x).T)


@pytest.mark.parametrize("batch_size", [None, 1, 5])
@pytest.mark.parametrize(("nets", "hidden"), [(1, 1), (7, 12), (301, 100)])
@pytest.mark.parametrize("scale", [0.01, 1, 1000])
@pytest.mark.parametrize(("dtype", "rounding"), [(torch.float32, 1e-4), (torch.float64, 1e-12)])
def test_the_quick_energy_of_a_curve_matches_autograd(
    batch_size, nets, hidden, scale, dtype, rounding
):
    posterior = Posterior(mlp([1, hidden, 1]).to(dtype), DATA.x, DATA.t, 0.7, 25)
    w = scale * posterior.from_prior(nets)
    with seeded(0):
        quick = posterior.energy(w, batch_size)
    with seeded(0):
        U, _ = posterior.energy(w.requires_grad_(), batch_size)
    for found, expected in zip(quick, [U, *torch.autograd.grad(U.sum(), w)], strict=True):
        assert (found.shape, found.dtype) == (expected.shape, dtype)
        assert (found - expected).norm() < rounding * expected.norm()


@pytest.mark.filterwarnings("error")
def test_weights_that_overflow_spoil_only_their_own_energy():
    posterior = Posterior(NET, DATA.x, DATA.t, 1, 25)
    w = posterior.from_prior(4) * torch.tensor([[1], [1e30], [np.inf], [np.nan]])
    U, gradient = posterior.energy(w)
    assert U.isfinite().tolist() == [True, False, False, False]
    torch.testing.assert_close(gradient[:1], posterior.energy(w[:1])[1])


def test_a_net_in_a_precision_that_numpy_lacks_has_an_energy():
    single, half = (
        Posterior(net, DATA.x, DATA.t, 1, 1, standardise=False)
        for net in (NET, mlp([1, 3, 1]).bfloat16())
    )
    w = half.from_prior(2)
    torch.testing.assert_close(half.energy(w)[0].float(), single.energy(w)[0], rtol=0.05, atol=0)


def test_minibatch_gradient_is_unbiased():
    posterior = Posterior(NET, DATA.x, DATA.t, 1, 25)
    w = posterior.from_prior(1)
    with seeded(0):
        estimates = posterior.energy(w.repeat(4000, 1), batch_size=3)[1]
    error = estimates.mean(0) - posterior.energy(w)[1][0]
    assert (error.abs() < 4 * estimates.std(0) / 4000**0.5).all()


def test_lists_and_column_targets_give_the_same_energy():
    one = Posterior(NET, DATA.x, DATA.t, 1, 25)
    other = Posterior(NET, DATA.x.tolist(), DATA.t[:, None], 1, 25)
    w = one.from_prior(2)
    torch.testing.assert_close(one.energy(w), other.energy(w.tolist()))


def test_grid_matches_enumeration():
    values, x, t = [-1.0, 0.5, 2.0], DATA.x, DATA.t
    w = np.array(list(itertools.product(values, repeat=6)))
    u1, b1, v1, u2, b2, v2 = w.T[:, :, None]
    y = v1 * np.tanh(u1 * x + b1) + v2 * np.tanh(u2 * x + b2)
    expected = stats.norm.pdf(t, y, 1).prod(1) * stats.norm.pdf(w, 0, 2).prod(1)
    expected /= expected.sum()
    grid = TwoUnitGrid(values)
    p = grid_posterior(grid.misfit(x, t), grid.size, 0.25, 1)
    mean, variance = grid.moments(p, x)
    np.testing.assert_allclose(p.flatten(), expected, atol=1e-12)
    np.testing.assert_allclose(grid.outputs(range(729), x), y, atol=1e-12)
    np.testing.assert_allclose(mean, expected @ y)
    np.testing.assert_allclose(variance, expected @ y**2 - (expected @ y) ** 2)
    np.testing.assert_allclose(grid.outputs(grid.draw(p, 20_000), x).mean(0), mean, atol=0.02)


def test_variational_gaussian_finds_the_known_optimum_of_a_linear_model():
    x = DATA.x + 2
    phi = np.column_stack([x, np.ones(8)])
    A = np.eye(2) + 4 * phi.T @ phi
    q, history = fit_variational(
        Posterior(mlp([1, 1], standardise=False), x, DATA.t, 1, 4), 500, lr=0.05
    )
    np.testing.assert_allclose(q.mu.detach(), np.linalg.solve(A, 4 * phi.T @ DATA.t), atol=0.04)
    np.testing.assert_allclose(q.log_sigma.detach().exp(), np.diag(A) ** -0.5, rtol=0.1)
    evidence = stats.multivariate_normal.logpdf(DATA.t, cov=phi @ phi.T + np.eye(8) / 4)
    gap = (np.log(np.diag(A)).sum() - np.linalg.slogdet(A)[1]) / 2
    assert np.mean(history[-80:]) == pytest.approx(gap - evidence, abs=0.15)


def test_predictive_scores_match_scipy_and_are_calibrated():
    rng = np.random.default_rng(0)
    y = rng.exponential(size=(5, 4000))
    t = rng.normal(y[0], 0.5)
    predictive = Predictive(y, 0.25)
    np.testing.assert_allclose(predictive.log_loss(t), -np.log(stats.norm.pdf(t, y, 0.5).mean(0)))
    assert predictive.covers(t[:, None], 0.8).mean() == pytest.approx(0.8, abs=0.025)


def test_a_column_is_one_net_unless_there_is_a_single_target():
    y, variance = np.array([0.0, 1, 3]), np.array([1.0, 4, 9])
    density = stats.norm.pdf(2, y, variance**0.5)
    for given in variance, variance[:, None]:
        column = Predictive(y[:, None], given)
        np.testing.assert_allclose([column.mean, column.sd**2], [y, variance])
        np.testing.assert_allclose(column.log_loss([2, 2, 2]), -np.log(density))
        np.testing.assert_allclose(column.log_loss([2]), [-np.log(density.mean())])
    assert Predictive(y[:, None, None], 1).mean.tolist() == [y.mean()]


@pytest.mark.parametrize("level", [0.5, 0.99])
@pytest.mark.parametrize(("centre", "scale"), [(0, 1), (1.7e9, 10), (0, 1e-30)])
def test_the_interval_leaves_equal_tails_of_a_mixture_of_unequal_widths(level, centre, scale):
    y, sd = scale * np.random.default_rng(0).exponential(size=(2, 5, 7))
    predictive = Predictive(centre + y, sd**2)
    low, high = (end.numpy() for end in predictive.interval(level))
    below = [stats.norm.cdf(end - centre, y, sd).mean(0) for end in (low, high)]
    np.testing.assert_allclose(below, np.repeat([[1 - level], [1 + level]], 7, 1) / 2, atol=1e-5)
    np.testing.assert_allclose(predictive.sd**2, y.var(0) + (sd**2).mean(0), rtol=1e-5)
    assert predictive.covers(low + scale / 100, level).all()
    assert not predictive.covers(low - scale / 100, level).any()


def test_the_energy_is_the_same_when_the_cases_come_in_parts(monkeypatch):
    posterior = Posterior(NET, DATA.x, DATA.t, 1, 25)
    w = posterior.from_prior(2)
    whole = posterior.energy(w), posterior.outputs(w, DATA.x)
    monkeypatch.setattr("lecnotes.models.posterior._CHUNK", 10)
    torch.testing.assert_close((posterior.energy(w), posterior.outputs(w, DATA.x)), whole)


def test_smaller_problems_start_larger_ones():
    np.testing.assert_array_equal(gap_problem(30).t[:8], DATA.t)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Posterior(NET, [1, 2], [1, np.nan], 1, 1), "NaN"),
        (lambda: Posterior(NET, [1, 2], [1, 2, 3], 1, 1), "cases differ"),
        (lambda: Posterior(NET, [], [], 1, 1), "empty"),
        (lambda: Posterior(NET, [1], [1], 0, 1), "alpha"),
        (lambda: Posterior(mlp([1, 2, 1], torch.nn.SiLU), [1], [1], 1, 1), "tanh"),
        (lambda: Posterior(NET, [1], [1], 1, 1).energy(torch.ones(2, 3)), "shape"),
        (lambda: TwoUnitGrid(range(40)), "over the limit"),
        (lambda: TwoUnitGrid([0, 1]).misfit([1, 2], [1]), "cases differ"),
        (lambda: Predictive([1, 2], 0), "positive"),
        (lambda: Predictive([1, 2], 1).log_loss([1]), "cases differ"),
        (lambda: Predictive([1, 2], 1).interval(1), "level"),
        (lambda: Predictive([1, 2], [1, 2, 3]), "one for each case"),
        (lambda: TwoUnitGrid([0, 1]).draw([1.0], 1), "each of 64 nets"),
        (lambda: gap_problem(0), "at least 1"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
