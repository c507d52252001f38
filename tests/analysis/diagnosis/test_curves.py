import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import learning_curve, validation_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from cvstudio.analysis.diagnosis.axes import axis_values, natural_axis
from cvstudio.analysis.diagnosis.curves import Trace
from cvstudio.analysis.diagnosis.folds import thinned_folds
from cvstudio.analysis.diagnosis.learning_curve import LearningCurveResult, outlook
from cvstudio.analysis.diagnosis.setting_curves import flexible_end, peak
from cvstudio.analysis.results import Request
from cvstudio.analysis.validation.subsets import training_subset
from cvstudio.catalog.learner import Learner
from cvstudio.catalog.metrics import METRICS
from cvstudio.catalog.models import MODELS
from cvstudio.catalog.models.series import NEED_HISTORY
from cvstudio.engine.fit import Rows
from cvstudio.engine.progress import Watch
from cvstudio.study import Model
from tests.diagnosis_cases import FOLDS, STRATIFIED, outcome_of, plane, value_of, wave, with_requests, yes_or_no
from tests.support import models, plan_of, results_of


def pairs(plan):
    return [(split.train.indices, split.validation.indices) for split in plan.splits]


@pytest.fixture(scope="module")
def sorted_by_label():
    frame = yes_or_no(120).sort_values("y")
    return results_of(frame, models=models("logistic"), splitter=STRATIFIED, metrics=["roc_auc", "accuracy"])


@pytest.fixture(scope="module")
def tree():
    return results_of(wave(300), models=models("tree"), splitter=FOLDS, prepare={"scale": "none"})


@pytest.mark.parametrize("metric", ["roc_auc", "accuracy"])
def test_learning_curve_equals_scikit_learns_on_the_same_subsets(sorted_by_label, metric):
    plan = sorted_by_label.plan
    curve = value_of(sorted_by_label, "learning_curve", sizes=[12, 0.5, 1.0])
    assert curve.rows == [12, 40, 80]

    def in_drawn_order(train):
        # scikit-learn takes the first rows, and our subsets are nested.
        drawn = [training_subset(plan.task, Rows(train), count, 0).indices for count in curve.rows]
        return pd.unique(np.concatenate(drawn))

    _sizes, train, validation = learning_curve(
        make_pipeline(StandardScaler(), LogisticRegression(max_iter=10_000)),
        plan.task.X,
        plan.task.y,
        train_sizes=curve.rows,
        cv=[(in_drawn_order(train), validation) for train, validation in pairs(plan)],
        scoring=metric,
    )
    trace = curve.by_metric[metric]
    assert trace.train == pytest.approx(train.mean(1))
    assert trace.validation == pytest.approx(validation.mean(1))
    assert trace.validation_sd == pytest.approx(validation.std(1, ddof=1))
    assert curve.validation == curve.by_metric["roc_auc"].validation


def test_the_full_size_costs_no_fit(sorted_by_label):
    watch = Watch()
    with_requests(sorted_by_label, [Request("learning_curve", "logistic")], watch)
    assert watch.fits == 4 * 3


def test_a_size_at_which_a_fit_fails_is_left_out():
    results = results_of(plane(60), models=models("knn"), splitter=FOLDS)
    curve = value_of(results, "learning_curve", sizes=[3, 20, 1000])
    assert (curve.rows, curve.left_out) == ([20, 40], [3])
    assert "neighbours" in str(curve.cause)
    assert "neighbours" in str(outcome_of(results, "learning_curve", sizes=[3]).error)


def test_complexity_curve_equals_scikit_learns_and_has_both_sides(tree):
    plan, curve = tree.plan, value_of(tree, "complexity_curve")
    assert (curve.parameter, curve.values[-1], curve.own) == ("max_depth", "none", "none")
    train, validation = validation_curve(
        DecisionTreeRegressor(random_state=0),
        plan.task.X,
        plan.task.y,
        param_name="max_depth",
        param_range=[*curve.values[:-1], None],
        cv=pairs(plan),
        scoring="neg_mean_squared_error",
    )
    sizes = np.array([(len(fitted), len(held)) for fitted, held in pairs(plan)]).T
    assert curve.train == pytest.approx(np.average(-train, 1, sizes[0]) ** 0.5)
    assert curve.validation == pytest.approx(np.average(-validation, 1, sizes[1]) ** 0.5)
    top = peak(curve, plan.metric)
    assert 0 < top.first <= top.best <= top.last < len(curve.values) - 1
    assert flexible_end(curve, plan.metric) == 1


