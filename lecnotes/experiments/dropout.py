"""A dense net with dropout and a max-norm constraint (Srivastava et al. 2014)."""

from typing import Any

from lecnotes.experiments._digits import DATA, FEW, SRIVASTAVA, dense_classifier
from lecnotes.experiments.experiment import Experiment

SETTINGS: dict[str, Any] = {
    "data": DATA,
    "sizes": [784, 1024, 1024, 1024, 10],
    "centre": 0.3,
    "keep": [0.4, 0.7, 0.7, 0.7],
    "last_keep": [0.8, 0.95, 0.95, 0.95],
    "max_norm": 3.0,
    "label_smoothing": 0.1,
    "epochs": 70,
    "batch_size": 400,
    "lr": 0.002,
    "weight_decay": 0.05,
}

EXPERIMENT = Experiment(
    name="dropout",
    title="Dropout",
    chapter="bayes/dropout",
    what="A dense 784-1024-1024-1024-10 net with dropout and max-norm",
    published=1.06,
    **SRIVASTAVA,
    target=0.95,
    settings=SETTINGS,
    toy={
        "data": FEW,
        "sizes": [784, 48, 48, 48, 10],
        "max_norm": 1.0,
        "epochs": 10,
        "batch_size": 50,
        "lr": 0.01,
    },
    differences=(
        "The paper keeps 80% of the pixels and half of each hidden layer. We ease dropout off as "
        "training goes on, from keeping 40% of the pixels to 80%, and from 70% of the hidden units "
        "to 95%. A dropped pixel turns grey, not blank. Training takes 10,500 steps of AdamW, with "
        "weight decay, smoothed labels and a one-cycle learning rate, in place of about a million "
        "steps of descent with momentum."
    ),
    tried=(
        "On validation digits, 180 epochs did no better than 70. Nor did Gaussian noise in place "
        "of dropout, or other losses."
    ),
    run=dense_classifier(SETTINGS),
)
