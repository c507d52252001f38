"""Applying a model to new rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cvstudio.analysis.forecast.ahead import forecast_rows, history_rows, row_findings
from cvstudio.analysis.model.conformal import conformal
from cvstudio.analysis.model.kept import kept_equation, kept_predictions, version_findings
from cvstudio.analysis.own_inputs import columns_needed, new_matrix
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.analysis.validation.fits import make_fit
from cvstudio.data.inputs import Input
from cvstudio.data.reading import read_cells, read_like
from cvstudio.data.reading.edits import rows_meeting
from cvstudio.data.second_file import check_match, require_columns
from cvstudio.data.table import Table
from cvstudio.data.task import Indices, Task
from cvstudio.engine.engine import Engine
from cvstudio.engine.extras import Wanted
from cvstudio.engine.fit import Fit, Outcome, Query, Rows
from cvstudio.engine.progress import Watch
from cvstudio.engine.steps import Steps
from cvstudio.errors import InputError
from cvstudio.findings import Finding
from cvstudio.i18n import message, plural_message
from cvstudio.study import Data
from cvstudio.study.edits import Condition

_Marks = dict[str, np.ndarray]  # for each column that has any, which new rows are marked

_FAR = 0.5  # of the training rows' range, beyond either end of it


@dataclass(frozen=True)
class Predicted:
    model: str
    cells: pd.DataFrame  # every input row in order, as written
    added: dict[str, np.ndarray]  # the new columns, by their English headers
    findings: tuple[Finding, ...]

    @property
    def frame(self) -> pd.DataFrame:
        return self.with_headers(str)

    def with_headers(self, header_for: Callable[[str], str]) -> pd.DataFrame:
        frame = self.cells.copy(deep=False)
        for english, values in self.added.items():
            header = header_for(english)
            while header in frame:
                header += "_new"
            frame[header] = values
        return frame


def predict_file(
    results: Results, path: Path, engine: Engine, watch: Watch, model_id: str | None = None, all_rows: bool = False
) -> Predicted:
    """By the model with this id, or else the chosen one: its kept equation, or a refit on development or all rows."""
    first, features = results.plan.table, columns_needed(results.plan, _chosen(results, model_id))
    table = read_like(path, first, every_row=True)
    require_columns(table, features)
    # Later times are what a forecast is for.
    compared = [name for name in features if not results.plan.task.calendar or name != results.plan.study.data.time]
    findings = check_match(first, table, compared, is_test=False)
    predicted = predict_table(results, table, engine, watch, model_id, all_rows)
    return replace(predicted, cells=read_cells(path, like=first), findings=(*findings, *predicted.findings))


def predict_table(
    results: Results, table: Table, engine: Engine, watch: Watch, model_id: str | None = None, all_rows: bool = False
) -> Predicted:
    """As `predict_file`, for rows that are already matched to the study's table."""
    plan, task, model = results.plan, results.plan.task, _chosen(results, model_id)
    train, new_rows = np.arange(len(task.y)) if all_rows else plan.development, new_matrix(plan, model, table.frame)
    if task.calendar:
        train = train if all_rows else history_rows(results)
        ahead = engine.result(task, forecast_rows(results, model, train, table.frame), watch)
        added, remarks = row_findings(plan, train, ahead)
        return Predicted(model.name, table.frame, added, (*version_findings(results, model), *remarks))
    if len(train) == len(plan.development) and (equation := kept_equation(results, model)):
        made, remarks = kept_predictions(results, model, equation, new_rows), []
    else:
        made = refit(results, model, train, new_rows, engine, watch).predictions[0]
        remarks = version_findings(results, model)
    far, unseen = _unfamiliar(task, train, new_rows)
    needed = columns_needed(plan, model)
    gaps = table.frame.isna()[needed].to_numpy().T
    flags = {
        "filled_in": {needed[place]: gaps[place] for place in np.flatnonzero(gaps.any(axis=1))},
        "outside_training_range": far,
        "unseen_levels": unseen,
        "left_out_of_study": _like_those_left_out(table, plan.study.data),
    }
    added = task.target.prediction_columns(made)
    if interval := conformal(results, model):
        added |= interval.columns(made.values)
    added |= {header: _names_by_row(marks, len(new_rows)) for header, marks in flags.items() if marks}
    return Predicted(model.name, table.frame, added, (*remarks, *_findings(flags)))


def _chosen(results: Results, model_id: str | None) -> ModelResult:
    if (chosen := results.chosen) is None:
        raise InputError(message("No model has a score, so there is none to predict with. Run a study first."))
    return results.model(model_id) if model_id else chosen


