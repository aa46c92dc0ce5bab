"""A teacher's small book, built and printed, and read back with pypdf."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from PIL import Image
from pypdf import PdfReader

from lecnotes import built, cli
from lecnotes.pdf import printing
from lecnotes.pdf.chapters import Chapter
from lecnotes.pdf.paper import PAPERS
from tests.browser.test_building import save
from tests.chinese import zh

TITLE = 'Nets & "weights" <b>'
SITE = "https://example.org/course/"
TOC = """format: jb-book
root: index
parts:
- caption: I. Beginnings
  numbered: 1
  chapters:
  - file: 第二 章
  - file: book/one
- caption: Reference
  chapters:
  - file: book/reference/mistakes
  - file: book/reference/api
"""
PROSE = "Many words go by, so that the next thing falls on another page. " * 12 + "\n\n"
FIGURE = """def {0}(slope):
    return figure(line([0, 1], [0, slope]), x="axis of {0}", y="y", note=f"It rises by {{slope}}.")
explore({0}, "The caption of {0}.", slope=Slider("Slope", [1, 2, 3], start=2))"""
IMPORTS = """from lecnotes.figures import Slider, explore, figure, line
from lecnotes.teaching import claim
from local import N"""
PREDICT = """> **Predict.** Which way?
>
> - Down <!-- no: Gravity is off. -->
> - Up, by $x^2$ <!-- yes: Balloons rise. -->"""
FLOATING = '<figure class="ln-figure">End</figure>'
WIDE = " + ".join(f"x_{{{k}}}" for k in range(40))
CELLS = [
    ("markdown", [], "# First\n\n**Before you start.** Nothing is needed.\n\n" + PREDICT),
    ("code", ["hide-input"], IMPORTS),
    ("code", ["settings"], "NOISE = 0.25"),
    ("markdown", [], "## Lines\n\n" + PROSE * 3),
    ("code", ["hide-input"], FIGURE.format("ramp")),
    ("markdown", [], PROSE * 6 + rf"$$ {WIDE} = \text{{omega}} \tag{{1}} $$"),
    ("markdown", ["optional"], "### Optional: more\n\nA digression."),
    ("code", ["optional", "hide-input"], FIGURE.format("aside")),
    ("markdown", [], "## Exercises\n\n### 1. Double it\n\nWrite it."),
    ("code", ["exercise"], "def double(x):\n    raise NotImplementedError"),
    ("markdown", ["solution"], "**Solution.** A quokka adds, as in equation (1)."),
    (
        "code",
        ["solution"],
        "claim('A wombat agrees.', N == 1, {'N': N}, refutes='Numbats differ.')",
    ),
]
OTHER = f"""# Second $\\eta$

