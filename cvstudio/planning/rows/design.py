"""Which rows the splits keep apart: as written, or as assumed until the user says what the model is for."""

import dataclasses
from itertools import islice

import numpy as np
import pandas as pd
from msgspec.structs import replace

from cvstudio.data.table import Table
from cvstudio.data.task import Task
from cvstudio.errors import InputError
from cvstudio.i18n import message
from cvstudio.planning.columns import features, leaks
from cvstudio.planning.detect import find_giveaways, nominate
from cvstudio.planning.detect.nominees import Nominee, Standing
from cvstudio.planning.detection_cache import remembered
from cvstudio.planning.notes import Notes, data_mend
from cvstudio.planning.probes.uses import try_nominee
from cvstudio.planning.rows import structure
from cvstudio.study import Data, Study

MOST_TRIED = 3


def nominees_of(table: Table, task: Task, study: Study) -> list[Nominee]:
    """With the table's row numbers. Ignored columns are searched too, since rows lean on each other all the same."""
    data = study.data
    if data.count:
        return []
    names = [name for name in table.kinds if name not in (data.weight, study.splitter and study.splitter.column)]

    def find() -> list[Nominee]:
        found = nominate(task.frame[names], task.kinds, data.target, task.y, task.target.has_classes)
        honest = (one for one in found if not (one.label and _holds_answer(task, one.label, one.is_order)))
        return [dataclasses.replace(one, rows=task.table_rows[one.rows]) for one in honest]

    return remembered(table, ("nominees", data.target, names, task.y, task.table_rows), find)


def _holds_answer(task: Task, name: str, is_time: bool) -> bool:
    """A subject may well fix its class, and an amount may rise with time. Any other proof stands."""
    blank, has_classes = task.frame[name].isna().to_numpy(), task.target.has_classes
    if has_classes != is_time and not blank.any():
        return False
    sign = find_giveaways(task.frame[[name]], task.kinds, task.y, has_classes).get(name)
    if is_time:
        return sign == "gaps" or (has_classes and bool(sign)) or structure.takes_a_class(task, blank)
    is_banded = not has_classes and bool(sign) and task.frame[name].nunique() < len(pd.unique(task.y))
    return sign == "gaps" or is_banded


def with_design(table: Table, task: Task, study: Study, nominees: list[Nominee], notes: Notes) -> Study:
    """With its group and time settled, as "" for none."""
    data = study.data
    _check_written(table, task, data, notes)
    is_forecast = bool(data.series or study.forecast.steps)
    if is_forecast and structure.kept_by_splitter(study) is None:
        data = replace(data, series=data.series or data.group or data.series, group="")
    elif assumed := _assumed(table, task, study, nominees):
        data = replace(data, **{assumed.setting: assumed.value})
        if assumed.is_calendar and data.series is None and not study.splitter:
            data = replace(data, series=plain_subject(nominees))
        _note(assumed, notes)
    if data.time is None and not data.file_order and (is_forecast or structure.kept_by_splitter(study) == "time"):
        times = [one.label for one in nominees if one.is_order and one.standing > Standing.OFFERED]
        dates = [name for name, kind in table.kinds.items() if kind == "date" and name != data.group]
        years = [one.label for one in nominees if one.is_order and (data.group or is_forecast)]
        time = next(filter(None, (*times, *dates, *years)), "")
        data = replace(data, time=time, file_order=is_forecast and not time)
    data = replace(data, group=data.group or "", time=data.time or "")
    return replace(study, data=replace(data, time_parts=structure.time_parts(table, data)))


def plain_subject(nominees: list[Nominee]) -> str | None:
    return next((one.value for one in nominees if one.setting == "group" and one.standing == Standing.PLAIN), None)


def _assumed(table: Table, task: Task, study: Study, nominees: list[Nominee]) -> Nominee | None:
    data, kept = study.data, structure.kept_by_splitter(study)
    is_grouped = any(getattr(data, setting) for setting in structure.GROUPINGS)

    def is_open(one: Nominee) -> bool:
        if is_grouped or (data.time if one.is_order else data.group) is not None or one.standing == Standing.OFFERED:
            return False
        if one.setting == "group" and one.standing == Standing.PLAIN:
            return one.value != data.time
        if one.is_calendar and study.splitter and data.group is None and plain_subject(nominees):
            return False  # a chosen way of splitting is then one for the subjects
        # A chosen way of splitting that cuts through a subject or a time is an error, but it settles any lesser doubt.
        suits = kept in (None, "policy", "time" if one.is_order else "groups") or one.setting == "time"
        return suits and not (data.time or data.file_order)

    def holds(one: Nominee) -> bool:
        if one.standing == Standing.PLAIN or (one.is_order and kept == "time"):
            return True
        trials = try_nominee(table, task, np.arange(len(task.y)), _honest_columns(table, task, study), one)
        return bool(trials and trials.kept_apart.is_worse_than(trials.at_random, one.setting != "file_order"))

    return next(filter(holds, islice(filter(is_open, nominees), MOST_TRIED)), None)


def _honest_columns(table: Table, task: Task, study: Study) -> list[str]:
    """What a probe may use: with a give-away among them, no way of splitting would change the score."""
    plain = replace(study, data=replace(study.data, group="", time=""), splitter=None)
    names = features.candidate_columns(table, task, plain, Notes())
    proved = leaks.leaks_among(table, task, np.arange(len(task.y)), study.data.target, names)
    return [name for name in names if name not in proved]


def _note(assumed: Nominee, notes: Notes) -> None:
    if assumed.setting == "group":
        text = message(
            "Rows with the same “{column}” seem to belong together, so they stay on one side of every split.",
            column=assumed.value,
        )
        undo = data_mend(message("Treat rows as unrelated"), group="")
        notes.add("subject_found", "note", text, [assumed.value], undo)
    elif assumed.setting == "time":
        text = message(
            "The rows depend on “{column}”, so models should be validated on later rows only.", column=assumed.value
        )
        notes.add("time_found", "note", text, [assumed.value], data_mend(message("Ignore the order"), time=""))


def _check_written(table: Table, task: Task, data: Data, notes: Notes) -> None:
    if data.time and table.kinds[data.time] not in ("date", "number"):
        raise InputError(
            message(
                "“{column}” holds words, so it cannot put the rows in time order. "
                "Make it a date or a number, or choose another column.",
                column=data.time,
            ),
            data_mend(message("Ignore the order"), time=""),
        )
    if data.target in (data.group, data.time):
        raise InputError(
            message("“{column}” is the target, so it cannot also be the group or the time.", column=data.target),
            data_mend(message("Choose them for me"), group=None, time=None),
        )
    for setting, name in (("group", data.group), ("time", data.time)):
        if name and _holds_answer(task, name, setting == "time"):
            text = message(
                "“{column}” seems to give the answer away, so splitting the rows by it may distort the scores.",
                column=name,
            )
            notes.add(
                "split_by_giveaway", "warning", text, [name], data_mend(message("Do not split by it"), **{setting: ""})
            )
