import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cvstudio.analysis.rounding import number_text
from cvstudio.report.blocks.grid import Grid, cell_text, column_styles, grid_as_text
from cvstudio.report.writers.tables import printed


def pasted(*cells):
    text = grid_as_text(Grid(["header"] * len(cells), [cells]))
    return list(csv.reader(io.StringIO(text, newline=""), dialect="excel-tab"))[1]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (0.5, "0.500"),
        (-12.345, "−12.3"),
        (123456.7, "123,457"),
        (np.int64(1200), "1,200"),
        (None, ""),
        (np.nan, "undefined"),
    ],
)
def test_cells_are_rounded_for_the_eye(cell, text):
    assert cell_text(cell) == text


@given(st.floats(-1e15, 1e15, allow_subnormal=False))
def test_a_rounded_number_stays_close(value):
    assert float(number_text(value).replace("−", "-").replace(",", "")) == pytest.approx(value, rel=0.05)


def test_pasted_numbers_are_whole_and_pasted_text_is_no_formula():
    assert pasted(np.float64(-0.123456789), None, "=1+1", " @x", "-a") == ["-0.123456789", "", "'=1+1", "' @x", "'-a"]


def test_tabs_quotes_and_line_breaks_stay_in_their_cell():
    cells = ["a\t=1", "b\n=2", '"""', "年龄"]
    assert pasted(*cells) == cells


def test_columns_line_up_and_text_does_not_touch_numbers():
    grid = Grid(["Row", "Class", "Actual", "Kept"], [[84, "virginica", 49.1, "yes"], [7, "setosa", 9.2, "no"]])
    assert [style.is_right for style in column_styles(grid)] == [False, False, True, True]
    assert [line[2] for line in printed(grid).lines] == ["49.100", "9.200"]
