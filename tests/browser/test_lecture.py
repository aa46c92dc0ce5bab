"""A figure in a lecture: full screen, zoomed, saved as a picture, and embedded in a course page."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import plotly.graph_objects as go
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from PIL import Image
from playwright.sync_api import expect

from benchmarks._browser import SITE, command_in_lab, open_in_lab
from benchmarks._sliders import drawn_figures
from lecnotes import notebooks, output
from lecnotes.figures import (
    BLUE,
    ORANGE,
    Canvas,
    Diagram,
    Points,
    Slider,
    display,
    explore,
    figure,
    line,
    points,
)
from lecnotes.figures.grid import Grid
from lecnotes.figures.link import Link
from lecnotes.figures.style import DARK
from tests.browser.accessibility import serious_faults

HEAD = '<!doctype html><html lang="en"><meta charset="utf-8"><title>A course</title>'
HEAD += '<link rel="icon" href="data:,">'
ODD = '<b onclick="x">R&D</b>'
SQUARE = {"x": "x", "y": "y", "xlim": (0, 10), "ylim": (0, 10)}
SLOPE = Slider("Slope", [1, 2, 3], 1)
NO_FULL_SCREEN = "delete Element.prototype.requestFullscreen"  # as on an iPhone
RANGES = """() => { const { xaxis, yaxis } = document.querySelector(".ln-plot")._fullLayout;
    return [xaxis, yaxis].flatMap((axis) => axis.range.map((end) => axis.r2l(end))); }"""
SPOT = """([x, y]) => { const plot = document.querySelector(".ln-plot");
    const { left, top, width } = plot.getBoundingClientRect(), scale = width / plot.offsetWidth;
    const { xaxis: h, yaxis: v } = plot._fullLayout;
    return [left + scale * (h._offset + h.c2p(x)), top + scale * (v._offset + v.c2p(y))]; }"""
SEEN_SIZE = """(text) => { const { a, b } = text.getScreenCTM();
    return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b); }"""
FITS = """() => [...document.querySelectorAll(".ln-room :is(.ln-frame, .ln-note, input, button)")]
    .map((part) => part.getBoundingClientRect()).every(({ left, top, right, bottom }) =>
        left >= 0 && top >= 0 && right <= innerWidth + 1 && bottom <= innerHeight + 1)"""


def ramps(slope):
    sheet = Diagram(200, 140)
    sheet.link(sheet.unit("in", (40, 70), "input"), sheet.unit("out", (160, 70), "output"))
    ramp = line([0, 10], [0, 10 * slope], f"slope {slope}")
    dots = points([4, 6], [6, 4], ODD, ORANGE, size=12)
    return [figure(ramp, dots, title="Ramps", note=f"top {slope}0", **SQUARE), sheet.panel("Net")]


@pytest.fixture
def opened(visit, monkeypatch, tmp_path):
    def open_figure(draw=ramps, size=(1024, 768), style="", **controls):
        shown, controls = [], controls or {"slope": SLOPE}
        monkeypatch.setattr(output, "display", lambda bundle, **_: shown.append(bundle))
        display._once.cache_clear()
        explore(draw, "Words.", **controls)
        head = f'{HEAD}<body style="{style}">'
        script = f"""<script>{NO_FULL_SCREEN * (size[0] < 400)};
            [...lecnotes.players.values()][0].compute =
                async (position) => (await ask({{ position }})).payload</script>"""
        (tmp_path / "page.html").write_text(head + shown[0]["text/html"] + script, "utf-8")
        page = visit("about:blank", has_touch=True)
        page.set_default_timeout(30_000)
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.expose_function("ask", Link(Grid(draw, controls), "").answer)
        page.goto((tmp_path / "page.html").as_uri())
        next(drawn_figures(page))
        return page

    return open_figure


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.press("Enter")
    painted(page)


def painted(page):
    page.evaluate(
        "async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame); }"
    )


def spot(page, x, y):
    return page.evaluate(SPOT, [x, y])


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    painted(page)


def saved(page, kind):
    with page.expect_download() as download:
        press(page, f"Save {kind.upper()}")
    assert download.value.suggested_filename == f"figure-ramps.{kind}"
    return download.value.path().read_bytes()


def words_in(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.mark.parametrize(
    ("size", "letters"), [((1024, 768), 17), ((1920, 1080), 24), ((375, 667), 12)]
)
def test_a_figure_fills_the_screen_in_large_type_and_comes_back(opened, size, letters):
    page = opened(size=size)
    page.get_by_role("button", name="Full screen").focus()
    before = page.locator(".ln-frame").first.bounding_box()
    press(page, "Full screen")
    assert page.evaluate("Boolean(document.fullscreenElement)") == (size[0] > 400)
    assert page.evaluate(FITS)
    boxes = [frame.bounding_box() for frame in page.locator(".ln-frame").all()]
    assert sum(box["width"] * box["height"] for box in boxes) > 0.45 * size[0] * size[1]
    assert page.locator(".xtick text").first.evaluate(SEEN_SIZE) >= letters
    label = page.locator(".textpoint text").first
    design = float(label.evaluate("text => parseFloat(text.style.fontSize)")) / 200
    assert label.evaluate(SEEN_SIZE) / boxes[1]["width"] == pytest.approx(design, rel=0.02)

    page.keyboard.press("ArrowRight")
    expect(page.locator(".ln-note").first).to_have_text("top 20")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Full screen")).to_be_focused()
    painted(page)
    assert not page.locator("dialog").count()
    assert page.locator(".ln-frame").first.bounding_box() == before
    page.emulate_media(media="print")
    expect(page.locator(".ln-tools")).to_be_hidden()


def test_panels_that_come_and_go_share_the_screen(opened):
    page = opened(lambda slope: ramps(1)[:1] * slope)
    press(page, "Full screen")
    page.keyboard.press("End")
    expect(page.locator(".js-line")).to_have_count(3)
    page.wait_for_function(FITS)
    page.locator(".ln-frame").last.press("+")
    expect(page.get_by_role("button", name="Reset zoom")).to_be_enabled()
    assert not serious_faults(page)


def test_a_zoom_holds_its_place_survives_a_move_and_is_undone(opened):
    page = opened()
    press(page, "Full screen")
    page.mouse.move(*(pointer := spot(page, 4, 6)))
    for _ in range(2):
        page.mouse.wheel(0, -200)
    page.wait_for_function(f"({RANGES})()[1] < 7")
    assert spot(page, 4, 6) == pytest.approx(pointer, abs=3)
    drag(page, spot(page, 5, 5), spot(page, 4, 6))
    assert spot(page, 5, 5) == pytest.approx(pointer, abs=3)
    page.mouse.move(*spot(page, 6, 4))
    expect(page.locator(".hovertext")).to_contain_text("(6, 4)")

    zoomed = page.evaluate(RANGES)
    page.get_by_role("slider").press("End")
    expect(page.locator(".ln-note").first).to_have_text("top 30")
    assert page.evaluate(RANGES) == zoomed
    page.locator(".ln-frame").first.press("ArrowUp")
    page.wait_for_function(f"({RANGES})()[2] > {zoomed[2]}")
    press(page, "Reset zoom")
    assert page.evaluate(RANGES) == [0, 10, 0, 10]

    label = page.locator(".textpoint text").first
    letters = label.evaluate(SEEN_SIZE)
    press(page, "Zoom in")
    assert label.evaluate(SEEN_SIZE) == pytest.approx(1.5 * letters)
    press(page, "Close")
    assert page.evaluate(RANGES) == [0, 10, 0, 10]


def test_two_fingers_zoom_axes_of_dates_and_logarithms(opened):
    def growth(slope):
        days = np.arange("2020-01-01", "2020-01-11", dtype="datetime64[D]")
        return figure(line(days, slope * 10.0 ** np.arange(10)), x="day", y="size", ylog=True)

    page = opened(growth, (375, 667))
    press(page, "Full screen")
    whole, fingers = page.evaluate(RANGES), page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)):
        touches = [{"x": 200 + side * apart, "y": 300} for side in (-1, 1) if apart]
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    painted(page)
    assert np.diff(page.evaluate(RANGES))[::2] == pytest.approx(np.diff(whole)[::2] / 2, rel=0.01)


def test_a_legend_entry_hides_its_trace_across_moves_in_full_screen_only(opened):
    page = opened()
    assert not page.locator(".ln-legend button").count()
    press(page, "Full screen")
    press(page, "slope 1")
    expect(page.get_by_role("button", name="slope 1", pressed=False)).to_be_focused()
    curves = page.locator(".ln-plot").first.locator(".js-line")
    assert not curves.count()
    page.get_by_role("slider").press("End")
    expect(page.get_by_role("button", name="slope 3", pressed=False)).to_be_visible()
    assert not curves.count()
    press(page, "slope 3")
    press(page, ODD)
    assert (curves.count(), page.locator(".point").count()) == (1, 0)
    press(page, "Close")
    assert page.locator(".point").count() == 2


def test_a_legend_entry_hides_a_slice(opened):
    page = opened(lambda slope: go.Figure(go.Pie(labels=["a", "b", "c"], values=[slope, 2, 3])))
    press(page, "Full screen")
    press(page, "b")
    expect(page.get_by_role("button", name="b", exact=True, pressed=False)).to_be_visible()
    expect(page.locator(".slicetext text")).to_have_text(["75%", "25%"])


@pytest.mark.parametrize("control", [Points("Case", [(0.5, 0.5), (4, 4)]), Canvas("Pad")])
def test_a_handle_meets_the_pointer_in_full_screen_zoomed_or_not(opened, control):
    def last(held):
        place = np.vstack([(0, 0), *held])[-1]
        return figure(points([0], [0]), note=f"{place.round(1).tolist()}", **SQUARE)

    page = opened(last, held=control)
    press(page, "Full screen")
    drag(
        page, np.add(spot(page, 4, 4), 9), np.add(spot(page, 6, 7), 9 * isinstance(control, Points))
    )
    expect(page.locator(".ln-note")).to_have_text("[6.0, 7.0]")
    press(page, "Zoom in")
    page.keyboard.down("Shift")
    drag(page, spot(page, 5, 5), spot(page, 4, 5))
    page.keyboard.up("Shift")
    assert page.evaluate(RANGES)[0] == pytest.approx(10 / 6 + 1, abs=0.05)
    drag(page, spot(page, 6, 7), spot(page, 8, 3))
    expect(page.locator(".ln-note")).to_have_text("[8.0, 3.0]")
    for knob in page.locator(".ln-knob").all()[:1]:  # its point is now out of view
        expect(knob).to_have_css("opacity", "0")


def test_a_dark_figure_saves_as_one_light_picture_of_its_state(opened):
    page = opened(style="background: #111; color: #eee")
    page.get_by_role("slider").press("End")
    svg = saved(page, "svg")
    assert {"Slope: 3", "Ramps", "Net", "slope 3", ODD, "top 30", "x", "out"} <= {*words_in(svg)}
    picture = Image.open(io.BytesIO(saved(page, "png"))).convert("RGB")
    assert picture.width == 3 * int(ElementTree.fromstring(svg).get("width"))
    counts = {f"#{bytes(rgb).hex()}": n for n, rgb in picture.getcolors(10**6)}
    assert max(counts, key=counts.get) == "#ffffff"
    assert min(counts[BLUE], counts[ORANGE]) > 1000 > counts.get(DARK[BLUE], 0)

    press(page, "Full screen")
    press(page, ODD)
    press(page, "Zoom in")
    assert {ODD, "10"} <= {*words_in(svg)} - {*words_in(saved(page, "svg"))}


def copied(drawn, what):
    drawn.get_by_role("button", name=f"Copy {what}").click()
    expect(drawn.get_by_role("button", name="Copied").last).to_be_visible()
    return drawn.page.evaluate("navigator.clipboard.readText()")


def test_the_iframe_code_shows_the_figure_alone_as_it_was_left(visit, served, tmp_path):
    address = served(SITE)
    course = served(tmp_path)
    chapter = f"{address}book/combining/averaging.html"
    page = visit(chapter, permissions=["clipboard-read", "clipboard-write"])
    drawn = page.locator(".ln-figure:has(.ln-slider):not(:has(.ln-help))").first
    name = drawn.get_attribute("id").removeprefix("figure-")
    drawn.get_by_role("button", name="Embed").click()
    slider = drawn.get_by_role("slider").first
    slider.press("End" if slider.input_value() == "0" else "Home")
    page.wait_for_function("f => 'position' in f.dataset", arg=drawn.element_handle())
    position, query = drawn.get_attribute("data-position"), page.evaluate("location.search")
    assert query
    link = f"{address}embed/book/combining/averaging/{name}.html{query}"
    assert copied(drawn, "link") == link

    (tmp_path / "index.html").write_text(HEAD + copied(drawn, "iframe code"), "utf-8")
    page.goto(course)
    frame = page.locator("iframe").element_handle().content_frame()
    expect(frame.locator(".ln-figure")).to_have_attribute("data-position", position)
    assert frame.url == link
    expect(frame.locator("figcaption")).to_be_visible()
    back = frame.get_by_role("link").evaluate("link => link.href")
    assert back == f"{chapter}{query}#figure-{name}"
    for width in (1280, 375):
        page.set_viewport_size({"width": width, "height": 800})
        frame.wait_for_function(FITS)
    press(frame, "Full screen")
    page.wait_for_function("document.fullscreenElement?.tagName === 'IFRAME'")
    press(frame, "Close")
    frame.wait_for_function(f"!document.querySelector('dialog') && ({FITS})()")


def test_every_figure_has_its_own_page_and_one_with_a_handle_runs_python(visit, served):
    pages = {
        SITE / "embed" / chapter.relative_to(SITE).with_suffix("") / f"{name}.html"
        for chapter in SITE.glob("book/**/*.html")
        for name in re.findall(r'"ln-figure" id="figure-([^"]+)"', chapter.read_text("utf-8"))
    }
    assert pages == set(SITE.glob("embed/**/*.html"))
    live = next(path for path in sorted(pages) if '"whole": false' in path.read_text("utf-8"))
    address = served(SITE)
    page = visit(f"{address}{live.relative_to(SITE).as_posix()}?theme=dark")
    start = next(drawn_figures(page)).get_attribute("data-position")
    page.locator(".ln-overlay").first.click(position={"x": 40, "y": 40})
    page.wait_for_selector(f'.ln-figure:not([data-position="{start}"])')
    assert page.locator("html").get_attribute("data-theme") == "dark"
    assert page.evaluate(FITS)
    assert not serious_faults(page)


def test_full_screen_and_saving_work_in_jupyterlab(browser, tmp_path):
    code = """from lecnotes.figures import Slider, explore, figure, line
def ramps(slope):
    return figure(line([0, 1], [0, slope], "ramp"), x="x", y="y", note=f"top {slope}")
explore(ramps, "Words.", slope=Slider("Slope", [1, 2, 3], 1))"""
    path = tmp_path / "work.ipynb"
    path.write_bytes(notebooks.dumps(notebooks.tidy(new_notebook(cells=[new_code_cell(code)]))))
    with open_in_lab(browser, path) as lab:
        command_in_lab(lab, "notebook:run-all-cells")
        lab.wait_for_selector(".ln-figure[data-position]")
        lab.get_by_role("button", name="Full screen").click()
        lab.keyboard.press("End")
        expect(lab.locator("dialog .ln-note")).to_have_text("top 3", timeout=30_000)
        assert lab.locator(".xtick text").first.evaluate(SEEN_SIZE) > 17
        assert {"Slope: 3", "ramp", "top 3"} <= {*words_in(saved(lab, "svg"))}
        lab.keyboard.press("Escape")
        expect(lab.locator(".jp-OutputArea").get_by_text("Full screen")).to_be_focused()
