"""The API page's entries, which Sphinx's autodoc makes from the docstrings."""

import ast
import inspect
import re
from typing import Any

from sphinx.application import Sphinx

from lecnotes.language.phrasebook import has_words
from lecnotes.reference.api import exported, served, syntax
from lecnotes.reference.markdown import from_docstring
from lecnotes.reference.words import Words
from lecnotes.site.translation import UNTRANSLATED, words


def directives(package: str, module: str, _: Words) -> str:
    """What asks autodoc for a module, or for all that a package exports."""
    if module == "__init__":
        # A constant's description lies in the module that sets it.
        names = exported(package).items()
        lines = [f"automodule:: lecnotes.{package}"]
        lines += [f"autodata:: {home}.{name}" for name, home in names if name.isupper()]
    else:
        path, body = f"lecnotes.{package}.{module}", syntax(package, module).body
        # A table of functions would be printed as a row of "<function <lambda>>".
        has_table = any(isinstance(getattr(node, "value", None), ast.Dict) for node in body)
        lines = [f"automodule:: {path}" + "\n   :no-value:" * has_table]
        lines += [
            f"auto{'class' if name[0].isupper() else 'function'}:: {path}.{name}"
            for name in served(package, module)
        ]
    return "```{eval-rst}\n" + "\n\n".join(f".. {line}" for line in lines) + "\n```"


def _skip_foreign(app: Sphinx, what: str, name: str, member: Any, *_: Any) -> bool | None:
    """Leave out what other libraries write into our classes. A signature lists the fields."""
    is_field = str(getattr(member, "__doc__", "")).startswith("Alias for field number")
    is_added = inspect.isfunction(member) and not str(member.__module__).startswith("lecnotes")
    return is_field or is_added or None


def _translated(block: str, spoken: Words) -> str:
    """Markdown's escapes are those of reStructuredText, where code needs a space on either side."""
    message = from_docstring(block).replace("\n", " ")
    if message.startswith("````") or not has_words(message):
        return block
    if found := spoken.of("api").messages.get(message):
        text = re.sub("``.+?``", r"\\ \g<0>\\ ", found)
    else:
        text = f".. rst-class:: {' '.join(UNTRANSLATED)}\n\n   {message}"
    return text + "\n\n::" * block.endswith("::")


def _translate(
    app: Sphinx, what: str, name: str, member: Any, options: Any, lines: list[str]
) -> None:
    if not (spoken := words(app.config)).is_english:
        blocks = "\n".join(lines).strip("\n").split("\n\n")
        lines[:] = [*"\n\n".join(_translated(block, spoken) for block in blocks).split("\n"), ""]


def connect(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-skip-member", _skip_foreign)
    app.connect("autodoc-process-docstring", _translate)
