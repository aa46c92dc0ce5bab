import json
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from sphinx.errors import SphinxError

from lecnotes import notebooks, solutions
from lecnotes.cli import main
from lecnotes.copying.record import RECORD
from lecnotes.edition import Edition, installed
from lecnotes.links import Links
from lecnotes.reference.chapters import Chapter
from lecnotes.reference.words import Words
from lecnotes.site import english_sources
from lecnotes.site.standalone import standalone
from lecnotes.teaching import say
from lecnotes.translating.pages import translated_page
from tests.chinese import unexcused, zh

PAGE = "book/foundations/regression"
CHAPTER = f"{PAGE}.ipynb"
MISTAKES = "book/reference/mistakes.md"
TITLE = Words("zh").heading(PAGE, "Regression")
FOLDS = [zh("package", f"Show the {what}") for what in ("solution", "solution's code")]


@pytest.fixture(scope="module")
def edition(tmp_path_factory):
    """A short book, with a page of the teacher's own."""
    root = tmp_path_factory.mktemp("edition")
    for name in ("book/index.ipynb", CHAPTER, MISTAKES):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(installed().root / name, root / name)
    (root / "own.md").write_text("# Our course\n\nWe meet on Mondays.\n")
    pages = "".join(f"- file: {name}\n" for name in (CHAPTER, MISTAKES, "own.md"))
    (root / "_toc.yml").write_text(f"format: jb-book\nroot: book/index\nchapters:\n{pages}")
    (root / "_config.yml").write_text("title: A short course\n")
    return root


@pytest.fixture
def copy(edition, tmp_path, capsys):
    def run(*options):
        capsys.readouterr()
        assert main(["copy", str(tmp_path / "我的 书"), "--from", str(edition), *options]) == 0
        return capsys.readouterr().out

    run.folder = tmp_path / "我的 书"
    return run


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def code(notebook):
    return [cell["source"] for cell in notebooks.code_cells(solutions.unfolded(notebook))]


def test_a_chinese_copy_has_the_same_code_after_one_folded_cell(copy, edition):
    copy("--language", "zh")
    notebook = notebooks.read(copy.folder / CHAPTER)
    set_up, *rest = code(notebook)
    assert rest == code(notebooks.read(edition / CHAPTER))
    title = zh("package", "Show the outputs in this notebook's language (run this first)")
    assert set_up.startswith(f"# @title {title}") and set_up.endswith(f'speak("zh", "{PAGE}")')
    assert notebook["cells"][1]["metadata"] == {
        "cellView": "form",
        "jupyter": {"source_hidden": True},
    }
    assert notebook["cells"][0]["source"].startswith(f"# {TITLE}")
    folded = "".join(cell["source"] for cell in notebook["cells"] if solutions.is_solution(cell))
    assert "<details" not in Chapter(PAGE, notebook).prose
    assert set(re.findall("<summary>(.*)</summary>", folded)) == set(FOLDS)
    assert f"## {TITLE}" in (copy.folder / MISTAKES).read_text("utf-8")
    assert "<sup>EN</sup> We meet on Mondays." in (copy.folder / "own.md").read_text("utf-8")


def test_tidy_leaves_a_chinese_copy_as_it_is(copy):
    copy("--language", "zh")
    before = files_in(copy.folder)
    assert main(["tidy", str(copy.folder / CHAPTER)]) == 0
    assert files_in(copy.folder) == before


def test_nbval_runs_the_solutions_of_a_chinese_copy(copy):
    copy("--language", "zh")
    command = [sys.executable, "-m", "pytest", "-q", "--nbval-lax", "--nbval-current-env", CHAPTER]
    run = subprocess.run(command, cwd=copy.folder, capture_output=True, text=True)
    assert f"{len(code(notebooks.read(copy.folder / CHAPTER)))} passed" in run.stdout


def test_the_language_is_remembered_and_can_be_switched_back(copy):
    copy()
    english = files_in(copy.folder)
    copy("--language", "zh")
    chinese = files_in(copy.folder)
    (copy.folder / CHAPTER).unlink()
    assert "language stays zh" in copy()
    assert files_in(copy.folder) == chinese != english
    copy("--no-solutions")
    assert notebooks.read(copy.folder / CHAPTER)["cells"][0]["source"].startswith(f"# {TITLE}")
    assert "<details" not in (copy.folder / CHAPTER).read_text("utf-8")
    copy("--language", "en", "--solutions")
    assert files_in(copy.folder) == english


def test_a_switch_keeps_an_edited_file(copy):
    copy("--language", "zh")
    path = copy.folder / CHAPTER
    mine = path.read_text("utf-8").replace("raise NotImplementedError", "return 1")
    path.write_text(mine, "utf-8")
    assert f"keep the language that they had:\n  {CHAPTER}\n" in copy("--language", "en")
    assert path.read_text("utf-8") == mine
    assert "newer" not in copy("--language", "zh")
    assert path.read_text("utf-8") == mine


