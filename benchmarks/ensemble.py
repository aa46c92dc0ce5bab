"""A hundred small nets as one batch, against the same nets under ``torch.func.vmap``."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.func import functional_call, stack_module_state, vmap

from lecnotes.data.toy import noisy_sine
from lecnotes.models.losses import squared_error
from lecnotes.models.network import mlp, predict
from lecnotes.models.runtime import seeded
from lecnotes.models.training import train

WORK = "100 tanh nets, 300 full-batch Adam steps: 10 units on 30 cases, and 32 on 200"
TARGET = 2
QUALITY = "Test error of the average"
MEMBERS, STEPS, RATE = 100, 300, 0.03


def contenders(size: str) -> dict[str, Callable[[], Callable[[], float]]]:
    """Both build nets of one shape, with one spread of weights, and fit the same float32 data."""
    cases, hidden = {"small": (30, 10), "large": (200, 32)}[size]
    (x, t), (x_test, t_test) = (
        (torch.tensor(6 * x - 3).float()[:, None], torch.tensor(t).float()[:, None])
        for x, t in (noisy_sine(cases, seed=0), noisy_sine(2000, seed=1))
    )

    def score(predictions: Tensor) -> float:
        return float((predictions.detach().mean(0) - t_test).square().mean())

    def ours() -> Callable[[], float]:
        nets = mlp([1, hidden, 1], members=MEMBERS, standardise=False)
        train(nets, squared_error, x, t, epochs=STEPS, lr=RATE)
        return lambda: score(predict(nets, x_test))

    def peer() -> Callable[[], float]:
        with seeded(0):
            nets = [
                nn.Sequential(nn.Linear(1, hidden), nn.Tanh(), nn.Linear(hidden, 1))
                for _ in range(MEMBERS)
            ]
        weights, _ = stack_module_state(nets)
        forward = vmap(lambda w, x: functional_call(nets[0], w, x, tie_weights=False), (0, None))
        adam = torch.optim.Adam(weights.values(), lr=RATE, fused=True)
        targets = t.expand(MEMBERS, -1, -1)
        for _ in range(STEPS):
            adam.zero_grad()
            (MEMBERS * nn.functional.mse_loss(forward(weights, x), targets)).backward()
            adam.step()
        return lambda: score(forward(weights, x_test))

    return {"lecnotes": ours, "torch.func.vmap": peer}
