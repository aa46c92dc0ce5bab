"""A wheel of the very package that built the site, made with no network and no clone."""

import tempfile
from importlib.metadata import distribution, version
from pathlib import Path

from wheel.wheelfile import WheelFile

from lecnotes import files
from lecnotes.sources import PACKAGE, SHIPPED, book_files, visible_files

WHEEL = f"package/lecnotes-{version('lecnotes')}-py3-none-any.whl"
"""Its place in the site."""


def write_wheel(book: Path, site: Path) -> None:
    """Pack the package, with the sources in ``book`` so that an edition keeps to its own."""
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, Path(WHEEL).name)
        _pack(book, draft)
        files.write(site / WHEEL, draft.read_bytes())


def _pack(book: Path, wheel: Path) -> None:
    with WheelFile(wheel, "w") as archive:
        for name in visible_files(PACKAGE):
            if name.parts[0] != SHIPPED.name:
                archive.write(str(PACKAGE / name), f"lecnotes/{name.as_posix()}")
        for name in book_files(book):
            archive.write(str(book / name), f"lecnotes/{SHIPPED.name}/{name.as_posix()}")
        for file in distribution("lecnotes").files or []:
            kept = {"METADATA", "WHEEL", "entry_points.txt", "licenses"} & set(file.parts)
            if kept and file.parts[0] == archive.dist_info_path:
                archive.write(str(file.locate()), file.as_posix())
