"""The search of the built site, from disk and over HTTP."""

import pytest
from playwright.sync_api import expect

from benchmarks._browser import SITE
from tests.browser.accessibility import serious_faults
from tests.browser.formulas import SETTLED

SEARCH, RESULTS = (SITE / "search.html").as_uri(), ".ln-results li > a:not(.ln-more)"
FIND = "async query => (await lecnotesFinder)(query, 5000).results"
SPELLINGS = [
    ("regularization", "regularisation"),
    ("color", "colour"),
    ("neighbor", "neighbour"),
    ("center", "centre"),
    ("centered", "centred"),
    ("modeling", "modelling"),
    ("labeled", "labelled"),
    ("gray", "grey"),
]


def search(visit, query, **options):
    page = visit(f"{SEARCH}?q={query}", **options)
    page.locator(RESULTS).first.wait_for()
    return page


def places(page, query):
    return [f"{result['address']}#{result['id']}" for result in page.evaluate(FIND, query)]


@pytest.mark.parametrize(("query", "k"), [("softmax", 0), ("softmax", 20), ("正则化", 0)])
def test_a_result_has_an_excerpt_and_lands_on_the_word(visit, query, k):
    page = search(visit, query, width=375)
    result = page.locator(RESULTS).nth(k)
    assert len(result.locator("span").inner_text()) > 20
    assert query in result.locator("mark").first.inner_text().lower()
    result.click()
    word = page.locator(".ln-found mark").first
    word.wait_for()
    page.evaluate(SETTLED)
    expect(word).to_be_in_viewport()
    assert query in word.inner_text().lower()
    assert "found=" not in page.url


def test_what_is_found_and_in_which_order(visit):
    page = search(visit, "clocks")
    for american, british in SPELLINGS:
        assert places(page, american) == places(page, british) != [], american
    found = " ".join(places(page, "regularization"))
    assert "/regression.html" in found and "/weight-decay.html" in found
    for part, term in (("正则", "regularisation"), ("海森", "hessian"), ("森", "hessian")):
        assert f"book/reference/glossary.html#term-{term}" in places(page, part)[:3]
    titles = [result["title"].lower() for result in page.evaluate(FIND, "dropout")]
    assert all("dropout" in title for title in titles[:3])
    assert "book/reference/glossary.html#term-dropout" in places(page, "dropout")[:5]
    assert places(page, "hessian_vector_product")[0].startswith("book/reference/")
    assert any(
        place.endswith(".hessian_vector_product") for place in places(page, "hessian_vector")
    )
    assert places(page, "boltzman machne")
    assert not places(page, "(.*[") and not places(page, "constructor __proto__ zzzz")


def test_captions_and_claims_are_found_and_solutions_are_not(visit):
    chapter, page = visit((SITE / "book/combining/averaging.html").as_uri()), search(visit, "net")

    def ids(selector):
        words = chapter.locator(selector).first.text_content()
        found = page.evaluate(FIND, words.replace("✓", ""))
        return [r["id"] for r in found if r["address"] == "book/combining/averaging.html"]

    assert chapter.locator("figcaption").first.get_attribute("id") in ids("figcaption")
    claim = chapter.locator("details.ln-claim:not(.ln-solution *)").first
    assert claim.get_attribute("id") in ids("details.ln-claim:not(.ln-solution *) > summary")
    assert chapter.locator(".ln-solution p").count()
    assert not ids(".ln-solution > p:not(:has(.math))")


def test_the_header_answers_as_one_types_and_by_keyboard(visit, served):
    address = served(SITE.parent)
    page = visit(f"{address}html/book/reference/notation.html")
    assert page.evaluate("window.MiniSearch") is None
    page.keyboard.press("Control+k")
    page.keyboard.type("boosti")
    expect(page.locator(RESULTS).first).to_contain_text("oosting", timeout=60_000)
    assert not serious_faults(page)
    page.keyboard.press("Escape")
    expect(page.locator(".ln-results")).to_be_hidden()
    page.keyboard.press("Enter")
    page.wait_for_url("**/html/search.html?q=boosti")
    page.locator(RESULTS).first.wait_for()
    page.locator(".ln-search-page input").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator(RESULTS).first).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".ln-found mark").first).to_be_in_viewport(timeout=60_000)


def test_a_query_stays_text(visit):
    page = visit(f"{SEARCH}?q=<img src=zzzz>")
    expect(page.locator(".ln-search-page [role=status]")).to_have_text(
        "Nothing was found for “<img src=zzzz>”.", timeout=60_000
    )
