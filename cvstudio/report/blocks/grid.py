"""A table of results as data."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cvstudio.analysis.rounding import number_text

Cell = str | int | float | None

_STYLED_LINES, _SHORT_TEXT = 40, 24
_WORDED_NUMBER = re.compile(r"[<>≈]? ?[−+-]?\d[\d.,]*%?(( [(±]|（).*)?")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Grid:
    """Numbers stay numbers, so that a spreadsheet gets them whole; `cell_text` rounds them for the eye."""

    headers: Sequence[str]
    cells: Sequence[Sequence[Cell]]
    title: str = ""
    caption: str = ""
    highlight: int | None = None  # a line to stress
    rows: Sequence[NDArray[np.intp]] | None = None  # the data's rows behind each line, for a click
    shows_rows: bool = False  # it lists single rows or identifiers
    key: str = ""  # stable and untranslated, for a table that the manuscript looks for


class ColumnStyle(NamedTuple):
    is_right: bool
    decimals: int  # the fewest, so that the points line up


def cell_text(cell: Cell, decimals: int = 0) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, int | np.integer):
        return f"{cell:,}"
    text = number_text(cell)
    return f"{cell:z,.{decimals}f}".replace("-", "−") if math.isfinite(cell) and _decimals(text) < decimals else text


def _decimals(text: str) -> int:
    return len(text.partition(".")[2])


def column_styles(grid: Grid) -> list[ColumnStyle]:
    """Numbers stand at the right, and never touch the text that follows them."""
    columns = [[line[at] for line in grid.cells[:_STYLED_LINES]] for at in range(len(grid.headers))]
    numeric, styles = [_is_numeric(cells, at) for at, cells in enumerate(columns)], list[ColumnStyle]()
    for at, cells in enumerate(columns):
        if at == 0:
            is_right = all(numeric[:2])
        else:
            is_right = numeric[at] or (styles[-1].is_right and all(len(str(cell)) <= _SHORT_TEXT for cell in cells))
        floats = [cell for cell in cells if isinstance(cell, float) and math.isfinite(cell)]
        finest = max((_decimals(number_text(cell)) for cell in floats), default=0)
        styles.append(ColumnStyle(is_right, min(3, finest) if all(abs(cell) < 1000 for cell in floats) else 0))
    return styles


def _is_numeric(cells: Sequence[Cell], column: int) -> bool:
    """Worded numbers such as "23%" and "0.8 (0.7–0.9)" count, but not in the first column, which names the lines."""
    filled = [cell for cell in cells if cell not in (None, "")]
    numbers = sum(not isinstance(cell, str) or bool(column and _WORDED_NUMBER.fullmatch(cell)) for cell in filled)
    return numbers > len(filled) / 2 and all(len(str(cell)) <= 40 for cell in filled)


def printable(text: str) -> str:
    """The text with a space for each character that XML forbids or that no font shows."""
    return _UNPRINTABLE.sub(" ", text)


def grid_as_text(grid: Grid) -> str:
    """Tab-separated, to paste into a spreadsheet. An apostrophe keeps text from being taken for a formula."""

    def pasted(cell: Cell) -> Cell:
        if isinstance(cell, str):
            return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
        return cell if cell is None or math.isfinite(cell) else number_text(cell)

    text = io.StringIO()
    writer = csv.writer(text, dialect="excel-tab")
    writer.writerows([pasted(cell) for cell in line] for line in (grid.headers, *grid.cells))
    return text.getvalue()
