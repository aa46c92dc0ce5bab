"""The door in front of an equation, where a reader's arguments are converted and checked."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


def entry(
    prepare: Callable[..., dict[str, Any] | None], finish: Callable[[Any], Any] | None = None
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Let an equation be called on anything array-like, and keep its own lines to the maths.

    ``prepare`` names the arguments that it wants to see. It raises if one is unfit, and returns
    those that it has converted, by name. ``finish`` is applied to the result. ``show_source``
    shows the equation alone, and ``inspect.unwrap`` gives it to a loop that needs no checks.
    """
    wanted = list(inspect.signature(prepare).parameters)

    def decorate(equation: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(equation)

        @wraps(equation)
        def checked(*args: P.args, **kwargs: P.kwargs) -> R:
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            call.arguments.update(prepare(*(call.arguments[name] for name in wanted)) or {})
            result = equation(*call.args, **call.kwargs)
            return finish(result) if finish else result

        return checked

    return decorate


def total(errors: Any) -> Any:
    """One net's error as it is, or the sum over a batch, which gives each its own gradient."""
    return errors.sum() if errors.ndim else errors
