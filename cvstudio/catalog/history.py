"""The estimator of a learner that reads the past. Its rows are the task's inputs as they are, then `Task.history`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from cvstudio.catalog.call import Call
from cvstudio.catalog.learner import Learner
from cvstudio.catalog.models import BASELINE
from cvstudio.catalog.models.entry import Context, ModelEntry
from cvstudio.catalog.models.series import FORECAST_BLEND, LAST_SEASON, LAST_VALUE, SMOOTHING
from cvstudio.catalog.own_columns import uses

_PACKAGE = "cvstudio.estimators.forecast"
_BASELINES = {BASELINE: "SeriesMean", LAST_VALUE.key: "LatestValue"}


def history_call(learner: Learner, context: Context, columns: Sequence[str], numbers: int) -> Call:
    """`columns` names the table's column behind each input, of which the first so many are numbers."""
    forecast = learner.forecast
    if forecast is None:
        return learner.call(context, 0)
    used, seasons = [place for place, is_used in enumerate(uses(learner.prepare, columns)) if is_used], forecast.seasons
    known = [place for place in used if columns[place] in forecast.known_ahead]
    past = [place for place in used if place not in known]
    shared = {"seasons": seasons or [], "known": known, "categories": [place for place in used if place >= numbers]}
    context = replace(context, inner_splits="by origin")

    def call(entry: ModelEntry, params: Mapping[str, Any]) -> Call:
        path = entry.estimators[context.task]
        if entry.key in _BASELINES:
            return Call(f"{_PACKAGE}.baselines.{_BASELINES[entry.key]}")
        if entry.key == LAST_SEASON:
            return Call(path, forecast.season)
        if entry.key == SMOOTHING:
            return Call(path, **params, **shared)
        if entry.key == FORECAST_BLEND:
            return Call(path, [call(one.entry, one.params) for one in entry.members(params, context.task).values()])
        return Call(f"{_PACKAGE}.lags.Lagged", entry.call(params, context), steps=forecast.steps, past=past, **shared)

    return call(learner.entry, learner.params)
