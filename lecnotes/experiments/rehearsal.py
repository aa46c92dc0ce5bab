"""A toy-sized run, whose figures change whenever the code of the real run does."""

import math
from numbers import Real
from typing import Any

from lecnotes.experiments.experiment import Experiment


def shrunk(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A copy of ``settings`` with the ``changes`` made, at any depth."""
    return settings | {
        key: shrunk(settings[key], new) if isinstance(settings[key], dict) else new
        for key, new in changes.items()
    }


def rehearse(experiment: Experiment) -> dict[str, float] | None:
    """The figures of seed 0 with the toy settings, if the experiment has any.

    It runs in double precision, so that every machine gives the same.
    """
    if experiment.toy is None:
        return None
    import torch

    settings, usual = shrunk(experiment.settings, experiment.toy), torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        result = experiment.run(0, torch.device("cpu"), iter, settings)
    finally:
        torch.set_default_dtype(usual)
    figures = result.details | {"value": result.value}
    return {key: float(x) for key, x in figures.items() if isinstance(x, Real) and math.isfinite(x)}


def alike(one: Any, other: Any) -> bool:
    """Whether two rehearsals gave the same figures, up to rounding."""
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return one == other
    return one.keys() == other.keys() and all(
        isinstance(x, int | float) and math.isclose(x, other[key], rel_tol=1e-5)
        for key, x in one.items()
    )
