import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from cvstudio.analysis.predictions.threshold import ThresholdResult
from cvstudio.analysis.results import Request
from cvstudio.analysis.running import run_to_end
from cvstudio.engine.engine import Engine
from cvstudio.engine.workers import ThisThread
from cvstudio.planning.planner import make_plan
from cvstudio.report.blocks.chart import Cells, Chart, Points
from cvstudio.report.blocks.document import Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.pages import bias_variance, learning, predictions
from cvstudio.report.pages.bias_variance.advice import advice_blocks
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.predictions.thresholds import tuned_blocks
from cvstudio.study import patched
from tests.diagnosis_cases import FOLDS, STRATIFIED, plane, wave, with_requests, yes_or_no
from tests.support import models, results_of

VIEWS = (learning.learning_view, bias_variance.bias_variance_view, predictions.predictions_view)


def opened(results, view, chosen=None):
    """The results and the view once the page's needs are met."""
    results = with_requests(results, view(results, chosen or {}).needs)
    shown = view(results, chosen or {})
    assert not shown.needs
    return results, shown


def all_blocks(results):
    return [block for view in VIEWS for block in opened(results, view)[1].blocks]


def charts(blocks):
    return {block.key.split("_model")[0].rstrip("_0123456789"): block for block in blocks if isinstance(block, Chart)}


def titled(blocks, title):
    return next(block for block in blocks if block.title == title)


def rerun(results, mend):
    return run_to_end(make_plan(patched(results.plan.written, mend.patch), results.plan.table), Engine(ThisThread()))


@pytest.fixture(scope="module")
def two_classes():
    frame = yes_or_no(120)
    frame.loc[:4, "y"] = None
    return results_of(frame, models=models("lda", "tree"), splitter=STRATIFIED, test_set={"size": 0.2})


def test_every_chart_is_there_and_none_touches_the_test_set(two_classes):
    blocks, plan = all_blocks(two_classes), two_classes.plan
    assert set(charts(blocks)) == {
        *("learning_curve", "complexity_curve_shrinkage", "bias_variance", "refits", "bias_variance_curve_shrinkage"),
        *("confusion_matrix", "threshold", "roc_curve", "precision_curve", "roc_curves", "precision_curves"),
        *(
            "calibration",
            "decision_curve",
            "calibration_curves",
            "decision_curves",
            "importance",
            "subgroups",
            "decision_regions",
            "gains",
        ),
    }
    behind = [block.rows for block in blocks if isinstance(block, Grid) and block.rows]
    for chart in charts(blocks).values():
        for layer in chart.layers:
            if isinstance(layer, Points) and layer.rows is not None:
                assert chart.shows_rows
                behind.append([layer.rows])
            elif isinstance(layer, Cells) and layer.rows:
                behind += layer.rows
    assert set(np.concatenate([rows for part in behind for rows in part])) == set(
        plan.task.table_rows[plan.development]
    )


def test_rows_are_numbered_as_in_the_table(two_classes):
    blocks, frame = predictions.predictions_view(two_classes, {}).blocks, two_classes.plan.table.frame
    worst = titled(blocks, "Rows most often wrong")
    assert worst.shows_rows and all(frame.y[line[0] - 1] == line[1] != line[2] for line in worst.cells)
    confusion = charts(blocks)["confusion_matrix"]
    missed = confusion.layers[0].rows[1][0]
    assert set(frame.y[missed]) == {"yes"} and len(missed) == confusion.table.cells[1][1]


def test_the_slider_trades_misses_for_false_alarms(two_classes):
    def mistakes(threshold):
        trial = titled(predictions.predictions_view(two_classes, {"threshold": threshold}).blocks, "Another cut-off")
        assert trial.actions[0].patch == {"decision": {"threshold": threshold}}
        return [*map(int, re.search(r"(\d+) positive rows would be missed, with (\d+)", trial.text).groups())]

    low, middle, high = map(mistakes, (0.05, 0.5, 0.95))
    assert low[0] < middle[0] < high[0] and low[1] > middle[1] > high[1]


def test_a_threshold_near_one_is_not_rounded_to_one(two_classes):
    subject = Subject(two_classes, two_classes.ranked[0], two_classes.plan.metric)
    (grid,) = tuned_blocks(subject, ThresholdResult("f1", 0.9967, [0.9951, 0.9982], True, {"f1": 0.5}, {"f1": 0.6}))
    assert grid.title.endswith("is 0.9967") and "from 0.9951 to 0.9982" in grid.caption


def test_changing_the_metric_needs_no_fit_and_the_report_keeps_what_was_computed(two_classes):
    assert learning.computed_blocks(two_classes, {}) == []
    assert learning.learning_chart(two_classes, two_classes.ranked[0]) is None
    results = opened(two_classes, learning.learning_view)[0]
    other_metric = learning.learning_view(results, {"metric": "accuracy"})
    assert not other_metric.needs and other_metric.blocks[0].y.label == "Accuracy"
    results = with_requests(results, [Request("learning_curve", "tree")])
    keys = [block.key for block in learning.computed_blocks(results, {}) if isinstance(block, Chart)]
    assert keys == ["learning_curve_model_1", "complexity_curve_shrinkage_model_1", "learning_curve_model_2"]


