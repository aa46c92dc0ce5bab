"""Reading and writing records: JSON files that say what was run, where, and what came of it.

A single run's file and the book's record of several seeds have the same format.
"""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, variance
from typing import TYPE_CHECKING, Any

from lecnotes import files
from lecnotes.experiments.experiment import Experiment, ExperimentError, find
from lecnotes.experiments.rehearsal import alike, rehearse
from lecnotes.language import translated, untranslated, worded

if TYPE_CHECKING:
    from torch import Tensor

BOOK = Path(__file__).parent / "records"

_FIELDS = {"name": str, "settings": dict, "versions": dict, "hardware": dict, "runs": list}
_RUN_FIELDS: dict[str, Any] = {
    "seed": int,
    "value": int | float,
    "seconds": int | float,
    "cpu_seconds": int | float,
    "threads": int,
    "details": dict,
}


@dataclass(frozen=True)
class Record:
    """The book's runs of one experiment. As a cell's last line, it shows as a short paragraph."""

    experiment: Experiment
    settings: dict[str, Any]
    versions: dict[str, str]
    hardware: dict[str, Any]
    runs: list[dict[str, Any]]
    rehearsal: dict[str, float] | None = None

    @property
    def values(self) -> list[float]:
        """Each run's headline figure."""
        return [run["value"] for run in self.runs]

    @property
    def mean(self) -> float:
        """The mean of the values."""
        return fmean(self.values)

    @property
    def noise(self) -> float:
        """Two standard errors of the mean: from the seeds, and an error rate's test cases too."""
        seeds = variance(self.values) / len(self.runs) if self.runs[1:] else 0
        cases = self.experiment.test_cases
        sample = self.mean * (100 - self.mean) / cases if cases else 0
        return 2 * math.sqrt(seeds + sample)

    @property
    def verdict(self) -> str:
        """How the mean stands against the paper's figure. A gap within the noise is level."""
        return self.experiment.verdict(self.mean, self.noise)

    @property
    def details(self) -> list[dict[str, Any]]:
        """Each run's other figures."""
        return [run["details"] for run in self.runs]

    @property
    def published(self) -> float:
        """The paper's figure."""
        return self.experiment.published

    @property
    def target(self) -> float | None:
        """The figure that the book aims for, if it has one."""
        return self.experiment.target

    @property
    def meets_target(self) -> bool:
        """Whether the mean is at least as good as the target."""
        return self.target is None or self.experiment.reaches(self.mean, self.target)

    @property
    def cpu_seconds(self) -> float:
        """The mean processor time of a run, summed over its threads."""
        return fmean(run["cpu_seconds"] for run in self.runs)

    def mean_of(self, detail: str) -> float:
        """The mean over the runs of one number in their details."""
        return fmean(details[detail] for details in self.details)

    def weights(self) -> dict[str, Tensor]:
        """The first run's weights, which ship with the book."""
        name = self.experiment.name
        if "weights_sha256" not in self.runs[0]:
            raise ExperimentError(f"The experiment {name} keeps no weights.")
        return load_weights(BOOK / f"{name}.safetensors", self.runs[0]["weights_sha256"])

    def _repr_markdown_(self) -> str:
        experiment = self.experiment
        low, high, published = (
            typeset(experiment.number(value))
            for value in (min(self.values), max(self.values), self.published)
        )
        what, source = translated(experiment.what), translated(experiment.source)
        ours = translated(typeset(experiment.quantity(self.mean)))
        if self.runs[1:]:
            result = worded(
                "%1: **%2**, the mean of %3 seeds, which range from %4 to %5.",
                *(what, ours, len(self.runs), low, high),
            )
        else:
            result = worded("%1: **%2**, from one seed.", what, ours)
        if not experiment.confirmed:
            source = worded("%1; we have it second-hand", source)
        cost = translated(duration(self.cpu_seconds))
        if experiment.variant:
            return "> " + worded(
                "**Recorded result** (not computed on this page). %1 This is the book's own "
                "variant, so it is no test of the published figure. To repeat a run, which took "
                "%2 of processor time, use `lecnotes reproduce %3`.",
                *(result, cost, experiment.name),
            )
        return "> " + worded(
            "**Recorded result** (not computed on this page). %1 The published figure is %2 (%3), "
            "so ours is %4. To repeat a run, which took %5 of processor time, "
            "use `lecnotes reproduce %6`.",
            *(result, published, source, translated(self.verdict), cost, experiment.name),
        )

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        shown, notes = self._repr_markdown_(), untranslated()
        return {"text/markdown": shown}, {"lecnotes": notes} if notes else {}


