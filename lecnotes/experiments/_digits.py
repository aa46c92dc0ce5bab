"""What the experiments on the digits share."""

from typing import Any

from lecnotes.experiments.experiment import Device, Progress, Result, Run

GREEDY = {"epochs": 15, "k": 1, "lr": 0.1, "warm_up": 0.15, "decay": 2e-5, "mean_field": True}
"""How each RBM of a stack is trained."""


def fine_tuning(keep: list[float] | None, epochs: int) -> dict[str, Any]:
    """The settings of a 784-500-500-2000 classifier that starts from greedy RBMs."""
    return {
        "sizes": [500, 500, 2000],
        "greedy": dict(GREEDY),
        "keep": keep,
        "epochs": epochs,
        "lr": 3e-3,
        "batch_size": 256,
        "weight_decay": 0.01,
        "label_smoothing": 0.1,
    }


def dense_classifier(settings: dict[str, Any]) -> Run:
    """The run that trains a dense net with ``settings``, and gives its test error in per cent."""

    def run(seed: int, device: Device, progress: Progress) -> Result:
        from lecnotes.experiments._dense import train_and_test

        return train_and_test(settings, seed, device, progress)

    return run
