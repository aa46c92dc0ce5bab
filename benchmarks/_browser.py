"""Chromium, a file server and a JupyterLab on loopback, for the benchmarks and the tests."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page

from lecnotes import serving
from lecnotes.pdf.browser import chromium

ROOT = Path(__file__).parent.parent
SITE = ROOT / "_build" / "html"
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """The address of ``folder``, served over HTTP."""
    with serving.server(folder) as server:
        poll = {"poll_interval": 0.05}  # a shutdown waits for this
        threading.Thread(target=server.serve_forever, kwargs=poll, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def open_in_lab(browser: Browser, notebook: Path) -> Iterator[Page]:
    """A page of a real JupyterLab, with ``notebook`` open and its kernel ready."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token, home = (
        secrets.token_hex(),
        Path(tempfile.mkdtemp(prefix=".jupyter", dir=notebook.parent)),
    )
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR")
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += [f"--port={port}", "--port-retries=0", f"--IdentityProvider.token={token}"]
    command += ["--LabApp.expose_app_in_browser=True", "--LabApp.news_url=None"]
    command += ["--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = os.environ | dict.fromkeys(folders, str(home))
    lab = subprocess.Popen(command, cwd=notebook.parent, env=environment, stderr=subprocess.DEVNULL)
    page = browser.new_page(viewport={"width": 1200, "height": 1400})
    try:
        while not list(home.glob("jpserver-*-open.html")):
            if lab.poll() is not None:
                raise RuntimeError("JupyterLab did not start.")
            time.sleep(0.2)
        page.set_default_timeout(180_000)
        page.goto(f"http://127.0.0.1:{port}/lab/tree/{notebook.name}?token={token}")
        page.wait_for_function(f"{KERNEL}?.status === 'idle'")
        yield page
    finally:
        page.close()
        lab.terminate()
        lab.wait()


def command_in_lab(page: Page, command: str) -> None:
    """Run one of JupyterLab's commands, such as ``notebook:run-all-cells``, to its end."""
    page.evaluate("async (command) => void await jupyterapp.commands.execute(command)", command)


if __name__ == "__main__":
    try:
        with chromium() as found:
            print(f"Chromium {found.version}")
    except OSError as error:
        sys.exit(str(error))
