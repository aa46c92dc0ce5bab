"""What the experiments on the digits share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lecnotes.data import mnist
from lecnotes.experiments.experiment import Device, Progress, Result, Run

if TYPE_CHECKING:
    from torch import Tensor

DATA = {"parts": ["train", "test"], "cases": None}
"""The digits to learn from and to score on. Choose settings with ``["fit", "validation"]``."""
FEW = {"cases": 500}

GREEDY = {"epochs": 20, "k": 2, "binarise": True, "lr": 0.05, "warm_up": 0.1, "decay": 1e-4}
"""How each RBM of a stack is trained."""

ERROR_RATE: dict[str, Any] = {"unit": "% test error", "test_cases": 10_000}

SRIVASTAVA: dict[str, Any] = {
    **ERROR_RATE,
    "source": "Srivastava et al. 2014, Table 2",
    "link": "https://jmlr.org/papers/v15/srivastava14a.html",
}


def digits(data: dict[str, Any], device: Device) -> list[tuple[Tensor, Tensor]]:
    """The pixels and labels of each of ``data``'s parts."""
    import torch

    parts = (mnist(part, data["cases"]) for part in data["parts"])
    dtype = torch.get_default_dtype()
    return [
        (torch.from_numpy(x).to(device, dtype), torch.from_numpy(t).to(device)) for x, t in parts
    ]


def pretrained(epochs: int, **changes: Any) -> dict[str, Any]:
    """The settings of a 784-500-500-2000 classifier that starts from greedy RBMs."""
    return {
        "data": DATA,
        "sizes": [500, 500, 2000],
        "greedy": GREEDY,
        "last_greedy": {"epochs": 8, "k": 1},
        "centre": 0.2,
        "epochs": epochs,
        "lr": 0.004,
        "batch_size": 250,
        "weight_decay": 0.01,
        "label_smoothing": 0.1,
    } | changes


PRETRAINED_TOY = {
    "data": FEW,
    "sizes": [48] * 3,
    "greedy": {"epochs": 8, "lr": 0.2},
    "epochs": 20,
    "batch_size": 50,
    "lr": 0.03,
}


def dense_classifier(usual: dict[str, Any]) -> Run:
    """The run that trains a dense net, and gives its test error in per cent."""

    def run(
        seed: int, device: Device, progress: Progress, settings: dict[str, Any] = usual
    ) -> Result:
        from lecnotes.experiments._dense import train_and_test

        return train_and_test(settings, seed, device, progress)

    return run
