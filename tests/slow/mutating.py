"""Tries each mutation of the chapter that it is given, and prints the verdicts as lines of JSON.

A mutation runs in a fork, made at the first cell that it changes, so the cells before run once.
"""

import json
import os
import sys
import tomllib
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path

import lecnotes.figures
import lecnotes.teaching
from lecnotes.notebooks import code_cells, source
from lecnotes.solutions import read_unfolded
from lecnotes.teaching.text import readable

ROOT = Path(__file__).parents[2]
awaited = {}  # in a fork: the opening words of each claim that should break, and why


def claim(text, holds, measured, refutes=""):
    for words in [words for words in awaited if text.startswith(words)]:
        numbers = {name: readable(value) for name, value in measured.items()}
        verdict = [awaited.pop(words), words, bool(holds), numbers]
        print(json.dumps(verdict), file=sys.__stdout__, flush=True)
        if not awaited:
            os._exit(0)


def load_changed(mutation):
    usual = SourceFileLoader.get_code

    def get_code(loader, name):
        if Path(loader.path) != ROOT / mutation["file"]:
            return usual(loader, name)
        code = loader.get_source(name).replace(mutation["old"], mutation["new"])
        return compile(code, loader.path, "exec")

    SourceFileLoader.get_code = get_code


def attempt(mutation, cells, names):
    if os.fork():
        os.wait()
        return
    awaited.update(dict.fromkeys(mutation["breaks"], mutation["what"]))
    if "file" in mutation:
        load_changed(mutation)
    else:
        cells = [cells[0].replace(mutation["old"], mutation["new"]), *cells[1:]]
    try:
        for cell in cells:
            exec(cell, names)
    except Exception:
        traceback.print_exc()
    os._exit(1)


def main(chapter):
    listed = tomllib.loads((ROOT / f"tests/mutations/{chapter.stem}.toml").read_text("utf-8"))
    cells = [source(cell) for cell in code_cells(read_unfolded(chapter))]
    starts = [
        0 if "file" in m else next(k for k, cell in enumerate(cells) if m["old"] in cell)
        for m in listed["mutation"]
    ]
    lecnotes.teaching.claim = claim
    unseen = lambda *_, **controls: None  # noqa: E731
    lecnotes.figures.explore = lecnotes.figures.show = lecnotes.teaching.show_source = unseen
    os.chdir(chapter.parent)
    sys.stdout, names, done = sys.stderr, {"__name__": "__main__"}, 0
    for start, mutation in sorted(zip(starts, listed["mutation"], strict=True), key=lambda p: p[0]):
        for cell in cells[done:start]:
            exec(cell, names)
        done = start
        attempt(mutation, cells[start:], names)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
