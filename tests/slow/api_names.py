"""Prints the API page of the package on Python's path, in the form of ``release_names.txt``."""

import inspect
import re
from pkgutil import resolve_name

from lecnotes.reference.api import api

LINE = r"(?m)^(?:#+ |Import these from )`(lecnotes[\w.]+)`|^\*\*`(\(.*?\)|[\w.]+)(\(?)"


def arguments(function):
    """Without annotations, the values of defaults, or private names."""
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for name, each in inspect.signature(function).parameters.items()
        if name not in ("self", "cls") and not name.startswith("_")
    ]
    return str(inspect.Signature(bare))


if __name__ == "__main__":
    module = ""
    for heading, entry, is_called in re.findall(LINE, api([])):
        module = heading or module
        for name in (f"{module}:{name}" for name in re.findall(r"[\w.]+", entry)):
            print(name + (arguments(resolve_name(name)) if is_called else ""))
