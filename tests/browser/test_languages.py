"""The Chinese site, and the switch between it and the English."""

import json
import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from benchmarks._browser import SITE
from benchmarks._sliders import drawn_figures
from lecnotes import language, output
from lecnotes.figures import Choice, display, explore, figure, line
from lecnotes.reference.words import Words
from lecnotes.sources import PACKAGE
from lecnotes.translating import script_words
from tests.browser import labels
from tests.browser.accessibility import serious_faults
from tests.browser.code_checks import check_code
from tests.browser.formulas import SETTLED, formula_faults
from tests.browser.labels import HAN, clipped_labels, english_left, is_translated
from tests.browser.old_links import broken_links
from tests.browser.phone import phone_faults, resize
from tests.browser.test_pages import PAGES, RAW_MATHS
from tests.browser.test_search import FIND, RESULTS
from tests.chinese import zh

CHINESE = SITE / "zh"
NAME = "book/combining/averaging"
CHAPTER, MAP = f"{NAME}.html", "book/reference/map.html"
WRONG = "def best_weights(variances):\n    return 1 / variances"
RIGHT = f"{WRONG} / (1 / variances).sum()"
POINTS = "figure:has(.ln-control[data-kind=points])"
POSITIONS = "[...lecnotes.players.values()].map((player) => player.position)"
LOOK_AT = """(block) => { const { top, height } = block.getBoundingClientRect();
    scrollBy(0, top + height / 2 - 0.35 * innerHeight); }"""
MIDDLE = "(block) => { const box = block.getBoundingClientRect(); return box.y + box.height / 2; }"


def switch(page):
    """Follow the link to the other language, without the scrolling that Playwright would do."""
    before = page.locator("html").get_attribute("lang")
    with page.expect_navigation(url=lambda url: ("/zh/" in url) == (before == "en")):
        page.locator("a.ln-language").dispatch_event("click")
    page.evaluate(SETTLED)


def drag(page, knob):
    knob.hover()
    box = knob.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 60, box["y"] - 30, steps=3)
    page.mouse.up()


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def test_every_call_in_a_script_gives_a_message():
    scripts = [*PACKAGE.glob("figures/player/*.js"), *PACKAGE.glob("site/scripts/*.js")]
    calls = re.findall(r"\btr\(", "".join(path.read_text("utf-8") for path in scripts))
    assert len(list(script_words.messages())) == len(calls) > 100


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_in_chinese_and_fits_a_phone(visit, name):
    """What a language can change, of all that test_pages.py checks."""
    page = visit((CHINESE / f"{name}.html").as_uri(), width=375)
    assert not page.evaluate(RAW_MATHS)
    assert not page.locator(".output.stderr, .output.traceback").count()
    list(drawn_figures(page))
    faults = {
        "English": english_left(page, name),
        "clipped": clipped_labels(page),
        "figures": phone_faults(page),
        "formulas": formula_faults(page),
        "links": broken_links(page, name),
    }
    assert not any(faults.values()), faults
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    check_code(page)


def test_only_english_that_awaits_a_translator_is_excused(visit, monkeypatch):
    monkeypatch.setattr(labels, "waiting", lambda: {"Feed %1 wombats. They dig `burrows` daily."})
    page = visit("about:blank")
    page.set_content(
        "<button>Feed 3 wombats. They dig daily.</button><button>Feed wombats</button>"
        '<p class="ln-untranslated" lang="en">They dig daily.</p>'
        '<p class="ln-untranslated" lang="en">Quokkas dig daily.</p>'
    )
    assert english_left(page, "no page") == ["Feed wombats", "Quokkas dig daily."]


@pytest.mark.parametrize("site", [SITE, CHINESE], ids=["en", "zh"])
def test_the_switch_fits_the_smallest_header(visit, site):
    page = visit((site / CHAPTER).as_uri(), width=320)
    for part in (".ln-menu > summary", ".ln-language", ".ln-search", ".ln-mode"):
        expect(page.locator(f".ln-header {part}")).to_be_in_viewport(ratio=1)
    page.locator(".ln-language").click(trial=True)
    assert page.locator(".ln-brand").bounding_box()["width"] > 100
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


@pytest.mark.parametrize("width", [375, 1280])
def test_the_switch_keeps_the_place_and_the_open_folds(visit, width):
    page = visit((SITE / CHAPTER).as_uri(), width=width)
    switch(page)
    assert (page.url, page.evaluate("scrollY")) == ((CHINESE / CHAPTER).as_uri(), 0)
    page.locator(".ln-solution > summary").nth(1).click()
    for blocks, k in (
        (".ln-solution[open] > p", 0),
        ("article figure", 2),
        ("section section > p", 7),
    ):
        block = page.locator(blocks).nth(k)
        block.evaluate(LOOK_AT)
        before = block.evaluate(MIDDLE)
        switch(page)
        assert block.evaluate(MIDDLE) == pytest.approx(before, abs=30), blocks
        assert "ln-place" not in page.url


