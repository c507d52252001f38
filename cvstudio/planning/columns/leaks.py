"""Leaving out the columns that are proved to hold the answer."""

from collections.abc import Mapping

from cvstudio.data.table import Table
from cvstudio.data.task import Indices, Task
from cvstudio.errors import InputError
from cvstudio.i18n import Message, message, quoted
from cvstudio.planning.columns.features import use_anyway
from cvstudio.planning.detect.leaks import Leak, Leaks, find_leaks
from cvstudio.planning.detection_cache import remembered
from cvstudio.planning.notes import Notes, leave_out
from cvstudio.study import Data

_MOST_FINDINGS = 4


def leaks_among(table: Table, task: Task, rows: Indices, target: str, names: list[str]) -> Leaks:
    def find() -> Leaks:
        numbers = task.frame[target].iloc[rows] if task.kinds[target] == "number" else None
        frame = task.frame[names].iloc[rows].reset_index(drop=True)
        return find_leaks(frame, task.kinds, task.y[rows], task.target.has_classes, numbers)

    return remembered(table, ("leaks", target, names, task.y, task.table_rows[rows]), find)


def without_leaks(leaks: Mapping[str, Leak], data: Data, names: list[str], notes: Notes) -> list[str]:
    dropped = [name for name in leaks if data.features is None and name not in data.keep]
    # One part of a formula is harmless once another is gone.
    insisted = [
        name
        for name, leak in leaks.items()
        if name not in dropped and (leak.how != "formula" or set(leak.others).isdisjoint(dropped))
    ]
    for name in insisted[:_MOST_FINDINGS]:
        text = message("“{column}” seems to give the answer away, so the scores are probably too good.", column=name)
        mend = leave_out(name, data)
        notes.add("giveaway_used", "warning", text, [name], mend)
    notes.left_out |= dict.fromkeys(dropped, message("It gives the answer away."))
    for name in dropped[:_MOST_FINDINGS]:
        notes.add("giveaway", "warning", _why(name, leaks[name], data), [name], use_anyway([name], data))
    if more := dropped[_MOST_FINDINGS:]:
        text = message("More columns give the answer away and were left out: {columns}.", columns=more)
        notes.add("giveaway", "warning", text, more, use_anyway(more, data))
    features = [name for name in names if name not in dropped]
    if not features and dropped:
        raise InputError(
            message(
                "No column is left to predict from, because {columns} would give the answer away.", columns=dropped
            ),
            use_anyway(dropped, data),
        )
    if data.features is None:
        notes.reasons["columns"] = (
            message(
                "Every column is used, except those that you left out "
                "and those that identify rows, never change or give the answer away."
            )
            if data.ignore
            else message("Every column is used, except those that identify rows, never change or give the answer away.")
        )
    return features


def _why(name: str, leak: Leak, data: Data) -> Message:
    if leak.how == "formula":
        return message(
            "“{column}” was left out: “{target}” can be worked out from it and {others}.",
            column=name,
            target=data.target,
            others=quoted(leak.others),
        )
    if leak.how == "derived":
        return message(
            "“{column}” was left out: it is derived from “{source}”, which gives the answer away.",
            column=name,
            source=leak.others[0],
        )
    if leak.how == "gaps":
        return message("“{column}” was left out: whether it is filled in gives the answer away.", column=name)
    return message("“{column}” was left out: its value alone gives the answer away.", column=name)
