"""Whether a study is a forecast, and if so how far ahead and from which origins it is validated."""

import dataclasses
import math

import numpy as np
from msgspec.structs import replace

from cvstudio.data.table import Table
from cvstudio.data.task import Task
from cvstudio.errors import InputError, Mend
from cvstudio.i18n import Message, message
from cvstudio.planning.forecast import periods as regular
from cvstudio.planning.forecast.remarks import NO_FORECAST, note_series
from cvstudio.planning.notes import RECOMMENDED_METHOD, Notes
from cvstudio.planning.target import column_named
from cvstudio.study import Analyses, Splitter, Study, TestSet

_FEWEST_TRAINED = 4  # periods before the first origin
_USUAL_ORIGINS, _MOST_ORIGINS, _FEWEST_ORIGINS_OF_MANY_ROWS = 8, 26, 5
_ROWS_FOR_ALL_ORIGINS = 100_000
_FEWEST_VALIDATED = 36  # periods, where the series is long enough


def series_names(study: Study) -> list[str]:
    """Of a completed study."""
    return [name for name in (study.data.series, *(study.forecast.series_parts or ())) if name]


def with_history(written: Study, study: Study, task: Task, table: Table, notes: Notes) -> tuple[Study, Task]:
    """Lets models read the past of rows in time order, unless the study has a splitter and says nothing of series."""
    data, wanted = study.data, written.forecast
    is_asked = bool(wanted.steps)
    if task.policy != "time" or task.target.is_censored:
        if is_asked:
            raise InputError(message("A forecast needs a number to predict, and a column of times."), NO_FORECAST)
        return study, task
    if written.splitter and not data.series and wanted.steps is None:
        return study, task

    def true(names: list[str]) -> list[str]:
        return list(dict.fromkeys(column_named(name, table) for name in names))

    given = true([name for name in (data.group if data.series is None else data.series,) if name])
    given += true(wanted.series_parts or [])
    if {*given} & {data.target, data.time}:
        raise InputError(
            message("The target and the time cannot also name the series. Choose another column."),
            Mend(message("Choose them for me"), {"data": {"series": None}, "forecast": {"series_parts": None}}),
        )
    wanted = replace(wanted, known_ahead=true(wanted.known_ahead), past_only=true(wanted.past_only))
    study = _with_series(replace(study, forecast=wanted), given)
    task = dataclasses.replace(task, series=regular.series_codes(task.frame, given))
    if not is_asked and (wanted.steps == 0 or written.splitter or not task.target.is_amount):
        return replace(study, forecast=replace(study.forecast, steps=0)), task
    found = _as_forecast(study, task, may_search=data.series != "" and wanted.series_parts is None)
    if not isinstance(found, Message):
        study, task = _validated(written, *found, notes)
        note_series(study, task, notes)
        return study, task
    if is_asked:
        raise InputError(found, NO_FORECAST)
    if data.time:
        text = message("This is no forecast, so each row is predicted from its own columns. {reason}", reason=found)
        notes.add("no_forecast", "note", text, [data.time])
    return replace(study, forecast=replace(study.forecast, steps=0)), task


def _with_series(study: Study, columns: list[str]) -> Study:
    forecast = replace(study.forecast, series_parts=columns[1:] or None)
    return replace(study, data=replace(study.data, series=columns[0] if columns else ""), forecast=forecast)


