"""The 784-500-500-2000 deep belief net by its paper's method: greedy RBMs, then wake–sleep."""

from typing import Any

from lecnotes.experiments._belief import HINTON, TOY, belief_net
from lecnotes.experiments._digits import DATA
from lecnotes.experiments.experiment import Experiment

SETTINGS: dict[str, Any] = {
    "data": DATA,
    "sizes": [500, 500],
    "greedy": {"epochs": 15, "k": 1, "lr": 0.1, "warm_up": 0.05, "decay": 2e-5, "mean_field": True},
    "top": {"hidden": 2000, "epochs": 20, "k": 3, "lr": 0.15, "warm_up": 0.15, "decay": 2e-5},
    "wake_sleep": {"epochs": 48, "k": [3, 6, 10], "lr": 0.01, "top_lr": 0.02, "decay": 5e-5},
    "batch_size": 100,
}

EXPERIMENT = Experiment(
    name="dbn-wake-sleep",
    title="A deep belief net",
    what="A 784-500-500-2000 deep belief net with label units, trained without backpropagation",
    **HINTON,
    target=1.25,
    settings=SETTINGS,
    toy=TOY,
    differences=(
        "The method is the paper's, on a shorter schedule. The greedy stage takes 15 epochs a "
        "layer and 20 for the top, in place of 30, and wake–sleep takes 48 in place of 359. "
        "Minibatches are shuffled, and the rates fall to zero. The greedy rates also rise from "
        "zero, and the top RBM starts with CD-3."
    ),
    seen="Before the greedy rates were made to rise from zero, seed 0 had scored 1.37%.",
    run=belief_net(SETTINGS),
)
