"""An nbgrader course folder, into which assignments are written and never rewritten."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from lecnotes import files, notebooks
from lecnotes.homework import stored
from lecnotes.homework.assignment import Assignment

CONFIG = "nbgrader_config.py"
_TIMEOUT = 120
_SPARE_SECONDS = 10
"""What a cell may need beyond its own time, for a new kernel and the earlier cells."""
_NEW_CONFIG = """\
c = get_config()

c.CourseDirectory.course_id = {course_id!r}

# Assignments stop their own slow cells, so this is only a last resort.
c.Execute.timeout = {timeout}

# To release and collect, name a folder that you and your students can all write to.
# c.Exchange.root = "/srv/nbgrader/exchange"
"""


@dataclass(frozen=True)
class Course:
    folder: Path

    @cached_property
    def config(self) -> Config:
        path = self.folder / CONFIG
        if not path.is_file():
            return Config({"Execute": {"timeout": _TIMEOUT}})
        try:
            return PyFileConfigLoader(CONFIG, str(self.folder)).load_config()
        except Exception as error:
            raise ValueError(f"{path} raised {type(error).__name__}: {error}") from None

    @property
    def _root(self) -> Path:
        return self.folder / self.config.CourseDirectory.get("root", "")

    def notebook(self, name: str) -> Path:
        sources = self.config.CourseDirectory.get("source_directory", "source")
        return self._root / sources / name / f"{name}.ipynb"

    def hidden(self, name: str) -> Path:
        return self._root / stored.hidden_file(name)

    def check_free(self, name: str) -> None:
        """Raise unless a new assignment can have this name."""
        if not re.fullmatch(r"\w[\w.-]*", name) or name.endswith(".ipynb"):
            raise ValueError(
                f"Start with a name for the assignment, such as week-1. {name!r} will not do."
            )
        paths = self.notebook(name).parent, self.hidden(name)
        if taken := " and ".join(str(path) for path in paths if path.exists()):
            raise ValueError(f"{name} exists. Choose another name, or first remove {taken}.")

    def advice(self, seconds: float) -> str:
        """What to change in the configuration, if nbgrader would stop a cell too soon."""
        general = self.config.ExecutePreprocessor.get("timeout", 30)
        limit, wanted = self.config.Execute.get("timeout", general), seconds + _SPARE_SECONDS
        is_short = limit is not None and 0 < limit < wanted
        return f"Set c.Execute.timeout to at least {wanted:g} in {CONFIG}." * is_short

    def write(self, assignment: Assignment) -> None:
        notebook = self.notebook(assignment.name)
        if not (self.folder / CONFIG).exists():
            course_id = re.sub(r"[^\w-]+", "-", self.folder.resolve().name)
            files.write(
                self.folder / CONFIG,
                _NEW_CONFIG.format(course_id=course_id, timeout=_TIMEOUT).encode(),
            )
        secret = {"seed": assignment.seed, "cases": assignment.hidden_cases}
        files.write(self.hidden(assignment.name), stored.dumps(secret))
        self.hidden(assignment.name).chmod(0o640)
        if assignment.practice:
            files.write(notebook.with_name(stored.PRACTICE), stored.dumps(assignment.practice))
        files.write(notebook, notebooks.dumps(assignment.notebook()))
