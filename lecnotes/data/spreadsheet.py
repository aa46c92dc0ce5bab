"""A CSV file of your own, read as you describe it, and turned into a model's inputs.

This module needs pandas.

>>> from io import StringIO
>>> file = StringIO("sold;price\\n02/01/1970;1.250,50 €\\n13/01/1970;980,00 €")
>>> read_sheet(file, {"sold": "%d/%m/%Y"}, "price", separator=";").rows.to_numpy().tolist()
[[1.0, 1250.5], [12.0, 980.0]]
"""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lecnotes.language import translatable
from lecnotes.language.phrasebook import filled

GAPS = ("", "na", "n/a", "nan", "null", "-", "–", "—", "?", "#n/a", "#div/0!", "#value!")
"""What a cell holds when its value is missing, in small letters or capitals."""

_UNIT = r"[^\d.,()<>+-]*"
_QUANTITY = re.compile(
    rf"([+-]?)({_UNIT})([+-]?[\d.,](?:[\d.,'’\s]*\d)?(?:[eE][+-]?\d+)?)({_UNIT})"
)
_SUMMARY = re.compile(
    r"(?i)(grand |sub-?)?totals?\b.*|(sum|summe|gesamt|mean|平均)\W*"
    r"|(.* )?((sub-?)?total|average|(gesamt)?ergebnis|合计|总计|汇总)\W*"
)


class Sheet(NamedTuple):
    """The cases, under the spreadsheet's row numbers, and an account of how they were read.

    A line of ``readings`` has a column's name, its kind, its values in brief and its number of
    gaps. A line of ``left_out`` has a reason, and the rows or columns that it applies to.
    """

    rows: pd.DataFrame
    readings: list[tuple[str, str, str, int]]
    left_out: list[tuple[str, str]]


def read_sheet(
    file: Any,
    inputs: Mapping[str, str],
    target: str | None = None,
    *,
    separator: str = ",",
    decimal: str | None = None,
    encoding: str = "utf-8",
    header: int = 1,
    gaps: Iterable[Any] = (),
    skip: Iterable[int] | None = None,
) -> Sheet:
    """Read the ``inputs`` and a numerical ``target`` from the rows that have a target.

    Leave ``target`` out to read new cases, whose targets you mean to predict.

    ``inputs`` gives each column's kind: "number", "category", "date" for dates such as 2024-01-31,
    or a date's format, such as "%d/%m/%Y". Dates become days from 1 January 1970.

    ``header`` is the row of names, and ``skip`` lists the rows that are not cases, both counted as
    a spreadsheet does. Until ``skip`` is given, a row that looks like a total is refused. Until
    ``decimal`` is, so is a column that has two readings. ``gaps`` adds to ``GAPS``.
    """
    if not isinstance(inputs, Mapping) or not inputs:
        raise ValueError('Give each input a kind, as in {"age": "number", "town": "category"}.')
    if target in inputs:
        raise ValueError(f"The target {target!r} cannot be one of the inputs too.")
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    kinds = {**inputs} if target is None else {**inputs, target: "number"}
    cells = _cells(file, kinds, separator, encoding, header)
    marks = [*GAPS, *map(str, [gaps] if isinstance(gaps, str) else gaps)]
    cells = cells.mask(cells.map(_as_mark).isin(list(map(_as_mark, marks)))).dropna(how="all")

    skipped = cells.index.isin(list(skip or ()))
    unknown = ~skipped & (target is not None and cells[target].isna())
    others = [name for name in cells if name and name not in kinds]
    reasons = {
        translatable("Columns that you did not choose"): others,
        translatable("Rows that you skipped"): cells.index[skipped],
        translatable("Rows without a target"): cells.index[unknown],
    }
    cells = cells[~skipped & ~unknown]
    if cells.empty:
        raise ValueError(f"No row has a value{f' for the target {target!r}' if target else ''}.")
    if skip is None:
        labels = cells.to_numpy()[np.arange(len(cells)), cells.notna().to_numpy().argmax(1)]
        _refuse_totals(cells.index[[bool(_SUMMARY.fullmatch(label)) for label in labels]])

    rows, readings = pd.DataFrame(index=cells.index), []
    for name, kind in kinds.items():
        text = cells[name].dropna()
        if kind == "category":
            rows[name], kind, brief = text, kind, _listed(text.value_counts().index)
        elif kind == "number":
            rows[name], kind, brief = _numbers(text, decimal, name == target)
        elif kind == "date" or "%" in str(kind):
            rows[name], kind, brief = _dates(text, kind)
        else:
            raise ValueError(
                f'The kind of {name!r} must be "number", "category", "date" or a format such as '
                f'"%d/%m/%Y", not {kind!r}.'
            )
        brief = brief if len(text) else translatable("no values")
        readings.append((name, kind, brief, len(cells) - len(text)))
    if skip is None and target and len(t := rows[target]) > 5:
        above = t.cumsum() - t
        adds_up = np.isclose(t, above, rtol=1e-3, atol=0) & (t != 0) & (t.min() >= 0)
        _refuse_totals(t.index[-1:][adds_up[-1:]])
    left_out = [(why, _listed(which)) for why, which in reasons.items() if len(which)]
    return Sheet(rows, readings, left_out)


