"""A dense net that sees every training digit freshly distorted (Simard et al. 2003)."""

from typing import Any

from lecnotes.experiments._digits import DATA, ERROR_RATE, FEW, dense_classifier
from lecnotes.experiments.experiment import Experiment

SETTINGS: dict[str, Any] = {
    "data": DATA,
    "sizes": [784, 800, 10],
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
    "epochs": 200,
    "batch_size": 250,
    "lr": 0.004,
    "weight_decay": 0.05,
}

EXPERIMENT = Experiment(
    name="elastic",
    title="Elastic distortions",
    chapter="regularization/invariance",
    what="A dense 784-800-10 net trained on elastically distorted digits",
    **ERROR_RATE,
    published=0.7,
    source="Simard, Steinkraus and Platt 2003",
    link="https://doi.org/10.1109/ICDAR.2003.1227801",
    target=0.7,
    settings=SETTINGS,
    toy={"data": FEW, "sizes": [784, 48, 10], "epochs": 6, "batch_size": 50, "lr": 0.01},
    differences=(
        "The hidden units are rectified. Small rotations, shifts and stretches are added to the "
        "elastic distortion. Training uses AdamW on minibatches, with weight decay, smoothed "
        "labels and a one-cycle learning rate."
    ),
    tried=(
        "On validation digits, 200 epochs made 78 errors, against 87 for 20 epochs. A second "
        "hidden layer of 800 units brings the test error to about 0.5%, but that is not the "
        "paper's net."
    ),
    seen="One seed scored 0.77% after 80 epochs, and that is why we tried a longer run.",
    run=dense_classifier(SETTINGS),
)
