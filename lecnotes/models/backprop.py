"""A feed-forward net of any depth, with both passes of backpropagation written out.

The passes take numpy arrays and tensors alike. For a batch of M nets, each matrix has a leading
axis of M, and the passes take the biases as rows (M, 1, units).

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
    sqrt,
    stack,
    tanh,
)
from lecnotes.models.entry import entry
from lecnotes.models.inputs import (
    as_labels,
    as_pixels,
    as_rows,
    as_tensor,
    at_least,
    room_for,
    target_rows,
)

Function = Callable[..., Array]

UNITS: dict[str, tuple[Function, Function]] = {
    "sigmoid": (sigmoid, lambda h: h * (1 - h)),
    "tanh": (tanh, lambda h: 1 - h * h),
    "relu": (lambda a: a.clip(min=0), lambda h: h > 0),
}
"""Each hidden unit's function h = g(a), and its slope g′(a) in terms of h."""

OUTPUTS: dict[str, tuple[Function, Function]] = {
    "linear": (lambda a: a, lambda a, t: ((a - t) ** 2).sum(-1) / 2),
    "sigmoid": (sigmoid, lambda a, t: (softplus(a) - t * a).sum(-1)),
    "softmax": (softmax, lambda a, t: logsumexp(a) - (t * a).sum(-1)),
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
        h.append(g(h[layer] @ W[layer].mT + b[layer]))
    return h, h[-1] @ W[-1].mT + b[-1]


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


def weight_gradient(
    W: list[Array], slope: Function, h: list[Array], delta: Array
) -> tuple[list[Array], list[Array]]:
    """The derivatives by each layer's weights and biases, summed over cases."""
    deltas = backward_pass(W, slope, h, delta)
    dW = [deltas[layer].mT @ h[layer] for layer in range(len(W))]
    return dW, [delta.sum(-2) for delta in deltas]


@entry(lambda t: {"t": t[:, None] if t.ndim == 1 else t})
def error_gradient(
    W: list[Array], slope: Function, h: list[Array], y: Array, t: Array
) -> tuple[list[Array], list[Array]]:
    """The same for the mean error E, which starts from δ = (y − t) / N."""
    return weight_gradient(W, slope, h, (y - t) / t.shape[-2])


def input_jacobian(W: list[Array], slope: Function, h: list[Array]) -> Array:
    """J[n, k, i] = ∂a[n, k] / ∂x[n, i], by a backward pass for each output."""
    N, K = h[0].shape[-2], W[-1].shape[-2]
    rows = []
    for k in range(K):
        start = eye(K, like=h[0])[[k] * N]  # δ is 1 at output k, in every case
        rows.append(backward_pass(W, slope, h, start)[0] @ W[0])
    return stack(rows, -2)


def adam_step(
    w: Array,
    g: Array,
    m: Array,
    s: Array,
    tau: int,
    eta: float,
) -> None:
    """Step number τ = 1, 2, … of Adam. It changes w, m and s in place."""
    m[:] = 0.9 * m + 0.1 * g
    s[:] = 0.999 * s + 0.001 * g**2
    m_hat, s_hat = m / (1 - 0.9**tau), s / (1 - 0.999**tau)
    w -= eta * m_hat / (sqrt(s_hat) + 1e-8)


def as_row_biases(b: Sequence[Array]) -> list[Array]:
    """The biases of one net (units,) or of a batch (M, units), as ``forward_pass`` takes them."""
    return [biases[..., None, :] for biases in b]


class NumpyNet:
    """Layer l has a matrix ``W[l]`` (units, inputs) and biases ``b[l]`` (units,).

    ``unit`` names the hidden units, from ``UNITS``, and ``output`` the outputs, from ``OUTPUTS``.
    Inputs have one row per case. Targets are class numbers for a softmax, and otherwise (N, L).

    With a leading axis of M on every array, it is a batch of M nets. They share inputs (N, D), or
    have their own (M, N, D). Outputs are then (M, N, L), and the error is summed over the nets.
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
        self.batch, below = shapes[0][:-2], shapes[0][-1:]
        for shape, units in zip(shapes, biases, strict=True):
            if len(shape) not in (2, 3) or shape != units + below or units[:-1] != self.batch:
                raise ValueError(f"Matrices {shapes} and biases {biases} do not fit together.")
            below = units[-1:]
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
        members: int | None = None,
        seed: int = 0,
        dtype: type = np.float64,
    ) -> "NumpyNet":
        """Biases of zero, and Gaussian weights with variance 1 / (the layer's number of inputs)."""
        if len(sizes) < 2 or min(sizes) < 1:
            raise ValueError(f"sizes needs at least two positive layer sizes, not {list(sizes)}.")
        for size in sizes:
            at_least(1, **{"Each of sizes": size})
        at_least(1, members=1 if members is None else members)
        weights = (members or 1) * sum(int(m) * int(n) for m, n in pairwise(sizes))
        room_for("The weights", weights, "Use fewer units or members.")
        rng, batch = np.random.default_rng(seed), (members,) if members else ()
        W = [rng.normal(0, m**-0.5, (*batch, n, m)) for m, n in pairwise(sizes)]
        return cls([w.astype(dtype) for w in W], [np.zeros(w.shape[:-1]) for w in W], unit, output)

    @property
    def width(self) -> int:
        """The units of the widest layer, in all the nets of a batch together."""
        return max(biases.size for biases in self.b)

    def forward(self, x: Any) -> tuple[list[np.ndarray], np.ndarray]:
        """The input h of every layer, and the last layer's pre-activations a."""
        x = self._inputs(x)
        self._room_for("A layer's activities", x.shape[-2] * self.width)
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
        return list(map(finite, total[: len(self.W)])), total[len(self.W) :]

    def jacobian(self, x: Any) -> np.ndarray:
        """J[n, k, i] = ∂a[n, k] / ∂x[n, i], by one backward pass for each output."""
        x, outputs = self._inputs(x), self.b[-1].size
        self._room_for("The Jacobian", outputs * max(x.shape[-2] * x.shape[-1], outputs))
        passes = (self._forward(x[cases])[0] for cases in self._chunks(x))
        return np.concatenate([input_jacobian(self.W, self.slope, h) for h in passes], -3)

    def predict(self, x: Any) -> np.ndarray:
        """The outputs y (N, L)."""
        x = self._inputs(x)
        self._room_for("The outputs", x.shape[-2] * self.b[-1].size)
        a = [self._forward(x[cases])[1] for cases in self._chunks(x)]
        return self.to_output(np.concatenate(a, -2))

    @np.errstate(over="ignore", invalid="ignore")
    def error(self, x: Any, t: Any) -> float:
        """The mean error over the cases."""
        parts = (share * self.case_errors(a, t).mean(-1) for share, _, a, t in self._passes(x, t))
        return float(finite(np.sum(sum(parts))))

    @np.errstate(over="ignore", invalid="ignore")
    def _forward(self, x: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        h, a = forward_pass(self.W, as_row_biases(self.b), self.g, x)
        return h, finite(a)

    def _passes(self, x: Any, t: Any) -> Iterator[tuple[float, list[Array], Array, Array]]:
        """Each chunk's share of the cases, its h and a, and its targets."""
        x, t = self.cases(x, t)
        for cases in self._chunks(x):
            h, a = self._forward(x[cases])
            yield a.shape[-2] / x.shape[-2], h, a, self.coded(t[cases])

    def _chunks(self, x: np.ndarray) -> list[Any]:
        size = max(1, int(inputs.MEMORY_LIMIT / 64) // self.width)
        return [np.s_[..., first : first + size, :] for first in range(0, x.shape[-2], size)]

    def _room_for(self, what: str, numbers: int) -> None:
        room_for(what, numbers, "Use fewer cases at a time.", self.W[0].itemsize)

    def _inputs(self, x: Any) -> np.ndarray:
        x = as_rows(x, "x", self.W[0], self.W[0].shape[-1])
        if x.shape[:-2] not in ((), self.batch):
            raise ValueError(f"x must have one row per case, not shape {x.shape}.")
        return x

    def cases(self, x: Any, t: Any) -> tuple[np.ndarray, np.ndarray]:
        """Inputs and targets that suit the net, as rows. A class number is a row of one."""
        x = self._inputs(x)
        like, outputs, t = self.W[0], self.b[-1].shape[-1], target_rows(x, t)
        if self.output == "softmax":
            if t.shape[-1] != 1:
                raise ValueError(f"t must hold one class number per case, not shape {t.shape}.")
            return x, as_labels(t, "t", outputs, like).reshape(t.shape)
        return x, (as_pixels if self.output == "sigmoid" else as_rows)(t, "t", like, outputs)

    def coded(self, t: np.ndarray) -> np.ndarray:
        """Rows of targets as the outputs should be, so one-hot for a softmax."""
        return (
            one_hot(t[..., 0], self.b[-1].shape[-1], self.W[0]) if self.output == "softmax" else t
        )


def finite(values: Array) -> Array:
    """``values``, unless they have overflowed."""
    if not np.isfinite(values).all():
        raise FloatingPointError(
            "The net's numbers have overflowed. Lower the learning rate, "
            "or rescale the data to a spread of about 1."
        )
    return values
