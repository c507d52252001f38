"""A series that has grown since it was validated will be missed by more, and its headline must allow for that."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cvstudio.analysis.results import ModelResult
from cvstudio.analysis.uncertainty.replicates import validation_predictions
from cvstudio.analysis.validation.scoring import value_of
from cvstudio.catalog.metrics.formulas import Floats
from cvstudio.data.task import Indices
from cvstudio.estimators.forecast.history import History
from cvstudio.estimators.forecast.levelled import steadiest_powers
from cvstudio.estimators.forecast.seasons import line_means
from cvstudio.planning.plan import Plan

_NEGLIGIBLE = 0.05
_MOST_GROWTH = 3  # of one series, either way: beyond that it was only starting, or is ending


def error_growth(plan: Plan, model: ModelResult) -> float:
    """The ranking error with each validated forecast moved to its series' latest level, over the error as it was.

    Errors follow the level as far as the power that steadies the series says.
    """
    task, metric = plan.task, plan.metric
    if task.calendar is None or task.history is None or task.series is None or metric.better != "lower":
        return 1.0
    season, rows_of = plan.study.forecast.season, task.history

    def levels(history: History) -> pd.Series:
        return pd.Series(line_means(history.values[:, -max(season, task.steps) :])[:, 0], history.codes)

    def history_of(rows: Indices) -> History:
        return History(rows_of[rows], task.y[rows])

    whole = history_of(plan.development)
    now, exponents = levels(whole), 1 - steadiest_powers(whole.values, season)[:, 0]
    factors: Floats = np.concatenate(
        [
            ((now / levels(history_of(split.train.indices))).clip(1 / _MOST_GROWTH, _MOST_GROWTH) ** exponents)
            .loc[task.series[split.validation.indices]]
            .to_numpy()
            for split in plan.splits
        ]
    )
    made = validation_predictions(plan, model).pooled
    moved = replace(made, truth=made.truth * factors, predicted=made.predicted * factors)
    before = value_of(metric, made)
    growth = value_of(metric, moved) / before if before else 1.0
    return growth if abs(growth - 1) > _NEGLIGIBLE else 1.0
