"""Sunspot forecasts by soft weight sharing, weight decay and a linear model.

Each method chooses its own settings by cross-validation within the years up to 1920, and is then
fitted to all of those years. The two kinds of net get the same number of settings to try.
"""

from itertools import product
from typing import Any

import numpy as np

from lecnotes.data.forecasting import blocked_folds, relative_variance, sunspot_cases
from lecnotes.experiments.experiment import Device, Experiment, Progress, Result

SETTINGS: dict[str, Any] = {
    "sizes": [12, 8, 1],
    "epochs": 1000,
    "lr": 0.01,
    "components": 8,
    "training_years": [1712, 1920],
    "test_years": [1921, 1955],
    "later_years": [1956, 1979],
    "folds": 4,
    "restarts_per_fold": 2,
    "final_restarts": 10,
    "grids": {
        "sharing": {"strength": [0.00025, 0.0005, 0.001, 0.002], "floor": [0.02, 0.05, 0.1]},
        "decay": {"first": [0.01, 0.02, 0.04, 0.08], "second": [0.003, 0.01, 0.03]},
        "linear": {"strength": [0, 0.001, 0.003, 0.01, 0.02, 0.03, 0.1, 0.3]},
    },
}


def _forecasts(
    method: str,
    settings: list[dict[str, float]],
    data: tuple[np.ndarray, np.ndarray, np.ndarray],
    seed: int,
    device: Device,
) -> np.ndarray:
    """Fit each of M training sets with each setting, and predict that set's new inputs.

    ``data`` holds inputs, targets and new inputs. The result is (settings, M, new cases, 1).
    """
    from lecnotes.models.linear import ridge
    from lecnotes.models.network import mlp, predict
    from lecnotes.models.soft_sharing import WeightPrior, train_with_sharing
    from lecnotes.models.training import one_cycle
    from lecnotes.models.weight_decay import train_with_decay

    if method == "linear":
        sets = list(zip(*data, strict=True))
        return np.array([[ridge(x, t, s["strength"])(new) for x, t, new in sets] for s in settings])
    x, t, new = (np.tile(rows, (len(settings), 1, 1)) for rows in data)
    each = {key: np.repeat([s[key] for s in settings], len(data[0])) for key in settings[0]}
    net = mlp(SETTINGS["sizes"], members=len(x), seed=seed).to(device)
    options = {"epochs": SETTINGS["epochs"], "lr": SETTINGS["lr"], "schedule": one_cycle}
    if method == "decay":
        train_with_decay(
            net, x, t, [each[key][:, None, None] for key in ("first", "second")], **options
        )
    else:
        prior = WeightPrior(SETTINGS["components"], each["floor"], members=len(x)).to(device)
        train_with_sharing(net, prior, x, t, each["strength"], **options)
    return predict(net, new).unflatten(0, (len(settings), -1)).cpu().numpy()


def _tune_and_test(method: str, seed: int, device: Device) -> dict[str, Any]:
    x, t = sunspot_cases(*SETTINGS["training_years"])
    folds = blocked_folds(len(x), SETTINGS["folds"])
    fit, held = (np.tile(rows, (SETTINGS["restarts_per_fold"], 1)) for rows in folds)
    grid = SETTINGS["grids"][method]
    candidates = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    tried = _forecasts(method, candidates, (x[fit], t[fit], x[held]), seed, device)
    scores = [relative_variance(y, t[held]).mean() for y in tried]
    chosen = candidates[np.argmin(scores)]

    x_test, t_test = sunspot_cases(*SETTINGS["test_years"])
    x_later, t_later = sunspot_cases(*SETTINGS["later_years"])
    x, t, new = (
        np.tile(rows, (SETTINGS["final_restarts"], 1, 1))
        for rows in (x, t, np.vstack([x_test, x_later]))
    )
    y = _forecasts(method, [chosen], (x, t, new), seed, device)[0]
    return {
        method: relative_variance(y[:, : len(t_test)], t_test).mean(),
        f"{method}_later": relative_variance(y[:, len(t_test) :], t_later).mean(),
        f"{method}_validation": min(scores),
        f"{method}_setting": chosen,
    }


def run(seed: int, device: Device, progress: Progress) -> Result:
    """Each score is the mean of the restarts' own scores, not the score of their mean forecast."""
    methods = list(SETTINGS["grids"])
    details: dict[str, Any] = {}
    for index in progress(range(len(methods))):
        details |= _tune_and_test(methods[index], seed, device)
    return Result(details["sharing"], details)


EXPERIMENT = Experiment(
    name="sunspots",
    what="Sunspot numbers of 1921–1955, forecast a year ahead with soft weight sharing",
    unit="relative variance",
    published=0.072,
    source="Nowlan and Hinton 1992; not confirmed against the paper",
    target=None,
    settings=SETTINGS,
    differences=(
        "The net has tanh units and standardised data, and is trained by Adam. The components' "
        "widths have a floor, which is chosen with the penalty's strength by cross-validation on "
        "1712–1920. Squared errors are divided by the customary 1,535, although the years "
        "1700–1979 have a variance of 1,496 in this copy of the series."
    ),
    run=run,
    seeds=tuple(range(10)),
    decimals=3,
)
