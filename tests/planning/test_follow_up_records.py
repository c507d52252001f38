"""Follow-up as it is really recorded: competing events, intervals, visits, endpoints, exports and units."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cvstudio.analysis.final_test import check_has_test_set
from cvstudio.errors import InputError
from cvstudio.planning.planner import make_plan, plan_study
from cvstudio.study import patched
from tests.planning.test_follow_up import ROWS, cohort
from tests.support import codes, models, plan_of, table_of

FEATURES = ["age", "dose"]


def answered(plan, code, key):
    question = next(one for one in plan.questions if one.code == code)
    again = make_plan(patched(plan.written, next(one.patch for one in question.answers if one.key == key)), plan.table)
    assert next(one for one in again.questions if one.code == code).answered
    return again


def with_kinds():
    table = cohort(status="outcome", event="died of disease", censored="alive")
    table.loc[table.index[table.outcome != "alive"][:70], "outcome"] = "died of other causes"
    return table


def with_death_column():
    """Three people died only after their follow-up for a relapse had ended."""
    table, random = cohort("rtime", "relapse"), np.random.default_rng(3)
    dies = random.random(ROWS) < 0.5
    late = table.index[dies & (table.relapse == 0)][:3]
    lives_on = table.relapse * random.integers(0, 400, ROWS) + 50 * table.index.isin(late)
    return table.assign(death=dies * 1.0, dtime=table.rtime + lives_on), dies & (table.relapse == 0) & (lives_on == 0)


def intervals():
    """Each subject is switched to a treatment at some time, unless its follow-up ends first."""
    table = cohort("stop", "event").assign(id=np.arange(ROWS), start=0.0, treated=0.0)
    switch = np.random.default_rng(4).integers(1, 900, ROWS)
    is_split = switch < table.stop
    before = table.assign(stop=np.minimum(switch, table.stop), event=table.event * ~is_split)
    return pd.concat([before, table.assign(start=switch, treated=1.0)[is_split]]).sort_values(["id", "start"])


def visits():
    table, random = cohort().assign(patient=np.arange(ROWS)), np.random.default_rng(5)
    rows = pd.concat([table.assign(day=day + random.integers(0, day + 1, ROWS) // 5) for day in (400, 0, 800)])
    return rows[rows.day < rows.futime].assign(dose=lambda own: own.dose + own.day)


def test_other_kinds_of_event_compete_and_are_asked_about():
    plan = plan_of(table := with_kinds(), "outcome")
    assert (plan.study.data.positive, plan.study.data.competing) == ("died of disease", ["died of other causes"])
    assert plan.task.y["competing"].sum() == 70 and {"fine_gray", "cox"} <= {model.kind for model in plan.models}
    other = answered(plan, "event", "died of other causes")
    assert (other.task.y["event"].sum(), other.study.data.competing) == (70, ["died of disease"])
    censored = answered(plan, "competing", "no")
    assert "events_censored" in codes(censored) and not censored.task.target.has_competing
    with pytest.raises(InputError, match="cannot compete"):
        plan_of(table, "outcome", {"competing": ["emigrated"]})


def test_a_death_in_its_own_column_competes_unless_it_came_later():
    table, competes = with_death_column()
    plan = plan_of(table, "relapse")
    assert (plan.task.y["competing"] == competes).all() and plan.study.data.features == FEATURES
    assert not answered(plan, "competing_column", "no").task.target.has_competing
    assert not plan_of(table, "death").task.target.has_competing
    blind = table.set_axis([*FEATURES, "v1", "v2", "v3", "v4"], axis=1)
    named = plan_of(blind, "v2", {"duration": "v1", "competing_columns": ["v3"]})
    assert (named.task.y["competing"] == competes).all() and named.study.data.features == FEATURES


@pytest.mark.parametrize("names", [{}, {"start": "v1", "stop": "v2", "id": "v3"}])
def test_intervals_share_one_clock(names):
    table = intervals().sample(frac=1, random_state=0)
    plan = plan_of(table.rename(columns=names), "event", {"duration": "v2"} if names else {})
    data = plan.study.data
    assert (data.entry, data.group) == (names.get("start", "start"), names.get("id", "id"))
    assert (plan.task.y["time"] == table.stop).all() and (plan.task.y["entry"] == table.start).all()
    assert data.features == [*FEATURES, "treated"] and plan.study.metrics == ["concordance"]


def test_dated_intervals_count_from_each_subjects_first_day():
    table = intervals()
    first = pd.Timestamp("2019-01-01") + pd.to_timedelta(table.id * 3, "D")
    dated = table.assign(**{f"{end} date": first + pd.to_timedelta(table[end], "D") for end in ("start", "stop")})
    y = plan_of(dated.drop(columns=["start", "stop"]), "event").task.y
    assert (y["time"] == table.stop).all() and (y["entry"] == table.start).all()


def test_a_clock_that_is_told_to_restart_is_warned_of():
    assert "clock_restarts" in codes(plan_of(intervals(), "event", {"duration": "stop", "start": "start"}))


def test_a_landmark_takes_what_was_known_then_and_the_outcome_that_followed():
    table, whole = intervals(), cohort()
    plan = plan_of(table, "event", {"landmark": 300})
    then = table[(table.start <= 300) & (table.stop > 300)]
    assert plan.task.frame.treated.tolist() == then.treated.tolist() and "auc_at_horizon" in plan.study.metrics
    assert plan.task.y["time"].tolist() == (whole.futime[then.id] - 300).tolist()
    assert plan.task.y["event"].tolist() == (whole.death[then.id] == 1).tolist()


def test_late_entry_is_assumed_for_an_entry_column_and_asked_about():
    table = cohort()
    table["entry"] = (table.futime * np.random.default_rng(6).uniform(-1, 0.9, ROWS)).clip(0).round()
    plan = plan_of(table, "death")
    assert (plan.task.y["entry"] == table.entry).all() and "survival_forest" not in [one.kind for one in plan.models]
    assert (answered(plan, "entry", "origin").task.y["time"] == table.futime - table.entry).all()
    assert "entry" in answered(plan, "entry", "neither").study.data.features
    with pytest.raises(InputError, match="enter late"):
        plan_of(table, "death", models=models("survival_forest"))


def test_visits_that_repeat_an_outcome_are_one_subject():
    table, whole = visits(), cohort()
    plan = plan_of(table, "death")
    assert (len(plan.task.y), plan.task.y["event"].sum()) == (ROWS, whole.death.sum())
    assert (plan.study.data.group, plan.study.data.features, plan.task.frame.day.max()) == ("patient", FEATURES, 0)
    later = plan_of(table, "death", {"landmark": 500}).task
    assert len(later.y) == (whole.futime > 500).sum() and later.frame.day.between(400, 500).all()
    assert len(plan_of(table, "death", {"visit": ""}).task.y) == len(table)


def test_two_eyes_are_neither_visits_nor_endpoints():
    random, table = np.random.default_rng(7), cohort().assign(id=np.arange(ROWS))
    closes = random.integers(300, 1500, ROWS)
    ends = [random.exponential(1500, ROWS).round() + 1 for _eye in range(2)]
    eyes = [table.assign(eye=eye, futime=np.minimum(end, closes), death=end < closes) for eye, end in enumerate(ends)]
    assert len(plan_of(pd.concat(eyes).astype(float), "death").task.y) == 2 * ROWS


@pytest.mark.parametrize("column", ["PARAMCD", "v9"])
def test_one_of_stacked_endpoints_is_chosen_and_a_cnsr_of_0_is_the_event(column):
    overall = cohort("AVAL", "CNSR", 0.0, 1.0).assign(USUBJID=[f"S{number}" for number in range(ROWS)])
    overall.loc[overall.index[overall.CNSR == 1][::2], "CNSR"] = 2.0
    earlier = overall.assign(AVAL=(overall.AVAL * np.resize([1, 0.5], ROWS)).round())
    plan = plan_of(pd.concat([earlier.assign(**{column: "PFS"}), overall.assign(**{column: "OS"})]), "CNSR")
    assert (plan.study.data.endpoint, plan.study.data.group) == ({column: "OS"}, "USUBJID")
    assert (plan.task.y["event"] == cohort().death).all() and not plan.task.target.has_competing
    assert (answered(plan, "endpoint", "PFS").task.y["time"] == earlier.AVAL).all()


@pytest.mark.parametrize("data", [{}, {"duration": "days_to_death"}, {"duration": "days_to_last_follow_up"}])
def test_the_dead_and_the_living_may_each_have_a_time_column(data):
    whole = cohort()
    last_seen = whole.futime.where(whole.death == 0, (whole.futime // 2).where(whole.index % 3 == 0))
    table = whole.assign(days_to_death=whole.futime.where(whole.death == 1), days_to_last_follow_up=last_seen)
    plan = plan_of(table.drop(columns="futime"), "death", data)
    assert (plan.task.y["time"] == whole.futime).all() and plan.study.data.features == FEATURES


def test_a_time_that_only_one_side_has_is_refused():
    table = cohort()
    with pytest.raises(InputError, match="no follow-up time"):
        plan_of(table.assign(futime=table.futime.where(table.death == 1)), "death", {"duration": "futime"})


def test_a_column_that_is_blank_only_without_follow_up_stays():
    table = cohort()
    table.loc[:19, ["age", "futime"]] = np.nan
    assert plan_of(table, "death").study.data.features == FEATURES


def test_the_end_of_a_difference_goes_though_some_rows_break_it():
    table = cohort().assign(v1=lambda own: own.age * 365.0, v2=lambda own: own.v1 + own.futime)
    table.loc[:3, "v2"] += 3000
    assert "v2" not in plan_of(table, "death").study.data.features


def test_a_picked_number_never_gives_way_to_another_columns_event():
    table = cohort("hours", "Disciplinary failure")
    assert plan_of(table, "hours").task.target.is_amount


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.text("abcxyz_ 随", min_size=1, max_size=8).filter(str.strip))
def test_any_column_can_be_marked_as_the_time(name):
    plan = plan_of(cohort(name := f"q{name}q", "v4"), "v4", {"task": "survival", "duration": name})
    assert (plan.task.y["time"] == cohort().futime).all() and plan.study.data.features == FEATURES


def test_a_nameless_time_with_a_common_closing_day_is_asked_about():
    table = cohort("v3", "v4")
    plan = plan_of(table.assign(v3=table.v3.clip(0, 299), v4=(table.v3 < 299) * table.v4), "v4")
    assert answered(plan, "follow_up", "yes").study.data.duration == "v3"


def test_horizons_are_round_in_the_unit_and_locked_rows_do_not_choose_them():
    table = cohort("months")
    table["months"] /= 15
    plan = plan_of(table, "death", test_set={"size": 0.5})
    assert plan.study.data.horizons == [12, 36, 60] and plan.study.data.horizon == 60
    table.loc[plan.test, "months"] *= 20
    assert plan_of(table, "death", test_set={"size": 0.5}).study.data.horizons == [12, 36, 60]
    assert plan_of(table, "death", {"horizon": 24}).task.target.horizons == (24,)
    assert plan_of(table, "death", {"horizon": 24, "horizons": [36, 12]}).task.target.horizons == (12, 24, 36)


def test_a_cohort_in_another_unit_is_refused_until_its_unit_is_given(tmp_path):
    table = cohort("time")
    table.assign(time=table.time / (365.25 / 12)).to_csv(tmp_path / "months.csv", index=False)
    table.assign(dose=-table.dose).to_csv(tmp_path / "days.csv", index=False)
    plan = plan_of(tmp_path / "months.csv", "death", test_set={"file": str(tmp_path / "days.csv")})
    with pytest.raises(InputError, match="units may differ") as refusal:
        check_has_test_set(plan)
    mended = plan_study(patched(plan.written, refusal.value.mend.patch))
    check_has_test_set(mended)
    assert mended.study.test_set != plan.study.test_set  # or a test score in the wrong unit would be kept
    assert mended.task.y["time"][mended.test] == pytest.approx(mended.task.y["time"][mended.development])
    check_has_test_set(plan_study(patched(plan.written, plan.questions[0].followed.patch)))


def test_one_gap_does_not_take_a_category_out_of_the_hazards_test():
    random = np.random.default_rng(3)
    arm = random.choice(["a", "b"], 400)
    time = random.weibull(np.where(arm == "a", 3, 1)) * np.where(arm == "a", 1.5, 1)
    table = pd.DataFrame({"arm": [None, *arm[1:]], "futime": np.minimum(time, 2.5), "death": (time < 2.5) * 1.0})
    assert "hazards_not_proportional" in codes(plan_of(table, "death"))


@pytest.mark.parametrize(
    ("table", "target", "data"),
    [
        (with_kinds(), "outcome", {}),
        (with_death_column()[0], "relapse", {}),
        (intervals(), "event", {}),
        (visits(), "death", {"landmark": 500}),
    ],
)
def test_the_completed_study_plans_the_same(table, target, data):
    plan = plan_of(table, target, data)
    again = make_plan(plan.study, table_of(table))
    assert again.task.target == plan.task.target and (again.task.y == plan.task.y).all()


@pytest.mark.parametrize(
    ("file", "target", "rows", "events", "gone"),
    [
        ("reference/mgus2.csv", "pstat", 1384, 115, ("death", "futime")),
        ("reference/pbcseq.csv", "status", 312, 140, ("day", "id")),
        ("reference/channing.csv", "cens", 462, 176, ("exit",)),
        ("exports/stacked-endpoints.csv", "CNSR", 280, 177, ("PARAMCD",)),
        ("exports/two-time-columns.tsv", "vital_status", 280, 138, ("days_to_death",)),
    ],
)
def test_real_records(shared_data, file, target, rows, events, gone):
    plan = plan_of(shared_data / file, target)
    assert (len(plan.task.y), plan.task.y["event"].sum()) == (rows, events)
    assert not set(gone) & set(plan.study.data.features)
