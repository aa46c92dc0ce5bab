"""Serves a built site to this machine alone, since a page's Python cannot run from a file."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

_LOOPBACK = "127.0.0.1"
# Some systems' own tables get these wrong, and a browser then refuses the file.
_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}


class _Handler(SimpleHTTPRequestHandler):
    extensions_map = SimpleHTTPRequestHandler.extensions_map | _TYPES

    def send_head(self) -> Any:
        if urlsplit(f"//{self.headers['Host']}").hostname not in (_LOOPBACK, "localhost"):
            return self.send_error(403, "This site is served to this machine alone.")
        return super().send_head()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # so that a new build shows at once
        super().end_headers()

    def log_message(self, *_: Any) -> None:
        pass


def find_site(folder: Path) -> Path:
    """The built site in ``folder``, or of the book in it."""
    for site in (folder / "_build" / "html", folder):
        if (site / "index.html").is_file() and (site / "_static").is_dir():
            return site
    raise ValueError(f"There is no built site in {folder}. Build one with `jupyter-book build`.")


def server(site: Path, port: int = 0) -> ThreadingHTTPServer:
    """A server of the folder ``site`` on loopback. Port 0 stands for any free one."""
    if not 0 <= port < 2**16:
        raise ValueError(f"The port must be from 0 to 65535, not {port}.")
    try:
        return ThreadingHTTPServer((_LOOPBACK, port), partial(_Handler, directory=str(site)))
    except OSError as error:
        raise OSError(f"Cannot use port {port}: {error.strerror}. Choose another --port.") from None
