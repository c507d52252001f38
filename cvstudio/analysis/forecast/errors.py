"""How far validated forecasts missed, step by step, and the intervals that follow from that."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from cvstudio.analysis.model.conformal import COVERAGE
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.analysis.uncertainty.replicates import validation_predictions
from cvstudio.analysis.validation.scoring import defined, value_of
from cvstudio.catalog.metrics import Metric
from cvstudio.catalog.metrics.formulas import Floats, PredictionSet
from cvstudio.data.task import Indices
from cvstudio.estimators.forecast.history import History
from cvstudio.estimators.forecast.seasons import line_means, surprises
from cvstudio.planning.plan import Plan

_RECENT_PERIODS = 24
_PULL_TO_ALL = 3  # origins' worth of the other series, in each series' own width
_LEAST_GROWTH_BEYOND = 0.5  # a random walk's, for steps that were not validated


class Validated(NamedTuple):
    """The validation rows of all the splits."""

    rows: Indices
    splits: Indices
    steps: Indices  # from the split's origin
    made: PredictionSet


def validated(plan: Plan, model: ModelResult) -> Validated:
    assert plan.task.times is not None
    scored = validation_predictions(plan, model)
    rows, splits = np.concatenate(scored.rows), np.repeat(np.arange(len(scored.rows)), [*map(len, scored.rows)])
    return Validated(rows, splits, plan.task.times[rows] - origins_of(plan)[splits], scored.pooled)


def origins_of(plan: Plan) -> Indices:
    """The last period that each split may learn from, whether or not it has rows."""
    assert plan.task.times is not None
    last, steps = plan.task.times[plan.development].max(), plan.task.steps
    firsts = np.array([plan.task.times[split.validation.indices].min() for split in plan.splits])
    return np.asarray(last - steps * ((last - firsts) // steps + 1))


def scores_by(metric: Metric, made: PredictionSet, codes: Indices) -> dict[int, float | None]:
    """For each step or series."""
    places = pd.Series(codes).groupby(codes).indices
    return {int(code): defined(value_of(metric, made.take(own))) for code, own in places.items()}


def _unrest(plan: Plan, train: Indices, series: Indices, made: Floats) -> Floats:
    """How much each forecast's series had been changing by the end of `train`, at the level that is forecast."""
    task, season = plan.task, plan.study.forecast.season
    assert task.history is not None
    history = History(task.history[train], task.y[train])
    values = history.values[:, -(max(_RECENT_PERIODS, 2 * season) + season + 1) :]
    change = np.fmin(*(line_means(np.abs(surprises(values, lag))) for lag in (1, season)))[:, 0]
    level = line_means(np.abs(values[:, -max(_RECENT_PERIODS, 2 * season) :]))[:, 0]
    # A series that is new, or has stood still, is taken to be as restless for its size as the others.
    usual = np.nansum(change) / (level[change >= 0].sum() or 1) or 0.1
    change = np.where(change > 0, change, usual * np.where(level > 0, level, min(level[level > 0], default=1)))
    lines = pd.Index(history.codes).get_indexer(series)
    is_amount = (np.nanmin(values, axis=1) > 0)[lines]
    return np.asarray(change[lines] * np.where(is_amount, np.sqrt((made / level[lines].clip(1e-300)).clip(0.25)), 1))


def reaches(
    results: Results, model: ModelResult, train: Indices, series: Indices, steps: Indices, made: Floats
) -> Floats:
    """How far a 95% interval goes to either side of these forecasts, made from the `train` rows.

    Validated errors are divided by their series' unrest and by a power of the step. The interval is the wider of
    their conformal quantile and Student's, as errors from one origin are alike and few origins show little.
    """
    plan, seen = results.plan, validated(results.plan, model)
    assert plan.task.series is not None
    own, errors = plan.task.series[seen.rows], np.abs(seen.made.errors)
    for number, split in enumerate(plan.splits):
        here = seen.splits == number
        errors[here] /= _unrest(plan, split.train.indices, own[here], seen.made.predicted[here])
    if not errors.any():
        return np.zeros(len(made))
    by_step = pd.Series(errors).groupby(seen.steps).mean().clip(lower=errors.mean() / 100)
    growth = np.polyfit(np.log(by_step.index), np.log(by_step), 1)[0].clip(0, 1) if len(by_step) > 1 else 0
    errors /= seen.steps**growth
    count, pull = int(plan.task.series.max()) + 1, _PULL_TO_ALL * plan.task.steps
    widths = (np.bincount(own, errors, count) + pull * errors.mean()) / (np.bincount(own, minlength=count) + pull)
    errors /= widths[own]
    independent = len(plan.splits) * math.sqrt(len(np.unique(own)))
    share = min(1, math.ceil((len(errors) + 1) * COVERAGE) / len(errors))
    factor = max(
        np.quantile(errors, share, method="inverted_cdf"),
        stdtrit(max(1, independent - 1), (1 + COVERAGE) / 2) * np.sqrt(np.mean(errors**2)),
    )
    within = np.minimum(steps, plan.task.steps)
    stretch = within**growth * (steps / within) ** max(growth, _LEAST_GROWTH_BEYOND)
    return np.asarray(factor * widths[series] * stretch * _unrest(plan, train, series, made))
