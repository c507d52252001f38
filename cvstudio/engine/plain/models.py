"""The steps that each fitted estimator takes. One that is not listed is refused."""

from functools import singledispatch
from typing import Any, NoReturn

import numpy as np
from scipy.special import expit
from sklearn import ensemble, linear_model
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from cvstudio.engine.plain import steps, trees
from cvstudio.engine.plain.preparation import transformation
from cvstudio.engine.plain.steps import Steps, Unwritable, unknown
from cvstudio.estimators import blend, ordered, penalised, pls, smooth
from cvstudio.estimators.bagged import Bagged
from cvstudio.estimators.balancing import Balanced
from cvstudio.estimators.boosted_cox import XGBoostCox
from cvstudio.estimators.cox import FineGray
from cvstudio.estimators.light_gbm import LightGBM
from cvstudio.estimators.prevalence import AtPrevalence
from cvstudio.estimators.random_trees import RandomTrees
from cvstudio.estimators.survival_forest import SurvivalForest
from cvstudio.estimators.units import RescaledTarget
from cvstudio.estimators.xg_boost import XGBoost
from cvstudio.i18n import message

_POINTS = np.linspace(0, 1, 4)  # as many as settle a cubic


@singledispatch
def answer(model: Any) -> Steps:
    """As `predict_proba`, `risks` or `predict`. Most models add up scores, and then pass them through their link."""
    if hasattr(cut := getattr(model, "linear_", model), "thresholds_"):
        return scores(model) + steps.ordered(cut.thresholds_)
    if is_classifier(model):
        return scores(model) + steps.probabilities(_outputs(model))
    return scores(model)


@singledispatch
def scores(model: Any) -> Steps:
    """As `decision_function`, with one output for two classes."""
    raise unknown(model)


def _outputs(model: Any) -> int:
    return len(model.classes_) if is_classifier(model) and len(model.classes_) > 2 else 1


def _mean(branches: list[Steps]) -> Steps:
    return steps.summed(branches) + steps.rescale(over=len(branches))


def _placed(classes: np.ndarray, count: int) -> Steps:
    """Among all the classes, the probabilities of a member that met only these."""
    return [] if len(classes) == count else steps.linear(np.eye(count)[:, classes])


@scores.register(linear_model.LinearRegression | linear_model.Ridge | linear_model.RidgeCV | linear_model.ElasticNet)
@scores.register(linear_model.LogisticRegression | linear_model.RidgeClassifier | LinearDiscriminantAnalysis)
@scores.register(penalised.PenaltyChooser | pls.PartialLeastSquares | FineGray)
def _equation(model: Any) -> Steps:
    return steps.linear(model.coef_, model.intercept_)


scores.register(ordered.ProportionalOdds, lambda model: steps.linear(model.coef_))


@scores.register(KNeighborsClassifier | KNeighborsRegressor)
def _made_of_rows(model: Any) -> NoReturn:
    raise Unwritable(message("It predicts by comparing a case with training rows, so the page would hold those rows."))


@scores.register(SVC | SVR)
def _support_vectors(model: Any) -> Steps:
    if model.kernel != "linear":
        _made_of_rows(model)
    if _outputs(model) > 1:
        raise unknown(model)
    return _equation(model)


def _fenced(model: Any) -> Steps:
    return steps.clip(model.fences_.low_, model.fences_.high_) + steps.rescale(times=model.fences_.scale_)


@scores.register(smooth.RadialKernel)
def _kernel(model: Any) -> Steps:
    if model.landmarks == "rows":
        _made_of_rows(model)
    marks, weights = model.landmarks_, np.atleast_2d(model.linear_.coef_) @ model.whitening_.T
    with_length = steps.joined([[], steps.each("square") + steps.linear(np.ones(marks.shape[1]))])
    nearness = steps.linear(np.column_stack([2 * marks, -np.ones(len(marks))]), -(marks**2).sum(axis=1))
    scaled = _fenced(model) + steps.rescale(minus=model.centre_, times=model.scale_)
    return scaled + with_length + nearness + steps.each("exp") + steps.linear(weights, model.linear_.intercept_)


