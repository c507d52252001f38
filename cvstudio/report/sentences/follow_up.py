"""Sentences about follow-up: its events, its hazard ratios, and the tests that reviewers ask for."""

import numpy as np

from cvstudio.analysis.external.cohorts import Tested, each_file, tested_cohorts
from cvstudio.analysis.predictions.follow_up import final_rows, proportionality_of
from cvstudio.analysis.predictions.horizons import AtHorizon, tested_horizons, validated_horizons
from cvstudio.analysis.predictions.out_of_fold import out_of_fold
from cvstudio.analysis.predictions.risk_groups import GroupTest, group_test
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.data.task import Indices
from cvstudio.engine.explaining.equation import Equation
from cvstudio.estimators.survival import competes
from cvstudio.i18n import _, listing, quoted
from cvstudio.planning.follow_up.hazards import Proportionality
from cvstudio.planning.plan import Plan
from cvstudio.report.sentences.phrases import p_statement, score_text, sentences
from cvstudio.report.sentences.times import horizon_text, with_unit
from cvstudio.targets.survival import as_follow_up


def other_ends(plan: Plan) -> list[tuple[str, np.ndarray]]:
    """Each further kind of event, with the task's rows that ended in it."""
    task = plan.task
    return [
        (str(name), rows) for name, rows in as_follow_up(task.target).other_ends(task.frame, task.y, plan.study.data)
    ]


def headed_ends(plan: Plan) -> list[tuple[str, np.ndarray]]:
    """The same, named for a heading."""
    return [(_("Ended by {end}", end=name), rows) for name, rows in other_ends(plan)]


def events_sentence(plan: Plan, rows: Indices, cohort: str, median_text: str) -> str:
    """`median_text` is the median follow-up as a number, or empty if it is not reached."""
    values = {"cohort": cohort, "count": int(plan.task.y["event"][rows].sum()), "rows": len(rows)}
    if as_follow_up(plan.task.target).has_intervals:
        said = _(
            "In {cohort}, there were {count:,} events in {rows:,} intervals of {subjects:,} subjects.",
            subjects=len(final_rows(plan, rows)),
            **values,
        )
    else:
        said = _("In {cohort}, {count:,} of {rows:,} rows had the event.", **values)
    others = [_("{count:,} ({end})", count=int(marks[rows].sum()), end=name) for name, marks in other_ends(plan)]
    return sentences(
        said,
        _("Another event ended the follow-up of {ends}.", ends=listing(others, len(others))) if others else "",
        _("The median follow-up was {time}.", time=with_unit(plan, median_text)) if median_text else "",
    )


def group_test_sentence(test: GroupTest | None) -> str:
    if test is None:
        return ""
    values = {"statistic": test.statistic, "freedom": test.freedom, "p": p_statement(test.p)}
    values["test"] = _("Gray's test") if test.is_gray else _("the log-rank test")
    if test.is_cross_validated:
        return _(
            "Between the risk groups, {test} gave χ² = {statistic:.1f} (df = {freedom}); with its variance doubled "
            "for cross-validation, {p}.",
            **values,
        )
    return _("Between the risk groups, {test} gave χ² = {statistic:.1f} (df = {freedom}), {p}.", **values)


def proportionality_sentence(found: Proportionality | None) -> str:
    if found is None:
        return _("There were too few events to test whether hazards were proportional.")
    overall = _("The global test of proportional hazards gave {p}.", p=p_statement(found.overall))
    if not found.rejected:
        return sentences(overall, _("No single column clearly broke the assumption."))
    return sentences(overall, _("The effect of {columns} clearly changed over time.", columns=quoted(found.rejected)))


def _horizons_sentence(plan: Plan, model: ModelResult, horizons: list[AtHorizon]) -> str:
    areas = [
        _("{score} by {horizon}", score=score_text(area, named=True), horizon=horizon_text(plan, one.horizon))
        for one in horizons
        if (area := one.scores["auc_at_horizon"]).estimate is not None
    ]
    said = _("The AUC of {model} was {areas}.", model=model.name, areas=listing(areas, len(areas)))
    return said if areas else ""


def validation_sentences(results: Results) -> list[str]:
    """For a manuscript's results; none for other targets."""
    plan, model = results.plan, results.chosen
    if not plan.task.target.is_censored or model is None:
        return []
    said = [proportionality_sentence(proportionality_of(plan))]
    if model.is_baseline or as_follow_up(plan.task.target).has_intervals:
        return said
    tested = group_test_sentence(group_test(plan, out_of_fold(plan, model)))
    return [_horizons_sentence(plan, model, validated_horizons(plan, model)), tested, *said]


def cohort_sentences(results: Results, cohort: Tested) -> list[str]:
    """Of the tested model in one cohort; none for several cohorts together."""
    plan = results.plan
    is_one = len(cohort.rows) and cohort.name in (one.name for one in each_file(tested_cohorts(results)))
    if not plan.task.target.is_censored or not is_one or as_follow_up(plan.task.target).has_intervals:
        return []
    model = results.model(cohort.test.model)
    tested = group_test_sentence(group_test(plan, cohort.as_one_split(model.id)))
    return [_horizons_sentence(plan, model, tested_horizons(cohort, model.id)), tested]


def is_subdistribution(plan: Plan, equation: Equation) -> bool:
    return equation.link == "log_hazard" and equation.competing is None and bool(competes(plan.task.y).any())


def hazard_ratio_name(plan: Plan, equation: Equation, is_penalised: bool) -> str:
    if is_subdistribution(plan, equation):
        return _("Penalised subdistribution hazard ratio") if is_penalised else _("Subdistribution hazard ratio")
    if equation.competing is not None:
        return _("Penalised cause-specific hazard ratio") if is_penalised else _("Cause-specific hazard ratio")
    return _("Penalised hazard ratio") if is_penalised else _("Hazard ratio")


def hazard_ratio_meaning(plan: Plan, equation: Equation) -> str:
    if is_subdistribution(plan, equation):
        return _(
            "A ratio above 1 means a higher cumulative incidence, which may also come from fewer competing events."
        )
    if equation.competing is not None:
        return _(
            "A ratio above 1 means a higher rate of the event among those still free of every event. The risk also "
            "depends on the rate of competing events."
        )
    return ""


def cause_specific_sentence() -> str:
    return _(
        "S is the logarithm of the event's cause-specific cumulative hazard. It gives no risk by itself, because that "
        "also depends on a second equation, for the competing events."
    )


def further_horizons_sentence(plan: Plan, shifts: np.ndarray | None) -> str:
    target = as_follow_up(plan.task.target)
    changes = [
        _("{shift} for {horizon}", shift=f"{shift:+.6g}".replace("-", "−"), horizon=horizon_text(plan, horizon))
        for horizon, shift in (() if shifts is None else zip(target.horizons, shifts, strict=True))
        if horizon != target.horizon
    ]
    return (
        _("For another horizon, first add to S: {changes}.", changes=listing(changes, len(changes))) if changes else ""
    )
