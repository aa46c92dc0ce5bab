"""These chapters' checkers reject answers that are nearly right."""

import numpy as np
import pytest
from scipy.special import expit, log_expit, softmax

from lecnotes.exercises.dbn import check_sleep
from lecnotes.exercises.pretraining import check_distance
from lecnotes.exercises.rbm import check_pixel


def assert_rejected(check, attempt, advice):
    verdict, headline, lines = check.judge(attempt)
    assert verdict == "failed"
    assert headline.startswith("Not yet")
    assert advice in " ".join(lines)


def fall(rbm, v, i, start, end):
    """The fall in free energy as pixel i goes from one value to another."""
    both = np.array([v, v])
    both[:, i] = start, end
    return -np.diff(rbm.free_energy(both))[0]


@pytest.mark.parametrize(
    ("attempt", "advice"),
    [
        (lambda rbm, v, i: expit(fall(rbm, v, i, 1, 0)), "probability of off"),
        (lambda rbm, v, i: expit(fall(rbm, v, i, 1 - v[i], v[i])), "the value in v"),
        (lambda rbm, v, i: rbm.p_visible(rbm.p_hidden([v]))[0, i], "reconstruction"),
        (lambda rbm, v, i: expit(fall(rbm, v, i, v[i], 1)), "Hint"),
        (lambda rbm, v, i: expit(fall(rbm, v, i, 0, v[i])), "Hint"),
        (lambda rbm, v, i: np.exp(fall(rbm, v, i, 0, 1)), "Hint"),
    ],
)
def test_near_misses_of_filling_in_a_pixel(attempt, advice):
    assert_rejected(check_pixel, attempt, advice)


def log_q(z, h):
    return h * log_expit(z) + (1 - h) * log_expit(-z)


@pytest.mark.parametrize(
    ("attempt", "advice"),
    [
        (lambda R, b, v, h: log_q(v @ R + b, h).sum(), "not the sum"),
        (lambda R, b, v, h: log_q(v @ R + b, h).mean(), "do not average"),
        (lambda R, b, v, h: (h * log_expit(v @ R + b)).sum(1).mean(), "were off"),
        (lambda R, b, v, h: log_q(v @ R + b, h).sum(0).mean(), "Hint"),
        (lambda R, b, v, h: log_q(v @ R, h).sum(1).mean(), "Hint"),
        (lambda R, b, v, h: np.log(np.exp(log_q(v @ R + b, h).sum(1)).mean()), "Hint"),
    ],
)
def test_near_misses_of_the_sleep_score(attempt, advice):
    assert_rejected(check_sleep, attempt, advice)


@pytest.mark.parametrize(
    ("attempt", "advice"),
    [
        (lambda a, b: np.linalg.norm(a - b), "Compare probabilities"),
        (lambda a, b: np.linalg.norm(softmax(a, 0) - softmax(b, 0)), "over the classes"),
        (lambda a, b: np.sum((softmax(a, 1) - softmax(b, 1)) ** 2), "squared"),
        (lambda a, b: np.linalg.norm(softmax(a) - softmax(b)), "Hint"),
        (lambda a, b: np.linalg.norm(softmax(a, 1) - softmax(b, 1), 2), "Hint"),
        (lambda a, b: np.linalg.norm(softmax(a, 1) - softmax(b, 1), axis=1).sum(), "Hint"),
    ],
)
def test_near_misses_of_the_distance(attempt, advice):
    assert_rejected(check_distance, attempt, advice)
