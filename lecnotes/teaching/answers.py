"""Answers to exercises as plain data, and the first difference between two of them."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from numbers import Number
from typing import Any, NamedTuple

import numpy as np


@dataclass
class Labelled:
    """What a pandas Series or DataFrame holds."""

    labels: list[list[Any]]
    values: Any


class Difference(NamedTuple):
    """A sentence, and whether it is about a slip of shape or type, as opposed to a value."""

    text: str
    slip: bool


def plain(value: Any) -> Any:
    """A copy that needs only numpy. Numbers, tensors and regular lists of them become arrays."""
    if hasattr(value, "detach"):
        value = value.numpy(force=True)
    if hasattr(value, "to_numpy") and hasattr(value, "axes"):
        return Labelled([axis.tolist() for axis in value.axes], plain(value.to_numpy()))
    if isinstance(value, np.ndarray | np.generic):
        return np.array(value) if value.dtype.kind in "biufc" else plain(value.tolist())
    if isinstance(value, Number):
        number: Any = value
        return np.array(float(number) if np.array(number).dtype == object else number)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Set):
        return set(value)
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, list | range):
        return _stacked(list(map(plain, value)))
    return value


@dataclass
class Comparison:
    """Compares plain answers with right ones.

    An entry may be off by ``tolerance`` times its own size plus that of its array's largest entry.
    The second counts as at most 1, so that a huge entry excuses nothing beside it. An entry that
    is zero but for rounding has no size, and takes ``scale``, that of all the right answers.
    Any entry may be off by ``allowance``.
    """

    tolerance: float
    scale: float
    allowance: float = 0

    def first(self, got: Any, right: Any, where: str = "result") -> Difference | None:
        """The first difference, if there is one."""
        return next(self._all(got, right, where), None)

    def _all(self, got: Any, right: Any, where: str) -> Iterator[Difference]:
        if isinstance(got, Labelled) and isinstance(right, Labelled) and got.labels != right.labels:
            yield Difference(f"{where} has the labels {got.labels}, not {right.labels}.", True)
        got, right = (v.values if isinstance(v, Labelled) else v for v in (got, right))
        a, b = _stacked(got), _stacked(right)
        arrays = isinstance(a, np.ndarray) and isinstance(b, np.ndarray)
        other = Difference(f"{where} is {_kind(got)}, but should be {_kind(right)}.", True)
        if arrays and a.shape != b.shape:
            yield other
        elif arrays and isinstance(right, np.ndarray):
            yield from self._entries(a, b, where)
        elif isinstance(right, list | tuple) and (arrays or isinstance(got, list | tuple)):
            if len(got) != len(right):
                yield other
            for i, (mine, theirs) in enumerate(zip(got, right, strict=False)):
                yield from self._all(plain(mine), theirs, f"{where}[{i}]")
        elif type(got) is not type(right):
            yield other
        elif isinstance(right, dict | set):
            noun = "the key " if isinstance(right, dict) else ""
            for key in sorted(set(right) - set(got), key=repr):
                yield Difference(f"{where} lacks {noun}{key!r}.", bool(noun))
            for key in sorted(set(got) - set(right), key=repr):
                yield Difference(f"{where} should not have {noun}{key!r}.", bool(noun))
            for key in right if isinstance(right, dict) else ():
                yield from self._all(got[key], right[key], f"{where}[{key!r}]")  # type: ignore[index]
        elif got != right:
            yield Difference(f"{where} is {got!r}, but should be {right!r}.", False)

    def _entries(self, got: Any, right: Any, where: str) -> Iterator[Difference]:
        if right.size and right.dtype == bool and got.dtype != bool:
            yield Difference(f"{where} should be True or False, not of type {got.dtype}.", True)
        same = got == right
        if {got.dtype.kind, right.dtype.kind} & set("fc"):
            with np.errstate(all="ignore"):
                near = np.isfinite(right) & (abs(got - right) <= self._slack(right))
            same = same | near | (np.isnan(got) & np.isnan(right))
        if not same.all():
            wrong = np.argwhere(~same)
            at = tuple(wrong[0].tolist())
            mine, theirs = _told_apart(got[at].item(), right[at].item())
            index = str(list(at)) if at else ""
            count = f" {len(wrong)} of {right.size} entries differ." * (len(wrong) > 1)
            yield Difference(f"{where}{index} is {mine}, but should be {theirs}.{count}", False)

    def _slack(self, right: Any) -> Any:
        size, top = abs(right * 1.0), largest(right)
        zero = size <= max(100 * float(np.finfo(size.dtype).eps), 1e-9) * self.scale
        dust = self.tolerance * self.scale + 1e-14 * top
        return np.where(zero, dust, self.tolerance * (size + min(top, 1))) + self.allowance


def largest(answer: Any) -> float:
    """The size of the largest finite number in a plain answer, or 0."""
    if isinstance(answer, np.ndarray):
        return float(abs(answer[np.isfinite(answer)] * 1.0).max(initial=0))
    if isinstance(answer, Labelled):
        return largest(answer.values)
    parts = list(answer.values()) if isinstance(answer, dict) else answer
    return max(map(largest, parts), default=0) if isinstance(parts, list | tuple) else 0


def _stacked(value: Any) -> Any:
    """One array from a sequence of arrays of one shape. Anything else stays as it is."""
    if not isinstance(value, list | tuple):
        return value
    parts = list(map(_stacked, value))
    regular = all(isinstance(part, np.ndarray) and part.shape == parts[0].shape for part in parts)
    return np.array(parts) if regular else value


def _kind(value: Any) -> str:
    if isinstance(value, np.ndarray):
        single = "one True or False" if value.dtype == bool else "a single number"
        return f"an array of shape {value.shape}" if value.ndim else single
    if isinstance(value, list | tuple):
        more = ", …" * (len(value) > 3)
        parts = f" ({', '.join(map(_kind, value[:3]))}{more})" * bool(value)
        return f"a {type(value).__name__} of {len(value)}{parts}"
    return "None" if value is None else f"of type {type(value).__name__}"


def _told_apart(a: Any, b: Any) -> tuple[str, str]:
    """Two numbers, with a digit more than it takes to see that they differ."""
    digits = next((n for n in range(3, 17) if f"{a:.{n}g}" != f"{b:.{n}g}"), 16) + 1
    first, second = (str(x) if isinstance(x, int) else f"{x:.{digits}g}" for x in (a, b))
    return first, second
