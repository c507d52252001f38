"""The answer: a headline, what it means, what it rests on and which model to take."""

import math
from dataclasses import replace

from cvstudio.analysis.everyday_figures import of_100
from cvstudio.analysis.results import Best, Results
from cvstudio.analysis.uncertainty.intervals import estimate_of
from cvstudio.analysis.uncertainty.selection import best_baseline
from cvstudio.catalog.models import is_baseline
from cvstudio.i18n import _, listing, ngettext
from cvstudio.planning.plan import Plan
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.sentences.basis import columns_sentence, open_use_sentence
from cvstudio.report.sentences.competitors import competitor_sentences
from cvstudio.report.sentences.final_test import final_test_sentence
from cvstudio.report.sentences.forecast import (
    expected_ahead,
    growth_sentence,
    history_sentences,
    steps_sentence,
    unbeaten_rival,
)
from cvstudio.report.sentences.headline import meaning
from cvstudio.report.sentences.phrases import decimals_for, open_end_note, positive_note, sentences, with_interval
from cvstudio.report.sentences.questions import unanswered_sentences
from cvstudio.report.sentences.steadier import steadier_sentence


def verdict(results: Results) -> Text:
    plan, best = results.plan, results.best
    if not results.complete:
        text = _(
            "So far {done} of {models} models have finished, so the ranking may still change.",
            done=len(results.models),
            models=len(plan.models),
        )
        return Text(text, _("These results are not complete"), prominent=True)
    contenders = [model for model in plan.models if not is_baseline(model)]
    if best is None or (contenders and all(model.is_baseline for model in results.ranked)):
        return Text(_("The findings say why, and what would help."), _("No model has a score"), prominent=True)
    score, winner = _about(best), results.model(best.model)
    tested = final_test_sentence(results)
    means = [meaning(plan, winner), steadier_sentence(results, winner, plan.metric)]
    if results.chosen and results.chosen.id != winner.id:
        means.append(_("These figures are those of {model}, and not of the chosen model.", model=winner.name))
    if any(finding.severity == "error" for finding in results.findings):
        title = _(
            "The {metric} came out at {score}, but do not rely on it", metric=_(plan.metric.sentence), score=score
        )
        means, which = [_("The first finding says why, and how to mend it.")], [_ranking(results, best)]
    elif any(finding.code == "no_better_than_baseline" for finding in results.findings):
        title = unbeaten_rival(results) or _("No model clearly beats the baseline, which ignores the columns")
        means = []
        which = [
            _ranking(results, best),
            _("Its {metric} is about {score}.", metric=_(plan.metric.sentence), score=score),
        ]
    else:
        title, which = _expectation(results, score), [_ranking(results, best), _simpler(results, best)]
    doubts, folded = _open_questions(plan)
    lines = [
        [*means, *history_sentences(results), tested if results.looks else ""],
        [columns_sentence(plan.basis), *doubts],
        [*which, *competitor_sentences(results)],
    ]
    details = sentences(
        _correction(results, best),
        _uncorrected(results, best),
        growth_sentence(results),
        open_end_note([best]),
        _lead(results, best),
        steps_sentence(results),
        *_rivals(results, best),
        positive_note(plan),
        "" if results.looks else tested,
        *folded,
    )
    return Text("\n".join(filter(None, (sentences(*line) for line in lines))), title, prominent=True, details=details)


def _open_questions(plan: Plan) -> tuple[list[str], list[str]]:
    """What the verdict says of them, and what it folds away: several, each with two figures, would bury the answer."""
    stated = [*filter(None, [open_use_sentence(plan.basis)]), *unanswered_sentences(plan)]
    if len(stated) < 2:
        return stated, []
    return [_("Several questions are still open, and their answers could change the score.")], stated


def _about(best: Best) -> str:
    """Two digits, or more where the interval's ends would meet or a score would pass for perfect."""
    finest = decimals_for(best.estimate, best.low, best.high)
    if finest is None or not best.estimate:
        return with_interval(best.estimate, best.low, best.high)
    for decimals in range(1 - math.floor(math.log10(abs(best.estimate))), finest):
        estimate, low, high = (
            None if one is None else round(one, decimals) for one in (best.estimate, best.low, best.high)
        )
        if len({low, estimate, high}) == 3 and not best.estimate < 1 == estimate:
            return with_interval(estimate, low, high, max(decimals, 0))
    return with_interval(best.estimate, best.low, best.high)


