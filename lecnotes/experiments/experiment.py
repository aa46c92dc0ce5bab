"""What an experiment is, and how one is found by name.

Every module of this package that is not part of the framework, and whose name has no leading
underscore, defines one ``EXPERIMENT``. It imports torch only inside its run function, so that
listing the experiments is instant.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, TypeAlias

from lecnotes.models.runtime import Progress

if TYPE_CHECKING:
    import torch

Device: TypeAlias = "torch.device"

_FRAMEWORK = {"experiment", "records", "rehearsal", "running", "timing"}


class ExperimentError(ValueError):
    """A problem that one line can explain: an unknown name, an absent device, a damaged file."""


@dataclass(frozen=True)
class Result:
    """What one run found: its headline ``value``, other figures, and weights worth keeping."""

    value: float
    details: dict[str, Any] = field(default_factory=dict)
    weights: dict[str, torch.Tensor] | None = None


Run: TypeAlias = Callable[Concatenate[int, Device, Progress, ...], Result]


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """A published result, and our recipe for reproducing it.

    ``published``, ``target`` and a run's value are all in ``unit``, and are shown to ``decimals``
    places. The target is the maintainers' aim for the mean over ``seeds``. ``settings`` holds, as
    JSON values, every number that the recipe depends on. ``run(seed, device, progress)`` carries
    it out once, and returns a ``Result``. ``toy`` holds the changes that shrink the settings to a
    second's work, and ``run`` then takes the shrunken settings as a fourth argument.

    The rest is for the results page: a plain ``title``, the ``chapter`` as a path under ``book``,
    the ``link`` to ``source``, whether the published figure was ``confirmed`` there, the recipe's
    ``differences`` from the source's, and what else was ``tried``.
    """

    name: str
    what: str
    unit: str
    published: float
    source: str
    target: float | None
    settings: dict[str, Any]
    differences: str
    run: Run
    seeds: tuple[int, ...] = (0, 1, 2)
    higher_is_better: bool = False
    decimals: int = 2
    toy: dict[str, Any] | None = None
    title: str = ""
    chapter: str = ""
    link: str = ""
    confirmed: bool = True
    tried: str = ""

    def number(self, value: float) -> str:
        """``value`` to this experiment's number of places."""
        return f"{value:.{self.decimals}f}"

    def quantity(self, value: float) -> str:
        """``value`` with its unit, as in "1.06% test error" or "-86.34 nats"."""
        return self.number(value) + ("" if self.unit.startswith("%") else " ") + self.unit

    def reaches(self, value: float, figure: float) -> bool:
        """Whether ``value`` is at least as good as ``figure``, up to floating-point rounding."""
        margin = value - figure if self.higher_is_better else figure - value
        return margin >= -1e-12

    def verdict(self, value: float) -> str:
        """How ``value`` stands against the published figure, to this experiment's places."""
        gap = self.number(abs(round(value, self.decimals) - self.published))
        if self.falls_short(value):
            return f"short by {gap}"
        return f"better by {gap}" if float(gap) else "level"

    def falls_short(self, value: float) -> bool:
        """Whether ``value`` is worse than the published figure, to this experiment's places."""
        return not self.reaches(*(round(x, self.decimals) for x in (value, self.published)))


def names() -> list[str]:
    """The names of all experiments, in alphabetical order."""
    modules = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    return sorted(
        name.replace("_", "-") for name in modules if name not in _FRAMEWORK and name[0] != "_"
    )


def find(name: str) -> Experiment:
    """The experiment called ``name``."""
    if name not in names():
        raise ExperimentError(f"There is no experiment {name!r}; choose from {', '.join(names())}.")
    return import_module(f"{__package__}.{name.replace('-', '_')}").EXPERIMENT
