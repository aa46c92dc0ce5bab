"""An edition's links, and the pages that follow its contents. Nothing here needs a build."""

import json
import re
from pathlib import Path

import pytest

from lecnotes import edition as editions
from lecnotes.edition import Edition
from lecnotes.links import FULL_BOOK
from lecnotes.notebooks import new_cell
from lecnotes.reference.chapter_map import chapter_list, chapter_map, routes
from lecnotes.reference.chapters import Chapter
from lecnotes.reference.contents import Contents, read_page
from lecnotes.reference.following import followed
from lecnotes.reference.glossary import terms

ROOT = Path(__file__).parent.parent
BOOK = Edition(ROOT)
FULL, OWN = "https://example.org/full/", "https://example.org/own/"
PAGE = "book/bayes/dropout"


@pytest.fixture
def make(tmp_path, monkeypatch):
    """Makes an edition of Dropout and a teacher's page, beside a draft that it omits."""
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)

    def made(config=f"full_book: {FULL}", site="", installed_from=None):
        monkeypatch.setenv("LECNOTES_SITE_URL", site)
        (tmp_path / "book/bayes").mkdir(parents=True, exist_ok=True)
        for name in ("dropout.ipynb", "周 1.md", "draft.md"):
            (tmp_path / "book/bayes" / name).touch()
        toc = f"root: {PAGE}\r\nchapters:\r\n- file: book/bayes/周 1\r\n"
        (tmp_path / "_toc.yml").write_bytes(toc.encode("utf-8-sig"))
        (tmp_path / "_config.yml").write_text(config)
        record = tmp_path / "lecnotes-1.dist-info/direct_url.json"
        record.parent.mkdir(exist_ok=True)
        record.write_text(json.dumps({"url": installed_from or tmp_path.as_uri()}))
        monkeypatch.syspath_prepend(tmp_path)
        return Edition(tmp_path)

    return made


def test_the_package_knows_the_full_book():
    assert {page: path.as_posix() for page, path in BOOK.pages.items()} == FULL_BOOK.files
    assert Contents.read("", ROOT, BOOK.pages).is_full_book, "Add it to lecnotes/full_book.toml."
    assert read_page("", ROOT / "book/index.ipynb").title == BOOK.title == FULL_BOOK.title


@pytest.mark.parametrize(
    ("config", "source", "address"),
    [
        ("full_book: https://example.org/full", None, FULL),
        (f"full_book: {FULL}book/index.html", f"{OWN}package/lecnotes-1.whl", FULL),
        ("", f"{FULL}package/lecnotes-0.2.0-py3-none-any.whl", FULL),
        ("", "https://github.com/Owner/name.git", "https://owner.github.io/name/"),
        ("", "ssh://git@github.com/owner/name", "https://owner.github.io/name/"),
        ("", "https://github.com/owner/name/archive/abc.zip", "https://owner.github.io/name/"),
        ("", "https://git.example.org/owner/name.git", ""),
        ("", "https://example.org/files/lecnotes-1.whl", ""),
        ("", None, ""),
        ("full_book:", f"{FULL}package/lecnotes-1.whl", ""),
        (f"full_book: {OWN}", None, ""),
        ("", f"{OWN}package/lecnotes-1.whl", ""),
    ],
)
def test_the_full_book_is_found_but_never_guessed(make, config, source, address):
    assert make(config, OWN, source).full_book == address


def test_another_edition_is_not_taken_for_the_full_book(make, monkeypatch):
    edition = make("", installed_from=f"{FULL}package/lecnotes-1.whl")
    monkeypatch.setattr(editions, "installed", lambda: edition)
    assert edition.full_book == ""


@pytest.mark.parametrize("value", ["example.org", "[a]", "'https://example.org/a)b'"])
def test_a_bad_address_is_named(make, value):
    with pytest.raises(ValueError, match="full_book in _config"):
        make(f"full_book: {value}").relinked("", PAGE)


def test_a_link_to_an_omitted_page_leads_to_the_full_book_or_nowhere(make):
    text = (
        "[the\n$E[x]$](laplace.ipynb#equation-1 'T'), [b](</book/reference/map.md>), [c](draft.md)"
    )
    assert make().relinked(text, PAGE) == (
        f"[the\n$E[x]$]({FULL}book/bayes/laplace.html#equation-1 'T'), "
        f"[b]({FULL}book/reference/map.html), c"
    )
    assert make("").relinked(text, PAGE) == "the\n$E[x]$, b, c"


@pytest.mark.parametrize(
    "text",
    [
        "[a](dropout.ipynb) [b](#figure-x) [c](https://example.org/laplace.ipynb)",
        "[typo](laplase.ipynb) [suffix](laplace.md) ![picture](a.png)",
        "`[a](laplace.ipynb)` \\[a](laplace.ipynb)\n\n~~~\n\n[a](laplace.ipynb)\n~~~",
    ],
)
def test_other_links_typos_and_code_stay(make, text):
    assert make().relinked(text, PAGE) == text