def test_a_mended_translation_reaches_a_copy(copy, monkeypatch):
    copy("--language", "zh")
    monkeypatch.setitem(Words("zh").of(PAGE).messages, "Summary", "本章要点")
    assert "1 written" in copy()
    assert "## 本章要点" in (copy.folder / CHAPTER).read_text("utf-8")


def test_an_unknown_language_writes_nothing(tmp_path, capsys):
    assert main(["copy", str(tmp_path / "book"), "--language", "../zh"]) == 1
    assert re.fullmatch(r"lecnotes: .*no language '../zh'; choose .*\n", capsys.readouterr().err)
    assert not (tmp_path / "book").exists()


def test_a_record_with_no_language_is_english(copy):
    copy()
    before, record = files_in(copy.folder), json.loads((copy.folder / RECORD).read_bytes())
    del record["form"]["language"]
    (copy.folder / RECORD).write_text(json.dumps(record))
    copy()
    assert files_in(copy.folder) == before


@pytest.mark.parametrize("options", [[], ["--language", "zh"]])
def test_a_handout_of_a_chinese_copy_is_not_translated_again(copy, tmp_path, options):
    copy("--language", "zh")
    out = tmp_path / "handout"
    assert main(["copy", str(out), "--from", str(copy.folder), "--no-solutions", *options]) == 0
    teachers = solutions.without_solutions(notebooks.read(copy.folder / CHAPTER))
    assert notebooks.read(out / CHAPTER) == teachers
    assert (out / MISTAKES).read_bytes() == (copy.folder / MISTAKES).read_bytes()


def test_links_to_headings_follow_the_translation(monkeypatch):
    book = Words("zh").of("none")
    text = "[Up](#a-penalty-is-a-prior), [there](b.md#in-class) and [(1)](#equation-1)"
    for english, chinese in {
        "A penalty is a prior": "惩罚 (L2) 即先验",
        "In class": "课堂",
    }.items():
        monkeypatch.setitem(book.messages, english, chinese)
    monkeypatch.setattr(Words, "of", lambda *_: book)

    def page(name, markdown):
        return Chapter(name, {"cells": [notebooks.new_cell("markdown", markdown, "text")]}, ".md")

    own, other = page("a", f"## A penalty is a prior\n\n{text}"), page("b", "## In class")
    (cell,) = translated_page(own, Words("zh"), None, [other])["cells"]
    links = re.findall(r"\]\((\S*?)\)", cell["source"])
    assert links == ["#惩罚-%28L2%29-即先验", "b.md#课堂", "#equation-1"]


def test_a_download_installs_and_speaks_in_one_cell(edition):
    links = Links(edition, Edition(edition).pages, "https://example.org/zh/")
    given = notebooks.read(edition / CHAPTER), PAGE, links, ["lecnotes.whl"], "lecnotes.whl"
    english, chinese = standalone(*given), standalone(*given, language="zh")
    assert [cell["id"] for cell in chinese["cells"]] == [cell["id"] for cell in english["cells"]]
    untitled = [[re.sub("# @title .*", "", text) for text in code(n)] for n in (english, chinese)]
    assert untitled[1][1:] == untitled[0][1:]
    assert untitled[1][0].startswith(untitled[0][0])
    assert untitled[1][0].endswith(f'speak("zh", "{PAGE}")')
    titles = re.findall("@title (.*)", "\n".join(code(chinese)))
    assert unexcused("site", filter(str.isascii, titles)) == []
    assert f"<summary>{FOLDS[0]}</summary>" in notebooks.dumps(chinese).decode()


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        (
            "See [the next](https://example.org/b.html) and [its figure](#figure-a) for 3 more.",
            "另外 3 个见[它的图](#figure-a)和[下一章](https://example.org/b.html)。",
        ),
        (
            "See [the next](b.ipynb) and its figure for 3 more.",
            "另外 3 个见它的图和[下一章](b.ipynb)。",
        ),
    ],
)
def test_a_paragraph_is_found_after_a_download_changed_its_links(
    english, chinese, speak_with, shown
):
    written = "See [the next](b.ipynb) and [its figure](#figure-a) for %1 more."
    speak_with({written: "另外 %1 个见[它的图](#figure-a)和[下一章](b.ipynb)。"})
    say(english)
    assert shown[0][0] == chinese


def test_a_site_is_not_built_from_a_translated_copy(copy):
    def check():
        paths = {name: copy.folder / path for name, path in Edition(copy.folder).pages.items()}
        return english_sources._check(None, SimpleNamespace(found_docs=paths, doc2path=paths.get))

    copy("--language", "zh")
    with pytest.raises(
        SphinxError, match=r"regression.ipynb is a translation.*LECNOTES_LANGUAGES=zh"
    ):
        check()
    copy("--language", "en")
    assert check() == []
