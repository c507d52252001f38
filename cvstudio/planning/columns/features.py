"""Which columns the models may use."""

from collections import defaultdict
from collections.abc import Mapping

from cvstudio.data.table import Table
from cvstudio.data.task import Indices, Task, frame_of_rows
from cvstudio.errors import InputError, Mend
from cvstudio.i18n import N_, message, plural_message, quoted
from cvstudio.planning.columns.derived import without_relatives
from cvstudio.planning.columns.prepared import without_words
from cvstudio.planning.detect import find_useless
from cvstudio.planning.detect.replicates import find_repeat_numbers
from cvstudio.planning.detect.subject import other_labels
from cvstudio.planning.detection_cache import remembered
from cvstudio.planning.notes import Notes, data_mend, leave_out
from cvstudio.planning.probes.quick import FEWEST_ROWS, Probe
from cvstudio.planning.rows.structure import policy_of
from cvstudio.study import Data, Study

_WHY_USELESS = {
    "empty": N_("It is empty."),
    "constant": N_("It is the same in every row."),
    "row_number": N_("It only numbers the rows."),
    "identifier": N_("It names rows instead of describing them."),
}


def candidate_columns(table: Table, task: Task, study: Study, notes: Notes) -> list[str]:
    """The features, before the target is looked at."""
    data = study.data
    if data.features is not None:
        return without_relatives(table, data, _written_features(table, data, notes), notes)
    roles = {
        # When new subjects are predicted, their time is a feature like any other.
        data.time if policy_of(study, bool(data.group)) == "time" else None: message("It gives the time order."),
        data.group: message("It says which rows belong together."),
        study.splitter and study.splitter.column: message("It names the folds."),
    }
    notes.left_out |= {name: why for name, why in roles.items() if name and name not in data.keep}
    notes.left_out |= {name: message("You chose to leave it out.") for name in data.ignore if name != data.target}
    names = [name for name in table.kinds if name != data.target and name not in notes.left_out]
    names = without_relatives(table, data, names, notes)
    rows = task.table_rows[task.table_rows < len(table.frame)]  # a test file has no say
    found = remembered(
        table, ("useless", names, rows), lambda: find_useless(frame_of_rows(table.frame[names], rows), table.kinds)
    )
    if data.group:
        found = found | dict.fromkeys(other_labels(task.frame, task.kinds, names, data.group), "identifier")
    unwanted = {name: why for name, why in found.items() if name not in data.keep}
    names, useless = without_words(table, study, names, unwanted, notes)
    if len(useless) == len(names):
        # With nothing else to go on, a trend is all that can be learnt.
        trend = [data.time] if data.time and data.time not in data.ignore else []
        for name in (trend := trend or [name for name, why in useless.items() if why == "row_number"][:1]):
            text = message("Only “{column}” is left to predict from, so models can learn a trend at most.", column=name)
            notes.add("only_a_trend", "warning", text, [name])
            notes.left_out.pop(name, None)
            useless.pop(name, None)
        names = list(dict.fromkeys(names + trend))
    _note_useless(useless, data, notes)
    return [name for name in names if name not in useless]


def _written_features(table: Table, data: Data, notes: Notes) -> list[str]:
    features = [name for name in dict.fromkeys(data.features or ()) if name not in data.ignore]
    if data.target in features:
        raise InputError(
            message("“{column}” is the target, so it cannot also be a feature. Remove it.", column=data.target),
            data_mend(message("Remove it"), features=[name for name in features if name != data.target]),
        )
    unused = table.kinds.keys() - {data.target, *features}
    notes.left_out |= {name: message("You chose to leave it out.") for name in table.kinds if name in unused}
    return features


def use_anyway(names: list[str], data: Data) -> Mend:
    return data_mend(plural_message("Use it anyway", "Use them anyway", len(names)), keep=[*data.keep, *names])


def _note_useless(useless: Mapping[str, str], data: Data, notes: Notes) -> None:
    by_code = defaultdict(list)
    for name, why in useless.items():
        notes.left_out[name] = message(_WHY_USELESS[why])
        by_code["constant_columns" if why in ("empty", "constant") else "identifier_columns"].append(name)
    if names := by_code["identifier_columns"]:
        text = plural_message(
            "{columns} was left out: it numbers or names the rows.",
            "{columns} were left out: they number or name the rows.",
            len(names),
            columns=quoted(names),
        )
        notes.add("identifier_columns", "note", text, names, use_anyway(names, data))
    if names := by_code["constant_columns"]:
        text = plural_message(
            "{columns} was left out: it is empty or the same in every row.",
            "{columns} were left out: they are empty or the same in every row.",
            len(names),
            columns=quoted(names),
        )
        notes.add("constant_columns", "note", text, names, use_anyway(names, data))


def in_table_order(table: Table, names: list[str]) -> list[str]:
    return [*filter({*names}.__contains__, table.kinds)]


def with_trend(table: Table, task: Task, rows: Indices, data: Data, names: list[str], notes: Notes) -> list[str]:
    """The time becomes a feature too, where later rows are predicted clearly better with it."""
    time = data.time
    if task.policy != "time" or not time or time in (*names, *data.ignore) or data.features is not None:
        return names
    with_time = in_table_order(table, [*names, time])
    probe = Probe.sampling(task, rows, with_time, table)
    if len(rows) < FEWEST_ROWS or not probe.trial(without=[time]).is_worse_than(probe.trial()):
        return names
    notes.left_out.pop(time, None)
    text = message("“{column}” is a feature too, because following the trend helps on later rows.", column=time)
    notes.add("trend_used", "note", text, [time], leave_out(time, data))
    return with_time


def without_repeat_numbers(
    table: Table, task: Task, rows: Indices, data: Data, names: list[str], notes: Notes
) -> list[str]:
    """Where a group has one answer, the number of a row within it tells only how often the group was measured."""
    if task.policy != "groups" or task.groups is None or data.features is not None or len(rows) < FEWEST_ROWS:
        return names
    numbers = [name for name in names if task.kinds[name] == "number" and name not in data.keep]
    found = find_repeat_numbers(task.frame, numbers, rows, task.groups[rows], task.y[rows])
    if not found or len(found) == len(names):
        return names
    probe = Probe.sampling(task, rows, names, table)
    if probe.trial(without=found).is_worse_than(probe.trial()):  # as a week does, which says how to read a weight
        return names
    for name in found:
        notes.left_out[name] = message("It only numbers the rows of each group.")
        text = message("“{column}” was left out: it only numbers the rows of each group.", column=name)
        notes.add("repeat_number", "note", text, [name], use_anyway([name], data))
    return [name for name in names if name not in found]
