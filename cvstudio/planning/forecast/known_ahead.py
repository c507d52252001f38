"""Asking whether the columns that would help a forecast are known ahead, with a quick score either way."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import Ridge

from cvstudio.catalog.metrics import Metric
from cvstudio.catalog.metrics.formulas import PredictionSet
from cvstudio.catalog.models.series import ON_LAGS
from cvstudio.data.task import Indices, Task
from cvstudio.estimators.forecast.history import History
from cvstudio.estimators.forecast.lags import Lagged
from cvstudio.estimators.forecast.seasons import line_means, surprises
from cvstudio.i18n import message
from cvstudio.planning.splitting.splits import Split
from cvstudio.questions import MOST_OPEN, Answer, Basis, Leading, Question
from cvstudio.study import Study

_MOST_ROWS, _MOST_SPLITS = 4000, 8
_LEAST_GAIN = 0.01


def _sampled(task: Task, rows: Indices) -> Indices:
    """The latest rows of as many whole series as a quick trial can take."""
    assert task.series is not None
    count = int(task.series.max()) + 1
    every = min(count, 1 + len(task.y) // _MOST_ROWS)
    return rows[task.series[rows] % every == 0][-_MOST_ROWS:]


def _matrix(task: Task, rows: Indices, places: Sequence[int]) -> np.ndarray:
    assert task.history is not None
    return np.column_stack([task.X[rows][:, [*places]], task.history[rows]])


def quick_score(
    task: Task, study: Study, splits: Sequence[Split], metric: Metric, known: Sequence[str] | None = None
) -> float | None:
    """Of ridge regression on the lags and on the columns that are `known` ahead, by default the study's."""
    known = study.forecast.known_ahead if known is None else known
    places = [place for place, source in enumerate(task.inputs) if source.column in known]
    model = Lagged(
        Ridge(**ON_LAGS["ridge"]),
        task.steps,
        study.forecast.seasons or (),
        known=range(len(places)),
        categories=[at for at, place in enumerate(places) if place >= task.numeric_inputs],
    )
    truth, made = [], []
    for split in splits[::-1][:: 1 + (len(splits) - 1) // _MOST_SPLITS]:
        train, held = _sampled(task, split.train.indices), _sampled(task, split.validation.indices)
        if len(train) and len(held):
            truth.append(task.y[held])
            made.append(model.fit(_matrix(task, train, places), task.y[train]).predict(_matrix(task, held, places)))
    score = metric.compute(PredictionSet(np.concatenate(truth), np.concatenate(made))) if made else np.nan
    return float(score) if np.isfinite(score) else None


def with_own_basis(basis: Basis, study: Study, task: Task, splits: Sequence[Split], metric: Metric) -> Basis:
    """A forecast reads no column of the row that it predicts, unless it is said to be known ahead.

    The strongest columns can be left out, but their trials do not apply.
    """
    if task.calendar is None:
        return basis
    listed = tuple(Leading(one.column, None) for one in basis.relies_on if one.column != study.data.series)
    score = quick_score(task, study, splits, metric)
    uses = tuple(replace(use, score=score) if use.assumed else use for use in basis.uses)
    return replace(basis, score=score, relies_on=listed, carrying=0, is_confirmed=True, uses=uses)


def _likeliest(study: Study, task: Task, rows: Indices) -> list[str]:
    """The columns, by how closely their changes go with the target's."""
    rows, season = _sampled(task, rows), study.forecast.season
    history = History(_matrix(task, rows, []), task.y[rows])

    def changes(values: np.ndarray) -> np.ndarray:
        found = surprises(history.table(values), season)
        return np.nan_to_num(found / np.sqrt(line_means(found**2)).clip(1e-300)).ravel()

    target, closeness = changes(task.y[rows]), dict[str, float]()
    for place, source in enumerate(task.inputs):
        own = changes(task.X[rows, place])
        if source.column != study.data.time and own.any():
            found = abs(own @ target) / np.linalg.norm(own)
            closeness[source.column] = max(found, closeness.get(source.column, 0))
    return sorted(closeness, key=lambda name: -closeness[name])


def ask_what_is_known(
    study: Study, task: Task, rows: Indices, splits: Sequence[Split], metric: Metric
) -> list[Question]:
    known, past = study.forecast.known_ahead, study.forecast.past_only

    @lru_cache
    def score(columns: frozenset[str]) -> float | None:
        return quick_score(task, study, splits, metric, [*columns])

    answered = [name for name in dict.fromkeys(source.column for source in task.inputs) if name in (*known, *past)]
    unasked = [name for name in _likeliest(study, task, rows) if name not in answered][:MOST_OPEN]
    questions = []
    for name in (*answered[: 2 * MOST_OPEN], *unasked):
        ahead, behind = score(frozenset({*known, name})), score(frozenset(known) - {name})
        helps = ahead is not None and behind is not None and _is_gain(metric, ahead, behind)
        if helps or name in answered:
            yes = {"known_ahead": _with(known, name), "past_only": _without(past, name)}
            no = {"known_ahead": _without(known, name), "past_only": _with(past, name)}
            answers = (
                Answer("yes", message("Yes, it is known ahead"), {"forecast": yes}, ahead),
                Answer("no", message("No, use only its past"), {"forecast": no}, behind),
            )
            text = message("Will you know “{column}” for the periods that you forecast?", column=name)
            questions.append(
                Question("known_ahead", (name,), text, answers, "yes" if name in known else "no", metric.key)
            )
    return questions


def _with(names: list[str], name: str) -> list[str]:
    return list(dict.fromkeys([*names, name]))


def _without(names: list[str], name: str) -> list[str]:
    return [other for other in names if other != name]


def _is_gain(metric: Metric, ahead: float, behind: float) -> bool:
    return bool(metric.oriented(ahead) - metric.oriented(behind) > _LEAST_GAIN * abs(behind))
