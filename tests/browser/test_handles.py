"""The controls that live on a plot, by mouse, touch and keyboard, against a native Python."""

import numpy as np
import pytest
from playwright.sync_api import expect

from lecnotes import output
from lecnotes.figures import Canvas, Point, Points, Slider, display, explore, figure, points
from lecnotes.figures.grid import Grid
from lecnotes.figures.link import Link

PLACES = [(x, y) for x in range(11) for y in range(0, 101, 10)]


def draw(held, step=0):
    flat = np.vstack([np.empty((0, 2)), *held]) if isinstance(held, list) else np.atleast_2d(held)
    note = f"{len(held)}: {flat[-1].round().tolist() if len(flat) else []}"
    return figure(points([0], [0]), x="x", y="y", xlim=(0, 10), ylim=(0, 100), note=note)


@pytest.fixture
def opened(visit, monkeypatch, tmp_path):
    def open_figure(control, query="", **others):
        shown = []
        monkeypatch.setattr(output, "display", lambda bundle, **_: shown.append(bundle))
        display._once.cache_clear()
        explore(draw, "Words.", held=control, **others)
        script = """<script>[...lecnotes.players.values()][0].compute =
            async (position) => (await ask({ position })).payload</script>"""
        path = tmp_path / "page.html"
        head = '<!doctype html><meta charset="utf-8">'
        path.write_text(head + shown[0]["text/html"] + script, "utf-8")
        page = visit("about:blank", width=500, has_touch=True)
        page.expose_function("ask", Link(Grid(draw, {"held": control} | others), "").answer)
        page.goto(path.as_uri() + query)
        page.wait_for_selector(".ln-overlay")
        return page

    return open_figure


def pixels(page, x, y):
    box = page.locator(".ln-overlay").bounding_box()
    return box["x"] + box["width"] * x / 10, box["y"] + box["height"] * (1 - y / 100)


def drag(page, start, end, by):
    if by == "mouse":
        page.mouse.move(*pixels(page, *start))
        page.mouse.down()
        page.mouse.move(*pixels(page, *end), steps=4)
        page.mouse.up()
        return
    finger = page.context.new_cdp_session(page)
    for kind, share in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)):
        x, y = pixels(page, *np.add(start, share * np.subtract(end, start)))
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def reads(page, text):
    expect(page.locator(".ln-note")).to_have_text(text, timeout=30_000)


def survives_a_reload_and_resets(page, start):
    page.wait_for_url("**draw.held=*")
    left = page.locator(".ln-note").inner_text()
    page.reload()
    reads(page, left)
    page.get_by_role("button", name="Reset").click()
    reads(page, start)
    assert "?" not in page.url


@pytest.mark.parametrize("by", ["mouse", "finger"])
@pytest.mark.parametrize("places", [None, PLACES])
def test_a_point_follows_the_pointer_and_the_keys(opened, places, by):
    page = opened(Point("Cup", (2, 20), places=places))
    drag(page, (2, 20), (7, 60), by)
    reads(page, "2: [7.0, 60.0]")
    page.locator(".ln-knob").press("Shift+ArrowUp")
    reads(page, "2: [7.0, 70.0]")
    page.touchscreen.tap(*pixels(page, 1, 90))
    reads(page, "2: [1.0, 90.0]")
    drag(page, (1, 90), (-0.8, 103), by)
    reads(page, "2: [0.0, 100.0]")
    survives_a_reload_and_resets(page, "2: [2.0, 20.0]")


@pytest.mark.parametrize("by", ["mouse", "finger"])
def test_points_are_added_moved_and_removed_within_their_limits(opened, by):
    page = opened(Points("Case", [(1, 10)], least=1, most=3))
    expect(page.get_by_role("button", name="Remove")).to_be_disabled()
    (page.mouse.click if by == "mouse" else page.touchscreen.tap)(*pixels(page, 8, 30))
    reads(page, "2: [8.0, 30.0]")
    drag(page, (8, 30), (3, 80), by)
    reads(page, "2: [3.0, 80.0]")
    page.get_by_role("button", name="Add").press("Enter")
    page.keyboard.press("Shift+ArrowRight")
    reads(page, "3: [6.0, 50.0]")
    expect(page.get_by_role("button", name="Add")).to_be_disabled()
    page.keyboard.press("Delete")
    reads(page, "2: [3.0, 80.0]")
    survives_a_reload_and_resets(page, "1: [1.0, 10.0]")


@pytest.mark.parametrize("by", ["mouse", "finger"])
def test_a_canvas_takes_strokes_in_place_of_its_example(opened, by):
    page = opened(Canvas("Pad", [[(1, 10), (2, 20)]]))
    drag(page, (2, 20), (8, 90), by)
    reads(page, "1: [8.0, 90.0]")
    page.locator(".ln-canvas").focus()
    for key in ("Space", "Shift+ArrowLeft", "Space"):
        page.keyboard.press(key)
    reads(page, "2: [4.0, 50.0]")
    page.get_by_role("button", name="Undo").click()
    reads(page, "1: [8.0, 90.0]")
    survives_a_reload_and_resets(page, "1: [2.0, 20.0]")
    page.get_by_role("button", name="Clear").click()
    reads(page, "0: []")


def test_a_new_stroke_rewinds_what_was_played(opened):
    page = opened(
        Canvas("Pad"), "?draw.held=1_10&draw.step=4", step=Slider("Step", range(9), play=True)
    )
    expect(page.get_by_role("slider")).to_have_value("4")
    drag(page, (2, 20), (8, 90), "mouse")
    reads(page, "2: [8.0, 90.0]")
    expect(page.get_by_role("slider")).to_have_value("0")


@pytest.mark.parametrize("text", ["1_x", "1", "1_2_3_4_5_6_7_8", "Infinity_0"])
def test_a_damaged_address_shows_the_start(opened, text):
    reads(opened(Points("Case", [(1, 10)], most=3), f"?draw.held={text}"), "1: [1.0, 10.0]")
