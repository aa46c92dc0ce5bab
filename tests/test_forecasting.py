import numpy as np
import pytest
import torch

from lecnotes.data import sunspots
from lecnotes.data.forecasting import (
    blocked_folds,
    relative_variance,
    sunspot_cases,
    sunspot_numbers,
)
from lecnotes.experiments import sunspots as experiment
from lecnotes.models.linear import ridge
from lecnotes.models.network import mlp, predict
from lecnotes.models.weight_decay import train_with_decay


def test_each_case_holds_the_twelve_years_before_its_target():
    years, numbers = sunspots()
    x, t = sunspot_cases(1921, 1955)
    assert np.allclose(sunspot_numbers(x[0]), numbers[(years >= 1909) & (years <= 1920)])
    assert np.allclose(sunspot_numbers(t[:, 0]), numbers[(years >= 1921) & (years <= 1955)])


def test_least_squares_gets_the_known_score():
    x, t = sunspot_cases(1921, 1955)
    y = ridge(*sunspot_cases(1712, 1920))(x)
    assert relative_variance(y, t) == pytest.approx(0.126, abs=0.0005)


@pytest.mark.parametrize(("cases", "folds"), [(209, 4), (12, 3), (5, 5)])
def test_folds_split_the_cases_and_hold_none_out_twice(cases, folds):
    fit, held = blocked_folds(cases, folds)
    assert (np.sort(np.hstack([fit, held])) == np.arange(cases)).all()
    assert len(np.unique(held)) == held.size > cases - folds


def test_the_experiment_chooses_its_settings_without_the_test_years(monkeypatch):
    monkeypatch.setitem(experiment.SETTINGS, "epochs", 3)
    first = experiment.run(0, torch.device("cpu"), iter).details
    monkeypatch.setitem(experiment.SETTINGS, "test_years", [1980, 2008])
    second = experiment.run(0, torch.device("cpu"), iter).details
    for method in ("sharing", "decay", "plain", "linear"):
        assert first[f"{method}_setting"] == second[f"{method}_setting"]
        assert first[f"{method}_validation"] == second[f"{method}_validation"]
        assert first[method] != second[method]


def test_the_nets_strengths_and_forecasts_are_in_standard_units(monkeypatch):
    """Whatever scale the net sees, it must reach the minimum of the standardised problem."""
    monkeypatch.setitem(experiment.SETTINGS, "sizes", [12, 1, 1])
    monkeypatch.setitem(experiment.SETTINGS, "full_scale", 80)
    x, t = sunspot_cases(1712, 1920)
    net = mlp([12, 1, 1])
    train_with_decay(net, x, t, [0.3, 0.03], epochs=400, lr=0.05)
    setting, data = {"first": 0.3, "second": 0.03}, (x[None], t[None], x[None])
    y = experiment.fit_and_forecast("decay", [setting], data, seed=0)
    assert np.allclose(y[0, 0], predict(net, x), atol=0.02)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sunspot_cases(1700, 1920), "from 1712"),
        (lambda: sunspot_cases(1920, 1900), "from 1712"),
        (lambda: blocked_folds(3, 4), "folds"),
        (lambda: experiment.fit_and_forecast("ridge", [], (), 0), "one of sharing, decay"),
        (lambda: relative_variance(np.ones((3, 1)), np.ones(3)), "must both end"),
        (lambda: relative_variance(np.full((3, 1), np.nan), np.ones((3, 1))), "NaN"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
