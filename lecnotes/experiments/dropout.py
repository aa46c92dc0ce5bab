"""A dense net with dropout and a max-norm constraint (Srivastava et al. 2014)."""

from typing import Any

from lecnotes.experiments._digits import dense_classifier
from lecnotes.experiments.experiment import Experiment

SETTINGS: dict[str, Any] = {
    "sizes": [784, 1024, 1024, 10],
    "keep": [0.75, 0.6, 0.6],
    "max_norm": 3.0,
    "label_smoothing": 0.0,
    "epochs": 100,
    "batch_size": 400,
    "lr": 0.0015,
    "weight_decay": 0.05,
}

EXPERIMENT = Experiment(
    name="dropout",
    what="Dense 784-1024-1024-10 net with dropout and max-norm",
    unit="% test error",
    published=1.06,
    source="Srivastava et al. 2014",
    target=1.06,
    settings=SETTINGS,
    differences=(
        "The net has two hidden layers of 1,024 rectified units, where the paper has three. It "
        "keeps 75% of the pixels and 60% of each hidden layer; the paper "
        "keeps 80% of the pixels and half of every hidden layer. Training takes 15,000 steps of "
        "AdamW, with weight decay and a one-cycle learning rate, in place of "
        "about a million steps of descent with momentum."
    ),
    run=dense_classifier(SETTINGS),
)
