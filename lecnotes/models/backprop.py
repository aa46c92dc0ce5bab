"""A feed-forward net of any depth, with both passes of backpropagation written out.

>>> net = NumpyNet([[[1, -2], [-1, 1]], [[0.5, -1]]], [[1, 0], [0]], "relu")
>>> net.predict([[1, -1]])
array([[2.]])
>>> dW, db = net.gradient([[1, -1]], [1])
>>> dW[1]
array([[4., 0.]])
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from lecnotes.models import inputs
from lecnotes.models.arrays import (
    Array,
    eye,
    logsumexp,
    one_hot,
    sigmoid,
    softmax,
    softplus,
    stack,
    tanh,
)
from lecnotes.models.entry import entry
from lecnotes.models.inputs import (
    as_labels,
    as_matrix,
    as_pixels,
    as_tensor,
    at_least,
    room_for,
    same_length,
)

Function = Callable[..., Array]

UNITS: dict[str, tuple[Function, Function]] = {
    "sigmoid": (sigmoid, lambda h: h * (1 - h)),
    "tanh": (tanh, lambda h: 1 - h * h),
    "relu": (lambda a: a.clip(min=0), lambda h: h > 0),
}
"""Each hidden unit's function h = g(a), and its slope g′(a) in terms of h."""

OUTPUTS: dict[str, tuple[Function, Function]] = {
    "linear": (lambda a: a, lambda a, t: ((a - t) ** 2).sum(1) / 2),
    "sigmoid": (sigmoid, lambda a, t: (softplus(a) - t * a).sum(1)),
    "softmax": (softmax, lambda a, t: logsumexp(a) - (t * a).sum(1)),
}
"""Each kind of output y(a), and each case's error. All three have ∂E/∂a = y − t."""


def forward_pass(
    W: list[Array],
    b: list[Array],
    g: Function,
    x: Array,
) -> tuple[list[Array], Array]:
    """The input h of every layer, and the last layer's pre-activations a."""
    h = [x]
    for layer in range(len(W) - 1):
        h.append(g(h[layer] @ W[layer].T + b[layer]))
    return h, h[-1] @ W[-1].T + b[-1]


def backward_pass(
    W: list[Array],
    slope: Function,
    h: list[Array],
    delta: Array,
) -> list[Array]:
    """Every layer's δ, from the last layer's."""
    deltas = [delta]
    for layer in reversed(range(1, len(W))):  # from the top down
        delta = slope(h[layer]) * (delta @ W[layer])
        deltas.insert(0, delta)
    return deltas


@entry(lambda t: {"t": t.reshape(len(t), -1)})
def error_gradient(
    W: list[Array], slope: Function, h: list[Array], y: Array, t: Array
) -> tuple[list[Array], list[Array]]:
    """The mean error's derivatives by each layer's weights and biases."""
    deltas = backward_pass(W, slope, h, (y - t) / len(t))
    dW = [deltas[layer].T @ h[layer] for layer in range(len(W))]
    return dW, [delta.sum(0) for delta in deltas]


def input_jacobian(W: list[Array], slope: Function, h: list[Array]) -> Array:
    """J[n, k, i] = ∂a[n, k] / ∂x[n, i], by a backward pass for each output."""
    N, K = len(h[0]), len(W[-1])
    rows = []
    for k in range(K):
        start = eye(K, like=h[0])[[k] * N]  # δ is 1 at output k, in every case
        rows.append(backward_pass(W, slope, h, start)[0] @ W[0])
    return stack(rows, 1)


