"""Write the record that release 0.1.0, which kept none, would have left in a copy.

Run ``python -m tools.first_record`` in a clone. It runs that release's own ``lecnotes copy``.
"""

import io
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from benchmarks._release import RELEASE
from lecnotes import files
from lecnotes.copying.checksums import checksum
from lecnotes.copying.contents import Form
from lecnotes.copying.record import FIRST_RELEASE, Record
from lecnotes.sources import visible_files

ROOT = Path(__file__).resolve().parents[1]


def first_copies(scratch: Path) -> tuple[Path, Path]:
    """A copy and a handout in ``scratch``, as the release makes them."""
    command = ["git", "archive", "--format=zip", "-0", RELEASE]
    code, copy, handout = (scratch / name for name in ("code", "copy", "handout"))
    zipfile.ZipFile(io.BytesIO(subprocess.check_output(command, cwd=ROOT))).extractall(code)
    for arguments in ([str(copy)], [str(handout), "--no-solutions"]):
        subprocess.check_output([sys.executable, "-m", "lecnotes", "copy", *arguments], cwd=code)
    return copy, handout


def first_record(*copies: Path) -> Record:
    """The checksums of each file in the ``copies``."""
    sums = {
        name: sorted({checksum(name, (copy / name).read_bytes()) for copy in copies})
        for name in visible_files(copies[0])
    }
    return Record(sums, Form(), release="0.1.0")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        files.write(FIRST_RELEASE, first_record(*first_copies(Path(folder))).dumps())