def _expectation(results: Results, score: str) -> str:
    plan, data = results.plan, results.plan.study.data
    values = {"metric": _(plan.metric.sentence), "score": score}
    if plan.task.calendar:
        return expected_ahead(results, score)
    if plan.task.policy == "time":
        return _("On later rows, the expected {metric} is about {score}", **values)
    if plan.task.policy == "groups" and data.group:
        return _("On rows with a new “{column}”, the expected {metric} is about {score}", column=data.group, **values)
    if plan.task.policy == "groups" and data.related:
        return _("On new groups, the expected {metric} is about {score}", **values)
    if plan.task.policy == "groups" and data.place:
        return _("At new places, the expected {metric} is about {score}", **values)
    if plan.task.policy == "groups" and data.together:
        return _("On new combinations, the expected {metric} is about {score}", **values)
    return _("On new cases, the expected {metric} is about {score}", **values)


def _has_several_baselines(results: Results) -> bool:
    return sum(model.is_baseline for model in results.ranked) > 1


def _ranking(results: Results, best: Best) -> str:
    if best.beats_baseline and _has_several_baselines(results):
        return _("{model} ranks first and clearly beats the best baseline.", model=results.name_of(best.model))
    if best.beats_baseline:
        return _("{model} ranks first and clearly beats the baseline.", model=results.name_of(best.model))
    return _("{model} ranks first.", model=results.name_of(best.model))


def _lead(results: Results, best: Best) -> str:
    """Where the baseline's score is itself unsure, the headline's interval cannot show why the lead is clear."""
    metric, baseline = results.plan.metric, best_baseline(results)
    if not best.beats_baseline or baseline is None or metric.fixed_by_guessing:
        return ""
    pair = next(one for one in results.comparisons if (one.a, one.b) == (best.model, baseline.id))
    lead, (least, most) = abs(pair.difference), sorted(abs(end or 0) for end in (pair.low, pair.high))
    if metric.shape != "ratio" or metric.better != "lower":
        by = with_interval(lead, least, most)
        if _has_several_baselines(results):
            return _("On the same rows, the winner leads the best baseline by {lead}.", lead=by)
        return _("On the same rows, the winner leads the baseline by {lead}.", lead=by)
    share, low, high = (of_100(min(1, part / estimate_of(metric, baseline))) for part in (lead, least, most))
    values = {"share": share, "low": low, "high": high}
    if _has_several_baselines(results):
        return _(
            "On the same rows, the winner's error is {share}% ({low}–{high}%) below the best baseline's.", **values
        )
    return _("On the same rows, the winner's error is {share}% ({low}–{high}%) below the baseline's.", **values)


def _simpler(results: Results, best: Best) -> str:
    if best.simplest == best.model or results.model(best.simplest).is_baseline:
        return ""
    return _("{model} is simpler, and this data cannot tell the two apart.", model=results.name_of(best.simplest))


def _rivals(results: Results, best: Best) -> list[str]:
    said, winner = [], results.name_of(best.model)
    others = {model.id for model in results.ranked[1:] if not model.is_baseline}
    if best.tied:
        tied = listing(map(results.name_of, best.tied), most=100)
        said.append(_("This data cannot tell {model} apart from {models}.", model=winner, models=tied))
    elif others and all(pair.distinct for pair in results.comparisons if pair.a == best.model and pair.b in others):
        said.append(_("{model} is clearly ahead of the other models.", model=winner))
    if best.unstable:
        said.append(
            ngettext(
                "{models} lies outside the winner's interval, and is worse or unstable.",
                "{models} lie outside the winner's interval, and are worse or unstable.",
                len(best.unstable),
                models=listing(map(results.name_of, best.unstable), most=100),
            )
        )
    return said


def _correction(results: Results, best: Best) -> str:
    if best.chosen_from < 2 or (results.model(best.model).is_baseline and best.estimate == best.uncorrected):
        return _("The range is a 95% interval.")
    return _("The figure and its 95% interval allow for having picked the best of {count}.", count=best.chosen_from)


def _uncorrected(results: Results, best: Best) -> str:
    """So that the headline and the model's line in the chart do not seem to disagree."""
    own, decimals = (
        results.model(best.model).scores[results.plan.metric.key].estimate,
        decimals_for(best.estimate, best.low, best.high),
    )
    before, after = (with_interval(value, None, None, decimals) for value in (own, best.estimate))
    if before == after or best.growth != 1:
        return ""
    return _("Without that allowance, it scored {score}, which is the figure to set beside the others'.", score=before)


def unfolded(block: Block) -> list[Block]:
    """On paper and in a terminal, what the window folds away follows under its own title."""
    if not (isinstance(block, Text) and block.details):
        return [block]
    return [replace(block, details=""), Text(block.details, _("How this was worked out"))]
