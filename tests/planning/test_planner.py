import numpy as np
import pandas as pd
import pytest

from cvstudio.data.reading import read_table
from cvstudio.errors import InputError
from cvstudio.planning.models.spaces import widened
from cvstudio.planning.planner import make_plan
from cvstudio.study import Range, from_plain, patched
from tests.support import codes, models, plan_of
from tests.tables import UNRELATED, mixed_table


def plain(rows=90, **settings):
    return mixed_table(rows, **settings)[["a", "b", "c", "colour", "y"]]


def finding(plan, code):
    return next(found for found in plan.findings if found.code == code)


def mended(plan, code):
    return make_plan(patched(plan.written, finding(plan, code).mend.patch), plan.table)


@pytest.mark.parametrize(
    ("frame", "target", "said"),
    [
        (plain(), "colours", "no column “colours”.*colour"),
        (plain().assign(y=3), "y", "constant"),
        (plain().head(5), "y", "Only 5 rows"),
        (plain().assign(y=np.nan), "y", "Only 0 rows"),
        (plain().assign(y=[f"name {row}" for row in range(90)]), "y", "90 different values"),
        (mixed_table(), "day", "holds dates"),
        (plain()[["y"]], "y", "No column is left"),
    ],
)
def test_a_bad_target_is_named(frame, target, said):
    with pytest.raises(InputError, match=said):
        plan_of(frame, target)


@pytest.mark.parametrize(
    ("model", "said"),
    [
        ({"kind": "linear"}, "cannot be used when the target has classes"),
        ({"kind": "knn", "params": {"neighbours": 3}}, "“neighbours” is not a setting"),
        ({"kind": "knn", "params": {"n_neighbors": 0}}, "cannot be 0"),
        ({"kind": "knn", "search": {"space": {"n_neighbors": []}}}, "no candidate"),
        ({"kind": "svm", "search": {"space": {"C": {"log_uniform": [5, 1]}}}}, "no candidate"),
        ({"kind": "svm", "search": {"kind": "grid", "space": {"C": {"uniform": [1, 5]}}}}, "needs a list"),
        (
            {
                "kind": "svm",
                "search": {"kind": "grid", "space": {name: [*range(1, 31)] for name in ("C", "gamma", "degree")}},
            },
            "27,000",
        ),
        ({"kind": "svm", "search": {"splitter": {"kind": "kfold", "n_splits": 80}}}, "80 folds"),
    ],
)
def test_a_bad_model_is_caught_before_any_fit(model, said):
    with pytest.raises(InputError, match=said):
        plan_of(plain(), models=[model])


def test_rows_without_a_target_are_set_aside_and_counted():
    frame = plain()
    frame.loc[[0, 5, 7], "y"] = None
    plan = plan_of(frame, "Y ")
    assert "3 rows have no value" in str(finding(plan, "missing_target").message)
    assert set(range(90)) - set(plan.task.table_rows) == {0, 5, 7}


@pytest.mark.parametrize(
    ("rows", "kind", "folds", "test_rows"),
    [
        (90, "repeated_stratified_kfold", 5, 0),
        (2000, "stratified_kfold", 10, 0),
        (20_000, "stratified_kfold", 5, 4000),
        (100_000, "holdout", None, 20_000),
    ],
)
def test_size_decides_the_recommended_validation(rows, kind, folds, test_rows):
    plan = plan_of(plain(rows))
    assert (plan.splitter.kind, plan.splitter.n_splits, len(plan.test)) == (kind, folds, test_rows)
    assert plan.reasons.keys() == {"task", "positive", "columns", "splitter", "test_set", "metric", "search"}


@pytest.mark.parametrize("sample", ["iris", "diabetes", "synthetic_visits", "synthetic_sales"])
def test_a_completed_study_plans_to_itself(sample):
    plan = plan_of(sample, models=[{"kind": "knn", "search": {}}])
    again = make_plan(plan.study, plan.table)
    assert again.study == plan.study
    assert [split.validation.key for split in again.splits] == [split.validation.key for split in plan.splits]


def test_the_default_acts_and_one_click_undoes_each_step():
    visits, sales = plan_of("synthetic_visits"), plan_of("synthetic_sales")
    assert (visits.study.data.group, visits.splitter.kind) == ("patient_id", "stratified_group_kfold")
    assert {"patient_id", "days_to_return"} == visits.left_out.keys()
    assert mended(visits, "subject_found").task.groups is None
    kept = mended(visits, "giveaway")
    assert "days_to_return" in kept.study.data.features
    assert "days_to_return" not in mended(kept, "giveaway_used").study.data.features
    assert (sales.study.data.time, sales.splitter.kind) == ("month", "time_series")
    assert mended(sales, "time_found").splitter.kind == "repeated_kfold"


