import numpy as np
import pandas as pd
import pytest
import torch

from lecnotes.models import inputs
from lecnotes.models.distortion import transform
from lecnotes.models.losses import squared_error
from lecnotes.models.network import mlp
from lecnotes.models.runtime import seeded
from lecnotes.models.tangents import tangent_distance, tangent_penalty, tangent_vectors
from lecnotes.models.training import train


def normal(*shape, seed=0):
    return torch.tensor(np.random.default_rng(seed).normal(size=shape))


def test_tangents_of_a_blob_match_calculus():
    v, u = np.mgrid[:32, :32] - 15.5
    blob = np.exp(-((u - 2) ** 2 + v**2) / 32)
    d_u, d_v = -(u - 2) / 16 * blob, -v / 16 * blob
    expected = np.stack([-2 * d_u, u * d_v - v * d_u, -u * d_u])
    found = tangent_vectors(blob.reshape(1, -1), right=2, rotation=np.degrees(1), width=1)
    inside = np.s_[:, 2:-2, 2:-2]
    np.testing.assert_allclose(found.reshape(3, 32, 32)[inside], expected[inside], atol=0.025)


def test_the_penalty_and_its_gradient_match_the_full_jacobian():
    net, x, tangents = mlp([5, 4, 3]).double(), normal(6, 5), normal(6, 2, 5, seed=1)
    jacobians = [torch.autograd.functional.jacobian(net, case, create_graph=True) for case in x]
    expected = (torch.stack(jacobians) @ tangents.mT).square().sum() / 6
    found = tangent_penalty(net, x, tangents)
    torch.testing.assert_close(found, expected)
    gradients = [torch.autograd.grad(value, net[0].weight) for value in (found, expected)]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("seed", range(3))
def test_the_distance_is_a_least_squares_residual_even_with_dependent_tangents(seed):
    queries, x, tangents = (
        normal(*s, seed=[seed, len(s), s[0]]) for s in [(4, 7), (3, 7), (3, 3, 7)]
    )
    tangents[0, 2], tangents[1] = tangents[0, 1], 0
    found = tangent_distance(queries.tolist(), x.numpy(), tangents)
    for i, n in np.ndindex(4, 3):
        U, gap = tangents[n].numpy().T, (queries[i] - x[n]).numpy()
        assert found[i, n] == pytest.approx(np.linalg.norm(gap - U @ np.linalg.lstsq(U, gap)[0]))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: tangent_vectors(normal(2, 9)), "at least one transformation"),
        (lambda: tangent_vectors(normal(2, 9), 0, right=1), "epsilon"),
        (lambda: tangent_vectors(normal(2, 9), spin=1), "Unknown transformation"),
        (lambda: tangent_distance(*[np.ones(50_000)] * 3), "20.0 GB"),
        (lambda: tangent_penalty(mlp([5, 3]), normal(6, 5), normal(4, 2, 5)), "tangents must"),
        (lambda: tangent_distance(normal(2, 4), normal(6, 5), normal(6, 2, 5)), "queries must"),
        (lambda: tangent_distance(normal(2, 5), normal(6, 5), normal(6, 2, 5) * np.nan), "NaN"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_epsilon_is_the_half_width_of_the_difference():
    x = normal(2, 25)
    expected = transform(x, right=1) - transform(x, right=-1)
    torch.testing.assert_close(tangent_vectors(x, 0.5, right=2)[:, 0], expected)


@pytest.mark.parametrize(("unit", "offset"), [(1e-5, 0), (1, 1e5)])
def test_float32_keeps_a_tiny_move_and_a_move_beside_an_offset(unit, offset):
    x = (normal(2, 64) + offset).float()
    found, expected = tangent_vectors(x, right=unit), tangent_vectors(x.double(), right=unit)
    torch.testing.assert_close(found / unit, expected.float() / unit)


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1.7e9)])
def test_the_distance_follows_the_units(scale, offset):
    q, x, u = normal(4, 7), normal(3, 7, seed=1), normal(3, 2, 7, seed=2)
    found = tangent_distance(q * scale + offset, x * scale + offset, u * scale)
    torch.testing.assert_close(found / scale, tangent_distance(q, x, u), rtol=1e-5, atol=0)


def test_a_small_gap_survives_a_huge_slide_and_an_outlier():
    x, u = [[0, 0], [1e12, 5e11], [3e9, 1]], [[1, 0]] * 3
    found = tangent_distance([[1e9, 1e-3], [-2e9, 1]], x, u)
    np.testing.assert_allclose(found, [[1e-3, 5e11, 0.999], [1, 5e11, 0]], rtol=1e-9, atol=1e-12)


def test_in_float32_a_case_is_at_no_distance_from_itself():
    x = (normal(40, 30) + 1000).float()
    found = tangent_distance(x, x, normal(40, 3, 30).float())
    assert found.dtype == torch.float32
    assert (found.diag() == 0).all()


def test_the_lengths_of_the_tangents_do_not_matter():
    q, x, u = normal(4, 7), normal(3, 7, seed=1), normal(3, 2, 7, seed=2)
    stretched = u * torch.tensor([[1e-9], [1e9]])
    torch.testing.assert_close(tangent_distance(q, x, stretched), tangent_distance(q, x, u))


def test_blocks_give_the_same_results(monkeypatch):
    q, x = normal(12, 16), normal(6, 16, seed=1)
    u = tangent_vectors(x, right=1, rotation=range(1, 7))
    expected = tangent_distance(q, x, u)
    monkeypatch.setattr(inputs, "MEMORY_LIMIT", u.nbytes)
    torch.testing.assert_close(tangent_vectors(x, right=1, rotation=range(1, 7)), u)
    monkeypatch.setattr(inputs, "MEMORY_LIMIT", expected.nbytes)
    torch.testing.assert_close(tangent_distance(q, x, u), expected)


def test_queries_are_matched_by_name():
    q, x = (pd.DataFrame(normal(4, 3, seed=seed).numpy(), columns=list("abc")) for seed in (0, 1))
    u = normal(4, 1, 3, seed=2)
    assert torch.equal(tangent_distance(q[list("cab")], x, u), tangent_distance(q, x, u))


def test_the_penalty_takes_the_callers_tangents_and_measures_standardised_outputs():
    x = pd.DataFrame(normal(20, 2).numpy() * [100, 1] + [1.7e9, 0], columns=["time", "size"])
    net, u = mlp([2, 4, 1]).double(), normal(20, 1, 2, seed=1) * torch.tensor([100, 1])
    train(net, squared_error, x, 1000 * x["size"], epochs=2)
    cases = torch.tensor(x.to_numpy())
    slopes = (net(cases + 1e-3 * u[:, 0]) - net(cases - 1e-3 * u[:, 0])) / 2e-3
    found = tangent_penalty(net, x[["size", "time"]], u.flip(-1))
    torch.testing.assert_close(
        found, slopes.square().mean() / np.var(1000 * x["size"]), rtol=1e-4, atol=0
    )


def test_every_tangent_meets_the_same_dropout_mask():
    net, x, u = mlp([5, 8, 3], keep=[1, 0.5]), normal(6, 5), normal(6, 5, seed=1)
    with seeded(0):
        once = tangent_penalty(net, x, u)
    with seeded(0):
        torch.testing.assert_close(tangent_penalty(net, x, torch.stack([u, u], 1)), 2 * once)
