"""The test log-probability of an RBM with 500 hidden units, estimated by AIS."""

from typing import Any

from lecnotes.data import mnist
from lecnotes.experiments.experiment import Device, Experiment, Progress, Result

SETTINGS: dict[str, Any] = {
    "hidden": 500,
    "binarisation_seed": 0,
    "training": {
        "epochs": 110,
        "k": 3,
        "persistent": True,
        "centred": True,
        "lr": 0.015,
        "decay": 5e-5,
        "batch_size": 100,
    },
    "ais": {"steps": 20_000, "chains": 100},
}


def run(seed: int, device: Device, progress: Progress) -> Result:
    """The mean of ln p(v) over the test digits, in nats."""
    import torch

    from lecnotes.models.ais import ais
    from lecnotes.models.rbm import new_rbm, train_rbm

    # Each pixel is drawn once, with its grey level as its probability: one data set for all seeds.
    generator = torch.Generator().manual_seed(SETTINGS["binarisation_seed"])
    x, x_test = (
        torch.from_numpy(mnist(part)[0]).bernoulli(generator=generator).to(device)
        for part in ("train", "test")
    )
    rbm = new_rbm(x, SETTINGS["hidden"], seed=seed)
    train_rbm(rbm, x, **SETTINGS["training"], progress=progress, seed=seed)
    estimate = ais(rbm, x, **SETTINGS["ais"], progress=progress, seed=seed)
    train, test = (-float(rbm.free_energy(v).mean()) - estimate.log_z for v in (x, x_test))
    details = {
        "train": train,
        "log_z": estimate.log_z,
        "log_z_error": estimate.error,
        "effective_chains": estimate.effective_chains,
    }
    return Result(test, details)


EXPERIMENT = Experiment(
    name="rbm-likelihood",
    what="The test log-probability of an RBM with 500 hidden units",
    unit="nats",
    published=-86.34,
    source="Salakhutdinov and Murray 2008",
    target=-86.3,
    higher_is_better=True,
    settings=SETTINGS,
    differences=(
        "Centred persistent CD with 3 Gibbs steps in place of CD-25, our own random "
        "binarisation of the digits, and 20,000 evenly spaced stages of AIS."
    ),
    run=run,
)