@pytest.mark.parametrize(
    ("settings", "named"), [({"parameter": "depth"}, "depth"), ({"parameter": "max_depth", "values": [0]}, "max_depth")]
)
def test_a_wrong_setting_is_named(tree, settings, named):
    assert f"“{named}”" in str(outcome_of(tree, "complexity_curve", **settings).error)


def test_iteration_curve_equals_scikit_learns():
    lineup = [{"kind": "gradient_boosting", "params": {"max_iter": 3}}]
    results = results_of(wave(150), models=lineup, splitter=FOLDS, prepare={"scale": "none"}, metrics=["r2"])
    curve, task = value_of(results, "iteration_curve"), results.plan.task
    assert (curve.values[0], curve.own, curve.values[-1]) == (1, 3, 6)
    model, cv = HistGradientBoostingRegressor(), pairs(results.plan)
    _train, validation = validation_curve(model, task.X, task.y, param_name="max_iter", param_range=curve.values, cv=cv)
    assert curve.validation == pytest.approx(validation.mean(1))
    assert "rounds" in str(outcome_of(results, "iteration_curve", model=1).error)


@pytest.mark.parametrize("frame", [plane(200), yes_or_no(200)], ids=["numbers", "classes"])
def test_every_model_has_an_axis_that_holds_its_own_value(frame):
    plan = plan_of(frame)
    for kind in {kind for kind, entry in MODELS.items() if plan.task.kind in entry.tasks and not entry.is_baseline} - {
        *NEED_HISTORY
    }:
        learner = Learner.of(Model(kind), plan.study)
        values = axis_values(plan, learner, natural_axis(plan, learner))
        assert len(values) == len(set(values)) > 2, kind


def test_many_splits_are_thinned_without_leaving_rows_unjudged():
    repeated = plan_of(plane(60), splitter={"kind": "repeated_kfold", "n_splits": 4, "n_repeats": 50})
    assert list(thinned_folds(repeated).places) == list(range(8))
    folds = thinned_folds(plan_of(plane(60), splitter={"kind": "leave_one_out"}))
    assert folds.places is None
    assert sorted(np.concatenate([split.validation.indices for split in folds.splits])) == list(range(60))


@pytest.fixture(scope="module")
def tasks():
    frame = yes_or_no(90, cut=2).assign(person=np.arange(90) // 3, day=np.arange(90)[::-1] // 2)
    roles = ({"group": "", "time": ""}, {"group": "person", "time": ""}, {"group": "", "time": "day"})
    return [plan_of(frame, data=data, splitter=None, test_set={"size": 0}).task for data in roles]


@given(small=st.integers(2, 89), more=st.integers(0, 40), seed=st.integers(0, 1000))
def test_subsets_are_nested_and_keep_the_policy(tasks, small, more, seed):
    everything = Rows(np.arange(90))
    assert [task.policy for task in tasks] == ["rows", "groups", "time"]
    for task in tasks:
        subset, larger = (training_subset(task, everything, count, seed).indices for count in (small, small + more))
        rest = np.setdiff1d(everything.indices, subset)
        assert set(subset) <= set(larger) and small <= len(subset) <= small + 2
        if task.policy == "rows":
            assert set(task.y[subset]) == {0, 1}
            assert abs(task.y[subset].sum() - small * task.y.mean()) <= 1.5
        elif task.policy == "groups":
            assert not set(task.groups[subset]) & set(task.groups[rest])
        else:
            assert task.times[subset].min() > task.times[rest].max(initial=-1)


def test_outlook_of_an_error_that_falls_as_one_over_n():
    def error(rows):
        return 1 + 100 / rows

    def curve_over(rows, doubt=0):
        scores = [error(count) for count in rows]
        trace = Trace([2 - score for score in scores], scores, [], [], [doubt] * len(rows))
        fields = {"train": [], "validation": [], "splits": 5, "own_splits": True, "left_out": [], "cause": None}
        return LearningCurveResult(rows=rows, by_metric={"mean_squared_error": trace}, **fields)

    metric = METRICS["mean_squared_error"]
    steep = outlook(curve_over([100, 250, 500, 1000]), metric)
    assert steep.next_gain == pytest.approx(error(1000) - error(2000))
    assert (steep.trend, steep.level_from) == ("rising", None)
    assert outlook(curve_over([100, 250, 500, 1000], doubt=0.2), metric).trend == "unclear"
    assert outlook(curve_over([1000, 5000, 10_000, 20_000]), metric).level_from == 5000
    assert outlook(curve_over([1000, 5000, 10_000, 20_000], doubt=0.2), metric).level_from is None
    assert outlook(curve_over([100, 1000]), metric) is None
