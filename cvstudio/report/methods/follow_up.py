"""The sentences of the methods on follow-up."""

from pathlib import Path

from cvstudio.analysis.predictions.follow_up import proportionality_of
from cvstudio.analysis.predictions.out_of_fold import out_of_fold
from cvstudio.analysis.predictions.risk_groups import group_test, has_training_limits
from cvstudio.analysis.results import Results
from cvstudio.i18n import _, listing
from cvstudio.planning.follow_up.units import UNIT_NAMES
from cvstudio.planning.plan import Plan
from cvstudio.planning.rows.cohorts import external_files
from cvstudio.report.methods.references import Citations
from cvstudio.report.sentences.times import horizon_text
from cvstudio.study import Data
from cvstudio.targets.survival import as_follow_up

_CAUSE_SPECIFIC = ("cox", "cox_lasso")
_ON_SUBDISTRIBUTION = ("fine_gray", "fine_gray_lasso", "xgboost")


def follow_up_methods(results: Results) -> list[str]:
    """What the outcome was."""
    plan = results.plan
    data, target = plan.study.data, as_follow_up(plan.task.target)
    said = [_("The outcome was the time until “{target}” was “{event}”.", target=data.target, event=data.positive)]
    said += [_clock(data), *_rows(plan)]
    said += [
        _(
            "The times in “{file}” were converted from {unit}.",
            file=Path(one.file).name,
            unit=_(UNIT_NAMES[one.time_unit]),
        )
        for one in external_files(plan.study)
        if one.time_unit and one.time_unit != data.time_unit
    ]
    said += [str(one) for one in (target.competing_sentence(data), target.censored_events_sentence(data)) if one]
    if target.further_horizons:
        text = _(
            "One fit gave the risks by {horizons}. Where no horizon is named, it is {horizon}.",
            horizons=horizon_text(plan, *target.horizons),
            horizon=horizon_text(plan),
        )
        return [*said, text]
    return [*said, _("Risks were predicted by {horizon}.", horizon=horizon_text(plan))]


def _clock(data: Data) -> str:
    if data.start and data.event_date:
        return _(
            "Follow-up ran from “{start}” to “{event_date}”, or without the event to “{end}”.",
            start=data.start,
            event_date=data.event_date,
            end=data.duration,
        )
    if data.start:
        return _("Follow-up ran from “{start}” to “{end}”.", start=data.start, end=data.duration)
    if data.event_date:
        return _(
            "The follow-up time was “{event_date}”, or without the event “{duration}”.",
            event_date=data.event_date,
            duration=data.duration,
        )
    return _("The follow-up time was “{duration}”.", duration=data.duration)


def _rows(plan: Plan) -> list[str]:
    data, target = plan.study.data, as_follow_up(plan.task.target)
    said = [
        _("Only the endpoint where “{column}” was “{level}” was used.", column=column, level=level)
        for column, level in (data.endpoint or {}).items()
    ]
    if data.landmark is not None:
        return [*said, str(target.landmark_sentence(data))]
    if target.has_intervals:
        return [*said, str(target.intervals_sentence(data))]
    if data.entry:
        return [*said, _("Each row was at risk only after “{column}” (late entry).", column=data.entry)]
    return [*said, _("Each “{column}” counted once, from its first visit.", column=target.subject) * bool(data.visit)]


def follow_up_statistics(results: Results, cite: Citations) -> list[str]:
    """How it was modelled, scored and tested."""
    plan = results.plan
    target, said = as_follow_up(plan.task.target), _competing(results, cite)
    if not target.has_intervals and plan.study.data.entry and plan.study.data.landmark is None:
        said.append(
            _(
                "Scores at a horizon, and Uno's C-index up to it, weighted rows by the inverse probability of having "
                "entered and remaining uncensored, estimated in each split's training rows."
            )
        )
    elif not target.has_intervals:
        said.append(
            _(
                "Scores at a horizon, and Uno's C-index up to it, weighted rows by the inverse probability of "
                "remaining uncensored, from the Kaplan-Meier estimate in each split's training rows."
            )
        )
    said += _risk_groups(results, cite)
    if found := proportionality_of(plan):
        text = _(
            "Proportional hazards was checked by the score test on Schoenfeld residuals against the ranks of time "
            "{source}, in an unweighted Cox model of the event's own hazard on {count} of the predictors and {rows:,} "
            "development rows; a single column counted as breaking it at p < 0.01 after Bonferroni's correction.",
            source=cite("proportionality"),
            count=len(found.p_values),
            rows=found.rows,
        )
        said.append(text)
    return said


def _competing(results: Results, cite: Citations) -> list[str]:
    if not as_follow_up(results.plan.task.target).has_competing:
        return []
    specific, direct = (
        listing([one.name for one in results.models if one.model.kind in kinds], len(results.models))
        for kinds in (_CAUSE_SPECIFIC, _ON_SUBDISTRIBUTION)
    )
    return [
        direct
        and _("The subdistribution hazard {source} was modelled by {models}.", models=direct, source=cite("fine_gray")),
        specific
        and _(
            "The cause-specific hazards of the event and of all competing events together were modelled by {models}, "
            "and combined by the product-limit formula.",
            models=specific,
        ),
        _(
            "Observed risks and the baseline were Aalen-Johansen estimates. In every score, a row with a competing "
            "event counted as one that would never have the event."
        ),
    ]


def _risk_groups(results: Results, cite: Citations) -> list[str]:
    plan, model = results.plan, next((one for one in results.ranked if not one.is_baseline), None)
    if model is None or as_follow_up(plan.task.target).has_intervals:
        return []
    if not has_training_limits((predictions := out_of_fold(plan, model)).once):
        return []
    said = [_("The limits of the risk groups were quantiles of the risks in each fit's training rows.")]
    if test := group_test(plan, predictions):
        name = _("Gray's test {source}", source=cite("gray")) if test.is_gray else _("the log-rank test")
        said.append(_("The groups were compared by {test}.", test=name))
        overlap = _("In cross-validation its variance was doubled, since the splits learn from one another's rows.")
        said.append(overlap * test.is_cross_validated)
    return said
