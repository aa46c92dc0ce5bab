"""Every page of the built site, opened from disk with no network."""

import pytest

from benchmarks._browser import ROOT, SITE
from benchmarks._sliders import drawn_figures, is_precomputed, move, position_of, sizes_of
from tests.browser.accessibility import serious_faults
from tests.browser.code_checks import check_code
from tests.browser.formulas import formula_faults
from tests.browser.old_links import broken_links
from tests.browser.outputs import notes_of
from tests.browser.phone import phone_faults
from tests.browser.redrawing import check_same_as_a_fresh_draw

PAGES = sorted(
    path.relative_to(ROOT).with_suffix("").as_posix()
    for pattern in ("book/*.ipynb", "book/[!.]*/*.ipynb", "book/*/*.md")
    for path in ROOT.glob(pattern)
)
PICTURE = """figure => [...figure.querySelectorAll(".ln-plot")].map(plot =>
    [...plot.querySelectorAll("path, image, text")].map(mark =>
        ["d", "transform", "style", "href"].map(name => mark.getAttribute(name)) + mark.textContent
    )).join()"""
DRAWN = """(figure, panels) => [...figure.querySelectorAll(".ln-plot")].map((plot, p) =>
    plot.data.map((trace, i) => Object.entries(panels[p][i]).map(([key, { values }]) => {
        const flat = [...trace[key]].flatMap(row => row?.length ? [...row] : [row]);
        const limits = key === "z" && "zmin" in trace ? [trace.zmin, trace.zmax] : null;
        const picked = Object.fromEntries(Object.keys(values).map(k => [k, flat[k]]));
        return [flat.length, picked, limits];
    })))"""
TAB_STOPS = """[...document.querySelectorAll("article :is(pre, table)")].every(
    box => !box.checkVisibility() || box.scrollWidth > box.clientWidth === (box.tabIndex === 0))"""
RAW_MATHS = """() => {
    const article = document.querySelector("article").cloneNode(true);
    article.querySelectorAll("pre, code, script, .math").forEach(node => node.remove());
    return article.textContent.match(/.{0,30}(\\$|\\\\[a-z([]).{0,30}/g) ?? [];
}"""


def python_samples(page_name):
    """What each figure's function returned at a few positions, kept when the chapter ran."""
    return [note["samples"] for note in notes_of(page_name) if "samples" in note]


def check_against_python(figure, sample):
    move(figure, sample["position"])
    drawn = figure.evaluate(DRAWN, sample["panels"])
    for panel, expected_panel in zip(drawn, sample["panels"], strict=True):
        for trace, expected_trace in zip(panel, expected_panel, strict=True):
            for (length, values, limits), wanted in zip(
                trace, expected_trace.values(), strict=True
            ):
                low, high = limits or (-1e30, 1e30)
                expected = {k: min(max(value, low), high) for k, value in wanted["values"].items()}
                values = {k: min(max(value, low), high) for k, value in values.items()}
                shade = (high - low) / 128 if limits else 1e-30
                assert length == wanted["length"]
                assert values == pytest.approx(expected, rel=1e-3, abs=shade)


def check_every_control_matters(figure):
    start, picture = position_of(figure), figure.evaluate(PICTURE)
    for k, size in enumerate(sizes_of(figure)):
        farthest = 0 if start[k] > size / 2 - 0.5 else size - 1
        move(figure, [*start[:k], farthest, *start[k + 1 :]])
        assert figure.evaluate(PICTURE) != picture, (figure.get_attribute("id"), k)


@pytest.mark.parametrize("name", PAGES)
def test_page(visit, name):
    page = visit((SITE / f"{name}.html").as_uri())
    assert not formula_faults(page)
    assert not page.evaluate(RAW_MATHS)
    assert not page.locator(".output.stderr, .output.traceback").count()

    for figure, samples in zip(drawn_figures(page), python_samples(name), strict=True):
        assert figure.evaluate(PICTURE)
        if is_precomputed(figure):  # test_hands_on.py moves the others
            check_every_control_matters(figure)
            check_same_as_a_fresh_draw(figure)
        for sample in samples:
            check_against_python(figure, sample)
    assert not serious_faults(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    check_code(page)

    page.add_style_tag(content="* { transition: none !important; }")  # no half-changed colours
    assert not broken_links(page, name)
    assert not phone_faults(page)  # which leaves the window at a phone's size
    page.emulate_media(color_scheme="dark")
    page.wait_for_selector("html[data-theme=dark]")
    page.wait_for_function(TAB_STOPS)  # the theme sets these a moment after a resize
    assert not serious_faults(page)
    assert not formula_faults(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    check_code(page)
    page.locator(".ln-menu > summary").press("Enter")
    page.locator(".ln-book").get_by_role("link", name="Glossary").click(trial=True)


def test_the_audit_finds_one_faint_text_among_its_like(visit):
    page = visit("about:blank")
    styles = ["", "", "color: #ccc", "background: #222", "opacity: 0.2", ""]
    texts = "".join(f'<div style="{style}"><p>Text {k}</p></div>' for k, style in enumerate(styles))
    page.set_content(f'<!doctype html><html lang="en"><title>A page</title>{texts}<img src="">')
    faults = dict(serious_faults(page))
    assert faults.keys() == {"color-contrast", "image-alt"}
    assert faults["color-contrast"] == [f"<p>Text {k}</p>" for k in (2, 3, 4)]
