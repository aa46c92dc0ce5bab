import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
from scipy.signal import lfilter

from lecnotes.models.diagnostics import effective_sample_size, r_hat
from lecnotes.models.network import mlp
from lecnotes.models.posterior import Posterior
from lecnotes.models.sampling import State, hmc, langevin, leapfrog, mala, sample


def bowl(w):
    return (w**2).sum(1) / 2, w


def quartic(w):
    return (w**4).sum(1), 4 * w**3


@pytest.mark.parametrize(
    ("step", "batch_size", "options"),
    [
        (langevin, None, {"step_size": 0.004, "thin": 4}),
        (langevin, 4, {"step_size": 0.003, "thin": 4}),
        (mala, None, {"step_size": 1, "accept": 0.6}),
        (partial(hmc, leaps=3), None, {"step_size": 1, "accept": 0.8}),
    ],
)
def test_samplers_match_the_posterior_of_a_linear_model(step, batch_size, options):
    x, t = np.array([-1, 0, 0.5, 1, 2]), np.array([0.0, 1, 0, 2, 2])
    phi = np.column_stack([x, np.ones(5)])
    covariance = np.linalg.inv(np.eye(2) + phi.T @ phi)
    posterior = Posterior(mlp([1, 1]), x, t, 1, 1, standardise=False)
    energy = partial(posterior.energy, batch_size=batch_size)
    start, burn_in = posterior.from_prior(500), 400 if step is langevin else 100
    chains = sample(step, energy, start, draws=100, burn_in=burn_in, **options)
    w = chains.pooled(50_000).numpy()
    np.testing.assert_allclose(w.mean(0), covariance @ phi.T @ t, atol=0.04)
    np.testing.assert_allclose(np.cov(w.T), covariance, atol=0.02)
    assert chains.acceptance == pytest.approx(options.get("accept", 1), abs=0.07)


@pytest.mark.parametrize(("step", "variance"), [(langevin, 2), (mala, 1)])
def test_only_the_correction_removes_the_bias_of_a_long_step(step, variance):
    chains = sample(step, bowl, [0] * 1000, 1, draws=50, burn_in=20)
    assert chains.draws.var() == pytest.approx(variance, rel=0.04)


def test_leapfrog_is_reversible_and_of_second_order():
    w, r = torch.tensor([[[0.3, -0.8]], [[1.0, 0.4]]]).double()
    start, errors = State(w, *quartic(w)), []
    for leaps in (20, 40):
        epsilon = w.new_tensor(1 / leaps)
        end, r_end = leapfrog(quartic, start, r, epsilon, leaps)
        torch.testing.assert_close(leapfrog(quartic, end, -r_end, epsilon, leaps)[0].w, w)
        errors.append(float(end.energy - start.energy + (r_end**2 - r**2).sum() / 2))
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.05)


@pytest.mark.parametrize("step", [langevin, mala, partial(hmc, leaps=3)])
def test_a_diverging_chain_is_reported_and_left_out(step):
    with pytest.warns(RuntimeWarning, match="1 of 4 chains diverged"):
        chains = sample(step, quartic, [0, 0.1, 500, -0.1], 0.02, draws=40)
    assert chains.diverged.tolist() == [False, False, True, False]
    assert chains.draws.shape == (3, 40, 1) and chains.draws.abs().max() < 3
    assert chains.report()["diverged chains"] == 1


@pytest.mark.parametrize("step", [langevin, mala])
def test_it_is_an_error_if_every_chain_diverges(step):
    with pytest.raises(FloatingPointError, match="2 of 2"):
        sample(step, bowl, [0, 1], 1e4, draws=20)


def test_a_seed_fixes_the_draws_and_leaves_the_global_generator_alone():
    before = torch.get_rng_state()
    one, two = (sample(mala, bowl, [0, 1], 0.5, draws=5, seed=3).draws for _ in range(2))
    assert torch.equal(one, two) and torch.equal(before, torch.get_rng_state())


