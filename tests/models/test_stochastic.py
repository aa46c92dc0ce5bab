"""Drawing binary states, and the steps and schedule of ``ascend`` against torch's own SGD."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from lecnotes.models.runtime import seeded
from lecnotes.models.stochastic import ascend, bernoulli, categorical

PLAIN = {"decay": 0, "batch_size": 2, "after_epoch": None, "progress": iter, "seed": 0}


@pytest.mark.parametrize("kind", [np.array, torch.tensor])
def test_draws_have_their_probabilities_and_their_kind(kind):
    p = kind([[0, 0.1, 0.3, 0.6]] * 20_000)
    with seeded(0):
        units, choices = bernoulli(p), categorical(p)
    for draws in (units, choices):
        assert draws.dtype == p.dtype
        np.testing.assert_allclose(draws.mean(0), p[0], atol=0.015)
    assert (choices.sum(1) == 1).all()


@pytest.mark.parametrize(
    ("warm_up", "shares"),
    [(0, [1, 1, 1, 1, 1, 0.75, 0.5, 0.25]), (0.5, [0, 0.25, 0.5, 0.75, 1, 0.75, 0.5, 0.25])],
)
@pytest.mark.parametrize("layout", ["plain", "views", "numpy", "autograd"])
def test_ascend_is_sgd_with_momentum_on_its_schedule(warm_up, shares, layout):
    random = np.random.default_rng(0)
    W, b, dW, db = (torch.tensor(random.normal(size=s)) for s in [(3, 2), 2] * 2)
    ours = {
        "plain": [W.clone(), b.clone()],
        "views": [W.T.contiguous().T, b.repeat_interleave(2)[::2]],
        "numpy": [np.asfortranarray(W.numpy()), b.flip(0).numpy()[::-1]],
        "autograd": [W.clone().requires_grad_(), b.clone().requires_grad_()],
    }[layout]
    slopes = [dW.numpy(), db.numpy()] if layout == "numpy" else [dW, db]
    settings = PLAIN | {"lr": [0.1, 0.3], "decay": 0.2, "warm_up": warm_up}
    ascend(ours, lambda rows, done: slopes, 8, epochs=2, **settings)

    groups = [{"params": [W], "weight_decay": 0.2}, {"params": [b]}]
    reference = torch.optim.SGD(groups, momentum=0.9, maximize=True)
    W.grad, b.grad = dW, db
    for share in shares:
        for group, lr in zip(reference.param_groups, [0.1, 0.3], strict=True):
            group["lr"] = share * lr
        reference.step()
    assert_close([torch.tensor(p.tolist(), dtype=W.dtype) for p in ours], [W, b])


@pytest.mark.parametrize("zeros", [np.zeros, torch.zeros])
def test_each_epoch_shuffles_every_case_into_one_batch(zeros):
    def batches(seed):
        seen, epochs, bars = [], [], []

        def gradient(rows, done):
            seen.append(rows.tolist())
            return [zeros(1)]

        settings = {"batch_size": 4, "seed": seed, "after_epoch": epochs.append}
        settings["progress"] = lambda epochs: bars.append(epochs) or epochs
        ascend([zeros(1)], gradient, 10, epochs=2, lr=1, **PLAIN | settings)
        assert (epochs, bars) == ([1, 2], [range(2)])
        return seen

    seen = batches(0)
    assert [len(rows) for rows in seen] == [4, 4, 2] * 2
    assert sorted(np.concatenate(seen[:3])) == sorted(np.concatenate(seen[3:])) == list(range(10))
    assert seen[:3] != seen[3:]
    assert seen == batches(0) != batches(1)
