"""Error functions of outputs ``y`` and targets ``t``, as lists, arrays or tensors.

A loss is the mean over cases. For a batch of nets it is summed over the members, so that each
member gets the gradient it would get alone. Shapes are checked, never broadcast by accident.

>>> float(squared_error([1.0, 2.0], [1.0, 4.0]))
2.0
>>> round(float(cross_entropy([[0.0, 0.0]], [1])), 3)
0.693
"""

from typing import Any

from lecnotes.models.arrays import Array, cast, is_tensor
from lecnotes.models.entry import entry
from lecnotes.models.inputs import NUMPY, as_labels, as_rows, kind_of


def as_outputs(y: Any, name: str, like: Array = None) -> Array:
    """Rows of outputs or targets. Tensors are not searched for NaN: training reports that."""
    if is_tensor(y) and y.is_floating_point() and y.numel() and (like is None or is_tensor(like)):
        return y if y.ndim > 1 else y.reshape(-1, 1)
    if hasattr(y, "blend") or hasattr(y, "log_sigma"):
        raise ValueError(
            f"{name} has the type {type(y).__name__}, and is no array. Use a loss from the "
            "model's own module, or take its blend or its mean."
        )
    return as_rows(y, name, kind_of(y) if like is None else like)


def _check_shape(t: Array, *allowed: tuple[int, ...]) -> None:
    if t.shape not in allowed:
        raise ValueError(f"The targets have shape {tuple(t.shape)}, not {tuple(allowed[0])}.")


def _real(y: Any, t: Any) -> dict[str, Array]:
    y = as_outputs(y, "y")
    t = as_outputs(t, "t", y)
    _check_shape(t, y.shape[-2:], y.shape)
    return {"y": y, "t": t}


def _classes(scores: Array, t: Any) -> Array:
    t = as_labels(t, "t", scores.shape[-1], scores)
    t = t[..., 0] if t.ndim == 3 and t.shape[-1] == 1 else t
    t = t[:, None] if scores.ndim == 3 and scores.shape[1] == 1 and len(t) > 1 else t
    _check_shape(t, scores.shape[-2:-1], scores.shape[:-1])
    return t


@entry(_real)
def squared_error(y: Array, t: Array) -> Array:
    """Mean of ‖y − t‖² for outputs (N, L) or (M, N, L)."""
    return ((y - t) ** 2).sum() / y.shape[-2]


def cross_entropy(logits: Any, t: Any, smoothing: float = 0.0) -> Array:
    """Mean of −ln softmax(logits)[t] for logits (N, K) or (M, N, K) and class numbers, by torch.

    ``smoothing`` is the share of each target that is spread evenly over the classes.
    """
    from torch.nn import functional

    if not 0 <= smoothing <= 1:
        raise ValueError(f"smoothing must be from 0 to 1, not {smoothing}.")
    logits = as_outputs(logits if is_tensor(logits) else as_rows(logits, "logits"), "logits")
    if logits.shape[-1] < 2:
        raise ValueError("cross_entropy needs one output for each class, and at least two.")
    t = _classes(logits, t)
    if logits.ndim == 3:
        logits, t = logits.mT, t.expand(logits.shape[:-1])
    summed = functional.cross_entropy(logits, t, reduction="sum", label_smoothing=smoothing)
    return summed / t.shape[-1]


def error_rate(scores: Any, t: Any) -> Array:
    """The share of cases whose highest score is not class ``t``; one share per member if many."""
    scores = as_rows(scores, "scores", kind_of(scores))
    wrong = scores.argmax(-1) != _classes(scores, t)
    return (wrong.cpu().double() if is_tensor(wrong) else cast(wrong, NUMPY)).mean(-1)
