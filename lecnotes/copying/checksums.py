"""Tells a file that someone has worked in from one that was only opened, or passed through git.

Records hold these checksums, so a change to how they are made needs a new version of the record.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

_VIEW = {"collapsed", "jupyter", "scrolled", "trusted"}
_KERNEL = {"kernelspec", "language_info", "widgets"}


def checksum(name: Path, content: bytes) -> str:
    """The same for either line ending, and for a notebook that Jupyter saved without running."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):  # then its bytes count
        if name.suffix == ".ipynb":
            content = json.dumps(_substance(json.loads(content)), sort_keys=True).encode()
        elif b"\0" not in content:
            content = content.decode("utf-8-sig").replace("\r\n", "\n").encode()
    return hashlib.sha256(content).hexdigest()


def checksum_at(path: Path) -> str | None:
    """That of the file at ``path``, if there is one."""
    return checksum(path, path.read_bytes()) if path.is_file() else None


def _substance(notebook: dict[str, Any]) -> list[Any]:
    cells = [
        [
            cell["cell_type"],
            "".join(cell["source"]),
            cell.get("outputs") or [],
            cell.get("attachments") or {},
            _without(_VIEW, cell["metadata"]),
        ]
        for cell in notebook["cells"]
    ]
    metadata = notebook["metadata"]
    return [cells, _without(_KERNEL, metadata), metadata.get("kernelspec", {}).get("name")]


def _without(keys: set[str], metadata: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in metadata.items() if key not in keys and value != []}
