"""Each chapter's deck, as a lecturer meets it."""

import json
import re
import shutil
from itertools import groupby

import pytest
from playwright.sync_api import expect

from benchmarks._browser import ROOT, SITE
from lecnotes import notebooks
from tests.browser.labels import english_left
from tests.browser.test_building import build
from tests.browser.test_site import CHAPTERS

SIZES = [{"width": 1024, "height": 768}, {"width": 1920, "height": 1080}]
AVERAGING = "slides/book/combining/averaging.html"

# Goes through a deck with every fragment shown. The window's size is that of a projector.
FAULTS = """async () => {
  const faults = [], frame = () => new Promise(requestAnimationFrame);
  const size = (element) => parseFloat(getComputedStyle(element).fontSize);
  await document.fonts.ready;
  for (const [k, slide] of Reveal.getSlides().entries()) {
    Reveal.slide(k, 0, 99);
    const figure = slide.querySelector(".ln-figure");
    const note = (what) => faults.push(`${k + 1}: ${what}`);
    while (figure && !("position" in figure.dataset)) await frame();
    if (figure) await frame(), await frame();
    for (const box of [slide, ...slide.querySelectorAll(".ln-body, .ln-figure, div.math")]) {
      const across = box.scrollWidth - box.clientWidth;
      const down = box.matches(".math") ? 0 : box.scrollHeight - box.clientHeight;
      if (Math.max(across, down) > 1) note(`${box.className} overflows by ${across} × ${down}`);
    }
    const { right, bottom } = slide.getBoundingClientRect();
    if (right > innerWidth + 1 || bottom > innerHeight + 1) note("is off the screen");
    for (const text of slide.querySelectorAll(".ln-body :is(p, .katex-display)")) {
      if (text.checkVisibility() && size(text) < innerHeight / 38) note("has small type");
    }
    for (const plot of slide.querySelectorAll(".ln-frame")) {
      const { width, height } = plot.getBoundingClientRect();
      if (Math.max(width, height) < innerHeight / 5) note(`has a panel of ${width} × ${height}`);
    }
  }
  return faults;
}"""


def open_deck(visit, address, **options):
    page = visit(address, **options)
    page.wait_for_function("Reveal.isReady()")
    return page


def faults(page, sizes=SIZES):
    found = []
    for size in sizes:
        page.set_viewport_size(size)
        page.wait_for_function("Reveal.getSlidesElement().offsetWidth === innerWidth")
        found += [f"{size['width']}, slide {fault}" for fault in page.evaluate(FAULTS)]
    return found


def number(page):
    return page.evaluate("Reveal.getIndices().h")


def kinds(page):
    return page.evaluate("Reveal.getSlides().map((slide) => slide.dataset.kind)")


def figure_of(page, name):
    figure = page.locator(f"section.present #figure-{name}[data-position]")
    figure.wait_for()
    return figure


def value_of(page, name):
    script = "(id) => lecnotes.players.get(document.getElementById(id)).shown[0]"
    return page.evaluate(script, f"figure-{name}")


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_deck_has_each_part_and_no_slide_overflows(visit, path):
    name = path.relative_to(ROOT).with_suffix(".html")
    page = open_deck(visit, (SITE / "slides" / name).as_uri())
    assert f'/slides/{name.as_posix()}"' in (SITE / name).read_text("utf-8")
    assert (
        page.locator(".ln-below a").first.evaluate("(link) => link.href") == (SITE / name).as_uri()
    )

    order = kinds(page)
    assert order[:2] == ["title", "question"] and order[-1] == "summary"
    assert {"prediction", "equation", "figure"} < set(order)
    assert page.locator(".ln-right").count() == order.count("prediction")
    assert page.locator(".ln-figure input").count()

    cells = notebooks.read(path)["cells"]
    main = [cell for cell in cells if not {"optional", "solution"} & set(notebooks.tags(cell))]
    text = "\n".join(map(notebooks.source, main)).partition("\n## Exercises")[0]
    shown = page.locator(".ln-body [id^=equation-]").evaluate_all("(all) => all.map((e) => e.id)")
    assert shown == [f"equation-{tag}" for tag in re.findall(r"\\tag\{(\d+)\}", text)]
    assert order.count("figure") >= len(re.findall(r"(?m)^(?:explore|show)\(", text)) > 1
    points = text.partition("\n## Summary")[2].count("\n- ")
    assert page.locator("[data-kind=summary] .ln-body li").count() == points
    assert not re.search(r"Solution\.|Warm-up:|Optional:", page.locator(".slides").text_content())

    assert faults(page) == []