def _as_mark(cell: str) -> str:
    """A format may write the mark -999 as −999.00."""
    return re.sub(r"(?<=\d)[.,]00?$", "", cell.lower().replace("−", "-"))


def _cells(
    file: Any, wanted: Iterable[str], separator: str, encoding: str, header: int
) -> pd.DataFrame:
    """The text of every cell below the header."""
    advice = (
        f"The file was read with separator={separator!r} and the names in row header={header}. "
        'Change these if they are wrong, as in separator=";".'
    )
    try:
        cells = pd.read_csv(
            file,
            sep=separator,
            encoding=encoding,
            skiprows=header - 1,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        ).map(lambda cell: " ".join(cell.split()))
    except UnicodeError:
        raise ValueError(
            f'The file is not text in {encoding}. Save it as "CSV UTF-8", or give its encoding, '
            'as in encoding="cp1252".'
        ) from None
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise ValueError(f"The rows do not form a table ({str(error).strip()}). {advice}") from None
    names = cells.iloc[0].tolist()
    for name in wanted:
        if name not in names:
            raise ValueError(f"There is no column {name!r} among {names[:30]}. {advice}")
        if names.count(name) > 1:
            raise ValueError(f"Several columns are called {name!r}. Rename all but one.")
    return cells.set_axis(names, axis=1).set_axis(cells.index + header).iloc[1:]


def _refuse_totals(rows: pd.Index) -> None:
    if len(rows):
        raise ValueError(
            f"Row {rows[0]} looks like a total or an average, and not a case. Leave out such rows "
            f"with skip={rows.tolist()}, or keep every row with skip=[]."
        )


def _refuse(text: pd.Series, bad: Any, why: str) -> None:
    """Stop at the first of the ``bad`` cells, if there is one."""
    for row, value in text[bad].head(1).items():
        raise ValueError(f"Row {row} of the column {text.name!r} holds {value!r}, {why}")


def _quantity(cell: str) -> tuple[str, str]:
    """A cell's signed digits, and the unit around them. Accountants write −5 as (5)."""
    cell = re.sub(r"^([^(]*)\((.*)\)$", r"-\1\2", cell.replace("−", "-"))
    found = _QUANTITY.fullmatch(cell)
    return (found[1] + found[3], (found[2] + found[4]).strip()) if found else ("", "")


def _with_mark(digits: pd.Series, decimal: str) -> pd.Series:
    """The values if this is the decimal mark, with NaN for those that it cannot explain."""
    group = "[ '’,]" if decimal == "." else "[ '’.]"
    whole = rf"(\d*|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}})"
    fits = digits.str.fullmatch(rf"[+-]?{whole}([{decimal}]\d+)?([eE][+-]?\d+)?")
    plain = digits.str.replace(group, "", regex=True).str.replace(",", ".")
    values = plain.where(fits & (plain != "")).astype(float)
    return values.where(np.isfinite(values))


def _numbers(text: pd.Series, decimal: str | None, is_target: bool) -> tuple[pd.Series, str, str]:
    parts = pd.DataFrame(map(_quantity, text), text.index, ["digits", "unit"], dtype=object)
    tries = [_with_mark(parts["digits"], mark) for mark in decimal or ".,"]
    values = max(tries, key=pd.Series.count)
    words = (
        "A target of words is a task for a classifier."
        if is_target
        else 'If the column holds words or dates, make its kind "category" or "date".'
    )
    _refuse(
        text,
        values.isna(),
        f"which is not a number{' like the others' * bool(values.count())}. Correct it, or check "
        f"the setting decimal={decimal!r}. If it marks a gap, list it in gaps=[…]. If the row is "
        f"not a case, list it in skip=[…]. {words}",
    )
    if all(reading.count() == len(text) for reading in tries):
        why = 'whose mark may be a decimal one or set off thousands. Give decimal="." or ",".'
        _refuse(text, tries[0] != tries[-1], why)
    unit = next(iter(parts["unit"].mode()), "")
    usual = f"the unit {unit!r}" if unit else "no unit"
    _refuse(text, parts["unit"] != unit, f"but other rows have {usual}. Write them all alike.")
    kind = filled(translatable("number, in %1"), [unit]) if unit else "number"
    return values, kind, _range(f"{values.min():.10g}", f"{values.max():.10g}")


