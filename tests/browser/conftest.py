import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from benchmarks._browser import chromium, serve

OUTSIDE = re.compile(r"^https?://(?!127\.0\.0\.1:)")

expect.set_options(timeout=90_000)


@pytest.fixture(scope="session")
def browser():
    """The headless shell is Chromium without its windows, which take half a second a page."""
    with chromium("chromium-headless-shell") as launched:
        yield launched


@pytest.fixture
def served():
    """Gives a folder's address. Its server outlives the pages, which may still be fetching."""
    with ExitStack() as servers:
        yield lambda folder: servers.enter_context(serve(folder))


@pytest.fixture
def visit(browser, served):
    """Opens an address with no network, and fails the test on any error or outside call."""
    problems, contexts = [], []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    def open_page(address, width=1280, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.route(OUTSIDE, refuse)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems
