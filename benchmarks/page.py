"""A first visit and the sliders' speed, beside release 0.1.0's, and what the pages weigh."""

import gzip
import shutil
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from benchmarks._browser import ROOT, SITE, chromium, command_in_lab, open_in_lab
from benchmarks._first_visit import Visit, first_visit, serve_gzipped
from benchmarks._release import old_site
from benchmarks._sliders import drawn_figures, is_precomputed, move, position_of, sizes_of
from lecnotes import notebooks
from lecnotes.site import later

MOVES = 9
VISITS = 3
RACED = "book/combining/averaging"
COMPARED = [RACED, "book/combining/mixture-density-networks"]  # a light page, and the heaviest
_LIVE_MOVE = """async (step) => {
  const slider = document.querySelector(".ln-slider input"), started = performance.now();
  const plot = slider.closest(".ln-figure").querySelector(".ln-plot");
  const drawn = new Promise((done) => plot.once("plotly_afterplot", done));
  slider.valueAsNumber += step;
  slider.dispatchEvent(new Event("input"));
  await drawn;
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - started;
}"""


def weight(path: Path, site: Path = SITE) -> int:
    """The gzipped bytes of a page of the site, with the payloads that it fetches later."""
    parts = [path, site / later.FOLDER / path.relative_to(site).with_suffix(".js")]
    return sum(len(gzip.compress(part.read_bytes())) for part in parts if part.exists())


def paint_times(browser: Browser, path: Path) -> dict[str, float]:
    """Each control's median milliseconds from input to paint, over moves across its range."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.goto(path.as_uri())
    page.evaluate("window.MathJax?.startup?.promise")  # release 0.1.0 is busy until then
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
    cells = notebooks.read(ROOT / f"{RACED}.ipynb")["cells"]
    first = next(k for k, cell in enumerate(cells) if "Slider(" in notebooks.source(cell))
    with tempfile.TemporaryDirectory() as folder:
        notebook = Path(shutil.copy(ROOT / f"{RACED}.ipynb", folder))
        with open_in_lab(browser, notebook) as lab:
            command_in_lab(lab, "notebook:run-all-cells")
            lab.evaluate(f"void jupyterapp.shell.currentWidget.content.scrollToItem({first})")
            lab.wait_for_selector(".ln-figure:has(.ln-slider) .ln-plot svg")
            return median(lab.evaluate(_LIVE_MOVE, step) for step in [-1] * 6 + [1] * 6)


def compare_visits(browser: Browser, old: Path) -> None:
    """Print the medians of first visits to the old page, the new and the Chinese, in turn."""
    print("| First visit | Site | Text, s | Maths, s | First figure, s | MB by then |")
    print("|---|---|--:|--:|--:|--:|")
    with serve_gzipped(old) as before, serve_gzipped(SITE) as now:
        for page in COMPARED:
            sites = [("0.1.0", before, page), ("now", now, page), ("Chinese", now, f"zh/{page}")]
            visits: dict[str, list[Visit]] = {name: [] for name, *_ in sites}
            for name, host, address in sites * VISITS:
                visits[name].append(first_visit(browser, host, address))
            for name, made in visits.items():
                cells = " | ".join(f"{median(column):.2f}" for column in zip(*made, strict=True))
                print(f"| {Path(page).name} | {name} | {cells} |", flush=True)


def compare_sliders(browser: Browser, old: Path, times: dict[str, float]) -> None:
    """Print the old pages' sliders beside those of the same chapters among today's ``times``."""
    before = [ms for page in COMPARED for ms in paint_times(browser, old / f"{page}.html").values()]
    names = tuple(f"{Path(page).name}#" for page in COMPARED)
    now = [ms for key, ms in times.items() if key.startswith(names)]
    print("\n| Input to paint | Controls | Median, ms | Slowest, ms |\n|---|--:|--:|--:|")
    rows = {"Those pages, 0.1.0": before, "Those pages, now": now, "All pages": [*times.values()]}
    for name, row in rows.items():
        print(f"| {name} | {len(row)} | {median(row):.0f} | {max(row):.0f} |")


def report() -> None:
    """Print the figures, and the five slowest controls."""
    old = old_site(COMPARED)
    pages = sorted((SITE / "book").rglob("*.html"))
    weights = {path.stem: weight(path) / 1000 for path in pages}
    with chromium() as browser:
        compare_visits(browser, old)
        times = {key: ms for path in pages for key, ms in paint_times(browser, path).items()}
        compare_sliders(browser, old, times)
        print("\nThe slowest controls:\n")
        for key in sorted(times, key=times.__getitem__, reverse=True)[:5]:
            print(f"- {key}: {times[key]:.0f} ms", flush=True)
        live = live_time(browser)
    raced = next(ms for key, ms in times.items() if key.startswith(f"{Path(RACED).name}#"))
    heaviest = max(weights, key=weights.__getitem__)
    print(f"\nThe first slider of {RACED}: {raced:.0f} ms, and {live:.0f} ms through a kernel.")
    print(f"The heaviest page is {heaviest}, at {weights[heaviest]:.0f} kB gzipped.")
