"""The recommended models and the members of the blend, on tables that are awkward for them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import Ridge

from cvstudio.estimators.gaussian_process import GaussianProcess, evidence_loss
from cvstudio.estimators.random_trees import RandomTreesClassifier, RandomTreesRegressor
from cvstudio.estimators.smooth import KernelRegressor, SplineRegressor
from tests.estimators.test_against_libraries import answers, table
from tests.support import models, plan_of, results_of

FOLDS = {"kind": "kfold", "n_splits": 3, "shuffle": True}


def error(frame, kind, **settings):
    results = results_of(frame, models=models(kind), metrics=["root_mean_squared_error"], **settings)
    return results.models[0].scores["root_mean_squared_error"].estimate


def linear_table(rows=240):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 3))).add_prefix("x")
    return frame.assign(y=frame.x0 + frame.x1 + random.normal(0, 0.5, rows))


@pytest.mark.parametrize("kind", ["splines", "kernel", "blend"])
def test_one_wild_cell_costs_little(kind):
    frame = linear_table()
    clean = error(frame, kind, splitter=FOLDS)
    frame.loc[7, "x0"] = 900
    assert error(frame, kind, splitter=FOLDS) < 1.2 * clean


@pytest.mark.parametrize(("kind", "most"), [("splines", 0.7), ("blend", 1.2)])
def test_a_trend_is_followed_past_the_training_rows(kind, most):
    """The noise is 0.5, and a model that stayed level would be off by 4.6."""
    frame = linear_table().assign(step=np.arange(240), y=lambda frame: frame.y + 0.1 * frame.step)
    data = {"time": "step", "features": ["x0", "x1", "step"]}
    assert error(frame.sample(frac=1, random_state=0), kind, data=data, splitter={"n_splits": 2}) < most


@pytest.mark.parametrize("written", [True, False])
@pytest.mark.parametrize("rows", [54, 150])
def test_lightgbm_splits_on_the_levels_of_a_small_table(rows, written):
    stage = np.arange(rows) % 6
    y = np.random.default_rng(0).random(rows) < np.where(stage % 2, 0.95, 0.05)
    frame = pd.DataFrame({"stage": [*map("stage {}".format, stage)], "y": np.where(y, "yes", "no")})
    data = {"features": ["stage"], "keep_copies_together": False, "group": ""}
    results = results_of(frame, data=data, models=models("lightgbm") if written else None, splitter=FOLDS)
    assert results.model("lightgbm").scores["roc_auc"].estimate > 0.85


def test_a_written_model_keeps_its_librarys_defaults_where_they_can_work():
    plan = plan_of(linear_table(150), models=models("knn", "lightgbm", "gradient_boosting"))
    assert [model.params for model in plan.models] == [{}] * 4


def test_the_recommended_lightgbm_is_as_good_as_the_librarys_defaults_on_a_clear_signal():
    X, y = make_friedman1(600, noise=0.5, random_state=0)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    (recommended,) = (model.written() for model in plan_of(frame).models if model.kind == "lightgbm")
    ours, theirs, _ = results_of(frame, models=[recommended, *models("lightgbm")], splitter=FOLDS).models
    assert ours.scores["r2"].estimate > theirs.scores["r2"].estimate


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_quick_trees_agree_with_the_librarys_forest(classes):
    X, y = table(classes, rows=130)
    pair = (RandomTreesClassifier, ExtraTreesClassifier) if classes else (RandomTreesRegressor, ExtraTreesRegressor)
    ours, theirs = (
        answers(kind(300, max_features=0.5, random_state=0).fit(X[:100], y[:100]), X[100:]) for kind in pair
    )
    assert np.abs(ours - theirs).mean() < (0.04 if classes else 0.12)


def test_a_focused_kernel_ignores_idle_columns_and_holds_no_row():
    random = np.random.default_rng(0)
    X = random.uniform(-2, 2, (900, 12))
    y = np.sin(2 * X[:, 0]) + X[:, 0] * X[:, 1] ** 2 + random.normal(0, 0.1, 900)
    plain, focused = (
        KernelRegressor(landmarks="synthetic", relevance=power, cv=3).fit(X[:600], y[:600]) for power in (0, 0.6)
    )
    assert focused.score(X[600:], y[600:]) > plain.score(X[600:], y[600:]) + 0.2
    assert np.abs(plain.landmarks_[:, None] / plain.scale_ + plain.centre_ - X).max(axis=2).min() > 0.1


def test_trees_after_a_line_are_a_forest_on_the_residuals_of_ridge_regression():
    X, y = table(0, rows=130)
    line = Ridge(0.05 * 100).fit(X[:100], y[:100])
    forest = ExtraTreesRegressor(300, max_features=0.5, min_samples_split=12, random_state=0)
    forest.fit(X[:100], (y - line.predict(X))[:100])
    ours = RandomTreesRegressor(300, after_line=True).fit(X[:100], y[:100])
    assert np.abs(ours.predict(X[100:]) - (line.predict(X) + forest.predict(X))[100:]).mean() < 0.05


def test_the_marginal_likelihood_is_scikit_learns():
    X, y = make_friedman1(40, 5, noise=0.5, random_state=0)
    y, found = y - y.mean(), []
    for logs in np.random.default_rng(0).normal(-0.5, 0.7, (3, 6)):
        loss, slopes = evidence_loss(logs, X, y)
        kernel = RBF(np.exp(-logs[:-1]) / np.sqrt(2)) + WhiteKernel(np.exp(logs[-1]))
        variance = y @ np.linalg.solve(kernel(X), y) / len(y)
        theirs = GaussianProcessRegressor(variance * kernel, optimizer=None).fit(X, y)
        found.append(loss + theirs.log_marginal_likelihood_value_)
        assert slopes == pytest.approx(approx_fprime(logs, lambda at: evidence_loss(at, X, y)[0]), abs=1e-4)
    assert found == pytest.approx([-20 * np.log(2 * np.pi * np.e)] * 3)


def test_a_gaussian_process_finds_the_columns_that_count():
    X, y = make_friedman1(600, noise=0.5, random_state=1)
    model = GaussianProcess().fit(X[:200], y[:200])
    assert model.scale_[:3].min() > 3 * model.scale_[5:].max() and model.score(X[200:], y[200:]) > 0.96
    assert GaussianProcess().fit(X[:9], np.ones(9)).predict(X[9:12]) == pytest.approx(1)


def test_splines_find_an_optimum_between_three_levels():
    X = np.tile(np.array(list(product((150.0, 165, 180), (1, 2, 3)))), (4, 1))
    y = X[:, 1] - (X[:, 0] - 160) ** 2 / 20 + np.random.default_rng(0).normal(0, 0.2, len(X))
    fine = np.column_stack([np.linspace(150, 180, 61), np.full(61, 2)])
    assert fine[SplineRegressor(cv=4).fit(X, y).predict(fine).argmax(), 0] == pytest.approx(160, abs=0.5)
