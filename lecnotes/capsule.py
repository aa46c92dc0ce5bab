"""Carries a notebook's function to the page's Python, with all that it uses.

Functions travel as source, since their bytecode would not suit another version of Python. Values
travel as a pickle that names only numpy, this package and the standard library. A capsule is read
only by the site that wrote it.
"""

import base64
import hashlib
import inspect
import io
import pickle
import symtable
import sys
import textwrap
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np


class CannotTravel(ValueError):
    """Something that a function uses does not exist in the page."""


class Names(dict[str, Any]):
    """A notebook's globals, in which what it imported is imported only when first used."""

    def __init__(self, imports: dict[str, tuple[str, str]], values: dict[str, Any]) -> None:
        super().__init__(values, __name__="__main__")
        self.imports = imports

    def __missing__(self, name: str) -> Any:
        home, attribute = self.imports[name]
        module = import_module(home)
        self[name] = getattr(module, attribute) if attribute else module
        return self[name]


@dataclass
class Capsule:
    """The ``source`` of the function ``name`` and its helpers, and what that source refers to."""

    name: str
    source: str
    imports: dict[str, tuple[str, str]]
    values: dict[str, Any]
    cargo: Any

    def names(self) -> Names:
        """Fresh globals in which to run the source."""
        return Names(self.imports, self.values)

    def as_file(self) -> tuple[dict[str, Any], dict[str, str]]:
        """Its name and size, by which a page asks for it, and its base64 under that name."""
        file = io.BytesIO()
        try:
            _Pickler(file, 4).dump(self)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise CannotTravel(f"a value that cannot be stored ({error})") from None
        data = zlib.compress(file.getvalue())
        key = hashlib.sha256(data).hexdigest()[:20]
        return {"key": key, "size": len(data)}, {key: base64.b64encode(data).decode()}


def from_bytes(data: bytes) -> Capsule:
    """The capsule in a file."""
    return pickle.loads(zlib.decompress(data))


def _in_the_page(module: str) -> bool:
    top = module.partition(".")[0]
    return top in ("numpy", "lecnotes") or (top in sys.stdlib_module_names and top != "__main__")


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        named = inspect.isclass(value) or inspect.isroutine(value)
        home = getattr(value if named else type(value), "__module__", None) or "builtins"
        if not _in_the_page(home):
            what = getattr(value, "__name__", "") if named else f"a {type(value).__name__}"
            raise CannotTravel(f"{what}, from {home}")
        if type(value) is np.ndarray and value.dtype.kind == "f" and value.itemsize > 2:
            with np.errstate(over="ignore"):
                half = value.astype(np.float16)
            if value.size > 1000 and np.array_equal(half, value):  # as the shipped weights are
                return np.asarray, (half, value.dtype)
        return NotImplemented


def globals_used(source: str) -> list[str]:
    """The global names that some code reads."""
    tables, found = [symtable.symtable(source, "<cell>", "exec")], []
    for table in tables:
        tables += table.get_children()
        found += [s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()]
    return found


def _imports(names: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """The modules, functions and classes among ``names`` that the page can import."""
    found = {}
    for name, value in names.items():
        module = isinstance(value, ModuleType)
        home = value.__name__ if module else getattr(value, "__module__", None)
        if isinstance(home, str) and _in_the_page(home):
            attribute = "" if module else getattr(value, "__name__", "")
            if module or getattr(sys.modules.get(home), attribute, None) is value:
                found[name] = home, attribute
    return found


def seal(function: Callable[..., Any], cargo: Any = None) -> Capsule:
    """``function``, the notebook's functions that it calls, and the values that they all use."""
    names = getattr(inspect.unwrap(function), "__globals__", {})
    name = getattr(function, "__name__", "")
    if names.get(name) is not function:
        raise CannotTravel("a function that is not defined by a def at the top of a cell")
    imports = _imports(names | {"np": np})
    sources: dict[str, str] = {}
    values: dict[str, Any] = {}
    seen: set[str] = set()

    def include(name: str) -> None:
        if name in seen or name not in names or name in imports:
            return
        seen.add(name)
        value = names[name]
        written = inspect.unwrap(value) if callable(value) else None
        if isinstance(value, ModuleType):
            raise CannotTravel(f"the module {value.__name__}")
        if getattr(written, "__globals__", None) is not names or value.__name__ != name:
            values[name] = value
            return
        try:
            source = textwrap.dedent(inspect.getsource(value))
        except OSError:
            raise CannotTravel(f"{name}, whose source is not at hand") from None
        for used in globals_used(source):
            include(used)
        sources[name] = source

    include(name)
    return Capsule(name, "\n\n".join(sources.values()), imports, values, cargo)
