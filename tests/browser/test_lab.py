"""A student's session in a real JupyterLab."""

import json
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from benchmarks._browser import KERNEL, command_in_lab, open_in_lab
from lecnotes import notebooks
from lecnotes.cli import main

FIGURE = """
import time
from lecnotes.figures import Slider, explore, figure, line
from lecnotes.teaching import claim, progress

for _ in progress(range(5)):
    time.sleep(0.1)

def ramp(slope):
    return figure(line([0, 1], [0, 12 / slope], "ramp"), x="x", y="y", note=f"top {12 / slope}")

explore(ramp, "A ramp, from $5 to $6.", slope=Slider("Slope", range(4), 2))
"""
SOLUTION = {"metadata": {"tags": ["solution"]}}
CELLS = [
    new_code_cell(FIGURE),
    new_code_cell("claim('One is two.', 1 == 2, {'one': 1})"),
    new_markdown_cell("**Solution.** Secret words, and $x^2$.", **SOLUTION),
    new_code_cell("print('secret' + ' output')", **SOLUTION),
    new_markdown_cell("\n\n".join(["Far below the screen."] * 300)),
    new_code_cell("explore(ramp, 'Never seen.', slope=Slider('Far', [1, 6], 6))\nprint('The end')"),
]
HEIGHT = "document.querySelector('.ln-plot')?.data?.[0].y[1]"
SAVED = "JSON.stringify(jupyterapp.shell.currentWidget.model.toJSON())"
SLOW = {"timeout": 20_000}


@pytest.fixture
def path(tmp_path):
    notebook = notebooks.tidy(new_notebook(cells=CELLS))
    (tmp_path / "work.ipynb").write_bytes(notebooks.dumps(notebook))
    main(["tidy", str(tmp_path / "work.ipynb")])
    return tmp_path / "work.ipynb"


def nothing_is_given_away(page):
    expect(page.get_by_text("Show the solution", exact=True)).to_be_visible(**SLOW)
    assert "secret" not in page.locator("body").inner_text().lower()


def shows_the_picture(page):
    still = page.locator(".jp-OutputArea-output:has(img)").first
    expect(still.locator("img")).to_be_visible(**SLOW)
    for words in ("Slope: 3", "top 4.0", "ramp", "A ramp, from $5 to $6."):
        assert words in still.inner_text()
    assert still.locator("img").evaluate("picture => picture.naturalWidth") > 500
    assert "model not found" not in page.locator("body").inner_text()
    assert not page.locator("progress, .ln-figure").count()


def test_a_student_experiments_saves_and_comes_back(browser, path):
    with open_in_lab(browser, path) as lab:
        nothing_is_given_away(lab)
        for _ in range(4):  # as Shift+Enter does
            command_in_lab(lab, "notebook:run-cell-and-select-next")
        nothing_is_given_away(lab)
        command_in_lab(lab, "notebook:run-all-cells")
        lab.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(0)")
        nothing_is_given_away(lab)
        expect(lab.locator(".ln-claim")).to_contain_text("This no longer holds: One is two.")

        lab.wait_for_function(f"{HEIGHT} === 6")
        slider = lab.get_by_role("slider", name="Slope")
        slider.press("Home")
        expect(lab.locator(".ln-error").first).to_contain_text("failed at slope = 0", **SLOW)
        slider.press("End")
        lab.wait_for_function(f"{HEIGHT} === 4")
        expect(lab.locator("[data-ln-still]").first).to_be_hidden()
        lab.wait_for_function(f"['Slope: 3', 'Far: 6'].every(words => {SAVED}.includes(words))")
        lab.get_by_text("Show the solution", exact=True).click()
        expect(lab.get_by_text("Solution. Secret words")).to_be_visible()
        command_in_lab(lab, "docmanager:save")

        lab.reload()  # with the kernel still running
        lab.wait_for_function(f"{KERNEL}?.status === 'idle'")
        shows_the_picture(lab)

    text = path.read_text("utf-8")
    nbformat.validate(json.loads(text))
    assert "The end" in text
    assert "jupyter.widget" not in text
    assert len(text) < 200_000

    handed_in = path.with_name("handed-in.ipynb")  # changed, and so no longer trusted
    handed_in.write_text(text.replace("The end", "The close"), "utf-8")
    with open_in_lab(browser, handed_in) as lab:
        shows_the_picture(lab)
        nothing_is_given_away(lab)
        lab.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 0")
        command_in_lab(lab, "notebook:run-cell")
        lab.wait_for_function(f"{HEIGHT} === 6")
        lab.wait_for_function(f"{SAVED}.includes('Slope: 2')")
        lab.evaluate(f"{KERNEL}.restart()")
        expect(lab.locator("[data-ln-still] img").first).to_be_visible(**SLOW)

    export = exported(browser, path)
    shows_the_picture(export)
    nothing_is_given_away(export)


def exported(browser, path, *options):
    """The notebook's HTML export, opened with no network."""
    subprocess.run([sys.executable, "-m", "nbconvert", "--to", "html", *options, path], check=True)
    page = browser.new_page(offline=True)
    page.goto(path.with_suffix(".html").as_uri())
    return page


def test_a_notebook_that_a_program_ran_exports_working_figures(browser, path, monkeypatch):
    monkeypatch.delenv("PYTEST_VERSION")
    path.write_text(path.read_text("utf-8").replace("range(4)", "range(1, 4)"), "utf-8")
    page = exported(browser, path, "--execute")
    page.wait_for_function(f"{HEIGHT} === 6")
    nothing_is_given_away(page)
    assert path.with_suffix(".html").stat().st_size < 3e6
