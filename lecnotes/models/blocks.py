"""Cutting a large job into blocks whose working arrays stay within the memory limit."""

from lecnotes.models import inputs

_QUICK = 2**22  # more numbers than this in a block gain no speed


def blocks(cases: int, numbers_each: int) -> list[slice]:
    """Slices that cover the cases, if each case needs that many numbers of eight bytes."""
    size = max(1, int(min(_QUICK, inputs.MEMORY_LIMIT / 8) // numbers_each))
    return [slice(start, start + size) for start in range(0, cases, size)]
