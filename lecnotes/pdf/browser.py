"""Finds and starts Chromium."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright


@contextmanager
def chromium(*preferred: str) -> Iterator[Browser]:
    """One of the ``preferred`` programs, the system's Chromium or Chrome, or Playwright's own."""
    with sync_playwright() as playwright:
        names = (*preferred, "chromium", "google-chrome", playwright.chromium.executable_path)
        path = next(filter(None, map(shutil.which, names)), None)
        if path is None:
            raise OSError(
                "Chromium is needed. Install it with `apt-get install chromium`, "
                f"or with `{sys.executable} -m playwright install chromium`."
            )
        # Or the headless shell would set text wider than Chromium does.
        yield playwright.chromium.launch(executable_path=path, args=["--font-render-hinting=none"])
