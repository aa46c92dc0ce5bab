"""Fetches the third-party code that pages load, once, checked against the pins in ``packages``."""

import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

from deno import find_deno_bin
from platformdirs import user_cache_path

PINS = Path(__file__).with_name("packages")

_PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
_EDITOR = ("index", "extensions/commands/index", "languages/python", "prism/languages/python")
_FACE = re.compile(r"-(latin|greek)-400-normal|-4-latin-(ext-400-normal|400-italic|600-normal)")
_PLATFORM = "--python-version=3.14 --abi=cp314 --platform=pyemscripten_2026_0_wasm32"
_ESBUILD = "--bundle --minify --define:global=window --define:define.amd=false --loader:.css=empty"
_UNUSED = re.compile(r"/(tests|f2py|include|_pyinstaller|_examples)/|\.(pyi|pxd|a|c|h)$|/RECORD$")


class FetchError(RuntimeError):
    """The packages could not be had."""


def browser_packages() -> Path:
    """A folder of the files to serve, in the user's cache or under ``LECNOTES_CACHE``."""
    recipe = [Path(__file__), *sorted(PINS.glob("*.*"))]
    name = hashlib.sha256(b"".join(path.read_bytes() for path in recipe)).hexdigest()[:12]
    folder = Path(os.environ.get("LECNOTES_CACHE") or user_cache_path("lecnotes")) / name
    if not folder.exists():
        print("Fetching Python and scripts for the pages. This happens once.", flush=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            work = Path(shutil.copytree(PINS, Path(scratch, "work")))
            _fetch(work)
            _gather(work, Path(scratch, "ready"))
            if not folder.exists():  # another build may have been quicker
                Path(scratch, "ready").rename(folder)
    return folder


def _fetch(work: Path) -> None:
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    commands = {
        "the npm registry": [find_deno_bin(), "install", "--frozen"],
        "PyPI": [*pip, *_PLATFORM.split(), "--require-hashes", "--retries=1", "-r", "numpy.txt"],
    }
    settings = {"DENO_TLS_CA_STORE": "system,mozilla", "DENO_DIR": str(work / "deno")}
    environment = settings | dict(os.environ) | {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1"}
    for source, command in commands.items():
        run = subprocess.run(command, cwd=work, env=environment, capture_output=True, check=False)
        if run.returncode:
            reason = "\n".join(run.stderr.decode(errors="replace").strip().splitlines()[-6:])
            raise FetchError(
                f"The page's Python could not be fetched from {source}. The first build needs the "
                f"network, and later ones do not. Connect, and build again.\n{reason}"
            )
    join = [find_deno_bin(), "run", "-A", "npm:esbuild", "lean.js", "--outfile=lean.min.js"]
    join += [*_ESBUILD.split(), "--log-level=error"]
    subprocess.run(join, cwd=work, env=environment, check=True)


def _gather(work: Path, ready: Path) -> None:
    def copy(source: Path, target: str) -> None:
        (ready / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, ready / target)

    modules = work / "node_modules"
    for name in (*_PYODIDE, "pyodide-lock.json"):
        copy(modules / "pyodide" / name, f"pyodide/{name}")
    editor = (modules / "prism-code-editor").resolve()
    copy(editor / "LICENSE", "editor/LICENSE")
    dist = editor / "dist"
    for path in {dist / "layout.css", *_with_imports(dist / f"{name}.js" for name in _EDITOR)}:
        copy(path, f"editor/{path.relative_to(dist).as_posix()}")
    katex = modules / "katex" / "dist"
    for path in (katex / "katex.mjs", katex / "katex-swap.min.css", *katex.glob("fonts/*.woff2")):
        copy(path, f"katex/{path.relative_to(katex).as_posix()}")
    copy(modules / "katex" / "LICENSE", "katex/LICENSE")
    for name in ("dist/umd/index.js", "LICENSE.txt"):
        copy(modules / "minisearch" / name, f"minisearch/{Path(name).name}")
    for name in ("dist/reveal.js", "dist/reveal.css", "dist/plugin/notes.js", "LICENSE"):
        copy(modules / "reveal.js" / name, f"reveal/{Path(name).name}")
    copy(work / "lean.min.js", "plotly/lean.min.js")
    copy(modules / "plotly.js" / "LICENSE", "plotly/LICENSE")
    for font in (modules / "@fontsource").iterdir():
        for path in (font / "LICENSE", font / "unicode.json", *font.glob("files/*.woff2")):
            if path.suffix != ".woff2" or _FACE.search(path.name):
                copy(path, f"fonts/{font.name}/{path.name}")
    with zipfile.ZipFile(next(work.glob("numpy-*.whl"))) as wheel:
        used = {name: wheel.read(name) for name in wheel.namelist() if not _UNUSED.search(name)}
    (ready / "numpy.zip").write_bytes(zipped(used))


def _with_imports(modules: Iterable[Path]) -> set[Path]:
    found = set(modules)
    for path in list(found):
        names = re.findall(r'(?m)^(?:import|export)\b[^"\n]*"(\.[^"]+)";', path.read_text("utf-8"))
        found |= _with_imports((path.parent / name).resolve() for name in names)
    return found


def zipped(files: dict[str, bytes]) -> bytes:
    """An archive that depends on nothing but the names and contents."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as target:
        for name, content in sorted(files.items()):
            target.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()
