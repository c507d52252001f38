"""The target: its task, its classes, and the rows that have one."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd
from msgspec import structs

from cvstudio.data.table import Table
from cvstudio.data.task import Task, frame_of_rows
from cvstudio.errors import InputError, Mend
from cvstudio.i18n import message, plural_message
from cvstudio.planning.detect import guess_positive, guess_task
from cvstudio.planning.notes import Notes, choose_for_me, data_mend
from cvstudio.planning.order import target_order
from cvstudio.study import Data, Study, TaskKind
from cvstudio.targets import TARGETS, Classes, Ordered
from cvstudio.targets.classes import label_text

MAX_CLASSES = 200


def column_named(name: str, table: Table) -> str:
    """The table's own spelling of a column's name."""
    if name in table.kinds:
        return name
    alike = [column for column in table.kinds if column.strip().casefold() == name.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    raise InputError(
        message(
            "“{file}” has no column “{column}”. Choose one of its columns, such as {columns}.",
            file=table.name,
            column=name,
            columns=get_close_matches(name, table.kinds, n=3) or list(table.kinds)[:8],
        )
    )


def task_kind(table: Table, data: Data, fewest_rows: int, notes: Notes) -> TaskKind:
    """Check that the target can be predicted, and say how."""
    values, kind = table.frame[data.target].dropna(), table.kinds[data.target]
    if data.count:
        values = values.repeat(table.frame[data.count][values.index].fillna(0).astype(int))
    if len(values) < fewest_rows:
        raise InputError(
            plural_message(
                "Only {count} row has a value for “{target}”, which is too few rows. At least {fewest} are needed.",
                "Only {count} rows have a value for “{target}”, which is too few rows. At least {fewest} are needed.",
                len(values),
                target=data.target,
                fewest=fewest_rows,
            )
        )
    distinct = values.nunique()
    if distinct < 2:
        raise InputError(
            message(
                "“{target}” is constant: its only value is “{value}”, so there is nothing to predict. "
                "Choose another column.",
                target=data.target,
                value=label_text(values.iloc[0]),
            ),
            _blank_means_no(table, data),
        )
    if kind == "date":
        raise InputError(
            message(
                "“{target}” holds dates, which cannot be predicted. Choose a number or a category.", target=data.target
            )
        )
    target = TARGETS[data.task or (Classes.kind if data.orders.get(data.target) else guess_task(values))]
    if target.is_amount and kind != "number":
        raise InputError(
            message(
                "“{target}” holds words, so it cannot be predicted as a number. Predict classes instead.",
                target=data.target,
            ),
            data_mend(message("Predict classes"), task=Classes.kind),
        )
    if target.has_classes and (distinct > MAX_CLASSES or distinct > max(0.6 * len(values), 4)):
        raise InputError(
            message(
                "“{target}” has {distinct:,} different values in {rows:,} rows, too many to learn as classes. "
                "Choose another column, merge its classes, or predict it as a number.",
                target=data.target,
                distinct=distinct,
                rows=len(values),
            )
        )
    if target.has_classes:
        target = Ordered if target_order(values, data, notes) else Classes
    if data.task is None:
        notes.reasons["task"] = (
            message("“{target}” is a measured number, so the task is regression.", target=data.target)
            if target.is_amount
            else message(
                "“{target}” has {count} classes, so the task is classification.", target=data.target, count=distinct
            )
        )
    return target.kind


def _blank_means_no(table: Table, data: Data) -> Mend | None:
    """For a tick box."""
    values, no = table.frame[data.target], 0 if table.kinds[data.target] == "number" else "no"
    if not values.hasnans or (values == no).any():
        return None
    return data_mend(message("A blank means “no”"), edits={"blanks": {data.target: no}})


def with_target(frame: pd.DataFrame, table: Table, data: Data, kind: TaskKind, rows: np.ndarray) -> Task:
    """A task on the given rows of `frame`, so far without inputs."""
    used = frame_of_rows(frame, rows)
    if TARGETS[kind].is_ordered:
        data = structs.replace(
            data, orders={data.target: target_order(table.frame[data.target].dropna(), data, Notes())}
        )
    target, y = TARGETS[kind].encode(used, data)
    return Task(target, used, table.kinds, rows, y)


def with_positive_class(task: Task, data: Data, notes: Notes) -> Task:
    if task.target.class_count == 2:
        return replace(task, target=Classes(task.classes, _positive_class(task, data, notes), data.prevalence))
    if data.prevalence is not None:
        text = message("A true prevalence needs a target with exactly two classes.")
        raise InputError(text, data_mend(message("Use no true prevalence"), prevalence=None))
    return task


def _positive_class(task: Task, data: Data, notes: Notes) -> int:
    if data.positive is None:
        positive = guess_positive(task.classes, np.bincount(task.y).tolist())
        notes.reasons["positive"] = message(
            "“{positive}” counts as positive: the class that means yes is taken, or else the rarer one.",
            positive=positive,
        )
        return task.classes.index(positive)
    return place_of_label(task.classes, data)


def place_of_label(classes: Sequence[str], data: Data) -> int:
    """Of the one that is written as positive."""
    written = label_text(data.positive)
    for spelling in (str, lambda label: label.strip().casefold()):
        if spelling(written) in (labels := [spelling(label) for label in classes]):
            return labels.index(spelling(written))
    raise InputError(
        message(
            "“{positive}” is not a class of “{target}”. Its classes are {classes}.",
            positive=written,
            target=data.target,
            classes=list(classes),
        ),
        choose_for_me("positive"),
    )


def with_cut_off(task: Task, study: Study) -> Task:
    cut_off = study.decision.cut_off
    if cut_off is not None and task.positive is None:
        raise InputError(
            message("A cut-off separates two classes, and this target does not have exactly two."),
            Mend(message("Use no cut-off"), {"decision": None}),
        )
    return replace(task, cut_off=float(cut_off) if isinstance(cut_off, int) else cut_off)
