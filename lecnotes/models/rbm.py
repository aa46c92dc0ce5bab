"""The restricted Boltzmann machine: binary visible units v, binary hidden units h, and

    p(v, h) = exp(−ℰ(v, h)) / Z,    ℰ(v, h) = −a·v − b·h − vᵀWh.

States are rows: ``v`` is (N, D) and ``h`` is (N, H). The parameters may be numpy arrays or
tensors, and results are of their kind. A method such as ``rbm.p_hidden(v)`` converts and checks
``v``, and then calls the equation ``p_hidden(rbm, v)``.

>>> rbm = RBM(W=[[2.0], [2.0]], a=[0.0, 0.0], b=[-2.0])
>>> rbm.p_hidden([[0, 0], [1, 1]]).round(2).tolist()
[[0.12], [0.88]]
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from lecnotes.models.arrays import (
    Array,
    cast,
    concat,
    is_tensor,
    library,
    sigmoid,
    softmax,
    softplus,
    zeros,
)
from lecnotes.models.inputs import (
    NUMPY,
    as_tensor,
    at_least,
    kind_of,
    not_negative,
    room_for,
    same_length,
)
from lecnotes.models.runtime import Progress, normal_like, seeded
from lecnotes.models.stochastic import (
    as_states,
    bernoulli,
    categorical,
    copy_as,
    detached,
    in_blocks,
    matching_biases,
    move,
    room_for_states,
    run_epochs,
    skipping_zeros,
    untie,
    working_dtype,
)
from lecnotes.models.tables import Columns, by_name, column_names

Sampled = tuple[list[Array], Array, Array]
"""An estimate of the gradient for W, a and b, and the chains' last v and p(h | v)."""


@dataclass
class RBM:
    """Weights ``W`` (D, H), visible biases ``a`` (D,) and hidden biases ``b`` (H,).

    The last ``classes`` visible units are label units: exactly one of them is on.
    ``columns`` names the visible units, if they came from a table.
    """

    W: Array
    a: Array
    b: Array
    classes: int = 0
    columns: Columns = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        kinds = {str(getattr(p, "dtype", "")) for p in self.parameters()}
        if len(kinds) > 1 or "float" not in kinds.pop() or hasattr(self.W, "columns"):
            like = kind_of(*self.parameters())
            self.W, self.a, self.b = (as_tensor(getattr(self, p), p, like) for p in "Wab")
        if self.W.shape != (*self.a.shape, *self.b.shape) or self.W.ndim != 2:
            shapes = ", ".join(str(tuple(p.shape)) for p in self.parameters())
            raise ValueError(f"W, a and b must have shapes (D, H), (D,) and (H,), not {shapes}.")
        if not 0 <= self.classes < len(self.a):
            raise ValueError(f"classes must be from 0 to {len(self.a) - 1}, not {self.classes}.")

    def energy(self, v: Any, h: Any) -> Array:
        """ℰ(v, h) for each pair of rows. A single row is paired with all of the other's."""
        v, h = self.as_visible(v), self.as_hidden(h)
        if 1 in (len(v), len(h)):
            self._room_for(len(v))
            return energy(self, v, h)
        same_length(v=v, h=h)
        return in_blocks(partial(energy, self), v, h, width=len(self.b))

    def free_energy(self, v: Any) -> Array:
        """F(v) = −ln Σₕ exp(−ℰ(v, h)), so that p(v) = exp(−F(v)) / Z."""
        return in_blocks(partial(free_energy, self), self.as_visible(v), width=len(self.b))

    def p_hidden(self, v: Any) -> Array:
        """p(hⱼ = 1 | v) = σ(b + Wᵀv)ⱼ."""
        v = self.as_visible(v)
        self._room_for(len(v))
        return p_hidden(self, v)

    def p_visible(self, h: Any) -> Array:
        """p(vᵢ = 1 | h) = σ(a + Wh)ᵢ, with a softmax for any label units."""
        h = self.as_hidden(h)
        self._room_for(len(h))
        return p_visible(self, h)

    def sample_hidden(self, v: Any) -> Array:
        """A draw from p(h | v)."""
        return bernoulli(self.p_hidden(v))

    def sample_visible(self, h: Any) -> Array:
        """A draw from p(v | h)."""
        h = self.as_hidden(h)
        self._room_for(len(h))
        return sample_visible(self, h)

    def gibbs(self, v: Any, steps: int = 1) -> Array:
        """Alternating Gibbs sampling, one chain per row. Use ``seeded`` to repeat it."""
        at_least(0, steps=steps)
        v = self.as_visible(v)
        self._room_for(len(v))
        return gibbs(self, v, steps)

    def as_visible(self, v: Any) -> Array:
        """``v`` as rows of visible states."""
        return as_states(by_name(v, self.columns, "v"), "v", self.W, len(self.a))

    def as_hidden(self, h: Any) -> Array:
        """``h`` as rows of hidden states."""
        return as_states(h, "h", self.W, len(self.b))

    def parameters(self) -> list[Array]:
        """W, a and b: the order in which their gradients are listed too."""
        return [self.W, self.a, self.b]

    def to(self, dtype: Any) -> RBM:
        """A copy in the given precision: of tensors for torch's dtypes, else of numpy arrays."""
        return self._mapped(partial(copy_as, dtype=dtype))

    def _mapped(self, function: Callable[[Array], Array]) -> RBM:
        return replace(self, W=function(self.W), a=function(self.a), b=function(self.b))

    def _room_for(self, cases: int) -> None:
        room_for_states(cases, max(self.W.shape), self.W)


