"""Rough times on one core, and sizes in memory, known before anything is fitted."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cvstudio.catalog.learner import Learner
from cvstudio.catalog.models.entry import ModelEntry, Shape
from cvstudio.catalog.models.series import FORECAST_BLEND, SMOOTHING
from cvstudio.catalog.own_columns import uses
from cvstudio.data.task import Task
from cvstudio.estimators.forecast.lags import MOST_EXAMPLES
from cvstudio.estimators.imputation import MOST_PREDICTORS, ROUNDS
from cvstudio.shortcuts.shortcut import Shortcut
from cvstudio.study import Prepare

_COPIES = 4  # of the prepared rows, that a worker holds while it prepares and fits
_LAG_INPUTS = 16
_ROWS_TO_JUDGE_GAPS = 2000
_SCORING_SECONDS = 0.001  # for each fit
_RANKING_SECONDS = {"f_test": 2e-8, "forward": 6e-8, "l1": 1e-6, "mutual_information": 5e-6}  # for each cell


def _shape(task: Task, learner: Learner, rows: int) -> Shape:
    width = _width(task, learner)
    if learner.is_balanced(task.kind):
        counts = np.bincount(task.y)
        each = counts.min() if learner.prepare.balance == "undersample" else counts.max()
        rows = max(1, int(rows * len(counts) * each / counts.sum()))
    # One sum for all ordered classes costs about what two plain classes do.
    is_one_sum = task.target.is_ordered and (learner.entry.uses_order or learner.entry.weighs_members)
    return Shape(rows, min(width, learner.prepare.select or width), 2 if is_one_sum else task.target.class_count or 1)


def _width(task: Task, learner: Learner) -> int:
    is_raw = learner.column_form == "raw" and not learner.is_pooled
    return len(task.inputs) if is_raw else task.prepared_width(learner.prepare)


def estimated_seconds(task: Task, learner: Learner, rows: int, calibrate: bool = False) -> float:
    """For one plain fit with its predictions."""
    shape = _shape(task, learner, rows)
    if learner.forecast and not learner.entry.is_baseline:
        return _forecast_seconds(task, learner.entry, learner.params, rows, learner.forecast.steps or 1)
    if learner.is_pooled:
        return _pooled_seconds(task, learner, shape)
    return learner.entry.seconds(shape, learner.params) * (5 if calibrate else 1)


def _forecast_seconds(task: Task, entry: ModelEntry, params: Mapping[str, Any], rows: int, steps: int) -> float:
    """Each series is smoothed on its own, and any other model learns from an example for each row and step."""
    if entry.key == FORECAST_BLEND:
        members = entry.members(params, task.kind).values()
        return sum(_forecast_seconds(task, one.entry, one.params, rows, steps) for one in members)
    if entry.key == SMOOTHING:
        count = 1 if task.series is None else int(task.series.max()) + 1
        return 0.001 + count * entry.seconds(Shape(rows // count, 1, 1), params)
    lags = Shape(min(rows * steps, MOST_EXAMPLES), _LAG_INPUTS + len(task.inputs), 1)
    return 0.002 + (rows + lags.rows) * 3e-7 + entry.seconds(lags, params)


def _pooled_seconds(task: Task, learner: Learner, shape: Shape) -> float:
    gaps = np.isnan(task.X[:: 1 + len(task.X) // _ROWS_TO_JUDGE_GAPS])
    gaps = gaps[:, uses(learner.prepare, [source.column for source in task.inputs])]
    columns, incomplete = int(gaps.any(axis=0).sum()), float(gaps.any(axis=1).mean())
    count, steps = learner.prepare.imputations if columns else 1, columns * (ROUNDS if columns > 1 else 1)
    imputing = count * steps * (1.5e-4 + shape.rows * (2.5e-7 + min(shape.columns, MOST_PREDICTORS) * 6e-9))
    choosing = 0.0
    if learner.terms.choose:
        stacked = shape.rows * (1 + (count - 1) * incomplete) * shape.classes
        lasso = 0.05 + stacked * (shape.columns + 40) * 3e-7
        screen = (gaps.shape[1] + (count - 1) * columns) * (5e-4 + shape.rows * shape.classes * 3e-7)
        choosing, shape = lasso if learner.terms.uses_lasso else screen, shape._replace(columns=min(shape.columns, 30))
    return imputing + choosing + count * learner.entry.seconds(shape, learner.params)


def family_seconds(shortcut: Shortcut | None, plain_seconds: Sequence[float]) -> float:
    costliest = max(plain_seconds)
    further = (sum(plain_seconds) - costliest) * (shortcut.further_cost if shortcut else 1)
    return costliest + further + _SCORING_SECONDS * len(plain_seconds)


def preparation_seconds(task: Task, prepare: Prepare, rows: int) -> float:
    columns = task.prepared_width(prepare)
    ranking = _RANKING_SECONDS[prepare.select_by] if prepare.select else 0
    combining = 1e-9 * min(rows, columns) if prepare.pca else 0
    return 0.0005 + rows * columns * (2.5e-8 + ranking + combining)


def estimated_bytes(task: Task, learner: Learner, rows: int) -> float:
    prepared = _COPIES * 8 * rows * _width(task, learner)
    return prepared + learner.entry.extra_bytes(_shape(task, learner, rows), learner.params)
