"""What plotly.js draws is the data: positions, dates, hover labels, legends and texts."""

import datetime

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from plotly.subplots import make_subplots

from benchmarks._sliders import drawn_figures
from lecnotes import mode, output
from lecnotes.figures import (
    BLUE,
    ORANGE,
    assets,
    band,
    bars,
    display,
    figure,
    heatmap,
    line,
    lines,
    points,
    show,
    text,
)

X = np.linspace(0, 6, 200)
AXES = {"x": "x", "y": "y"}
PIXELS_OFF = """(plot, wanted) => Math.max(...plot._fullData.flatMap((trace, k) =>
    ["x", "y"].flatMap((letter) => {
        const axis = plot._fullLayout[letter + "axis" + trace[letter + "axis"].slice(1)];
        const place = (value) => axis._length * axis.r2fraction(axis.d2r(value));
        return wanted[k][letter].map((value, i) => [place(value), place(trace[letter][i])])
            .filter(([true_]) => true_ >= 0 && true_ <= axis._length)
            .map(([true_, drawn]) => Math.abs(true_ - drawn));
    })))"""
LEGEND = """(panel) => [...panel.querySelectorAll(".ln-legend span")]
    .map((item) => [item.textContent, getComputedStyle(item.firstChild).color])"""


@pytest.fixture
def draw(visit, monkeypatch, tmp_path):
    """Shows figures in a page of their own, and gives their panels."""
    shown = []
    monkeypatch.setattr(mode, "place", lambda: "script")
    monkeypatch.setattr(output, "display", lambda bundle, **_: shown.append(bundle["text/html"]))
    library = f'lecnotes.unpackPlotly("{assets.packed_plotly()}");'
    monkeypatch.setattr(display, "_once", lambda: iter([library]))

    def panels(*figures):
        show(list(figures), "Words.")
        path = tmp_path / "page.html"
        path.write_text(f'<!doctype html><meta charset="utf-8">{shown.pop()}', encoding="utf-8")
        page = visit(path.as_uri())
        next(drawn_figures(page))
        return page.locator(".ln-panel").all()

    return panels


def of_plot(panel, script, *argument):
    return panel.locator(".ln-plot").evaluate(script, *argument)


def hover(panel, **where):
    script = "(plot, where) => Plotly.Fx.hover(plot, where.pointNumber ? [where] : where)"
    of_plot(panel, script, where)
    return panel.locator(".hovertext").text_content()


def test_every_point_is_within_a_pixel_on_any_axis(draw):
    wave, loss = np.sin(X), 0.6931 + 4.3 * np.exp(-3 * X)
    twin = make_subplots(1, 2, specs=[[{"secondary_y": True}, {}]])
    twin.add_scatter(x=X, y=loss, row=1, col=1).add_scatter(
        x=X, y=loss, secondary_y=True, row=1, col=1
    )
    twin.add_scatter(x=X, y=1e9 + wave, row=1, col=2).update_layout(yaxis2_range=(0.693, 0.694))
    figures = [
        figure(line(1.7e9 + np.arange(200), 1e6 + 0.01 * wave), **AXES),
        figure(line(X, loss), ylim=(0.693, 0.694), **AXES),
        figure(line(X, loss), ylim=(0.693, 0.694), ylog=True, **AXES),
        figure(line(10 ** (40 * X), 1e6 + wave), xlog=True, ylog=True, **AXES),
        figure(line(1e-60 * X, 1e60 * wave), **AXES),
        figure(points(X, np.where(X < 5, wave, 1e300)), ylim=(-1, 1), **AXES),
        twin,
    ]
    panels = draw(
        *figures, twin.to_dict() | {"layout": twin.layout.to_plotly_json() | {"template": None}}
    )
    for panel, given in zip(panels, [*figures, twin], strict=True):
        wanted = [{key: trace[key].tolist() for key in "xy"} for trace in given["data"]]
        assert 0 <= of_plot(panel, PIXELS_OFF, wanted) < 0.25


