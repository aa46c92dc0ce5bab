"""Scikit-learn's decision trees, made to work on inputs in any units.

Scikit-learn rounds inputs to float32 and ignores gaps below 1e-7, which merges timestamps and
wipes out tiny units. But a tree depends only on the order of each input's values. So it is grown
on their ranks, and each threshold is then put back between the two values that it parts.
"""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from lecnotes.models.inputs import NUMPY, as_labelled, as_matrix, kind_of
from lecnotes.models.tables import by_name, column_names


class Tree(DecisionTreeClassifier):
    """A decision tree that compares inputs with its thresholds in full precision."""

    def apply(self, X: Any, check_input: bool = True) -> np.ndarray:
        """The number of the leaf that each case reaches."""
        return leaves(self, inputs_for_tree(self, X) if check_input else X)

    def predict_proba(self, X: Any, check_input: bool = True) -> np.ndarray:
        """Each class's share of the leaf that each case reaches."""
        return self.tree_.value[self.apply(X, check_input), 0]

    def predict(self, X: Any, check_input: bool = True) -> np.ndarray:
        """The commonest class in the leaf that each case reaches."""
        return self.classes_[self.tree_.value[:, 0].argmax(1)][self.apply(X, check_input)]


class Cases:
    """A training set, checked and ranked once for all the trees that will be grown on it."""

    def __init__(self, x: Any, t: Any, classes: int | None = None) -> None:
        self.columns = column_names(x)
        x = as_matrix(x, "x", _numpy_like(x))
        self.x, self.t = as_labelled(x, t, x, classes)
        self.ranks = np.empty(x.shape, np.float32, order="F")
        for i, column in enumerate(x.T):
            self.ranks[:, i] = np.unique(column).searchsorted(column)

    def grow(self, t: np.ndarray, weights: np.ndarray, **settings: Any) -> Tree:
        """A tree for the classes ``t`` of the weighted cases, with thresholds in their units."""
        tree = Tree(**settings).fit(self.ranks, t, sample_weight=weights, check_input=False)
        self._restore_thresholds(tree.tree_, np.flatnonzero(weights))
        if self.columns:
            tree.feature_names_in_ = np.fromiter(self.columns, object)
        return tree

    def _restore_thresholds(self, nodes: Any, cases: np.ndarray) -> None:
        """Send the cases down the tree, and centre each threshold in the gap that they leave."""
        below, above = np.full(nodes.node_count, -np.inf), np.full(nodes.node_count, np.inf)
        at = np.zeros(len(cases), np.intp)
        for _ in range(nodes.max_depth):
            asked = nodes.children_left[at] >= 0
            cases, at = cases[asked], at[asked]
            cells = cases, nodes.feature[at]
            left, values = self.ranks[cells] <= nodes.threshold[at], self.x[cells].astype(float)
            np.maximum.at(below, at[left], values[left])
            np.minimum.at(above, at[~left], values[~left])
            at = np.where(left, nodes.children_left[at], nodes.children_right[at])
        splits = nodes.children_left >= 0
        below, above = below[splits], above[splits]
        middle = below / 2 + above / 2
        nodes.threshold[splits] = np.where(middle < above, middle, below)


def inputs_for_tree(tree: DecisionTreeClassifier, x: Any) -> np.ndarray:
    """``x`` as an array with the columns that ``tree`` was grown on, in their order."""
    x = by_name(x, getattr(tree, "feature_names_in_", None))
    return as_matrix(x, "x", _numpy_like(x), tree.n_features_in_)


def leaves(tree: DecisionTreeClassifier, x: np.ndarray) -> np.ndarray:
    """The number of the leaf that each row of ``x`` reaches."""
    nodes = tree.tree_
    left, right = nodes.children_left, nodes.children_right
    feature, threshold = nodes.feature, nodes.threshold
    reached, cases = np.zeros(len(x), np.intp), np.arange(len(x))
    for _ in range(nodes.max_depth):
        at = reached[cases]
        at = np.where(x[cases, feature[at]] <= threshold[at], left[at], right[at])
        reached[cases] = at
        cases = cases[left[at] >= 0]
    return reached


def _numpy_like(x: Any) -> np.ndarray:
    """Float32 inputs are exact as they stand, and need no copy of twice the size."""
    return NUMPY.astype(np.float32) if kind_of(x).itemsize == 4 else NUMPY
