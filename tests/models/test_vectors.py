"""An equation that a chapter shows takes a plain vector where a reader would write one."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal

from lecnotes.models.backprop import error_gradient
from lecnotes.models.enumeration import all_states
from lecnotes.models.generative import log_gaussian
from lecnotes.models.outer_product import sherman_morrison
from lecnotes.models.rbm import RBM, free_energy, gibbs, p_visible

A = np.random.default_rng(0).normal(size=(4, 3))


def test_the_gaussian_density_of_one_case():
    Sigma = A.T @ A
    expected = multivariate_normal(A[1], Sigma).logpdf(A[0])
    assert log_gaussian(A[0], A[1], Sigma) == pytest.approx(expected)


def test_an_inverse_is_updated_by_plain_vectors():
    np.testing.assert_allclose(sherman_morrison(np.eye(3), A), np.linalg.inv(np.eye(3) + A.T @ A))


def test_the_gradient_for_a_vector_of_targets():
    W, t = A[:1], np.arange(4.0)
    (dW,), _ = error_gradient([W], np.ones_like, [A], A @ W.T, t)
    np.testing.assert_allclose(dW, [A.T @ (A @ W[0] - t) / 4])


def test_one_state_of_an_rbm():
    rbm, v = RBM(A, A[:, 0], A[0], classes=2), np.array([1.0, 0, 0, 1])
    H = np.asarray(all_states(3), float)
    expected = -np.log(np.exp(v @ rbm.a + H @ rbm.b + H @ A.T @ v).sum())
    assert free_energy(rbm, v) == pytest.approx(expected)
    u = rbm.a + A @ H[5]
    np.testing.assert_allclose(p_visible(rbm, H[5]), [*expit(u[:2]), *softmax(u[2:])])
    assert gibbs(rbm, v)[2:].sum() == 1
