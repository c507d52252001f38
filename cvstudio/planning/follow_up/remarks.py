"""What the planner says about follow-up."""

from collections.abc import Mapping, Sequence

from cvstudio.data.task import Indices, Task
from cvstudio.errors import InputError, Mend
from cvstudio.estimators.survival import FollowUp, RiskTable, enters_late
from cvstudio.i18n import Message, message, plural_message, quoted
from cvstudio.planning.columns.features import use_anyway
from cvstudio.planning.follow_up.recognition import Timing
from cvstudio.planning.follow_up.target import Reading
from cvstudio.planning.notes import RECOMMENDED_METRICS, Notes, choose_for_me, data_mend, untargeted_text
from cvstudio.study import Data, Study
from cvstudio.targets import Classes, Numbers, Survival
from cvstudio.targets.classes import label_text
from cvstudio.targets.survival import as_follow_up

_FEWEST_AT_RISK = 10


def note_follow_up(reading: Reading, written: Data, notes: Notes) -> None:
    target, data, coding = reading.target, reading.data, reading.coding
    values = {"target": data.target, "event": data.positive, "time_column": data.duration}
    notes.reasons["task"] = notes.reasons["duration"] = text = message(
        "“{time_column}” says how long each row was followed, so the time until “{target}” is “{event}” is predicted. "
        "Rows that left without it are censored: it may have come later.",
        **values,
    )
    undo = data_mend(message("Predict plain classes"), task=Classes.kind)
    if written.target != data.target:
        undo = data_mend(message("Predict “{column}” as a plain number", column=written.target), task=Numbers.kind)
    notes.add("follow_up", "note", text, [data.target], undo)
    if coding.is_guess and coding.censored and written.positive is None:
        other = label_text(coding.censored[0])
        text = message(
            "“{event}” in “{target}” was taken to mean the event, but nothing in the table shows it.", **values
        )
        notes.add(
            "event_code",
            "warning",
            text,
            [data.target],
            data_mend(message("“{level}” is the event", level=other), positive=other),
        )
    if said := target.competing_sentence(data):
        undo = data_mend(message("Count them as censored"), competing=[], competing_columns=[])
        notes.add("competing_events", "note", said, [data.target, *(data.competing_columns or ())], undo)
    if said := target.censored_events_sentence(data):
        notes.add("events_censored", "note", said, [data.target])
    _note_rows(reading, notes)
    if not data.time_unit:
        text = message(
            "Nothing says in which unit “{column}” is. Choose one under Unit on the Data card, so that times are "
            "given with it and the horizons are round in it.",
            column=data.duration,
        )
        notes.add("time_unit_unknown", "note", text, [str(data.duration)])


def _note_rows(reading: Reading, notes: Notes) -> None:
    target, data, layout = reading.target, reading.data, reading.layout
    if target.has_intervals:
        landmark = data_mend(message("Predict from what is known at the start"), landmark=0.0)
        notes.add("intervals", "note", target.intervals_sentence(data), [str(data.entry)], landmark)
    if layout.has_intervals and not layout.subject:
        text = message(
            "The rows are intervals that follow one another, but no column says whose they are. One subject can "
            "therefore be on both sides of a split, and scores look surer than they are. Add a column of IDs."
        )
        notes.add("intervals_without_subject", "warning", text, [str(data.entry)])
    if layout.restarts:
        text = message(
            "A subject's rows follow one another, but each is counted from its own “{column}”. That restarts the "
            "clock, which distorts the effect of anything that changes in time.",
            column=data.start,
        )
        notes.add(
            "clock_restarts",
            "warning",
            text,
            [str(data.start)],
            data_mend(message("Use one clock"), entry=data.start, start=None),
        )
    if layout.subject:
        notes.reasons["group"] = message("It says whose follow-up each row belongs to.")


def note_risk_sets(target: Survival, y: FollowUp, notes: Notes) -> None:
    """Of the development rows."""
    table = RiskTable(y)
    if (followed := int(table.at_risk_at(target.horizons[-1]))) < min(_FEWEST_AT_RISK, len(y) / 5):
        text = plural_message(
            "Only {count} row was followed as far as the horizon, so risks and scores there are unsure.",
            "Only {count} rows were followed as far as the horizon, so risks and scores there are unsure.",
            followed,
        )
        undo = choose_for_me("horizon", "horizons")
        notes.add("thin_horizon", "warning", text, mend=undo)
    is_thin = (
        (table.at_risk < _FEWEST_AT_RISK) & (table.events > 0) & (table.times < table.times[table.at_risk.argmax()])
    )
    if enters_late(y) and is_thin.any():
        text = message(
            "Few rows had entered when the first events came, at {time:g}, so those few weigh heavily on every risk. "
            "A landmark after that time gives steadier risks.",
            time=float(table.times[is_thin][0]),
        )
        notes.add("thin_start", "warning", text)