@scores.register(smooth.AdditiveSplines)
def _splines(model: Any) -> Steps:
    """Each column's bends are polynomials between its knots, which a few of their values settle."""
    weights, width = np.atleast_2d(model.linear_.coef_), model.n_features_in_
    at_zero = scores(model.linear_)[0]["intercept"]
    branches, start = [steps.linear(weights[:, :width], at_zero)], width
    for place, knots in model.knots_.items():
        breaks, count = np.unique(knots), (weights.shape[1] - width) // len(model.knots_)
        origins, widths = np.append(breaks[0] - 1, breaks), np.concatenate([[1], np.diff(breaks), [1]])
        rows = np.zeros((len(origins) * len(_POINTS), width))
        rows[:, place] = (origins[:, None] + widths[:, None] * _POINTS).ravel()
        values = model.basis(rows)[:, start : start + count] @ weights[:, start : start + count].T
        powers = np.linalg.solve(np.vander(_POINTS, increasing=True), values.reshape(len(origins), len(_POINTS), -1))
        powers[[0, -1], 1:] = 0  # level beyond the outer knots, where rounding would grow without limit
        branches.append(steps.curve(place, breaks, origins, widths, powers.swapaxes(1, 2)))
        start += count
    return _fenced(model) + steps.summed(branches)


@scores.register(MLPClassifier | MLPRegressor)
def _network(model: Any) -> Steps:
    bend = [] if model.activation == "identity" else steps.each(model.activation)
    layers = [steps.linear(weights.T, bias) for weights, bias in zip(model.coefs_, model.intercepts_, strict=True)]
    last = steps.each("exp") if model.out_activation_ == "exp" else []
    return [step for layer in layers[:-1] for step in layer + bend] + layers[-1] + last


@answer.register(GaussianNB)
def _naive_bayes(model: Any) -> Steps:
    constants = np.log(model.class_prior_) - np.log(2 * np.pi * model.var_).sum(axis=1) / 2
    classes = zip(model.theta_, model.var_, constants, strict=True)
    branches = [steps.rescale(mean) + steps.each("square") + steps.linear(-0.5 / var, at) for mean, var, at in classes]
    return steps.joined(branches) + steps.softmax()


@answer.register(DummyClassifier | DummyRegressor)
def _constant(model: Any) -> Steps:
    row = np.zeros((1, model.n_features_in_))
    return steps.constant(model.predict_proba(row)[0] if is_classifier(model) else model.predict(row))


def _grown(members: list[Any], leaves: list[np.ndarray], places: Any = None) -> Steps:
    """The sum of scikit-learn's trees, which read their rows in single precision."""
    columns = [None] * len(members) if places is None else places
    forest = map(trees.grown_tree, (member.tree_ for member in members), leaves, columns)
    return steps.each("single") + trees.trees(forest, np.zeros(leaves[0].shape[1]))


@answer.register(DecisionTreeClassifier | DecisionTreeRegressor)
@answer.register(ensemble.RandomForestClassifier | ensemble.RandomForestRegressor)
@answer.register(ensemble.ExtraTreesClassifier | ensemble.ExtraTreesRegressor)
def _forest(model: Any) -> Steps:
    members = getattr(model, "estimators_", [model])
    return _grown(members, [member.tree_.value[:, 0] for member in members]) + steps.rescale(over=len(members))


@answer.register(RandomTrees)
def _quick_trees(model: Any) -> Steps:
    members, count = model.estimators_, len(model.estimators_)
    means = _grown(members, [member.tree_.value[:, :, 0] for member in members]) + steps.rescale(over=count)
    means = steps.summed([means, scores(model.line_)]) if model.line_ else means
    if not is_classifier(model):
        return means
    shares = means + (steps.linear([[-1], [1]], [1, 0]) if _outputs(model) == 1 else [])
    return shares + steps.clip(0, 1) + steps.rescale(plus=0.5 / count) + steps.shares()


answer.register(Bagged, lambda model: _mean([*map(answer, model.estimators_)]))


@answer.register(ensemble.BaggingClassifier | ensemble.BaggingRegressor)
def _bagging(model: Any) -> Steps:
    members, leaves = model.estimators_, [member.tree_.value[:, 0] for member in model.estimators_]
    if is_classifier(model):
        leaves = [own @ np.eye(model.n_classes_)[one.classes_] for one, own in zip(members, leaves, strict=True)]
    return _grown(members, leaves, model.estimators_features_) + steps.rescale(over=len(members))


@answer.register(ensemble.AdaBoostClassifier)
def _weighted_votes(model: Any) -> Steps:
    count, weights = model.n_classes_, model.estimator_weights_ / model.estimator_weights_.sum()
    votes = np.where(np.eye(count), 1, -1 / (count - 1)) / (count - 1)
    members = zip(model.estimators_, weights, strict=False)
    leaves = [weight * votes[member.tree_.value[:, 0].argmax(axis=1)] for member, weight in members]
    return _grown(model.estimators_, leaves) + steps.softmax()


