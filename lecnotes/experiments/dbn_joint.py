"""The 784-500-500-2000 deep belief net with ten label units, trained without backpropagation."""

from typing import Any

from lecnotes.data import mnist
from lecnotes.experiments._digits import GREEDY
from lecnotes.experiments.experiment import Device, Experiment, Progress, Result

SETTINGS: dict[str, Any] = {
    "sizes": [500, 500],
    "greedy": GREEDY | {"warm_up": 0.05},
    "top": {"hidden": 2000, "epochs": 20, "k": 3, "lr": 0.15, "warm_up": 0.15, "decay": 2e-5},
    "wake_sleep": {"epochs": 48, "k": [3, 6, 10], "lr": 0.01, "top_lr": 0.02, "decay": 5e-5},
    "batch_size": 100,
}


def run(seed: int, device: Device, progress: Progress) -> Result:
    """The test error in per cent, measured after rounding the weights to half precision."""
    import torch

    from lecnotes.models import dbn
    from lecnotes.models.wake_sleep import wake_sleep

    x, t = (torch.from_numpy(array).to(device) for array in mnist("train"))
    x_test, t_test = (torch.from_numpy(array).to(device) for array in mnist("test"))

    def errors(net: dbn.DBN) -> int:
        return int((dbn.free_energies(net, x_test).argmin(1) != t_test).sum())

    shared: dict[str, Any] = {
        "batch_size": SETTINGS["batch_size"],
        "progress": progress,
        "seed": seed,
    }
    rbms = dbn.stack(x, SETTINGS["sizes"], **SETTINGS["greedy"], **shared)
    net = dbn.add_labelled_top(rbms, x, t, **SETTINGS["top"], **shared)
    details = {"greedy_errors": errors(net)}
    weights = dbn.to_weights(wake_sleep(net, x, t, **SETTINGS["wake_sleep"], **shared))
    details["errors"] = errors(dbn.from_weights(weights))
    return Result(100 * details["errors"] / len(t_test), details, weights)


EXPERIMENT = Experiment(
    name="dbn-joint",
    what="A 784-500-500-2000 deep belief net with label units, after wake–sleep",
    unit="% test error",
    published=1.25,
    source="Hinton, Osindero and Teh 2006",
    target=1.25,
    settings=SETTINGS,
    differences=(
        "The greedy stage takes 15 epochs a layer and 20 for the top, in place of 30, and "
        "wake–sleep takes 48 in place of 359. Minibatches are shuffled, and the rates fall to "
        "zero. The greedy rates also rise from zero, and the top RBM starts with CD-3."
    ),
    run=run,
)