def note_plain_classes(status: str, timing: Timing, used: Sequence[str], notes: Notes) -> None:
    if used:
        text = message(
            "“{column}” is the follow-up time, which gives the answer away, so the scores are too good.", column=used[0]
        )
    else:
        text = message(
            "Rows were followed for different times (“{column}”), which plain classes ignore: a row without the "
            "event may have had it later.",
            column=timing.duration,
        )
    afresh = dict.fromkeys(("metrics", "models", "analyses", "decision"))
    mend = Mend(message("Predict the time to the event"), {"data": {"task": Survival.kind}, **afresh})
    notes.add("censoring_ignored", "warning", text, [status, timing.duration], mend)


def note_left_out(hidden: Sequence[str], roles: Mapping[str, Message], data: Data, notes: Notes) -> None:
    notes.left_out |= roles
    if others := [name for name in hidden if name not in roles]:
        notes.left_out |= dict.fromkeys(
            others, message("It is an outcome of follow-up, or tells how long that lasted.")
        )
        text = plural_message(
            "{columns} was left out: it is an outcome of follow-up, or tells how long that lasted.",
            "{columns} were left out: they are outcomes of follow-up, or tell how long that lasted.",
            len(others),
            columns=quoted(others),
        )
        notes.add("other_outcomes", "note", text, others, use_anyway(others, data))


def note_set_aside(counts: Mapping[str, int], rows: int, reading: Reading, notes: Notes) -> None:
    """In place of the planner's own count, which cannot tell the causes apart."""
    notes.findings, data = [finding for finding in notes.findings if finding.code != "missing_target"], reading.data
    column, level = next(iter((data.endpoint or {}).items()), ("", ""))
    texts = {
        "missing_target": untargeted_text(counts["missing_target"], data.target),
        "missing_time": plural_message(
            "{count:,} row has no follow-up time in “{column}” and was set aside.",
            "{count:,} rows have no follow-up time in “{column}” and were set aside.",
            counts["missing_time"],
            column=data.duration,
        ),
        "negative_time": plural_message(
            "{count:,} row has a negative follow-up time in “{column}” and was set aside.",
            "{count:,} rows have a negative follow-up time in “{column}” and were set aside.",
            counts["negative_time"],
            column=data.duration,
        ),
        "never_at_risk": plural_message(
            "{count:,} row ends no later than it enters (“{column}”) and was set aside.",
            "{count:,} rows end no later than they enter (“{column}”) and were set aside.",
            counts["never_at_risk"],
            column=data.entry or "",
        ),
    }
    for code, text in texts.items():
        if count := counts[code]:
            is_grave = count > 0.1 * rows or code == "negative_time"
            notes.add(code, "warning" if is_grave else "note", text, [str(text.values.get("column", data.target))])
    if count := counts["other_endpoint"]:
        text = message(
            "Only the endpoint where “{column}” is “{level}” is predicted. Rows of others were set aside: {count:,}.",
            column=column,
            level=level,
            count=count,
        )
        notes.add("other_endpoint", "note", text, [column])
    if data.landmark is not None:
        notes.add(
            "landmark",
            "note",
            reading.target.landmark_sentence(data),
            mend=data_mend(message("Use no landmark"), landmark=None),
        )
    elif count := counts["other_visit"]:
        text = message(
            "All the rows of one “{column}” carry the same outcome, so each counts once, from its first visit. Later "
            "rows were set aside: {count:,}. A landmark would use what was known at a later time.",
            column=reading.target.subject,
            count=count,
        )
        notes.add(
            "later_visits", "note", text, [str(reading.target.subject)], data_mend(message("Use every row"), visit="")
        )


def check_study(task: Task, development: Indices, study: Study) -> None:
    others = [model.written() for model in study.models or () if model.kind != "survival_forest"]
    if enters_late(task.y) and len(others) < len(study.models or ()):
        text = message(
            "A survival forest cannot take rows that enter late, because too few in each leaf are observed early on. "
            "Use a landmark, or another model."
        )
        raise InputError(text, Mend(message("Remove the forest"), {"models": others or None}))
    if as_follow_up(task.target).has_intervals and (study.metrics or ["concordance"])[0] != "concordance":
        text = message("Intervals of follow-up have no score at a horizon. Rank by the C-index, or use a landmark.")
        raise InputError(text, RECOMMENDED_METRICS)
    splitter, events = study.splitter, int(task.y["event"][development].sum())
    if splitter and str(splitter.kind or "kfold").endswith("kfold") and (splitter.n_splits or 0) > events:
        text = message(
            "{folds:,} folds need as many events, but there are only {events:,}. Use fewer folds.",
            folds=splitter.n_splits,
            events=events,
        )
        raise InputError(text, Mend(message("Use the recommended splits"), {"splitter": None}))
