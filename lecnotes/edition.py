"""An edition of the book: a folder whose ``_toc.yml`` chooses and orders the pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from lecnotes.addresses import find_addresses, installed_from, site_address
from lecnotes.links import FULL_BOOK, SUFFIXES, Links
from lecnotes.sources import PACKAGE, SHIPPED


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
        path = self.root / "_config.yml"
        return _read_yaml(path) if path.exists() else {}

    @property
    def title(self) -> str:
        return str(self.config.get("title") or "")

    @cached_property
    def pages(self) -> dict[str, Path]:
        """Each page's file, relative to ``root``, by its name and in the order of the contents."""
        if not (names := list(self._listed(_read_yaml(self.root / "_toc.yml")))):
            raise ValueError(f"{self.root / '_toc.yml'} lists no pages.")
        return {path.with_suffix("").as_posix(): path for path in map(self._file, names)}

    @cached_property
    def site(self) -> str:
        """Its own address, ending in a slash, or nothing if that is not known."""
        return find_addresses(self.root).site

    @cached_property
    def full_book(self) -> str:
        """The full book's address, ending in a slash, or nothing if that is not known.

        It is ``full_book`` in ``_config.yml``, or else the site that the package was installed
        from, if that has every page. It is never the edition's own address.
        """
        if "full_book" in self.config:
            address = site_address(self.config["full_book"], "full_book in _config.yml")
        elif (address := installed_from()) and not FULL_BOOK.files.keys() <= set(installed().pages):
            return ""
        is_own = address.partition(":")[2].lower() == self.site.partition(":")[2].lower()
        return "" if is_own else address

    @cached_property
    def links(self) -> Links:
        return Links(self.root, self.pages, self.site, self.full_book)

    def relinked(self, markdown: str, page: str) -> str:
        """``page``'s text, with links to omitted pages led to the full book or made plain words."""
        return self.links.relinked(markdown, page)

    def detached(self, markdown: str, page: str) -> str:
        """``page``'s text for a file away from the book: each link is absolute, or plain words."""
        return self.links.detached(markdown, page)

    def _listed(self, entry: Any) -> Iterator[str]:
        if isinstance(entry, list):
            for item in entry:
                yield from self._listed(item)
        elif isinstance(entry, dict):
            yield from (str(entry[key]) for key in ("root", "file") if key in entry)
            for path in sorted(self.root.glob(entry["glob"])) if "glob" in entry else []:
                if path.suffix in SUFFIXES:
                    yield path.relative_to(self.root).as_posix()
            yield from self._listed(list(entry.values()))

    def _file(self, name: str) -> Path:
        for path in [Path(name)] if name.endswith(SUFFIXES) else (Path(name + s) for s in SUFFIXES):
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
