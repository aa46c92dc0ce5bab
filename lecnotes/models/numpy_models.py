"""Nets in numpy that hold their data's units and names, and know their own error signals.

``NumpyMLP``, ``mdn.NumpyMDN`` and ``numpy_experts.NumpyExperts`` are built from data with
``random``, trained by a ``learners.Learner``, and called on inputs to predict.

>>> model = NumpyMLP.random([2020, 2022], [3000, 5000], hidden=[8], members=20)
>>> model([2021, 2023]).shape
(20, 2, 1)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lecnotes.models.arrays import Array
from lecnotes.models.backprop import NumpyNet
from lecnotes.models.inputs import NUMPY, as_labels, as_rows, target_rows
from lecnotes.models.tables import Columns, by_name, column_names
from lecnotes.models.units import Units, measure, robust_units_of, target_units_of


class NumpyModel:
    """A ``net`` that works in standard units, with ``x_units`` before it and ``t_units`` after."""

    net: NumpyNet
    x_units: Units | None
    t_units: Units | None
    columns: Columns
    target_columns: Columns

    @property
    def nets(self) -> list[NumpyNet]:
        """The nets that learn. One with fewer inputs than the model reads the first columns."""
        return [self.net]

    def inputs(self, x: Any) -> np.ndarray:
        """``x`` as the weights take it."""
        x = as_rows(by_name(x, self.columns), "x", NUMPY, self.net.W[0].shape[-1])
        if x.shape[:-2] not in ((), self.net.batch):
            raise ValueError(f"x has shape {x.shape}, but the batch of nets is {self.net.batch}.")
        return self.x_units.standardise(x) if self.x_units else x

    def cases(self, x: Any, t: Any) -> tuple[np.ndarray, np.ndarray]:
        """Inputs and targets, checked and in standard units."""
        shared = as_rows(by_name(x, self.columns), "x", NUMPY)
        t = target_rows(shared, by_name(t, self.target_columns, "t"))
        if self.t_units:
            t = self.t_units.standardise(as_rows(t, "t", NUMPY, self.t_units.scale.shape[-1]))
        return self.inputs(shared), t

    def signals(self, outputs: list[Array], t: Array) -> tuple[float, list[Array]]:
        """The error in the caller's units, and each case's δ at the outputs of each of ``nets``."""
        raise NotImplementedError

    def log_scale(self) -> float:
        """What the caller's units add to −ln p(t), summed over a batch."""
        logs = np.log(self.t_units.scale).sum(-1).ravel() if self.t_units else 0
        return float(np.broadcast_to(logs, self.net.batch or 1).sum())


def units_for(x: Any, t: Any, members: int | None, real: bool) -> tuple[Units, Any, np.ndarray]:
    """The units of ``x``, those of ``t`` if it is ``real``, and ``t`` as rows."""
    x = as_rows(x, "x", NUMPY)
    if x.shape[:-2] not in ((), (members,)):
        raise ValueError(f"x has shape {x.shape}, but members is {members}.")
    t = target_rows(x, t)
    t_units = measure(partial(target_units_of, robust=False), t) if real else None
    return measure(robust_units_of, x), t_units, t


def count_classes(t: np.ndarray) -> int:
    """How many classes the numbers in ``t`` call for."""
    return max(2, int(as_labels(t, "t", like=NUMPY).max()) + 1)


@dataclass(eq=False)
class NumpyMLP(NumpyModel):
    """A dense net, or a batch of them. Call it on inputs to get its outputs y (N, L) or (M, N, L).

    Its error is that of ``NumpyNet``: half the squared error, or a cross-entropy.
    """

    net: NumpyNet
    x_units: Units | None = None
    t_units: Units | None = None
    columns: Columns = None
    target_columns: Columns = None

    @classmethod
    def random(
        cls,
        x: Any,
        t: Any,
        hidden: Sequence[int] | int,
        unit: str = "tanh",
        output: str = "linear",
        *,
        members: int | None = None,
        seed: int = 0,
    ) -> "NumpyMLP":
        """An untrained net with the sizes, units and names of the data. See ``NumpyNet``."""
        x_units, t_units, rows = units_for(x, t, members, real=output == "linear")
        outputs = count_classes(rows) if output == "softmax" else rows.shape[-1]
        sizes = [x_units.scale.shape[-1], *np.ravel(hidden).tolist(), outputs]
        net = NumpyNet.random(sizes, unit, output, members=members, seed=seed)
        return cls(net, x_units, t_units, column_names(x), column_names(t))

    def __call__(self, x: Any) -> np.ndarray:
        y = self.net.predict(self.inputs(x))
        return self.t_units.restore(y) if self.t_units else y

    def cases(self, x: Any, t: Any) -> tuple[np.ndarray, np.ndarray]:
        x, t = super().cases(x, t)
        return self.net.cases(x, np.broadcast_to(t, (*x.shape[:-1], t.shape[-1])))

    def signals(self, outputs: list[Array], t: Array) -> tuple[float, list[Array]]:
        (a,), t = outputs, self.net.coded(t)
        scale = self.t_units.scale if self.t_units else 1
        error = self.net.case_errors(scale * a, scale * t).mean(-1).sum()
        return float(error), [self.net.to_output(a) - t]
