"""Every reference in the book's sources has its target. Nothing here needs a build."""

import ast
import posixpath
import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lecnotes import notebooks, solutions
from lecnotes.reference.citations import TAG, cited_equations, figure_id
from lecnotes.reference.glossary import Term, terms

ROOT = Path(__file__).parent.parent
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
NOTEBOOKS = [page for page in PAGES if (ROOT / f"{page}.ipynb").exists()]
GLOSSARY = "book/reference/glossary"
TERMS = terms(GLOSSARY, (ROOT / f"{GLOSSARY}.md").read_text("utf-8"))
MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin).use(anchors_plugin, max_level=3)


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=[Path(page).name for page in pages])


@cache
def cells(page, kind):
    if page not in NOTEBOOKS:
        return [(ROOT / f"{page}.md").read_text("utf-8")] * (kind == "markdown")
    every = solutions.read_unfolded(ROOT / f"{page}.ipynb")["cells"]
    return [notebooks.source(cell) for cell in every if cell["cell_type"] == kind]


def calls(page, *names):
    found = [node for code in cells(page, "code") for node in ast.walk(ast.parse(code))]
    found = [node for node in found if isinstance(node, ast.Call) and node.args]
    return [node for node in found if getattr(node.func, "id", "") in names]


def said(node):
    """The text of a string or an f-string, with "x" for whatever is computed."""
    if isinstance(node, ast.JoinedStr):
        return "".join(map(said, node.values))
    return str(node.value) if isinstance(node, ast.Constant) else "x"


@cache
def prose(page):
    """The page's Markdown, with what ``say`` shows in its place at the end."""
    spoken = [re.sub(r"(?m)^ +", "", said(call.args[0])) for call in calls(page, "say")]
    return parsed("\n\n<!-- -->\n\n".join(cells(page, "markdown") + spoken))


def parsed(text):
    return SyntaxTreeNode(MARKDOWN.parse(text))


def every(tree, *kinds):
    return [node for node in tree.walk() if node.type in kinds]


def words(node, without=()):
    if node.type in without:
        return "…"
    inner = "".join(words(child, without) for child in node.children)
    return " " if node.type == "softbreak" else inner or node.content


@cache
def tags(page):
    return [tag for block in every(prose(page), "math_block") for tag in TAG.findall(block.content)]


@cache
def anchors(page):
    found = {heading.attrs.get("id") for heading in every(prose(page), "heading")}
    found |= {f"equation-{tag}" for tag in tags(page)}
    found |= {term.anchor for term in TERMS if page == GLOSSARY}
    for call in calls(page, "explore", "show"):
        name = "still" if call.func.id == "show" else ast.unparse(call.args[0])
        found.add(figure_id(name.replace("_", "-").strip("-"), found))
    return found


def accidental_blocks(tree):
    """The first line of each list or quotation that breaks into an unfinished sentence."""
    return [
        f"{words(before)[-40:]} ⏎ {words(block)[:40]}"
        for parent in tree.walk()
        for before, block in pairwise(parent.children)
        if before.type == "paragraph"
        and block.type in ("ordered_list", "bullet_list", "blockquote")
        and (parent.type, block.type) != ("list_item", "bullet_list")
        and before.map[1] == block.map[0]
        and not words(before).endswith((".", ":", "?", "!"))
    ]


@each(NOTEBOOKS)
def test_equations_are_tagged_in_order_from_one(page):
    assert tags(page) == [str(n + 1) for n in range(len(tags(page)))]
    maths = every(prose(page), "text", "math_inline")
    stray = [node.content for node in maths if r"\tag" in node.content]
    assert not stray, "A tagged equation needs a blank line before and after its $$."


@each(PAGES)
def test_every_reference_has_its_target(page):
    texts = [words(line, ("link", "code_inline")) for line in every(prose(page), "inline")]
    cited = [number for text in texts for _, _, number in cited_equations(text)]
    missing = [f"equation ({number})" for number in cited if number not in tags(page)]
    for link in every(prose(page), "link"):
        address = unquote(link.attrs["href"])
        path, _, anchor = address.partition("#")
        if ":" in path or not anchor or not path.endswith((".ipynb", ".md") if path else ""):
            continue
        target = posixpath.normpath(f"{page}/../{posixpath.splitext(path)[0]}") if path else page
        named = {f"equation-{number}" for _, _, number in cited_equations(words(link))}
        if (
            target not in PAGES
            or anchor not in anchors(target)
            or anchor not in (named or {anchor})
        ):
            missing.append(f"[{words(link)}]({address})")
    assert not missing


@each(PAGES)
def test_no_sentence_turns_into_a_list(page):
    assert not accidental_blocks(prose(page)), "Break the source's line somewhere else."


@each(sorted({term.page for term in TERMS}))
def test_a_chapter_sets_the_terms_that_it_defines_in_bold(page):
    bold = [words(strong) for strong in every(prose(page), "strong")]
    assert not [term.words for term in TERMS if term.page == page and not term.is_among(bold)]


def test_each_term_has_a_chapter_and_an_anchor_of_its_own():
    assert {term.page for term in TERMS} <= set(NOTEBOOKS)
    assert len({term.anchor for term in TERMS}) == len(TERMS) > 100


@pytest.mark.parametrize(
    ("text", "breaks"),
    [
        ("It sums to\n1. So it is a density.", True),
        ("The gap is a\n- b at most.", True),
        ("> It sums to\n> 1. So it is.", True),
        ("There are two steps:\n1. Add.\n2. Divide.", False),
        ("- A list\n  - within a list", False),
    ],
)
def test_an_accidental_list_is_told_from_a_real_one(text, breaks):
    assert bool(accidental_blocks(parsed(text))) == breaks


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("By equation (3) in step (4)", ["equation (3)"]),
        ("Equation\n(12) says", ["Equation\n(12)"]),
        ("equations (1), (2) and (5)", ["(1)", "(2)", "(5)"]),
        ("equations (1)–(3)", ["(1)", "(3)"]),
        ("step (3) of Bishop's equation (5.12)", []),
    ],
)
def test_each_cited_number_is_found(text, links):
    assert [text[start:end] for start, end, _ in cited_equations(text)] == links


@pytest.mark.parametrize(
    ("name", "phrase", "same"),
    [
        ("mixture of experts", "Mixtures of\nexperts", True),
        ("responsibility", "responsibilities", True),
        ("covariance matrix", "covariance matrices", True),
        ("Jacobian–vector product", "Jacobian-vector product", True),
        ("Newton's method", "Newton’s method", True),
        ("bias (of a model)", "bias", True),
        ("maximum a posteriori (MAP)", "MAP", True),
        ("maximum a posteriori (MAP)", "map", False),
        ("posterior", "aggregated posterior", False),
        ("mode", "model", False),
    ],
)
def test_a_term_is_known_in_any_case_and_number(name, phrase, same):
    assert Term(name).is_among([phrase]) == same
