"""The files that hold an assignment's cases: pickles, which only the teacher writes."""

import pickle
from pathlib import Path
from typing import Any

VERSION = 1
PRACTICE = "practice-cases.pickle"
"""It lies beside the notebook, and is released with it."""


def hidden_file(assignment: str) -> Path:
    """Its place in the course folder, out of the way of all that nbgrader gives to students."""
    return Path("hidden", f"{assignment}.pickle")


def dumps(content: Any) -> bytes:
    try:
        return pickle.dumps({"version": VERSION, "content": content}, 4)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise ValueError(f"its cases must be data that can be stored ({error})") from None


def read(path: Path) -> Any:
    try:
        stored = pickle.loads(path.read_bytes())
    except OSError as error:
        raise OSError(f"Cannot read {path}: {error.strerror}.") from None
    except (pickle.UnpicklingError, EOFError):
        raise ValueError(f"{path} is damaged. Get a fresh copy.") from None
    if stored["version"] != VERSION:
        raise ValueError(f"{path} needs a newer lecnotes.")
    return stored["content"]
