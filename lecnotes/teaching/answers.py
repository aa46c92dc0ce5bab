"""Answers to exercises as plain data, and the first difference between two of them."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from lecnotes.language import worded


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
            labels = worded("%1 has the labels %2, not %3.", where, got.labels, right.labels)
            yield Difference(labels, True)
        got, right = (v.values if isinstance(v, Labelled) else v for v in (got, right))
        a, b = _stacked(got), _stacked(right)
        arrays = isinstance(a, np.ndarray) and isinstance(b, np.ndarray)
        other = Difference(_instead(where, _kind(got), _kind(right)), True)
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
            yield from _members(got, right, where)
            for key in right if isinstance(right, dict) else ():
                yield from self._all(got[key], right[key], f"{where}[{key!r}]")  # type: ignore[index]
        elif got != right:
            yield Difference(_instead(where, repr(got), repr(right)), False)

    def _entries(self, got: Any, right: Any, where: str) -> Iterator[Difference]:
        if right.size and right.dtype == bool and got.dtype != bool:
            kind = worded("%1 should be True or False, not of type %2.", where, got.dtype)
            yield Difference(kind, True)
        same = got == right
        if {got.dtype.kind, right.dtype.kind} & set("fc"):
            with np.errstate(all="ignore"):
                near = np.isfinite(right) & (abs(got - right) <= self._slack(right))
            same = same | near | (np.isnan(got) & np.isnan(right))
        if not same.all():
            wrong = np.argwhere(~same)
            at = tuple(wrong[0].tolist())
            mine, theirs = _told_apart(got[at].item(), right[at].item())
            text = _instead(where + (str(list(at)) if at else ""), mine, theirs)
            if len(wrong) > 1:
                text = worded("%1 %2 of %3 entries differ.", text, len(wrong), right.size)
            yield Difference(text, False)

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


def _instead(where: str, got: str, right: str) -> str:
    return worded("%1 is %2, but should be %3.", where, got, right)


def _members(got: Any, right: Any, where: str) -> Iterator[Difference]:
    """What one set or dict has and the other lacks."""
    keyed = isinstance(right, dict)

    def named(key: Any) -> str:
        return worded("the key %1", repr(key)) if keyed else repr(key)

    for key in sorted(set(right) - set(got), key=repr):
        yield Difference(worded("%1 lacks %2.", where, named(key)), keyed)
    for key in sorted(set(got) - set(right), key=repr):
        yield Difference(worded("%1 should not have %2.", where, named(key)), keyed)


def _kind(value: Any) -> str:
    if isinstance(value, np.ndarray):
        single = worded("one True or False") if value.dtype == bool else worded("a single number")
        return worded("an array of shape %1", value.shape) if value.ndim else single
    if isinstance(value, list | tuple):
        more = ", …" * (len(value) > 3)
        parts = f" ({', '.join(map(_kind, value[:3]))}{more})" * bool(value)
        return worded("a %1 of %2", type(value).__name__, len(value)) + parts
    return "None" if value is None else worded("of type %1", type(value).__name__)


def _told_apart(a: Any, b: Any) -> tuple[str, str]:
    """Two numbers, with a digit more than it takes to see that they differ."""
    digits = next((n for n in range(3, 17) if f"{a:.{n}g}" != f"{b:.{n}g}"), 16) + 1
    first, second = (str(x) if isinstance(x, int) else f"{x:.{digits}g}" for x in (a, b))
    return first, second