def runs_in(deck):
    """The kind of each run of slides with one kind and heading. The switch counts on these."""
    slides = re.findall(r'<section data-kind="(\w+)"><h2>(.*?)</h2>', deck.read_text("utf-8"))
    return [kind for (kind, _), _ in groupby(slides)]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chinese_deck_has_the_same_parts_and_fits_the_smaller_screen(visit, path):
    name = path.relative_to(ROOT).with_suffix("").as_posix()
    english, chinese = (site / "slides" / f"{name}.html" for site in (SITE, SITE / "zh"))
    assert runs_in(chinese) == runs_in(english) != []
    page = open_deck(visit, chinese.as_uri())
    assert faults(page, SIZES[:1]) == []
    assert english_left(page, name) == []


def test_the_vote_comes_before_the_answer(visit):
    page = open_deck(visit, f"{(SITE / AVERAGING).as_uri()}#/2")
    options, why = (page.locator(f"section.present {part}") for part in ("li", ".ln-why:visible"))
    looks = "(all) => new Set(all.map((option) => getComputedStyle(option).borderColor)).size"
    assert (options.count(), why.count(), options.evaluate_all(looks)) == (3, 0, 1)
    page.keyboard.press("PageDown")
    expect(why).to_have_count(3)
    expect(page.locator(".ln-right")).to_contain_text("the wiggles cancel")
    assert (number(page), options.evaluate_all(looks)) == (2, 2)


def test_a_slider_works_and_never_traps_a_clicker(visit):
    name = "average-of-fits"
    page = open_deck(visit, f"{(SITE / AVERAGING).as_uri()}#figure-{name}")
    slider, here = figure_of(page, name).locator("input").first, number(page)
    for onwards, back in (("PageDown", "PageUp"), ("ArrowRight", "ArrowLeft")):
        slider.click(position={"x": 3, "y": 10})
        assert (value_of(page, name), number(page)) == (0, here)
        page.keyboard.press(onwards)
        assert number(page) == here + 1
        page.keyboard.press(back)
        page.keyboard.press("ArrowUp")
        assert (value_of(page, name), number(page)) == (1, here)

    while not slider.evaluate("(input) => input === document.activeElement"):
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert (value_of(page, name), number(page)) == (2, here)
    page.keyboard.press("PageDown")
    assert (value_of(page, name), number(page)) == (2, here + 1)


def test_a_finger_on_a_slider_does_not_turn_the_slide(visit):
    name = "average-of-fits"
    page = open_deck(visit, f"{(SITE / AVERAGING).as_uri()}#figure-{name}", has_touch=True)
    box, here = figure_of(page, name).locator("input").first.bounding_box(), number(page)
    screen = page.context.new_cdp_session(page)

    def swipe(y):
        for kind, share in (("Start", 0.95), ("Move", 0.7), ("Move", 0.3), ("Move", 0), ("End", 0)):
            finger = [] if kind == "End" else [{"x": box["x"] + share * box["width"], "y": y}]
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": finger})

    swipe(box["y"] + box["height"] / 2)
    assert (value_of(page, name), number(page)) == (0, here)
    swipe(40)
    page.wait_for_function(f"Reveal.getIndices().h === {here + 1}")


def test_a_dragged_point_follows_the_pointer_and_python_redraws(visit, served):
    page = open_deck(visit, f"{served(SITE.parent)}{SITE.name}/{AVERAGING}")
    page.evaluate("""() => Reveal.slide(Reveal.getSlides().findIndex(
        (slide) => slide.querySelector(".ln-control[data-kind=points]")))""")
    figure, here = page.locator("section.present .ln-figure"), number(page)
    knob, note = figure.locator(".ln-knob").nth(4), figure.locator(".ln-note")

    def centre():
        box = knob.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    for size, lift in zip(SIZES, (-70, 130), strict=True):
        page.set_viewport_size(size)
        page.wait_for_function("Reveal.getSlidesElement().offsetWidth === innerWidth")
        knob.hover()
        (x, y), before = centre(), note.text_content()
        page.mouse.down()
        page.mouse.move(x + 50, y + lift, steps=3)
        page.mouse.up()
        expect(note).not_to_have_text(before, timeout=90_000)
        assert centre() == pytest.approx((x + 50, y + lift), abs=3)
        assert number(page) == here
    page.keyboard.press("ArrowRight")
    assert number(page) == here + 1


def test_the_speaker_has_notes_from_disk(visit):
    page = open_deck(visit, f"{(SITE / AVERAGING).as_uri()}#equation-1", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 29)")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    notes = opened.value.locator(".speaker-controls-notes .value")
    expect(notes).to_contain_text("half of all training sets", timeout=30_000)
    expect(page.locator("section.present #equation-1")).to_be_visible()
    assert notes.locator("math").count() and not notes.locator(".katex-html").count()


