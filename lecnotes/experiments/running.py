"""Running an experiment once, and writing down what happened."""

import hashlib
import math
import os
import platform
import tempfile
import time
import uuid
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save

from lecnotes import files
from lecnotes.experiments import records
from lecnotes.experiments.experiment import Experiment, ExperimentError
from lecnotes.experiments.rehearsal import rehearse
from lecnotes.experiments.timing import Stopwatch
from lecnotes.models.runtime import Progress, has_bfloat16


def reproduce(
    experiment: Experiment, seed: int, device: str, out: Path, progress: Progress = iter
) -> Path:
    """Run ``experiment``, write a new file in the folder ``out``, and return its path."""
    if not 0 <= seed < 2**32:
        raise ExperimentError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    chosen = _usable_device(device)
    _prepare_folder(out)
    rehearsal, stopwatch = rehearse(experiment), Stopwatch(progress)
    started, wall, cpu = datetime.now(UTC), time.perf_counter(), time.process_time()
    result = experiment.run(seed, chosen, stopwatch)
    if not math.isfinite(result.value):
        raise ExperimentError(f"{experiment.name} ended with the value {result.value}.")
    run = {
        "seed": seed,
        "value": float(result.value),
        "seconds": round(time.perf_counter() - wall, 1),
        "cpu_seconds": round(time.process_time() - cpu, 1),
        "threads": torch.get_num_threads(),
        "load": round(os.getloadavg()[1], 1) if hasattr(os, "getloadavg") else None,
        "stages": stopwatch.stages,
        "details": _plain(result.details),
    }
    # The random part keeps apart two runs that start in the same second.
    stamp = f"{started:%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}"
    path = out / f"{experiment.name}-seed{seed}-{stamp}.json"
    if result.weights is not None:
        data = save({key: w.detach().cpu().contiguous() for key, w in result.weights.items()})
        files.write(path.with_suffix(".safetensors"), data)
        run["weights_sha256"] = hashlib.sha256(data).hexdigest()
    packages = {name: version(name) for name in ("lecnotes", "numpy", "torch")}
    content = {
        "name": experiment.name,
        "unit": experiment.unit,
        "settings": experiment.settings,
        "versions": {"python": platform.python_version(), **packages},
        "hardware": _hardware(chosen),
        "rehearsal": rehearsal,
        "runs": [run],
    }
    records.write(path, content)
    return path


def _usable_device(name: str) -> torch.device:
    try:
        torch.ones(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError):  # which one depends on the back end
        raise ExperimentError(f"There is no device {name!r} here; try --device cpu.") from None
    try:
        torch.ones(1, device=name).double().cpu()
    except (TypeError, RuntimeError):
        raise ExperimentError(
            f"The device {name!r} has no float64, which the experiments need; try --device cpu."
        ) from None
    return torch.device(name)


def _prepare_folder(out: Path) -> None:
    if out.resolve() == records.BOOK.resolve():
        raise ExperimentError(f"{out} holds the book's own records; choose another folder.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise ExperimentError(f"Cannot write in the folder {out}: {error.strerror}.") from None


def _plain(value: Any) -> Any:
    """``value`` as JSON can hold it: arrays become lists, and NaN and infinity become None."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _hardware(device: torch.device) -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text(encoding="utf-8").splitlines() if cpuinfo.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": models[0] if models else platform.processor(),
        "cores": os.cpu_count(),
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
        "bfloat16": has_bfloat16(device),
    }
