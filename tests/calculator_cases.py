"""Studies read from real files, and what each calculator makes of new rows."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from cvstudio.analysis.model.handover import handover
from cvstudio.analysis.own_inputs import new_matrix
from cvstudio.analysis.predicting import predict_file
from cvstudio.data.reading import read_like
from cvstudio.engine.engine import Engine
from cvstudio.engine.progress import Watch
from cvstudio.engine.workers import ThisThread
from cvstudio.report.calculators.excel import write_calculator
from cvstudio.report.calculators.web import write_web_calculator
from tests.model_cases import FEATURES, TARGETS, patients, with_analyses
from tests.support import results_of

ENGINE = Engine(ThisThread())
FLAGS = ("filled_in", "outside_training_range", "unseen_levels", "left_out_of_study")
QUESTIONS = TARGETS | {
    "ordered": {"target": "grade", "task": "ordinal", "orders": {"grade": ["a", "b", "c"]}},
    "horizons": TARGETS["time"] | {"horizons": [3, 12, 20]},
    "competing": TARGETS["time"] | {"target": "fate", "positive": "died", "competing": ["moved"], "horizons": [12, 24]},
    "first_positive": {"target": "outcome", "positive": "well"},
}
TASKS = {
    "number": "regression",
    "two": "classification",
    "first_positive": "classification",
    "three": "classification",
    "ordered": "ordinal",
    "time": "survival",
    "horizons": "survival",
    "competing": "survival",
}
MADE_OF_ROWS = ("knn", "svm", "kernel")
QUICK_SETTINGS = {
    **{
        kind: {"n_estimators": 8}
        for kind in ("random_forest", "extra_trees", "adaboost", "xgboost", "lightgbm", "survival_forest")
    },
    "bagging": {"n_estimators": 5, "max_features": 0.7},
    "gradient_boosting": {"max_iter": 8},
    "mlp": {"max_iter": 20},
    "voting": {"members": ["tree", "mlp"], "mlp.max_iter": 5},
    "stacking": {"members": ["tree", "ridge"]},
    "thorough_blend": {
        "members": ["kernel_focused", "quick_trees", "trees_after_line", "mlp_small"],
        "quick_trees.n_estimators": 6,
    },
    "blend": {"members": ["splines", "lightgbm_random", "extra_trees", "pls"], "extra_trees.n_estimators": 8},
}


def with_fates(frame):
    return frame.assign(fate=np.where(frame.died == 0, "alive", np.where(frame.index % 3, "died", "moved")))


def study_in(folder, question, *models, frame=None, data=None, **settings):
    (with_fates(patients(150, gaps=True)) if frame is None else frame).to_csv(folder / "table.csv", index=False)
    data = {"features": FEATURES, "group": "", "time": "", **QUESTIONS[question], **(data or {})}
    models = [{"kind": model} if isinstance(model, str) else model for model in models]
    settings = {"splitter": {"kind": "kfold", "n_splits": 2, "shuffle": True}, "models": models} | settings
    results = results_of(folder / "table.csv", data["target"], data, **settings)
    assert not [str(model.error) for model in results.models if model.error]
    return results


def new_cases(rows=40):
    """With gaps in every column, a level that was never seen, and a value far out of range."""
    frame = patients(rows, seed=1, gaps=True)[FEATURES]
    frame.loc[1, "income"], frame.loc[2, "sex"], frame.loc[3, "stage"], frame.loc[4, "age"] = None, None, "IV", 400
    return frame


def from_file(results, model, frame, folder):
    frame.to_csv(folder / "new.csv", index=False)
    return pd.DataFrame(predict_file(results, folder / "new.csv", ENGINE, Watch(), model.id).added)


def rows_as_read(results, path):
    return new_matrix(results.plan, results.models[0], read_like(path, results.plan.table, every_row=True).frame)


def typed_cases(results, frame, path):
    """A workbook asks for the columns as the edits left them, and takes dates as dates."""
    read, edits = read_like(path, results.plan.table, every_row=True).frame, results.plan.study.data.edits
    return frame.assign(**{name: read[name] for name in read if name not in frame or name in ("seen", *edits.levels)})


def open_page(browser, results, model, folder):
    write_web_calculator(results, handover(results, model, ENGINE, Watch()), path := folder / "calculator.html")
    browser.open(path)
    return path


def from_page(browser, frame):
    rows = json.dumps(frame.astype(object).where(frame.notna(), None).to_dict("records"))
    return pd.DataFrame(browser.value(f"JSON.parse({json.dumps(rows)}).map(row => predict(row))"))


def check_page(browser, results, model, frame, folder):
    """A flag for a column that the model does not use is the only thing that the page may leave out."""
    open_page(browser, results, model, folder)
    expected, made = from_file(results, model, frame, folder), from_page(browser, frame)
    reading = browser.value("JSON.parse(document.getElementById('content').textContent).reading")
    assert set(made) - set(frame) - set(FLAGS) == set(expected) - set(FLAGS)
    for header in {*expected, *made} - set(frame):
        if header in FLAGS:
            used = {one["column"] for one in reading["conditions" if header == "left_out_of_study" else "inputs"]}
            ours, theirs = (table.get(header, pd.Series("", table.index)).fillna("") for table in (made, expected))
            assert [set(text.split(", ")) - {""} for text in ours] == [set(text.split(", ")) & used for text in theirs]
        else:
            assert made[header].tolist() == pytest.approx(expected[header].tolist(), abs=1e-6), header


def workbooks_for(results, model, frame, folder, stem="case"):
    """One for each row, typed in and saved without its stored results."""
    if not any(done.request.analysis == "coefficients" for done in results.analyses):
        results = with_analyses(results, "coefficients")
    write_calculator(results, model, blank := folder / "calculator.xlsx", ENGINE, Watch())
    paths = []
    for number, case in enumerate(frame.astype(object).where(frame.notna(), None).to_dict("records")):
        book = openpyxl.load_workbook(blank)
        for name, value, *_rest in book.worksheets[0].iter_rows():
            value.value = case.get(name.value, value.value)
        paths.append(folder / f"{stem}-{number}.xlsx")
        book.save(paths[-1])
    return paths


def workbook_answers(path):
    lines = openpyxl.load_workbook(path, data_only=True).worksheets[0].iter_rows(min_row=4, values_only=True)
    return [line[1] for line in iter(lines.__next__, (None,) * 4)]


def workbook_columns(results, made):
    """Those of a file of predictions that the workbook shows, in its order."""
    task = results.plan.task
    if task.positive is not None:
        return made[[f"probability_{task.classes[task.positive]}", "prediction"]]
    if task.target.has_classes:
        return made[[*made.filter(like="probability_"), "prediction"]]
    return made.filter(regex="^risk_" if made.filter(like="risk_").size else "^(prediction|risk)")
