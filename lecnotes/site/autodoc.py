"""The outline of the API page. Sphinx's autodoc fills it in from the docstrings.

The outline is read from the source, so that a build which keeps the page never loads torch.
"""

import ast
import inspect
import re
from typing import Any

from sphinx.application import Sphinx

from lecnotes.site.chapters import Chapter
from lecnotes.sources import PACKAGE

_EXPORTS = {"Figures": "figures", "Teaching tools": "teaching", "Experiments": "experiments"}


def _syntax(package: str, module: str = "__init__") -> ast.Module:
    return ast.parse((PACKAGE / package / f"{module}.py").read_bytes())


def public_modules(package: str) -> list[str]:
    """The modules of a package whose names have no leading underscore."""
    return sorted(path.stem for path in (PACKAGE / package).glob("[!_]*.py"))


def model_groups() -> dict[str, list[str]]:
    """The modules under each heading in the docstring of ``lecnotes.models``."""
    groups = re.findall(r"(?m)^(\S.*)((?:\n +\S.*)+)", ast.get_docstring(_syntax("models")) or "")
    return {heading: re.findall(r"``(\w+)``", names) for heading, names in groups}


def served(package: str, module: str) -> dict[str, str]:
    """The names that a module loads with ``on_first_use``, and the module that defines each."""
    return {
        str(keyword.arg): ast.literal_eval(keyword.value)
        for node in ast.walk(_syntax(package, module))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "on_first_use"
        for keyword in node.keywords
    }


def _rst(*directives: str) -> str:
    return "```{eval-rst}\n" + "\n\n".join(f".. {line}" for line in directives) + "\n```"


def _section(marks: str, package: str, name: str, chapters: list[Chapter]) -> list[str]:
    module = f"lecnotes.{package}.{name}"
    body = _syntax(package, name).body
    defined = [getattr(node, "name", "") for node in body]
    # A table of functions would be printed as a row of "<function <lambda>>".
    has_table = any(isinstance(getattr(node, "value", None), ast.Dict) for node in body)
    options = "\n   :no-value:" * has_table
    routes = {module, *(f"lecnotes.{package}.{item}" for item in defined)}
    users = [chapter.link() for chapter in chapters if routes & chapter.imports]
    later = [
        f"auto{'class' if item[0].isupper() else 'function'}:: {module}.{item}"
        for item in served(package, name)
    ]
    links = [f"Used in: {' · '.join(users)}"] * bool(users)
    return [f"{marks} `{module}`", *links, _rst(f"automodule:: {module}{options}", *later)]


def _exports(package: str) -> str:
    """All that a package exports. A constant's description lies in the module that sets it."""
    constants = [
        f"autodata:: {node.module}.{alias.name}"
        for node in _syntax(package).body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.name.isupper()
    ]
    return _rst(f"automodule:: lecnotes.{package}", *constants)


def api(chapters: list[Chapter]) -> str:
    """A section for each module, with links to the chapters that import it."""
    blocks = ["## Data"]
    for name in public_modules("data"):
        blocks += _section("###", "data", name, chapters)
    blocks.append("## Models")
    for heading, names in model_groups().items():
        blocks.append(f"### {heading}")
        for name in names:
            blocks += _section("####", "models", name, chapters)
    for heading, package in _EXPORTS.items():
        blocks += [f"## {heading}", f"Import these from `lecnotes.{package}`.", _exports(package)]
    return "\n\n".join(blocks)


def _skip_foreign(app: Sphinx, what: str, name: str, member: Any, *_: Any) -> bool | None:
    """Leave out what other libraries write into our classes. A signature lists the fields."""
    is_field = str(getattr(member, "__doc__", "")).startswith("Alias for field number")
    is_added = inspect.isfunction(member) and not str(member.__module__).startswith("lecnotes")
    return is_field or is_added or None


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-skip-member", _skip_foreign)
