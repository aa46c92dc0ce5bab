"""A picture that changes as a deep belief net runs from its features, with a label held on.

>>> from lecnotes.models.dbn import add_labelled_top, stack
>>> x, t = [[1, 1, 0, 0], [0, 0, 1, 1]] * 100, [0, 1] * 100
>>> settings = {"epochs": 40, "lr": 0.2, "batch_size": 50}
>>> morph = Morph(add_labelled_top(stack(x, [4], **settings), x, t, hidden=4, **settings))
>>> morph([1, 1, 0, 0], label=1, steps=20).shape
torch.Size([4])
"""

from typing import Any

from lecnotes.models.arrays import Array, concat, zeros
from lecnotes.models.dbn import DBN, pass_down, pass_up, with_labels
from lecnotes.models.inputs import at_least, not_negative, to_numpy
from lecnotes.models.rbm import gibbs
from lecnotes.models.runtime import seeded
from lecnotes.models.stochastic import room_for_states


class Morph:
    """Call it for one frame of the change. The label unit is held at ``emphasis``, as in ``dream``.

    It keeps the last chain, so the next frame costs one Gibbs step and an earlier one costs none.
    Each step has its own seed, so a frame does not depend on which were asked for before it.
    Make a new one after changing the net's weights.
    """

    def __init__(self, dbn: DBN, emphasis: float = 1.0, seed: int = 0) -> None:
        not_negative(emphasis=emphasis)
        self._dbn, self._emphasis, self._seed = dbn, float(emphasis), seed
        self._last: tuple[Any, list[Array]] = None, []

    def __call__(self, picture: Any, label: int, steps: int) -> Array:
        """The pixels after ``steps`` Gibbs steps. After none, they are the picture's own."""
        at_least(0, steps=steps)
        dbn, x = self._dbn, self._dbn.as_pixels(picture)
        if len(x) != 1:
            raise ValueError(f"picture must be one row of pixels, not {len(x)}.")
        clamped = self._emphasis * with_labels(zeros((1, 0), x), [label], dbn.top.classes)
        if not steps:
            return x[0]
        room_for_states(steps, len(dbn.top.a), x)
        start, (known, chain) = (to_numpy(x).tobytes(), int(label)), self._last
        chain = list(chain) if start == known else [pass_up(dbn, x)]
        for step in range(len(chain), steps + 1):
            with seeded(self._seed_of(step)):
                chain.append(gibbs(dbn.top, concat([chain[-1], clamped], 1))[:, : -dbn.top.classes])
        self._last = start, chain
        with seeded(self._seed_of(0)):  # the same coins in every frame, so that it flickers less
            return pass_down(dbn, chain[steps])[0]

    def _seed_of(self, step: int) -> int:
        return 1_000_003 * self._seed + step
