import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cvstudio.analysis.model.coefficients import kept_coefficients
from cvstudio.analysis.validation.fits import make_fit
from cvstudio.engine.fit import Query, Rows
from cvstudio.estimators.pooling import pooled_freedom
from cvstudio.estimators.regression import PooledRegression
from cvstudio.estimators.units import LeastSquares
from cvstudio.project.options import ReportOptions
from cvstudio.report.blocks.document import Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.methods import methods_blocks
from cvstudio.report.pages.model import model_view
from tests.model_cases import printed, with_analyses
from tests.pooled_cases import QUESTIONS, R, figures, predicted, regression, whole, with_gaps
from tests.simulations.imputation import rates
from tests.support import plan_of, results_of, script_estimates

SHARED = Path(__file__).parents[4] / "shared" / "data" / "reference"


def methods(results):
    return " ".join(block.text for block in methods_blocks(results, ReportOptions()) if isinstance(block, Text))


@pytest.mark.parametrize("kind", QUESTIONS)
def test_mices_own_imputations_pool_to_its_figures(kind, monkeypatch):
    plain = PooledRegression._draws

    def draws(model):
        if len(model.X_) < len(whole()):
            return plain(model)
        tables = np.tile(model.X_, (len(R["few"]), 1, 1))
        for table, values in zip(tables, R["few"], strict=True):
            table[R["gaps"]["a"], 0], table[R["gaps"]["g"], 3] = values["a"], values["g"]
        return tables[:, model.gaps_]

    monkeypatch.setattr(PooledRegression, "_draws", draws)
    # cmprsk also allows for having estimated the censoring.
    tolerance = {"rtol": 0.03, "atol": 2e-3} if kind == "fine_gray" else {"rtol": 1e-3, "atol": 1e-5}
    np.testing.assert_allclose(figures(regression(kind)), R["pooled_from_few"][kind], **tolerance)


@pytest.mark.parametrize("kind", QUESTIONS)
def test_our_imputations_agree_with_mices(kind):
    ours, theirs = figures(regression(kind, prepare={"imputations": 60})), np.array(R["pooled_from_many"][kind])
    widths = theirs[:, 2] - theirs[:, 1]
    assert (abs(ours[:, 0] - theirs[:, 0]) < 0.1 * widths).all()
    np.testing.assert_allclose(ours[:, 2] - ours[:, 1], widths, rtol=0.12)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_pima_agrees_with_mice():
    values = json.loads((SHARED / "reference.json").read_text())["mice_pima"]["values"]
    exact, frame = values["rubin_exact"], pd.read_csv(SHARED / "pima_gaps.csv")
    increases = 1.05 * np.var(exact["estimates"], axis=1, ddof=1) / np.mean(exact["variances"], axis=1)
    assert [pooled_freedom(one, 20, exact["df_complete"]) for one in increases] == pytest.approx(exact["df"], rel=1e-6)
    data = {"target": "type", "positive": "Yes", "features": list(frame)[:-1]}
    results = regression("ordinary_logistic", frame, data)
    for key, name, tolerance in (("coefficients", "pooled", 0.5), ("complete_cases", "complete_cases", 1e-5)):
        theirs = pd.DataFrame(values[name]).T[1:]
        assert (abs(figures(results, key)[:, 0] - theirs.estimate) < tolerance * theirs.se).all()


def test_complete_cases_stand_beside_the_pooled_figures():
    results = regression("ordinary_logistic")
    np.testing.assert_allclose(
        figures(results, "complete_cases", ("estimate", "p")), R["complete_cases"][1:], rtol=1e-5
    )
    (table,) = [one for one in model_view(results, {}).blocks if isinstance(one, Grid) and "complete_cases" in one.key]
    assert f"(n = {len(with_gaps().dropna())})" in table.headers[3]


def test_gaps_invent_no_effect_where_the_median_does():
    assert rates("linear", "at random", range(12), "median")[0] > 0.8
    false, covered = rates("linear", "at random", range(12))
    assert false < 0.2 and covered > 0.8


def test_it_is_the_default_only_with_gaps_and_can_be_turned_off():
    assert regression("linear", whole()).plan.study.prepare.impute == "median"
    assert printed(regression("linear"))["equation"]["imputations"] == 20
    once = regression("linear", prepare={"impute": "median"})
    assert "imputations" not in printed(once)["equation"] and "chained equations" not in methods(once)


def test_the_methods_say_what_each_model_did():
    said = methods(regression("linear", models=[{"kind": "linear"}, {"kind": "lasso"}]))
    assert "For Linear regression, missing values were assumed to be missing at random, and were imputed 20" in said
    assert "For Lasso, a simpler rule was used. Missing numbers were replaced by the median." in said
    assert "not standardised as glmnet would" in said


