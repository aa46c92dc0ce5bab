"""Contrastive wake–sleep (the up–down algorithm): fine-tuning a DBN without backpropagation.

>>> from lecnotes.models.dbn import add_labelled_top, free_energies, stack
>>> x, t = [[1, 1, 0, 0], [0, 0, 1, 1]] * 100, [0, 1] * 100
>>> settings = {"epochs": 40, "lr": 0.2, "batch_size": 50}
>>> dbn = add_labelled_top(stack(x, [4], **settings), x, t, hidden=4, **settings)
>>> free_energies(wake_sleep(dbn, x, t, epochs=5), x[:4]).argmin(1).tolist()
[0, 1, 0, 1]
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lecnotes.models.arrays import Array, cast, concat
from lecnotes.models.dbn import DBN, Layer, with_labels
from lecnotes.models.inputs import at_least, not_negative
from lecnotes.models.rbm import cd_gradient
from lecnotes.models.runtime import Progress
from lecnotes.models.stochastic import (
    ascend,
    bernoulli,
    copy_as,
    room_for_states,
    untie,
    working_dtype,
)
from lecnotes.models.tables import column_names


def delta_rule(layer: Layer, cause: Array, effect: Array) -> list[Array]:
    """The gradient of ⟨ln p(effect | cause)⟩ for the layer's W and b."""
    error = (effect - layer(cause)) / len(cause)
    return [cause.T @ error, error.sum(0)]


def up_down(dbn: DBN, x: Array, labels: Array, k: int) -> list[Array]:
    """A sampled update for each of ``dbn.parameters()``. Labels are one-hot."""
    # Wake: recognise the data, and teach each generative layer to rebuild it.
    state, generative = x, []
    for up, down in zip(dbn.up, dbn.down, strict=True):
        above = bernoulli(up(state))
        generative += delta_rule(down, above, state)
        state = above

    # The top RBM learns by CD-k, and its chain ends in a fantasy.
    top, fantasy, _ = cd_gradient(dbn.top, concat([state, labels], 1), k=k)

    # Sleep: carry the fantasy down, and teach recognition layers its causes.
    state = fantasy[:, : state.shape[1]]
    recognition: list[Array] = []
    for up, down in zip(dbn.up[::-1], dbn.down[::-1], strict=True):
        p = down(state)
        below = p if down is dbn.down[0] else bernoulli(p)  # pixels stay grey
        recognition = delta_rule(up, below, state) + recognition
        state = below
    return recognition + generative + top


def wake_sleep(
    dbn: DBN,
    x: Any,
    t: Any,
    *,
    epochs: int,
    k: Sequence[int] | int = (3,),
    lr: float = 0.01,
    top_lr: float = 0.02,
    decay: float = 0.0,
    batch_size: int = 100,
    after_epoch: Callable[[int], object] | None = None,
    progress: Progress = iter,
    seed: int = 0,
) -> DBN:
    """Fine-tune ``dbn`` in place on pixels ``x`` and class numbers ``t``, and return it.

    Each number of Gibbs steps in ``k`` is used for an equal share of training. ``lr`` is the rate
    of the directed layers, and ``top_lr`` that of the top RBM. See ``ascend`` for the rest.
    """
    steps = np.ravel(k).tolist()
    if not steps or not all(isinstance(n, int) and n > 0 for n in steps):
        raise ValueError(f"k must list at least one positive number of Gibbs steps, not {k}.")
    not_negative(lr=lr, top_lr=top_lr)
    at_least(1, batch_size=batch_size)
    pixels = dbn.as_pixels(x)
    dbn.columns = dbn.columns or column_names(x)
    room_for_states(min(batch_size, len(pixels)), dbn._widest(), pixels)
    precision = working_dtype(dbn.top.W)
    rounded = precision != pixels.dtype
    pixels = copy_as(pixels, precision) if rounded else pixels
    labels = with_labels(pixels[:, :0], t, dbn.top.classes)
    untie(*dbn.up, *dbn.down, dbn.top)

    def gradient(rows: Array, done: float) -> list[Array]:
        net = dbn.to(precision) if rounded else dbn
        update = up_down(net, pixels[rows], labels[rows], steps[int(done * len(steps))])
        return [cast(g, dbn.top.W) for g in update]

    rates = [lr] * 2 * len(dbn.up + dbn.down) + [top_lr] * 3
    ascend(
        dbn.parameters(), gradient, len(pixels), epochs=epochs, lr=rates, decay=decay,
        batch_size=batch_size, after_epoch=after_epoch, progress=progress, seed=seed,
    )  # fmt: skip
    return dbn
