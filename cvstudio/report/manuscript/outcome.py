"""A manuscript's abstract and results, in sentences that claim no more than the numbers do."""

import math
from collections.abc import Iterator

from cvstudio.analysis.checks.choice import look_for_another
from cvstudio.analysis.competitors import comparison_of, planned_pairs
from cvstudio.analysis.diagnosis.curves import computed
from cvstudio.analysis.external.cohorts import Tested, tested_cohorts
from cvstudio.analysis.model.coefficients import kept_coefficients
from cvstudio.analysis.model.univariable import candidate_columns
from cvstudio.analysis.predictions.follow_up import length_of_follow_up
from cvstudio.analysis.predictions.out_of_fold import out_of_fold
from cvstudio.analysis.predictions.threshold import cut_off_scores
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.analysis.rounding import number_text
from cvstudio.analysis.uncertainty.selection import best_baseline
from cvstudio.analysis.validation.bootstrap_optimism import why_unsuited
from cvstudio.catalog.metrics import METRICS
from cvstudio.data.task import Indices
from cvstudio.i18n import _, column_list, listing
from cvstudio.planning.columns.hand_picked import dropped_by_hand
from cvstudio.planning.plan import Plan
from cvstudio.planning.rows.cohorts import cohorts_of
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.manuscript.displays import Displays
from cvstudio.report.manuscript.prompts import cautions, prompt
from cvstudio.report.manuscript.scope import own_needs
from cvstudio.report.methods.design import splitting_sentences
from cvstudio.report.pages.predictions.calibration import measure_text
from cvstudio.report.pages.scores import validation_text
from cvstudio.report.sections.characteristics import follow_up_writer
from cvstudio.report.sections.flow import sources_of
from cvstudio.report.sentences.competitors import validation_difference
from cvstudio.report.sentences.cut_off import cut_off_of
from cvstudio.report.sentences.final_test import difference_text
from cvstudio.report.sentences.follow_up import cohort_sentences, events_sentence, validation_sentences
from cvstudio.report.sentences.forecast import growth_sentence, rival_sentence
from cvstudio.report.sentences.phrases import (
    open_end_note,
    p_statement,
    score_decimals,
    score_text,
    sentences,
    with_interval,
)
from cvstudio.report.sentences.questions import open_question_sentences
from cvstudio.report.sentences.steadier import steadier_sentence
from cvstudio.report.sentences.verdict import verdict

_MOST_NAMED = 40
IN_THE_TEXT = (
    "rare_class_missed",
    "class_never_predicted",
    "test_before_choice",
    "columns_picked_by_hand",
)  # the findings that the results themselves own up to


def _unreliable(results: Results) -> list[Text]:
    """No number is to be read before these."""
    if not results.complete or results.best is None:
        return [prompt(sentences(_("{title}.", title=verdict(results).title), verdict(results).text))]
    errors = cautions(results, "error")
    first = [prompt(_("Do not rely on these results, or submit them, until the following is mended."))]
    return [*first * bool(errors), *errors]


def abstract(results: Results) -> list[Block]:
    plan = results.plan
    count = sum(not model.is_baseline for model in results.ranked)
    values = {"target": plan.study.data.target, "rows": len(plan.development)}
    if count > 1:
        design = _("We compared {count} models to predict “{target}” in {rows:,} rows.", count=count, **values)
    else:
        design = _("We developed a model to predict “{target}” in {rows:,} rows.", **values)
    if results.test and plan.test_table:
        tested = _("The chosen model was then validated externally in {rows:,} rows.", rows=len(plan.test))
    else:
        tested = _("The chosen model was then tested in {rows:,} held-out rows.", rows=len(plan.test))
    found = [_events(plan, plan.development, _("the development data")), *_ranking(results)]
    found += [sentence for cohort in tested_cohorts(results) for sentence in _tested(results, cohort, briefly=True)]
    found.append(_("The model was chosen after the test scores had been seen.") * bool(look_for_another(results)))
    return [
        prompt(_("In two sentences, say what the problem is and what the study set out to do."), _("Background")),
        Text(sentences(design, splitting_sentences(plan)[0], tested * bool(results.test)), _("Methods")),
        Text(sentences(*found), _("Results")),
        *_unreliable(results),
        prompt(_("Say what the results mean for practice, and give any registration number."), _("Conclusions")),
    ]


