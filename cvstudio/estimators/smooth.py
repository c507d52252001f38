"""Penalised linear models on curved bases: additive splines, and a radial kernel."""

from functools import cache
from typing import Any

import numpy as np
from scipy.interpolate import BSpline, make_interp_spline
from sklearn.base import BaseEstimator, RegressorMixin

from cvstudio.estimators.fences import Fences
from cvstudio.estimators.inner import ProbabilityClassifier, encoded_target, row_weights
from cvstudio.estimators.ordered import OrdinalRidge
from cvstudio.estimators.penalised import AutoLogistic, AutoRidge, principal_axes
from cvstudio.estimators.random_trees import grown_trees, outputs_of

_MOST_ROWS_TO_SURVEY = 2000  # for the columns' relevance and their covariance
_SURVEYING_TREES = 6
_LANDMARK_SPREAD = 0.7  # of the rows' own


class BasisModel(BaseEstimator):
    """`linear_` is fitted on `basis(fences_.transform(X))`, with its penalty chosen on the inner splits."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        self.n_features_in_, self.fences_ = X.shape[1], Fences(np.asarray(X, float))
        X = self.fences_.transform(X)
        self._learn_basis(X, encoded_target(self, y), row_weights(y, sample_weight))
        self.linear_ = self._linear_model().fit(self.basis(X), y, sample_weight)
        if hasattr(self.linear_, "held_out_"):
            self.held_out_ = self.linear_.held_out_
        return self

    def _linear_model(self) -> Any:
        return self.linear(self.cv)

    def _learn_basis(self, X: Any, y: Any, w: Any) -> None:
        raise NotImplementedError

    def basis(self, X: Any) -> Any:
        raise NotImplementedError


class BasisClassifier(ProbabilityClassifier):
    linear = AutoLogistic

    def predict_proba(self, X: Any) -> Any:
        return self.linear_.predict_proba(self.basis(self.fences_.transform(X)))


class BasisRegressor(RegressorMixin):
    linear = AutoRidge

    def predict(self, X: Any) -> Any:
        return self.linear_.predict(self.basis(self.fences_.transform(X)))


@cache
def spline_bends(count: int) -> BSpline:
    """Quadratic splines on 0 to 1, combined so that an L2 penalty on them is one on their coefficients' differences."""
    steps = np.tri(count + 1, count, -1)
    return BSpline(np.arange(-2, count + 2) / (count - 1), (steps - steps.mean(axis=0)) / np.sqrt(count), 2)


def _quantiles(ranked: Any, shares: Any) -> Any:
    return np.interp(shares * (len(ranked) - 1), np.arange(len(ranked)), ranked)


class AdditiveSplines(BasisModel):
    """A straight line plus a penalised spline for each column (Eilers and Marx 1996), with knots at its quantiles."""

    def __init__(self, n_knots: int = 6, curvature: float = 2.0, cv: Any = None) -> None:
        self.n_knots = n_knots
        self.curvature = curvature
        self.cv = cv

    def _learn_basis(self, X: Any, y: Any, w: Any) -> None:
        self.knots_, self.levels_ = {}, {}
        shares = np.linspace(0, 1, self.n_knots)
        for place, column in enumerate(np.sort(X, axis=0).T):
            values = column[np.append(True, column[1:] > column[:-1])]
            if len(values) > 2:
                # Halfway to the quantiles of the distinct values, so that a common value does not take every knot.
                self.knots_[place] = (_quantiles(column, shares) + _quantiles(values, shares)) / 2
            # As in a designed experiment. Uneven levels would swing a parabola far beyond them.
            if len(values) == 3 and np.ptp(np.diff(values)) <= np.ptp(values) / 2:
                self.levels_[place] = values
        # The line alone must carry a trend, because the bends are level beyond their knots.
        self.slopes_ = {}
        for place in self.knots_:
            centred = X[:, place] - X[:, place].mean()
            self.slopes_[place] = centred @ self._bends(X, place) / (centred @ centred)

    def _bends(self, X: Any, place: int) -> Any:
        places = np.arange(self.n_knots) / (self.n_knots - 1)
        levels, knots = self.levels_.get(place), self.knots_[place]
        bends = spline_bends(self.n_knots)(np.interp(X[:, place] if levels is None else levels, knots, places))
        # Between three levels, the parabola through them shows the optimum, where the penalty would leave a kink.
        return bends if levels is None else make_interp_spline(levels, bends, 2)(X[:, place].clip(knots[0], knots[-1]))

    def basis(self, X: Any) -> Any:
        curves = (
            self._bends(X, place) - np.outer(X[:, place].clip(knots[0], knots[-1]) - knots[0], self.slopes_[place])
            for place, knots in self.knots_.items()
        )
        return np.column_stack([X, *(self.curvature * curve for curve in curves)])


