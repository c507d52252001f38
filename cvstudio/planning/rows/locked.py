"""Keeping the locked test rows from deciding what the other rows' cells mean.

The file is read before any row is locked, so where they may have had a say it is read again without them.
"""

from collections.abc import Callable
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from cvstudio.data.reading.columns.missing_codes import find_codes
from cvstudio.data.table import Table
from cvstudio.errors import InputError
from cvstudio.planning.detection_cache import remembered
from cvstudio.planning.plan import Plan
from cvstudio.planning.rows.cohorts import read_external
from cvstudio.planning.rows.tables import read_study_table
from cvstudio.study import Study

Planner = Callable[[Study, Table, Table | None], Plan]
_JUDGED = ("missing_code", "likely_missing_code", "possible_missing_code", "non_detects", "perhaps_non_detects")
# The readings of one file that are still held, by the rows that had no say. A run stays current only with its own.
_readings: WeakKeyDictionary[Table, WeakValueDictionary[tuple[int, ...], Table]] = WeakKeyDictionary()


def plan_without_their_say(planner: Planner, study: Study, table: Table, test_table: Table | None) -> Plan:
    """The plan's table is another than the one given if the locked rows had made a difference."""

    def plan_for(one: Table) -> Plan:
        return planner(study, one, test_table if one is table else read_external(study, one))

    if not table.recipe:
        return plan_for(table)
    whole = _read_again(study, table, []) if table.recipe.unseen else table
    plan = plan_for(whole)
    locked = np.unique(plan.locked_table_rows)
    if not len(locked) or not remembered(whole, ("codes at stake", locked), lambda: _may_differ(whole, locked)):
        return plan
    fair = _read_again(study, table, whole.unedited_rows[locked].tolist())
    return plan if fair is whole or _is_same(fair, whole) else plan_for(fair)


def _may_differ(table: Table, locked: np.ndarray) -> bool:
    if table.edits.to_long or table.edits.to_wide or (table.recipe and table.recipe.joined):
        return True  # its columns are not those that were judged
    numbers = (table.frame[name].to_numpy() for name in table.steps if table.kinds.get(name) == "number")
    is_judged = any(finding.code in _JUDGED for finding in table.findings)
    return is_judged or any(find_codes(np.delete(values, locked), {}) for values in numbers)


def _read_again(study: Study, table: Table, unseen: list[int]) -> Table:
    """`table` itself if nothing changes, or if its file no longer holds it."""
    assert table.recipe is not None
    own = table.recipe.unseen
    readings = _readings.setdefault(table, WeakValueDictionary({tuple(own): table}))

    def read() -> Table | None:
        try:
            again = read_study_table(study.data, unseen)
            is_new = not _is_same(again, table) and _is_same(read_study_table(study.data, own), table)
        except InputError:
            return None
        if is_new:
            readings[tuple(unseen)], _readings[again] = again, readings
        return again if is_new else None

    return readings.get(tuple(unseen)) or remembered(table, ("read again", unseen), read) or table


def _is_same(one: Table, other: Table) -> bool:
    def codes(table: Table) -> list[tuple[str, tuple[str, ...]]]:
        return [(finding.code, finding.columns) for finding in table.findings if finding.code in _JUDGED]

    return bool(one.frame.equals(other.frame)) and codes(one) == codes(other)
