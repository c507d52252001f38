"""A table's column along a chart's axis, with the rows to draw over it."""

import numpy as np
import pandas as pd

from cvstudio.analysis.validation.subsets import even_sample
from cvstudio.catalog.metrics.formulas import Floats
from cvstudio.data.task import Indices, Task
from cvstudio.i18n import _
from cvstudio.naming import column_label
from cvstudio.report.blocks.chart import Axis
from cvstudio.report.blocks.grid import Cell
from cvstudio.script_library.columns import since_1970

_MOST_POINTS = 1500
_FEW_VALUES = 6
_DAY = 86_400


def drawn_rows(rows: Indices) -> tuple[Indices, str]:
    """Few enough to tell apart, and a sentence for the caption if that is not all of them."""
    drawn = even_sample(rows, _MOST_POINTS)
    note = _("A random {drawn:,} of the {rows:,} rows are drawn.", drawn=len(drawn), rows=len(rows))
    return drawn, note if len(drawn) < len(rows) else ""


class ColumnAxis:
    """Of numbers or dates. Analyses count dates in days, and charts in seconds."""

    def __init__(self, task: Task, column: str) -> None:
        self._task, self._column, self._is_date = task, column, task.kinds[column] == "date"
        self.name = column_label(column)

    def axis(self, limits: tuple[float, float] | None = None) -> Axis:
        return Axis(self.name, limits=limits, scale="date" if self._is_date else "linear")

    def placed(self, values: Floats) -> Floats:
        return values * _DAY if self._is_date else values

    def of_rows(self, rows: Indices) -> Floats:
        values = self._task.frame[self._column].iloc[rows]
        return np.asarray(since_1970(values, "s") if self._is_date else values, float)

    def gaps_note(self, rows: Indices) -> str:
        """For a curve through a column that takes few values, as in a designed experiment."""
        count = self._task.frame[self._column].iloc[rows].nunique()
        text = _(
            "The table has only {count} values of “{column}”. Between them the model guesses, so try a peak out.",
            count=count,
            column=self._column,
        )
        return text * (2 < count <= _FEW_VALUES)

    def cells(self, positions: Floats) -> list[Cell]:
        if not self._is_date:
            return list(positions.tolist())
        return list(pd.to_datetime(positions.round(), unit="s").astype(str))
