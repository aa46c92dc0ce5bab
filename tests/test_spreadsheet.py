"""A student's own CSV file: the values read, the refusals, and the page that uses them."""

from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lecnotes import notebooks
from lecnotes.data.spreadsheet import Encoder, read_sheet

PAGE = Path(__file__).parent.parent / "book/reference/own-data.ipynb"


def column(cells, kind="number", **options):
    text = "x;t\n" + "".join(f"{cell};1\n" for cell in cells)
    return read_sheet(StringIO(text), {"x": kind}, "t", separator=";", **options).rows["x"].tolist()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", "-2e3", ".5", "+4"], [1.5, -2000, 0.5, 4]),
        (["1,5", "1.234", "−3"], [1.5, 1234, -3]),
        (["1,234", "12,34,567.5"], [1234, 1234567.5]),
        (["0.125", "1.234"], [0.125, 1.234]),
        (["1\u202f234,5", "1'000"], [1234.5, 1000]),
        (["$1,200.50", "-$3", "$-4", "($5.25)", "$ (6)"], [1200.5, -3, -4, -5.25, -6]),
        (["9,90 €", "10 €"], [9.9, 10]),
        (["40%", "2.5 %"], [40, 2.5]),
        (["7", "", "N/A", " - "], [7, np.nan, np.nan, np.nan]),
        (["", ""], [np.nan, np.nan]),
    ],
)
def test_numbers_as_spreadsheets_write_them(cells, values):
    np.testing.assert_array_equal(column(cells), values)


def test_what_is_stated_settles_a_doubt():
    assert column(["1.234"], decimal=".") == [1.234]
    assert column(["1.234"], decimal=",") == [1234]
    assert column(["01/02/1970"], "%d/%m/%Y") == [31]
    assert column(["01/02/1970"], "%m/%d/%Y") == [1]
    assert column(["007", "7"], "category") == ["007", "7"]
    marked = column(["-999", "−999.00", "-999.5"], gaps=[-999])
    assert np.isnan(marked).tolist() == [True, True, False]


def test_iso_dates_count_days():
    cells = ["1970-01-11", "1970-01-02 12:00", "1970-01-01T06:00+06:00", ""]
    np.testing.assert_array_equal(column(cells, "date"), [10, 1.5, 0, np.nan])
    assert np.isnan(column([""], "date")).all()


