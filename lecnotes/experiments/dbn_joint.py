"""The book's own deep belief net, whose top RBM is last tuned to dream and to read labels."""

from typing import Any

from lecnotes.experiments._belief import HINTON, TOY, belief_net
from lecnotes.experiments._digits import DATA, GREEDY
from lecnotes.experiments.experiment import Experiment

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

EXPERIMENT = Experiment(
    name="dbn-joint",
    title="A deep belief net with a tuned top",
    what="A 784-500-500-2000 deep belief net whose top is partly trained as a classifier",
    **HINTON,
    variant=True,
    target=1.15,
    settings=SETTINGS,
    toy=TOY | {"tuning": {"epochs": 3, "label_weight": 5}},
    differences=(
        "The greedy stage takes 20 epochs a layer and 6 for the top, in place of 30, and "
        "wake–sleep takes 8 in place of 359. We then add a stage that the paper lacks. For 25 "
        "epochs the top RBM unlearns its own dreams, and also follows the exact gradient of the "
        "right label's log-probability (Larochelle and Bengio 2008). So our top layer is trained "
        "partly as a classifier, where the paper's is purely generative."
    ),
    tried=(
        "The net that the paper's method gave us often went astray in its dreams, so the chapter "
        "draws with this one."
    ),
    seen="Seed 0 was scored on the test digits twice, as the last stage was revised.",
    run=belief_net(SETTINGS),
)
