"""The test log-probability of an RBM with 500 hidden units, estimated by AIS."""

from typing import Any

from lecnotes.experiments._digits import DATA, FEW, digits
from lecnotes.experiments.experiment import Device, Experiment, Progress, Result

SETTINGS: dict[str, Any] = {
    "data": DATA,
    "hidden": 500,
    "binarisation_seed": 0,
    "training": {
        "epochs": 120,
        "k": 2,
        "persistent": True,
        "centred": True,
        "binarise": True,
        "lr": 0.08,
        "momentum": 0,
        "decay": 1e-5,
        "batch_size": 100,
    },
    "path": {"steps": 40_000, "knots": [0.4, 0.6, 0.7, 0.77, 0.84, 0.9, 0.95]},
    "inkiest": 0.05,  # the share of the training digits that the path's start is fitted to
    "chains": 200,
    "reverse_chains": 50,
}


def run(
    seed: int, device: Device, progress: Progress, settings: dict[str, Any] = SETTINGS
) -> Result:
    """The mean of ln p(v) over the test digits, in nats. ``reverse`` is the same by reverse AIS."""
    from lecnotes.models.ais import ais, reverse_ais
    from lecnotes.models.rbm import new_rbm, train_rbm
    from lecnotes.models.runtime import seeded
    from lecnotes.models.stochastic import bernoulli

    (x, _), (x_test, _) = digits(settings["data"], device)
    rbm = new_rbm(x, settings["hidden"], seed=seed)
    train_rbm(rbm, x, **settings["training"], progress=progress, seed=seed)
    with seeded(settings["binarisation_seed"]):  # every seed is scored on the same draw of pixels
        v, v_test = bernoulli(x), bernoulli(x_test)
    train, test = (-float(rbm.free_energy(rows).mean()) for rows in (v, v_test))
    path = settings["path"] | {"progress": progress, "seed": seed}
    # Pixels fitted to all the digits penalise ink, which steers chains to 1s and away from 0s.
    inky = x[x.sum(1).topk(round(settings["inkiest"] * len(x))).indices]
    estimate = ais(rbm, inky, chains=settings["chains"], **path)
    # F is cheap, so its mean is over all the test digits. Only a spread of them start a chain.
    count = settings["reverse_chains"]
    backward = reverse_ais(rbm, inky, v_test[:: len(v_test) // count][:count], **path)
    details = {
        "train": train - estimate.log_z,
        "log_z": estimate.log_z,
        "log_z_error": estimate.error,
        "effective_chains": estimate.effective_chains,
        "reverse": test - float(backward.mean()),
        "reverse_error": float(backward.std()) / count**0.5,
    }
    return Result(test - estimate.log_z, details)


EXPERIMENT = Experiment(
    name="rbm-likelihood",
    title="An RBM's model of the digits",
    chapter="generative/rbm",
    what="The test log-probability of an RBM with 500 hidden units",
    unit="nats",
    published=-86.34,
    source="Salakhutdinov and Murray 2008",
    link="https://doi.org/10.1145/1390156.1390266",
    target=-86.3,
    higher_is_better=True,
    settings=SETTINGS,
    toy={
        "data": FEW,
        "hidden": 16,
        "training": {"epochs": 10, "lr": 0.3, "batch_size": 25},
        "path": {"steps": 200},
        "inkiest": 0.5,
        "chains": 20,
        "reverse_chains": 10,
    },
    differences=(
        "We use centred persistent CD with two Gibbs steps in place of CD-25. Our AIS has 40,000 "
        "stages, crowded towards the end of the path. It starts from pixels fitted to the inkiest "
        "digits, which in trials helped the chains to find the 0s. The paper's binary pixels were "
        "drawn with the grey levels as their probabilities (Burda et al. 2016). We draw the test "
        "pixels once, and the training pixels afresh at every pass, which gives the model more to "
        "learn from than one fixed draw would. "
        "AIS tends to flatter a model, here as in the paper."
    ),
    tried=(
        "On validation digits, momentum cost three nats. Whitening the pixels gained nothing, and "
        "nor did 300 epochs at half the rate. The training digits score hardly more than the test "
        "digits, so the model is not overfitting."
    ),
    seen=(
        "A run of 200 epochs did no better on the test digits, and we kept 120. We also changed "
        "the settings of AIS three times after seeing its scores, to get more effective chains."
    ),
    run=run,
)
