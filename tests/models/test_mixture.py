import numpy as np
import pytest
import scipy.stats
import torch
from torch import distributions

from lecnotes.models.mixture import Mixture


def random_mixture(leading, components, outputs, widths, seed=0):
    generator = torch.Generator().manual_seed(seed)
    shapes = [(components,), (components, outputs), (components, widths)]
    return Mixture(
        *(torch.randn(*leading, *shape, generator=generator).double() for shape in shapes)
    )


@pytest.mark.parametrize("leading", [(), (1,), (7,), (4, 7)])
@pytest.mark.parametrize(("outputs", "widths"), [(1, 1), (3, 1), (3, 3)])
def test_density_and_responsibilities_equal_torch_distributions(leading, outputs, widths):
    mixture = random_mixture(leading, 3, outputs, widths)
    t = torch.linspace(-2, 2, 7 * outputs).reshape(7, outputs).double()
    parts = distributions.Independent(distributions.Normal(mixture.mu, mixture.sigma), 1)
    whole = distributions.MixtureSameFamily(distributions.Categorical(mixture.pi), parts)
    torch.testing.assert_close(mixture.log_density(t), whole.log_prob(t))
    bayes = mixture.pi * (parts.log_prob(t[:, None]) - whole.log_prob(t)[..., None]).exp()
    torch.testing.assert_close(mixture.responsibilities(t), bayes)


@pytest.mark.parametrize("seed", range(5))
def test_density_integrates_to_one(seed):
    t = torch.linspace(-80, 80, 16_001).double()
    density = random_mixture((), 4, 1, 1, seed).log_density(t).exp()
    assert torch.trapezoid(density, t) == pytest.approx(1, abs=1e-6)


def test_a_far_target_has_a_finite_log_density_and_gradient():
    mu = torch.tensor([[0.0], [1.0]], requires_grad=True)
    mixture = Mixture(torch.zeros(2), mu, torch.full((2, 1), -5.0))
    log_density = mixture.log_density([1000])
    log_density.sum().backward()
    assert log_density.isfinite().all() and mu.grad.isfinite().all()
    assert mixture.responsibilities([1000]).tolist() == [[0, 1]]


def test_a_flat_list_of_targets_equals_a_column():
    mixture = random_mixture((3,), 3, 1, 1)
    assert torch.equal(mixture.log_density([1, 2, 3]), mixture.log_density([[1.0], [2], [3]]))


@pytest.mark.parametrize(
    ("t", "cause"),
    [([], "empty"), ([0, float("nan"), 1], "NaN"), ([0, 1], "2 targets"), ([[0, 1]] * 3, "shape")],
)
def test_bad_targets_are_refused(t, cause):
    with pytest.raises(ValueError, match=cause):
        random_mixture((3,), 2, 1, 1).log_density(t)


def test_parameters_that_would_broadcast_are_refused():
    with pytest.raises(ValueError, match="must have shapes"):
        Mixture(torch.zeros(3), torch.zeros(3), torch.zeros(3))


@pytest.mark.parametrize("form", [np.array, torch.tensor])
def test_samples_follow_each_cases_distribution(form):
    pi, mu, sigma = np.array([[0.2, 0.8], [0.9, 0.1]]), [[-2.0, 1], [0, 5]], [[0.5, 1], [2, 0.1]]
    parts = np.log(pi), np.array(mu)[..., None], np.log(sigma)[..., None]
    mixture = Mixture(*map(form, parts))
    draws = np.asarray(mixture.sample(20_000, seed=3))
    assert draws.shape == (20_000, 2, 1)
    for at in np.linspace(-3, 6, 10):
        exact = (pi * scipy.stats.norm.cdf(at, mu, sigma)).sum(1)
        np.testing.assert_allclose((draws[..., 0] < at).mean(0), exact, atol=0.015)
    assert (mixture.sample(5, 1) == mixture.sample(5, 1)).all()
    assert (mixture.sample(5, 1) != mixture.sample(5, 2)).all()
