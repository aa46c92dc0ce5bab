"""The deep belief net of Hinton, Osindero and Teh (2006).

An RBM on top draws the last layer of features, together with a label if it has label units.
Directed layers then carry the draw down to the pixels. A second set of directed layers runs
upwards. It is no part of the model, but a fast guess at its posterior.

>>> x, t = [[1, 1, 0, 0], [0, 0, 1, 1]] * 100, [0, 1] * 100
>>> settings = {"epochs": 40, "lr": 0.2, "batch_size": 50}
>>> dbn = add_labelled_top(stack(x, [4], **settings), x, t, hidden=4, **settings)
>>> free_energies(dbn, [[0, 0, 1, 1], [1, 1, 0, 0]]).argmin(1).tolist()
[1, 0]
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from lecnotes.models import arrays
from lecnotes.models.arrays import (
    Array,
    concat,
    is_tensor,
    library,
    one_hot,
    sigmoid,
    softplus,
    zeros,
)
from lecnotes.models.entry import entry
from lecnotes.models.inputs import NUMPY, as_labels, at_least, kind_of, not_negative, same_length
from lecnotes.models.rbm import RBM, gibbs, new_rbm, train_rbm
from lecnotes.models.runtime import seeded
from lecnotes.models.stochastic import as_states, bernoulli, copy_as, in_blocks, room_for_states
from lecnotes.models.tables import Columns, by_name, column_names

if TYPE_CHECKING:
    from torch import nn


@dataclass
class Layer:
    """Arrows ``W`` (inputs, outputs) into binary units with biases ``b``."""

    W: Array
    b: Array

    def __call__(self, x: Array) -> Array:
        """The probability that each unit is on, σ(b + xW)."""
        return sigmoid(x @ self.W + self.b)


@dataclass
class DBN:
    """Recognition layers ``up`` and generative layers ``down``, both listed from the pixels.

    ``columns`` names the pixels, if they came from a table.
    """

    up: list[Layer]
    down: list[Layer]
    top: RBM
    columns: Columns = field(default=None, kw_only=True)

    def as_pixels(self, x: Any) -> Array:
        """``x`` as rows of pixels."""
        return as_states(by_name(x, self.columns), "x", self.top.W, self._sizes()[0])

    def features(self, x: Any) -> Array:
        """The layer that the top RBM sees, found by passing probabilities up from pixels ``x``."""
        x, sizes = self.as_pixels(x), self._sizes()
        room_for_states(len(x), sizes[-1], x)
        return in_blocks(lambda rows: pass_up(self, rows), x, width=max(sizes))

    def pixels(self, h: Any) -> Array:
        """Pixel probabilities, found by sampling each layer in turn below the features ``h``."""
        h = as_states(h, "h", self.top.W, self._sizes()[-1])
        room_for_states(len(h), max(self._sizes()), h)
        return pass_down(self, h)

    def parameters(self) -> list[Array]:
        """Those of the recognition layers, then the generative layers, then the top RBM."""
        directed = [p for layer in self.up + self.down for p in (layer.W, layer.b)]
        return directed + self.top.parameters()

    def to(self, dtype: Any) -> DBN:
        """A copy in the given precision: of tensors for torch's dtypes, else of numpy arrays."""
        up, down = (
            [Layer(copy_as(layer.W, dtype), copy_as(layer.b, dtype)) for layer in layers]
            for layers in (self.up, self.down)
        )
        return DBN(up, down, self.top.to(dtype), columns=self.columns)

    def _sizes(self) -> list[int]:
        """The widths of the layers, from the pixels to the features that the top RBM sees."""
        return [*(len(layer.W) for layer in self.up), len(self.top.a) - self.top.classes]

    def _widest(self) -> int:
        return max(*self._sizes(), *self.top.W.shape)


def pass_up(dbn: DBN, x: Array) -> Array:
    """From pixels to the top RBM's features, passing probabilities."""
    for layer in dbn.up:
        x = layer(x)
    return x


def pass_down(dbn: DBN, h: Array) -> Array:
    """From the top RBM's features to the pixels' probabilities, sampling."""
    for layer in reversed(dbn.down[1:]):
        h = bernoulli(layer(h))
    return dbn.down[0](h) if dbn.down else h


