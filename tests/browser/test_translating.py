"""Builds of a small book in three languages, with a private copy of the package for catalogues."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from benchmarks._browser import ROOT
from tests.browser.editions import differences
from tests.browser.test_building import edit, save
from tests.chinese import zh

CHAPTER, OWN, GLOSSARY = "book/part/one", "book/part/own", "book/reference/glossary"
TOC = f"""format: jb-book
root: book/index
parts:
- caption: I. Foundations
  numbered: 1
  chapters: [file: {CHAPTER}, file: book/part/two, file: {OWN}]
- caption: Reference
  chapters: [file: {GLOSSARY}, file: book/reference/mistakes]
"""
PROSE = {
    "One": "第一章",
    "**Before you start.** Nothing.": "**预备知识。** 无。",
    "**Try changing.** The `size`.": "**动手改一改。** 改改 `size`。",
    "The mean, $m$": "均值 $m$",
    "An **ensemble** has a mean.": "**集成**（ensemble）有均值。",
    "**Predict.** Which?": "**先猜一猜。** 哪一个？",
    "The net's $y'$ <!-- yes: So. -->": "网络的 $y'$ <!-- yes: 对。 -->",
    "Neither <!-- no: Not so. -->": "都不是 <!-- no: 不对。 -->",
    "Summary": "小结",
    "By equation (1), every ensemble has [a mean](#the-mean-).": (
        "由式 (1)，每个集成都有[均值](#the-mean-)。"
    ),
    "1. Warm-up": "1. 热身",
    "Sources": "参考文献",
    "**Solution.** Words.": "**解答。** 文字。",
    "mean": "均值",
    "It is small.": "它很小。",
    "It is large.": "它很大。",
}
ENTRY = "**ensemble**\\\nSeveral nets. [One](../part/one.ipynb)"
CATALOGUES = {
    f"zh/{CHAPTER}": PROSE,
    "zh/book/part/two": {"Two": "第二章"},
    f"zh/{GLOSSARY}": {
        ENTRY: '**集成** · <span lang="en">ensemble</span>\\\n几个网络。[第一章](../part/one.ipynb)'
    },
    "fr/site": {"English": "Français", "Contents": "Sommaire", "equation (%1)": "l’équation (%1)"},
    f"fr/{CHAPTER}": {
        "One": "Un",
        "An **ensemble** has a mean.": "Voir l’équation (1) : **tout**.",
    },
}
CELLS = [
    ("markdown", [], "# One\n\n**Before you start.** Nothing."),
    ("code", ["hide-input"], "from lecnotes.teaching import claim"),
    ("markdown", [], "**Try changing.** The `size`."),
    ("code", ["settings"], "size = 1"),
    ("markdown", [], "## The mean, $m$\n\nAn **ensemble**\nhas a mean."),
    ("markdown", [], "$$ m = \\text{mean} \\tag{1} $$"),
    (
        "markdown",
        [],
        "> **Predict.** Which?\n>\n> - The net's $y'$ <!-- yes: So. -->\n"
        "> - Neither <!-- no: Not so. -->",
    ),
    ("code", [], "claim('It is small.', size < 3, {}, refutes='It is large.')"),
    ("markdown", [], "## Summary\n\nBy equation (1), every ensemble has [a mean](#the-mean-)."),
    ("markdown", [], "### 1. Warm-up"),
    ("markdown", ["solution"], "**Solution.** Words."),
    ("markdown", [], "## Sources"),
]
FILES = {
    "_toc.yml": TOC,
    "book/index.md": "# Classic Ideas of Neural Networks",
    f"{OWN}.md": "---\nauthor: me\ntopic: nets\n---\n(mine)=\n# My own\n\nAn ensemble of mine.\n",
    f"{GLOSSARY}.md": f"# Glossary\n\n{ENTRY}\n",
    "book/reference/mistakes.md": "# Common mistakes\n\n<!-- generated: mistakes -->\n",
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def build(root, languages):
    settings = {"PYTHONPATH": str(root), "LECNOTES_LANGUAGES": languages, "LECNOTES_SITE_URL": ""}
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", "--keep-going", "."]
    environment = os.environ | settings | {"GITHUB_REPOSITORY": ""}
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)


def built(root, languages):
    """The chapters that a clean build had to run."""
    run = build(root, languages)
    assert run.returncode == 0, run.stderr
    return re.findall(r"ran (\S+) in", run.stdout)


def read(root, name):
    return BeautifulSoup((root / f"_build/html/{name}.html").read_text("utf-8"), "html.parser")


def texts(page, selector):
    return [tag.get_text().strip("#\n") for tag in page.select(selector)]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("languages") / "my book"
    ignore = shutil.ignore_patterns("files", "records", "book")
    shutil.copytree(ROOT / "lecnotes", root / "lecnotes", ignore=ignore)
    shutil.copy(ROOT / "_config.yml", root)
    for name, messages in CATALOGUES.items():
        pairs = (
            [json.dumps(text, ensure_ascii=False) for text in pair] for pair in messages.items()
        )
        entries = [f"msgid {english}\nmsgstr {other}\n" for english, other in pairs]
        write(root / f"lecnotes/locale/{name}.po", "\n".join(entries))
    for name, text in FILES.items():
        write(root / name, text)
    save(root / f"{CHAPTER}.ipynb", CELLS)
    save(root / "book/part/two.ipynb", [("markdown", [], "# Two"), ("code", [], "1 + 1")])
    built(root, "fr, zh")
    return root


def test_the_editions_differ_only_in_their_words(root, tmp_path):
    site = root / "_build/html"
    pages = [path.relative_to(site) for path in site.glob("book/**/*.html")]
    assert len(pages) == 6
    for name in pages:
        assert differences(site / name, site / "zh" / name) == []
    spoilt = (site / f"zh/{CHAPTER}.html").read_text("utf-8").replace('id="summary"', 'id="x"')
    write(tmp_path / "spoilt.html", spoilt.replace("<mi>m</mi>", "<mi>n</mi>"))
    found = differences(site / f"{CHAPTER}.html", tmp_path / "spoilt.html")
    assert {kind for _, kind, _ in found} == {"id", "formula"}


def test_what_is_known_by_its_english_works_in_chinese(root):
    page = read(root, f"zh/{CHAPTER}")
    assert page.html["lang"] == "zh-Hans"
    assert not page.select(".ln-untranslated")
    assert texts(page, "#summary > h2") == ["1.2 小结"]
    assert texts(page, "#warm-up > h3") == ["1. 热身"]
    assert texts(page, "#term-ensemble") == texts(page, "a.ln-term") == ["集成"]
    assert texts(page, "a[href='#equation-1']") == ["式 (1)"]
    assert texts(page, ".ln-set-up > summary") == [
        zh("site", "%1: %2", zh("site", "Imports and settings"), "size")
    ]
    assert texts(page, ".ln-set-up > p") == ["动手改一改。改改 size。"]
    assert page.select_one(".ln-predict [data-right]")["data-feedback"] == "对。"
    assert "均值" in texts(page, "#equation-1 mtext")
    assert "它很小。" in texts(page, ".ln-claim")[0]
    notice = zh("site", "This page was translated from the English by a language model.")
    assert notice in page.footer.get_text()
    assert zh("site", "I. Foundations") in texts(page, ".ln-part")[0]
    assert texts(read(root, "zh/book/reference/mistakes"), "article li em") == ["“它很大。”"]
    kinds = [
        slide["data-kind"] for slide in read(root, f"zh/slides/{CHAPTER}").select("[data-kind]")
    ]
    assert {"prediction", "summary"} < set(kinds)
    assert "均值" in (root / f"_build/html/zh/_sources/{CHAPTER}.ipynb").read_text("utf-8")


def test_a_teachers_own_page_stays_in_english_and_is_marked(root):
    marked = texts(read(root, f"zh/{OWN}"), "article .ln-untranslated[lang=en]")
    assert marked == ["3 My own", "An ensemble of mine."]


def test_a_third_language_needs_only_a_few_messages(root):
    page = read(root, f"fr/{CHAPTER}")
    assert (page.html["lang"], texts(page, "h1")) == ("fr", ["1 Un"])
    assert texts(page, ".ln-menu > summary") == ["Sommaire"]
    assert texts(page, "a[href='#equation-1']") == ["l’équation (1)", "equation (1)"]
    assert page.select(".ln-predict .ln-untranslated input")


@pytest.mark.parametrize("name", [CHAPTER, f"zh/{CHAPTER}", f"zh/slides/{CHAPTER}", "zh/search"])
def test_every_address_on_a_page_leads_somewhere(root, name):
    site, page = root / "_build/html", read(root, name)
    here = (site / name).parent
    assert (here / page.html["data-home"]).resolve() == site
    others = {(here / link["href"]).resolve() for link in page.select("a.ln-language")}
    same = name.removeprefix("zh/") + ".html"
    assert others == {site / code / same for code in ("", "fr", "zh")} - {site / f"{name}.html"}
    for tag in page.select("link[href], script[src]"):
        assert (here / (tag.get("href") or tag["src"]).partition("?")[0]).is_file(), tag


def test_the_languages_share_one_python_and_one_wheel(root):
    static = root / "_build/html/zh/_static/lecnotes"
    assert not (static / "vendor").exists()
    assert not (root / "_build/html/zh/package").exists()
    for name in json.loads((static / "python.json").read_bytes())["sizes"]:
        assert (static / name).is_file()


def test_each_language_is_printed(root):
    shutil.rmtree(root / "_build/html/fr")  # only the book's own package knows French
    subprocess.run([sys.executable, "-m", "lecnotes", "pdf", root], check=True)
    for folder, title in (("", "Contents"), ("zh", zh("site", "Contents"))):
        assert PdfReader(root / "_build/html" / folder / "book.pdf").outline[0].title == title
    assert built(root, "all") == []
    assert read(root, f"zh/{CHAPTER}").select("footer a[href='../../book.pdf']")


def test_edits_show_at_once_and_a_language_that_is_not_asked_for_goes(root):
    edit(root / f"{CHAPTER}.ipynb", "By equation (1), every", "By equation (1), no")
    edit(root / "lecnotes/locale/zh/book/part/two.po", "第二章", "其二")
    assert built(root, "zh") == ["book/part/two"]
    page = read(root, f"zh/{CHAPTER}")
    (marked,) = page.select(".ln-untranslated")
    assert marked.get_text() == "By equation (1), no ensemble has a mean."
    assert texts(marked, "a") == ["equation (1)", "ensemble", "a mean"]
    assert "其二" in texts(page, "a[rel=next]")[0]
    assert not (root / "_build/html/fr").exists()
    assert not (root / "_build/html/zh/book.pdf").exists()

    assert built(root, "") == []
    assert not (root / "_build/html/zh").exists()
    for name in (CHAPTER, f"slides/{CHAPTER}", "search"):
        assert not read(root, name).select("[hreflang]")


def test_an_unknown_language_is_refused(root):
    assert "The book has no language 'xx'; choose from all, en, fr, zh." in build(root, "xx").stderr