def _as_forecast(study: Study, task: Task, may_search: bool) -> tuple[Study, Task] | Message:
    """Or why it cannot be one."""
    data, frame, is_asked = study.data, task.frame, bool(study.forecast.steps)
    if not (task.target.is_amount and data.time):
        return message("A forecast needs a number to predict, and a column of times.")
    if task.weights is not None or data.count:
        return message("A forecast cannot take sampling weights or counts.")
    irregular = message("The times in “{column}” do not come at regular periods.", column=data.time)
    if (calendar := regular.calendar_of(frame, task.kinds, data.time, data.time_parts or ())) is None:
        return irregular
    periods, taken = calendar.periods(frame), (data.target, data.time, *(data.time_parts or ()))
    candidates = [name for name in task.kinds if name not in taken] if may_search else []
    columns = regular.series_columns(frame, periods, series_names(study), candidates)
    if columns is None and not is_asked:
        return message(
            "Many rows share a time in “{column}”, and no column tells them apart as series. To forecast, add them up "
            "to one row a period.",
            column=data.time,
        )
    columns = series_names(study) if columns is None else columns
    series = regular.series_codes(frame, columns)
    if not is_asked and not regular.is_filled(periods, series):
        return message("The series are too short, or lack too many of their periods.")
    if np.ptp(periods) > 100 * len(np.unique(periods)):
        return irregular
    seasons = regular.usual_seasons(calendar) if study.forecast.seasons is None else study.forecast.seasons
    steps = study.forecast.steps or regular.usual_steps(calendar, seasons, int(np.ptp(periods)) + 1)
    study = _with_series(replace(study, forecast=replace(study.forecast, steps=steps, seasons=seasons)), columns)
    return study, dataclasses.replace(task, times=periods, series=series, calendar=calendar, steps=steps)


def _validated(written: Study, study: Study, task: Task, notes: Notes) -> tuple[Study, Task]:
    """With the splitter, test set, metrics and analyses of a forecast wherever the study has none."""
    assert task.calendar and task.times is not None
    splitter, steps, span = study.splitter or Splitter(), task.steps, regular.span_text(task.calendar, task.steps)
    if splitter.kind not in (None, "time_series") or splitter.test_size not in (None, steps) or splitter.gap:
        text = message(
            "A forecast is validated on the {span} after each origin, which this way of splitting does not do.",
            span=span,
        )
        raise InputError(text, RECOMMENDED_METHOD)
    locked = study.test_set.size if study.test_set else 0
    trained = np.sort(task.times)[
        : len(task.y) - math.ceil(locked if locked >= 1 else locked * len(task.y)) if locked else None
    ]
    periods = int(np.ptp(trained)) + 1 if len(trained) else 0
    if periods < 2 * steps + _FEWEST_TRAINED:
        most = (periods - _FEWEST_TRAINED) // 2
        text = message(
            "The table's {history} are too few to validate a forecast of {span} twice.",
            history=regular.span_text(task.calendar, periods),
            span=span,
        )
        label = message("Forecast {span}", span=regular.span_text(task.calendar, most))
        raise InputError(text, Mend(label, {"forecast": {"steps": most}}) if most > 0 else NO_FORECAST)
    origins = splitter.n_splits or _origins(study.forecast.seasons or [], steps, periods, len(task.y))
    if not written.splitter:
        notes.reasons["splitter"] = message(
            "From each of {count:,} origins, models learn only the past and forecast the next {span}.",
            count=origins,
            span=span,
        )
    if not study.test_set:
        notes.reasons["test_set"] = message("No test set is locked away, since a forecast needs the latest periods.")
    study = replace(
        study,
        splitter=replace(splitter, kind="time_series", n_splits=origins, test_size=steps),
        test_set=study.test_set or TestSet(size=0),
        metrics=study.metrics or _metrics(task, notes),
        analyses=study.analyses or Analyses(),
    )
    return study, task


def _origins(seasons: list[float], steps: int, periods: int, rows: int) -> int:
    """Enough to go round the longest season, within the later half and after two main seasons where that can be."""
    wanted = max(_USUAL_ORIGINS, math.ceil(max(_FEWEST_VALIDATED, *seasons, 0) / steps))
    affordable = np.clip(_ROWS_FOR_ALL_ORIGINS // rows, _FEWEST_ORIGINS_OF_MANY_ROWS, _MOST_ORIGINS)
    after_two_seasons = periods - 2 * round(seasons[0] if seasons else 0)
    room = min(periods // 2, max(after_two_seasons, periods // 3))
    return int(max(2, min(wanted, affordable, room // steps)))


def _metrics(task: Task, notes: Notes) -> list[str]:
    metrics = ["mean_absolute_error", "root_mean_squared_error", "r2"]
    if np.mean(task.y == 0) <= 0.5:
        notes.reasons["metric"] = message("Models are ranked by their typical error, in the target's own units.")
        return metrics
    notes.reasons["metric"] = message(
        "Most periods are zero, so models are ranked by squared errors, or always forecasting zero would win."
    )
    return [metrics[1], metrics[0], metrics[2]]
