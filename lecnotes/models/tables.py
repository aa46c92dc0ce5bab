"""Reading numbers out of what people keep them in: lists, arrays, dates and tables.

A table is a DataFrame, a dict of columns, or a list of rows that name their values: dicts, Series
or named tuples. Dates count days from 1 January 1970, and durations count days, whatever unit they
are stored in. A missing value of any kind becomes NaN.
"""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Columns = tuple[Any, ...] | None
"""The names of the columns that a model was fitted to, if they had names."""

_DAY = np.timedelta64(1, "D")


def _named(row: Any) -> dict[str, Any]:
    """A row's values under their names, or nothing if it has no names."""
    row = row._asdict() if hasattr(row, "_asdict") else row
    is_row = hasattr(row, "items") and getattr(row, "ndim", 1) == 1
    return dict(row.items()) if is_row and all(isinstance(k, str) for k, _ in row.items()) else {}


def _in_columns(values: Any) -> Any:
    """Rows that name their values, as a dict of columns. Anything else is returned as it is."""
    if not (isinstance(values, list | tuple) and values and all(map(_named, values))):
        return values
    rows = list(map(_named, values))
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def column_names(values: Any) -> Columns:
    """The names of a table's columns, or None for anything else."""
    values = _in_columns(values)
    names = values.keys() if isinstance(values, Mapping) else getattr(values, "columns", None)
    return None if names is None else tuple(names)


def by_name(values: Any, columns: Sequence[Any] | None, name: str = "x") -> Any:
    """A table's ``columns``, in that order. Anything without names is taken as it stands."""
    if columns is None:
        return values
    if (row := _named(values)).keys() >= set(map(str, columns)):
        values = row  # one case
    elif isinstance(getattr(values, "name", None), str):
        values = {values.name: values}  # any other Series is one named column
    given = column_names(values := _in_columns(values))
    if given is None or list(map(str, given)) == list(map(str, columns)):
        return values
    keys = {str(key): key for key in given}
    if absent := [column for column in columns if str(column) not in keys]:
        raise ValueError(f"{name} lacks the columns {absent}, which the model was fitted to.")
    if len(set(map(str, columns))) < len(columns):
        raise ValueError(f"{name} has its columns in another order, and some share a name.")
    return {column: values[keys[str(column)]] for column in columns}


def numbers(values: Any, name: str) -> np.ndarray:
    """``values`` as float32 if that is what they are, and otherwise as float64."""
    if (names := column_names(values := _in_columns(values))) is None:
        return _array(values, name)
    columns = values.items() if hasattr(values, "items") else ((n, values[n]) for n in names)
    parts = [_array(column, f"The column {key!r} of {name}") for key, column in columns]
    if len({part.shape for part in parts}) > 1 or any(part.ndim > 1 for part in parts):
        raise ValueError(f"Each column of {name} must hold one value for each case.")
    return np.column_stack(parts) if parts else np.empty(0)


def _array(values: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"{name} must hold numbers in rows of one length: {error}") from None
    missing = _missing(values, array)
    if array.dtype.kind in "Mm":
        array = _days(array)
    elif array.dtype.kind not in "biuf":
        known = np.where(missing, np.nan, array.astype(object))
        array = np.array([_number(value, name) for value in known.flat]).reshape(array.shape)
    array = array if array.dtype == np.float32 else array.astype(float, copy=False)
    return np.where(missing, np.nan, array) if np.any(missing) else array


def _missing(values: Any, array: np.ndarray) -> Any:
    """The entries that their container, and not their value, marks as missing."""
    if hasattr(values, "isna"):
        return np.asarray(values.isna())
    if isinstance(values, list | tuple) and array.ndim > 1 and hasattr(values[0], "mask"):
        values = np.ma.array(values)
    return np.ma.getmask(values)


def _days(times: Any) -> Any:
    if np.datetime_data(times.dtype)[0] in ("Y", "M", "generic"):
        times = times.astype(f"{times.dtype.char}8[s]")
    return (times - np.datetime64(0, "D") if times.dtype.kind == "M" else times) / _DAY


def _number(value: Any, name: str) -> float:
    value = getattr(value, "start_time", value)  # a period of pandas, such as a month
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return np.nan
    if isinstance(value, datetime.date | np.datetime64):
        return _days(np.datetime64(value))
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return _days(np.timedelta64(value))
    try:
        return float(value)
    except (TypeError, ValueError):
        advice = (
            " Number its kinds with np.unique(…, return_inverse=True) if they are classes, or "
            "give each kind a column with pandas.get_dummies if they are inputs."
        )
        raise ValueError(
            f"{name} must hold numbers, but holds {value!r:.60}.{advice * isinstance(value, str)}"
        ) from None
