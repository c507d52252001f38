"""A study's outcome columns. The rest of the planner never sees them, and sees an event as two classes."""

import dataclasses
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from cvstudio.catalog.metrics import METRICS, Metric
from cvstudio.catalog.models import MODELS
from cvstudio.data.joined import files_of
from cvstudio.data.second_file import check_classes, require_columns
from cvstudio.data.table import Table
from cvstudio.data.task import Indices, Task, frame_of_rows
from cvstudio.errors import InputError
from cvstudio.estimators.survival import FollowUp
from cvstudio.i18n import Message, message
from cvstudio.planning.detection_cache import remembered
from cvstudio.planning.follow_up import remarks
from cvstudio.planning.follow_up.cohorts import scale_of, unit_doubts
from cvstudio.planning.follow_up.hazards import unproportional_hazards
from cvstudio.planning.follow_up.questions import outcome_questions, time_question
from cvstudio.planning.follow_up.recognition import (
    MOST_STATES,
    Found,
    Timing,
    find_follow_up,
    one_sided_columns,
    sample_of,
    start_for,
    with_time_of_events,
)
from cvstudio.planning.follow_up.relatives import find_relatives
from cvstudio.planning.follow_up.rows import layout_of
from cvstudio.planning.follow_up.target import Reading, reading_of, with_horizons
from cvstudio.planning.notes import Notes, choose_for_me, data_mend
from cvstudio.planning.rows.tables import stacked
from cvstudio.planning.target import column_named
from cvstudio.questions import Question
from cvstudio.script_library.follow_up import has_usable_time, last_intervals
from cvstudio.study import Data, Study
from cvstudio.study.splitting import TestSet
from cvstudio.targets import TARGETS, Classes, Survival, Target
from cvstudio.targets.classes import label_text

_SETTINGS = ("horizon", "horizons", "competing", "competing_columns", "entry", "visit", "landmark", "endpoint")


