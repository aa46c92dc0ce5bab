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
    second's work, and ``run`` then takes the shrunken settings as a fourth argument. If the value
    is an error rate in per cent, ``test_cases`` is the number of cases that it is measured on.

    The rest is for the results page: a plain ``title``, the ``chapter`` as a path under ``book``,
    the ``link`` to ``source``, whether the published figure was ``confirmed`` there, the recipe's
    ``differences`` from the source's, what else was ``tried``, and which test scores were ``seen``
    before the recipe was final. A ``variant`` departs from the source's method, and so gets no
    verdict against the published figure.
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
    seen: str = ""
    variant: bool = False
    test_cases: int | None = None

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

    def verdict(self, value: float, noise: float = 0.0) -> str:
        """How ``value`` stands against the published figure. A gap within ``noise`` is level.

        All three are first rounded to this experiment's places, as a reader sees them.
        """
        if self.variant:
            return "our own variant"
        gap = self.number(abs(round(value, self.decimals) - self.published))
        if float(gap) <= round(noise, self.decimals):
            return "level"
        return f"better by {gap}" if self.reaches(value, self.published) else f"short by {gap}"

    def falls_short(self, value: float, noise: float = 0.0) -> bool:
        """Whether the ``verdict`` is that ``value`` is worse than the published figure."""
        return self.verdict(value, noise).startswith("short")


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
