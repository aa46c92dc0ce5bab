"""Training one step at a time, by the written-out equations, with numpy alone.

A learner changes its model in place. Its settings are attributes, which may be changed between
steps, and ``use`` gives it new data. A seed makes the whole run repeatable.

>>> from lecnotes.models.numpy_models import NumpyMLP
>>> years, prices = [2020, 2021, 2022, 2023], [300_000, 320_000, 340_000, 360_000]
>>> model = NumpyMLP.random(years, prices, hidden=[])
>>> learner = Learner(model, years, prices, lr=0.1)
>>> errors = [learner.step() for _ in range(300)]
>>> round(model([2024]).item(), -2)
380000.0
"""

from functools import partial
from typing import Any

import numpy as np

from lecnotes.models.arrays import Array, cast, zeros
from lecnotes.models.backprop import (
    NumpyNet,
    adam_step,
    as_row_biases,
    finite,
    forward_pass,
    weight_gradient,
)
from lecnotes.models.dbn import DBN, pass_down, pass_up, with_labels
from lecnotes.models.inputs import at_least, extremes, not_negative, room_for
from lecnotes.models.numpy_models import NumpyModel
from lecnotes.models.rbm import RBM, cd_gradient, p_hidden, p_visible, rbm_step
from lecnotes.models.runtime import seeded, uniform_like
from lecnotes.models.stochastic import minibatches, move, room_for_states, untie
from lecnotes.models.tables import column_names
from lecnotes.models.wake_sleep import up_down


class Stepper:
    """What the learners share. ``steps`` counts those taken. No ``batch_size`` means all cases."""

    def __init__(self, lr: float, lam: float, batch_size: int | None, seed: int) -> None:
        self.lr, self.lam, self.batch_size, self.steps = lr, lam, batch_size, 0
        self._seeds = np.random.default_rng(seed)
        self._cases, self._waiting = 0, list[Array]()
        self._check()

    def step(self) -> float:
        """Learn from the next minibatch, and return its error before the step."""
        self._check()
        with seeded(int(self._seeds.integers(2**32))), np.errstate(all="ignore"):
            if self.batch_size and not self._waiting:
                self._waiting = [*minibatches(self._cases, self.batch_size, self.parameters[0])]
            error = self._learn(self._waiting.pop() if self.batch_size else slice(None))
        self.steps += 1
        finite([error, *(end for p in self.parameters for end in extremes(p))])
        return error

    @property
    def parameters(self) -> list[Array]:
        """The model's own arrays."""
        raise NotImplementedError

    def run(self, steps: int) -> list[float]:
        """Take so many steps, and return their errors."""
        at_least(0, steps=steps)
        return [self.step() for _ in range(steps)]

    def _check(self) -> None:
        not_negative(lr=self.lr, lam=self.lam)
        at_least(1, batch_size=1 if self.batch_size is None else self.batch_size)

    def _count(self, cases: int) -> None:
        self._cases, self._waiting = cases, []

    def _learn(self, rows: Any) -> float:
        raise NotImplementedError


class Thinned:
    """A ``g`` and ``slope`` for one forward and one backward pass, with inverted dropout."""

    def __init__(self, net: NumpyNet, keep: float) -> None:
        self.net, self.keep, self.slopes = net, keep, list[Array]()

    def g(self, a: Array) -> Array:
        """The activities that survive."""
        h = self.net.g(a)
        kept = mask(h, self.keep)
        self.slopes.append(kept * self.net.slope(h))
        return kept * h

    def slope(self, h: Array) -> Array:
        """Their slopes, from the top layer down."""
        return self.slopes.pop()


def mask(h: Array, keep: float) -> Array:
    """1 / keep for each unit that is kept, and 0 for the others."""
    return 1 if keep == 1 else cast(uniform_like(h) < keep, h) / keep


class Learner(Stepper):
    """Adam on a ``NumpyMLP``, ``NumpyMDN`` or ``NumpyExperts``, or on a batch of them.

    It minimises E + (λ/2)‖w‖² in standard units, where λ is ``lam`` and the biases are free. The
    errors returned are E alone, in the caller's units, and summed over a batch. Dropout keeps each
    hidden unit with probability ``keep``, and each input with ``keep_inputs``.
    """

    def __init__(
        self,
        model: NumpyModel,
        x: Any,
        t: Any,
        *,
        lr: float = 0.01,
        lam: float = 0.0,
        keep: float = 1.0,
        keep_inputs: float = 1.0,
        batch_size: int | None = None,
        seed: int = 0,
    ) -> None:
        if not isinstance(model, NumpyModel):
            kind = type(model).__name__
            raise ValueError(f"model must be a NumpyMLP, NumpyMDN or NumpyExperts, not a {kind}.")
        self.model, self.keep, self.keep_inputs = model, keep, keep_inputs
        super().__init__(lr, lam, batch_size, seed)
        self._averages = [(zeros(p.shape, p), zeros(p.shape, p)) for p in self.parameters]
        self.use(x, t)

    @property
    def parameters(self) -> list[Array]:
        return [p for net in self.model.nets for p in net.W + net.b]

    def use(self, x: Any, t: Any) -> None:
        """Go on with these data. The model keeps its units, and any names that it has."""
        model = self.model
        self._x, self._t = model.cases(x, t)
        model.columns = model.columns or column_names(x)
        model.target_columns = model.target_columns or column_names(t)
        self._count(self._x.shape[-2])

    def gradient(self, rows: Any = slice(None)) -> tuple[float, list[Array]]:
        """The error on some ``rows`` of the data, and the derivatives by ``parameters``."""
        x, t, nets = self._x[..., rows, :], self._t[..., rows, :], self.model.nets
        room_for("A layer's activities", x.shape[-2] * nets[0].width, "Set a batch_size.")
        x = x * mask(np.broadcast_to(x, (*nets[0].batch, *x.shape[-2:])), self.keep_inputs)
        thinned = [Thinned(net, self.keep) for net in nets]
        passes = [
            forward_pass(net.W, as_row_biases(net.b), units.g, x[..., : net.W[0].shape[-1]])
            for net, units in zip(nets, thinned, strict=True)
        ]
        error, deltas = self.model.signals([finite(a) for _, a in passes], t)
        slopes = []
        for net, units, (h, _), delta in zip(nets, thinned, passes, deltas, strict=True):
            dW, db = weight_gradient(net.W, units.slope, h, delta / x.shape[-2])
            slopes += [g + self.lam * W for g, W in zip(dW, net.W, strict=True)] + db
        return error, slopes

    def _check(self) -> None:
        super()._check()
        for name in ("keep", "keep_inputs"):
            if not 0 < (keep := getattr(self, name)) <= 1:
                raise ValueError(f"{name} must be above 0 and at most 1, not {keep}.")

    def _learn(self, rows: Any) -> float:
        error, slopes = self.gradient(rows)
        for w, g, (m, s) in zip(self.parameters, slopes, self._averages, strict=True):
            adam_step(w, g, m, s, self.steps + 1, self.lr)
        return error


