"""A mixture of linear experts that needs no torch, under any of its three objectives.

>>> from lecnotes.models.learners import Learner
>>> x = np.linspace(-1, 1, 50)
>>> model = NumpyExperts.random(x, abs(x), experts=2, objective="expected")
>>> errors = Learner(model, x, abs(x), lr=0.1).run(500)
>>> model([-0.5, 0.8]).blend.round(1).ravel()
array([0.5, 0.8])
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lecnotes.models import experts
from lecnotes.models.arrays import Array, one_hot, softmax
from lecnotes.models.backprop import NumpyNet
from lecnotes.models.experts import Opinions
from lecnotes.models.inputs import NUMPY, as_labels, at_least, positive
from lecnotes.models.numpy_models import NumpyModel, count_classes, units_for
from lecnotes.models.tables import Columns, column_names
from lecnotes.models.units import Units

OBJECTIVES: dict[str, tuple[Callable[..., Array], Callable[..., Opinions]]] = {
    "cooperative": (experts.cooperative_error, experts.cooperative_signals),
    "expected": (experts.expected_error, experts.expected_signals),
    "mixture": (experts.mixture_error, experts.mixture_signals),
}
"""Each objective, and its derivatives."""


@dataclass(eq=False)
class NumpyExperts(NumpyModel):
    """The experts' ``net`` and the ``gate``. Call it on inputs to get their ``Opinions``."""

    net: NumpyNet
    gate: NumpyNet
    objective: str
    width: float
    x_units: Units
    t_units: Units | None
    columns: Columns = None
    target_columns: Columns = None

    @classmethod
    def random(
        cls,
        x: Any,
        t: Any,
        experts: int,
        objective: str = "mixture",
        *,
        width: float = 1.0,
        gate_inputs: int | None = None,
        classify: bool = False,
        members: int | None = None,
        seed: int = 0,
    ) -> "NumpyExperts":
        """An untrained mixture with the units and names of the data. See ``MixtureOfExperts``.

        ``objective`` is one of ``OBJECTIVES``. The mixture's σ is ``width``, as a share of each
        target's spread. With ``classify``, ``t`` holds class numbers.
        """
        if objective not in OBJECTIVES:
            raise ValueError(f"objective must be in {list(OBJECTIVES)}, not {objective!r}.")
        x_units, t_units, rows = units_for(x, t, members, real=not classify)
        D, L = x_units.scale.shape[-1], count_classes(rows) if classify else rows.shape[-1]
        at_least(1, experts=experts, gate_inputs=D if gate_inputs is None else gate_inputs)
        positive(width=width)
        net = NumpyNet.random([D, experts * L], members=members, seed=2 * seed)
        seen = min(gate_inputs or D, D)
        gate = NumpyNet.random([seen, experts], members=members, seed=2 * seed + 1)
        return cls(net, gate, objective, width, x_units, t_units, column_names(x), column_names(t))

    @property
    def nets(self) -> list[NumpyNet]:
        return [self.net, self.gate]

    def __call__(self, x: Any) -> Opinions:
        x = self.inputs(x)
        outputs = [net.predict(x[..., : net.W[0].shape[-1]]) for net in self.nets]
        return self._in_units(self._read(*outputs))

    def cases(self, x: Any, t: Any) -> tuple[np.ndarray, np.ndarray]:
        x, t = super().cases(x, t)
        if self.t_units:
            return x, t
        if t.shape[-1] != 1:
            raise ValueError(f"t must hold one class number per case, not shape {t.shape}.")
        classes = self.net.b[-1].size // self.gate.b[-1].size
        return x, one_hot(as_labels(t, "t", classes, NUMPY).reshape(t.shape[:-1]), classes, x)

    def signals(self, outputs: list[Array], t: Array) -> tuple[float, list[Array]]:
        opinions, (error, signals) = self._read(*outputs), OBJECTIVES[self.objective]
        sigma = [self.width] * (self.objective == "mixture")
        by_a, by_y = signals(opinions, t, *sigma)
        if not self.t_units:  # back through each expert's softmax
            by_y = opinions.y * (by_y - (opinions.y * by_y).sum(-1, keepdims=True))
        if self.t_units and not sigma:
            opinions, t = self._in_units(opinions), self.t_units.restore(t)
        own = float(error(opinions, t, *sigma)) + (self.log_scale() if sigma else 0)
        return own, [by_y.reshape(outputs[0].shape), by_a]

    def _read(self, y: Array, a: Array) -> Opinions:
        y = y.reshape(*a.shape, -1)
        return Opinions(a, y if self.t_units else softmax(y))

    def _in_units(self, opinions: Opinions) -> Opinions:
        a, y = opinions
        return Opinions(a, self.t_units.for_components.restore(y) if self.t_units else y)