def test_a_held_rows_outcome_and_neighbours_play_no_part():
    results = regression("ordinary_logistic", terms={"choose": "screen"})
    task, learner, held = results.plan.task, results.learner(results.models[0]), np.arange(200, 250)
    fit = make_fit(task, learner, Rows(np.arange(200)), [Query(Rows(held)), Query(Rows(held[:1]))])
    flipped = replace(task, y=np.append(task.y[:200], 1 - task.y[200:]))
    (every, first), (again, _first) = (predicted(one, fit) for one in (task, flipped))
    np.testing.assert_array_equal(every.probabilities, again.probabilities)
    np.testing.assert_allclose(every.probabilities[:1], first.probabilities)


def test_a_new_rows_gap_is_estimated_from_its_neighbour():
    results = regression("linear")
    stand_in = printed(results)["equation"]["stand_ins"]["a"]
    assert stand_in["weights"]["b"] == pytest.approx(np.polyfit(whole().b, whole().a, 1)[0], rel=0.15)
    rows = np.array([[np.nan, 2, 0, 0], [stand_in["intercept"] + 2 * stand_in["weights"]["b"], 2, 0, 0]])
    assert np.ptp(kept_coefficients(results, results.models[0]).equation.sums(rows)) < 1e-9


def test_the_univariable_table_is_imputed_from_all_the_columns():
    results = with_analyses(regression("linear", prepare={"imputations": 40}), "univariable")
    estimate, low, high, _p = figures(results, "univariable")[0]
    assert estimate == pytest.approx(np.polyfit(whole().a, whole().amount, 1)[0], abs=(high - low) / 4)
    assert figures(results, "univariable")[1, 0] == pytest.approx(np.polyfit(whole().b, whole().amount, 1)[0])
    assert [one.equation.imputations for one in results.analyses[-1].value.equations] == [40, 1, 1, 40]


@pytest.mark.parametrize("kind", QUESTIONS)
def test_the_script_gives_the_same_score(kind, tmp_path):
    with_gaps().to_csv(path := tmp_path / "table.csv", index=False)
    terms = {"choose": "screen" if kind == "cox" else "lasso", "splines": ["a"], "interactions": [["b", "g"]]}
    results = regression(kind, path, terms=terms, prepare={"imputations": 3}, analyses={})
    model = results.models[0]
    estimate = model.scores[results.plan.metric.key].estimate
    assert script_estimates(results, path, [model.name]) == pytest.approx({model.name: estimate})


def test_many_rows_with_few_gaps_get_fewer_imputations():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(21_000, 2)), columns=["x", "y"])
    frame.loc[::10, "x"] = np.nan
    study = {"models": [{"kind": "linear"}], "splitter": {"kind": "kfold"}}
    assert plan_of(frame, data={"group": "", "time": ""}, **study).study.prepare.imputations == 10


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(3, 30), st.floats(0, 0.95), st.integers(0, 3), st.integers(0, 10_000))
def test_any_pattern_of_gaps_is_filled_with_values_that_were_seen(rows, share, categories, seed):
    random = np.random.default_rng(seed)
    X = np.c_[random.normal(size=(rows, 3 - categories)) * 1e6, random.integers(3, size=(rows, categories))]
    X[random.random(X.shape) < share] = np.nan
    model = PooledRegression(LeastSquares(), "identity", categories, 2).fit(X, random.normal(size=rows))
    for place, values in zip(np.nonzero(model.gaps_)[1], model.draws_.T, strict=True):
        assert np.isin(values, X[:, place]).all() or np.isnan(X[:, place]).all()
    assert np.isfinite(model.predict(np.vstack([X, np.full(3, np.nan), np.full(3, -1)]))).all()


@pytest.mark.parametrize(("gaps", "is_judged"), [(8, True), (48, False)])
def test_with_groups_many_gaps_leave_intervals_to_the_complete_rows(gaps, is_judged):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(40), 4)
    frame = pd.DataFrame({"clinic": groups, "x": random.normal(size=40)[groups], "z": random.normal(size=160)})
    frame["y"], frame.loc[: gaps - 1, "x"] = frame["x"] + random.normal(size=160), np.nan
    study = {"models": [{"kind": "linear"}], "prepare": {"impute": "multiple"}, "analyses": {"coefficients": {}}}
    results = results_of(frame, data={"group": "clinic", "time": ""}, **study)
    found = kept_coefficients(results, results.chosen)
    assert bool(found.inference) == is_judged and (is_judged or "ignores the groups" in str(found.why_no_inference))
    assert found.on_complete_rows.inference.clusters == 40 - gaps // 4
