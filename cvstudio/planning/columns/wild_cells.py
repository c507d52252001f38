"""Naming a number that lies so far from the rest of its column that it was probably mistyped."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cvstudio.data.reading.edits import gap_mend
from cvstudio.findings import Finding
from cvstudio.i18n import message
from cvstudio.planning.plan import Plan

_FEWEST_VALUES = 20
_MOST_WILD = 3  # in one column; more are a code or a kind of case
_MOST_NAMED = 3
_LEAST_LEAP = 5  # how many times farther from the median a wild value lies than any tame one
_ROWS_TO_SCREEN = 1000
_MOST_SUSPECTS = 200


def wild_places(values: NDArray[np.float64]) -> NDArray[np.intp]:
    """Farthest first. A long tail has leaps too, so the leap must also outdo that from a typical value to the tail."""
    distances = np.nan_to_num(np.abs(values - np.nanmedian(values)))
    if np.count_nonzero(distances) < _FEWEST_VALUES // 2:
        return np.zeros(0, np.intp)
    farthest, typical = np.argsort(-distances)[: _MOST_WILD + 1], np.median(distances[distances > 0])
    far = distances[farthest]
    leaps = np.flatnonzero(far[:-1] / far[1:] > np.maximum(_LEAST_LEAP, far[1:] / typical))
    return farthest[: leaps.max(initial=-1) + 1]


def _suspects(values: NDArray[np.float64], rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """The columns whose range is far wider than that of the tame values in a sample of the rows. Widest first."""
    ranked = np.sort(values[rows[:: max(1, len(rows) // _ROWS_TO_SCREEN)]], axis=0)
    counts, columns = np.isfinite(ranked).sum(axis=0), np.arange(values.shape[1])
    tame = ranked[(counts - 1 - _MOST_WILD).clip(0), columns] - ranked[_MOST_WILD]
    whole = np.fmax.reduce(values) - np.fmin.reduce(values)
    wide = np.flatnonzero((counts >= _FEWEST_VALUES) & (whole > _LEAST_LEAP / 2 * tame) & (tame > 0))
    return wide[np.argsort(tame[wide] / whole[wide])[:_MOST_SUSPECTS]]


def wild_cells(plan: Plan) -> Iterator[Finding]:
    task, rows, table = plan.task, plan.development, plan.table
    names = {at: one.column for at, one in enumerate(task.inputs) if one.part == "number"}
    if not names or len(rows) < _FEWEST_VALUES:
        return
    found = []
    for column in (at for at in _suspects(task.X, rows).tolist() if at in names):
        if len(places := wild_places(values := task.X[rows, column])):
            rest = np.delete(values, places)
            low, high = np.nanmin(rest), np.nanmax(rest)
            found += [(abs(values[at] - low) / (high - low), column, at, low, high) for at in places]
    for _distance, column, at, low, high in sorted(found, reverse=True)[:_MOST_NAMED]:
        row = int(task.table_rows[rows[at]])
        text = message(
            "“{column}” is {value:,.6g} in row {row}, far from its other values, which run from {low:,.6g} to "
            "{high:,.6g}. Check whether it was mistyped: one such cell can sway a linear model.",
            column=names[column],
            value=float(task.X[rows[at], column]),
            row=int(table.unedited_rows[row]) + 1,
            low=float(low),
            high=float(high),
        )
        yield Finding("wild_cell", "warning", text, (names[column],), gap_mend(table, names[column], row))