def test_costly_analyses_are_offered_and_not_started(two_classes):
    slow = replace(two_classes, models=tuple(map(_with_many_trees, two_classes.models)))
    for view in VIEWS:
        shown = view(slow, {"model": "random_forest"})
        assert shown.offers
        assert {one.analysis for one in shown.needs if one.model == "random_forest"} <= {"subgroups"}


def _with_many_trees(model):
    forest = structs.replace(model.model, kind="random_forest", params={"n_estimators": 50_000})
    return structs.replace(model, model=forest) if model.model.kind == "tree" else model


def test_a_remedy_is_added_and_judged():
    results = results_of(wave(600, noise=0.8), models=models("tree"), splitter={**FOLDS, "n_splits": 10})
    blocks = bias_variance.bias_variance_view(results, {}).blocks
    assert blocks[0].title == "Decision tree overfits (high variance)"
    mend = titled(blocks, "Remedies for variance").actions[0]
    after = rerun(results, mend)
    for chosen in ({}, {"model": "tree"}):
        blocks = bias_variance.bias_variance_view(after, chosen).blocks
        ((remedy, patient, change, answer),) = titled(blocks, "Remedies tried").cells
        assert (remedy, patient) == ("Decision tree, more regularised (Tree depth (max_depth) = 6)", "Decision tree")
        assert change.startswith("−") and answer == "Yes, clearly"
    assert mend.label not in [action.label for action in titled(blocks, "Remedies for variance").actions]


def test_the_true_model_of_noisy_data_is_not_said_to_underfit():
    results = results_of(plane(300, 3), models=models("linear"), splitter=FOLDS)
    assert advice_blocks(results, results.models[0])[0].title == "Linear regression leaves much unexplained (high bias)"


def test_a_model_without_probabilities_says_how_to_get_them():
    results = results_of(yes_or_no(60), models=models("ridge"), splitter=STRATIFIED)
    blocks = predictions.predictions_view(results, {}).blocks
    assert "roc_curve" in charts(blocks) and "calibration" not in charts(blocks)
    (mend,) = titled(blocks, "No probabilities").actions
    assert "calibration" in charts(predictions.predictions_view(rerun(results, mend), {}).blocks)


def test_dates_with_gaps_lie_on_date_axes():
    frame = yes_or_no(60, columns=2)
    frame["seen"] = (pd.Timestamp("2020-06-01") + pd.to_timedelta((frame.pop("x0") * 40).round(), "D")).mask(
        frame.index < 3
    )
    results = results_of(frame, data={"time": "", "features": ["seen", "x1"]}, models=models("lda"), splitter=FOLDS)
    chosen = {"column": "seen", "across": "seen", "subgroup": "seen"}
    shown = charts([block for view in VIEWS[1:] for block in opened(results, view, chosen)[1].blocks])
    for chart in (shown["refits"], shown["decision_regions"]):
        start, end = pd.to_datetime(chart.x.limits, unit="s")
        assert chart.x.scale == "date" and start < frame.seen.min() < frame.seen.max() < end and end.year == 2020
    names = [line[0] for line in shown["subgroups"].table.cells]
    assert names[0].startswith(f"{frame.seen.min().date()} to 2020-") and names[-1] == "(missing)"


AWKWARD = {
    "time order": lambda: (
        plane(60).assign(day=np.arange(60)),
        {"data": {"time": "day"}, "forecast": {"steps": 0}},
        "residuals_over_time",
    ),
    "groups": lambda: (
        yes_or_no(60).assign(person=np.arange(60) // 4),
        {"data": {"group": "person"}, "splitter": {"kind": "group_kfold", "n_splits": 3}},
        "roc_curve",
    ),
    "leave-one-out": lambda: (plane(26), {"splitter": {"kind": "leave_one_out"}}, "importance"),
    "bootstrap": lambda: (plane(40), {"splitter": {"kind": "bootstrap", "n_splits": 4}}, "residuals"),
    "a class of one": lambda: (plane(31).assign(y=["a", "b"] * 15 + ["c"]), {"splitter": FOLDS}, "decision_regions"),
    "only categories": lambda: (
        yes_or_no(60, columns=2).assign(x0=lambda frame: np.where(frame.x0 > 0, "high", "low"), x1=["a", "b"] * 30),
        {"splitter": {"kind": "holdout"}},
        "subgroups",
    ),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_studies_get_charts_or_reasons(name):
    frame, settings, expected = AWKWARD[name]()
    lineup = [{"kind": "tree", "params": {"max_depth": 2}}]
    results = results_of(frame, models=lineup, **settings)
    cheap = [Request("bias_variance_curve", "tree", {"values": [1, 2], "rounds": 6})]
    blocks = all_blocks(with_requests(results, cheap))
    assert {expected, "learning_curve", "bias_variance"} <= set(charts(blocks))
    reasons = [block.title for block in blocks if isinstance(block, Text) and "needs" in block.text]
    assert reasons == (["Refits along one column", "Decision regions"] if name == "only categories" else [])
    for view in VIEWS:
        assert view(results, {"model": "baseline"}).controls[0].value == "baseline"
