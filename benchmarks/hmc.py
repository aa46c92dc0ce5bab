"""Hamiltonian Monte Carlo on a small net, against as many batched chains in JAX."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from benchmarks._jax_hmc import Sampler, Task, clear_caches, with_blackjax, with_numpyro
from lecnotes.data.gap import NOISE, REACH, gap_problem
from lecnotes.models.diagnostics import effective_sample_size
from lecnotes.models.jacobian import flat_weights
from lecnotes.models.laplace import most_probable
from lecnotes.models.network import mlp
from lecnotes.models.posterior import Posterior
from lecnotes.models.sampling import hmc, sample

WORK = "32 HMC chains on a tanh net, burn-in included: 12 units on 24 cases, and 32 on 100"
TARGET = 2
QUALITY = "Effective samples, median over 15 outputs"
PER_QUALITY = True
BURN_IN, DRAWS, CHAINS = 20, 100, 32
ALPHA, BETA = 1, NOISE**-2
SIZES = {"small": (24, 12, 50, 0.014), "large": (100, 32, 100, 0.005)}


def contenders(size: str) -> dict[str, Callable[[], Callable[[], float]]]:
    """All sample one float32 posterior from its peak, with a step size that accepts 70 to 85%.

    Each peer runs twice in a row: from empty caches, and then with what that run compiled.
    The target is for the first.
    """
    cases, hidden, leaps, step = SIZES[size]
    data = gap_problem(cases)
    net = most_probable(mlp([1, hidden, 1], standardise=False), data.x, data.t, ALPHA, BETA)
    posterior = Posterior(net, data.x, data.t, ALPHA, BETA)
    start = flat_weights(net).repeat(CHAINS, 1)
    x, t = posterior.x[:, 0].numpy(), posterior.t[:, 0].numpy()
    task = Task(x, t, ALPHA, BETA, step, leaps, BURN_IN, DRAWS)

    w = posterior.from_prior(1)
    np.testing.assert_allclose(task.energy(w[0].numpy()), posterior.energy(w)[0][0], rtol=1e-4)

    def score(draws: Tensor) -> float:
        y = posterior.outputs(draws.flatten(0, 1), torch.linspace(-REACH, REACH, 15))
        return float(effective_sample_size(y.unflatten(0, draws.shape[:2])).median())

    def ours() -> Callable[[], float]:
        roll = partial(hmc, leaps=leaps)
        run = sample(roll, posterior.energy, start, step, draws=DRAWS, burn_in=BURN_IN)
        return lambda: score(run.draws)

    def compiled(sampler: Sampler) -> Callable[[], float]:
        draws = np.array(sampler(start.numpy()))
        return lambda: score(torch.from_numpy(draws))

    def afresh(sampler: Sampler) -> Callable[[], float]:
        clear_caches()
        return compiled(sampler)

    peers = {"BlackJAX": with_blackjax(task), "NumPyro": with_numpyro(task)}
    racers: dict[str, Callable[[], Callable[[], float]]] = {"lecnotes": ours}
    for name, sampler in peers.items():
        racers[f"{name}, with compile time"] = partial(afresh, sampler)
        racers[f"{name}, without"] = partial(compiled, sampler)
    return racers
