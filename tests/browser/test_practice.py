"""Exercises, predictions, stored work and figures' code, in a small book of their own."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks._browser import ROOT, serve
from lecnotes import notebooks

OPENING = """# Sums

**Before you start.** Nothing.

> **Predict.** What is twice $x$?
>
> - $x^2$ <!-- no: That is its <b square & "more". -->
> - The sum $x + x$ <!-- yes: Twice means two
>   of them. -->

Then:

> **Predict.** Is this left alone?
"""
SET_UP = """import numpy as np
from lecnotes.figures import Point, explore, figure, points
from lecnotes.teaching import Checker

check_double = Checker(
    [(np.arange(3.0),)], [[0, 2, 4]], hint=["Add.", "Add <x> to x."], mistakes={"No.": np.square}
)
stays_home = Checker([(lambda: 1,)], [1], hint="", mistakes={"No.": lambda f: 2})"""
STUB = 'def double(x):\n    """Twice x."""\n    raise NotImplementedError\n'
FIGURES = """def free(at):
    return figure(points([at[0]], [2 * at[1]]), x="x", y="y", xlim=(-1, 1), ylim=(-1, 1))


def snapped(at):
    return free(at)


explore(free, "Drag it.", at=Point("Point", (0, 0.25)))
explore(snapped, "Drag it.", at=Point("Point", (0, 0), places=[(0, 0), (0, 0.25)]))"""
CELLS = [
    ("markdown", OPENING, []),
    ("code", SET_UP, []),
    ("code", FIGURES, []),
    ("code", f"{STUB}\n\ncheck_double(double)", ["exercise"]),
    ("code", "def call(f):\n    raise NotImplementedError\n\n\nstays_home(call)", ["exercise"]),
]
RIGHT = "def double(x):\n    return 2 * x\n"
CHAPTER, MAP = "book/part/sums.html", "book/reference/map.html"
ID = "book/part/sums#double"
PYTHON = re.compile(r"pyodide|\.zip|capsules|worker\.js")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("practice")
    cells = [
        notebooks.new_cell(kind, text, f"c{n}") | {"metadata": {"tags": tags}}
        for n, (kind, text, tags) in enumerate(CELLS)
    ]
    notebook = {"cells": cells, "metadata": notebooks.METADATA, "nbformat": 4, "nbformat_minor": 5}
    chapters = [{"file": "book/part/sums"}, {"file": "book/reference/map"}]
    texts = {
        "_config.yml": (ROOT / "_config.yml").read_text(encoding="utf-8"),
        "_toc.yml": json.dumps({"format": "jb-book", "root": "index", "chapters": chapters}),
        "index.md": "# Welcome\n",
        "book/reference/map.md": "# Map\n\n<!-- generated: chapter_map -->\n",
        "book/part/sums.ipynb": json.dumps(notebook),
    }
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", "-q", root]
    subprocess.run(command, check=True)
    return root / "_build" / "html"


@pytest.fixture(scope="module")
def site(built):
    """The book is served twice, as two books on one origin would be."""
    (built.parent / "other").symlink_to(built)
    with serve(built.parent) as address:
        yield f"{address}html/"


def editor(page, within=".ln-task"):
    page.locator(f"{within} .ln-editor").scroll_into_view_if_needed()
    box = page.locator(f"{within} .pce-textarea")
    box.wait_for()
    return box


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def check(page, source):
    editor(page).fill(source)
    page.keyboard.press("Control+Enter")
    verdict = page.locator(".ln-task .ln-verdict")
    expect(verdict).not_to_be_empty()
    return verdict.inner_text()


def stored(page):
    return page.evaluate("({...localStorage})")


def file_of(entries, **fields):
    content = {"format": "lecnotes-answers", "version": 1, "entries": entries} | fields
    return json.dumps(content, indent=1).encode()


def imported(page, content):
    report = page.locator("#my-work .ln-verdict")
    report.evaluate("box => box.replaceChildren()")
    file = {"name": "work.json", "mimeType": "application/json", "buffer": content}
    page.locator("#my-work input").set_input_files(file)
    expect(report).not_to_be_empty()
    return report.inner_text()


def expect_height(figure, y):
    plot = figure.locator(".ln-plot").element_handle()
    figure.page.wait_for_function("([plot, y]) => plot.data?.[0].y[0] === y", arg=[plot, y])
    expect(figure.locator(".ln-plot")).to_be_visible()


def test_reading_fetches_no_python(visit, site):
    page, fetched = visit(site), []
    page.context.on("request", lambda request: fetched.append(request.url))
    page.goto(site + CHAPTER)
    free, snapped = page.locator("#figure-free"), page.locator("#figure-snapped")
    free.scroll_into_view_if_needed()
    expect_height(free, 0.5)
    snapped.locator(".ln-knob").press("ArrowUp")
    expect_height(snapped, 0.5)
    editor(page)
    assert any("editor/index.js" in url for url in fetched)
    assert not list(filter(PYTHON.search, fetched))
    assert not page.workers


def test_verdicts_errors_prints_and_stopping(visit, site):
    page = visit(site + CHAPTER)
    expect(editor(page)).to_have_value(STUB)
    assert "Not solved yet" in check(page, STUB)
    assert check(page, "def double(x):\n    return x * x").endswith("No.")
    assert "Line 2: return 2 *" in check(page, "def double(x):\n    return 2 *")
    assert "Line 3, in double: return y" in check(page, "def double(x):\n    pass\n    return y")
    expect(page.locator(".ln-blamed")).to_have_text("return y")
    assert "function called double" in check(page, "")
    assert "<img src=x>" in check(page, "raise ValueError('<img src=x>' * 9999)")
    assert len(page.locator(".ln-task .ln-verdict").inner_text()) < 2100
    check(page, f"for _ in range(9999): print('<i>$x$</i>')\n{RIGHT}")
    printed = page.locator(".ln-task .ln-printed").inner_text()
    assert printed.startswith("<i>$x$</i>\n")
    assert printed.endswith("(the rest is left out)")
    assert "MemoryError" in check(page, "a = [0] * (2**31 - 1)")

    editor(page).fill("while True: pass")
    press(page, "Check")
    expect(page.locator(".ln-task .ln-activity")).to_contain_text("Running")
    press(page, "Stop")
    expect(page.locator(".ln-task .ln-verdict")).to_have_text("Stopped.")
    expect(editor(page)).to_have_value("while True: pass")
    assert "Correct" in check(page, RIGHT)
    page.goto(site + MAP)
    expect(page.locator(".ln-tick")).to_have_text("✓")
    expect(page.locator("#my-work")).to_contain_text("solved: 1 of 1")


def test_the_keyboard_indents_and_is_not_trapped(visit, site):
    page = visit(site + CHAPTER, width=375)
    box = editor(page)
    box.fill("")
    page.keyboard.type("if a:\nb\n")
    page.keyboard.press("Tab")
    page.keyboard.type("'c' / d")
    expect(box).to_have_value("if a:\n    b\n        'c' / d")
    press(page, "Outdent")
    press(page, "Outdent")
    press(page, "Indent")
    expect(box).to_have_value("if a:\n    b\n    'c' / d")
    page.keyboard.press("Control+z")
    assert box.input_value() != "if a:\n    b\n    'c' / d"
    assert json.loads(stored(page)[f"lecnotes:1:/html/:{ID}"])["source"] == box.input_value()
    page.keyboard.press("Control+k")
    expect(box).to_be_focused()
    for key in ("Tab", "Shift+Tab"):
        box.click()
        page.keyboard.press("Escape")
        page.keyboard.press(key)
        expect(box).not_to_be_focused()
    expect(box).to_have_css("font-size", "16px")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_hints_and_starting_again_survive_a_reload(visit, site):
    page = visit(site + CHAPTER)
    editor(page).fill(RIGHT)
    press(page, "Hint")
    expect(page.locator(".ln-hints div")).to_have_text(["Hint 1 of 2: Add."])
    press(page, "Hint")
    page.get_by_role("button", name="Start again").dblclick()
    page.reload()
    expect(page.locator(".ln-hints div").last).to_have_text("Hint 2 of 2: Add <x> to x.")
    expect(editor(page)).to_have_value(STUB)
    editor(page).fill("second")
    press(page, "Swap with the answer set aside")
    expect(editor(page)).to_have_value(RIGHT)
    press(page, "Swap with the answer set aside")
    expect(editor(page)).to_have_value("second")


def test_tabs_share_an_answer_and_books_do_not(visit, site, built):
    first = visit(site + CHAPTER)
    second, bare = first.context.new_page(), site + CHAPTER.removesuffix(".html")
    second.route(bare, lambda route: route.fulfill(path=built / CHAPTER))
    second.goto(bare)
    editor(first).fill("older")
    expect(editor(second)).to_have_value("older")
    editor(second).fill("newer")
    expect(editor(first)).to_have_value("newer")
    press(first, "Hint")
    second.reload()
    expect(editor(second)).to_have_value("newer")
    first.goto(site.replace("/html/", "/other/") + CHAPTER)
    expect(editor(first)).to_have_value(STUB)


def test_the_notebook_holds_the_answer(visit, site, built):
    page = visit(site + CHAPTER)
    editor(page).fill(f"# é $& \\n\n{RIGHT}")
    with page.expect_download() as download:
        press(page, "Download in the notebook")
    assert download.value.suggested_filename == "sums.ipynb"
    paths = download.value.path(), built / "_sources/book/part/sums.ipynb"
    mine, plain = (list(map(notebooks.source, notebooks.read(Path(p))["cells"])) for p in paths)
    assert mine == [text.replace(STUB, f"# é $& \\n\n{RIGHT}") for text in plain] != plain


def test_importing_merges_and_loses_nothing(visit, site):
    home, away = visit(site + CHAPTER), visit(site + CHAPTER)
    editor(home).fill("at home")
    home.get_by_role("radio").first.check()
    press(home, "Commit to this answer")
    home.goto(site + MAP)
    with home.expect_download() as download:
        press(home, "Export my work")
    content = Path(download.value.path()).read_bytes()
    editor(away).fill("away")
    away.goto(site + MAP)
    assert "your double is kept" in imported(away, content)
    once = stored(away)
    assert "on 2 questions" in imported(away, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    assert stored(away) == once
    away.goto(site + CHAPTER)
    expect(away.get_by_role("radio").first).to_be_checked()
    expect(editor(away)).to_have_value("away")
    press(away, "Swap with the answer set aside")
    expect(editor(away)).to_have_value("at home")


def test_a_bad_file_changes_nothing(visit, site):
    page, good = visit(site + MAP), {"book/part/sums#predict-1": {"choice": "a"}}
    before = stored(page)
    for content, reason in [
        (b"", "cannot be read"),
        (file_of(good)[:-9], "cannot be read"),
        (b"null", "not made by"),
        (b'{"cells": []}', "not made by"),
        (b" " * 10_000_001, "too large"),
        (file_of(good, version=2), "newer edition"),
        (file_of([]), "damaged"),
        (file_of(good | {ID: {"source": 3}}), f"in the entry “{ID}”"),
        (file_of({"constructor#f": {"source": ""}}), "another book"),
        (file_of({}), "no work"),
        (file_of(good | {ID: {"source": "x" * 6_000_000}}), "no room"),
    ]:
        report = imported(page, content)
        assert reason in report
        assert "nothing has changed" in report
        assert stored(page) == before


def test_full_or_forbidden_storage_is_reported(visit, site):
    page = visit(site + CHAPTER)
    page.evaluate("""() => {
      for (let n = 1 << 23, i = 0; n; i++) {
        try { localStorage[i] = "x".repeat(n); } catch { n >>= 1; }
      }
    }""")
    editor(page).fill(RIGHT)
    notice = page.locator(".ln-task .ln-notice")
    expect(notice).to_contain_text("storage is full")
    page.evaluate("localStorage.clear()")
    press(page, "Hint")
    expect(notice).to_be_empty()
    page.reload()
    expect(editor(page)).to_have_value(RIGHT)

    # The theme itself throws without storage, so only this book's script is refused it.
    page.add_init_script("""{
      const real = localStorage;
      Object.defineProperty(window, "localStorage", { get() {
        if (new Error().stack.includes("lecnotes/page.js")) throw new DOMException("Denied");
        return real;
      } });
    }""")
    page.reload()
    expect(notice).to_contain_text("does not let the book store")
    editor(page).fill("still here")
    press(page, "Hint")
    expect(editor(page)).to_have_value("still here")


def test_a_prediction_from_disk(visit, built):
    page = visit((built / CHAPTER).as_uri())
    prompt = page.locator(".ln-predict")
    expect(prompt).to_have_count(1)
    expect(page.locator("blockquote").last).to_have_text("Predict. Is this left alone?")
    assert "Twice means" not in prompt.inner_text()
    press(prompt, "Commit to this answer")
    expect(prompt).to_contain_text("Choose one first")
    prompt.get_by_role("radio").first.check()
    press(prompt, "Commit to this answer")
    for _ in range(2):
        verdict = prompt.locator(".ln-verdict")
        expect(verdict).to_contain_text('Not quite. That is its <b square & "more".')
        expect(verdict).to_contain_text(re.compile("The answer: The sum.*Twice means two of them"))
        expect(prompt.locator("label .math > *")).to_have_count(2)
        expect(verdict.locator(".math > *")).to_have_count(1)
        expect(prompt.get_by_role("radio").last).to_be_disabled()
        page.reload()


def test_from_disk_python_says_to_serve(visit, built):
    page = visit((built / CHAPTER).as_uri())
    free = page.locator("#figure-free")
    free.scroll_into_view_if_needed()
    expect_height(free, 0.5)
    free.locator(".ln-knob").press("ArrowUp")
    expect(free.locator(".ln-notice")).to_contain_text("lecnotes serve")
    expect_height(free, 0.5)
    page.locator(".ln-task textarea").fill(RIGHT)
    press(page, "Check")
    expect(page.locator(".ln-task .ln-verdict")).to_contain_text("lecnotes serve")
    again = page.context.new_page()  # a private window may drop a file's storage with its last page
    again.goto(page.url)
    expect(again.locator(".ln-task textarea")).to_have_value(RIGHT)


def test_the_stub_shows_where_there_is_no_editor(visit, site):
    page = visit(site + CHAPTER)
    stubs = page.locator(".tag_exercise .cell_input")
    expect(stubs.first).to_be_hidden()
    expect(stubs.last).to_be_visible()
    expect(page.locator(".ln-task").last).to_contain_text("notebook and run it")
    page.emulate_media(media="print")
    expect(stubs.first).to_be_visible()
    page = visit(site + CHAPTER, java_script_enabled=False)
    expect(page.locator(".tag_exercise .cell_input").first).to_be_visible()


def test_a_figure_runs_is_edited_and_recovers(visit, site):
    page = visit(site + CHAPTER)
    free = page.locator("#figure-free")
    free.scroll_into_view_if_needed()
    expect_height(free, 0.5)
    knob, plot = free.locator(".ln-knob"), free.locator(".ln-plot")
    knob.focus()
    place = plot.bounding_box()
    knob.press("ArrowRight")
    expect(free.locator("progress")).to_be_visible()
    assert plot.bounding_box() == place
    expect(free).not_to_have_attribute("data-position", "0,0.25")

    free.locator("summary").click()
    box = editor(page, "#figure-free")
    original = box.input_value()
    box.fill(original.replace("return", "print('<hi>')\n    return").replace("2 *", "3 *"))
    press(free, "Run")
    expect_height(free, 0.75)
    expect(free.locator(".ln-printed")).to_have_text("<hi>")
    box.fill(original.replace("return", "assert at[0] <= 0\n    return"))
    press(free, "Run")
    expect(free.locator(".ln-error")).to_contain_text("Line 2: assert at[0] <= 0")
    press(free, "Reset")
    expect_height(free, 0.5)

    box.fill(original.replace("return", "while at[0] > 0: pass\n    return"))
    press(free, "Run")
    knob.press("ArrowRight")
    knob.press("ArrowRight")
    press(free, "Stop")
    expect(free.locator(".ln-error")).to_have_text("Stopped.")
    press(free, "Reset")
    expect_height(free, 0.5)

    snapped = page.locator("#figure-snapped")
    snapped.locator(".ln-knob").press("ArrowUp")
    snapped.locator("summary").click()
    box = editor(page, "#figure-snapped")
    box.fill(box.input_value().replace("2 *", "-1 *"))
    press(snapped, "Run")
    expect_height(snapped, -0.25)
    press(snapped, "Restore the original")
    expect_height(snapped, 0.5)
    press(snapped, "Bring back my version")
    expect_height(snapped, -0.25)
