"""What the verdict says where rows are in order of time: how far ahead, and against what."""

from cvstudio.analysis.forecast.errors import scores_by, validated
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.analysis.rounding import number_text
from cvstudio.analysis.uncertainty.selection import best_baseline
from cvstudio.catalog.models import BASELINE
from cvstudio.catalog.models.series import LAST_SEASON, LAST_VALUE, PREVIOUS_ROW
from cvstudio.i18n import N_, _, quoted
from cvstudio.planning.forecast.periods import span_text

_BASELINES = {
    BASELINE: N_("the series' own mean"),
    LAST_VALUE.key: N_("the last value"),
    LAST_SEASON: N_("the same period last season"),
    PREVIOUS_ROW: N_("going by the previous row"),
}


def _rival(results: Results) -> ModelResult | None:
    """The best baseline, where it reads the past."""
    baseline = best_baseline(results)
    return baseline if baseline and results.learner(baseline).reads_history else None


def expected_ahead(results: Results, score: str) -> str:
    task = results.plan.task
    assert task.calendar
    return _(
        "Up to {span} ahead, the expected {metric} is about {score}",
        span=span_text(task.calendar, task.steps),
        metric=_(results.plan.metric.sentence),
        score=score,
    )


def unbeaten_rival(results: Results) -> str:
    """A title, or "" where the baseline is the usual one."""
    task, rival = results.plan.task, _rival(results)
    if rival is None:
        return ""
    name = _(_BASELINES[rival.model.kind])
    if task.calendar:
        span = span_text(task.calendar, task.steps)
        return _("Up to {span} ahead, no model clearly beats {rival}", span=span, rival=name)
    return _("No model clearly beats {rival}", rival=name)


def history_sentences(results: Results) -> list[str]:
    plan, rival, said = results.plan, _rival(results), list[str]()
    if rival:
        said.append(
            _(
                "The best baseline is {rival}, whose {metric} is {score}.",
                rival=_(_BASELINES[rival.model.kind]),
                metric=_(plan.metric.sentence),
                score=number_text(rival.scores[plan.metric.key].estimate),
            )
        )
    if plan.task.calendar and (known := plan.study.forecast.known_ahead):
        said.append(_("This holds only if you know {columns} that far ahead.", columns=quoted(known)))
    return said


def steps_sentence(results: Results) -> str:
    plan, best = results.plan, results.best
    if not (plan.task.calendar and best):
        return ""
    seen = validated(plan, results.model(best.model))
    scores = scores_by(plan.metric, seen.made, seen.steps)
    if len(scores) < 2:
        return ""
    return _(
        "{model} scores {first} at {near} ahead and {last} at {far}.",
        model=results.name_of(best.model),
        first=number_text(scores[min(scores)]),
        last=number_text(scores[max(scores)]),
        near=span_text(plan.task.calendar, min(scores)),
        far=span_text(plan.task.calendar, max(scores)),
    )


def rival_sentence(results: Results, is_beaten: bool) -> str:
    """For a manuscript, of the chosen model; "" where the baseline is the usual one."""
    if (rival := _rival(results)) is None:
        return ""
    name = _(_BASELINES[rival.model.kind])
    if is_beaten:
        return _("It was clearly better than the best baseline, {rival}.", rival=name)
    return _("It was not clearly better than the best baseline, {rival}.", rival=name)


def growth_sentence(results: Results, score: str = "") -> str:
    """Where the headline allows for a change in the series' level. A manuscript gives its `score`."""
    best = results.best
    if best is None or best.growth == 1:
        return ""
    if score:
        return _("Corrected for having been selected and for the series' latest level, this was {score}.", score=score)
    values = {"share": abs(best.growth - 1), "score": number_text(best.uncorrected)}
    if best.growth > 1:
        return _("In validation the error was {score}, to which {share:.0%} is added for growth since then.", **values)
    return _("In validation the error was {score}, from which {share:.0%} is taken for decline since then.", **values)
