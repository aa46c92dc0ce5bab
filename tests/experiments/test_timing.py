"""The stopwatch and the progress bar, against a clock that the test moves."""

import io
from types import SimpleNamespace

import pytest

from lecnotes.experiments import timing


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    clock.monotonic = clock.process_time = lambda: clock.now
    monkeypatch.setattr(timing, "time", clock)
    return clock


def work(progress, clock, *stages):
    for steps, seconds in stages:
        for _ in progress(range(steps)):
            clock.now += seconds


def test_the_stopwatch_times_each_stage(clock):
    stopwatch = timing.Stopwatch(iter)
    work(stopwatch, clock, (3, 2), (100, 0.01))
    assert stopwatch.stages == [6, 1]


def test_a_slow_machine_is_soon_told_the_time_of_the_whole_run(clock, capsys):
    with timing.OneBar("toy", [60, 540] * 2) as bar:
        work(bar, clock, (10, 18))
    assert capsys.readouterr().out == "On this machine, expect about 60 min in all.\n"


def test_one_bar_spans_the_stages_by_their_times(clock, monkeypatch):
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with timing.OneBar("toy", [1, 3]) as bar:
        work(bar, clock, (1000, 0))
        bar.say("This redraws the bar.")
        assert "toy:  25%" in terminal.getvalue()
        work(bar, clock, (7, 0), (5, 0))
        bar.say("A stage that is not on record cannot overfill it.")
        assert "toy: 100%" in terminal.getvalue()


def test_with_no_record_no_time_is_promised(clock, capsys):
    with timing.OneBar("toy", []) as bar:
        work(bar, clock, (10, 18))
    assert capsys.readouterr() == ("", "")
