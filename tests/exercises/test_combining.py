"""These chapters' checkers reject answers that are nearly right."""

import pickle

import numpy as np
import pytest

from lecnotes.exercises.averaging import check_best_weights
from lecnotes.exercises.bagging_boosting import check_reweight
from lecnotes.exercises.log_averaging import check_log_mixture
from lecnotes.exercises.mixture_density_networks import check_mixture_loss
from lecnotes.exercises.mixture_of_experts import check_top_k_gate

EXERCISES = {
    "averaging": ("best_weights", check_best_weights),
    "log-averaging": ("log_mixture", check_log_mixture),
    "bagging-boosting": ("reweight", check_reweight),
    "mixture-of-experts": ("top_k_gate", check_top_k_gate),
    "mixture-density-networks": ("mixture_loss", check_mixture_loss),
}


def normalised(v):
    return v / v.sum(-1, keepdims=True)


def log_sum_exp(v, shift, axis=None):
    return shift + np.log(np.exp(v - shift).sum(axis, keepdims=axis == 1))


def log_mixture(a, inner=None, outer=None, count=None):
    """Right, unless it is given another shift for a sum or another count."""
    log_p = a - log_sum_exp(a, a.max(1, keepdims=True) if inner is None else inner, 1)
    return log_sum_exp(log_p, log_p.max(0) if outer is None else outer, 0) - np.log(count or len(a))


def probabilities(a):
    return normalised(np.exp(a - a.max(1, keepdims=True)))


def boosted(d, wrong, epsilon):
    return normalised(d * np.where(wrong, (1 - epsilon) / epsilon, 1))


def gate(values, kept):
    return normalised(values * np.isin(np.arange(len(values)), kept))


def ell(pi, mu, sigma, t):
    return np.log(pi / sigma / np.sqrt(2 * np.pi)) - (t - mu) ** 2 / (2 * sigma**2)


def loss(v):
    return -log_sum_exp(v, v.max())


def likeliest_on_underflow(*case):
    v = ell(*case)
    return loss(v) if np.exp(v).any() else -v.max()


NEAR_MISSES = {
    "averaging": {
        "the variances reversed": lambda v: normalised(v[::-1]),
        "sorted weights": lambda v: normalised(1 / np.sort(v)),
        "a softmax": lambda v: normalised(np.exp(-v)),
        "the best member alone": lambda v: 1.0 * (v == v.min()),
    },
    "log-averaging": {
        "shifted by the first column": lambda a: log_mixture(a, inner=a[:, :1]),
        "one shift for all members": lambda a: log_mixture(a, inner=a.max()),
        "one shift for all classes": lambda a: log_mixture(a, outer=0),
        "divided by the classes": lambda a: log_mixture(a, count=a.shape[1]),
        "a tiny constant in the log": lambda a: np.log(probabilities(a).mean(0) + 1e-300),
    },
    "bagging-boosting": {
        "unweighted error": lambda d, wrong: boosted(d, wrong, wrong.mean()),
        "old weights forgotten": lambda d, w: np.where(w, 0.5 / w.sum(), 0.5 / (~w).sum()),
        "right cases left alone": lambda d, w: np.where(w, d / (2 * d[w].sum()), d),
    },
    "mixture-of-experts": {
        "largest in size": lambda a, k: gate(np.exp(a), np.argsort(abs(a))[-k:]),
        "no exponential": lambda a, k: gate(a, np.argsort(a)[-k:]),
        "argsort taken for ranks": lambda a, k: normalised(
            np.exp(a) * (np.argsort(a) >= len(a) - k)
        ),
        "left in sorted order": lambda a, k: np.sort(gate(np.exp(a), np.argsort(a)[-k:])),
    },
    "mixture-density-networks": {
        "a tiny constant in the log": lambda *case: -np.log(np.exp(ell(*case)).sum() + 1e-300),
        "shifted by the first component": lambda *case: -log_sum_exp(ell(*case), ell(*case)[0]),
        "the likeliest on underflow": likeliest_on_underflow,
        "widths taken for variances": lambda pi, mu, s, t: loss(ell(pi, mu, np.sqrt(s), t)),
        "no division by the width": lambda pi, mu, s, t: loss(ell(pi * s, mu, s, t)),
    },
}
OTHER_ANSWERS = {
    "log-averaging": log_mixture,
    "bagging-boosting": lambda d, wrong: boosted(d, wrong, d[wrong].sum()),
    "mixture-of-experts": lambda a, k: gate(np.exp(a), np.argsort(a)[-k:]),
    "mixture-density-networks": lambda *case: loss(ell(*case)),
}


def verdict(chapter, attempt):
    with np.errstate(all="ignore"):
        return EXERCISES[chapter][1].judge(attempt)[0]


@pytest.mark.parametrize("chapter", OTHER_ANSWERS)
def test_the_parts_of_the_near_misses_pass_when_used_rightly(chapter):
    assert verdict(chapter, OTHER_ANSWERS[chapter]) == "passed"


@pytest.mark.parametrize(
    ("chapter", "miss"), [(chapter, miss) for chapter in EXERCISES for miss in NEAR_MISSES[chapter]]
)
def test_a_near_miss_fails(chapter, miss):
    assert verdict(chapter, NEAR_MISSES[chapter][miss]) == "failed"


@pytest.mark.parametrize("chapter", EXERCISES)
def test_the_cases_survive_pickling(chapter):
    cases = EXERCISES[chapter][1].cases
    np.testing.assert_equal(pickle.loads(pickle.dumps(cases)), cases)