def test_dates_gaps_and_columns(draw):
    days = pd.date_range("2020-01-01", periods=6)
    y, limits = np.arange(6.0), (datetime.date(2020, 1, 1), np.datetime64("2020-01-06"))
    kinds = [
        days,
        days.to_numpy(),
        days.to_pydatetime().tolist(),
        pd.Series(days.tz_localize("Asia/Tokyo")),
        days.to_period(),
    ]
    *dated, gaps = draw(
        *(figure(line(x, y), band(x, 0, y), lines(x, [y, -y]), xlim=limits, **AXES) for x in kinds),
        figure(
            points(y, np.ma.masked_equal(y, 2)),
            points(pd.DataFrame(y), pd.Series([1, None] * 3, dtype="Int64")),
            **AXES,
        ),
    )
    for panel in dated:
        ends = of_plot(
            panel,
            "p => [0, 5].map(i => p._fullLayout.xaxis.r2fraction(p.calcdata[0][i].x))",
        )
        assert ends == pytest.approx([0, 1])
        assert hover(panel, curveNumber=0, pointNumber=2) == "(Jan 3, 2020, 2)"
    assert gaps.locator(".point").count() == 5 + 3


def test_hover_labels_and_colours_are_the_values(draw):
    z = 1e6 + np.arange(900).reshape(30, 30) / 7
    years, fitted, beyond, marks = draw(
        figure(points(np.arange(2000, 2008), 1234.1 + np.arange(8) / 10), **AXES),
        figure(heatmap(range(30), range(30), z), **AXES),
        figure(heatmap(range(30), range(30), z - 1e6, (0, 1)), **AXES),
        figure(points(X, X, color=1e6 + X, size=3 + X), **AXES),
    )
    assert hover(years, curveNumber=0, pointNumber=4) == "(2004, 1234.5)"
    assert hover(fitted, xval=3, yval=1).endswith("z: 1000004.71")
    assert hover(beyond, xval=3, yval=1).endswith("z: 4.71")
    colours, sizes = of_plot(marks, "({data: [{marker}]}) => [[...marker.color], [...marker.size]]")
    assert colours == pytest.approx(1e6 + X, rel=0, abs=0.002)
    assert sizes == pytest.approx(3 + X, abs=0.01)


def test_a_legend_has_the_plots_colours(draw):
    panels = draw(
        go.Figure([go.Histogram(x=X, name="a"), go.Histogram(x=X, name="b", marker_color="red")]),
        go.Figure(go.Pie(labels=["a", "b"], values=[2, 1])),
        go.Figure([go.Scatter(y=[1], name="a", marker_color="green"), go.Scatter(y=[2], name="b")]),
        figure(bars([0], [1], "a", [ORANGE]), points([0], [1], "b", np.array([BLUE])), **AXES),
    )
    for panel in panels:
        marks = panel.locator(".point > path, path.point, path.surface")
        painted = marks.evaluate_all("marks => [...new Set(marks.map(mark => mark.style.fill))]")
        assert panel.evaluate(LEGEND) == [["a", painted[0]], ["b", painted[1]]]


def test_an_empty_trace_keeps_its_place_in_the_legend(draw):
    (panel,) = draw(figure(points([], [], "a", "red"), line([], [], "b", "blue"), **AXES))
    assert panel.evaluate(LEGEND) == [["a", "rgb(255, 0, 0)"], ["b", "rgb(0, 0, 255)"]]


def test_text_stays_text(draw):
    words = "<b>a</b> &lt; $5 to $6"
    (panel,) = draw(
        figure(bars([words], [1], words), text([words], [2], [words]), x=words, y="y", title=words)
    )
    for part in (".ln-title", ".xtitle", ".xtick", ".textpoint", ".ln-legend span"):
        assert panel.locator(part).text_content() == words
    assert words in hover(panel, xval=0, yval=0.5)
