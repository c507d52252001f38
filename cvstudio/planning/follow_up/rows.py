"""Which rows are used, and on what clock: as written, or as the table shows it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cvstudio.data.table import Table
from cvstudio.errors import InputError
from cvstudio.i18n import message
from cvstudio.planning.follow_up import repeats, vocabulary
from cvstudio.planning.follow_up.coding import coding_of
from cvstudio.planning.follow_up.recognition import Timing
from cvstudio.planning.notes import choose_for_me, data_mend
from cvstudio.planning.target import column_named
from cvstudio.script_library.follow_up import on_one_scale
from cvstudio.study import Data
from cvstudio.targets.classes import label_text
from cvstudio.targets.survival import cell_named


class Layout(NamedTuple):
    timing: Timing
    subject: str | None = None
    endpoint: tuple[str, Any] | None = None
    entry: str | None = None
    visit: str | None = None
    has_intervals: bool = False
    # What was seen, whatever the study says of it.
    endpoints: tuple[str, tuple[Any, ...]] | None = (
        None  # their column, and its values from the longest to the shortest
    )
    doubtful_entry: str | None = None  # it may be a late entry, or what the time is counted from
    restarts: bool = False  # intervals that follow one another each begin at 0

    @property
    def columns(self) -> list[str]:
        own = self.entry, None if self.visit == self.subject else self.visit
        return [*self.timing.columns, *filter(None, own)]


def layout_of(table: Table, data: Data, status: str, timing: Timing, relatives: list[str]) -> Layout:
    """`data` is as written."""
    frame, outcomes = table.frame, {status, *timing.columns, *relatives}
    subjects = repeats.possible_subjects(frame, outcomes, data.group)
    layout = _with_endpoint(Layout(timing), table, data, subjects, outcomes)
    if layout.endpoint:
        frame = frame[frame[layout.endpoint[0]] == layout.endpoint[1]]
        subjects = repeats.possible_subjects(frame, outcomes, data.group)
        if frame[status].nunique() < 2:
            text = message("The rows of this endpoint all have one value of “{column}”. Choose another.", column=status)
            raise InputError(text, choose_for_me("endpoint"))
    layout = _with_entry(layout, table, frame, data, subjects, status)
    if not layout.entry and data.visit != "":
        layout = _with_visits(layout, table, frame, data, subjects, status, outcomes)
    _check_landmark(layout, data)
    return layout


def _with_endpoint(
    layout: Layout, table: Table, data: Data, subjects: list[repeats.Rows], outcomes: set[str]
) -> Layout:
    frame, time = table.frame, layout.timing.times(table.frame)
    column, subject = next(repeats.stacked_endpoints(frame, subjects, time, outcomes), (None, None))
    if column:
        lengths = pd.Series(time).groupby(frame[column].to_numpy()).mean().sort_values(ascending=False, kind="stable")
        layout = layout._replace(subject=subject, endpoints=(column, tuple(lengths.index.tolist())))
    if data.endpoint is None:
        return layout._replace(endpoint=layout.endpoints and (layout.endpoints[0], layout.endpoints[1][0]))
    undo = choose_for_me("endpoint")
    if len(data.endpoint) > 1:
        raise InputError(message("The endpoint is one value of one column. Name only one."), undo)
    for name, level in data.endpoint.items():
        if (value := cell_named(frame[name := column_named(name, table)], level)) is None:
            raise InputError(message("“{column}” has no value “{level}”.", column=name, level=label_text(level)), undo)
        layout = layout._replace(endpoint=(name, value))
    return layout


def _with_entry(
    layout: Layout, table: Table, frame: pd.DataFrame, data: Data, subjects: list[repeats.Rows], status: str
) -> Layout:
    timing = layout.timing
    if data.entry:
        entries = [_clock_column(table, data.entry, timing, "entry")]
    else:
        entries = repeats.possible_entries(frame, timing.duration, {status, timing.duration, timing.event_date or ""})
    end = on_one_scale(frame[timing.duration])
    for entry in entries:
        begins = on_one_scale(frame[entry])
        subject = repeats.chained_intervals(subjects, begins, end)
        follows_on = (begins[1:] == end[:-1]) & (begins[1:] > np.nanmin(begins))
        if not subject and not (
            follows_on.mean() > 0.1 and follows_on.sum() > 0.8 * np.sum(begins > np.nanmin(begins))
        ):
            continue
        if data.entry == "" or (data.start == entry and not data.entry):
            return layout._replace(subject=subject, restarts=timing.start == entry)
        return _entering(layout, entry)._replace(subject=subject, has_intervals=True)
    if data.entry:
        layout = _entering(layout, entries[0])
    named = next((name for name in entries if table.kinds[name] == "number" and vocabulary.is_entry(name)), None)
    if named and data.entry is None and data.start is None and (not timing.start or frame[named].min() == 0):
        layout = _entering(layout, named)
    return layout._replace(doubtful_entry=named)


def _entering(layout: Layout, entry: str) -> Layout:
    timing = layout.timing
    return layout._replace(entry=entry, timing=timing._replace(start=None) if timing.start == entry else timing)


def _with_visits(
    layout: Layout,
    table: Table,
    frame: pd.DataFrame,
    data: Data,
    subjects: list[repeats.Rows],
    status: str,
    outcomes: set[str],
) -> Layout:
    time = layout.timing.times(frame)
    event = (frame[status] == coding_of(frame[status].iloc[:5000], time[:5000]).event).to_numpy()
    rows = repeats.repeated_outcome(subjects, frame[status], event, time)
    if data.visit is None:
        return (
            layout._replace(subject=rows.subject, visit=repeats.visit_column(frame, rows, outcomes)) if rows else layout
        )
    if not (subject := rows.subject if rows else data.group):
        text = message("Visits need the column that says whose they are. Choose it as the group.")
        raise InputError(text, choose_for_me("visit"))
    visit = column_named(data.visit, table)
    return layout._replace(
        subject=subject, visit=visit if visit == subject else _clock_column(table, visit, None, "visit")
    )


def _clock_column(table: Table, name: str, like: Timing | None, key: str) -> str:
    name = column_named(name, table)
    if table.kinds[name] not in ([table.kinds[like.duration]] if like else ["number", "date"]) or (
        like and name == like.duration
    ):
        text = message(
            "“{column}” cannot say when a row begins. Use a column on the same clock as the follow-up time.",
            column=name,
        )
        raise InputError(text, choose_for_me(key))
    return name


def _check_landmark(layout: Layout, data: Data) -> None:
    if data.landmark is None:
        return
    undo = data_mend(message("Use no landmark"), landmark=None)
    if not 0 <= data.landmark < np.inf:
        raise InputError(message("The landmark must be a time of 0 or more."), undo)
    if (layout.has_intervals and not layout.subject) or (layout.visit and layout.visit == layout.subject):
        text = message("A landmark needs columns that say whose each row is, and when it was recorded.")
        raise InputError(text, undo)
