"""An edition of the book: a folder whose ``_toc.yml`` chooses and orders the pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from lecnotes.sources import PACKAGE, SHIPPED

_SUFFIXES = (".ipynb", ".md")


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except OSError as error:
        raise OSError(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is damaged: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise ValueError(f"{path} is damaged: it must hold keys and values.")
    return content


@dataclass(frozen=True)
class Edition:
    """The book in the folder ``root``."""

    root: Path

    @cached_property
    def config(self) -> dict[str, Any]:
        return _read_yaml(self.root / "_config.yml")

    @property
    def title(self) -> str:
        return str(self.config.get("title", ""))

    @cached_property
    def pages(self) -> dict[str, Path]:
        """Each page's file, relative to ``root``, by its name and in the order of the contents."""
        names = self._listed(_read_yaml(self.root / "_toc.yml"))
        return {path.with_suffix("").as_posix(): path for path in map(self._file, names)}

    def _listed(self, entry: Any) -> Iterator[str]:
        if isinstance(entry, list):
            for item in entry:
                yield from self._listed(item)
        elif isinstance(entry, dict):
            yield from (str(entry[key]) for key in ("root", "file") if key in entry)
            for path in sorted(self.root.glob(entry["glob"])) if "glob" in entry else []:
                if path.suffix in _SUFFIXES:
                    yield path.relative_to(self.root).as_posix()
            yield from self._listed(list(entry.values()))

    def _file(self, name: str) -> Path:
        for path in (
            [Path(name)] if name.endswith(_SUFFIXES) else (Path(name + s) for s in _SUFFIXES)
        ):
            if (self.root / path).is_file():
                return path
        raise ValueError(f"{self.root / '_toc.yml'} lists {name}, but there is no such page.")


def installed() -> Edition:
    """The book that came with the package."""
    return Edition(SHIPPED if SHIPPED.exists() else PACKAGE.parent)


def around(path: Path) -> Edition | None:
    """The edition that ``path`` lies in, if any."""
    folders = [path.resolve(), *path.resolve().parents]
    return next((Edition(folder) for folder in folders if (folder / "_toc.yml").is_file()), None)