@dataclass(frozen=True)
class Outcomes:
    table: Table
    test_table: Table | None
    data: Data  # with the target, the task and the follow-up settled
    hidden: tuple[str, ...] = ()
    roles: dict[str, Message] = field(default_factory=dict)  # of those that say what the outcome is
    reading: Reading | None = None
    test_set: TestSet = field(default_factory=TestSet)

    @cached_property
    def _by_file(self) -> list[tuple[FollowUp, dict[str, np.ndarray]]]:
        """File by file, since each numbers its own subjects and may have its own unit."""
        assert self.reading
        recording = self.reading.target.recording(self.data)
        scales = [1.0, *(scale_of(file, self.data.time_unit) for file in self.test_set.external)]
        return [
            dataclasses.replace(recording, scale=scale).outcomes_and_reasons(table.frame)
            for table, scale in zip([self.table, *files_of(self.test_table)], scales, strict=False)
        ]

    @cached_property
    def _y(self) -> FollowUp:
        return np.concatenate([y for y, _reasons in self._by_file])

    def without_them(self, study: Study) -> tuple[Study, Table, Table | None]:
        """The study and its tables as the rest of the planner sees them."""
        data = self.data
        if not self.hidden and not self.reading:
            return replace(study, data=data), self.table, self.test_table
        roles = {data.group, data.time, *(data.time_parts or ()), study.splitter and study.splitter.column}
        dropped = [name for name in self.hidden if name not in roles]

        def shown(names: list[str]) -> list[str]:
            return [name for name in names if name not in self.hidden]

        data = replace(
            data,
            features=data.features and shown([name for name in data.features if name != data.target]),
            keep=shown(data.keep),
            ignore=shown(data.ignore) + [name for name in self.hidden if name in roles],
        )
        if self.reading:
            # Those who entered late have had less time for an event, which is censoring and no trend.
            data = replace(data, task=Classes.kind, positive="1", time=data.time or "")
        key = ("follow-up", data.target, dropped, self.reading and self.reading.target.recording(self.data))
        table = remembered(self.table, key, lambda: self._narrowed(self.table, dropped, 0))
        test_table = self.test_table and self._narrowed(self.test_table, dropped, len(self.table.frame))
        return replace(study, data=data), table, test_table

    def _narrowed(self, table: Table, dropped: list[str], first: int) -> Table:
        frame = table.frame.drop(columns=dropped, errors="ignore")
        kinds = {name: kind for name, kind in table.kinds.items() if name in frame}
        if self.reading:
            y = self._y[first : first + len(frame)]
            codes = np.where(has_usable_time(y), y["event"], -1)
            frame[self.data.target], kinds[self.data.target] = pd.Categorical.from_codes(codes, ["0", "1"]), "category"
        return dataclasses.replace(table, frame=frame, kinds=kinds)

    def restored(self, study: Study, task: Task, development: Indices, notes: Notes) -> tuple[Study, Task]:
        """With the true target, and every column of the table again."""
        if not self.hidden and not self.reading:
            return study, task
        frame = stacked(self.table, self.test_table) if self.test_table else self.table.frame
        task = dataclasses.replace(task, frame=frame_of_rows(frame, task.table_rows), kinds=self.table.kinds)
        remarks.note_left_out(self.hidden, self.roles, self.data, notes)
        if self.reading is None:
            return study, task
        counts = Counter[str]()
        for _y, reasons in self._by_file:
            counts.update({reason: int(rows.sum()) for reason, rows in reasons.items()})
        remarks.note_set_aside(counts, len(frame), self.reading, notes)
        y, target = self._y[task.table_rows], self.reading.target
        seen = ends = y[development]
        if target.has_intervals:
            ends = seen[
                seen["event"] | last_intervals(seen, target.recording(self.data).subjects(task.frame)[development])
            ]
        data = replace(study.data, task=Survival.kind, positive=self.data.positive)
        target, data = with_horizons(target, data, seen, ends, notes)
        task = dataclasses.replace(task, target=target, y=y)
        remarks.check_study(task, development, study)
        remarks.note_risk_sets(target, seen, notes)
        self._note_other_units(notes)
        columns = [one.column for one in task.inputs if one.column not in notes.left_out]  # not an existing score
        asked = ("hazards", columns, task.inputs, seen, task.table_rows[development])
        notes.findings += remembered(self.table, asked, lambda: unproportional_hazards(task, development, columns))
        notes.reasons.pop("positive", None)
        return replace(study, data=data), task

    def _note_other_units(self, notes: Notes) -> None:
        if self.table.kinds[str(self.data.duration)] == "date":
            return
        own, *theirs = (y[has_usable_time(y)] for y, _reasons in self._by_file)
        for finding, question in unit_doubts(self.test_set, self.data.time_unit, own, theirs) if theirs else ():
            notes.findings.append(finding)
            notes.questions.insert(0, question)

    def questions(self, written: Data, task: Task, rows: Indices, columns: list[str], metric: Metric) -> list[Question]:
        """Each is put, and its answer stated, whenever the table itself leaves it in doubt."""
        asked = list(outcome_questions(self.reading, written)) if self.reading else []
        found = _recognised(self.table, written.target)
        if not found or found.is_certain or written.duration not in (None, "", found.timing.duration):
            return asked
        is_insisted = found.timing.duration in (*written.keep, *(written.features or ()), *written.ignore)
        if _asked(written).is_amount or (written.duration is None and is_insisted):
            return asked
        target, y = task.target.for_probes(task.y)
        is_yes = bool(written.duration or (written.duration is None and (found.is_named or self.reading)))
        return [
            time_question(
                found, dataclasses.replace(task, target=target, y=y), rows, columns, metric, is_yes, bool(self.reading)
            ),
            *asked,
        ]

    def probe_metric(self, ranking: Metric) -> Metric:
        """Quick scores take an event as two classes."""
        return METRICS[Classes.ranking_metric] if self.reading else ranking


def outcomes_of(study: Study, table: Table, test_table: Table | None, notes: Notes) -> Outcomes:
    data, found = study.data, _found(study.data, table)
    unset: dict[str, Any] = dict.fromkeys(_SETTINGS)
    plain, insisted = replace(data, **unset), {*data.keep, *(data.features or ())}
    if found is None:
        return Outcomes(table, test_table, plain)
    status, timing = found.status, found.timing
    used = [name for name in timing.columns if name in insisted]
    roles = dict.fromkeys((name for name in timing.columns if name not in used), _gives_the_time())
    if not found.is_certain:
        is_left_out = found.is_named and not used and not _asked(data).is_amount
        return Outcomes(table, test_table, plain, *((tuple(roles), roles) if is_left_out else ((), {})))
    relatives = _relatives(table, status, timing)
    if _asked(data).is_amount:
        others = [name for name in (status, *timing.columns, *relatives) if name not in {data.target, *insisted}]
        return Outcomes(table, test_table, plain, tuple(others))
    if _asked(data).is_censored or (data.task is None and _suits_survival(study)):
        return _follow_up(study, table, test_table, found, notes)
    remarks.note_plain_classes(status, timing, used, notes)
    hidden = (*roles, *(name for name in relatives if name not in insisted))
    settled: dict[str, Any] = {"target": status, **timing._asdict()}
    return Outcomes(table, test_table, replace(plain, **settled), hidden, roles)