def test_numpy_chains_need_no_torch():
    program = """
import sys
sys.modules.update(torch=None, scipy=None)
import numpy as np
from lecnotes.models.sampling import hmc, langevin, mala, sample
for step in langevin, mala, hmc:
    for start in np.zeros(4), [0] * 4:
        sample(step, lambda w: ((w**2).sum(1) / 2, w), start, 0.1, draws=20).report()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("step", "variance"), [(langevin, 2), (mala, 1), (hmc, 1)])
def test_numpy_chains_sample_the_bowl_and_obey_their_seed(step, variance, dtype):
    run = partial(sample, step, bowl, np.zeros(1000, dtype), 1, draws=30, burn_in=10)
    draws = run(seed=1).draws
    assert draws.dtype == dtype and draws.var() == pytest.approx(variance, rel=0.05)
    assert (draws == run(seed=1).draws).all() and (draws != run(seed=2).draws).any()


def test_numpy_and_torch_roll_alike():
    w, r = np.array([[[0.3, -0.8]], [[1.0, 0.4]]])
    ends = [
        leapfrog(quartic, State(kind(w), *quartic(kind(w))), kind(r), 0.1, 7)[0].w
        for kind in (np.array, torch.tensor)
    ]
    np.testing.assert_allclose(*ends)


def test_a_numpy_start_suits_an_energy_that_gives_tensors():
    posterior = Posterior(mlp([1, 1]), [-1, 1], [0, 1], 1, 1)
    assert sample(mala, posterior.energy, np.zeros((3, 2)), 0.1, draws=4).draws.shape == (3, 4, 2)


def test_burn_in_and_thin_pick_from_the_same_walk():
    walk = sample(langevin, bowl, [0, 1], 0.1, draws=11).draws
    picked = sample(langevin, bowl, [0, 1], 0.1, draws=3, burn_in=2, thin=3).draws
    assert torch.equal(picked, walk[:, 4::3])


def test_without_noise_langevin_is_gradient_descent():
    chains = sample(partial(langevin, noise=0), bowl, [1], 0.5, draws=3)
    assert chains.draws.flatten().tolist() == [0.5, 0.25, 0.125]


@pytest.mark.parametrize("statistic", [r_hat, effective_sample_size])
def test_diagnostics_ignore_the_units_and_the_kind_of_array(statistic):
    draws = np.random.default_rng(0).normal(size=(4, 51, 3)).cumsum(1)
    for other in draws * [1e200, 1e-200, 1], draws + 1e9, torch.tensor(draws):
        np.testing.assert_allclose(statistic(other), statistic(draws), rtol=1e-5)


@pytest.mark.parametrize("rho", [0, 0.5, 0.9, -0.3])
def test_diagnostics_of_an_autoregressive_chain(rho):
    draws = lfilter([1], [1, -rho], np.random.default_rng(0).normal(size=(20, 2000)))
    assert effective_sample_size(draws) == pytest.approx(40_000 * (1 - rho) / (1 + rho), rel=0.15)
    assert r_hat(draws) < 1.02
    assert r_hat(draws + np.arange(20)[:, None]) > 2
    assert r_hat(draws + np.linspace(0, 20, 2000)) > 1.5


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sample(mala, bowl, [np.nan], 1, draws=5), "NaN"),
        (lambda: sample(mala, bowl, [], 1, draws=5), "empty"),
        (lambda: sample(mala, bowl, [0], -1, draws=5), "step_size"),
        (lambda: sample(mala, bowl, [0], 1, draws=5, accept=0.5), "burn_in"),
        (lambda: sample(mala, bowl, [0], 1, draws=10**10), "over the limit"),
        (lambda: sample(mala, lambda w: (w, w), [0], 1, draws=5), "shapes"),
        (lambda: sample(partial(hmc, leaps=0), bowl, [0], 1, draws=5), "leaps"),
        (lambda: r_hat([1, 2, 3]), "shape"),
        (lambda: effective_sample_size(np.ones((2, 9))), "same value"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