class SplineClassifier(BasisClassifier, AdditiveSplines):
    pass


class SplineOrdinal(SplineClassifier):
    linear = OrdinalRidge


class SplineRegressor(BasisRegressor, AdditiveSplines):
    pass


class RadialKernel(BasisModel):
    """A radial kernel, through its values at some landmarks (the Nyström method; Williams and Seeger 2001).

    The landmarks are training rows, or "synthetic" draws from a normal distribution with the rows' covariance.
    Each column counts in the distance by its importance to a few random trees, to the power of `relevance`.
    """

    def __init__(
        self,
        sharpness: float = 0.5,
        n_components: int = 200,
        landmarks: str = "rows",
        relevance: float = 0.0,
        cv: Any = None,
        random_state: int = 0,
    ) -> None:
        self.sharpness = sharpness
        self.n_components = n_components
        self.landmarks = landmarks
        self.relevance = relevance
        self.cv = cv
        self.random_state = random_state

    def _learn_basis(self, X: Any, y: Any, w: Any) -> None:
        random = np.random.RandomState(self.random_state)
        order = random.permutation(len(X))
        some = order[:_MOST_ROWS_TO_SURVEY]
        self.centre_, self.scale_ = X.mean(axis=0), self._scales(X, y, w, some)
        if self.landmarks == "rows":
            self.landmarks_ = self._scaled(X[order[: self.n_components]])
        else:
            axes, squares = principal_axes(self._scaled(X[some]))
            draws = random.normal(0, _LANDMARK_SPREAD, (self.n_components, len(squares)))
            self.landmarks_ = draws * np.sqrt(squares / len(some)) @ axes.T
        sizes, axes = np.linalg.eigh(self._kernel(self.landmarks_))
        kept = sizes > 1e-10 * sizes[-1]
        self.whitening_ = axes[:, kept] / np.sqrt(sizes[kept])

    def _scales(self, X: Any, y: Any, w: Any, some: Any) -> Any:
        """The units in which the kernel is exp(-distance²). `some` rows, in random order, are enough to judge by."""
        relevances = self._relevances(X[some], y[some], w[some])
        return relevances * np.sqrt(self.sharpness / (X.var(axis=0) @ relevances**2 or 1))

    def _relevances(self, X: Any, y: Any, w: Any) -> Any:
        if not self.relevance:
            return np.ones(X.shape[1])
        settings = {"max_features": min(200, max(1, int(0.7 * X.shape[1]))), "min_samples_split": 10}
        trees = grown_trees(X, outputs_of(self, y), w, _SURVEYING_TREES, self.random_state, **settings)
        shares = np.mean([tree.tree_.compute_feature_importances() for tree in trees], axis=0)
        # No column is ruled out, and a rare level does not count as a wide spread.
        spreads = X.std(axis=0)
        return (shares + 0.05 * shares.mean()) ** self.relevance / spreads.clip(min(0.5, spreads.max() / 2) or 1)

    def _scaled(self, X: Any) -> Any:
        return (X - self.centre_) * self.scale_

    def _kernel(self, rows: Any) -> Any:
        marks = self.landmarks_
        return np.exp(2 * rows @ marks.T - (rows**2).sum(axis=1)[:, None] - (marks**2).sum(axis=1))

    def basis(self, X: Any) -> Any:
        return self._kernel(self._scaled(X)) @ self.whitening_


class KernelClassifier(BasisClassifier, RadialKernel):
    pass


class KernelOrdinal(KernelClassifier):
    linear = OrdinalRidge


class KernelRegressor(BasisRegressor, RadialKernel):
    pass