class NumpyNet:
    """Layer l has a matrix ``W[l]`` (units, inputs) and biases ``b[l]`` (units,).

    ``unit`` names the hidden units, from ``UNITS``, and ``output`` the outputs, from ``OUTPUTS``.
    Inputs have one row per case. Targets are class numbers for a softmax, and otherwise (N, L).
    """

    def __init__(
        self, W: Sequence[Any], b: Sequence[Any], unit: str = "tanh", output: str = "linear"
    ) -> None:
        if unit not in UNITS or output not in OUTPUTS:
            raise ValueError(f"unit must be in {list(UNITS)} and output in {list(OUTPUTS)}.")
        if len(W) != len(b) or len(W) == 0:
            raise ValueError("W and b need one entry for each layer, and at least one.")
        single = str(getattr(W[0], "dtype", "")).endswith("float32")
        like = np.empty(0, np.float32 if single else np.float64)
        self.W = [as_tensor(m, "W", like).copy() for m in W]
        self.b = [as_tensor(v, "b", like).copy() for v in b]
        shapes, biases = [m.shape for m in self.W], [v.shape for v in self.b]
        below = shapes[0][-1:]
        for shape, units in zip(shapes, biases, strict=True):
            if len(units) != 1 or len(shape) != 2 or shape != units + below:
                raise ValueError(f"Matrices {shapes} and biases {biases} do not fit together.")
            below = units
        self.unit, self.output = unit, output
        self.g, self.slope = UNITS[unit]
        self.to_output, self.case_errors = OUTPUTS[output]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.W, self.b, self.unit, self.output)

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        unit: str = "tanh",
        output: str = "linear",
        *,
        seed: int = 0,
        dtype: type = np.float64,
    ) -> "NumpyNet":
        """Biases of zero, and Gaussian weights with variance 1 / (the layer's number of inputs)."""
        if len(sizes) < 2 or min(sizes) < 1:
            raise ValueError(f"sizes needs at least two positive layer sizes, not {list(sizes)}.")
        for size in sizes:
            at_least(1, **{"Each of sizes": size})
        room_for(
            "The weights", sum(int(m) * int(n) for m, n in pairwise(sizes)), "Use fewer units."
        )
        rng = np.random.default_rng(seed)
        W: list[Array] = [rng.normal(0, m**-0.5, (n, m)).astype(dtype) for m, n in pairwise(sizes)]
        return cls(W, [np.zeros(n) for n in sizes[1:]], unit, output)

    def forward(self, x: Any) -> tuple[list[np.ndarray], np.ndarray]:
        """The input h of every layer, and the last layer's pre-activations a."""
        x = self._inputs(x)
        self._room_for("A layer's activities", len(x) * max(map(len, self.W)))
        return self._forward(x)

    def backward(self, h: list[np.ndarray], delta: np.ndarray) -> list[np.ndarray]:
        """Every layer's δ, from the last layer's."""
        return backward_pass(self.W, self.slope, h, delta)

    @np.errstate(over="ignore", invalid="ignore")
    def gradient(self, x: Any, t: Any) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The derivatives of the mean error by each matrix, and by each layer's biases."""
        total: list[np.ndarray] = []
        for share, h, a, targets in self._passes(x, t):
            dW, db = error_gradient(self.W, self.slope, h, self.to_output(a), targets)
            part = dW + db if share == 1 else [share * slope for slope in dW + db]
            total = list(map(np.add, total, part)) if total else part
        return list(map(_finite, total[: len(self.W)])), total[len(self.W) :]

    def jacobian(self, x: Any) -> np.ndarray:
        """J[n, k, i] = ∂a[n, k] / ∂x[n, i], by one backward pass for each output."""
        x, outputs = self._inputs(x), len(self.W[-1])
        self._room_for("The Jacobian", outputs * max(x.size, outputs))
        passes = (self._forward(x[cases])[0] for cases in self._chunks(len(x)))
        return np.concatenate([input_jacobian(self.W, self.slope, h) for h in passes])

    def predict(self, x: Any) -> np.ndarray:
        """The outputs y (N, L)."""
        x = self._inputs(x)
        self._room_for("The outputs", len(x) * len(self.W[-1]))
        a = [self._forward(x[cases])[1] for cases in self._chunks(len(x))]
        return self.to_output(np.concatenate(a))

    @np.errstate(over="ignore", invalid="ignore")
    def error(self, x: Any, t: Any) -> float:
        """The mean error over the cases."""
        parts = (share * self.case_errors(a, t).mean() for share, _, a, t in self._passes(x, t))
        return float(_finite(sum(parts)))

    @np.errstate(over="ignore", invalid="ignore")
    def _forward(self, x: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        h, a = forward_pass(self.W, self.b, self.g, x)
        return h, _finite(a)

    def _passes(self, x: Any, t: Any) -> Iterator[tuple[float, list[Array], Array, Array]]:
        """Each chunk's share of the cases, its h and a, and its targets."""
        x, t = self._inputs(x), self._targets(t)
        same_length(x=x, t=t)
        for cases in self._chunks(len(x)):
            h, a = self._forward(x[cases])
            targets = one_hot(t[cases], a.shape[1], a) if self.output == "softmax" else t[cases]
            yield len(a) / len(x), h, a, targets

    def _chunks(self, cases: int) -> list[slice]:
        size = max(1, int(inputs.MEMORY_LIMIT / 64) // max(map(len, self.W)))
        return [slice(first, first + size) for first in range(0, cases, size)]

    def _room_for(self, what: str, numbers: int) -> None:
        room_for(what, numbers, "Use fewer cases at a time.", self.W[0].itemsize)

    def _inputs(self, x: Any) -> np.ndarray:
        return as_matrix(x, "x", self.W[0], self.W[0].shape[1])

    def _targets(self, t: Any) -> np.ndarray:
        like, outputs = self.W[0], len(self.W[-1])
        if self.output == "softmax":
            labels = as_labels(t, "t", outputs, like)
            if labels.ndim > 1:
                raise ValueError(
                    f"t must hold one class number per case, not shape {labels.shape}."
                )
            return labels.reshape(-1)
        rows = as_matrix(t, "t", like, outputs)
        return as_pixels(rows, "t", like) if self.output == "sigmoid" else rows


def _finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise FloatingPointError(
            "The net's numbers have overflowed. Lower the learning rate, "
            "or rescale the data to a spread of about 1."
        )
    return values
