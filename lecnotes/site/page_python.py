"""Puts in the site what the page's Python needs: Pyodide, numpy, this package, and capsules."""

import base64
import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from lecnotes import files
from lecnotes.figures.assets import bundle
from lecnotes.site.browser_packages import FetchError, browser_packages, zipped
from lecnotes.site.execution import stored_outputs
from lecnotes.site.theme.speaking import vendor_folder
from lecnotes.sources import PACKAGE, visible_files

SCRIPTS = Path(__file__).with_name("scripts")
_IN_THE_PAGE = ("data", "exercises", "figures", "language", "models", "teaching")


def _package() -> bytes:
    """The package's modules that can run in a browser, and its small tables."""
    names = [
        name
        for name in visible_files(PACKAGE)
        if name.suffix in (".py", ".csv")
        and (len(name.parts) == 1 or name.parts[0] in _IN_THE_PAGE)
    ]
    return zipped({f"lecnotes/{name.as_posix()}": (PACKAGE / name).read_bytes() for name in names})


def write_python(static: Path, shared: str = "vendor") -> None:
    """Fill the folder ``static``. A file's name changes with its content, so caches stay true.

    The heavy files go in ``shared``, which every language uses.
    """
    packages, package = browser_packages(), _package()
    vendor, own = (
        f"{shared}/{packages.name}/",
        f"{shared}/{hashlib.sha256(package).hexdigest()[:12]}.zip",
    )
    static.mkdir(parents=True, exist_ok=True)
    for old in set((static / shared).glob("*")) - {static / vendor, static / own}:
        shutil.rmtree(old) if old.is_dir() else old.unlink()
    for name in visible_files(packages):
        if not (static / vendor / name).exists():
            files.write(static / vendor / name, (packages / name).read_bytes())
    files.write(static / own, package)
    archives = [f"{vendor}numpy.zip", own]
    large = [f"{vendor}pyodide/{name}" for name in ("pyodide.asm.wasm", "python_stdlib.zip")]
    manifest = {
        "pyodide": f"{vendor}pyodide/",
        "editor": f"{vendor}editor/",
        "archives": archives,
        "sizes": {name: (static / name).stat().st_size for name in large + archives},
    }
    files.write(static / "python.json", json.dumps(manifest).encode())
    files.write(static / "worker.js", (SCRIPTS / "worker.js").read_bytes())
    files.write(static / "page.js", f"{bundle(SCRIPTS / 'page.js')};\n".encode())


def _add_python(app: Sphinx) -> None:
    if app.builder.format == "html":
        try:
            write_python(Path(app.outdir) / "_static" / "lecnotes", vendor_folder(app.config))
        except FetchError as error:
            raise SphinxError(str(error)) from None
        app.add_js_file("lecnotes/page.js", loading_method="defer", priority=600)


def _write_capsules(app: Sphinx, error: Exception | None) -> None:
    """Each figure and exercise that can run in the page left its capsule among the outputs."""
    if error or app.builder.format != "html":
        return
    folder = Path(app.outdir) / "_static" / "lecnotes" / "capsules"
    capsules: dict[str, Any] = {}
    for page in app.env.found_docs:
        for stored in stored_outputs(app, page).glob("*.json"):
            for output in (output for cell in json.loads(stored.read_bytes()) for output in cell):
                capsules |= output.get("metadata", {}).get("lecnotes", {}).get("capsules", {})
    for old in folder.glob("*"):
        if old.name not in capsules:
            old.unlink()
    for key, content in capsules.items():
        if not (folder / key).exists():
            files.write(folder / key, base64.b64decode(content))


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("builder-inited", _add_python)
    app.connect("build-finished", _write_capsules)