@pytest.mark.parametrize(
    ("cells", "kind", "message"),
    [
        (["5", "1.234"], "number", "Row 3 of the column 'x' holds '1.234'.*decimal="),
        (["1.5", "2.5", "1,5"], "number", "Row 4 .* '1,5', which is not a number"),
        (["4", "<5"], "number", "'<5', which is not a number"),
        (["1e999"], "number", "not a number"),
        (["2024-01-31"], "number", 'kind "category" or "date"'),
        (["4%", "5%", "0.06"], "number", "'0.06', but other rows have the unit '%'"),
        (["$4", "$5", "€6"], "number", "'€6', but"),
        (["01/02/2024"], "date", "Row 2 of the column 'x' holds '01/02/2024'.*%d/%m/%Y"),
        (["1/13/2024"], "%d/%m/%Y", "not a date of the form %d/%m/%Y"),
        (["a"], "text", "The kind of 'x' must be"),
    ],
)
def test_a_doubtful_value_is_refused_with_its_place(cells, kind, message):
    with pytest.raises(ValueError, match=message):
        column(cells, kind)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x;t\n1;2", "no column 'x' among.*separator"),
        (b"x;t\n1,5;2", "do not form a table.*separator"),
        (b"", "do not form a table"),
        (b"x,t,x\n1,2,3", "Several columns"),
        (b"x,t\n1,\n", "No row has a value"),
        (b"x,t\n1,yes", "classifier"),
        (b"x,t\n1,2\xa3", "CSV UTF-8"),
        (b"id,x,t\na,1,2\nTotal,1,2", r"skip=\[3\]"),
        (b"id,x,t\nA,1,2\nA Total,,2\nB,1,3\nB Total,,3\nGrand Total,,5", r"skip=\[3, 5, 6\]"),
        (b"x,t\n" + b"1,2\n" * 6 + b",12", r"skip=\[8\]"),
    ],
)
def test_a_file_that_is_not_as_described_is_refused(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_sheet(tmp_path / "a.csv", {"x": "number"}, "t")


@pytest.mark.parametrize(("title", "header"), [("", 1), ("Sales\r\n\r\n", 3)])
def test_the_account_uses_the_spreadsheets_row_numbers(tmp_path, title, header):
    text = (
        "\ufeff" + title + 'x, t ,note,\r\n1,2,"a,\nb",\r\n\r\n3,,,\r\n,4,,\r\nTotal,6,,\r\n,,,\r\n'
    )
    (tmp_path / "a.csv").write_bytes(text.encode())
    sheet = read_sheet(tmp_path / "a.csv", {"x": "number"}, "t", header=header, skip=[header + 5])
    assert sheet.rows["t"].to_dict() == {header + 1: 2, header + 4: 4}
    assert sheet.readings == [("x", "number", "1 to 1", 1), ("t", "number", "2 to 4", 0)]
    assert [which for _, which in sheet.left_out] == ["note", str(header + 5), str(header + 3)]


def test_only_the_training_rows_decide_the_inputs():
    training = pd.DataFrame(
        {
            "size": [1, 2, 3, 4, 5, 90, np.nan, np.nan, np.nan],
            "colour": ["red"] * 5 + ["blue"] * 3 + ["teal"],
            "name": list("abcdefghi"),
            "constant": 1.0,
            "empty": np.nan,
        }
    )
    new = training[:2].assign(size=[np.nan, 1000], colour=["green", "blue"], constant=[2, 3])
    assert Encoder(training)(new).to_dict("list") == {
        "size": [3.5, 1000],
        "size is missing": [1, 0],
        "colour = red": [5 / 8, 0],
        "colour = blue": [3 / 8, 1],
    }
    with pytest.raises(ValueError, match="No input is of use"):
        Encoder(training[["name", "constant"]])


KINDS = {"day": "date", "room": "category"}
BOOKINGS = "day,room,t\n" + "1970-01-02,101,1\n1970-01-04,102,2\n" * 3


@pytest.mark.parametrize(
    "new",
    [
        read_sheet(StringIO("room,day\n102,1970-01-11"), KINDS).rows,
        {"day": 10, "room": "102"},
        [{"day": 10, "room": "102"}],
    ],
)
def test_a_new_case_needs_no_target(new):
    encode = Encoder(read_sheet(StringIO(BOOKINGS), KINDS, "t").rows[list(KINDS)])
    assert encode(new).to_dict("records") == [{"day": 10, "room = 101": 0, "room = 102": 1}]
    assert encode({"day": None, "room": None}).to_numpy().tolist() == [[2, 0.5, 0.5]]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"day": 10, "room": 102}, "'room' holds 102, but the training rows held text"),
        ({"day": "1970-01-11", "room": "102"}, "'day' holds '1970-01-11'.*read_sheet"),
        ({"day": pd.Timestamp(0), "room": "102"}, "'day' holds Timestamp.*read_sheet"),
        ({"day": 10}, "lack the column 'room'"),
    ],
)
def test_a_new_case_in_another_form_is_refused(new, message):
    encode = Encoder(read_sheet(StringIO(BOOKINGS), KINDS, "t").rows[list(KINDS)])
    with pytest.raises(ValueError, match=message):
        encode(new)


def run_page(path, inputs):
    """The page's variables, after a run on another table."""
    names = {}
    for cell in notebooks.code_cells(notebooks.read(PAGE)):
        own = f"FILE, INPUTS, TARGET = {str(path)!r}, {inputs!r}, 't'\nsheet = read_sheet("
        exec(notebooks.source(cell).replace("sheet = read_sheet(", own), names)
    return names


@pytest.mark.parametrize(("cases", "noise"), [(400, 100), (20, 0)])
def test_the_page_finds_a_trend_in_dates(tmp_path, cases, noise):
    rng, days = np.random.default_rng(0), np.arange(cases)
    table = {
        "day": np.datetime64("2023-01-01") + days,
        "name": [f"case {n}" for n in days],
        "town": rng.choice(["Ayr", "Ely", ""], cases),
        "t": [f"${value:,.2f}" for value in 5000 + 10 * days + rng.normal(0, noise, cases)],
    }
    pd.DataFrame(table).to_csv(tmp_path / "a.csv", index=False)
    page = run_page(tmp_path / "a.csv", {"day": "date", "name": "category", "town": "category"})
    assert page["x_train"].shape[1] <= 4
    assert page["rms"]["linear"] == pytest.approx(noise, rel=0.2, abs=1e-6)
    assert max(page["rms"].values()) < page["constant"] / 2
    assert not noise or min(page["coverage"].values()) > 0.8


def test_the_pages_lines_for_new_cases_predict_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(
        "x,t\n" + "".join(f"{x},{5 * x}\n" for x in range(200)), encoding="utf-8"
    )
    Path("new.csv").write_text("x\n50\n150\n", encoding="utf-8")
    prose = "".join(map(notebooks.source, notebooks.read(PAGE)["cells"]))
    read, predict = prose[prose.index("new = read_sheet(") :].splitlines()[:2]
    exec(read, page := run_page("a.csv", {"x": "number"}))
    assert eval(predict, page).ravel().tolist() == pytest.approx([250, 750], abs=30)


def test_only_the_settings_name_the_sample_table():
    cells = notebooks.read(PAGE)["cells"]
    named = [cell["id"] for cell in cells if "penguin" in notebooks.source(cell).lower()]
    assert named == ["settings"]
