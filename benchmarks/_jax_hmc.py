"""HMC on a tanh net in BlackJAX and NumPyro, each compiled as one program.

Both draw each step size from half to one and a half times ``step``, as our ``hmc`` does.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

os.environ["JAX_NUM_CPU_DEVICES"] = "2"  # a device for each core, before JAX starts

import blackjax
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpyro.infer import HMC, MCMC

Sampler = Callable[[np.ndarray], Array]
"""Takes the starts (chains, W), and returns the draws (chains, draws, W)."""


@dataclass(frozen=True)
class Task:
    """A posterior over the weights of a net with one input, and how to sample it."""

    x: np.ndarray
    t: np.ndarray
    alpha: float
    beta: float
    step: float
    leaps: int
    burn_in: int
    draws: int

    def energy(self, w: Array) -> Array:
        """U(w), with the weights laid out as in ``Posterior``."""
        u, b, v = w[:-1].reshape(3, -1)
        # As a matrix product, this compiles to quicker code than it does by broadcasting.
        a = jnp.stack([u, b], 1) @ np.stack([self.x, np.ones_like(self.x)])
        y = v @ jnp.tanh(a) + w[-1]
        return (self.beta * jnp.sum((y - self.t) ** 2) + self.alpha * jnp.sum(w**2)) / 2


def clear_caches() -> None:
    """Drop all that has been compiled."""
    jax.clear_caches()


def with_blackjax(task: Task) -> Sampler:
    """A scan over the steps, vectorised over the chains, which the two cores share."""
    kernel = blackjax.hmc.build_kernel()

    def log_density(w: Array) -> Array:
        return -task.energy(w)

    def chain(key: Array, w: Array) -> Array:
        def move(state: Any, chance: tuple[Array, Array]) -> tuple[Any, Array]:
            key, step = chance
            state, _ = kernel(key, state, log_density, step, jnp.ones_like(w), task.leaps)
            return state, state.position

        keys = jax.random.split(key, task.burn_in + task.draws + 1)
        steps = task.step * (0.5 + jax.random.uniform(keys[0], (len(keys) - 1,)))
        _, path = jax.lax.scan(move, blackjax.hmc.init(w, log_density), (keys[1:], steps))
        return path[task.burn_in :]

    mesh = jax.sharding.Mesh(np.array(jax.devices("cpu")), ("chains",))
    shared = jax.sharding.PartitionSpec("chains")
    chains = jax.shard_map(
        jax.vmap(chain), mesh=mesh, in_specs=shared, out_specs=shared, check_vma=False
    )
    return jax.jit(lambda w: chains(jax.random.split(jax.random.key(0), len(w)), w))


def with_numpyro(task: Task) -> Sampler:
    """Vectorised chains. Compiling the whole run saves compiling its set-up piece by piece."""

    class Jittered(HMC):
        def sample(self, state: Any, *arguments: Any) -> Any:
            key = jax.random.fold_in(state.rng_key[0], 3)  # NumPyro splits off three of its own
            steps = task.step * (0.5 + jax.random.uniform(key, state.rng_key.shape[:1]))
            tuning = state.adapt_state._replace(step_size=steps)
            return super().sample(state._replace(adapt_state=tuning), *arguments)

    def chains(w: Array) -> Array:
        kernel = Jittered(
            potential_fn=task.energy,
            num_steps=task.leaps,
            trajectory_length=None,
            adapt_step_size=False,
            adapt_mass_matrix=False,
        )
        run = MCMC(
            kernel,
            num_warmup=task.burn_in,
            num_samples=task.draws,
            num_chains=len(w),
            chain_method="vectorized",
            progress_bar=False,
        )
        run.run(jax.random.key(0), init_params=w)
        return run.get_samples(group_by_chain=True)

    return jax.jit(chains)
