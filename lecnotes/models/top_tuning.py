"""A last stage for a deep belief net, which trains its top RBM for the two jobs that it is given.

To dream, it needs p(features | label). So it unlearns its own dreams: chains that start from
noise with a label held on, and so find the empty valleys that CD never visits. To read, it needs
p(label | features), whose gradient is exact (Larochelle and Bengio 2008). No error is
backpropagated, and the lower layers stay as they are.

>>> from lecnotes.models.dbn import add_labelled_top, dream, stack
>>> x, t = [[1, 1, 0, 0], [0, 0, 1, 1]] * 100, [0, 1] * 100
>>> settings = {"epochs": 40, "lr": 0.2, "batch_size": 50}
>>> dbn = add_labelled_top(stack(x, [4], **settings), x, t, hidden=4, **settings)
>>> pictures = dream(tune_top(dbn, x, t, epochs=20), [1] * 100, [20])[0]
>>> pictures.mean(0).round().tolist()
[0.0, 0.0, 1.0, 1.0]
"""

from typing import Any

import numpy as np

from lecnotes.models.arrays import Array, cast, concat, exp, log, sigmoid, softmax, zeros
from lecnotes.models.dbn import DBN, random_features, with_labels
from lecnotes.models.inputs import at_least, not_negative, positive
from lecnotes.models.rbm import RBM, gibbs, p_hidden
from lecnotes.models.runtime import Progress, uniform_like
from lecnotes.models.stochastic import add_scaled, ascend, bernoulli, room_for_states, untie

_SURE = 1e-3  # a case whose label is this close to certain teaches too little to be worth its cost


def label_gradient(
    top: RBM, h: Array, labels: Array, margin: float = 0.0, temperature: float = 1.0
) -> list[Array]:
    """The gradient of ⟨ln p(label | h)⟩ for W, a and b. Labels are one-hot.

    More generally it is that of T⟨ln softmax(−F / T)⟩ at the ``temperature`` T, with ``margin``
    added to the right label's free energy F. Learning then goes on until that label wins clearly.
    """
    n = h.shape[1]
    z, U = h @ top.W[:n] + top.b, top.W[n:]
    # −F as in ``label_energies``, less what the labels share, from one exponential for them all.
    # Past 40, a unit is on whatever the label.
    odds = exp(z.clip(max=40))[:, None] * exp(U)
    odds += 1
    scores = log(odds).sum(2) + top.a[n:] - margin * labels
    miss = (labels - softmax(scores / temperature)) / len(h)
    unsure = abs(miss).sum(1) > _SURE / len(h)
    pull = miss[unsure][:, :, None] * sigmoid(z[unsure][:, None] + U)  # (cases, labels, units)
    dz = pull.sum(1)
    return [concat([h[unsure].T @ dz, pull.sum(0)]), concat([zeros(n, h), miss.sum(0)]), dz.sum(0)]


def dream_gradient(top: RBM, v: Array, dreams: Array) -> list[Array]:
    """An estimate of the gradient of ⟨ln p(features | label)⟩, with dreams of every label.

    Each label's dreams weigh as much as its cases in v. With the labels held, nothing would undo
    an imbalance, and the labels' energies would drift apart.
    """
    real, dreamt = v[:, -top.classes :], dreams[:, -top.classes :]
    weights = concat([real.sum(1), -dreamt @ (real.sum(0) / dreamt.sum(0))]) / len(v)
    both = concat([v, dreams])
    p = p_hidden(top, both)
    return [both.T @ (weights[:, None] * p), weights @ both, weights @ p]


def tune_top(
    dbn: DBN,
    x: Any,
    t: Any,
    *,
    epochs: int,
    lr: float = 0.1,
    label_weight: float = 10.0,
    margin: float = 0.0,
    temperature: float = 1.0,
    chains: int = 3,
    emphasis: float = 1.0,
    k: int = 2,
    life: int = 200,
    warm_up: float = 0.15,
    decay: float = 0.0,
    batch_size: int = 100,
    progress: Progress = iter,
    seed: int = 0,
) -> DBN:
    """Climb ln p(features | label) + ``label_weight`` ln p(label | features) in place.

    Each label has ``chains`` dreams, which take ``k`` Gibbs steps a minibatch, and begin again
    after ``life`` steps on average. They hold it at values from 1 to ``emphasis``, so that the net
    also behaves when ``dream`` or ``Morph`` pulls that hard. The features are sampled from the
    pixels up. The steps have no momentum, as in persistent CD. See ``label_gradient`` and
    ``ascend`` for the rest.
    """
    at_least(1, chains=chains, k=k, life=life, batch_size=batch_size)
    not_negative(label_weight=label_weight, margin=margin, emphasis=emphasis)
    positive(temperature=temperature)
    top, pixels = dbn.top, dbn.as_pixels(x)
    labels = with_labels(pixels[:, :0], t, top.classes)
    room_for_states(max(chains, min(batch_size, len(pixels))) * top.classes, len(top.b), pixels)
    untie(*dbn.up, *dbn.down, top)
    asked = list(range(top.classes)) * chains
    dreamt = zeros((len(asked), len(top.a) - top.classes), top.a)
    held = with_labels(dreamt[:, :0], asked, top.classes)
    pulled = held * cast(np.linspace(1, emphasis, chains).repeat(top.classes)[:, None], held)

    def gradient(rows: Array, done: float) -> list[Array]:
        nonlocal dreamt
        ended = uniform_like(held[:, 0]) < (k / life if done else 1)
        dreamt[ended] = random_features(top, len(held))[ended]
        for _ in range(k):
            dreamt = gibbs(top, concat([dreamt, pulled], 1))[:, : -top.classes]
        h = bernoulli(pixels[rows])
        for layer in dbn.up:
            h = bernoulli(layer(h))
        to_dream = dream_gradient(top, concat([h, labels[rows]], 1), concat([dreamt, held], 1))
        to_read = label_gradient(top, h, labels[rows], margin, temperature)
        for total, part in zip(to_dream, to_read, strict=True):
            add_scaled(total, label_weight, part)
        return to_dream

    ascend(
        top.parameters(), gradient, len(pixels), epochs=epochs, lr=lr, momentum=0, decay=decay,
        warm_up=warm_up, batch_size=batch_size, after_epoch=None, progress=progress, seed=seed,
    )  # fmt: skip
    return dbn
