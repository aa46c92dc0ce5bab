"""How fast the built site's sliders paint, beside a live kernel's, and what its pages weigh."""

import gzip
import shutil
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from benchmarks._browser import ROOT, SITE, chromium, command_in_lab, open_in_lab
from benchmarks._sliders import drawn_figures, is_precomputed, move, position_of, sizes_of

MOVES = 9
RACED = "book/combining/averaging"
_LIVE_MOVE = """async (step) => {
  const plot = document.querySelector(".ln-plot"), started = performance.now();
  const drawn = new Promise((done) => plot.once("plotly_afterplot", done));
  const slider = document.querySelector(".ln-slider input");
  slider.valueAsNumber += step;
  slider.dispatchEvent(new Event("input"));
  await drawn;
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - started;
}"""


def paint_times(browser: Browser, path: Path) -> dict[str, float]:
    """Each control's median milliseconds from input to paint, over moves across its range."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.goto(path.as_uri())
    page.evaluate("window.MathJax?.startup?.promise")
    times = {}
    for figure in filter(is_precomputed, drawn_figures(page)):
        start = position_of(figure)
        for k, size in enumerate(sizes_of(figure)):
            stops = [(start[k] + (n + 1) * max(1, size // MOVES)) % size for n in range(MOVES)]
            taken = []
            for stop in stops:
                page.wait_for_timeout(20)
                taken.append(move(figure, [*start[:k], stop, *start[k + 1 :]]))
            times[f"{path.stem}#{figure.get_attribute('id')}, control {k + 1}"] = median(taken)
    page.close()
    return times


def live_time(browser: Browser) -> float:
    """The same for the first slider of one chapter, in JupyterLab."""
    with tempfile.TemporaryDirectory() as folder:
        notebook = Path(shutil.copy(ROOT / f"{RACED}.ipynb", folder))
        with open_in_lab(browser, notebook) as lab:
            command_in_lab(lab, "notebook:run-all-cells")
            lab.evaluate("void jupyterapp.shell.currentWidget.content.scrollToItem(6)")
            lab.wait_for_function("document.querySelector('.ln-plot')?.data")
            return median(lab.evaluate(_LIVE_MOVE, step) for step in [-1] * 6 + [1] * 6)


def report() -> None:
    """Print the figures, and the five slowest controls."""
    pages = sorted((SITE / "book").rglob("*.html"))
    weights = {path.stem: len(gzip.compress(path.read_bytes())) / 1000 for path in pages}
    with chromium() as browser:
        times = {key: ms for path in pages for key, ms in paint_times(browser, path).items()}
        live = live_time(browser)
    raced = next(ms for key, ms in times.items() if key.startswith(f"{Path(RACED).name}#"))
    heaviest = max(weights, key=weights.__getitem__)
    print(f"Median over {len(times)} controls: {median(times.values()):.0f} ms. The slowest:\n")
    for key in sorted(times, key=times.__getitem__, reverse=True)[:5]:
        print(f"- {key}: {times[key]:.0f} ms")
    print(f"\nThe first slider of {RACED}: {raced:.0f} ms, and {live:.0f} ms through a kernel.")
    print(f"The heaviest page is {heaviest}, at {weights[heaviest]:.0f} kB gzipped.")
