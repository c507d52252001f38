"""What the model will be used on."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import GroupKFold, KFold, cross_val_score

from cvstudio.cli.as_json import plan_json
from cvstudio.errors import InputError
from cvstudio.planning.planner import make_plan
from cvstudio.report.sentences.basis import score_texts
from cvstudio.report.sentences.verdict import verdict
from cvstudio.script_library.belonging import id_starts, run_codes
from cvstudio.study import patched
from tests.planning.doubtful_tables import DEPENDENT, clean, made, mixtures, places, series, shops, visits
from tests.support import codes, models, plan_of, results_of, script_estimates

UNNAMED = [table for table, setting in DEPENDENT.items() if setting == "related"]


def chosen(plan, kind):
    use = next(use for use in plan.basis.uses if use.kind == kind)
    return make_plan(patched(plan.written, use.patch), plan.table)


@pytest.mark.parametrize(("table", "setting"), DEPENDENT.items())
def test_the_cautious_use_is_assumed_and_any_use_can_follow_any_other(table, setting):
    first = plan = plan_of(made(table).reset_index(drop=True))
    assert getattr(plan.study.data, setting) and not plan.basis.is_use_chosen
    assert "new_rows" in [use.kind for use in plan.basis.open_uses]
    for label in [*(use.label for use in plan.basis.uses), plan.basis.use.label]:
        use = next(use for use in plan.basis.uses if use.label == label)
        plan = make_plan(patched(plan.written, use.patch), plan.table)
        assert (plan.basis.use.label, plan.basis.is_use_chosen) == (label, True)
        policy = {"new_rows": "rows", "new_groups": "groups", "later": "time"}[use.kind]
        assert plan.task.policy == policy or plan.task.copy_columns
        assert not [finding for finding in plan.findings if finding.severity == "error"]
    assert plan.study == first.study


@pytest.mark.parametrize("table", UNNAMED)
@pytest.mark.parametrize("seed", [1, 2])
def test_no_subject_straddles_a_split_though_no_column_names_it(table, seed):
    frame = made(table, seed)
    plan, who = plan_of(frame.reset_index(drop=True)), frame.index
    assert not any({*who[split.train.indices]} & {*who[split.validation.indices]} for split in plan.splits)


@pytest.mark.parametrize("table", DEPENDENT)
def test_the_script_and_the_completed_study_repeat_the_splits(table, tmp_path):
    made(table).to_csv(path := tmp_path / "table.csv", index=False)
    results = results_of(path, models=models("knn"))
    plan = results.plan
    estimates = {model.name: model.scores[plan.metric.key].estimate for model in results.models}
    assert script_estimates(results, path) == pytest.approx(estimates)
    again = make_plan(plan.study, plan.table)
    assert [*again.splits[-1].validation.indices] == [*plan.splits[-1].validation.indices]


def test_quick_scores_are_near_those_of_a_full_forest():
    frame = made(mixtures)
    uses = {use.kind: use.score for use in plan_of(frame, metrics=["root_mean_squared_error"]).basis.uses}
    X, forest = frame.drop(columns="y"), ExtraTreesRegressor(30, random_state=0)
    for kind, folds in {"new_groups": GroupKFold(5), "new_rows": KFold(5, shuffle=True, random_state=0)}.items():
        groups = frame["a"] if kind == "new_groups" else None
        scores = cross_val_score(forest, X, frame["y"], cv=folds, groups=groups, scoring="neg_root_mean_squared_error")
        assert uses[kind] == pytest.approx(-scores.mean(), abs=0.25 * frame["y"].std())


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([None, "a", "y"]))
def test_a_clean_table_is_split_at_random_however_it_is_sorted(seed, key):
    frame = made(clean, seed)
    plan = plan_of(frame.sort_values(key) if key else frame)
    assert (plan.questions, plan.task.policy, plan.left_out) == ((), "rows", {})


def test_a_design_grid_is_no_order_in_time():
    grid = pd.MultiIndex.from_product([range(4), range(6), range(8)], names=[*"abc"]).to_frame(index=False)
    y = grid["a"] ** 2 * 3 + grid["b"] + grid["c"] / 4 + np.random.default_rng(0).normal(size=len(grid)) / 4
    assert plan_of(grid.assign(y=y.round(2))).task.policy != "time"


def test_a_panel_offers_later_weeks_and_new_shops():
    plan = plan_of(made(shops))
    assert (plan.basis.use.kind, plan.study.data.time, plan.study.data.series) == ("later", "date", "shop")
    new_shops = chosen(plan, "new_groups")
    assert new_shops.study.data.group == "shop" and "shop" not in new_shops.study.data.features
    assert chosen(new_shops, "later").study.data == plan.study.data


def test_coordinates_that_do_not_change_the_score_are_only_offered():
    frame = made(places).assign(y=made(clean, 1, rows=300)["y"], a=made(clean, 1, rows=300)["a"])
    basis = plan_of(frame).basis
    assert (basis.use.kind, basis.open_uses, basis.uses[1].kind) == ("new_rows", [], "new_groups")


def test_a_splitter_that_was_chosen_is_kept_until_another_use_is():
    plan = plan_of(made(series), splitter={"kind": "kfold", "shuffle": True})
    assert (plan.splitter.kind, plan.basis.use.kind) == ("kfold", "new_rows")
    assert chosen(plan, "later").splitter.kind == "time_series"


def test_a_splitter_that_cuts_through_written_replicates_is_an_error():
    plan = plan_of(made(mixtures), data={"together": ["a"]}, splitter={"kind": "kfold"})
    assert "groups_ignored" in codes(plan)


@pytest.mark.parametrize("related", [{"by": "restart"}, {"by": "near_copies", "columns": ["word"]}])
def test_related_rows_without_fitting_columns_are_refused(related):
    with pytest.raises(InputError, match="related"):
        plan_of(made(clean).assign(word=["p", "q"] * 100), data={"related": related})


def test_the_verdict_gives_both_figures_until_the_use_is_chosen():
    results = results_of(made(visits).reset_index(drop=True), models=models("knn"))
    figures = score_texts([use.score for use in results.plan.basis.uses])
    assert f"{figures[0]} for more rows like these" in verdict(results).text
    results = results_of(made(visits).reset_index(drop=True), data={"group": "patient_id"}, models=models("knn"))
    assert "more rows like these" not in verdict(results).text


def test_the_json_holds_the_settings_of_each_use():
    rows, groups = plan_json(plan_of(made(visits).reset_index(drop=True)))["uses"]
    assert (rows["kind"], rows["assumed"], groups["kind"], groups["assumed"]) == ("new_rows", False, "new_groups", True)
    assert groups["settings"] == {"data": {"group": "patient_id", "time": ""}} and rows["score"] > groups["score"] + 0.2


@pytest.mark.parametrize(
    ("ids", "parts", "starts"),
    [
        (["P12-left", "P7_2", "患者3甲", None], 2, ["P12", "P7", "患者3", None]),
        (["309_1", "3411_15"], 1, ["309", "3411"]),
        ([1011.0, 952.0], -1, ["101", "95"]),
    ],
)
def test_the_start_of_an_id(ids, parts, starts):
    assert [None if pd.isna(one) else one for one in id_starts(pd.Series(ids), parts)] == starts


@given(st.lists(st.integers(3, 9), min_size=1, max_size=8), st.sampled_from([1, -1]))
def test_a_counter_that_goes_up_or_down_gives_its_runs(sizes, direction):
    counter = np.concatenate([np.arange(size) for size in sizes]) * float(direction)
    assert np.bincount(run_codes(counter)).tolist() == sizes


def measured_twice():
    random = np.random.default_rng(0)
    y = np.repeat(random.normal(size=80), 2)
    frame = pd.DataFrame({"Sample": np.repeat([f"M{n:03}" for n in range(80)], 2), "pass": np.tile([1, 2], 80), "y": y})
    return frame.assign(x=y + random.normal(0, 0.3, 160))


def test_the_number_of_a_repeat_is_left_out_unless_it_helps():
    frame = measured_twice()
    plan = plan_of(frame)
    assert plan.study.data.features == ["x"]
    mend = next(finding.mend for finding in plan.findings if finding.code == "repeat_number")
    assert "pass" in make_plan(patched(plan.written, mend.patch), plan.table).study.data.features
    assert "pass" in plan_of(frame.assign(x=frame["x"] + 3 * frame["pass"])).study.data.features
    assert (
        "pass"
        in plan_of(
            frame.assign(y=frame["x"] + np.linspace(0, 1, 160) % 0.1 * 9), data={"group": "Sample"}
        ).study.data.features
    )


def test_what_is_measured_once_for_each_subject_is_no_second_grouping():
    once = np.repeat(np.random.default_rng(1).normal(50, 3, (80, 2)).round(1), 2, axis=0)
    plan = plan_of(measured_twice().assign(water=once[:, 0], salt=once[:, 1]))
    assert plan.study.data.group == "Sample" and len(plan.basis.uses) == 2
