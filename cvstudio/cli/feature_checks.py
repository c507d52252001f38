"""The self-test's checks of the features that load code or files of their own, each from a table to a calculator."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cvstudio.analysis.model.handover import handover
from cvstudio.analysis.model.kept import kept_equation
from cvstudio.cli.catalog_checks import TWO_FOLDS, Check, require, run_in_window
from cvstudio.engine.progress import Watch
from cvstudio.gui.shell.robot import Robot
from cvstudio.report.calculators import why_no_workbook
from cvstudio.report.calculators.excel import write_calculator
from cvstudio.report.calculators.web import write_web_calculator

_ROWS = 120
_WAVELENGTHS = [str(900 + 2 * point) for point in range(15)]
_FEW_ROUNDS = {"n_estimators": 5}
_STUDIES: dict[str, dict[str, Any]] = {
    "weights, joins and computed columns": {
        "data": {
            "target": "ill",
            "features": ["age", "ratio"],
            "weight": "stands_for",
            "joins": [{"file": "doses.csv", "on": "id"}],
            "edits": {"computed": [{"name": "ratio", "formula": "[dose] / [age]"}]},
        },
        "models": [{"kind": "logistic"}, {"kind": "splines"}, {"kind": "lightgbm", "params": _FEW_ROUNDS}],
    },
    "multiple imputation and splines": {
        "data": {"target": "ill", "features": ["age", "marker"]},
        "prepare": {"impute": "multiple", "imputations": 3},
        "models": [{"kind": "ordinary_logistic", "splines": ["age"]}],
        "analyses": {"coefficients": {}, "univariable": {}, "optimism": {"rounds": 3}},
    },
    "competing risks": {
        "data": {
            "target": "fate",
            "features": ["age"],
            "duration": "months",
            "positive": "died",
            "competing": ["moved"],
            "horizons": [6, 12],
        },
        "models": [{"kind": "fine_gray"}, {"kind": "cox"}, {"kind": "xgboost", "params": _FEW_ROUNDS}],
    },
    "spectra and free text": {
        "data": {"target": "age", "features": [*_WAVELENGTHS, "note"]},
        "prepare": {"spectra": ["snv", "derivative"], "wavelengths": _WAVELENGTHS[::14], "texts": ["note"]},
        "models": [{"kind": "pls"}],
    },
}


def _write_tables(folder: Path) -> Path:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(_ROWS, len(_WAVELENGTHS))).cumsum(axis=1), columns=_WAVELENGTHS)
    table["id"], table["age"] = [f"P{number}" for number in range(_ROWS)], random.normal(60, 10, _ROWS).round()
    table["ill"] = np.where(table["age"] + random.normal(0, 10, _ROWS) > 60, "yes", "no")
    table["note"] = [
        f"Visit {one} went well, and pain was {ill}" for one, ill in zip(table["id"], table["ill"], strict=True)
    ]
    table["marker"] = np.where(np.arange(_ROWS) % 5, random.normal(size=_ROWS), np.nan)
    table["fate"], table["months"] = random.choice(["alive", "died", "moved"], _ROWS), random.integers(1, 40, _ROWS)
    table.assign(stands_for=random.uniform(1, 3, _ROWS)).to_csv(folder / "cases.csv", index=False)
    table[["id"]].assign(dose=random.uniform(1, 9, _ROWS)).to_csv(folder / "doses.csv", index=False)
    return folder / "cases.csv"


def _hands_over(study: dict[str, Any], robot: Robot, folder: Path) -> None:
    data = {"file": str(_write_tables(folder)), "group": "", "time": "", **study["data"]}
    whole = {"splitter": TWO_FOLDS, "analyses": {}} | study | {"data": data}
    results, engine = run_in_window(whole, robot, folder / "功能.toml"), robot.space.bench.engines.get()
    require(not (failed := [str(done.error) for done in results.analyses if done.error]), str(failed))
    for model in (model for model in results.ranked if not model.is_baseline):
        write_web_calculator(results, handover(results, model, engine, Watch()), page := folder / "计算器.html")
        require(b"globalThis.predict" in page.read_bytes(), "the web calculator has no evaluator")
        if (equation := kept_equation(results, model)) and not why_no_workbook(results, model, equation):
            write_calculator(results, model, folder / "计算器.xlsx", engine, Watch())


FEATURE_CHECKS: list[tuple[str, Check]] = [(name, partial(_hands_over, study)) for name, study in _STUDIES.items()]
