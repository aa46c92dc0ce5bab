import html
import re

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lecnotes.teaching import table, text

SITE = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin)


@pytest.fixture
def cells(monkeypatch):
    """The HTML of a table's cells, from the parser that the site uses."""
    shown = []
    monkeypatch.setattr(text, "show_markdown", shown.append)

    def rendered(header, rows):
        table(header, rows)
        return re.findall(r"<td[^>]*>(.*?)</td>", SITE.render(shown.pop()))

    return rendered


@pytest.mark.parametrize(
    "words",
    [
        "$5 to $6",
        "$5-$6",
        "<missing>",
        "a|b",
        r"a\|b",
        "a\nb",
        "2*3*4",
        "__init__",
        "&lt;",
        r"\(x\)",
        "[1]",
        "~~",
    ],
)
def test_a_text_is_shown_as_written(cells, words):
    first, second = cells(["a", "b"], [[words, words]])
    assert first == second
    assert html.unescape(re.sub("</?span>", "", first).replace("<br>", "\n")) == words
    assert "<missing>" not in first


def test_code_maths_emphasis_and_links_still_work(cells):
    row = ["`f(a|b)`", "$p(a|b)$", "**<1**", "[a](b.html)"]
    assert cells(list("abcd"), [row]) == [
        "<code>f(a|b)</code>",
        r'<span class="math inline">p(a\vert b)</span>',
        "<strong>&lt;1</strong>",
        '<a href="b.html">a</a>',
    ]


def test_numbers_are_the_values_given(cells):
    frame = pd.DataFrame({"year": [2004, 2017], "a": [1234.4, 1234.5], "b": np.log([2, 2.00002])})
    assert cells(frame.columns, frame) == ["2004", "1234.4", "0.6931", "2017", "1234.5", "0.6932"]
    assert text.readable(np.pi + np.array([0, 1e-5])) == "(3.14159, 3.1416)"
    assert text.readable([1_700_000_001, 1e-7, 0.1 + 0.2, -0.0]) == "(1,700,000,001, 1e−7, 0.3, 0)"
    assert text.readable(np.datetime64("2020-03-01", "ns")) == "2020-03-01"


@pytest.mark.parametrize("rows", [[[1]], [1, 2], ["ab"]])
def test_a_row_of_the_wrong_length_is_refused(rows):
    with pytest.raises(ValueError, match="needs 2 values"):
        table(["a", "b"], rows)
