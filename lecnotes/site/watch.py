"""Runs inside a chapter's kernel, and logs the state of each file just before it is first used.

It is run by path and needs the standard library alone, so a chapter rests on nothing for its sake.
"""

import hashlib
import json
import os
import site
import sys
import sysconfig
import threading
from collections.abc import Callable
from functools import wraps
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

_VOLATILE = ("/proc/", "/sys/", "/dev/")
_CACHES = {"__pycache__", ".ipynb_checkpoints"}
_FOLDERS = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
_LIBRARIES = tuple(folder + os.sep for folder in _FOLDERS)


def state(path: str) -> str:
    """A hash of a file's content or, if ``path`` ends in a slash, of a folder's names."""
    try:
        if path.endswith(os.sep):
            names = sorted({entry.name for entry in Path(path).iterdir()} - _CACHES)
            return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:20]
        if not Path(path).is_file():
            return "no file" if Path(path).exists() else "absent"
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:20]
    except (OSError, ValueError):
        return "unreadable"


class Watcher:
    """Appends a line of JSON to ``log`` for each path that the process uses."""

    def __init__(self, log: str) -> None:
        self.log = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self.seen: set[str] = set()
        self.scratch: tuple[str, ...] = ()
        self.thread = threading.local()

    def note(self, path: Any, listed: bool = False, made: bool = False) -> None:
        """Log ``path``, unless the process ``made`` its content."""
        if getattr(self.thread, "busy", False) or not isinstance(path, str | bytes | os.PathLike):
            return
        self.thread.busy = True
        try:
            name = str(Path(os.fsdecode(path)).absolute())
            name = name.rstrip(os.sep) + os.sep if listed else name
            ignored = (name + os.sep).startswith(_VOLATILE + self.scratch) or "__pycache__" in name
            if name not in self.seen and not ignored:
                self.seen.add(name)
                if not made:
                    os.write(self.log, json.dumps([name, state(name)]).encode() + b"\n")
        finally:
            self.thread.busy = False

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Hear Python's audit events."""
        if event == "open":
            self.note(arguments[0], made=bool(arguments[2] & (os.O_TRUNC | os.O_EXCL)))
        elif event in ("os.listdir", "os.scandir"):
            # An import lists whole folders to look for one name, which ``find_spec`` notes.
            if "importlib" not in sys._getframe(1).f_globals.get("__name__", ""):
                self.note("." if arguments[0] is None else arguments[0], listed=True)
        elif event == "import":  # the file of a compiled module
            self.note(arguments[1])
        elif event == "sqlite3.connect":
            self.note(arguments[0])
        elif event == "tempfile.mkdtemp":
            self.scratch += (str(Path(os.fsdecode(arguments[0])).absolute()) + os.sep,)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """Note each place from which a new file could answer this import, and find nothing."""
        for folder in sys.path if path is None else path:
            if path is None or not str(folder).startswith(_LIBRARIES):
                for ending in ("", ".py"):
                    self.note(Path(folder, name.rpartition(".")[2] + ending))

    def noting(self, look: Callable[..., Any]) -> Callable[..., Any]:
        """``look`` with its path noted, as asking whether a file exists raises no audit event."""

        @wraps(look)
        def noted(path: Any, *arguments: Any, **options: Any) -> Any:
            self.note(path)
            return look(path, *arguments, **options)

        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if look in able:
                able.add(noted)
        return noted


def watch(log: str) -> None:
    """Log what this process has loaded, and all that it uses from now on."""
    watcher, from_cache = Watcher(log), SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        """Only libraries load from a .pyc, which misses an edit of equal size within a second."""
        watcher.note(loader.path)
        if loader.path.startswith(_LIBRARIES):
            return from_cache(loader, name)
        return loader.source_to_code(loader.get_data(loader.path), loader.path)

    for module in list(sys.modules.values()):
        watcher.note(getattr(module, "__dict__", {}).get("__file__"))
    SourceFileLoader.get_code = get_code  # type: ignore[assignment]
    for name in ("stat", "access"):
        setattr(os, name, watcher.noting(getattr(os, name)))
    sys.meta_path.insert(0, watcher)
    sys.addaudithook(watcher.audit)