@answer.register(ensemble.AdaBoostRegressor)
def _weighted_median(model: Any) -> Steps:
    members = model.estimators_
    return steps.joined(map(answer, members)) + steps.median(model.estimator_weights_[: len(members)])


@scores.register(ensemble.HistGradientBoostingClassifier | ensemble.HistGradientBoostingRegressor)
def _histogram_boosting(model: Any) -> Steps:
    """scikit-learn has no public way to read these trees."""
    forest = (trees.histogram_tree(tree.nodes, at) for one in model._predictors for at, tree in enumerate(one))
    link = steps.each("exp") if model.loss in ("poisson", "gamma") else []
    return trees.trees(forest, model._baseline_prediction.ravel()) + link


@scores.register(LightGBM)
def _lightgbm(model: Any) -> Steps:
    # Seven digits of each leaf give a probability to eight, and halve the page for many classes.
    leaf_type = "f4" if is_classifier(model) else "f8"
    return trees.trees(trees.lightgbm_trees(model.booster_), [0] * model.booster_.num_model_per_iteration(), leaf_type)


@scores.register(XGBoost)
def _xgboost(model: Any) -> Steps:
    return steps.each("single") + trees.xgboost_trees(model.booster_)


answer.register(XGBoostCox, lambda model: scores(model) + steps.risks(model.intercepts_[model.n_estimators]))


@answer.register(FineGray)
def _hazards(model: Any) -> Steps:
    if (rival := getattr(model, "competing_", None)) is None:
        return scores(model) + steps.risks(model.shifts_)
    return steps.joined([scores(model), scores(rival)]) + steps.incidence(model.steps_, model.times)


@answer.register(SurvivalForest)
def _survival_forest(model: Any) -> Steps:
    return _grown(model.estimators_, model.leaf_risks_) + steps.rescale(over=len(model.estimators_))


@answer.register(blend.Blend)
def _blend(model: Any) -> Steps:
    branches, count = [], np.size(model.base_)
    for name, member in model.estimators_.items():
        own = answer(member)
        if is_classifier(model):
            extra = blend.half_a_vote(member)
            own += _placed(member.classes_, count) + steps.rescale(minus=-extra, over=1 + extra * count)
            own += steps.clip(blend.LEAST_PROBABILITY, np.inf) + steps.each("log")
        branches.append(own + steps.rescale(minus=model.base_, times=model.weights_[name]))
    total = _fenced(model) + steps.summed([*branches, steps.constant(model.base_)])
    return total + (steps.softmax() if is_classifier(model) else [])


@answer.register(ensemble.VotingClassifier | ensemble.VotingRegressor)
def _vote(model: Any) -> Steps:
    if model.weights is not None or getattr(model, "voting", "soft") != "soft":
        raise unknown(model)
    return _mean([*map(answer, model.estimators_)])


@answer.register(ensemble.StackingClassifier | ensemble.StackingRegressor)
def _stack(model: Any) -> Steps:
    second = steps.pick([1]) if is_classifier(model) and _outputs(model) == 1 else []
    branches = [
        scores(member) if method == "decision_function" else answer(member) + second
        for member, method in zip(model.estimators_, model.stack_method_, strict=True)
    ]
    return steps.joined([*branches, *([[]] if model.passthrough else [])]) + answer(model.final_estimator_)


@answer.register(Pipeline)
def _pipeline(model: Any) -> Steps:
    return [step for _name, part in model.steps[:-1] for step in transformation(part)] + answer(model[-1])


@answer.register(RescaledTarget)
def _in_own_units(model: Any) -> Steps:
    return answer(model.estimator_) + steps.rescale(times=model.scale_, plus=model.offset_)


answer.register(Balanced, lambda model: answer(model.estimator_))
scores.register(Balanced, lambda model: scores(model.estimator_))


@answer.register(AtPrevalence)
def _at_prevalence(model: Any) -> Steps:
    factors = expit(np.array([-1, 1]) * (model.offset_ if model.positive else -model.offset_))
    return answer(model.estimator_) + steps.rescale(times=factors) + steps.shares()


@answer.register(CalibratedClassifierCV)
def _calibrated(model: Any) -> Steps:
    branches, count = [], len(model.classes_)
    for copy in model.calibrated_classifiers_:
        slopes, offsets = np.array([(one.a_, one.b_) for one in copy.calibrators]).T
        own = scores(copy.estimator) + steps.rescale(times=-slopes, plus=-offsets)
        if count == 2:
            branches.append(own + steps.probabilities(1))
        else:
            met = np.searchsorted(model.classes_, copy.estimator.classes_)[: len(slopes)]
            branches.append(own + steps.each("logistic") + _placed(met, count) + steps.shares())
    return _mean(branches)