def test_identifiers_and_constants_are_left_out():
    plan = plan_of(plain().assign(number=range(1, 91), same=1.0))
    assert plan.left_out.keys() == {"number", "same"}
    assert "number" in mended(plan, "identifier_columns").study.data.features
    assert finding(plan, "constant_columns").columns == ("same",)


def test_copies_stay_together():
    frame = pd.concat([plain(), plain().head(50)], ignore_index=True)
    plan = plan_of(frame)
    for split in plan.splits:
        assert not set(frame["a"][split.train.indices]) & set(frame["a"][split.validation.indices])
    assert mended(plan, "copied_rows").task.groups is None


@pytest.mark.parametrize(
    ("sample", "code"), [("synthetic_visits", "groups_ignored"), ("synthetic_sales", "order_ignored")]
)
def test_a_splitter_that_leaks_is_obeyed_and_comes_first(sample, code):
    plan = plan_of(sample, splitter={"kind": "kfold", "shuffle": True})
    assert (plan.splitter.kind, plan.findings[0].code, plan.findings[0].severity) == ("kfold", code, "error")
    assert code not in codes(mended(plan, code))


def test_with_subjects_and_time_the_user_chooses_the_question():
    plan = plan_of(mixed_table(), data=UNRELATED | {"group": "subject", "time": "day"})
    future = mended(plan, "subjects_and_time")
    assert (plan.task.policy, future.task.policy) == ("groups", "time")
    assert "groups_ignored" not in codes(future)


def test_time_stays_a_feature_when_new_subjects_are_predicted():
    plan = plan_of(mixed_table(), data={"group": "subject", "time": "day"})
    assert "day" in plan.study.data.features and "day" in mended(plan, "subjects_and_time").left_out


def test_a_subject_is_found_even_among_written_features():
    assert plan_of("synthetic_visits", data={"features": ["age", "patient_id"]}).task.policy == "groups"


def test_an_analysis_of_an_unknown_model_is_refused():
    assert plan_of(plain(), analyses={"importance": {"models": ["splines", "LightGBM"]}}).study.analyses.importance
    with pytest.raises(InputError, match="the model “Forest”"):
        plan_of(plain(), analyses={"importance": {"models": ["Forest"]}})


def test_rows_that_cannot_be_placed_are_set_aside():
    frame = mixed_table()
    frame.loc[:3, ["subject", "day"]] = None
    for data, code in (({"group": "subject"}, "blank_subjects"), ({"time": "day"}, "blank_times")):
        plan = plan_of(frame, data=UNRELATED | data)
        assert len(plan.task.y) == 86 and "4 rows have no" in str(finding(plan, code).message)


def shifted_in_time():
    frame = mixed_table(400)
    return frame.assign(a=frame["a"] + 5 * (frame["day"] > frame["day"].quantile(0.8)))


@pytest.mark.parametrize(
    ("code", "frame", "settings"),
    [
        ("rare_class", plain().assign(y=["rare"] * 3 + ["usual"] * 87), {}),
        ("imbalanced_classes", plain(900).assign(y=np.arange(900) % 20 == 0).astype({"y": str}), {}),
        (
            "more_columns_than_rows",
            pd.DataFrame(np.random.default_rng(0).random((20, 30))).add_prefix("x").rename(columns={"x0": "y"}),
            {},
        ),
        ("small_folds", plain(), {"splitter": {"kind": "kfold", "n_splits": 30}}),
        ("little_training", plain(), {"splitter": {"kind": "holdout", "test_size": 0.7}}),
        ("heavy_missingness", plain().assign(c=lambda frame: frame["c"].where(frame["c"] > 0.3)), {}),
        ("test_set_differs", shifted_in_time(), {"data": UNRELATED | {"time": "day"}, "test_set": {"size": 0.2}}),
        ("search_not_nested", plain(), {"models": [{"kind": "knn", "search": {"nested": False}}]}),
    ],
)
def test_each_check_fires_and_its_mend_works(code, frame, settings):
    plan = plan_of(frame, **settings)
    if finding(plan, code).mend and code != "more_columns_than_rows":
        assert code not in codes(mended(plan, code))


def test_a_long_tailed_target_is_ranked_by_absolute_error():
    frame = plain(classes=0)
    assert plan_of(frame).metric.key == "root_mean_squared_error"
    assert plan_of(frame.assign(y=np.exp(frame["y"]))).metric.key == "mean_absolute_error"


def test_an_ordinary_table_has_no_findings():
    assert codes(plan_of(plain(300))) == []


