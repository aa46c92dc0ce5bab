"""The time to build the book from nothing and after an edit, and each chapter's time and memory."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lecnotes.copying import copy_book


def _build(book: Path) -> tuple[float, str]:
    command: list[str | Path] = [Path(sys.executable).with_name("jupyter-book"), "build", book]
    started = time.perf_counter()
    log = subprocess.check_output(command, encoding="utf-8")
    return time.perf_counter() - started, log


def report() -> None:
    """Print the figures. The build runs each chapter on one core, and logs what it took."""
    with tempfile.TemporaryDirectory() as folder:
        copy_book(Path(folder))
        cold, log = _build(Path(folder))
        chapter = Path(folder, "book/combining/averaging.ipynb")
        chapter.write_bytes(chapter.read_bytes().replace(b"## Summary", b"## In short"))
        edited, _ = _build(Path(folder))
    print(f"Cold build: {cold:.0f} s. After an edit to one chapter's prose: {edited:.1f} s.\n")
    print("| Chapter | Seconds | GB |\n|---|--:|--:|")
    for row in sorted(re.findall(r"ran book/(\S+) in (\d+) s and ([\d.]+) GB", log)):
        print(f"| {' | '.join(row)} |")
