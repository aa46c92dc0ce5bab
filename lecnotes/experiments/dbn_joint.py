"""The 784-500-500-2000 deep belief net with ten label units, trained without backpropagation."""

from typing import Any

from lecnotes.experiments._digits import DATA, FEW, GREEDY, digits
from lecnotes.experiments.experiment import Device, Experiment, Progress, Result

SETTINGS: dict[str, Any] = {
    "data": DATA,
    "sizes": [500, 500],
    "greedy": GREEDY,
    "top": GREEDY | {"hidden": 2000, "epochs": 6, "decay": 2e-5},
    "wake_sleep": {"epochs": 8, "k": [3], "lr": 0.02, "top_lr": 0.03, "decay": 5e-5},
    "tuning": {
        "epochs": 25,
        "lr": 0.06,
        "label_weight": 100,
        "margin": 10,
        "temperature": 2,
        "chains": 3,
        "emphasis": 2,
        "k": 2,
        "life": 200,
        "warm_up": 0.15,
        "decay": 1e-4,
    },
    "batch_size": 100,
}


def run(
    seed: int, device: Device, progress: Progress, settings: dict[str, Any] = SETTINGS
) -> Result:
    """The test error in per cent, measured after rounding the weights to half precision."""
    from lecnotes.models import dbn
    from lecnotes.models.losses import cross_entropy
    from lecnotes.models.top_tuning import tune_top
    from lecnotes.models.wake_sleep import wake_sleep

    (x, t), (x_test, t_test) = digits(settings["data"], device)

    def errors(net: dbn.DBN) -> int:
        return int((dbn.free_energies(net, x_test).argmin(1) != t_test).sum())

    shared = {"batch_size": settings["batch_size"], "progress": progress, "seed": seed}
    rbms = dbn.stack(x, settings["sizes"], **settings["greedy"], **shared)
    net = dbn.add_labelled_top(rbms, x, t, **settings["top"], **shared)
    details: dict[str, float] = {"greedy_errors": errors(net)}
    details["wake_sleep_errors"] = errors(wake_sleep(net, x, t, **settings["wake_sleep"], **shared))
    weights = dbn.to_weights(tune_top(net, x, t, **settings["tuning"], **shared))
    details["cross_entropy"] = float(cross_entropy(-dbn.free_energies(net, x_test), t_test))
    details["errors"] = errors(dbn.from_weights(weights))
    return Result(100 * details["errors"] / len(t_test), details, weights)


EXPERIMENT = Experiment(
    name="dbn-joint",
    title="A deep belief net",
    chapter="generative/dbn",
    what="A 784-500-500-2000 deep belief net with label units, trained without backpropagation",
    unit="% test error",
    published=1.25,
    source="Hinton, Osindero and Teh 2006",
    link="https://doi.org/10.1162/neco.2006.18.7.1527",
    target=1.15,
    settings=SETTINGS,
    toy={
        "data": FEW,
        "sizes": [64, 64],
        "greedy": {"epochs": 8},
        "top": {"hidden": 64, "epochs": 10},
        "wake_sleep": {"epochs": 3},
        "tuning": {"epochs": 3, "label_weight": 5},
        "batch_size": 25,
    },
    differences=(
        "The greedy stage takes 20 epochs a layer and 6 for the top, in place of 30, and "
        "wake–sleep takes 8 in place of 359. We then add a stage that the paper lacks. For 25 "
        "epochs the top RBM unlearns its own dreams, and also follows the exact gradient of the "
        "right label's log-probability (Larochelle and Bengio 2008). So our top layer is trained "
        "partly as a classifier, where the paper's is purely generative."
    ),
    tried=(
        "With 48 epochs of wake–sleep and no last stage, three seeds averaged 1.24%, which "
        "bears out the paper. But that net's dreams often went astray."
    ),
    run=run,
)
