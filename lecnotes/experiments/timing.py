"""How long the stages of a run take, and the one progress bar that is drawn from such times.

A stage is one call of ``progress``: the epochs of a layer, say, or the steps of AIS.
"""

import time
from collections.abc import Iterator, Sequence
from typing import Any, Self

from tqdm import tqdm

from lecnotes.experiments.records import duration
from lecnotes.models.runtime import Progress

_SETTLED = 10  # seconds of work, after which this machine's pace is known


class Stopwatch:
    """A ``progress`` that notes each stage's processor seconds in ``stages``."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.stages: list[float] = []

    def __call__(self, steps: range) -> Iterator[int]:
        started = time.process_time()
        yield from self._progress(steps)
        self.stages.append(round(time.process_time() - started, 2))


class OneBar:
    """A ``progress`` in which each stage has the share that it had in the recorded ``stages``.

    So the time left is that of the whole run, at this machine's pace. It is also said once in
    words, which reach a log file too. With no stages on record, the bar only shows the time spent.
    """

    def __init__(self, name: str, stages: Sequence[float]) -> None:
        self._stages, self._total, self._done = iter(stages), sum(stages), 0.0
        self._started: float | None = None
        self._told = not self._total
        timed = "{l_bar}{bar}| {elapsed} spent, {remaining} left"
        self._bar = tqdm(
            desc=name,
            total=self._total or None,
            bar_format=timed if self._total else "{desc}: {elapsed} spent",
            leave=False,
            miniters=0,
            disable=None,  # only on a terminal
        )

    def __call__(self, steps: range) -> Iterator[int]:
        if self._started is None:
            self._started = time.monotonic()
        share = next(self._stages, 0) / max(len(steps), 1)
        for step in steps:
            yield step
            gain = min(share, self._total - self._done)
            self._done += gain
            self._bar.update(gain)
            spent = time.monotonic() - self._started
            if not self._told and self._done and spent > _SETTLED:
                whole, self._told = spent * self._total / self._done, True
                self.say(f"On this machine, expect about {duration(whole)} in all.")

    def say(self, line: str) -> None:
        """Print ``line`` above the bar."""
        with tqdm.external_write_mode():
            print(line, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._bar.close()
