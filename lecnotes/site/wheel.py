"""A wheel of the very package that built the site, made with no network and no clone."""

import tempfile
from importlib.metadata import distribution, version
from pathlib import Path

from wheel.wheelfile import WheelFile

from lecnotes import files, notebooks
from lecnotes.edition import Edition
from lecnotes.sources import PACKAGE, SHIPPED, visible_files
from lecnotes.sources.needs import with_needs

_PLACE = "package/lecnotes-{}-py3-none-any.whl"
WHEEL = _PLACE.format(version("lecnotes"))
"""Its place in the site."""

RELEASES = ("0.1.0",)
"""Notebooks downloaded from these releases' sites ask for the wheel under their version's name.
So it is there too: given an address, pip takes the version from inside the file."""


def write_wheel(book: Path, site: Path) -> None:
    """Pack the package, with the edition in ``book`` as its book."""
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, Path(WHEEL).name)
        _pack(book, draft)
        for place in {WHEEL, *map(_PLACE.format, RELEASES)}:
            files.write(site / place, draft.read_bytes())


def _sources(edition: Edition) -> dict[Path, bytes]:
    """Its notebooks go without outputs, which might show what a solution gives."""
    pages = {
        name: notebooks.dumps(notebooks.tidy(notebooks.read(edition.root / name)))
        if name.suffix == ".ipynb"
        else (edition.root / name).read_bytes()
        for name in edition.pages.values()
    }
    return with_needs(edition.root, pages, edition.config)


def _pack(book: Path, wheel: Path) -> None:
    with WheelFile(wheel, "w") as archive:
        for name in visible_files(PACKAGE):
            if name.parts[0] != SHIPPED.name:
                archive.write(str(PACKAGE / name), f"lecnotes/{name.as_posix()}")
        for name, content in _sources(Edition(book)).items():
            archive.writestr(f"lecnotes/{SHIPPED.name}/{name.as_posix()}", content)
        for file in distribution("lecnotes").files or []:
            kept = {"METADATA", "WHEEL", "entry_points.txt", "licenses"} & set(file.parts)
            if kept and file.parts[0] == archive.dist_info_path:
                archive.write(str(file.locate()), file.as_posix())