def to_weights(dbn: DBN) -> dict[str, Array]:
    """The parameters by name, in half precision, for a weights file."""
    parts: dict[str, Layer | RBM] = {"top": dbn.top}
    for depth, (up, down) in enumerate(zip(dbn.up, dbn.down, strict=True)):
        parts |= {f"up{depth}": up, f"down{depth}": down}
    weights = {"top.a": dbn.top.a}
    for name, part in parts.items():
        weights |= {f"{name}.W": part.W, f"{name}.b": part.b}
    return {name: copy_as(p, library(p).float16) for name, p in weights.items()}


def from_weights(weights: Mapping[str, Array]) -> DBN:
    """The net that ``to_weights`` stored, in single precision, of numpy arrays or of tensors."""
    w = {name: copy_as(p, library(p).float32) for name, p in weights.items()}
    depths = range(sum(name.startswith("up") for name in w) // 2)
    try:
        up, down = (
            [Layer(w[f"{way}{depth}.W"], w[f"{way}{depth}.b"]) for depth in depths]
            for way in ("up", "down")
        )
        classes = len(w["top.a"]) - len(w[f"up{len(up) - 1}.b"])
        return DBN(up, down, RBM(w["top.W"], w["top.a"], w["top.b"], classes))
    except KeyError as error:
        raise ValueError(f"These are not a deep belief net's weights: {error} is absent.") from None


def _has_labels(classes: int) -> None:
    if not classes:
        raise ValueError("This net has no label units.")


def with_labels(h: Array, t: Any, classes: int) -> Array:
    """The rows of ``h``, each followed by its label as ``classes`` units of which one is on."""
    _has_labels(classes)
    t = as_labels(t, "t", classes, h)
    if t.ndim != 1:
        raise ValueError(f"t must hold one class number per case, not shape {tuple(t.shape)}.")
    same_length(x=h, t=t)
    room_for_states(len(h), h.shape[1] + classes, h)
    return concat([h, one_hot(t, classes, h)], 1)


def _check_stack(x: Any, sizes: Sequence[int]) -> None:
    as_states(x, "x", kind_of(x))
    at_least(1, **{f"sizes[{depth}]": size for depth, size in enumerate(sizes)})


@entry(_check_stack)
def stack(
    x: Any,
    sizes: Sequence[int],
    *,
    numpy: bool = False,
    seed: int = 0,
    **settings: Any,
) -> list[RBM]:
    """Greedy learning: each RBM is trained on the features of the last.

    ``numpy`` goes to ``new_rbm``, and ``settings`` to ``train_rbm``.
    """
    rbms: list[RBM] = []
    for depth, hidden in enumerate(sizes):
        if rbms:
            x = rbms[-1].p_hidden(x)
        rbm = new_rbm(x, hidden, numpy=numpy, seed=100 * seed + depth)
        rbms.append(train_rbm(rbm, x, seed=100 * seed + depth, **settings))
    return rbms


def _check_fit(rbms: Sequence[RBM]) -> None:
    if not rbms:
        raise ValueError("rbms is empty. A net needs at least one RBM.")
    for below, above in pairwise(rbms):
        if len(below.b) != len(above.a) - above.classes:
            raise ValueError(
                f"An RBM with {len(below.b)} hidden units cannot feed one that takes "
                f"{len(above.a) - above.classes} features."
            )


def from_stack(rbms: Sequence[RBM]) -> DBN:
    """The last RBM stays whole. Each of the others becomes two directed layers."""
    _check_fit(rbms)
    *lower, top = rbms
    up = [Layer(rbm.W, rbm.b) for rbm in lower]
    down = [Layer(rbm.W.T, rbm.a) for rbm in lower]
    names = rbms[0].columns
    columns = names and names[: len(names) - rbms[0].classes]
    return DBN(up, down, top, columns=columns).to(top.W.dtype)


def add_labelled_top(
    rbms: Sequence[RBM], x: Any, t: Any, hidden: int, *, seed: int = 0, **settings: Any
) -> DBN:
    """Finish a stack with an RBM that learns the joint distribution of features and labels."""
    x = by_name(x, rbms[0].columns if rbms else None)
    h = as_states(x, "x", rbms[0].W if rbms else None)
    for rbm in rbms:
        h = rbm.p_hidden(h)
    classes = int(as_labels(t, "t", like=NUMPY).max()) + 1
    v = with_labels(h, t, classes)
    top = new_rbm(v, hidden, classes=classes, numpy=not is_tensor(v), seed=seed)
    dbn = from_stack([*rbms, train_rbm(top, v, seed=seed, **settings)])
    dbn.columns = dbn.columns or column_names(x)
    return dbn


def label_energies(top: RBM, h: Array) -> Array:
    """The free energy Fₖ of the features h with each label k on."""
    W, a, b, n = top.W, top.a, top.b, h.shape[1]
    z = h @ W[:n] + b  # the part of the top units' input that labels share
    F = [-a[k] - softplus(z + W[k]).sum(1) for k in range(n, len(a))]
    return arrays.stack(F, 1) - (h @ a[:n])[:, None]


def free_energies(dbn: DBN, x: Any) -> Array:
    """The top RBM's free energy (N, classes) with each label on. The lowest wins."""
    x = dbn.as_pixels(x)
    _has_labels(dbn.top.classes)
    room_for_states(len(x), dbn.top.classes, x)
    return in_blocks(lambda x: label_energies(dbn.top, pass_up(dbn, x)), x, width=dbn._widest())


def random_features(top: RBM, chains: int) -> Array:
    """Random features for each chain, as their biases alone would give."""
    a = top.a[: len(top.a) - top.classes]
    return bernoulli(sigmoid(a + zeros((chains, len(a)), like=a)))


def _prepare_dream(dbn: DBN, labels: Any, steps: Any, emphasis: float) -> dict[str, Any]:
    not_negative(emphasis=emphasis)
    counts = np.ravel(steps).tolist()
    if not counts or counts != sorted(counts) or any(n < 0 or n % 1 for n in counts):
        raise ValueError(f"steps must be counts in rising order, not {steps}.")
    _has_labels(dbn.top.classes)
    labels = as_labels(labels, "labels", dbn.top.classes, dbn.top.W).reshape(-1)
    room_for_states(len(labels), dbn._widest(), dbn.top.W)
    room_for_states(len(labels) * len(counts), dbn._sizes()[0], dbn.top.W)
    return {"labels": labels, "steps": [int(n) for n in counts], "emphasis": float(emphasis)}


@entry(_prepare_dream)
def dream(
    dbn: DBN,
    labels: Any,
    steps: Sequence[int] = (500,),
    emphasis: float = 1.0,
    seed: int = 0,
) -> Array:
    """Pictures (len(steps), N, pixels) from one Gibbs chain per label.

    The chains start from random features, and are pictured after each of
    ``steps``. The label unit is held at ``emphasis``, and only 1 gives the
    model's own distribution.
    """
    top, n = dbn.top, len(dbn.top.a) - dbn.top.classes
    clamped = emphasis * one_hot(labels, top.classes, like=top.a)
    pictures = []
    with seeded(seed):
        h = random_features(top, len(labels))
        for before, now in pairwise([0, *steps]):
            for _ in range(now - before):
                h = gibbs(top, concat([h, clamped], 1))[:, :n]
            pictures.append(pass_down(dbn, h))
    return arrays.stack(pictures)


def copy_rbms(rbms: Sequence[RBM], layers: Sequence[Any]) -> None:
    """Make each hidden layer compute the upward pass of its RBM."""
    for rbm, layer in zip(rbms, layers, strict=True):
        layer.weight.data[:] = rbm.W.T
        layer.bias.data[:] = rbm.b


def to_mlp(
    rbms: Sequence[RBM], classes: int, *, keep: Sequence[float] | None = None, seed: int = 0
) -> nn.Sequential:
    """A sigmoid net whose hidden layers start as the RBMs, with new random outputs."""
    import torch

    from lecnotes.models.columns import Names, set_columns
    from lecnotes.models.network import linear_layers, mlp

    _check_fit(rbms)
    like = torch.as_tensor(copy_as(rbms[0].b, rbms[0].b.dtype))
    sizes = [len(rbms[0].a), *(len(rbm.b) for rbm in rbms), classes]
    net = mlp(sizes, torch.nn.Sigmoid, keep=keep, standardise=False, seed=seed).to(like)
    copy_rbms([rbm.to(like.dtype) for rbm in rbms], linear_layers(net)[:-1])
    set_columns(net, Names(rbms[0].columns, None))
    return net
