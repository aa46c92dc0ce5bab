"""Numbers, references and their previews, in a small book that uses every convention."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks._browser import ROOT
from lecnotes import notebooks, solutions
from lecnotes.links import Links
from lecnotes.site.standalone import standalone

FIGURES = """from lecnotes.figures import figure, line, show
from lecnotes.teaching import say

for caption in ("A rising line.", "The same <again>."):
    show(figure(line([0, 1], [0, 1])), caption)
say("Said of equation (2) and [the repeat](#figure-still-2).")"""
ONE = r"""# Sums

The opening words.

## Newton's rule

A gate may be any gate. We call this one the **gate**, and those **learning
rates**.

$$
a = b + c \tag{1}
$$

$$
d = e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t + u + v + w \tag{2}
$$

Equations (1) and (2) hold, unlike `equation (9)`. See [the line](#figure-still).

## The learning rate

`learning rate`, a learning
rate, the learning rate again, the gate and the bias.

### 1. An exercise"""
TWO = """# Products

Recall [the sum](one.ipynb#equation-2), [the repeat](one.ipynb#figure-still-2),
[the rule](one.ipynb#newtons-rule) and [that chapter](one.ipynb). A gate has a learning rate."""
GLOSSARY = """# Glossary

**bias (of a model)** The gap. [Sums](one.ipynb)

**gate** The chooser. [Sums](one.ipynb) <!-- everyday -->

**learning rate** The size of a step. [Sums](one.ipynb)
"""
TOC = """format: jb-book
root: index
parts:
- {caption: Chapters, numbered: true, chapters: [{file: one}, {file: two}]}
- {caption: Reference, chapters: [{file: glossary}]}
"""


def save(path, *cells):
    cells = [
        notebooks.new_cell(kind, text, f"c{k}") | {"metadata": {"tags": tags}}
        for k, (kind, text, *tags) in enumerate(cells)
    ]
    notebook = {"cells": cells, "nbformat": 4, "nbformat_minor": 5}
    path.write_bytes(notebooks.dumps(notebooks.tidy(solutions.folded(notebook))))


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def build(root):
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", "--keep-going", "."]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    root = tmp_path_factory.mktemp("book")
    shutil.copy(ROOT / "_config.yml", root)
    for name, text in {"_toc.yml": TOC, "index.md": "# Home", "glossary.md": GLOSSARY}.items():
        (root / name).write_text(text, "utf-8")
    solution = ("markdown", "**Solution.** Use equation (1).", "solution")
    save(root / "one.ipynb", ("markdown", ONE), ("code", FIGURES, "hide-input"), solution)
    save(root / "two.ipynb", ("markdown", TWO))
    done = build(root)
    assert done.returncode == 0, done.stdout + done.stderr
    return root


def address(book, name):
    return (book / f"_build/html/{name}.html").as_uri()


def links(page, selector):
    read = "links => links.map(a => [a.textContent.replace(/\\s/g, ' '), a.getAttribute('href')])"
    return page.locator(f"article {selector}").evaluate_all(read)


def test_numbers_and_links_need_no_script(book, visit):
    page = visit(address(book, "one"), java_script_enabled=False)
    numbers = page.locator("article .section-number").all_text_contents()
    assert numbers == ["1 ", "1.1 ", "1.2 "]
    expect(page.locator("#figure-still-2 figcaption")).to_have_text("Figure 1.2 The same <again>.")
    for anchor in ("equation-1", "newton-s-rule", "newtons-rule", "an-exercise"):
        assert page.locator(f"#{anchor}").count() == 1
    assert links(page, ".ln-cite") == [
        ["(1)", "#equation-1"],
        ["(2)", "#equation-2"],
        ["the line (Figure 1.1)", "#figure-still"],
        ["equation (2)", "#equation-2"],
        ["the repeat (Figure 1.2)", "#figure-still-2"],
        ["equation (1)", "#equation-1"],
    ]


def test_a_term_is_marked_once_in_a_section_and_only_in_its_own_sense(book, visit):
    page = visit(address(book, "one"))
    rate = ["learning rate", "glossary.html#term-learning-rate"]
    assert links(page, ".ln-term") == [rate, ["gate", "glossary.html#term-gate"]]
    page.goto(address(book, "two"))
    assert links(page, ".ln-term[tabindex='-1']") == [rate]
    page.locator(".ln-term").hover()
    expect(page.locator("#ln-preview")).to_contain_text("The size of a step.")
    page.locator("#ln-preview").get_by_text("Sums").click()
    expect(page.locator("strong:target")).to_have_text("learning rates")


def test_focus_and_hover_preview_and_escape_closes(book, visit):
    page = visit(address(book, "two"))
    card = page.locator("#ln-preview")
    assert not page.locator("script[src$='.previews.js']").count()
    for words, preview in {
        "the repeat": r"1 Sums\s*Figure 1\.2 The same <again>",
        "the rule": r"1\.1 Newton’s rule · 1 Sums\s*A gate may",
        "that chapter": r"^1 Sums\s*The opening words\.\s*$",
        "the sum": r"Equation \(2\) · 1 Sums",
    }.items():
        page.get_by_role("link", name=words).focus()
        expect(card).to_contain_text(re.compile(preview))
    assert card.locator("math").count() == 1
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)

    page.goto(address(book, "one"))
    page.locator("#figure-still").scroll_into_view_if_needed()
    page.wait_for_selector("#figure-still .js-line", state="attached")
    page.get_by_role("link", name="the line").hover()
    expect(card.locator("svg .js-line")).to_have_count(1)
    page.mouse.move(0, 0)
    expect(card).to_have_count(0)


def test_a_first_tap_previews_on_the_screen_and_a_second_follows(book, visit):
    page = visit(address(book, "two"), 375, has_touch=True)
    link = page.get_by_role("link", name="the sum")
    link.tap()
    box = page.locator("#ln-preview").bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 375
    assert 0 <= box["y"] < box["y"] + box["height"] <= 800
    assert page.url == address(book, "two")
    link.tap()
    page.wait_for_url(address(book, "one") + "#equation-2")


@pytest.mark.parametrize(
    ("site", "link"),
    [
        ("https://a.example/", "[the line](https://a.example/one.html#figure-still)"),
        ("", "the line"),
    ],
)
def test_a_download_links_to_the_site_or_not_at_all(book, site, link):
    copy = standalone(
        notebooks.read(book / "one.ipynb"), "one", Links(book, ["one"], site), [], "book.whl"
    )
    assert f"See {link}." in notebooks.source(copy["cells"][0])


def test_an_unchanged_page_follows_what_it_cites_and_a_lost_target_is_named(book):
    site = book / "_build/html"
    edit(book / "one.ipynb", "The opening words.", "A **bias**, and equation (7).")
    edit(book / "one.ipynb", "tag{2}", "tag{3}")
    edit(
        book / "one.ipynb", "from lecnotes.figures import", "from lecnotes.figures import explore,"
    )
    edit(
        book / "one.ipynb",
        "for caption",
        "explore(lambda: figure(line([0], [0])), 'New.')\\nfor caption",
    )
    done = build(book)
    assert done.returncode != 0
    assert re.search(r"one\.ipynb.*cites equation \(7\)", done.stderr)
    assert re.search(r"two\.ipynb.*equation-2", done.stderr)
    assert "(Figure\N{NO-BREAK SPACE}1.3)" in (site / "two.html").read_text("utf-8")
    assert "one.html#term-bias-of-a-model" in (site / "glossary.html").read_text("utf-8")
    assert "and equation (7)" in (site / "one.previews.js").read_text("utf-8")
