"""What the headline's number means, in one sentence of the user's own terms."""

from collections.abc import Callable

from cvstudio.analysis.everyday_figures import (
    USUAL_CUT_OFF,
    detection,
    events_at_the_extremes,
    hardest_class,
    of_100,
    typical_errors,
)
from cvstudio.analysis.predictions.out_of_fold import out_of_fold
from cvstudio.analysis.results import ModelResult
from cvstudio.analysis.rounding import number_text
from cvstudio.catalog.metrics.formulas import PredictionSet, accuracy
from cvstudio.i18n import _
from cvstudio.planning.plan import Plan
from cvstudio.report.sentences.times import horizon_text
from cvstudio.targets.target import Answer


def meaning(plan: Plan, model: ModelResult) -> str:
    """Over all the repeats, as the scores are. Risk groups count each row once, as their chart does."""
    predictions, target = out_of_fold(plan, model), plan.task.target
    return _BY_ANSWER[target.answer](plan, predictions.once if target.is_censored else predictions.scored.pooled)


def _of_classes(plan: Plan, predictions: PredictionSet) -> str:
    names, positive = plan.task.classes, plan.task.positive
    usual = int(predictions.totals.argmax())
    plain = {"plain": of_100(predictions.totals[usual] / predictions.totals.sum()), "common": names[usual]}
    if predictions.is_ordered:
        return _(
            "In validation, it got {right} of every 100 cases right, where always saying “{common}” gets {plain}, "
            "and {near} were at most one class off.",
            right=of_100(accuracy(predictions)),
            near=of_100(predictions.mean(abs(predictions.errors) <= 1)),
            **plain,
        )
    if positive is None or not predictions.counts.all():
        if predictions.recalls.min() == 1:
            return _("In validation, it got every case right.")
        return _(
            "In validation, it got {right} of every 100 cases right, where always saying “{common}” gets {plain}. It "
            "found {found} of every 100 in the hardest class, “{label}”.",
            right=of_100(accuracy(predictions)),
            found=of_100(predictions.recalls.min()),
            label=names[hardest_class(predictions)],
            **plain,
        )
    rule = plan.task.cut_off
    found, alarms, cut_off = detection(predictions, positive, rule if isinstance(rule, float) else USUAL_CUT_OFF)
    values = {"found": found, "alarms": alarms, "positive": names[positive], "negative": names[1 - positive]}
    if rule is not None and not isinstance(rule, float):
        return _(
            "In validation, with the cut-off chosen within each split's training rows, it found {found} of every 100 "
            "“{positive}” cases, with false alarms for {alarms} of every 100 “{negative}” cases.",
            **values,
        )
    if cut_off is None:
        return _(
            "In validation, it found {found} of every 100 “{positive}” cases, with false alarms for {alarms} of every "
            "100 “{negative}” cases.",
            **values,
        )
    return _(
        "In validation, at a cut-off of {cut_off:.3g}, it found {found} of every 100 “{positive}” cases, with false "
        "alarms for {alarms} of every 100 “{negative}” cases.",
        cut_off=cut_off,
        **values,
    )


def _of_numbers(plan: Plan, predictions: PredictionSet) -> str:
    half, most = typical_errors(predictions)
    return _(
        "In validation, half of its predictions were within {half} of the true “{target}”, and nine in ten within "
        "{most}.",
        half=number_text(half, 2),
        most=number_text(most, 2),
        target=plan.study.data.target,
    )


def _of_follow_up(plan: Plan, predictions: PredictionSet) -> str:
    if (events := events_at_the_extremes(plan, predictions)) is None:
        return ""
    return _(
        "In validation, {highest} of every 100 cases in its high-risk group had the event by {horizon}, "
        "against {lowest} in its low-risk group.",
        highest=events[0],
        lowest=events[1],
        horizon=horizon_text(plan),
    )


_BY_ANSWER: dict[Answer, Callable[[Plan, PredictionSet], str]] = {
    "class": _of_classes,
    "amount": _of_numbers,
    "risk": _of_follow_up,
}