class _Sampling(Stepper):
    """Steps with ``momentum`` along a gradient that ``k`` Gibbs steps estimate."""

    def __init__(self, model: RBM | DBN, k: int, momentum: float, *shared: Any) -> None:
        self._model, self.k, self.momentum = model, k, momentum
        super().__init__(*shared)
        self._velocities = [zeros(p.shape, p) for p in self.parameters]

    @property
    def parameters(self) -> list[Array]:
        return self._model.parameters()

    def _check(self) -> None:
        super()._check()
        at_least(1, k=self.k)
        if not 0 <= self.momentum < 1:
            raise ValueError(f"momentum must be at least 0 and below 1, not {self.momentum}.")

    def _room_for(self, rows: Array) -> None:
        room_for_states(len(rows), max(max(p.shape) for p in self.parameters), rows)


class RBMLearner(_Sampling):
    """The steps of ``train_rbm``, at a constant rate. ``lam`` is its ``decay``.

    The error returned is the mean squared error of a one-step reconstruction, which is only a
    rough guide. ``momentum`` is 0.9 by default, and 0 for ``persistent`` chains.
    """

    def __init__(
        self,
        rbm: RBM,
        v: Any,
        *,
        k: int = 1,
        persistent: bool = False,
        lr: float = 0.05,
        momentum: float | None = None,
        lam: float = 0.0,
        batch_size: int | None = 100,
        seed: int = 0,
    ) -> None:
        untie(rbm)
        self.rbm, self.persistent, self._chains = rbm, persistent, None
        momentum = (0.0 if persistent else 0.9) if momentum is None else momentum
        super().__init__(rbm, k, momentum, lr, lam, batch_size, seed)
        self.use(v)

    def use(self, v: Any) -> None:
        """Go on with these data."""
        self._v = self.rbm.as_visible(v)
        self.rbm.columns = self.rbm.columns or column_names(v)
        self._count(len(self._v))

    def _learn(self, rows: Any) -> float:
        self._room_for(v := self._v[rows])
        error = ((p_visible(self.rbm, p_hidden(self.rbm, v)) - v) ** 2).mean()
        start = self._chains if self.persistent else None
        rates = self.lr, self.momentum, self.lam
        estimate = partial(cd_gradient, k=self.k)
        self._chains = rbm_step(self.rbm, v, start, self._velocities, *rates, estimate)
        return float(error)


class WakeSleepLearner(_Sampling):
    """The steps of ``wake_sleep``, at constant rates. ``lam`` is its ``decay``.

    The error returned is the mean squared error of pixels that are passed up and down again.
    """

    def __init__(
        self,
        dbn: DBN,
        x: Any,
        t: Any,
        *,
        k: int = 3,
        lr: float = 0.01,
        top_lr: float = 0.02,
        momentum: float = 0.9,
        lam: float = 0.0,
        batch_size: int | None = 100,
        seed: int = 0,
    ) -> None:
        untie(*dbn.up, *dbn.down, dbn.top)
        self.dbn, self.top_lr = dbn, top_lr
        super().__init__(dbn, k, momentum, lr, lam, batch_size, seed)
        self.use(x, t)

    def use(self, x: Any, t: Any) -> None:
        """Go on with these pixels and class numbers."""
        pixels = self.dbn.as_pixels(x)
        self._x, self._labels = pixels, with_labels(pixels[:, :0], t, self.dbn.top.classes)
        self.dbn.columns = self.dbn.columns or column_names(x)
        self._count(len(pixels))

    def _learn(self, rows: Any) -> float:
        not_negative(top_lr=self.top_lr)
        self._room_for(x := self._x[rows])
        error = ((pass_down(self.dbn, pass_up(self.dbn, x)) - x) ** 2).mean()
        slopes = up_down(self.dbn, x, self._labels[rows], self.k)
        rates = [self.lr] * (len(slopes) - 3) + [self.top_lr] * 3
        for w, g, v, rate in zip(self.parameters, slopes, self._velocities, rates, strict=True):
            move(w, g, v, rate, self.momentum, self.lam if w.ndim == 2 else 0)
        return float(error)
