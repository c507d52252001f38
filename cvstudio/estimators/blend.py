"""A weighted sum of models, with weights chosen inside its own training rows."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, RegressorMixin, clone, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from cvstudio.estimators.fences import Fences
from cvstudio.estimators.inner import (
    ProbabilityClassifier,
    encoded_target,
    listed_splits,
    row_weights,
    weight_option,
    weighted_mean,
)

_PULL = 8  # on the squared distance from the usual weights, beside the summed negative log likelihood
_MERIT_POWER = 4  # a member's usual weight falls with this power of its loss
_USUAL_MEMBERS = 5  # more have smaller weights, and get a stronger pull
LEAST_PROBABILITY = 1e-6
_FORESTS = (ExtraTreesClassifier, RandomForestClassifier)


def half_a_vote(member: Any) -> float:
    """That none of a forest's trees votes for a class does not make it impossible: each gets this share more."""
    return 0.5 / len(member.estimators_) if isinstance(member, _FORESTS) else 0


def stacking_weights(y: Any, base: Any, departures: Any, w: Any) -> Any:
    """Non-negative stacking (Breiman 1996), for each member's departures from `base` in log probability or amount."""
    has_classes, strength = departures.ndim == 3, _PULL * max(1, len(departures) / _USUAL_MEMBERS) ** 2
    if has_classes:
        truth = np.eye(len(base))[y] * w[:, None]
        losses = -(truth * log_softmax(base + departures, axis=2)).sum(axis=(1, 2))
    else:
        losses = weighted_mean((base + departures - y).T ** 2, w)
        # In units of the best member's error, half a squared error is a negative log likelihood.
        error = max(np.sqrt(losses.min()), 1e-4 * y.std()) or 1
        truth, departures = np.sqrt(w) * (y - base) / error, np.sqrt(w) * departures / error
    usual = softmax(-_MERIT_POWER * np.log(losses.clip(1e-300)))

    def objective(weights: Any) -> tuple[float, Any]:
        scores, pull = np.tensordot(weights, departures, 1), weights - usual
        if has_classes:
            logs = log_softmax(base + scores, axis=1)
            loss, slopes = -np.vdot(truth, logs), np.exp(logs) * w[:, None] - truth
        else:
            loss, slopes = np.vdot(scores - truth, scores - truth) / 2, scores - truth
        gradient = np.tensordot(departures, slopes, slopes.ndim) + 2 * strength * pull
        return loss + strength * pull @ pull, gradient

    bounds = [(0, None)] * len(usual)
    return minimize(objective, usual, method="L-BFGS-B", jac=True, bounds=bounds, options={"ftol": 1e-13}).x


class Blend(BaseEstimator):
    """Starts from the mean, or the classes' log shares, and adds each member's departure from that times its weight.

    The weights are chosen on predictions for the validation rows of `cv`. A member that has a `cv` of its own is
    given the same splits. `weights_` has each member's weight by name, and `estimators_` those that have any.
    They all get their rows through `fences_`.
    """

    def __init__(self, estimators: list[tuple[str, Any]], cv: Any = None) -> None:
        self.estimators = estimators
        self.cv = cv

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        X, y, w = np.asarray(X, float), encoded_target(self, y), row_weights(y, sample_weight)
        self.n_features_in_, self.fences_, splits = X.shape[1], Fences(X), listed_splits(self, X, y)
        X = self.fences_.transform(X)
        self.base_ = np.log(np.bincount(y, w) / w.sum()) if is_classifier(self) else weighted_mean(y, w)
        members, fitted = {name: clone(member) for name, member in self.estimators}, {}
        for name, member in members.items():
            if own := [key for key, value in member.get_params().items() if key.endswith("cv") and value is not None]:
                fitted[name] = (
                    clone(member).set_params(**dict.fromkeys(own, splits)).fit(X, y, **weight_option(sample_weight))
                )
        weights = np.full(len(members), 1 / len(members))
        if splits:
            held_out = [
                fitted[name].held_out_
                if hasattr(fitted.get(name), "held_out_")
                else np.concatenate([self._held_out(member, X, y, sample_weight, *split) for split in splits])
                for name, member in members.items()
            ]
            judged = np.concatenate([held for _train, held in splits])
            weights = stacking_weights(y[judged], self.base_, self._departure(np.array(held_out)), w[judged])
        self.weights_ = dict(zip(members, weights.tolist(), strict=True))
        self.estimators_ = {
            name: fitted[name] if name in fitted else members[name].fit(X, y, **weight_option(sample_weight))
            for name in members
            if self.weights_[name]
        }
        return self

    def _held_out(self, member: Any, X: Any, y: Any, sample_weight: Any, train: Any, held: Any) -> Any:
        model = clone(member) if not is_classifier(self) or np.ptp(y[train]) else DummyClassifier()
        return self._answers(model.fit(X[train], y[train], **weight_option(sample_weight, train)), X[held])

    def _answers(self, member: Any, X: Any) -> Any:
        if not is_classifier(self):
            return member.predict(X)
        probabilities = np.zeros((len(X), len(self.classes_)))
        probabilities[:, member.classes_] = member.predict_proba(X)
        extra = half_a_vote(member)
        return (probabilities + extra) / (1 + extra * len(self.classes_))

    def _departure(self, answers: Any) -> Any:
        return (np.log(answers.clip(LEAST_PROBABILITY)) if is_classifier(self) else answers) - self.base_

    def _scores(self, X: Any) -> Any:
        X = self.fences_.transform(X)
        scores = np.full((len(X), *np.shape(self.base_)), self.base_)
        for name, member in self.estimators_.items():
            scores += self.weights_[name] * self._departure(self._answers(member, X))
        return scores


class BlendClassifier(ProbabilityClassifier, Blend):
    def predict_proba(self, X: Any) -> Any:
        return softmax(self._scores(X), axis=1)


class BlendRegressor(RegressorMixin, Blend):
    def predict(self, X: Any) -> Any:
        return self._scores(X)