def results_blocks(results: Results, displays: Displays) -> list[Block]:
    plan, model = results.plan, results.chosen
    validation = [
        _("The models' scores are in {where}.", where=displays.where("validation_scores")),
        *_ranking(results),
        *_rivals(results),
        *_optimism(results, displays),
        *_cut_off(results),
        *validation_sentences(results),
        displays.pointer("validation"),
    ]
    blocks: list[Block] = [
        *_unreliable(results),
        *map(prompt, open_question_sentences(plan)),
        Text(sentences(*_participants(results, displays)), _("Participants")),
        *displays.of("participants"),
        Text(sentences(*validation), _("Internal validation")),
        *_missed_cases(results),
        *_optimism_prompts(results),
        *displays.of("validation"),
    ]
    if len(plan.test):
        title = _("External validation") if plan.test_table else _("Test set")
        said = [sentence for cohort in tested_cohorts(results) for sentence in _tested(results, cohort)]
        locked = _("This run has not been scored on its test rows. Reveal them on the Final test page, and save again.")
        blocks.append(Text(sentences(*said, displays.pointer("test")), title) if said else prompt(locked, title))
        blocks += displays.of("test")
    if model and displays.of("model"):
        about = _("The following describes {model}.", model=model.name)
        blocks += [
            Text(
                sentences(about, *_equation(results, model, displays), displays.pointer("model")),
                _("The model"),
            ),
            *displays.of("model"),
        ]
    return blocks


def _equation(results: Results, model: ModelResult, displays: Displays) -> Iterator[str]:
    if (found := kept_coefficients(results, model)) is None:
        return
    inputs, offered = results.plan.task.inputs, candidate_columns(results, model)
    kept = [*dict.fromkeys(source.column for source, used in zip(inputs, found.equation.used, strict=True) if used)]
    if len(kept) < len(offered):
        values = {"kept": len(kept), "offered": len(offered), "columns": column_list(kept, _MOST_NAMED)}
        yield _("It kept {kept:,} of the {offered:,} candidate predictors: {columns}.", **values) * bool(kept)
    elif found.choice:
        yield _("It kept every candidate predictor.")
    if where := displays.where("choice_path", "choice_validation", "screening"):
        yield _("The choice is shown in {where}.", where=where)
    if where := displays.where("complete_cases"):
        yield _("The analysis of the complete cases is in {where}.", where=where)


def limitations(results: Results) -> str:
    plan, found = results.plan, results.chosen and kept_coefficients(results, results.chosen)
    return sentences(
        _("The estimates apply to cases like those studied, and performance may be worse in other places or times."),
        _("The model was chosen after the test scores had been seen, so its own may be too good.")
        * bool(look_for_another(results)),
        _("The predictors were chosen on the same data, so the coefficients' intervals are too narrow.")
        * bool(found and found.choice and found.inference),
        _("The imputation assumes that values were missing at random.")
        * bool(found and found.equation.imputations > 1),
        _("The model has not been validated externally.") * (plan.test_table is None or results.test is None),
        _("Validation forward in time assumes that the future behaves like the recent past.")
        * (plan.task.policy == "time"),
        _(
            "The estimates assume that every predictor is known at the moment of prediction. The intervals reflect "
            "sampling variation, and not errors in the data or analyses that were tried earlier. Associations between "
            "predictors and the outcome need not be causal."
        ),
    )


def _cohort_phrase(plan: Plan, name: str) -> str:
    if plan.test_table is None:
        return _("the test set")
    return (
        _("the “{name}” cohort", name=name)
        if name in (one.name for one in cohorts_of(plan))
        else _("all external cohorts together")
    )


def _participants(results: Results, displays: Displays) -> Iterator[str]:
    plan, sources = results.plan, sources_of(results.plan)
    used, left_out = sum(len(one.rows) for one in sources), sum(one.left_out for one in sources)
    values = {"total": used + left_out, "used": used, "left_out": left_out, "where": displays.where("flow")}
    if left_out:
        yield _("Of {total:,} rows, we left out {left_out:,} and analysed {used:,} ({where}).", **values)
    else:
        yield _("We analysed all {total:,} rows ({where}).", **values)
    yield _events(plan, plan.development, _("the development data"))
    for cohort in cohorts_of(plan) if results.test else ():
        yield _events(plan, cohort.rows, _cohort_phrase(plan, cohort.name))
    where = displays.where("characteristics_by_cohort", "characteristics_by_outcome")
    yield _("The characteristics of the rows are in {where}.", where=where)