def _dates(text: pd.Series, kind: str) -> tuple[pd.Series, str, str]:
    pattern = "ISO8601" if kind == "date" else kind
    dates = pd.to_datetime(text, format=pattern, errors="coerce", utc=True)
    _refuse(
        text,
        dates.isna(),
        f"which is not a date of the form {'2024-01-31' if kind == 'date' else kind}. Correct it, "
        'or give the format as the kind: "%d/%m/%Y" has the day first, and "%m/%d/%Y" the month.',
    )
    days = (dates - pd.Timestamp("1970-01-01", tz="UTC").as_unit("s")) / pd.Timedelta(days=1)
    brief = _range(f"{dates.min()!s:.10}", f"{dates.max()!s:.10}")
    return days, translatable("date, in days"), brief


def _range(low: str, high: str) -> str:
    return filled(translatable("%1 to %2"), [low, high])


def _listed(items: Any, most: int = 6) -> str:
    shown = ", ".join(f"{item!s:.30}" for item in items[:most])
    more = f"{len(items) - most:,}"
    return filled(translatable("%1 and %2 more"), [shown, more]) if len(items) > most else shown


class Encoder:
    """Turns rows into numbers without gaps, by rules that only the ``training`` rows decide.

    A gap among numbers gets the column's median, and is flagged in a further column. A category
    gets a column of 0 and 1 for each of its ``most`` commonest words, and a gap counts as a word.
    A word or a flag needs ``least`` training rows. Any other word gets each of those columns' mean.
    A column that never varies is left out. ``notes`` says what became of each.
    """

    def __init__(self, training: pd.DataFrame, least: int = 3, most: int = 50) -> None:
        self.medians: dict[str, float] = {}
        self.flagged: list[str] = []
        self.shares: dict[str, pd.Series] = {}
        self.notes: list[tuple[str, str]] = []
        for name, column in training.items():
            if pd.api.types.is_numeric_dtype(column):
                uses = self._learn_numbers(name, column, least)
            else:
                uses = self._learn_words(name, column, least, most)
            self.notes.append((name, uses))
        if not (self.medians or self.flagged or self.shares):
            why = " ".join(f"{name!r}: {note}." for name, note in self.notes)
            raise ValueError(f"No input is of use in the {len(training)} training rows. {why}")

    def _learn_numbers(self, name: str, column: pd.Series, least: int) -> str:
        uses = []
        if column.nunique() > 1:
            self.medians[name] = column.median()
            median = f"{column.median():.10g}"
            uses.append(filled(translatable("one input, with %1 for any gap"), [median]))
        if min(column.count(), column.isna().sum()) >= least:
            self.flagged.append(name)
            uses.append(translatable("one input that flags the gaps"))
        return "; ".join(uses) or translatable("nothing, since it has no two different values")

    def _learn_words(self, name: str, column: pd.Series, least: int, most: int) -> str:
        counts = column.fillna("(gap)").value_counts()
        common = counts[counts >= least].head(most)
        if len(common) < 2:
            why = translatable("nothing, since fewer than two of its words occur %1 times")
            return filled(why, [least])
        self.shares[name] = common / common.sum()
        if rare := len(counts) - len(common):
            uses = translatable("an input for each of %1 words, and none for %2 more")
            return filled(uses, [len(common), f"{rare:,}"])
        return filled(translatable("an input for each of %1 words"), [len(common)])

    def _check(self, rows: pd.DataFrame) -> None:
        """Refuse values of another kind than in training, such as the code 101 for "101"."""
        for name in (*self.medians, *self.flagged, *self.shares):
            if name not in rows:
                raise ValueError(f"The rows lack the column {name!r}.")
            values = rows[name].dropna().astype(object)
            kind: Any
            if name not in self.shares:
                kind, what = Real | np.bool_, "numbers, or dates as days from 1 January 1970"
            elif self.shares[name].index.inferred_type == "string":
                kind, what = str, "text"
            else:
                continue
            why = f"but the training rows held {what}. read_sheet reads new cases in that form."
            _refuse(values, [not isinstance(value, kind) for value in values], why)

    def __call__(self, rows: Any) -> pd.DataFrame:
        """The inputs for a table, or for a list of dicts with one for each case."""
        one = isinstance(rows, Mapping) and all(map(pd.api.types.is_scalar, rows.values()))
        self._check(rows := pd.DataFrame([rows] if one else rows))
        x = {name: rows[name].astype(float).fillna(median) for name, median in self.medians.items()}
        x |= {f"{name} is missing": rows[name].isna() for name in self.flagged}
        for name, shares in self.shares.items():
            words = rows[name].astype(object).fillna("(gap)")
            known = words.isin(shares.index)
            for word, share in shares.items():
                x[f"{name} = {word}"] = np.where(known, words == word, share)
        return pd.DataFrame(x, rows.index).astype(float)
