"""The event, what competes with it, and the horizons: as written and checked, or as recommended."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from msgspec.structs import replace

from cvstudio.data.table import Table
from cvstudio.errors import InputError
from cvstudio.estimators.survival import FollowUp, entry_of
from cvstudio.i18n import message
from cvstudio.planning.detect.columns import sample_rows
from cvstudio.planning.follow_up.coding import Coding, coding_of
from cvstudio.planning.follow_up.recognition import MOST_ROWS, MOST_STATES, is_one_sided
from cvstudio.planning.follow_up.relatives import as_competing, fatal_columns
from cvstudio.planning.follow_up.rows import Layout
from cvstudio.planning.follow_up.units import UNITS, default_horizon, default_horizons, unit_of
from cvstudio.planning.follow_up.vocabulary import is_of_cdisc
from cvstudio.planning.notes import Notes, choose_for_me, data_mend
from cvstudio.planning.target import column_named, place_of_label
from cvstudio.script_library.follow_up import has_usable_time
from cvstudio.study import Data
from cvstudio.targets import Survival
from cvstudio.targets.classes import label_text
from cvstudio.targets.survival import cell_named

_FEWEST_EVENTS = 4
_MOST_HORIZONS = 12


class Reading(NamedTuple):
    """How the table's follow-up was understood. The horizons are still open, since locked rows must not choose them."""

    target: Survival
    data: Data
    layout: Layout
    coding: Coding
    fatal: tuple[str, ...]  # columns that could compete


def reading_of(table: Table, written: Data, status: str, layout: Layout, relatives: list[str]) -> Reading:
    frame, timing = table.frame[[status, *layout.timing.columns]], layout.timing
    if layout.endpoint:
        frame = frame[table.frame[layout.endpoint[0]] == layout.endpoint[1]]
    sample = frame.iloc[sample_rows(len(frame), MOST_ROWS)]
    sample = frame if sample[status].nunique() < frame[status].nunique() else sample
    coding = coding_of(
        sample[status], timing.times(sample), _written_event(frame[status], replace(written, target=status))
    )
    competing = coding.others if written.competing is None else _written_competing(frame[status], written, coding.event)
    if written.competing is None and layout.has_intervals and layout.subject:
        # Whatever a subject's follow-up goes on after has prevented nothing.
        goes_on = frame[timing.duration] < frame[timing.duration].groupby(table.frame[layout.subject]).transform("max")
        competing = tuple(value for value in competing if not goes_on[frame[status] == value].any())
    unended = frame[status].notna() & ~frame[status].isin([coding.event, *competing])
    fatal = [as_competing(table, name, timing, relatives) for name in fatal_columns(table, relatives)]
    fatal = [one for one in fatal if table.frame[one[0]][frame.index[unended]].isin(one[1]).any()][:1]
    named = written.competing_columns
    columns = (
        fatal
        if named is None
        else [as_competing(table, _competing_column(table, name, status), timing, relatives) for name in named]
    )
    data = replace(
        written,
        target=status,
        duration=timing.duration,
        start=timing.start or ("" if written.start == "" else None),
        event_date=timing.event_date,
        positive=label_text(coding.event),
        competing=[*map(label_text, competing)] or written.competing,
        competing_columns=[name for name, _values, _time in columns] or named,
        endpoint={layout.endpoint[0]: label_text(layout.endpoint[1])} if layout.endpoint else written.endpoint,
        entry=layout.entry or written.entry,
        visit=layout.visit or ("" if written.visit == "" else None),
        group=layout.subject if written.group is None else written.group,
        time_unit=_time_unit(table, written, timing.duration),
    )
    target = replace(
        Survival.encode(table.frame, replace(data, competing_columns=None, horizon=None, horizons=None))[0],
        censored_events=tuple(label_text(value) for value in coding.others if value not in competing),
        competing_columns=tuple(columns),
        subject=layout.subject,
        has_intervals=layout.has_intervals and data.landmark is None,
    )
    _check_usable(table, target, data)
    return Reading(target, data, layout, coding, tuple(name for name, _values, _time in fatal))


def _written_event(status: pd.Series, data: Data) -> Any:
    if data.positive is None:
        return None
    values = status.dropna().drop_duplicates().sort_values().tolist()
    return values[place_of_label([label_text(value) for value in values], data)]


def _written_competing(status: pd.Series, data: Data, event: Any) -> tuple[Any, ...]:
    values = {label_text(name): cell_named(status, name) for name in data.competing or ()}
    for name, value in values.items():
        if value is None or value == event:
            text = message(
                "“{level}” cannot compete with the event. Use other values of “{target}”.",
                level=name,
                target=status.name,
            )
            raise InputError(text, choose_for_me("competing"))
    return tuple(values.values())


