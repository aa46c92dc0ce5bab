"""Two ways to combine class probabilities, and two ways to judge the result.

``p`` holds probabilities that sum to one along its last axis: (M, K) for M members and one case,
or (M, N, K) for N cases. Results are tensors if ``p`` is, and otherwise numpy arrays.

>>> two = [[0.3, 0.2, 0.5], [0.1, 0.8, 0.1]]
>>> mixture(two).round(2).tolist(), product(two).round(2).tolist()
([0.2, 0.5, 0.3], [0.22, 0.5, 0.28])
"""

from typing import Any

import numpy as np

from lecnotes.models.arrays import Array, cast, einsum, is_tensor, log, softmax, stack
from lecnotes.models.entry import entry
from lecnotes.models.inputs import (
    NUMPY,
    as_labels,
    as_probabilities,
    as_tensor,
    at_least,
    kind_of,
    same_length,
    to_numpy,
)


def _probabilities(p: Any) -> Array:
    """``p`` in its own kind of array. A list of tensors counts as one tensor."""
    listed = isinstance(p, list | tuple) and all(map(is_tensor, p))
    if listed and len({member.shape for member in p}) == 1:
        p = stack(p)
    return as_probabilities(p, like=kind_of(p))


def _members(p: Any, shares: Any) -> dict[str, Array]:
    """The members that have a share. The others are left out, since 0 × ln 0 is undefined."""
    p = _probabilities(p)
    if p.ndim < 2:
        raise ValueError("p needs a row of probabilities for each member.")
    if shares is None:
        return {"p": p}
    shares = as_probabilities(as_tensor(shares, "shares", p).reshape(-1), "shares", p)
    if shares.shape != p.shape[:1]:
        raise ValueError(f"shares needs one value for each of the {len(p)} members.")
    if not shares.all():
        p, shares = p[shares > 0], shares[shares > 0]
    return {"p": p, "shares": shares}


def _members_with_a_product(p: Any, shares: Any) -> dict[str, Array]:
    members = _members(p, shares)
    if (members["p"] == 0).any(0).all(-1).any():
        raise ValueError("There is no product: every class has probability 0 in some member.")
    return members


def _scored(p: Any, t: Any) -> dict[str, Array]:
    p = _probabilities(p)
    t = as_labels(t, "t", p.shape[-1], p)
    if p.ndim < 2 or t.ndim != 1:
        raise ValueError("p needs a row for each case, and t one class number for each case.")
    same_length(p=p.swapaxes(-2, 0), t=t)
    return {"p": p, "t": t}


def mean_over_members(values: Array, shares: Array = None) -> Array:
    """⟨values⟩ over the first axis. Shares are equal unless given."""
    if shares is None:
        return values.mean(0)
    return einsum("i,i...->...", shares, values)  # Σᵢ shareᵢ × valuesᵢ


@entry(_members)
def mixture(p: Array, shares: Array = None) -> Array:
    """The arithmetic mean of the members' probabilities."""
    return mean_over_members(p, shares)


@entry(_members_with_a_product)
def product(p: Array, shares: Array = None) -> Array:
    """Their geometric mean, renormalised to sum to one."""
    return softmax(mean_over_members(log(p), shares))


@entry(_scored)
def log_loss(p: Array, t: Array) -> Array:
    """Mean of −ln p[t] for ``p`` (N, K), or one mean for each member. A zero costs infinity."""
    return -log(p[..., np.arange(len(t)), t]).mean(-1)


def reliability(p: Any, t: Any, bins: int = 10) -> tuple[Array, Array, Array]:
    """Sort the cases by confidence into equal groups: each one's confidence, accuracy and size.

    Cases of equal confidence share their accuracy, so the order of the cases does not matter.
    """
    given, t = _scored(p, t).values()
    at_least(1, bins=bins)
    if given.ndim != 2 or bins > len(t):
        raise ValueError(f"p must be (cases, classes), and bins from 1 to {len(t)}.")
    p = to_numpy(given)
    confidence, correct = p.max(-1), p.argmax(-1) == as_labels(t, "t", like=NUMPY)
    _, level, ties = np.unique(confidence, return_inverse=True, return_counts=True)
    accuracy = (np.bincount(level, correct) / ties)[level]
    groups = np.array_split(confidence.argsort(), bins)
    rows = [(confidence[g].mean(), accuracy[g].mean(), len(g)) for g in groups]
    stated, achieved, size = cast(np.array(rows), given).T
    return stated, achieved, size


def calibration_error(p: Any, t: Any, bins: int = 10) -> Array:
    """The mean distance between confidence and accuracy over the groups of ``reliability``."""
    confidence, accuracy, size = reliability(p, t, bins)
    return (size * abs(confidence - accuracy)).sum() / size.sum()
