"""How rows belong together: subjects, copies and time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from cvstudio.catalog.splitters import SPLITTERS
from cvstudio.data.table import Table
from cvstudio.data.task import Indices, Policy, Task, frame_of_rows
from cvstudio.errors import InputError, Mend
from cvstudio.i18n import Message, message, plural_message, quoted
from cvstudio.planning.detect import copy_codes, find_copies
from cvstudio.planning.detect.columns import Mask
from cvstudio.planning.detect.synthetic import find_synthetic
from cvstudio.planning.detect.time_parts import find_time_parts
from cvstudio.planning.detection_cache import remembered
from cvstudio.planning.notes import Notes, data_mend
from cvstudio.script_library.belonging import linked_codes, region_codes, related_codes, subject_codes, time_codes
from cvstudio.study import Data, Study
from cvstudio.study.data import Related

# With more blanks than this, a blank means "belongs to no group" rather than "was not recorded".
_MOST_BLANK_SUBJECTS = 0.2
GROUPINGS, ORDERINGS = ("group", "related", "together", "place"), ("time", "file_order")  # settings of `Data`


def kept_by_splitter(study: Study) -> str | None:
    entry = SPLITTERS.get(study.splitter.kind or "") if study.splitter else None
    return entry.keeps if entry else None


def real_rows(table: Table, task: Task, data: Data, notes: Notes) -> Indices:
    """The task's rows, less those that were made up between others: they carry their parents' answers across splits."""
    rows = np.arange(len(task.y))
    if not task.target.has_classes or data.keep_synthetic_rows:
        return rows
    frame = task.frame.drop(columns=data.target)
    made = remembered(table, ("synthetic", data.target, task.y), lambda: find_synthetic(frame, task.kinds, task.y))
    if len(made):
        text = message(
            "{rows:,} rows lie exactly between two others of their class, as rows made by SMOTE do. "
            "They were set aside, because they would make the scores too good.",
            rows=len(made),
        )
        notes.add(
            "synthetic_rows",
            "warning",
            text,
            mend=data_mend(plural_message("Use it anyway", "Use them anyway", len(made)), keep_synthetic_rows=True),
        )
    return np.delete(rows, made)


def time_parts(table: Table, data: Data) -> list[str] | None:
    if not data.time or data.time_parts is not None:
        return data.time_parts if data.time else None
    time, frame = data.time, table.frame.drop(columns=data.target)
    return remembered(table, ("parts", time, data.target), lambda: find_time_parts(frame, table.kinds, time)) or None


def policy_of(study: Study, has_groups: bool) -> Policy:
    data, kept = study.data, kept_by_splitter(study)
    if kept == "time" or ((data.time or data.file_order) and not data.group and kept != "groups"):
        return "time"
    return "groups" if has_groups else "rows"


def takes_a_class(task: Task, lost: Mask) -> bool:
    """Whether most of some class would go with these rows."""
    return bool((2 * task.stratum_counts(np.flatnonzero(lost)) > task.stratum_counts(np.arange(len(lost)))).any())


def placeable_rows(task: Task, study: Study, notes: Notes) -> Indices:
    """The task's rows that can be put on one side of a split: a blank subject or time could belong to either."""
    data, placeable = study.data, np.ones(len(task.y), bool)
    if data.group and (blank := task.frame[data.group].isna().to_numpy()).any():
        count = int(blank.sum())
        if blank.mean() <= _MOST_BLANK_SUBJECTS and not takes_a_class(task, blank):
            placeable &= ~blank
            text = plural_message(
                "{count:,} row has no “{column}” and was set aside, because it could belong to any group.",
                "{count:,} rows have no “{column}” and were set aside, because they could belong to any group.",
                count,
                column=data.group,
            )
        else:
            text = message(
                "{rows:,} rows have no “{column}”, and each was treated as a group of its own. "
                "If they belong to other groups, the scores are too good: fill them in.",
                rows=count,
                column=data.group,
            )
        notes.add("blank_subjects", "warning", text, [data.group])
    if (
        data.time
        and policy_of(study, bool(data.group)) == "time"
        and (blank := task.frame[data.time].isna().to_numpy()).any()
    ):
        placeable &= ~blank
        text = plural_message(
            "{count:,} row has no “{column}” and was set aside, because it cannot be put in time order.",
            "{count:,} rows have no “{column}” and were set aside, because they cannot be put in time order.",
            int(blank.sum()),
            column=data.time,
        )
        notes.add("blank_times", "warning", text, [data.time])
    return np.flatnonzero(placeable)


def copies_to_keep(table: Table, task: Task, study: Study, columns: list[str], notes: Notes) -> Indices | None:
    data = study.data
    if data.keep_copies_together is not None:
        return copy_codes(task.frame[columns]) if data.keep_copies_together else None
    if policy_of(study, False) == "time":
        return None
    own = task.table_rows < len(table.frame)  # a test file has no say, though its rows may be copies too
    if not remembered(
        table,
        ("copies", columns, task.y[own], task.table_rows[own]),
        lambda: (
            find_copies(frame_of_rows(task.frame[columns], np.flatnonzero(own)), task.kinds, task.y[own]) is not None
        ),
    ):
        return None
    copies, groups = copy_codes(task.frame[columns]), _groups(table, task, data)
    if groups is not None and _within(copies[own], groups[own]):
        return None
    notes.add(
        "copied_rows",
        "warning",
        message(
            "{rows:,} rows are copies of others, far more than chance explains, "
            "so copies should stay on one side of every split.",
            rows=len(copies) - len(pd.unique(copies)),
        ),
        mend=data_mend(message("Treat them as different cases"), keep_copies_together=False),
    )
    return copies


