import inspect

import numpy as np
import pytest
import torch

from lecnotes.models.averaging import decompose


@pytest.mark.parametrize("shape", [(5, 7), (4, 6, 3), (1, 2)])
def test_the_two_parts_add_up_to_the_mean_error_of_the_members(shape):
    rng = np.random.default_rng(0)
    y, t = rng.exponential(size=shape), rng.normal(size=shape[1:])
    error, variance = decompose(y, t)
    assert variance == pytest.approx(y.var(axis=0).sum() / shape[1])
    assert error + variance == pytest.approx(((y - t) ** 2).sum() / (shape[0] * shape[1]))


def test_a_column_of_targets_is_not_broadcast():
    y = [[1, 2, 3], [3, 2, 1]]
    assert decompose(y, [[0], [1], [2]]) == decompose(y, [0, 1, 2])


@pytest.mark.parametrize(
    ("y", "t", "cause"), [([1, 2], [1, 2], "a row for each"), ([[1, 2]], [1, 2, 3], "differ")]
)
def test_bad_shapes_are_named(y, t, cause):
    with pytest.raises(ValueError, match=cause):
        decompose(y, t)


@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e30, 0), (1, 1.7e9)])
def test_both_parts_follow_the_square_of_the_unit(scale, offset):
    y, t = np.array([[1, 2], [3, 6]]), np.array([2, 3])
    parts = decompose(scale * y + offset, scale * t + offset)
    np.testing.assert_allclose(parts, [0.5 * scale**2, 2.5 * scale**2])


def test_float32_predictions_neither_overflow_nor_round_the_targets():
    assert decompose(torch.full((2, 1), 2.0**30), [2**30 + 3]) == (9, 0)
    assert decompose(torch.tensor([[1e30], [-1e30]]), [0])[1] == pytest.approx(1e60)


def test_the_equation_serves_tensors_too():
    y = np.random.default_rng(0).normal(size=(4, 5, 2))
    by_torch = inspect.unwrap(decompose)(torch.tensor(y[1:]), torch.tensor(y[0]))
    np.testing.assert_allclose(by_torch, decompose(y[1:], y[0]))
