import numpy as np
import plotly.graph_objects as go
import pytest

from lecnotes.figures import (
    Choice,
    LogSlider,
    Slider,
    contour,
    explore,
    figure,
    heatmap,
    image,
    line,
    lines,
    points,
)
from lecnotes.figures.keywords import KNOWN


@pytest.fixture(autouse=True)
def static(monkeypatch):
    monkeypatch.setenv("LECNOTES_STATIC", "1")


def test_a_failure_anywhere_on_the_grid_names_its_position():
    def draw(a, b):
        return figure(line([0], [1 / (a - 3 + len(b) - 2)]))

    with pytest.raises(RuntimeError, match=r"failed at a = 3, b = no\. ZeroDivisionError"):
        explore(draw, "Words.", a=Slider("a", [7, 3]), b=Choice("b", ["yes", "no"]))


def test_a_large_grid_is_refused_before_any_drawing():
    calls = []
    with pytest.raises(ValueError, match=r"50 × 50 = 2,500.*fewer values"):
        explore(calls.append, "Words.", a=Slider("a", range(50)), b=Slider("b", range(50)))
    assert not calls


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: explore(figure, " "), "description"),
        (lambda: explore(figure, "Words.", a=(0, 1)), "must be a Slider"),
        (lambda: explore(lambda: None, "Words."), "Expected a figure"),
        (lambda: Slider("a", [1]), "two or more"),
        (lambda: Slider("a", [1, 2], 3), "cannot start at 3"),
        (lambda: LogSlider("a", 0, 1, 5), "0 < low < high"),
        (lambda: line([1, 2], [1]), "2 values of x but 1 of y"),
        (lambda: image(np.zeros(784)), "2 axes"),
        (lambda: image(np.zeros((32, 32, 3))), "colour picture"),
        (lambda: heatmap(range(4), range(3), np.ones((4, 3)), (0, 1)), r"\(3, 4\).*Use z.T"),
        (lambda: contour(range(4), range(3), np.ones(12), 0), "a row for each y"),
        (lambda: contour([0, 1], [0, 1], np.eye(2), [1e-9, 2e-9, 5e-9]), "even steps"),
        (lambda: lines(range(6), np.ones((6, 2))), "a row of ys for each curve"),
        (lambda: figure([1, 2], [3, 4]), r"figure\(line\(x, y\)\)"),
        (lambda: figure([line([1], [1])]), r"figure\(\*traces\)"),
        (lambda: figure(x=[1, 2], y=[3, 4]), "axes' labels"),
        (lambda: figure(xlabel="x"), "no keyword xlabel. Use x="),
        (lambda: figure(ylog=True, ylim=(0, 1)), "above 0"),
        (lambda: figure(ylim=3), "a pair"),
        (lambda: line([1], [1], label="a"), "no keyword label. Use name="),
        (lambda: line([1], [1], [2]), "one text"),
        (lambda: line([1], [1j]), "real numbers"),
        (lambda: points([1], [1], marker_color="red"), 'marker={"color"'),
        (lambda: explore(lambda: line([1], [1]), "Words."), "Put it in figure"),
    ],
)
def test_an_authors_mistake_is_named(attempt, cause):
    with pytest.raises((ValueError, TypeError, RuntimeError), match=cause):
        attempt()


def test_controls_show_short_distinct_texts():
    slider = LogSlider("λ", 1e-6, 100, 5, start=0.012)
    assert slider.texts == ["1e−6", "0.0001", "0.01", "1", "100"]
    assert slider.start == 2
    assert Slider("a", [1.0001, 1.0002]).texts == ["1.0001", "1.0002"]


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1991.0, 2004.0, 2017.0], "1991 2004 2017"),
        (np.arange(-0.3, 0.15, 0.1), "−0.3 −0.2 −0.1 0 0.1"),
        ([0.1234, 1234.5, 20000], "0.1234 1234.5 20,000"),
        ([1e-15, 1 / 3, np.inf], "1e−15 0.333 ∞"),
        (np.array(["2020-01-01", "2020-01-02"], "datetime64[ns]"), "2020-01-01 2020-01-02"),
    ],
)
def test_a_sliders_texts_are_its_values(values, texts):
    assert Slider("a", values).texts == texts.split()


def test_a_slider_passes_on_its_values_without_dust():
    assert Slider("a", [1 / 3, 2 / 3]).values == [1 / 3, 2 / 3]
    tenths = np.arange(-0.3, 0.35, 0.1)
    slider = Slider("a", tenths, tenths[-1])
    assert (slider.values, slider.start) == ([k / 10 for k in range(-3, 4)], 6)


@pytest.mark.parametrize(("top", "limit"), [(255, 255), (16, 16), (1.2, 1), (0.3, 1)])
def test_a_picture_is_shaded_over_its_pixels_range(top, limit):
    (picture,) = image(np.linspace(0, top, 64).reshape(8, 8))["data"]
    assert (picture["zmin"], picture["zmax"]) == (0, limit)


@pytest.mark.parametrize("kind", KNOWN)
def test_every_keyword_of_plotlys_is_known(kind):
    theirs = {word for word in getattr(go, kind.title())() if not word.endswith("src")}
    assert theirs - KNOWN[kind] == set()