def refit(
    results: Results,
    model: ModelResult,
    train: Indices,
    new_rows: np.ndarray,
    engine: Engine,
    watch: Watch,
    wanted: Wanted | None = None,
) -> Outcome:
    task, learner = results.plan.task, results.learner(model)
    fits = (make_fit(task, learner, Rows(train), [Query(new_rows=new_rows)], chances) for chances in (True, False))
    outcome = engine.result(task, _first_that_works(replace(fit, wanted=wanted) for fit in fits), watch)
    if outcome.error:
        raise InputError(message("{model}: {problem}", model=model.label, problem=outcome.error))
    return outcome


def _first_that_works(fits: Iterable[Fit]) -> Steps[Outcome]:
    """Too few rows to calibrate probabilities on need not stop the prediction itself."""
    for fit in fits:
        (outcome,) = yield [fit]
        if not outcome.error:
            break
    return outcome


def _unfamiliar(task: Task, train: Indices, new_rows: np.ndarray) -> tuple[_Marks, _Marks]:
    """The values that are far outside the training range, and the levels that training never saw."""
    far: _Marks = {}
    unseen: _Marks = {}
    for place, source in enumerate(task.inputs):
        known, values = task.X[train, place], new_rows[:, place]
        if source.part == "category":
            marks, odd = unseen, ~np.isin(values, known) & ~np.isnan(values)
        elif limits := far_limits(source, known):
            marks, odd = far, (values < limits[0]) | (values > limits[1])
        else:
            continue
        if odd.any():
            marks[source.column] = odd
    return far, unseen


def far_limits(source: Input, known: np.ndarray) -> tuple[float, float] | None:
    """Beyond which a number or date is far outside those of the training rows."""
    low, high = float(np.fmin.reduce(known)), float(np.fmax.reduce(known))
    if source.part not in ("number", "days") or np.isnan(low):
        return None
    return low - _FAR * (high - low), high + _FAR * (high - low)


def conditions_for_new_rows(table: Table, data: Data) -> Iterator[Condition]:
    """Those that leave rows out of the study, and that can be told of a row whose outcome is still to come."""
    for condition in data.edits.leave_out:
        name = condition.column
        is_unknown_yet = condition.when == "missing" and name not in (data.features or ())
        if name in table.kinds and name != data.target and not is_unknown_yet:
            yield condition


def _like_those_left_out(table: Table, data: Data) -> _Marks:
    """Such rows are predicted all the same, and flagged."""
    marks: _Marks = {}
    for condition in conditions_for_new_rows(table, data):
        if (met := rows_meeting(table, condition)).any():
            marks[condition.column] = met | marks.get(condition.column, False)
    return marks


def _names_by_row(marks: _Marks, rows: int) -> np.ndarray:
    names = np.full(rows, "", object)
    for column, odd in marks.items():
        names[odd] = [f"{before}, {column}" if before else column for before in names[odd]]
    return names


def _findings(flags: dict[str, _Marks]) -> Iterator[Finding]:
    for code, marks in flags.items():
        if not marks:
            continue
        count, columns = int(np.any(list(marks.values()), axis=0).sum()), list(marks)
        match code:
            case "filled_in":
                text = plural_message(
                    "{count:,} row has a gap ({columns}), which was filled in as gaps were in training.",
                    "{count:,} rows have gaps ({columns}), which were filled in as gaps were in training.",
                    count,
                    columns=columns,
                )
            case "outside_training_range":
                text = plural_message(
                    "{count:,} row has a value far outside the training range ({columns}), so its prediction is a "
                    "guess.",
                    "{count:,} rows have values far outside the training range ({columns}), so their predictions are "
                    "guesses.",
                    count,
                    columns=columns,
                )
            case "unseen_levels":
                text = plural_message(
                    "{count:,} row has a level that the model never saw ({columns}), so it is predicted from the "
                    "other columns.",
                    "{count:,} rows have levels that the model never saw ({columns}), so they are predicted from the "
                    "other columns.",
                    count,
                    columns=columns,
                )
            case _:
                text = plural_message(
                    "{count:,} row is of a kind that the study left out ({columns}), so its prediction was not "
                    "validated.",
                    "{count:,} rows are of a kind that the study left out ({columns}), so their predictions were not "
                    "validated.",
                    count,
                    columns=columns,
                )
        yield Finding(code, "note" if code in ("filled_in", "unseen_levels") else "warning", text, tuple(columns))
