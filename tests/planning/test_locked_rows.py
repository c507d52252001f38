"""Locked rows have no say in what the other rows' cells mean, however the table was put together."""

import numpy as np
import pandas as pd
import pytest

from cvstudio.planning.planner import make_plan
from tests.support import models, plan_of


def joined(frame, folder):
    frame[["day", "x"]][::-1].to_csv(other := folder / "other.csv", index=False)
    return frame.drop(columns="x"), {"joins": [{"file": str(other), "on": "day"}]}


def made_long(frame, _folder):
    wide = frame.assign(z=np.linspace(30, 50, 100).round(1))
    return wide, {"edits": {"to_long": {"keep": ["day", "y"], "values": "x"}}}


def made_wide(frame, _folder):
    long = pd.concat([frame.assign(test="x"), frame.assign(test="z", x=np.linspace(30, 50, 100).round(1))])
    return long.rename(columns={"x": "value"}), {"edits": {"to_wide": {"on": ["day"], "names": "test"}}}


@pytest.mark.parametrize("shape", [joined, made_long, made_wide])
def test_locked_rows_do_not_decide_what_is_a_missing_code(shape, tmp_path):
    def plan_with(largest):
        (folder := tmp_path / str(largest)).mkdir()
        random = np.random.default_rng(0)
        frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=100), "x": random.normal(40, 5, 100).round(1)})
        frame.loc[[3, 9, 20], "x"], frame.loc[90:, "x"] = 999, np.linspace(45, largest, 10)
        frame, data = shape(frame.assign(y=random.random(100)), folder)
        frame.to_csv(path := folder / "table.csv", index=False)
        data |= {"time": "day", "group": "", "series": ""}
        return plan_of(path, data=data, test_set={"size": 0.2}, models=models("linear"))

    one, other = plan_with(50), plan_with(1500)
    assert one.table.frame["x"][one.development].equals(other.table.frame["x"][other.development])
    assert other.table.frame["x"].isna().sum() == 3
    assert make_plan(other.written, other.table).table is other.table
