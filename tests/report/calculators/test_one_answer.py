"""Whatever the study, a case gets one answer everywhere. CVSTUDIO_TEST_SEEDS=100-400 tries more of them."""

import os

import numpy as np
import pandas as pd
import pytest

from cvstudio.analysis.model.case import CasePredictor
from cvstudio.analysis.model.coefficients import kept_coefficients
from cvstudio.analysis.model.handover import CannotLeave
from cvstudio.cli.as_json import results_json
from cvstudio.engine.fit import content_key
from cvstudio.engine.progress import Watch
from cvstudio.project.project import Project
from cvstudio.project.storage import load_project, save_project
from cvstudio.report.calculators import why_no_workbook
from tests import calculator_cases as cases
from tests.outside_programs import recalculated
from tests.random_studies import OUTCOMES, clinic, drawn_study
from tests.support import script_estimates

SEEDS = range(*map(int, os.environ.get("CVSTUDIO_TEST_SEEDS", "0-16").split("-")))


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    made = {}

    def study(seed):
        if seed not in made:
            made[seed] = drawn_study(seed, tmp_path_factory.mktemp("study"))
        return made[seed]

    return study


@pytest.fixture(params=SEEDS)
def drawn(request, studies):
    found = studies(request.param)
    print(found.study.written())
    return found


def new_rows():
    frame = clinic(15, seed=1000).drop(columns=[*OUTCOMES, "stands_for", "cases", "joined"])
    frame.loc[1, "stage"], frame.loc[2, "income"] = "IV", None
    return frame


def predicted(results, folder):
    return cases.from_file(results, results.models[0], new_rows(), folder)


def test_a_reopened_project_predicts_as_a_fresh_fit_does(drawn, tmp_path):
    results = drawn.results
    save_project(Project(drawn.study, results.plan.table).with_run(results), tmp_path / "saved.cvstudio")
    reopened = load_project(tmp_path / "saved.cvstudio").results
    pd.testing.assert_frame_equal(predicted(reopened, tmp_path), predicted(drawn.refitted, tmp_path))


def test_the_form_predicts_as_a_file_is(drawn, tmp_path):
    results, task = drawn.results, drawn.results.plan.task
    expected, predictor = predicted(results, tmp_path), CasePredictor(results, results.models[0])
    for line, row in enumerate(cases.rows_as_read(results, tmp_path / "new.csv")[:4]):
        case = predictor.predict(dict(enumerate(row.tolist())), cases.ENGINE, Watch())
        for header, values in task.target.prediction_columns(case.made).items():
            assert values[0] == pytest.approx(expected[header][line]), header


def test_the_web_page_predicts_as_a_file_is(drawn, browser, tmp_path):
    try:
        cases.check_page(browser, drawn.results, drawn.results.models[0], new_rows(), tmp_path)
    except CannotLeave:
        assert drawn.results.models[0].model.kind in cases.MADE_OF_ROWS


def test_the_workbooks_predict_as_a_file_is(studies, tmp_path):
    """All at once, since Calc is slow to start."""
    expected, paths = [], []
    for seed in SEEDS:
        results, rows = studies(seed).results, [0, 1, 3]
        kept = kept_coefficients(results, model := results.models[0])
        if kept and not why_no_workbook(results, model, kept.equation):
            made = cases.workbook_columns(results, predicted(results, tmp_path)).iloc[rows]
            is_score = kept.equation.link == "score" and model.cut_off is None  # it then shows no probability
            expected += made.to_numpy(object)[:, -1 if is_score else 0 :].tolist()
            typed = cases.typed_cases(results, new_rows(), tmp_path / "new.csv").iloc[rows]
            paths += cases.workbooks_for(results, model, typed, tmp_path, f"seed-{seed}")
    assert paths
    for path, values in zip(recalculated(paths, tmp_path), expected, strict=True):
        assert cases.workbook_answers(path)[-len(values) :] == pytest.approx(values), path.name


def test_the_script_gives_the_score(drawn, tmp_path):
    results = drawn.results
    drawn.frame.to_csv(tmp_path / "table.csv", index=False)
    ours = {model.name: model.scores[results.plan.metric.key].estimate for model in results.ranked}
    assert script_estimates(results, tmp_path / "table.csv") == pytest.approx(ours, abs=1e-5)


def test_locked_outcomes_change_nothing_before_a_reveal(drawn, tmp_path):
    plan, frame = drawn.results.plan, drawn.frame.copy()
    locked = np.setdiff1d(*(plan.unedited_rows[plan.task.table_rows[rows]] for rows in (plan.test, plan.development)))
    frame.loc[locked, OUTCOMES] = frame.loc[locked[:2], OUTCOMES].iloc[locked % 2].to_numpy()
    frame.loc[locked, ["pressure", "months"]] = drawn.frame.loc[locked, ["pressure", "months"]] * [1.5, 1]
    frame.loc[locked, "months"] *= np.where(frame.months[locked] > 1, 3, 1)  # the rest do not reach a landmark
    before, after = drawn.refitted, drawn.run_on(frame)
    assert len(locked) and content_key(before.plan.study) == content_key(after.plan.study)
    assert content_key(results_json(before)["models"]) == content_key(results_json(after)["models"])
    pd.testing.assert_frame_equal(predicted(before, tmp_path), predicted(after, tmp_path))


def test_the_order_of_the_rows_changes_a_model_only_by_chance(drawn, tmp_path):
    """Sorted by outcome is the order that would show it. Chance is what shuffling does, which may take some tries."""

    def numbers(rows):
        made = predicted(drawn.run_on(rows, test_set={"size": 0}), tmp_path)
        return made.filter(regex="^(prediction$|probability_|risk)").select_dtypes(float).to_numpy()

    in_order, shuffled = numbers(drawn.frame.sort_values([drawn.study.data.target, "months"])), []
    for seed in range(20):
        shuffled.append(numbers(drawn.frame.sample(frac=1, random_state=seed)))
        by_chance = max(np.abs(one - other).mean() for one in shuffled for other in shuffled)
        distance = min(np.abs(in_order - one).mean() for one in shuffled)
        if distance <= 1.5 * by_chance + 1e-4 * np.abs(in_order).mean():
            return
    pytest.fail(f"sorting moves the predictions by {distance}, and shuffling by at most {by_chance}")
