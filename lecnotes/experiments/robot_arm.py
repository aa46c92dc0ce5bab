"""A mixture density network learns which joint angles put a two-link arm's hand on a target."""

from functools import partial
from typing import Any

from lecnotes.data.inverse import arm, hand_error
from lecnotes.experiments.experiment import Device, Experiment, Progress, Result

SETTINGS: dict[str, Any] = {
    "training_cases": 1000,
    "test_cases": 10_000,
    "hidden": [32, 32],
    "components": 2,
    "floor": 0.02,
    "training": {"epochs": 500, "batch_size": 100, "lr": 0.01},
    "adam_betas": [0.9, 0.99],
}


def run(
    seed: int, device: Device, progress: Progress, settings: dict[str, Any] = SETTINGS
) -> Result:
    """Train an MDN and a least-squares net alike, and measure how far each misses new targets."""
    import torch

    from lecnotes.models.losses import squared_error
    from lecnotes.models.mdn import MDN, heaviest_mean, negative_log_likelihood
    from lecnotes.models.network import mlp, predict
    from lecnotes.models.training import one_cycle, train

    cases, hidden = settings["training_cases"], settings["hidden"]
    positions, angles = arm(cases + settings["test_cases"], seed)
    x, t, x_test = positions[:cases], angles[:cases], positions[cases:]
    recipe = settings["training"] | {"schedule": one_cycle, "progress": progress, "seed": seed}
    recipe["optimizer"] = partial(torch.optim.Adam, betas=tuple(settings["adam_betas"]))

    components, floor = settings["components"], settings["floor"]
    mdn = MDN(x, t, hidden, components, diagonal=True, floor=floor, seed=seed).to(device)
    train(mdn, negative_log_likelihood, x, t, **recipe)
    plain = mlp([2, *hidden, 2], seed=seed).to(device)
    train(plain, squared_error, x, t, **recipe)

    return Result(
        float(hand_error(heaviest_mean(predict(mdn, x_test)).cpu(), x_test)),
        {"least_squares": hand_error(predict(plain, x_test).cpu(), x_test)},
    )


EXPERIMENT = Experiment(
    name="robot-arm",
    title="Steering a robot arm",
    chapter="combining/mixture-density-networks",
    what="A mixture density network for the two-link arm, trained on 1,000 points",
    unit="RMS hand error",
    published=0.0053,
    source="Bishop 1994",
    link="https://publications.aston.ac.uk/id/eprint/373/",
    confirmed=False,
    target=0.002,
    settings=SETTINGS,
    toy={"training_cases": 300, "test_cases": 100, "training": {"epochs": 40}},
    differences=(
        "Our net has two hidden layers and diagonal components with a floor on their width, and "
        "is trained by Adam. We had no copy of the report, so its figure is second-hand."
    ),
    run=run,
    decimals=4,
)