See [the sum](book/one.ipynb#equation-1), [the ramp](book/one.ipynb#figure-ramp),
[the package](book/reference/api.md), [a server](http://127.0.0.1:8642/),
<a href="file:///tmp/notes.txt">notes</a> and [elsewhere](https://example.org/paper).

![A picture](picture.png)

## Lines

|{"|".join(f"Unbreakable{k}" for k in range(12))}|
|{"---|" * 12}
|{"1|" * 12}

{PROSE * 8}

## Exercises

权重衰减
"""


def build(root):
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", root]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not done.returncode, done.stdout + done.stderr


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("pdf") / "my 书"
    (root / "book/reference").mkdir(parents=True)
    config = {"title": TITLE, "author": "A teacher"}
    texts = {
        "_config.yml": json.dumps(config | {"sphinx": {"extra_extensions": ["lecnotes.site"]}}),
        "_toc.yml": TOC,
        "index.md": "# Hello\n\nWords.",
        "第二 章.md": OTHER,
        "book/local.py": "N = 1",
        "book/reference/mistakes.md": "# Mistakes\n\nSome.\n\n<!-- generated: mistakes -->\n",
        "book/reference/api.md": "# The package\n\nA bilby.",
    }
    for name, text in texts.items():
        (root / name).write_text(text, "utf-8")
    Image.new("RGB", (40, 30), "teal").save(root / "picture.png")
    save(root / "book/one.ipynb", CELLS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LECNOTES_SITE_URL", SITE)
        build(root)
        yield root


class Book:
    """Prints in a process of its own, since this one may be running Playwright already."""

    def __init__(self, root, out, *options):
        command = [sys.executable, "-m", "lecnotes", "pdf", "--out", out, *options]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        self.path, self.reader = out, PdfReader(out)
        self.texts = ["".join(page.extract_text().split()) for page in self.reader.pages]

    def pages_with(self, words):
        return [n for n, text in enumerate(self.texts, 1) if "".join(words.split()) in text]

    def page_of(self, destination):
        return self.reader.get_destination_page_number(destination) + 1

    def links(self, number):
        """Each link on a page, as the number of a page or else as an address."""
        named = self.reader.named_destinations
        notes = [note.get_object() for note in self.reader.pages[number - 1].get("/Annots", [])]
        return {self.page_of(named[n["/Dest"]]) if "/Dest" in n else n["/A"]["/URI"] for n in notes}

    def bookmarks(self, items=None, depth=0):
        for item in self.reader.outline if items is None else items:
            if isinstance(item, list):
                yield from self.bookmarks(item, depth + 1)
            else:
                yield depth, item.title, self.page_of(item)


@pytest.fixture(scope="module")
def book(root):
    return Book(root, root.parent / "whole.pdf")


@pytest.fixture(scope="module")
def handout(root):
    """With no address, in Chinese, on Letter paper, and with no solutions."""
    copy = shutil.copytree(root, root.with_name("handout"))
    path = copy / "_build/html" / built.DESCRIPTION
    chinese = {"address": "", "language": "zh-Hans", "catalogues": "zh"}
    path.write_text(json.dumps(json.loads(path.read_text()) | chinese))
    return Book(copy, copy / "new folder/handout.pdf", "--no-solutions", "--paper", "Letter")


def test_the_title_page_and_the_paper(book, handout):
    assert book.reader.metadata.title == TITLE
    for words in (TITLE, "A teacher", "CC BY 4.0", SITE):
        assert book.pages_with(words) == [1]
    sizes = [[round(x) for x in each.reader.pages[-1].mediabox[2:]] for each in (book, handout)]
    assert sizes == [[595, 842], [612, 792]]


def test_bookmarks_follow_the_edition_and_land_on_their_headings(book):
    marks = list(book.bookmarks())
    assert [(depth, title) for depth, title, _ in marks] == [
        (0, "Contents"),
        (0, "Hello"),
        (0, "I. Beginnings"),
        (1, "1 Second η"),
        (2, "1.1 Lines"),
        (2, "1.2 Exercises"),
        (1, "2 First"),
        (2, "2.1 Lines"),
        (2, "2.2 Exercises"),
        (0, "Reference"),
        (1, "Mistakes"),
        (2, "First"),
        (0, "Solutions"),
        (1, "2 First"),
    ]
    for _, title, page in marks:
        assert "".join(title.removesuffix("η").lower().split()) in book.texts[page - 1].lower()
    assert not book.pages_with("bilby")


def test_the_contents_give_true_pages_and_link_to_them(book):
    listed = [(title, page) for _, title, page in book.bookmarks() if title[0].isdigit()][:-1]
    assert len({page for _, page in listed}) > 3
    for title, page in listed:
        assert 2 in book.pages_with(f"{title.removesuffix('η')} {page}")  # maths is drawn last
        assert page in book.links(2)
    (exercises,) = [page for title, page in listed if title == "2.2 Exercises"]
    assert exercises == book.pages_with("Double it")[0]


def test_pages_have_numbers_and_running_heads_and_none_is_blank(book):
    for number, text in enumerate(book.texts[1:], 2):
        assert text.endswith(str(number))
        assert len(text) > 10
    (page,) = book.pages_with("omega")
    assert re.search(rf"2First2\.[12]\w+{page}$", book.texts[page - 1])
    (opening,) = book.pages_with("Nothing is needed")
    assert book.texts[opening - 1].count("2First") == 1


def test_links_stay_inside_or_lead_to_public_addresses(book, handout):
    for each, package in ((book, [f"{SITE}book/reference/api.html"]), (handout, [])):
        inside = [*each.pages_with("omega"), *each.pages_with("The caption of ramp")]
        (page,) = each.pages_with("elsewhere")
        assert each.links(page) == {*inside, *package, "https://example.org/paper"}
        assert not re.search(rb"file:|127\.0\.0\.1", each.path.read_bytes())
    (page,) = book.pages_with("The caption of ramp")
    assert f"{SITE}book/one.html#figure-ramp" in book.links(page)


def test_figures_are_whole_vectors_at_their_starting_states(book):
    for name in ("ramp", "aside"):
        (page,) = book.pages_with(f"The caption of {name}")
        for words in (f"axis of {name}", "Slope: 2", "It rises by 2."):
            assert page in book.pages_with(words)
    pictured = [n for n, page in enumerate(book.reader.pages, 1) if page.images]
    assert pictured == book.pages_with("elsewhere")
    assert book.reader.pages[pictured[0] - 1].images[0].image.size == (40, 30)


def test_folds_are_open_and_nothing_wide_is_lost(book):
    for words in ("A digression", "NOISE = 0.25", "def double(x):", "omega", "Unbreakable11"):
        assert book.pages_with(words)
    for words in ("Details", "Show the solution", "Commit", "Full screen", "import Slider"):
        assert not book.pages_with(words)


def test_answers_are_at_the_back_with_links_both_ways(book):
    (back,) = book.pages_with("A quokka adds")
    assert back == len(book.texts)
    assert book.pages_with("Balloons rise") == book.pages_with("Gravity is off") == [back]
    assert book.pages_with("✓ (b) Up") == [back]
    assert book.pages_with("Numbats differ") == [back - 1, back]
    (question,), (stub,) = book.pages_with("(a) Down (b) Up"), book.pages_with("def double")
    exercise = book.pages_with("Double it")[0]
    assert book.pages_with(f"The answer is on page {back}.") == [question]
    assert book.pages_with(f"The solution is on page {back}.") == [stub]
    assert book.pages_with(f"The question is on page {question}.") == [back]
    assert book.pages_with(f"The exercise is on page {exercise}.") == [back]
    assert back in book.links(question)
    assert back in book.links(stub)
    assert book.links(back) == {question, exercise, *book.pages_with("omega")}


def test_a_handout_has_no_answer_and_speaks_the_sites_language(handout):
    for words in ("quokka", "wombat", "Numbats", "Balloons", "Gravity", "Solution", "✓"):
        assert not handout.pages_with(words)
    assert handout.pages_with("(a) Down (b) Up")
    assert next(handout.bookmarks()) == (0, zh("site", "Contents"), 2)


def refusal(capsys, *arguments):
    assert cli.main(["pdf", *map(str, arguments)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize("name", ["_toc.yml", "_config.yml", "book/one.ipynb", "book/local.py"])
def test_a_stale_build_is_refused(root, tmp_path, capsys, name):
    copy = shutil.copytree(root / "book", tmp_path / "book").parent
    for kept in (f"_build/.doctrees/{built.RECORD}", f"_build/html/{built.DESCRIPTION}"):
        (copy / kept).parent.mkdir(parents=True)
        shutil.copy(root / kept, copy / kept)
    for path in filter(Path.is_file, root.iterdir()):
        shutil.copy(path, copy)
    assert built.current_site(copy) == copy / "_build/html"
    (copy / name).write_bytes((copy / name).read_bytes() + b"\n")
    assert f"{name} has changed since the book was built" in refusal(capsys, copy)


def test_what_is_missing_is_named(root, tmp_path, capsys, monkeypatch):
    assert "it has no _toc.yml" in refusal(capsys, tmp_path)
    (tmp_path / "_toc.yml").write_text(TOC, "utf-8")
    assert "no finished build" in refusal(capsys, tmp_path)
    assert "ends in .pdf" in refusal(capsys, root, "--out", root / "book/one.ipynb")
    monkeypatch.setitem(sys.modules, "lecnotes.pdf.printing", None)
    assert "`pdf` extra" in refusal(capsys, root)


def test_the_site_links_the_pdf_only_while_it_is_of_this_book(root, book):
    site = root / "_build/html"

    def linking():
        pages = (site / name for name in ("index.html", "book/one.html", "search.html"))
        return [re.findall(r'href="([./]*book\.pdf)"', page.read_text("utf-8")) for page in pages]

    assert linking() == [[], [], []]
    shutil.copy(book.path, site / built.PDF)
    build(root)
    assert linking() == [["book.pdf"], ["../book.pdf"], ["book.pdf"]]
    (root / "index.md").write_text("# Hello\n\nOther words.")
    build(root)
    assert linking() == [[], [], []]
    assert not (site / built.PDF).exists()


def test_a_chapter_that_just_fills_its_page_leaves_no_blank_one(root, browser):
    """Each chapter is a little longer than the last, and ends in a list or a figure."""
    site, endings = root / "_build/html", ["<ul><li><p>End</p></li></ul>", FLOATING]
    pages = [
        f'<article class="ln-article"><section><p style="height: {height}px">Start</p>{ending}'
        for ending in endings
        for height in range(900, 1040, 4)
    ]
    chapters = [Chapter("", "", BeautifulSoup(page, "html.parser").article, []) for page in pages]
    context = {
        "book": built.description(site),
        "paper": PAPERS["a4"],
        "words": printing._words("en"),
    }
    context |= {"sheets": [(site / "_static/lecnotes/site.css").as_uri()], "chapters": chapters}
    with browser.new_page() as tab:
        printing._show(tab, "book.html", context | {"parts": [], "address": "", "solutions": True})
        printed = printing._print_numbered(tab)
    texts = {" ".join(sorted(page.extract_text().split())) for page in printed.reader.pages[2:]}
    assert texts == {"End Start", "Start", "End"}