def _events(plan: Plan, rows: Indices, cohort: str) -> str:
    task, counts = plan.task, plan.task.stratum_counts(rows)
    values = {"rows": len(rows), "cohort": cohort}
    if not len(rows):
        return ""
    if task.target.is_censored:
        median = length_of_follow_up(plan, rows)[1]
        return events_sentence(
            plan, rows, cohort, "" if math.isnan(median) else follow_up_writer(plan, [median])(median)
        )
    if task.positive is None:
        return ""
    return _(
        "In {cohort}, “{target}” was “{positive}” for {count:,} of {rows:,} rows ({share:.1%}).",
        target=plan.study.data.target,
        positive=task.classes[task.positive],
        count=int(counts[task.positive]),
        share=counts[task.positive] / len(rows),
        **values,
    )


def _ranking(results: Results) -> Iterator[str]:
    """The chosen model's own score, as the tables give it, and then any allowance for its having come first."""
    best, model, metric = results.best, results.chosen, results.plan.metric
    if best is None or model is None or not results.complete:
        return
    score = validation_text(results, model, metric, named=True)
    values = {"model": model.name, "metric": _(metric.sentence), "score": score}
    if model.id == best.model and sum(not one.is_baseline for one in results.ranked) > 1:
        yield _("In internal validation, {model} ranked first; its {metric} was {score}.", **values)
    else:
        yield _("In internal validation, the {metric} of {model} was {score}.", **values)
    corrected = with_interval(best.estimate, best.low, best.high, score_decimals(results, metric), named=True)
    if model.id == best.model and corrected != score:
        yield growth_sentence(results, corrected) or _(
            "Corrected for having been selected, this was {score}.", score=corrected
        )
    if dropped_by_hand(results.plan, model.model):
        yield _(
            "Its predictors were picked by hand after earlier results had been seen, so its internal validation may be "
            "too hopeful."
        )
    yield open_end_note([model.scores[metric.key]])
    yield steadier_sentence(results, model, metric)
    if best.beats_baseline is False:
        yield rival_sentence(results, False) or _(
            "No model was clearly better than a baseline that ignores the predictors."
        )


def _rivals(results: Results) -> Iterator[str]:
    best, model, baseline = results.best, results.chosen, best_baseline(results)
    if best is None or model is None or not results.complete:
        return
    if best.beats_baseline and baseline and (pair := comparison_of(results, model.id, baseline.id)):
        if pair.distinct and pair.a == model.id:
            yield rival_sentence(results, True) or _(
                "It was clearly better than a baseline that ignores the predictors."
            )
        else:
            yield rival_sentence(results, False) or _(
                "It was not clearly better than a baseline that ignores the predictors."
            )
    if model.id != best.model:
        first = results.model(best.model)
        values = {"model": first.name, "score": validation_text(results, first, results.plan.metric, named=True)}
        if model.id in best.tied:
            yield _("It did not differ clearly from {model}, which ranked first with {score}.", **values)
        else:
            yield _("It was behind {model}, which ranked first with {score}.", **values)
    elif tied := [one.name for one in map(results.model, best.tied) if not one.is_baseline]:
        yield _("It did not differ clearly from {models}.", models=listing(tied, most=100))
    for one, other in planned_pairs(results, model.id):
        if pair := comparison_of(results, one, other):
            p = None if pair.p_holm is None else _("adjusted {p}", p=p_statement(pair.p_holm))
            text = validation_difference(results, one, pair, named=True)
            yield _difference(results, one, other, text, p)


def _cut_off(results: Results) -> Iterator[str]:
    if (model := results.chosen) and model.cut_off is not None:
        yield _("The chosen model's cut-off for new rows was {cut_off:.3g}.", cut_off=model.cut_off)