def test_a_chapter_loads_nothing_of_its_deck():
    chapter = (SITE / AVERAGING.removeprefix("slides/")).read_text("utf-8")
    assert not re.search(r"(reveal|deck)\.(js|css)", chapter)
    assert ".reveal" not in (SITE / "_static/lecnotes/site.css").read_text("utf-8")


def cell(text, slide="-", kind="markdown", tags=()):
    metadata = {"tags": list(tags), "slideshow": {"slide_type": slide}}
    return {"cell_type": kind, "metadata": metadata, "source": text}


LONG = "A sentence that goes on for quite some time, to fill the line."
OWN = [
    cell("# Rates <& $\\eta$>\n\n学习率是什么。Is $x = 1$? It is, by a spoiler."),
    cell("Let it be so. The rule is\n\n$$ a = b $$\n\nwhere $b$ is a bandicoot. An aside."),
    cell("$$ c = d $$\n\nA numbat.", "skip"),
    cell("$$ e = f $$\n\nA bilby.", "notes"),
    cell("## More\n\nA quokka, and [home](../index.md).", "slide"),
    cell("A wombat.", "fragment"),
    cell("![A dot](dot.svg)"),
    cell(" ".join([LONG] * 30) + "\n\n" + f"1. {LONG}\n" * 20, "slide"),
    cell("| Name | Size |\n|--|--|\n" + "| a | 1 |\n" * 25, "subslide"),
    cell("x = 1\n" * 40 + "print('a' + 'platypus')", "slide", "code"),
    cell("print('an' + 'echidna') # a secret", "slide", "code", ["hide-input"]),
    cell("### Optional: more\n\n$$ g = h $$\n\nA dingo.", tags=["optional"]),
    cell("A kookaburra.", "slide", tags=["optional"]),
    cell("## Summary\n\n" + f"- {'权重衰减是一种正则化方法。' * 5}\n" * 8),
    cell("## Exercises\n\n$$ i = j $$\n\nA galah."),
    cell("**Solution.** A cassowary.", "slide", tags=["solution"]),
]


def test_a_teachers_chapter_has_a_deck_until_it_is_removed(visit, tmp_path):
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / "index.md").write_text("# Home")
    folder = tmp_path / "week 1"
    folder.mkdir()
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="2000"><circle r="9"/></svg>'
    (folder / "dot.svg").write_text(svg)
    cells = [each | {"id": f"c{k}"} for k, each in enumerate(OWN)]
    notebook = notebooks.tidy({"cells": cells, "nbformat": 4, "nbformat_minor": 5})
    (folder / "学习.ipynb").write_text(json.dumps(notebook))
    (tmp_path / "other.md").write_text("# Other")
    toc = "format: jb-book\nroot: index\nchapters:\n- file: other\n"
    (tmp_path / "_toc.yml").write_text(f"{toc}- file: week 1/学习\n", "utf-8")
    done = build(tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr

    site = tmp_path / "_build/html"
    page = visit((site / "week 1/学习.html").as_uri())
    page.locator(".ln-launch a[href*=slides]").click()
    page.wait_for_function("window.Reveal?.isReady()")
    shown, said = ("".join(page.locator(s).all_text_contents()) for s in (".ln-body", ".notes"))
    for word in ("学习率", "bandicoot", "quokka", "aplatypus", "anechidna", "kookaburra"):
        assert word in shown
    for word in ("spoiler", "An aside", "bilby"):
        assert word in said and word not in shown
    assert not re.search("numbat|secret|dingo|galah|cassowary", shown + said)
    assert kinds(page).count("equation") == 1
    assert shown.count(LONG) == 50 and page.locator(".ln-body tbody tr").count() == 25
    starts = page.locator(".ln-body ol").evaluate_all("(all) => all.map((list) => list.start)")
    assert starts == sorted(set(starts)) and len(starts) > 1
    expect(page.locator("section:has-text('quokka') .fragment")).to_have_text("A wombat.")
    assert page.locator(".ln-body img").evaluate("(image) => image.naturalWidth") == 900
    assert page.locator(".ln-body a").evaluate("(a) => a.href") == (site / "index.html").as_uri()
    assert faults(page) == []
    page.locator(".ln-below a").click()
    expect(page.locator("h1")).to_contain_text("Rates <& ")

    (tmp_path / "_toc.yml").write_text(toc)
    assert build(tmp_path).returncode == 0
    assert not list(site.glob("slides/**/*.html"))
