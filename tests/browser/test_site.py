"""The built site as a whole."""

import json
import re
from collections import Counter
from functools import cache
from html import unescape
from urllib.parse import unquote, urlsplit

import pytest

from benchmarks._browser import ROOT, SITE
from benchmarks._sliders import drawn_figures
from benchmarks.page import weight
from lecnotes.language.catalogues import languages
from lecnotes.links import FULL_BOOK
from lecnotes.notebooks import code_cells, tags
from lecnotes.solutions import read_unfolded
from tests.browser.editions import differences

CHAPTERS = sorted(
    path for path in ROOT.glob("book/[!.]*/*.ipynb") if "reference" not in path.parts[-2]
)
CHAPTER = "book/combining/averaging.html"
WHOLE_TEXT = 'anchor => anchor.closest("dt, section").innerText'


@cache
def attributes(path, names):
    tags_only = " ".join(re.findall(r"<\w[^<>]*>", path.read_text(encoding="utf-8")))
    return {unescape(value) for value in re.findall(rf'\s(?:{names})="([^"]*)"', tags_only)}


@pytest.mark.parametrize("language", ["", *languages()])
def test_no_link_is_broken_and_no_page_is_heavy(language):
    pages = list((SITE / language / "book").rglob("*.html"))
    listed = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
    assert set(pages) == {SITE / language / f"{name}.html" for name in listed}
    assert {path.relative_to(ROOT).with_suffix("").as_posix() for path in CHAPTERS} < set(listed)
    for page in pages:
        assert weight(page, SITE / language) <= 600_000, page
        for link in map(urlsplit, attributes(page, "href|src")):
            if not link.scheme:
                target = (page.parent / unquote(link.path)).resolve() if link.path else page
                assert target.is_file(), (page, link)
                assert not link.fragment or unquote(link.fragment) in attributes(target, "id"), link


def test_only_the_book_is_published():
    assert not list(SITE.rglob("jupyter_execute"))
    paths = (path.relative_to(SITE).parts for path in SITE.rglob("*.html"))
    pages = {parts[parts[0] in languages()] for parts in paths}
    assert pages <= {
        "book",
        "embed",
        "slides",
        "_static",
        "index.html",
        "genindex.html",
        "search.html",
    }


@pytest.mark.parametrize("language", languages())
@pytest.mark.parametrize("name", FULL_BOOK.files)
def test_a_translation_differs_only_in_its_words(language, name):
    assert differences(SITE / f"{name}.html", SITE / language / f"{name}.html") == []


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_checkers_reject_stubs_and_accept_solutions(path):
    (stored,) = (SITE.parent / "outputs" / path.relative_to(ROOT).with_suffix("")).glob("*.json")
    cells = code_cells(read_unfolded(path))
    seen = Counter()
    for cell, outputs in zip(cells, json.loads(stored.read_bytes()), strict=True):
        for output in outputs:
            note = output.get("metadata", {}).get("lecnotes", {})
            seen.update(note.keys())
            if "exercise" in note:
                seen[note["exercise"]] += 1
                assert note["exercise"] == ("passed" if "solution" in tags(cell) else "unsolved")
    assert seen["passed"] >= seen["unsolved"] == sum("exercise" in tags(cell) for cell in cells) > 0
    assert seen["claim"] >= 3
    assert seen["samples"] >= 2


def test_the_site_works_under_a_sub_path_and_draws_only_what_is_near(visit, served):
    address = served(SITE.parent)
    page = visit(f"{address}html/{CHAPTER}")
    next(drawn_figures(page))
    assert page.locator(".ln-figure").last.locator("svg").count() == 0
    assert len(list(drawn_figures(page))) == page.locator(".ln-figure:has(svg)").count() > 2


def test_printing_draws_figures_that_were_never_on_screen(visit):
    page = visit((SITE / CHAPTER).as_uri())
    next(drawn_figures(page))
    assert page.pdf().startswith(b"%PDF")
    assert page.locator(".ln-figure:has(svg)").count() == page.locator(".ln-figure").count()


def test_solutions_start_folded(visit):
    solution = visit((SITE / CHAPTER).as_uri()).locator(".ln-solution").first
    assert "Solution." not in solution.inner_text()
    solution.locator("summary").click()
    assert "Solution." in solution.inner_text()


def test_the_api_page_is_whole_and_fits_the_narrowest_phone(visit):
    page = visit((SITE / "book/reference/api.html").as_uri(), width=320)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    def text(anchor):
        return page.locator(f"[id='{anchor}']").evaluate(WHOLE_TEXT)

    sections = {"data", "lecnotes-data-real", "models", "figures", "teaching-tools", "experiments"}
    assert sections <= attributes(SITE / "book/reference/api.html", "id")
    assert "Used in:" in text("lecnotes-models-linear")
    assert ">>>" in text("lecnotes-models-linear")
    assert "components" in text("lecnotes.models.mdn.MDN")
    assert "published" in text("lecnotes.experiments.Experiment")
    assert "#0072b2" in text("lecnotes.figures.style.BLUE")
    assert "SEED" in text("lecnotes.teaching.SEED")
    assert page.locator("[id='lecnotes.models.mdn.MDN.forward']").count() == 1
    assert "Alias for field" not in page.locator("article").first.inner_text()