def typeset(figure: str) -> str:
    """``figure`` with a true minus sign, for a page."""
    return "−" + figure[1:] if figure.startswith("-") else figure


def duration(seconds: float) -> str:
    """A time in round seconds or minutes."""
    return f"{max(seconds, 1):.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def recorded(name: str) -> Record:
    """The book's record of the experiment ``name``."""
    experiment = find(name)
    content = read(BOOK / f"{name}.json")
    fields = {key: content[key] for key in _FIELDS if key != "name"}
    return Record(experiment, **fields, rehearsal=content.get("rehearsal"))


def read(path: Path) -> dict[str, Any]:
    """The content of a record file, checked."""
    try:
        content = json.loads(_read_bytes(path))
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise ExperimentError(f"{path} is damaged: it is not JSON ({error}).") from None
    _require(content, _FIELDS, path)
    if not content["runs"]:
        raise ExperimentError(f"{path} is damaged: it holds no runs.")
    for run in content["runs"]:
        _require(run, _RUN_FIELDS, path)
        if not math.isfinite(run["value"]):
            raise ExperimentError(f"{path} is damaged: a value is {run['value']}.")
    return content


def write(path: Path, content: dict[str, Any]) -> None:
    """Write a record file."""
    files.write(path, (json.dumps(content, indent=1, allow_nan=False) + "\n").encode())


def load_weights(path: str | Path, sha256: str | None = None) -> dict[str, Tensor]:
    """The tensors in a safetensors file, a format that runs no code on loading."""
    from safetensors import SafetensorError
    from safetensors.torch import load

    try:
        return load(_read_bytes(Path(path), sha256))
    except SafetensorError as error:
        raise ExperimentError(f"{path} is damaged: {error}.") from None


def adopt(paths: Iterable[Path]) -> Path:
    """Make the run files at ``paths`` the book's record of their experiment, replacing the old."""
    found = sorted(((read(path), path) for path in paths), key=lambda f: f[0]["runs"][0]["seed"])
    first, first_path = found[0]
    experiment = find(first["name"])
    for content, path in found:
        for key in ("name", "settings", "versions", "hardware"):
            if content[key] != first[key]:
                raise ExperimentError(f"{path} and {first_path} differ in their {key}.")
    if first["settings"] != json.loads(json.dumps(experiment.settings)):
        raise ExperimentError(f"{first_path} was not run with the current settings.")
    now = rehearse(experiment)
    for content, path in found:
        if not alike(content.get("rehearsal"), now):
            raise ExperimentError(f"{path} was run with code that has since changed.")
    runs = [run for content, _ in found for run in content["runs"]]
    seeds = tuple(run["seed"] for run in runs)
    # Taking the seeds in a fixed order leaves no way to keep only the lucky ones.
    if seeds != experiment.seeds[: len(seeds)]:
        raise ExperimentError(
            f"The record takes seeds {experiment.seeds} once each and without gaps, not {seeds}."
        )
    target = BOOK / f"{experiment.name}.json"
    if "weights_sha256" in runs[0]:
        weights = _read_bytes(first_path.with_suffix(".safetensors"), runs[0]["weights_sha256"])
        files.write(target.with_suffix(".safetensors"), weights)
    write(target, first | {"runs": runs})
    return target


def _read_bytes(path: Path, sha256: str | None = None) -> bytes:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ExperimentError(f"Cannot read {path}: {error.strerror}.") from None
    if sha256 is not None and hashlib.sha256(data).hexdigest() != sha256:
        raise ExperimentError(f"{path} is damaged: its checksum is not the recorded one.")
    return data


def _require(content: Any, fields: dict[str, Any], path: Path) -> None:
    for key, kind in fields.items():
        if not isinstance(content, dict) or not isinstance(content.get(key), kind):
            raise ExperimentError(f"{path} is damaged: {key!r} is missing or of the wrong type.")
