"""Cox's proportional hazards model, and Fine and Gray's, plain or with an elastic-net penalty."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

from cvstudio.estimators.cause_specific import hazard_steps, incidence_from
from cvstudio.estimators.survival import (
    Answer,
    Floats,
    FollowUp,
    RiskModel,
    RiskSets,
    answer_from_log_hazard,
    answer_from_risks,
    competes,
    of_one_cause,
    weights_or_ones,
)

_MOST_NEWTON_STEPS = 60
_PATH_LENGTH = 20


def _averaging_one(sample_weight: Any, rows: int) -> Floats:
    weights = weights_or_ones(sample_weight, rows)
    return np.asarray(weights / weights.mean())


class CoxProblem:
    """Minimises -log partial likelihood / rows + alpha (l1_ratio |w| + (1 - l1_ratio) w² / 2), as glmnet does.

    It takes proximal Newton steps on the columns that the optimality conditions call for (Simon and others 2011).
    """

    def __init__(self, X: Any, y: FollowUp, sample_weight: Any = None) -> None:
        if not y["event"].any():
            raise ValueError("The rows hold no event.")
        self.sets, self.centre = (
            RiskSets(y, _averaging_one(sample_weight, len(y))),
            np.mean(np.asarray(X, float), axis=0),
        )
        self.X = np.asarray(X, float)[self.sets.order] - self.centre

    def largest_alpha(self, l1_ratio: float) -> float:
        """The least at which no column has a weight."""
        residuals = self.sets.residuals(np.zeros(len(self.X)))
        return float(np.abs(residuals @ self.X).max(initial=1e-12) / len(self.X) / max(l1_ratio, 1e-3))

    def path(self, alphas: Iterable[float], l1_ratio: float) -> Iterator[Floats]:
        """Each fit starts from the last, so the alphas should fall."""
        weights = np.zeros(self.X.shape[1])
        for alpha in alphas:
            lasso, ridge = len(self.X) * alpha * l1_ratio, len(self.X) * alpha * (1 - l1_ratio)
            weights = self._sparse(weights, lasso, ridge) if lasso else self._dense(weights, ridge)
            yield weights

    def intercept(self, weights: Floats, horizon: Any) -> Any:
        return self.sets.log_baseline_hazard(self.X @ weights, horizon) - float(self.centre @ weights)

    def _dense(self, start: Floats, ridge: float) -> Floats:
        """On independent combinations of the columns, so that repeated columns share their weight."""
        units = np.ones(len(start)) if ridge else np.where(np.ptp(self.X, axis=0) > 0, self.X.std(axis=0), np.inf)
        left, sizes, right = np.linalg.svd(self.X / units, full_matrices=False)
        kept = sizes > 1e-9 * sizes.max(initial=0)
        begun = right[kept] @ start if ridge else np.zeros(kept.sum())
        return np.asarray(self._newton(left[:, kept] * sizes[kept], begun, 0, ridge) @ right[kept] / units)

    def _sparse(self, start: Floats, lasso: float, ridge: float) -> Floats:
        weights, tried, is_solved = start.copy(), start != 0, False
        while True:
            slopes = np.abs(self.sets.residuals(self.X @ weights) @ self.X)
            wanting = np.flatnonzero(~tried & (slopes > lasso * (1 + 1e-9)))
            if not len(wanting) and (is_solved or not tried.any()):
                return weights
            tried[wanting[np.argsort(-slopes[wanting])[: max(20, tried.sum())]]] = True
            weights[tried], is_solved = self._newton(self.X[:, tried], weights[tried], lasso, ridge), True

    def _newton(self, X: Floats, weights: Floats, lasso: float, ridge: float) -> Floats:
        def loss(trial: Floats) -> float:
            return -self.sets.log_likelihood(X @ trial) + lasso * np.abs(trial).sum() + ridge * (trial @ trial) / 2

        before = loss(weights)
        for _step in range(_MOST_NEWTON_STEPS if len(weights) else 0):
            expected, hazards, sums = self.sets.expected(X @ weights)
            slope = (self.sets.observed - expected) @ X - ridge * weights
            curvature = self.sets.information(X, expected, hazards, sums)
            # A little damping keeps repeated columns solvable, and does not move the optimum.
            curvature.flat[:: len(weights) + 1] += ridge + 1e-10 * np.abs(curvature.diagonal()) + 1e-10
            step = _quadratic_minimum(curvature, slope + curvature @ weights, lasso, weights) - weights
            if step @ curvature @ step < 1e-9:
                return weights + step
            while not (after := loss(weights + step)) <= before + 1e-12 * abs(before):
                step /= 2
            weights, before = weights + step, after
        if len(weights):
            warnings.warn("The Cox model did not converge.", ConvergenceWarning, stacklevel=2)
        return weights


def _quadratic_minimum(curvature: Floats, pull: Floats, lasso: float, start: Floats) -> Floats:
    """Of w'Cw / 2 - pull'w + lasso |w|."""
    if not lasso:
        return np.asarray(np.linalg.solve(curvature, pull), float)
    # Along a path the signs can mostly be guessed, and the solution is then one linear solve.
    signs = np.sign(start)
    for _guess in range(4):
        used, weights = signs != 0, np.zeros(len(start))
        weights[used] = np.linalg.solve(curvature[np.ix_(used, used)], (pull - lasso * signs)[used])
        slack = pull - curvature @ weights
        better = np.where(used, signs * (weights * signs > 0), np.sign(slack) * (np.abs(slack) > lasso * (1 + 1e-9)))
        if (better == signs).all():
            return weights
        signs = better
    root = cholesky(curvature, check_finite=False)
    target = solve_triangular(root, pull, trans="T", check_finite=False)
    settings: dict[str, Any] = {"coef_init": start.copy(), "precompute": False, "tol": 1e-13, "max_iter": 2000}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        found = lasso_path(np.asfortranarray(root), target, alphas=[lasso / len(pull)], check_input=False, **settings)
    return np.asarray(found[1][:, 0])


class FineGray(RiskModel):
    """Proportional hazards for the event's cumulative incidence. Without competing events, it is Cox's model."""

    def __init__(
        self, horizon: float = np.inf, alpha: float = 0.0, l1_ratio: float = 1.0, horizons: Sequence[float] = ()
    ) -> None:
        self.horizon, self.alpha, self.l1_ratio, self.horizons = horizon, alpha, l1_ratio, horizons

    def fit(self, X: Any, y: FollowUp, sample_weight: Any = None) -> Self:
        problem = CoxProblem(X, y, sample_weight)
        return self.with_weights(problem, *problem.path([self.alpha], self.l1_ratio))

    def with_weights(self, problem: CoxProblem, weights: Floats) -> Self:
        intercepts = problem.intercept(weights, self.times)
        self.coef_, self.intercept_ = weights, float(intercepts[self.times.index(self.horizon)])
        self.shifts_ = intercepts - self.intercept_
        return self

    def sums(self, X: Any) -> Floats:
        """The logarithm of the cumulative hazard by the horizon."""
        return np.asarray(X, float) @ self.coef_ + self.intercept_

    def answer(self, X: Any) -> Answer:
        return answer_from_log_hazard(self.sums(X), self.shifts_)


class FineGrayCV(FineGray):
    """With the penalty of the best cross-validated partial likelihood (Verweij and van Houwelingen 1993)."""

    def __init__(
        self, horizon: float = np.inf, l1_ratio: float = 1.0, cv: Any = None, horizons: Sequence[float] = ()
    ) -> None:
        self.horizon, self.l1_ratio, self.cv, self.horizons = horizon, l1_ratio, cv, horizons

    def fit(self, X: Any, y: FollowUp, sample_weight: Any = None) -> Self:
        X, sample_weight = np.asarray(X, float), _averaging_one(sample_weight, len(y))
        whole, reach = CoxProblem(X, y, sample_weight), 0.01 if y["event"].sum() > X.shape[1] else 0.1
        alphas = whole.largest_alpha(self.l1_ratio) * np.geomspace(1, reach if self.l1_ratio else 1e-5, _PATH_LENGTH)
        folds = [
            _held_out_likelihoods(X, y, sample_weight, train, held, alphas, self.l1_ratio)
            for train, held in self.cv
            if y["event"][train].any()
        ]
        if not folds:
            raise ValueError("There are too few events to choose a penalty.")
        totals: list[float] = []
        for likelihoods in zip(*folds, strict=True):
            totals.append(sum(likelihoods))
            if len(totals) - np.argmax(totals) > 4:
                break  # past the best, where the fits get slow
        self.alpha_ = float(alphas[np.argmax(totals)])
        *_earlier, weights = whole.path(alphas[alphas >= self.alpha_], self.l1_ratio)
        return self.with_weights(whole, weights)


def _held_out_likelihoods(
    X: Floats, y: FollowUp, sample_weight: Floats, train: Any, held: Any, alphas: Floats, l1_ratio: float
) -> Iterator[float]:
    """What the held rows add to the log partial likelihood, at each penalty."""
    rows = np.append(train, held)
    problem = CoxProblem(X[train], y[train], sample_weight[train])
    both = RiskSets(y[rows], sample_weight[rows] / sample_weight[train].mean())
    ordered = X[rows[both.order]]
    for weights in problem.path(alphas, l1_ratio):
        yield both.log_likelihood(ordered @ weights) - problem.sets.log_likelihood(problem.X @ weights)


class Cox(FineGray):
    """With competing events it is cause-specific: `competing_` models their hazard, and the risk follows from both."""

    competing_: "Cox | None" = None

    def fit(self, X: Any, y: FollowUp, sample_weight: Any = None) -> Self:
        self.competing_ = None
        if not competes(y).any():
            return super().fit(X, y, sample_weight)
        own, other = of_one_cause(y, y["event"]), of_one_cause(y, competes(y))
        super().fit(X, own, sample_weight)
        rival = self.competing_ = clone(self).set_params(horizon=np.inf, horizons=()).fit(X, other, sample_weight)
        self.steps_ = hazard_steps(
            self._steps(X, own, sample_weight), rival._steps(X, other, sample_weight), self.times
        )
        return self

    def _steps(self, X: Any, y: FollowUp, sample_weight: Any) -> tuple[Floats, Floats]:
        """Of the hazard of a row whose sum is 0."""
        sets = RiskSets(y, sample_weight)
        sums = self.sums(X)[sets.order]
        times, steps = sets.baseline_steps(sums)
        return times, steps * np.exp(-sums.max())

    def answer(self, X: Any) -> Answer:
        if self.competing_ is None:
            return super().answer(X)
        risks = incidence_from(self.sums(X), self.competing_.sums(X), self.steps_, self.times)
        return answer_from_risks(risks, self.times.index(self.horizon))


class CoxCV(Cox, FineGrayCV):
    """Each hazard gets its own penalty."""