def test_the_switch_keeps_figures_and_answers_from_disk(visit):
    page = visit((SITE / CHAPTER).as_uri())
    list(drawn_figures(page))
    start = page.evaluate(POSITIONS)
    page.get_by_role("slider").first.press("End")
    drag(page, page.locator(f"{POINTS} .ln-knob").first)
    moved = page.evaluate(POSITIONS)
    assert moved != start
    prediction = page.locator(".ln-predict").first
    prediction.locator("input:not([data-right])").first.check()
    prediction.locator("button").click()
    page.locator("#exercise-best_weights textarea").fill(WRONG)

    switch(page)
    assert page.evaluate(POSITIONS) == moved
    expect(prediction.locator(".ln-verdict")).to_contain_text(zh("scripts", "Not quite. %1", ""))
    expect(page.locator("#exercise-best_weights textarea")).to_have_value(WRONG)
    page.locator("#exercise-best_weights textarea").fill(RIGHT)
    root = SITE.as_uri().removeprefix("file://")
    keys = {f"lecnotes:1:{root}/:{NAME}#{question}" for question in ("predict-1", "best_weights")}
    assert set(page.evaluate("Object.keys(localStorage)")) == keys
    assert not serious_faults(page)

    switch(page)
    assert page.evaluate(POSITIONS) == moved
    expect(page.locator("#exercise-best_weights textarea")).to_have_value(RIGHT)


def test_the_switch_keeps_the_slide(visit):
    page = visit(f"{(SITE / 'slides' / CHAPTER).as_uri()}#/2")
    page.wait_for_function("Reveal.isReady()")
    page.keyboard.press("PageDown")
    switch(page)
    expect(page.locator("section.present .ln-why").first).to_be_visible()
    assert is_translated(page.locator("section.present .ln-why").first, NAME)
    shown = page.locator("section.present #figure-average-of-fits")
    page.evaluate("location.hash = 'figure-average-of-fits'")
    expect(shown).to_have_attribute("data-position", re.compile(r"\d"), timeout=60_000)
    page.keyboard.press("ArrowUp")
    position = shown.get_attribute("data-position")
    switch(page)
    expect(shown).to_have_attribute("data-position", position, timeout=60_000)


def test_a_reader_works_in_chinese_and_takes_the_work_along(visit, served):
    address = f"{served(SITE.parent)}{SITE.name}/"
    page = visit(f"{address}zh/{CHAPTER}")
    exercise = page.locator("#exercise-best_weights")
    verdict = exercise.locator(".ln-verdict")
    exercise.scroll_into_view_if_needed()

    def check(source, mark):
        exercise.locator(".pce-textarea").fill(source)
        exercise.get_by_role("button", name=zh("scripts", "Check")).click()
        expect(verdict).to_have_attribute("data-verdict", mark, timeout=90_000)
        assert is_translated(verdict.locator("div").first, NAME)

    check(WRONG, "failed")
    assert is_translated(verdict.locator("div").last, NAME)
    check("def best_weights(variances):\n    pass\n    return y", "failed")
    expect(exercise.locator(".ln-blamed")).to_have_text("return y")
    check(RIGHT, "passed")
    exercise.get_by_role("button", name=zh("scripts", "Hint")).click()
    hints = re.escape(zh("scripts", "Hint %1 of %2: %3", 1, "N", "")).replace("N", r"\d")
    expect(exercise.locator(".ln-hints")).to_contain_text(re.compile(rf"{hints}\S"))
    assert is_translated(exercise.locator(".ln-hints"), NAME)

    page.locator(POINTS).first.scroll_into_view_if_needed()
    knob, note = (page.locator(f"{POINTS} {part}").first for part in (".ln-knob", ".ln-note"))
    knob.wait_for()
    before = note.text_content()
    drag(page, knob)
    expect(note).not_to_have_text(before, timeout=90_000)
    assert is_translated(note, NAME)
    assert not english_left(page, NAME)

    button = exercise.get_by_text(zh("scripts", "Download in the notebook"))
    notebook = json.loads(saved(page, button).read_bytes())
    cells = ["".join(cell["source"]) for cell in notebook["cells"]]
    assert any(text.startswith(RIGHT) for text in cells)
    assert any(f"## {Words('zh').heading(NAME, 'Summary')}" in text for text in cells)

    page.goto(f"{address}zh/{MAP}")
    expect(page.locator(".ln-map a:has(.ln-solved)")).to_have_attribute("href", re.compile("/aver"))
    work = saved(page, page.get_by_role("button", name=zh("scripts", "Export my work")))
    imported = "Imported your work on 1 question."
    for folder, report in (("", imported), ("zh/", zh("scripts", imported))):
        other = visit(f"{address}{folder}{MAP}")
        other.locator("#my-work input").set_input_files(work)
        expect(other.locator("#my-work .ln-verdict")).to_contain_text(report)
        expect(other.locator(".ln-map .ln-solved")).to_have_count(1)


