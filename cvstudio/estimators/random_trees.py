"""Extremely randomised trees (Geurts and others 2006), without the checks that outweigh a small tree."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin, is_classifier
from sklearn.linear_model import Ridge
from sklearn.tree import ExtraTreeRegressor

from cvstudio.estimators.inner import ProbabilityClassifier, encoded_target, listed_splits, row_weights

_LINE_PENALTY = 0.05  # for each row, on standardised columns
_FEWEST_TO_SPLIT_AFTER_LINE = 12


def outputs_of(model: Any, y: Any) -> Any:
    """What a regression tree learns. The squared error of the classes' indicators is Gini's impurity."""
    if is_classifier(model):
        return np.eye(len(model.classes_))[y, int(len(model.classes_) == 2) :]
    return y[:, None]


def grown_trees(X: Any, Y: Any, weights: Any, count: int, seed: int, **settings: Any) -> list[Any]:
    rows, random, trees = np.asfortranarray(X, np.float32), np.random.RandomState(seed), list[Any]()
    for _tree in range(count):
        with config_context(skip_parameter_validation=bool(trees)):
            tree = ExtraTreeRegressor(random_state=random, **settings)
            trees.append(tree.fit(rows, Y, weights if np.ptp(weights) else None, check_input=False))
    return trees


def _on_line(line: Any, X: Any) -> Any:
    return np.asarray(X, float) @ np.atleast_2d(line.coef_).T + line.intercept_


class RandomTrees(BaseEstimator):
    """The mean of `estimators_`. With `cv`, `held_out_` has predictions for its validation rows, from fewer trees.

    With `after_line`, the trees learn what the ridge regression `line_` leaves (Zhang, Nettleton and Zhu 2019).
    """

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: Any = 0.5,
        min_samples_leaf: float = 1,
        after_line: bool = False,
        cv: Any = None,
        random_state: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.after_line = after_line
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        X, y = np.asarray(X, float), encoded_target(self, y)
        Y, w = outputs_of(self, y), row_weights(y, sample_weight)
        settings = {"max_features": self.max_features, "min_samples_leaf": self.min_samples_leaf}
        settings["min_samples_split"] = _FEWEST_TO_SPLIT_AFTER_LINE if self.after_line else 2

        def grown(rows: Any, count: int) -> tuple[Any, list[Any]]:
            line, left = None, Y[rows]
            if self.after_line:
                line = Ridge(_LINE_PENALTY * w[rows].sum()).fit(X[rows], left, w[rows])
                left = left - _on_line(line, X[rows])
            return line, grown_trees(X[rows], left, w[rows], count, self.random_state, **settings)

        self.n_features_in_, (self.line_, self.estimators_) = X.shape[1], grown(slice(None), self.n_estimators)
        if splits := [] if self.cv is None else listed_splits(self, X, y):
            count = max(1, self.n_estimators // 3)
            self.held_out_ = np.concatenate([self._answers(*grown(train, count), X[held]) for train, held in splits])
        return self

    def _answers(self, line: Any, trees: list[Any], X: Any) -> Any:
        rows = np.ascontiguousarray(X, np.float32)
        means = np.reshape(sum(tree.tree_.predict(rows) for tree in trees), (len(rows), -1)) / len(trees)
        means += _on_line(line, X) if line else 0
        if not is_classifier(self):
            return means[:, 0]
        # That no tree votes for a class does not make it impossible: each gets half a vote more.
        shares = (means if means.shape[1] > 1 else np.hstack([1 - means, means])).clip(0, 1) + 0.5 / len(trees)
        return shares / shares.sum(axis=1, keepdims=True)


class RandomTreesClassifier(ProbabilityClassifier, RandomTrees):
    def predict_proba(self, X: Any) -> Any:
        return self._answers(self.line_, self.estimators_, X)


class RandomTreesRegressor(RegressorMixin, RandomTrees):
    def predict(self, X: Any) -> Any:
        return self._answers(self.line_, self.estimators_, X)