def energy(rbm: RBM, v: Array, h: Array) -> Array:
    """ℰ(v, h) = −a·v − b·h − vᵀWh."""
    return -v @ rbm.a - h @ rbm.b - (v @ rbm.W * h).sum(1)


def free_energy(rbm: RBM, v: Array) -> Array:
    """F(v) = −a·v − Σⱼ ln(1 + exp zⱼ)."""
    z = v @ rbm.W + rbm.b
    return -v @ rbm.a - softplus(z).sum(-1)


def p_hidden(rbm: RBM, v: Array) -> Array:
    """p(hⱼ = 1 | v) = σ(zⱼ)."""
    return sigmoid(v @ rbm.W + rbm.b)


def p_visible(rbm: RBM, h: Array) -> Array:
    """p(vᵢ = 1 | h) = σ(uᵢ), with a softmax for any label units."""
    u = h @ rbm.W.T + rbm.a
    if not rbm.classes:
        return sigmoid(u)
    n = len(rbm.a) - rbm.classes
    return concat([sigmoid(u[..., :n]), softmax(u[..., n:])], -1)


def sample_visible(rbm: RBM, h: Array) -> Array:
    """A draw from p(v | h)."""
    p = p_visible(rbm, h)
    v = bernoulli(p)
    if rbm.classes:  # exactly one label unit is on
        v[..., -rbm.classes :] = categorical(p[..., -rbm.classes :])
    return v


def gibbs(rbm: RBM, v: Array, steps: int = 1) -> Array:
    """Alternating Gibbs sampling, with one chain in each row of v."""
    for _ in range(steps):
        h = bernoulli(p_hidden(rbm, v))
        v = sample_visible(rbm, h)
    return v


def contrast(v: Array, h: Array, v_model: Array, h_model: Array) -> list[Array]:
    """⟨vhᵀ⟩, ⟨v⟩ and ⟨h⟩ over the data, minus the same over the model."""
    dW = v.T @ (h / len(v)) - v_model.T @ (h_model / len(v_model))
    da = v.mean(0) - v_model.mean(0)
    db = h.mean(0) - h_model.mean(0)
    return [dW, da, db]


def centred_contrast(v: Array, h: Array, v_model: Array, h_model: Array) -> list[Array]:
    """The same step, taken as if each unit were measured from its mean over the data.

    The energy −(v − μ)ᵀW(h − λ) − a′·v − b′·h is the same model, with a = a′ − Wλ and
    b = b′ − Wᵀμ, but its weights no longer do the biases' work (Montavon and Müller 2012).
    """
    mu, lam = v.mean(0), h.mean(0)
    dW, da, db = contrast(v, h - lam, v_model, h_model - lam)
    dW -= mu[:, None] * db  # the same as taking μ from every v, which would leave no zeros
    return [dW, da - dW @ lam, db - mu @ dW]


def cd_gradient(
    rbm: RBM,
    v: Array,
    start: Array = None,
    k: int = 1,
    mean_field: bool = False,
    contrast: Callable[..., list[Array]] = contrast,
) -> Sampled:
    """The gradient as k Gibbs steps estimate it, and where the chains end."""
    p_data = p_hidden(rbm, v)
    h = bernoulli(p_data if start is None else start)
    for _ in range(k - 1):
        h = bernoulli(p_hidden(rbm, sample_visible(rbm, h)))
    v_model = p_visible(rbm, h) if mean_field else sample_visible(rbm, h)
    p_model = p_hidden(rbm, v_model)
    return contrast(v, p_data, v_model, p_model), v_model, p_model


def rbm_step(
    rbm: RBM,
    v: Array,
    start: Array,
    velocity: list[Array],
    lr: float,
    momentum: float,
    decay: float,
    estimate: Callable[..., Sampled] = cd_gradient,
) -> Array:
    """Learn from the minibatch v, and return where the chains end."""
    with skipping_zeros(rbm.W):
        (dW, da, db), _, end = estimate(rbm, v, start)
    move(rbm.W, dW, velocity[0], lr, momentum, decay)
    move(rbm.a, da, velocity[1], lr, momentum)
    move(rbm.b, db, velocity[2], lr, momentum)
    return end


