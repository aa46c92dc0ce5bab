"""What people keep their data in reads the same as a plain array, or is refused with the cause."""

import datetime

import numpy as np
import pandas as pd
import pytest
import scipy.special
import torch

from lecnotes.models import arrays
from lecnotes.models.inputs import NUMPY, as_labels, as_rows
from lecnotes.models.runtime import normal_like, seeded

DATES = pd.to_datetime(["2020-01-01", "2020-03-01"])


@pytest.mark.parametrize(
    "dates",
    [
        *(DATES.to_numpy().astype(f"M8[{unit}]") for unit in ("M", "D", "s", "ns")),
        DATES,
        DATES.to_period("M"),
        pd.Series(DATES.tz_localize("UTC").tz_convert("Asia/Shanghai")),
        pd.DataFrame({"day": DATES}),
        list(DATES),
        [datetime.date(2020, 1, 1), datetime.date(2020, 3, 1)],
        DATES - pd.Timestamp(0),
    ],
)
def test_dates_in_any_unit_count_days(dates):
    assert as_rows(dates, "x").tolist() == [[18262], [18322]]


@pytest.mark.parametrize(
    "values",
    [
        np.ma.masked_equal([1, -999], -999),
        np.array(["2020-01-01", "NaT"], "M8[s]"),
        pd.Series([1, None], dtype="Int64"),
        pd.Series([True, None], dtype="boolean"),
        [DATES[0], pd.NaT],
        [1, None],
        [1, pd.NA],
        torch.tensor([1, torch.nan]),
    ],
)
@pytest.mark.parametrize("like", [None, NUMPY])
def test_a_missing_value_is_refused_as_missing(values, like):
    with pytest.raises(ValueError, match=r"position \(1,\).*missing"):
        as_rows(values, "x", like)


def test_a_fault_in_a_table_is_blamed_on_its_column():
    table = pd.DataFrame({"mass": [1.0, 2], "bill": [3, None], "island": ["Dream", "Biscoe"]})
    with pytest.raises(ValueError, match="column 'bill', row 1"):
        as_rows(table[["mass", "bill"]], "x")
    with pytest.raises(ValueError, match=r"column 'island'.*'Dream'.*get_dummies"):
        as_rows(table, "x")
    with pytest.raises(ValueError, match="too large for float32"):
        as_rows([1e300], "x", torch.zeros(1))
    with pytest.raises(ValueError, match=r"np\.unique"):
        as_labels(table["island"], "t")


def test_a_table_of_mixed_kinds_of_number():
    table = pd.DataFrame({"n": pd.array([1, 2]), "on": [True, False], "day": DATES})
    for form in (table, table.to_dict("list")):
        assert as_rows(form, "x", NUMPY).tolist() == [[1, 1, 18262], [2, 0, 18322]]


@pytest.mark.parametrize(
    ("ours", "reference"),
    [
        (arrays.sigmoid, scipy.special.expit),
        (arrays.softplus, lambda a: np.logaddexp(0, a)),
        (arrays.softmax, lambda a: scipy.special.softmax(a, -1)),
        (arrays.log_softmax, lambda a: scipy.special.log_softmax(a, -1)),
        (arrays.logsumexp, lambda a: scipy.special.logsumexp(a, -1)),
    ],
)
@pytest.mark.filterwarnings("error")
def test_elementary_functions_hold_at_the_extremes_on_both_kinds_of_array(ours, reference):
    a = np.array([[-1000, 0.3, 1000], [-np.inf, -30, 2]])
    for form in (np.array, torch.tensor):
        assert type(ours(form(a))) is type(form(a))
        np.testing.assert_allclose(ours(form(a)), reference(a), rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize("like", [np.zeros(3), torch.zeros(3)])
def test_a_seed_fixes_the_draws(like):
    draws = []
    for seed in (1, 1, 2):
        with seeded(seed):
            draws.append(normal_like(like).tolist())
    assert draws[0] == draws[1] != draws[2]
