"""The source code that a chapter shows."""

import ast
import inspect
import textwrap
from functools import cached_property
from typing import Any


def bare(item: Any) -> Any:
    """The function or class as it was written, without what decorators have put around it."""
    if isinstance(item, property):
        item = item.fget
    elif isinstance(item, cached_property):
        item = item.func
    return inspect.unwrap(getattr(item, "__func__", item))


def listing(item: Any) -> str:
    """The source of a function, method or class, without its ``@entry(...)`` lines."""
    code = textwrap.dedent(inspect.getsource(bare(item)))
    hidden = {
        number
        for node in ast.walk(ast.parse(code))
        for decorator in getattr(node, "decorator_list", [])
        if isinstance(decorator, ast.Call) and ast.unparse(decorator.func) == "entry"
        for number in range(decorator.lineno, (decorator.end_lineno or decorator.lineno) + 1)
    }
    lines = enumerate(code.splitlines(keepends=True), 1)
    return "".join(line for number, line in lines if number not in hidden)