def _follow_up(study: Study, table: Table, test_table: Table | None, found: Found, notes: Notes) -> Outcomes:
    written, status, relatives = study.data, found.status, _relatives(table, found.status, found.timing)
    asked = (written.group, written.start, written.entry, written.visit, written.landmark, written.endpoint)
    layout = remembered(
        table,
        ("layout", status, found.timing, asked),
        lambda: layout_of(table, written, status, found.timing, relatives),
    )
    if layout.entry and not layout.timing.start:
        relatives = [
            *dict.fromkeys([*relatives, *_relatives(table, status, layout.timing._replace(start=layout.entry))])
        ]
    reading = reading_of(table, written, status, layout, relatives)
    data, roles = reading.data, dict.fromkeys(layout.columns, _gives_the_time())
    roles |= dict.fromkeys(data.competing_columns or (), message("It says whether a competing event came first."))
    roles |= dict.fromkeys(data.endpoint or (), message("It says which endpoint a row is about."))
    for external in files_of(test_table):
        require_columns(
            external, [status, *roles, *filter(None, [(data.visit or data.entry) and layout.subject])], None
        )
        for name in (status, *(data.competing_columns or ())):
            check_classes(table, external, name)
    remarks.note_follow_up(reading, written, notes)
    insisted = {*written.keep, *(written.features or ()), layout.subject}
    hidden = tuple(dict.fromkeys([*roles, *(name for name in relatives if name not in insisted)]))
    return Outcomes(table, test_table, data, hidden, roles, reading, study.test_set or TestSet())


def _gives_the_time() -> Message:
    return message("It gives the follow-up time.")


def _asked(data: Data) -> type[Target]:
    """The kind of target that is written, or else one that can do nothing in particular."""
    return TARGETS[data.task] if data.task else Target


def _relatives(table: Table, status: str, timing: Timing) -> list[str]:
    return remembered(table, ("relatives", status, timing), lambda: find_relatives(table, status, timing))


def _suits_survival(study: Study) -> bool:
    """A study that names models, metrics or a cut-off for classes is one of classes."""
    entries = [MODELS.get(model.kind) for model in study.models or ()], map(METRICS.get, study.metrics or ())
    is_served = all(any(TARGETS[kind].is_censored for kind in one.tasks) for part in entries for one in part if one)
    return is_served and study.decision.threshold is None


def _recognised(table: Table, target: str) -> Found | None:
    return remembered(table, ("follow-up", target), lambda: find_follow_up(table, target))


def _found(data: Data, table: Table) -> Found | None:
    if data.duration is None or data.duration == data.target:
        found = _recognised(table, data.target)
        if found and (_asked(data).is_censored or data.duration):
            found = found._replace(is_certain=True)
        if found and data.start is not None:
            named = replace(data, target=found.status, duration=found.timing.duration)
            found = found._replace(timing=_written_timing(replace(named, event_date=found.timing.event_date), table))
    else:
        found = Found(data.target, _written_timing(data, table), True) if data.duration else None
    if _asked(data).is_censored and found is None:
        raise InputError(
            message(
                "Follow-up needs the column that says how long each row was followed. Choose it as the follow-up time."
            ),
            data_mend(message("Choose the task for me"), task=None),
        )
    if (
        found
        and not _asked(data).is_amount
        and not 1 < (count := table.frame[found.status].nunique()) <= 2 * MOST_STATES
    ):
        raise InputError(
            message(
                "“{column}” is “{value}” in every row, so there are no events, or no rows without one, to tell apart. "
                "Choose the column that says whether the event happened.",
                column=found.status,
                value=label_text(next(iter(table.frame[found.status].dropna()), "")),
            )
            if count < 2
            else message(
                "“{column}” has {count:,} different values, so it cannot say whether the event happened. Choose that "
                "column as the target.",
                column=found.status,
                count=count,
            ),
            data_mend(message("Use no follow-up time"), task=None, duration=""),
        )
    return found


def _written_timing(data: Data, table: Table) -> Timing:
    duration, start, event_date = (
        name and column_named(name, table) for name in (data.duration, data.start, data.event_date)
    )
    assert duration
    kind = table.kinds[duration]
    sample = sample_of(table)
    timing = Timing(
        duration, start_for(table, sample, duration) if start is None else start or None, event_date or None
    )
    undo = choose_for_me("duration", "start", "event_date")
    if kind not in ("number", "date"):
        text = message(
            "“{column}” holds words, so it cannot be a follow-up time. Make it a number or a date.", column=duration
        )
        raise InputError(text, undo)
    if len({data.target, *timing.columns}) <= len(timing.columns):
        raise InputError(
            message("The event, the start and the end of follow-up each need a column of their own."), undo
        )
    if (kind == "date" and not timing.start and not data.entry) or any(
        table.kinds[name] != kind for name in timing.columns
    ):
        text = message(
            "Follow-up needs a start and an end that are both dates or both numbers. "
            "Choose where “{column}” is counted from.",
            column=duration,
        )
        raise InputError(text, undo)
    has_status = 1 < sample[data.target].nunique() <= 2 * MOST_STATES
    return (
        with_time_of_events(table, sample, data.target, timing, one_sided_columns(sample, data.target))
        if event_date is None and has_status
        else timing
    )
