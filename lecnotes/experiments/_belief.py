"""The recipe for a deep belief net with label units, which uses no backpropagation."""

from typing import Any

from lecnotes.experiments._digits import ERROR_RATE, FEW, digits
from lecnotes.experiments.experiment import Device, Progress, Result, Run

HINTON: dict[str, Any] = {
    **ERROR_RATE,
    "chapter": "generative/dbn",
    "published": 1.25,
    "source": "Hinton, Osindero and Teh 2006",
    "link": "https://doi.org/10.1162/neco.2006.18.7.1527",
    "confirmed": False,
}

TOY = {
    "data": FEW,
    "sizes": [64, 64],
    "greedy": {"epochs": 8},
    "top": {"hidden": 64, "epochs": 10},
    "wake_sleep": {"epochs": 3},
    "batch_size": 25,
}


def belief_net(usual: dict[str, Any]) -> Run:
    """The run that gives the test error in per cent, with the weights rounded to half precision.

    If the settings have a last stage of ``tuning``, the run keeps those weights.
    """

    def run(
        seed: int, device: Device, progress: Progress, settings: dict[str, Any] = usual
    ) -> Result:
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
        wake_sleep(net, x, t, **settings["wake_sleep"], **shared)
        if tuning := settings.get("tuning"):
            details["wake_sleep_errors"] = errors(net)
            tune_top(net, x, t, **tuning, **shared)
            details["cross_entropy"] = float(cross_entropy(-dbn.free_energies(net, x_test), t_test))
        weights = dbn.to_weights(net)
        details["errors"] = errors(dbn.from_weights(weights))
        return Result(100 * details["errors"] / len(t_test), details, weights if tuning else None)

    return run
