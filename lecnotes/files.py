"""The one way in which the package writes a file."""

import os
import shutil
import uuid
from pathlib import Path


def write(path: Path, data: bytes) -> None:
    """Leave at ``path`` either the whole of ``data``, or whatever was there before.

    Missing folders are made, a file keeps its permissions, and a link leads to the new content.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                if target.exists():
                    target.open("ab").close()  # a rename alone would replace a read-only file
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(f"Cannot write {path}: {error.strerror}.") from None