def _optimism(results: Results, displays: Displays) -> Iterator[str]:
    done = results.chosen and computed(results, "optimism", results.chosen)
    if not (results.chosen and done and done.value):
        return
    yield _(
        "The chosen model's apparent {metric} was {apparent}, and {corrected} once the bootstrap had corrected it for "
        "optimism ({where}).",
        metric=_(results.plan.metric.sentence),
        apparent=number_text(done.value.apparent),
        corrected=number_text(done.value.corrected),
        where=displays.where("optimism"),
    )


def _optimism_prompts(results: Results) -> list[Text]:
    model = results.chosen
    if model is None or why_unsuited(results, model) or computed(results, "optimism", model) or own_needs(results):
        return []
    return [
        prompt(_("If the journal wants optimism by the bootstrap, which is slow here, compute it on the Scores page."))
    ]


def _missed_cases(results: Results) -> list[Text]:
    """A good ranking can hide that the usual cut-off is of no use."""
    plan, model, task = results.plan, results.chosen, results.plan.task
    if model is None or model.is_baseline or task.positive is None or task.cut_off is not None:
        return []
    scores = cut_off_scores(task, out_of_fold(plan, model).scored, plan.splits, model.scores)
    key, label = min(
        (("recall", task.positive), ("specificity", 1 - task.positive)), key=lambda side: scores[side[0]].estimate or 0
    )
    if (found := scores[key].estimate) is None or found >= 0.5:
        return []
    metric = METRICS[key]
    values = {
        "model": model.name,
        "label": task.classes[label],
        "metric": _(metric.sentence),
        "score": validation_text(results, model, metric, True)
        if key in model.scores
        else score_text(scores[key], True),
    }
    if cut_off_of(task, model) is None:
        return [Text(_("{model} missed most “{label}” cases: its {metric} was {score}.", **values))]
    text = _(
        "At a cut-off of 0.5, {model} missed most “{label}” cases: its {metric} was {score}. That cut-off should not "
        "be used to find them.",
        **values,
    )
    return [
        Text(text),
        prompt(_("Choose a cut-off that suits the model's use, on the Predictions page, or justify 0.5.")),
    ]


def _difference(results: Results, one: str, other: str, difference: str, p: str | None) -> str:
    values = {
        "metric": _(results.plan.metric.sentence),
        "model": _("the chosen model") if results.chosen and one == results.chosen.id else results.name_of(one),
        "other": results.name_of(other),
        "difference": difference,
    }
    if p is None:
        return _("The difference in {metric}, {model} minus {other}, was {difference}.", **values)
    return _("The difference in {metric}, {model} minus {other}, was {difference}; {p}.", p=p, **values)


def _tested(results: Results, cohort: Tested, briefly: bool = False) -> Iterator[str]:
    plan, model = results.plan, results.model(cohort.test.model)
    score = cohort.scores[model.id][plan.metric.key]
    yield _(
        "In {cohort}, the chosen model's {metric} was {score}.",
        cohort=_cohort_phrase(plan, cohort.name),
        metric=_(plan.metric.sentence),
        score=score_text(score, named=True),
    )
    if not briefly:
        yield from cohort_sentences(results, cohort)
    if briefly and len(cohort.rows) < len(plan.test):
        return  # an abstract has room only for that of all cohorts together
    found = cohort.calibration(model.id) if plan.task.target.class_count <= 2 and len(cohort.rows) else None
    if found and found.slope.estimate is not None:
        slope, intercept, ratio = (measure_text(one, named=True) for one in (found.slope, found.intercept, found.ratio))
        if plan.task.target.is_amount:
            yield _(
                "The calibration slope was {slope}, and the mean of observed minus predicted values {intercept}.",
                slope=slope,
                intercept=intercept,
            )
        else:
            yield _(
                "The calibration slope was {slope}, and the ratio of observed to expected events {ratio}.",
                slope=slope,
                ratio=ratio,
            )
    planned = [pair for pair in planned_pairs(results, model.id) if not briefly or pair[0] == model.id]
    for pair in cohort.differences:
        if (pair.a, pair.b) in planned[: 1 if briefly else None] and pair.metric == plan.metric.key:
            text = difference_text(pair.estimate, pair.low, pair.high, named=True)
            yield _difference(results, pair.a, pair.b, text, None if pair.p is None else p_statement(pair.p))