def new_rbm(v: Any, hidden: int, *, classes: int = 0, numpy: bool = False, seed: int = 0) -> RBM:
    """An untrained RBM for data ``v``: small weights, and biases that match each unit's mean.

    Its parameters are tensors, or with ``numpy`` arrays, which need no torch.
    """
    at_least(1, hidden=hidden)
    data = as_states(v, "v", kind_of(NUMPY if is_tensor(v) else v) if numpy else None)
    room_for("The weights", data.shape[1] * hidden, "Use fewer hidden units.", data.dtype.itemsize)
    with seeded(seed):  # torch draws in its default precision, whatever that of the data
        W = 0.01 * cast(normal_like(library(data).empty((data.shape[1], hidden))), data)
    return RBM(W, matching_biases(data), zeros(hidden, data), classes, columns=column_names(v))


def contrastive_divergence(
    rbm: RBM,
    v: Any,
    k: int = 1,
    start: Any = None,
    mean_field: bool = False,
    centred: bool = False,
) -> Sampled:
    """An estimate of the gradient of ⟨ln p(v)⟩, and the chains' last v and p(h | v).

    The chains take ``k`` Gibbs steps from the data (CD-k), or from the hidden
    probabilities ``start`` that the last call ended with (persistent CD). With
    ``mean_field`` the last step keeps the visible probabilities, as suits grey pixels.
    """
    at_least(1, k=k)
    v, start = rbm.as_visible(v), None if start is None else rbm.as_hidden(start)
    rbm._room_for(len(v) if start is None else max(len(v), len(start)))
    return cd_gradient(rbm, v, start, k, mean_field, centred_contrast if centred else contrast)


def train_rbm(
    rbm: RBM,
    v: Any,
    *,
    epochs: int,
    k: int = 1,
    persistent: bool = False,
    mean_field: bool = False,
    centred: bool = False,
    binarise: bool = False,
    lr: float | None = None,
    momentum: float | None = None,
    warm_up: float = 0.0,
    decay: float = 0.0,
    batch_size: int = 100,
    dtype: Any = None,
    after_epoch: Callable[[int], object] | None = None,
    progress: Progress = iter,
    seed: int = 0,
) -> RBM:
    """Train ``rbm`` in place by CD-k or persistent CD, and return it.

    By default ``lr`` is 0.05 and ``momentum`` is 0.9. Persistent CD, unless it is given an ``lr``,
    takes steps of 0.2 with no momentum. Its chains already lag behind the model, and with the lag
    of momentum too the steps overshoot, and the weights can swing ever wider.
    With ``binarise``, grey values are probabilities, from which each minibatch is drawn afresh.
    ``dtype`` is the precision of the chains, by default ``working_dtype``. See also ``ascend``.
    """
    at_least(1, k=k, batch_size=batch_size)
    data = detached(rbm.as_visible(v))
    rbm.columns = rbm.columns or column_names(v)
    rbm._room_for(min(batch_size, len(data)))
    if momentum is None:
        momentum = 0.0 if persistent and lr is None else 0.9
    if not 0 <= momentum < 1:
        raise ValueError(f"momentum must be at least 0 and below 1, not {momentum}.")
    if lr is None:
        lr = 0.2 * (1 - momentum) if persistent else 0.05
    not_negative(lr=lr, decay=decay)
    untie(rbm)
    learner = rbm._mapped(detached)
    velocity = [zeros(p.shape, p) for p in learner.parameters()]
    rule = centred_contrast if centred else contrast
    estimate = partial(cd_gradient, k=k, mean_field=mean_field, contrast=rule)
    precision = dtype or working_dtype(rbm.W)
    if precision != rbm.W.dtype:
        data, estimate = copy_as(data, precision), partial(_in_precision_of_data, estimate)
    start = None

    def step(rows: Array, done: float, share: float) -> None:
        nonlocal start
        batch = bernoulli(data[rows]) if binarise else data[rows]
        end = rbm_step(learner, batch, start, velocity, share * lr, momentum, decay, estimate)
        start = end if persistent else None

    run_epochs(
        step, learner.parameters(), len(data), epochs=epochs, lr=lr, warm_up=warm_up,
        batch_size=batch_size, after_epoch=after_epoch, progress=progress, seed=seed,
    )  # fmt: skip
    return rbm


def _in_precision_of_data(
    estimate: Callable[..., Sampled], rbm: RBM, v: Array, start: Array
) -> Sampled:
    gradient, v_model, p_model = estimate(rbm.to(v.dtype), v, start)
    return [cast(g, rbm.W) for g in gradient], v_model, p_model
