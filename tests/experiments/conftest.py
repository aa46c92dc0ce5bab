import dataclasses

import pytest
import torch

from lecnotes import cli
from lecnotes.experiments import Experiment, Result, records


def _run(seed, device, progress, settings=None):
    steps = len(list(progress(range(3))))
    details = {"steps": steps, "curve": torch.tensor([1.0, float("nan")])}
    return Result(1.0 + seed, details, {"w": torch.full((2, 3), seed + 0.5).half()})


@pytest.fixture
def toy(monkeypatch, tmp_path):
    """Puts one instant experiment and an empty book in place of the real ones.

    Call it with changes to the experiment's fields. It returns the experiment.
    """
    original = Experiment(
        name="toy",
        what="A toy",
        unit="% test error",
        published=2.5,
        source="Nobody 2000",
        target=1.5,
        settings={"sizes": (2, 3)},
        differences="None.",
        run=_run,
    )

    def install(**changes):
        experiment = dataclasses.replace(original, **changes)
        for module in (cli, records):
            monkeypatch.setattr(module, "find", {"toy": experiment}.__getitem__)
        return experiment

    monkeypatch.setattr(cli, "names", lambda: ["toy"])
    monkeypatch.setattr(records, "BOOK", tmp_path / "book")
    monkeypatch.chdir(tmp_path)
    records.BOOK.mkdir()
    install()
    return install