def test_each_figure_of_a_notebook_has_its_own_language(visit, monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr(output, "display", lambda bundle, **_: shown.append(bundle["text/html"]))
    display._once.cache_clear()

    def draw(kind):
        return figure(line([0, 1], [0, len(kind)]))

    for spoken in ("zh", "en"):
        language.speak(spoken, NAME)
        explore(draw, "one net", kind=Choice("one net", ["one net", "true curve"]))
    (tmp_path / "page.html").write_text(f'<meta charset="utf-8">{"".join(shown)}', "utf-8")
    page = visit((tmp_path / "page.html").as_uri())
    list(drawn_figures(page))
    page.get_by_role("radio", name=zh(NAME, "true curve")).first.click()
    page.wait_for_url("**/*?draw.kind=true+curve#*")
    page.get_by_role("button", name=zh("scripts", "Full screen")).first.click()
    page.get_by_role("button", name=zh("scripts", "Close")).click()
    page.get_by_role("button", name="Full screen").last.click()
    expect(page.get_by_role("button", name="Close")).to_be_visible()


def test_a_saved_picture_breaks_chinese_lines_properly(visit):
    page = visit((CHINESE / "embed" / NAME / "average-of-fits.html").as_uri())
    next(drawn_figures(page))
    assert not english_left(page, NAME)
    words = "一，（二三）“四”。softmax五、" * 30
    page.evaluate(
        "(words) => { [...lecnotes.players.values()][0].controls[0].words = () => words; }", words
    )
    button = page.get_by_role("button", name=zh("scripts", "Save %1", "SVG"))
    sheet = ElementTree.parse(saved(page, button)).getroot()
    lines = [text.text for text in sheet.findall("{*}g/{*}text")]
    assert len(lines) > 4 and "".join(lines).startswith(words)
    assert not [line for line in lines if line[0] in "，）”。、" or line[-1] in "（“"]
    assert sum(line.count("softmax") for line in lines) == 30


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("方差", "方差"),
        ("差", "差"),
        ("ensemble成员", "ensembles?|成员"),
        ("ensemble", "ensembles?"),
    ],
)
def test_a_search_shows_the_words_and_lands_on_them(visit, query, marked):
    page = visit(f"{(CHINESE / 'search.html').as_uri()}?q={query}", width=375)
    result = page.locator(RESULTS).first
    result.wait_for()
    expect(page.locator(".ln-search-page [role=status]")).to_contain_text(
        zh("scripts", "%1 results", "").strip()
    )
    assert not english_left(page, "site")
    marks = page.locator(f"{RESULTS} mark").all_text_contents()
    assert marks and all(re.fullmatch(f"({marked})+", mark.lower()) for mark in marks)
    assert is_translated(result.locator("span"), "site")
    page.locator(f"{RESULTS}:has(b mark)").or_(page.locator(RESULTS).nth(1)).first.click()
    expect(page.locator(".ln-found mark").first).to_be_in_viewport(timeout=60_000)
    assert page.url.startswith(f"{CHINESE.as_uri()}/")


def test_what_a_chinese_search_finds(visit):
    page = visit(f"{(CHINESE / 'search.html').as_uri()}?q=集成")
    page.locator(RESULTS).first.wait_for()
    for query in ("集成", "ensemble"):
        assert "term-ensemble" in [result["id"] for result in page.evaluate(FIND, query)[:3]]
    assert page.evaluate(FIND, "方差模型平均")  # words that are nowhere side by side
    assert not page.evaluate(FIND, "饕餮")
    excerpts = [result["excerpt"] for result in page.evaluate(FIND, "平均")]
    assert 40 < max(len(HAN.findall(text)) for text in excerpts) < 130


def test_enter_in_an_input_method_only_ends_the_word(visit):
    page = visit((CHINESE / "book/reference/notation.html").as_uri())
    resize(page, {"width": 375, "height": 667})
    page.keyboard.press("Control+k")
    keys, here = page.context.new_cdp_session(page), page.url
    keys.send(
        "Input.imeSetComposition", {"text": "fangcha", "selectionStart": 7, "selectionEnd": 7}
    )
    page.wait_for_function("window.lecnotesFinder?.then(() => true)")
    expect(page.locator(".ln-results")).not_to_contain_text(
        zh("scripts", "Nothing was found for “%1”.", "fangcha")
    )
    keys.send("Input.insertText", {"text": "方差"})
    # As Safari sends it, after the composition has ended.
    enter = {"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 229}
    keys.send("Input.dispatchKeyEvent", enter)
    expect(page.locator(f"{RESULTS} mark").first).to_have_text("方差", timeout=60_000)
    assert page.url == here
    page.keyboard.press("Enter")
    page.wait_for_url("**/zh/search.html?q=*")
