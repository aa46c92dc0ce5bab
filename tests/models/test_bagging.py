import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from lecnotes.models import inputs
from lecnotes.models.bagging import (
    bootstrap,
    grow_trees,
    out_of_bag_error,
    times_drawn,
    tree_votes,
)

rng = np.random.default_rng(0)
X = rng.normal(size=(80, 3))
T = np.digitize(X[:, 0] + 0.5 * rng.normal(size=80), [-0.5, 0.5])


@pytest.mark.parametrize("cases", [1, 2, 10, 200])
def test_share_of_cases_in_a_sample(cases):
    counts = times_drawn(bootstrap(cases, 2000, seed=cases), cases)
    assert (counts.sum(1) == cases).all()
    assert (counts > 0).double().mean() == pytest.approx(1 - (1 - 1 / cases) ** cases, abs=0.02)


def test_out_of_bag_error_matches_scikit_learn():
    forest = RandomForestClassifier(31, oob_score=True, random_state=0).fit(X, T)
    p = tree_votes(forest.estimators_, X)
    np.testing.assert_allclose(p.mean(0), forest.predict_proba(X))
    error = out_of_bag_error(p, T, forest.estimators_samples_)
    assert error == pytest.approx(1 - forest.oob_score_)


def test_a_tree_equals_one_grown_on_copies_of_the_cases():
    x, rows = X[:, :1], bootstrap(80, 3)
    votes = tree_votes(grow_trees(x[:, 0].tolist(), T[:, None], rows), x)
    for vote, sample in zip(votes, rows, strict=True):
        copy = DecisionTreeClassifier().fit(x[sample], T[sample])
        np.testing.assert_allclose(vote, copy.predict_proba(x))


def test_columns_keep_their_class_when_one_is_missing():
    votes = tree_votes(grow_trees([0, 1, 2], [0, 2, 3], [[1, 1, 2]]), [1, 2])
    assert votes.tolist() == [[[0, 0, 1, 0], [0, 0, 0, 1]]]


def test_random_features_alone_make_trees_differ():
    trees = grow_trees(X, T, [range(80)] * 10, features=1)
    assert len({tree.tree_.feature[0] for tree in trees}) > 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: bootstrap(0, 3), "at least 1"),
        (lambda: grow_trees(X, T[1:], [[0]]), "differ"),
        (lambda: grow_trees(X * np.nan, T, [[0]]), "NaN"),
        (lambda: grow_trees(X, T, [[80]]), "0 to 79"),
        (lambda: grow_trees(X, T, [0, 1]), "each member"),
        (lambda: grow_trees(X, T, [[0, 1]], features=4), "features"),
        (lambda: tree_votes([], X), "empty"),
        (lambda: grow_trees(X, T, [[0.5]]), "case numbers"),
        (lambda: bootstrap(2.5, 3), "whole number"),
        (lambda: bootstrap(10**6, 2500), "20.0 GB"),
        (lambda: times_drawn([[0]] * 100, 10**7), "8.0 GB"),
        (lambda: tree_votes(grow_trees([0, 1], [0, 10**7], [[0, 1]]), X[:, 0]), "classes 0 to"),
        (lambda: tree_votes(grow_trees(X, T, [[0, 1]]), X[:, :2]), "shape"),
        (lambda: out_of_bag_error([[[1, 0], [0, 1]]], [0, 1], [[0, 1]]), "No case"),
        (lambda: out_of_bag_error([[1, 0], [0, 1]], [0, 1], [[0, 0]]), "shape"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize(
    ("scale", "offset"),
    [(1e-12, 0), (1e60, 0), (10, 1.7e9), ([1e-9, 1, 1e9], [0, 2000, 0])],
)
def test_the_units_of_the_inputs_change_no_vote(scale, offset):
    new, rows = np.random.default_rng(1).normal(size=(200, 3)), bootstrap(80, 5)
    expected = tree_votes(grow_trees(X, T, rows, 2), new)
    trees = grow_trees(X * scale + offset, T, rows, 2)
    assert torch.equal(tree_votes(trees, new * scale + offset), expected)
    copy = pickle.loads(pickle.dumps(trees[0]))
    np.testing.assert_array_equal(copy.predict_proba(new * scale + offset), expected[0])
    np.testing.assert_array_equal(copy.predict(new * scale + offset), expected[0].argmax(1))


def test_near_unit_scale_a_tree_is_that_of_scikit_learn():
    x, rows = X.astype(np.float32), bootstrap(80, 4)
    for tree, counts in zip(grow_trees(x, T, rows, 2), times_drawn(rows, 80), strict=True):
        theirs = DecisionTreeClassifier(**tree.get_params()).fit(x, T, counts.numpy())
        np.testing.assert_array_equal(tree.tree_.feature, theirs.tree_.feature)
        np.testing.assert_array_equal(tree.tree_.threshold, theirs.tree_.threshold)
        np.testing.assert_array_equal(tree.apply(-x), theirs.apply(-x))


@pytest.mark.parametrize(
    "x",
    [
        np.geomspace(1e-200, 1e200, 20),
        np.r_[1e-9 * np.arange(19), 1e12],
        1 + np.finfo(float).eps * np.arange(20),
        np.datetime64("2024-01-01T00:00:00") + np.arange(20),
    ],
)
def test_a_tree_parts_any_values_that_differ(x):
    t = np.arange(20) % 2
    assert tree_votes(grow_trees(x, t, [range(20)]), x)[0].argmax(1).tolist() == t.tolist()


def test_columns_are_matched_by_name():
    table = pd.DataFrame(X, columns=["a", "b", "c"])
    trees = grow_trees(table, pd.Series(T), bootstrap(80, 3))
    assert torch.equal(tree_votes(trees, table[["c", "a", "b"]]), tree_votes(trees, X))
    with pytest.raises(ValueError, match="lacks"):
        tree_votes(trees, table.rename(columns={"a": "z"}))


def test_one_class_gives_a_tree_of_one_leaf():
    assert tree_votes(grow_trees([1, 2], [1, 1], [[0, 1]]), [5]).tolist() == [[[0, 1]]]


def test_the_seed_alone_fixes_samples_and_trees():
    state = torch.get_rng_state()
    a, b, c = (bootstrap(80, 3, seed) for seed in (1, 1, 2))
    assert torch.equal(a, b)
    assert not torch.equal(a, c)
    assert torch.equal(state, torch.get_rng_state())
    a, b, c = (tree_votes(grow_trees(X, T, a, 1, seed), -X) for seed in (1, 1, 2))
    assert torch.equal(a, b)
    assert not torch.equal(a, c)


def test_small_samples_need_no_table_of_every_count(monkeypatch):
    monkeypatch.setattr(inputs, "MEMORY_LIMIT", 2000)
    assert len(grow_trees(X, T, [[0, 1, 2]] * 10)) == 10
