"""What all curves share: training and validation scores at a row of points, for every metric of the study."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from cvstudio.analysis.diagnosis.folds import Folds
from cvstudio.analysis.results import Analysed, ModelResult, Request, Results
from cvstudio.analysis.uncertainty.replicates import over_splits
from cvstudio.analysis.validation.evaluation import scored_sides
from cvstudio.analysis.validation.fits import make_fit, needs_probabilities, training_sample
from cvstudio.analysis.validation.scoring import defined, spread
from cvstudio.catalog.learner import Learner
from cvstudio.catalog.metrics import METRICS, Metric
from cvstudio.catalog.metrics.formulas import Floats
from cvstudio.engine.fit import Query
from cvstudio.engine.steps import Steps
from cvstudio.errors import InputError
from cvstudio.i18n import Message, message
from cvstudio.planning.plan import Plan
from cvstudio.planning.splitting.splits import Split
from cvstudio.study import Param


class Trace(Struct, frozen=True):
    """One metric along a curve: means over the splits, and standard deviations between them."""

    train: list[float | None]
    validation: list[float | None]
    train_sd: list[float | None]
    validation_sd: list[float | None]
    doubt: list[float]  # the standard error of the paired difference from the best point; 0 where it is unknown


class Curve(Struct, frozen=True, kw_only=True):
    train: list[float | None]  # of the ranking metric
    validation: list[float | None]
    by_metric: dict[str, Trace]
    splits: int
    own_splits: bool  # they are among the study's
    left_out: list[Param]  # the points at which a fit failed
    cause: Message | None  # of the first such failure


class Reading(NamedTuple):
    train: float | None
    validation: float | None
    train_sd: float | None
    validation_sd: float | None
    folds: Floats  # the validation scores


Point = dict[str, Reading] | Message  # by metric, or why a fit failed


def measured(plan: Plan, learner: Learner, splits: Sequence[Split]) -> Steps[Point]:
    probabilities = needs_probabilities(plan.task, plan.metrics)
    # As many training rows as the study scores, so that its fits are reused.
    asked = [(split.validation, training_sample(split.train, len(plan.splits))) for split in splits]
    outcomes = yield [
        make_fit(plan.task, learner, split.train, [Query(rows) for rows in sides], probabilities)
        for split, sides in zip(splits, asked, strict=True)
    ]
    if error := next((outcome.error for outcome in outcomes if outcome.error), None):
        return error
    validation, training = scored_sides(plan, splits, outcomes, among=len(plan.splits))
    point = {}
    for metric in plan.metrics:
        sides = []
        for side in (training, validation):
            scores = side.folds(metric)
            mean, pooled = side.estimate(metric, scores)
            sides.append((defined(mean), None if pooled else spread(scores)))
        (train, train_sd), (score, sd) = sides
        point[metric.key] = Reading(train, score, train_sd, sd, scores)
    return point


def stored_point(model: ModelResult, folds: Folds) -> Point | None:
    """The model as the study ran it, where its scores on these splits can stand in for fitting it again."""
    if model.search or folds.places is None:
        return None
    point = {}
    for key, score in model.scores.items():
        train, validation = sides = np.array([score.train_folds, score.folds], float)[:, folds.places]
        if np.isnan(sides).any() or METRICS[key].is_inverse_root:  # which cannot be pooled from the splits' values
            return None
        means = sides.mean(axis=1)
        if METRICS[key].is_root:
            sizes = [(len(split.train), len(split.validation)) for split in folds.splits]
            means = np.average(sides**2, axis=1, weights=np.transpose(sizes)) ** 0.5
        point[key] = Reading(float(means[0]), float(means[1]), spread(train), spread(validation), validation)
    return point


def curve_fields(
    plan: Plan, folds: Folds, positions: Sequence[Any], points: Sequence[Point]
) -> tuple[list[Any], dict[str, Any]]:
    """The positions at which every fit worked, and the fields of their `Curve`."""
    kept = [point for point in points if isinstance(point, dict)]
    cause = next((point for point in points if isinstance(point, Message)), None)
    if not kept:
        raise InputError(message("The model could not be fitted at any point of the curve. {reason}", reason=cause))
    traces = {metric.key: _trace(plan, folds, metric, [point[metric.key] for point in kept]) for metric in plan.metrics}
    worked = [(position, isinstance(point, dict)) for position, point in zip(positions, points, strict=True)]
    return [position for position, fitted in worked if fitted], {
        "train": traces[plan.metric.key].train,
        "validation": traces[plan.metric.key].validation,
        "by_metric": traces,
        "splits": len(folds.splits),
        "own_splits": folds.places is not None,
        "left_out": [position for position, fitted in worked if not fitted],
        "cause": cause,
    }


def _trace(plan: Plan, folds: Folds, metric: Metric, readings: list[Reading]) -> Trace:
    best = max(readings, key=lambda one: -np.inf if one.validation is None else metric.oriented(one.validation))
    errors = [over_splits(plan.task, one.folds - best.folds, folds.splits).error for one in readings]
    train, validation, train_sd, validation_sd, _folds = map(list, zip(*readings, strict=True))
    return Trace(train, validation, train_sd, validation_sd, [defined(error) or 0.0 for error in errors])


def computed(results: Results, analysis: str, model: ModelResult, **settings: Any) -> Analysed | None:
    """The latest such analysis of the model, whether these settings were written or were its defaults."""
    if exact := results.analysed(Request(analysis, model.id, settings)):
        return exact
    for done in reversed(results.analyses):
        used = {key: getattr(done.value, key, done.request.settings.get(key)) for key in settings}
        if (done.request.analysis, done.request.model, used) == (analysis, model.id, settings):
            return done
    return None