def _competing_column(table: Table, name: str, status: str) -> str:
    name = column_named(name, table)
    if name == status or not 2 <= table.frame[name].nunique() <= MOST_STATES:
        text = message("“{column}” cannot say whether another event came first. Use a yes/no column.", column=name)
        raise InputError(text, choose_for_me("competing_columns"))
    return name


def _time_unit(table: Table, written: Data, duration: str) -> str | None:
    if table.kinds[duration] == "date":
        if written.time_unit and unit_of(written.time_unit) != "days":
            text = message("The time between two dates is counted in days, so it can have no other unit.")
            raise InputError(text, choose_for_me("time_unit"))
        return "days"
    if written.time_unit is not None:
        return next((unit for unit in UNITS if written.time_unit.casefold() in (unit, unit[:-1])), written.time_unit)
    stated = [name for name in table.kinds if is_of_cdisc(name, "AVALU") and is_of_cdisc(duration, "AVAL")]
    return unit_of(str(next(iter(table.frame[stated[0]].dropna()), "")) if stated else duration)


def _check_usable(table: Table, target: Survival, data: Data) -> None:
    y, reasons = target.recording(data).outcomes_and_reasons(table.frame)
    usable, timed = has_usable_time(y), ~(reasons["missing_target"] | reasons.get("other_endpoint", False))
    if data.landmark is not None and not y["event"][usable].any():
        text = message("No event comes after the landmark, {landmark:g}. Use an earlier one.", landmark=data.landmark)
        raise InputError(text, data_mend(message("Use no landmark"), landmark=None))
    if (reasons["negative_time"] | reasons["never_at_risk"]).sum() > usable.sum() or not usable.any():
        text = message(
            "Most follow-up times in “{column}” are negative or missing. Check the column, and that the start comes "
            "before the end.",
            column=data.duration,
        )
        raise InputError(text)
    happened = (table.frame[data.target] == target.event).to_numpy()[timed]
    if is_one_sided(np.where(reasons["missing_time"], np.nan, 0)[timed], happened):
        text = message(
            "“{column}” is filled in mostly for rows with the event, or mostly for rows without it, so it is no "
            "follow-up time. Every row needs one: to its event, or to its last contact.",
            column=data.duration,
        )
        raise InputError(text, data_mend(message("Use no follow-up time"), task=None, duration=""))
    if (events := int(y["event"][usable].sum())) < _FEWEST_EVENTS:
        text = message(
            "There are too few events to learn from: “{target}” is “{event}” in {count} of the usable rows, and at "
            "least {fewest} are needed. Check which value is the event.",
            target=data.target,
            event=data.positive,
            count=events,
            fewest=_FEWEST_EVENTS,
        )
        raise InputError(text)


def with_horizons(target: Survival, data: Data, y: FollowUp, ends: FollowUp, notes: Notes) -> tuple[Survival, Data]:
    """From the development rows, `y`, of which `ends` are those that end a subject's follow-up or have an event."""
    if not y["event"].any():
        raise InputError(message("The training rows hold no event. Use stratified splits or fewer folds."))
    if len(data.horizons or ()) > _MOST_HORIZONS:
        text = message("A study can have {most} horizons. Remove some.", most=_MOST_HORIZONS)
        raise InputError(text, choose_for_me("horizons"))
    horizons = sorted({_checked(time, y, "horizons") for time in data.horizons or ()})
    if data.horizon is not None:
        leading = _checked(data.horizon, y, "horizon")
    else:
        notes.reasons["horizon"] = message("It is a round time that a good part of the rows were followed for.")
        usual = default_horizon(ends, data.time_unit)
        leading = max((time for time in horizons if time <= usual), default=min(horizons, default=usual))
        if data.horizons is None and not target.has_intervals:
            horizons = default_horizons(y, data.time_unit, leading)
    further = tuple(time for time in horizons if time != leading)
    target = replace(target, horizon=leading, further_horizons=further)
    return target, replace(data, horizon=leading, horizons=list(target.horizons) if further else None)


def _checked(horizon: float, y: FollowUp, key: str) -> float:
    first, last = y["time"][y["event"]].min(), y["time"].max()
    mend = choose_for_me(key)
    if not horizon <= last:
        text = message(
            "The horizon, {horizon:g}, is beyond the longest follow-up, {last:g}, so nothing is known about it. Use an "
            "earlier horizon, in the follow-up time's own units.",
            horizon=horizon,
            last=last,
        )
        raise InputError(text, mend)
    if horizon < first or horizon <= max(0, entry_of(y).min()):
        text = message(
            "No event had happened by the horizon, {horizon:g}: the first came at {first:g}. Use a later horizon, in "
            "the follow-up time's own units.",
            horizon=horizon,
            first=first,
        )
        raise InputError(text, mend)
    return float(horizon)
