"""What an assignment's notebook calls. Released notebooks hold these names, so keep them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

from IPython.utils.capture import capture_output

from lecnotes.homework import stored
from lecnotes.teaching.claims import FalseClaim
from lecnotes.teaching.exercises import Function
from lecnotes.teaching.notices import notice

_FOLDER = Path.cwd()
"""The notebook's, noted before a student's code can leave it."""

_read = cache(stored.read)


class NoMarks(FalseClaim):
    """nbgrader gives a cell that raises no marks. The feedback shows the reason alone."""


def _under_nbgrader() -> bool:
    return "NBGRADER_EXECUTION" in os.environ


@contextmanager
def _unheard() -> Iterator[None]:
    """What an answer prints might show a hidden case, and a mere warning would cost its marks."""
    with (
        Path(os.devnull).open("w", encoding="utf-8", errors="replace") as nowhere,
        capture_output(stdout=False, stderr=False),
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
    ):
        yield


def begin(seconds: float) -> None:
    """While nbgrader runs the notebook, stop any later cell that takes longer than this."""
    if _under_nbgrader():
        from lecnotes.homework.guard import take_over

        take_over(seconds, NoMarks)


def practise(exercise: str, attempt: Function) -> None:
    """Check an answer on the visible cases. Under nbgrader, a wrong one raises."""
    checker = _read(_FOLDER / stored.PRACTICE)[exercise]
    if not _under_nbgrader():
        checker(attempt)
        return
    with _unheard():
        verdict, headline, lines = checker.judge(attempt)
    if verdict != "passed":
        raise NoMarks("\n".join([headline, *lines]))
    notice("exercise", verdict, "Correct on the practice cases.", [])


def mark(assignment: str, exercise: str, attempt: Function) -> None:
    """Raise unless an answer passes the hidden cases of the course around the notebook."""
    name = stored.hidden_file(assignment)
    path = next((folder / name for folder in _FOLDER.parents if (folder / name).is_file()), None)
    if path is None:
        raise NoMarks(f"This was not marked, because the course folder has no {name}.")
    hidden = _read(path)["cases"][exercise]
    with _unheard():
        complaint = hidden.complaint(attempt)
    if complaint:
        raise NoMarks("\n".join(complaint))
    notice("exercise", "passed", f"Correct on all {len(hidden.cases)} hidden cases.", [])
