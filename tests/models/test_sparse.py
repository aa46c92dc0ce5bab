"""Products that skip zeros, against torch's own."""

import pytest
import torch

from lecnotes.models import sparse
from lecnotes.models.rbm import new_rbm, train_rbm
from lecnotes.models.runtime import seeded
from lecnotes.models.sparse import SkippingZeros


@pytest.fixture
def bags(monkeypatch):
    """A list that grows by one with each product that skips its zeros."""
    calls, bag = [], sparse.embedding_bag
    monkeypatch.setattr(sparse, "embedding_bag", lambda *a, **k: calls.append(1) or bag(*a, **k))
    return calls


@pytest.mark.parametrize("share", [0, 0.01, 0.2, 0.9])
@pytest.mark.parametrize("turned", [(False, False), (True, False), (False, True)])
def test_a_product_is_the_plain_one(share, turned, bags):
    with seeded(0):
        left = torch.randn(40, 70) * (torch.rand(40, 70) < share)
        right = torch.randn(70, 130)
    left[[0, -1]] = 0
    left, right = (
        m.T.contiguous().T if t else m for m, t in zip([left, right], turned, strict=True)
    )
    with SkippingZeros():
        found = [left @ right, left @ right]
    assert len(bags) == (2 if share < sparse.MOST_ON else 0)
    for product in found:
        torch.testing.assert_close(product, left @ right)


def test_transposes_that_come_and_go_are_not_confused():
    left = torch.eye(200)
    with SkippingZeros():
        for value in range(20):
            assert ((left @ torch.full((130, 200), float(value)).T) == value).all()


def test_other_products_are_left_alone(bags):
    left, right = torch.eye(200), torch.ones(200, 130, requires_grad=True)
    with SkippingZeros():
        (left @ right).sum().backward()
        assert (left.double() @ right.detach().double()).dtype == torch.float64
        assert (left[0] @ right.detach()).shape == (130,)
        with pytest.raises(RuntimeError, match="cannot be multiplied"):
            left[:, :5] @ right.detach()
    assert (right.grad == 1).all()
    assert not bags


def test_an_rbm_learns_the_same_either_way(bags, monkeypatch):
    with seeded(0):
        v = (torch.rand(40, 500) < 0.1).float()

    def learn():
        options = {"epochs": 1, "centred": True, "batch_size": 20, "dtype": torch.float32}
        return train_rbm(new_rbm(v, 300), v, **options).W

    quick = learn()
    assert bags
    monkeypatch.setattr(sparse, "MOST_ON", -1)
    torch.testing.assert_close(quick, learn())