def test_a_detached_text_has_no_relative_link(make):
    text = "[a](%E5%91%A8%201.md) [b](#figure-x) [c](#heading) [d](laplace.ipynb)"
    assert make(site=OWN).detached(text, PAGE) == (
        f"[a]({OWN}book/bayes/%E5%91%A8%201.html) [b]({OWN}{PAGE}.html#figure-x) [c](#heading) "
        f"[d]({FULL}book/bayes/laplace.html)"
    )
    assert make("").detached(text, PAGE) == "a b [c](#heading) d"


def chosen(*names, title=""):
    pages = {Path(page).name: page for page in BOOK.pages}
    return Contents.read(title, ROOT, {pages[n]: BOOK.pages[pages[n]] for n in ("index", *names)})


def as_in(contents, page):
    return followed(page, read_page(page, ROOT / BOOK.pages[page]).prose, contents)


@pytest.mark.parametrize("page", ["book/index", "book/reference/map", "book/reference/glossary"])
def test_the_full_book_loses_only_the_marks(page):
    whole = Contents.read(BOOK.title, ROOT, BOOK.pages)
    written = read_page(page, ROOT / BOOK.pages[page]).prose
    assert as_in(whole, page) == re.sub("<!-- (?!generated|everyday).*? -->", "", written)


def test_the_welcome_page_follows_the_edition():
    text = as_in(chosen("dbn", "curvature", "averaging", "map", title="A *b*"), "book/index")
    assert text.startswith("# A \\*b\\*\n")
    assert "**[Begin with the first chapter](generative/dbn.ipynb)**" in text
    assert re.findall(r"\| \[(.*?)\]", text) == ["Deep belief nets", "Averaging"]
    assert "shows how the chapters" in text
    assert not re.search("teachers|landmark|It ends with|<!--", text)
    assert "pick the question" not in as_in(chosen("curvature"), "book/index")


def test_a_heading_of_the_teachers_own_stays():
    assert followed("book/index", "# Hello", chosen(title="A course")) == "# Hello"


@pytest.mark.parametrize("names", [("laplace", "sampling"), ("full-bayes", "dropout")])
def test_a_short_route_keeps_the_chapters_that_are_left(names):
    text = as_in(chosen(*names, "rbm"), "book/reference/map")
    (route,) = re.findall(r"(?m)^- .*(?:\n .*)*", text)
    steps = r",\s+".join(rf"\[[^]]+\]\(../bayes/{name}.ipynb\)" for name in names)
    assert re.fullmatch(rf"- \*\*[^*]+\*\*\s+{steps}\.", route)
    assert "Short routes" not in as_in(chosen("rbm"), "book/reference/map")


def test_the_glossary_keeps_the_terms_that_are_defined_or_used():
    page, contents = "book/reference/glossary", chosen("averaging")
    contents.pages.append(chapter("notes", "See [this](glossary.md#term-adaboost).", suffix=".md"))
    text = as_in(contents, page)
    kept = {term.name for term in terms(page, text)}
    assert {"ensemble", "early stopping", "AdaBoost"} <= kept
    assert not {"AdamW", "autoencoder"} & kept
    assert len(kept) < 60
    assert all("**" in letter for letter in text.split("\n## ")[1:])


def chapter(page, text, **given):
    return Chapter(page, {"cells": [new_cell("markdown", text, "a")]}, **given)


def needing(page, *others):
    links = " ".join(f"[{Path(other).name}]({other}.ipynb)" for other in others)
    return chapter(page, f"# {page.upper()}\n\n**Before you start.** {links}")


def test_the_map_shows_later_and_omitted_needs():
    chapters = [needing("b", "a"), needing("a", "book/bayes/laplace"), needing("c", "b")]
    omitted = "Not in this edition: [laplace](/book/bayes/laplace.ipynb)."
    assert routes(chapters).splitlines()[2:] == [
        f"| 1. [B](/b.ipynb) | Later in this edition: 2. [A](/a.ipynb).<br>{omitted} |",
        f"| 2. [A](/a.ipynb) | {omitted} |",
        f"| 3. [C](/c.ipynb) | [1](/b.ipynb), [2](/a.ipynb)<br>{omitted} |",
    ]
    marks = [re.findall(r"ln-l\w+", group) for group in chapter_map(chapters).split("<g>")[1:]]
    assert marks == [["ln-later"], ["ln-lacking"], []]


def test_a_handouts_map_knows_a_need_that_leads_to_the_full_book(make):
    text = make().relinked("**Before you start.** [Laplace](laplace.ipynb#equation-1)", PAGE)
    assert "Not in this edition: [Laplace](" in routes([chapter(PAGE, text)])


def test_chapters_that_need_each_other_lose_no_need():
    rows = chapter_list([needing("a", "b"), needing("b", "a"), needing("c", "a", "b")]).splitlines()
    assert rows[-1] == "| 3. [C](/c.ipynb) | [B](/b.ipynb) |"
    assert "Later in this edition: 2. [B]" in rows[2]
