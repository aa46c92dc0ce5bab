"""The outline of the API page, and its entries in Markdown. The source is read, never imported."""

import ast
import re
from collections.abc import Callable, Iterator
from copy import deepcopy

from lecnotes.reference.chapters import Chapter
from lecnotes.reference.markdown import from_docstring
from lecnotes.reference.words import ENGLISH, Words
from lecnotes.sources import PACKAGE

_EXPORTS = {"Figures": "figures", "Teaching tools": "teaching", "Experiments": "experiments"}


def syntax(package: str, module: str = "__init__") -> ast.Module:
    """The parsed source of a module."""
    return ast.parse((PACKAGE / package / f"{module}.py").read_bytes())


def public_modules(package: str) -> list[str]:
    """The modules of a package whose names have no leading underscore."""
    return sorted(path.stem for path in (PACKAGE / package).glob("[!_]*.py"))


def model_groups() -> dict[str, list[str]]:
    """The modules under each heading in the docstring of ``lecnotes.models``."""
    groups = re.findall(r"(?m)^(\S.*)((?:\n +\S.*)+)", ast.get_docstring(syntax("models")) or "")
    return {heading: re.findall(r"``(\w+)``", names) for heading, names in groups}


def served(package: str, module: str) -> dict[str, str]:
    """The names that a module loads with ``on_first_use``, and the module that defines each."""
    return {
        str(keyword.arg): ast.literal_eval(keyword.value)
        for node in syntax(package, module).body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)
        if ast.unparse(node.value.func) == "on_first_use"
        for keyword in node.value.keywords
    }


def exported(package: str) -> dict[str, str]:
    """The names that a package exports, and the module that defines each."""
    body = syntax(package).body
    (names,) = (node for node in body if ast.unparse(node).startswith("__all__ ="))
    return {
        alias.name: str(node.module)
        for node in body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if repr(alias.name) in ast.unparse(names)
    }


def _signature(node: ast.FunctionDef | ast.ClassDef) -> str:
    if isinstance(node, ast.ClassDef):
        for item in node.body:
            if isinstance(item, ast.FunctionDef) and item.name == "__init__":
                return _signature(item)
        fields = [item for item in node.body if isinstance(item, ast.AnnAssign)]
        return f"({', '.join(ast.unparse(field.target) for field in fields)})" if fields else ""
    if any("property" in ast.unparse(item) for item in node.decorator_list):
        return ""
    arguments = deepcopy(node.args)
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return "(" + re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(arguments)) + ")"


def _entries(body: list[ast.stmt], only: str = "", owner: str = "") -> Iterator[str]:
    """Each public name that has a docstring, or the one called ``only``."""
    for node, after in zip(body, [*body[1:], None], strict=True):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            name, words = node.name, ast.get_docstring(node)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(after, ast.Expr):
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            words = ast.get_docstring(ast.Module([after], []))
        else:
            continue
        if words and not name.startswith("_") and only in ("", name):
            arguments = _signature(node) if isinstance(node, ast.FunctionDef | ast.ClassDef) else ""
            yield f"**`{owner}{name}{arguments}`**\n\n{from_docstring(words)}"
            if isinstance(node, ast.ClassDef):
                yield from _entries(node.body, owner=f"{name}.")


def _in_markdown(package: str, module: str, words: Words) -> str:
    tree = syntax(package, module)
    blocks = [from_docstring(ast.get_docstring(tree) or ""), *_entries(tree.body)]
    elsewhere = exported(package) if module == "__init__" else served(package, module)
    homes = {home: syntax(package, home.rpartition(".")[2]) for home in set(elsewhere.values())}
    for name, home in elsewhere.items():
        blocks += _entries(homes[home].body, only=name)
    return words.markdown("api", "\n\n".join(blocks))


def api(
    chapters: list[Chapter],
    words: Words = ENGLISH,
    describe: Callable[[str, str, Words], str] = _in_markdown,
) -> str:
    """A section for each module, with links to the chapters that import it."""

    def section(marks: str, package: str, name: str) -> list[str]:
        module = f"lecnotes.{package}.{name}"
        defined = [getattr(node, "name", "") for node in syntax(package, name).body]
        routes = {module, *(f"lecnotes.{package}.{item}" for item in defined)}
        users = [chapter.link(words) for chapter in chapters if routes & chapter.imports]
        links = [words.say("Used in: %1", " · ".join(users))] * bool(users)
        return [f"{marks} `{module}`", *links, describe(package, name, words)]

    def heading(marks: str, english: str) -> str:
        return f"{marks} {words.heading('api', english)}"

    blocks = [heading("##", "Data")]
    for name in public_modules("data"):
        blocks += section("###", "data", name)
    blocks.append(heading("##", "Models"))
    for group, names in model_groups().items():
        blocks.append(heading("###", group))
        for name in names:
            blocks += section("####", "models", name)
    for title, package in _EXPORTS.items():
        advice = words.passage("api", f"Import these from `lecnotes.{package}`.")
        blocks += [heading("##", title), advice, describe(package, "__init__", words)]
    return "\n\n".join(blocks)
