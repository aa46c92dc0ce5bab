"""Python in the page: its download, the time to a verdict, and the time from pointer to paint."""

import gzip
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page

from benchmarks._browser import SITE, chromium, serve
from benchmarks._sliders import drawn_figures

EXERCISE = "book/combining/averaging.html"
ROUNDS = 3

_CHECK = """async () => {
  const task = document.querySelector(".ln-task"), started = performance.now();
  task.querySelector(".ln-main").click();
  while (!task.querySelector(".ln-verdict").textContent) await new Promise((go) => setTimeout(go));
  return performance.now() - started;
}"""
# From a pointer's event to the end of the frame that shows the state which it asked for.
_WATCH = """(figure) => {
  const player = lecnotes.players.get(figure);
  window.delays = [];
  figure.addEventListener("pointermove", (event) => (window.moved = event.timeStamp), true);
  const show = player.onshow;
  player.onshow = () => {
    show();
    const painted = () => setTimeout(() => delays.push(performance.now() - moved));
    player.whole ? painted() : requestAnimationFrame(painted);
  };
}"""
_SETTLED = """(figure) => {
  const { shown, position } = lecnotes.players.get(figure);
  return JSON.stringify(shown) === JSON.stringify(position);
}"""


def verdict_times(browser: Browser, address: str) -> tuple[float, float, float]:
    """Megabytes fetched for the first verdict; its seconds once cached; a later one's ms."""
    page, fetched = browser.new_page(), set()
    page.goto(address + EXERCISE)
    page.context.on("request", lambda request: fetched.add(urlsplit(request.url).path))
    page.evaluate(_CHECK)
    files = [SITE / path.lstrip("/") for path in fetched]
    size = sum(len(gzip.compress(file.read_bytes(), 6)) for file in files if file.is_file())
    firsts = []
    for _ in range(ROUNDS):
        page.reload()
        page.wait_for_timeout(3000)  # a reader does not press Check while the page still loads
        firsts.append(page.evaluate(_CHECK))
    later = median(page.evaluate(_CHECK) for _ in range(9))
    page.close()
    return size / 1e6, median(firsts) / 1000, later


def drag_times(page: Page) -> dict[str, float]:
    """The median milliseconds from pointer to paint, for each figure with a handle."""
    times = {}
    for figure in drawn_figures(page):
        held = figure.query_selector(".ln-knob, .ln-canvas")
        if not held:
            continue
        held.scroll_into_view_if_needed()
        box = held.bounding_box() or {"x": 0, "y": 0, "width": 0, "height": 0}
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        figure.evaluate(_WATCH)
        page.mouse.move(x, y)
        page.mouse.down()
        for step in range(1, 41):
            page.mouse.move(x + 8 * abs(step % 10 - 5), y - 6 * abs(step % 14 - 7))
            page.wait_for_function(_SETTLED, arg=figure, timeout=90_000)
            page.wait_for_timeout(60)
        page.mouse.up()
        times[figure.get_attribute("id") or ""] = median(page.evaluate("delays")[5:])
    return times


def has_handles(path: Path) -> bool:
    """Whether a page has a figure whose code can run there."""
    return '"source": "' in path.read_text(encoding="utf-8")


def report() -> None:
    """Print the figures."""
    with chromium() as browser, serve(SITE) as address:
        size, first, later = verdict_times(browser, address)
        print(f"The first verdict fetches {size:.1f} MB gzipped.")
        print(f"With the files cached it takes {first:.1f} s, and later ones {later:.0f} ms.\n")
        for path in filter(has_handles, sorted((SITE / "book").rglob("*.html"))):
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.goto(address + path.relative_to(SITE).as_posix())
            for name, ms in drag_times(page).items():
                print(f"- {path.stem}#{name}: {ms:.0f} ms from pointer to paint")
            page.close()
