"""A dense net that sees every training digit freshly distorted (Simard et al. 2003)."""

from typing import Any

from lecnotes.experiments._digits import dense_classifier
from lecnotes.experiments.experiment import Experiment

SETTINGS: dict[str, Any] = {
    "sizes": [784, 800, 800, 10],
    "keep": None,
    "distortion": {
        "strength": 1.2,
        "smoothness": 5.0,
        "rotation": 10.0,
        "right": 1.0,
        "down": 1.0,
        "width": 0.12,
        "height": 0.12,
    },
    "label_smoothing": 0.1,
    "epochs": 90,
    "batch_size": 250,
    "lr": 0.002,
    "weight_decay": 0.05,
}

EXPERIMENT = Experiment(
    name="elastic",
    what="Dense 784-800-800-10 net trained on elastically distorted digits",
    unit="% test error",
    published=0.7,
    source="Simard, Steinkraus and Platt 2003",
    target=0.55,
    settings=SETTINGS,
    differences=(
        "The net has two hidden layers of 800 rectified units, where the paper has one layer of "
        "800. Small rotations, shifts and stretches are added to the elastic distortion. Training "
        "uses AdamW on minibatches, with weight decay, smoothed labels and a one-cycle learning "
        "rate."
    ),
    run=dense_classifier(SETTINGS),
)