def test_models_get_distinct_names_and_the_baseline_comes_last():
    plan = plan_of(plain(), models=models("tree", "tree"))
    assert [*map(str, plan.model_labels)] == ["Decision tree", "Decision tree 2", "Baseline"]


def test_a_range_is_widened_only_at_its_edge_and_within_bounds():
    def wider(kind, name, values, best):
        return widened(kind, "classification", name, values, best, rows=100)

    assert wider("svm", "C", [0.1, 1.0, 10.0], 10.0) == [0.1, 1.0, 10.0, 100.0, 1000.0]
    assert wider("svm", "C", [0.1, 1.0, 10.0], 1.0) is None
    assert wider("knn", "n_neighbors", [1, 3, 5], 1) is None
    assert wider("svm", "C", Range(log_uniform=(0.1, 10.0)), 0.11) == Range(log_uniform=(0.001, 10.0))


WITH_TEST_FILE = from_plain({"data": {"file": "table.csv", "target": "y"}, "test_set": {"file": "test.csv"}})


@pytest.fixture
def read(tmp_path):
    def read(frame):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return read_table(tmp_path / "table.csv")

    return read


def test_a_test_file_does_not_decide_which_columns_are_useless(read):
    table, test = plain().assign(v1=range(90), site=1), plain(120).tail(30).assign(v1=range(30))
    plan = make_plan(WITH_TEST_FILE, read(table), read(test))
    assert plan.study.data.features == ["a", "b", "c", "colour"]


@pytest.mark.parametrize(("first", "early"), [(90, 0), (89, 1), (40, 30)])
def test_a_test_file_must_be_later_than_the_training_rows(first, early, read):
    table, test = plain().assign(when=range(90)), plain(120).tail(30).assign(when=range(first, first + 30))
    plan = make_plan(patched(WITH_TEST_FILE, {"data": {"time": "when"}}), read(table), read(test))
    found = [finding.message.values["rows"] for finding in plan.findings if finding.code == "test_set_overlaps"]
    assert found == [early] * bool(early)


def test_a_corrected_test_file_is_searched_for_copies_again(read):
    table, copied = read(plain()), plain().head(30)
    assert "test_set_overlaps" in codes(make_plan(WITH_TEST_FILE, table, read(copied)))
    corrected = read(copied.assign(a=copied["a"] + 0.01, b=copied["b"] + 0.01))
    assert "test_set_overlaps" not in codes(make_plan(WITH_TEST_FILE, table, corrected))


@pytest.mark.parametrize(
    ("data", "kind", "code"),
    [
        ({"group": "v1", "time": ""}, "time_series", "groups_ignored"),
        ({"group": "", "time": "v1", "keep_copies_together": True}, "group_kfold", "order_ignored"),
    ],
)
def test_a_splitter_that_keeps_only_the_other_structure_is_reported(data, kind, code):
    assert code in codes(plan_of(plain().assign(v1=np.arange(90) % 30), data=data, splitter={"kind": kind}))


def test_two_years_are_split_between_months():
    random = np.random.default_rng(0)
    tick = random.permutation(240) // 10
    frame = plain(240).assign(year=2023 + tick // 12, month=tick % 12 + 1, y=tick + random.normal(size=240))
    plan = plan_of(frame.assign(day_of_week=random.integers(1, 8, 240)))
    assert (plan.study.data.time, plan.splitter.kind, len(plan.splits)) == ("year", "time_series", 5)
    assert all(tick[split.train.indices].max() < tick[split.validation.indices].min() for split in plan.splits)


def test_an_empty_time_column_is_named_as_the_cause():
    with pytest.raises(InputError, match="fill in the groups and times"):
        plan_of(plain().assign(when=np.nan), data={"time": "when"}, test_set={"size": 0.2})


@pytest.mark.parametrize(("name", "kind"), [("n_estimators", "grid"), ("max_depth", "halving_grid")])
def test_a_costly_model_is_halved_unless_its_candidates_share_one_fit(name, kind):
    forest = {"kind": "random_forest", "params": {"n_estimators": 5000}, "search": {"space": {name: [2, 4, 8]}}}
    assert plan_of(plain(), models=[forest]).models[0].search.kind == kind


def test_subjects_drawn_at_random_do_not_make_a_test_set_look_different():
    random, subject = np.random.default_rng(0), np.arange(900) // 15
    frame = plain(900).assign(patient=subject, a=random.normal(size=60)[subject], b=random.normal(size=60)[subject])
    plans = [plan_of(frame, data={"group": "patient"}, test_set={"size": 0.2}, seed=seed) for seed in range(5)]
    assert not any("test_set_differs" in codes(plan) for plan in plans)