def _of_own_rows(task: Task, own_rows: int, codes_of: Callable[[pd.DataFrame], Indices]) -> Indices:
    """A test file has no say in these groups, and its rows are one of their own."""
    codes = codes_of(frame_of_rows(task.frame, np.flatnonzero(task.table_rows < own_rows)))
    return np.append(codes, np.full(len(task.y) - len(codes), codes.max() + 1))


def _related(table: Table, task: Task, related: Related) -> Indices:
    is_of_numbers = all(table.kinds[name] == "number" for name in related.columns)
    if related.by != "stacked" and not (related.columns and (is_of_numbers or related.by == "id_start")):
        text = message(
            "The setting “related” needs its columns, and for a counter or near-copies they must be numbers."
        )
        raise InputError(text, data_mend(message("Remove it"), related=None))
    own_rows = (
        task.table_rows.max() + 1 if related.by == "id_start" else len(table.frame)
    )  # an ID means the same anywhere
    work_out = partial(_of_own_rows, task, own_rows, partial(related_codes, **related.written()))
    return (
        work_out()
        if own_rows > len(table.frame)
        else remembered(table, ("related", related, task.table_rows), work_out)
    )


def _groups(table: Table, task: Task, data: Data, copies: Indices | None = None) -> Indices | None:
    groupings = [
        subject_codes(task.frame[data.group]) if data.group else None,
        copy_codes(task.frame[data.together]) if data.together else None,
        _of_own_rows(task, len(table.frame), lambda frame: region_codes(frame[data.place])) if data.place else None,
        _related(table, task, data.related) if data.related else None,
        copies,
    ]
    used = [grouping for grouping in groupings if grouping is not None]
    return pd.factorize(reduce(linked_codes, used), sort=True)[0] if used else None


def with_structure(table: Table, task: Task, study: Study, copies: Indices | None, notes: Notes) -> Task:
    data = study.data
    groups = _groups(table, task, data, copies)
    policy = policy_of(study, groups is not None)
    times = time_codes(task.frame, [data.time, *(data.time_parts or ())]) if data.time else None
    if times is None and (policy == "time" or data.file_order):
        times = np.arange(len(task.y))
        notes.add("file_order", "note", message("No time column is chosen, so the file's order is taken as time."))
    elif policy == "time" and data.time_parts:
        text = message(
            "Within each “{time}”, rows are put in order by {parts}.", time=data.time, parts=quoted(data.time_parts)
        )
        notes.add(
            "time_parts",
            "note",
            text,
            data.time_parts,
            data_mend(message("Order by “{time}” alone", time=data.time), time_parts=[]),
        )
    _note_unnamed_groups(data, notes)
    _note_question(data, policy, notes)
    return replace(task, groups=groups, times=times, policy=policy)


def in_time_order(task: Task, rows: Indices) -> Indices:
    """Where the splits train on rows in order of time, the final fit must too."""
    if task.policy != "time" or task.times is None:
        return rows
    return rows[np.argsort(task.times[rows], kind="stable")]


def _note_unnamed_groups(data: Data, notes: Notes) -> None:
    if data.together:
        text = message(
            "Rows that are equal in {columns} are replicates, and stay together.", columns=quoted(data.together)
        )
        notes.add("together", "note", text, data.together)
    if data.place:
        text = message("Rows that are close in {columns} form a region, and stay together.", columns=quoted(data.place))
        notes.add("place", "note", text, data.place)
    if data.related:
        undo = data_mend(message("Treat rows as unrelated"), group="", related=None)
        notes.add("related", "note", related_sentence(data.related), data.related.columns, undo)


def related_sentence(related: Related) -> Message:
    """Findings and the methods say it alike."""
    if related.by == "id_start":
        return message(
            "Rows whose “{column}” starts alike were taken as one group, and kept on one side of every split.",
            column=related.columns[0],
        )
    if related.by == "restart":
        return message(
            "A new group was taken to begin wherever “{column}” starts again, and was kept on one side of every split.",
            column=related.columns[0],
        )
    if related.by == "stacked":
        return message(
            "The table repeats itself every {rows:,} rows, so the versions of each row were kept on one side of every "
            "split.",
            rows=related.rows,
        )
    return message(
        "Rows that differ in {columns} by at most {within:g} standard deviations on average were taken as copies, and "
        "kept on one side of every split.",
        columns=quoted(related.columns),
        within=related.within,
    )


def _note_question(data: Data, policy: Policy, notes: Notes) -> None:
    if not (data.group and data.time):
        return
    values = {"group": data.group, "time": data.time}
    if policy == "time":
        text = message("The scores are for later rows (“{time}”) of groups (“{group}”) already seen.", **values)
        mend = Mend(message("Predict new groups"), {"splitter": None})
    else:
        text = message(
            "The scores are for new groups (“{group}”), not for the future (“{time}”) of known ones.", **values
        )
        mend = Mend(message("Predict their future"), {"splitter": None, "data": {"series": data.group, "group": ""}})
    notes.add("subjects_and_time", "note", text, values.values(), mend)


def _within(small: Indices, large: Indices) -> bool:
    return len(pd.unique(linked_codes(large, small))) == len(pd.unique(large))
