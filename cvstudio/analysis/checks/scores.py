"""Checks on the scores. Each gives at most a finding or two, however many models it concerns."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import stdtr

from cvstudio.analysis.checks.choice import chosen_after_look, unknown_choice
from cvstudio.analysis.checks.final_test import changed_after_look, check_cohorts, repeated_looks
from cvstudio.analysis.checks.fits import absent_classes, failed_candidates, failed_fits, unconverged, undefined_scores
from cvstudio.analysis.everyday_figures import at_youden_cut_off, detection, of_100
from cvstudio.analysis.harder import harder_gain
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.analysis.rounding import number_text
from cvstudio.analysis.sample_size import too_few_rows
from cvstudio.analysis.uncertainty.intervals import SIGNIFICANCE, estimate_of, ranked_estimates
from cvstudio.analysis.uncertainty.replicates import validation_predictions
from cvstudio.analysis.uncertainty.selection import best_baseline
from cvstudio.catalog.metrics import FOR_LONG_TAILS, METRICS
from cvstudio.errors import Mend
from cvstudio.findings import Finding
from cvstudio.i18n import Message, message

_NEARLY_PERFECT = 0.998
_FEWEST_ROWS_TO_DOUBT = 50
_HARDLY_EVER = 0.05  # of a class's rows
_RARE = 0.25  # of all the rows
_FEWEST_FOLDS = 5
_ODD_FOLD_CHANCE = 0.002
_ODD_FOLD_GAP = 0.15  # on a scale that ends at 1
_ODD_FOLD_RATIO = 2  # for errors
_FEWEST_ROWS_IN_ODD_FOLD = 10


def check_results(results: Results) -> list[Finding]:
    return [finding for check in _CHECKS for finding in check(results)]


def _no_better_than_baseline(results: Results) -> Iterator[Finding]:
    best, baseline = results.best, best_baseline(results)
    if not results.complete or best is None or baseline is None or best.beats_baseline is not False:
        return
    if results.learner(baseline).reads_history:
        text = message(
            "No model clearly beats the best baseline, “{model}”, which goes by the past of “{target}” alone. Either "
            "there is little more to learn, or there are too few periods to show it.",
            model=baseline.label,
            target=results.plan.study.data.target,
        )
    elif any(one.b == baseline.id and one.p is not None and one.p < SIGNIFICANCE for one in results.comparisons):
        text = message(
            "No model clearly beats the baseline, which ignores the columns. Some are ahead of it, "
            "but with this many comparisons that could be luck. More rows would settle it."
        )
    elif _always_ahead(results, results.model(best.model), baseline):
        text = message(
            "No model clearly beats the baseline, which ignores the columns. {model} is ahead of it in every split, "
            "but there are too few rows, groups or periods to rule out luck.",
            model=results.model(best.model).label,
        )
    elif _is_halfway_to_perfect(results, results.model(best.model), baseline):
        text = message(
            "No model clearly beats the baseline, which ignores the columns. {model} scores far better, but there are "
            "too few rows, or too few of one class, to be sure.",
            model=results.model(best.model).label,
        )
    else:
        text = message(
            "No model clearly beats the baseline, which ignores the columns. "
            "Either the columns say little about “{target}”, or there are too few rows to show it.",
            target=results.plan.study.data.target,
        )
    yield Finding("no_better_than_baseline", "warning", text)


def _is_halfway_to_perfect(results: Results, model: ModelResult, baseline: ModelResult) -> bool:
    metric = results.plan.metric
    own, other = (metric.loss(estimate_of(metric, one)) for one in (model, baseline))
    return bool(own <= other / 2 and other > 0)


def _always_ahead(results: Results, model: ModelResult, baseline: ModelResult) -> bool:
    metric = results.plan.metric
    own, other = (metric.oriented(np.array(one.scores[metric.key].folds, float)) for one in (model, baseline))
    return len(own) >= _FEWEST_FOLDS and bool((own > other).all())


def _too_good(results: Results) -> Iterator[Finding]:
    plan = results.plan
    if results.best is None or len(plan.development) < _FEWEST_ROWS_TO_DOUBT:
        return
    if results.learner(results.model(results.best.model)).reads_history and not plan.study.forecast.known_ahead:
        return  # a slow series is close to its own past
    # Not the ranking metric: a recall of 1 is easy, and a ROC AUC near 1 is common on honest tables.
    metric = METRICS[plan.task.target.skill_metric]
    pooled = validation_predictions(plan, results.model(results.best.model)).pooled
    if len(pooled.truth) >= _FEWEST_ROWS_TO_DOUBT / 2 and metric.compute(pooled) >= _NEARLY_PERFECT:
        text = message(
            "{model} predicts “{target}” almost perfectly, which is rare. Check that no column was worked out "
            "from the answer or recorded after it, and that rows that belong together are on one side of every split.",
            model=results.model(results.best.model).label,
            target=plan.study.data.target,
        )
        yield Finding("too_good", "warning", text)


def _missed_class(results: Results) -> Iterator[Finding]:
    """A model can rank rows well, and so win on ROC AUC, while giving most rows of a rare class the other one."""
    plan, best = results.plan, results.best
    if plan.task.positive is None or plan.task.cut_off is not None or best is None or not best.beats_baseline:
        return
    model = results.chosen or results.model(best.model)
    pooled = validation_predictions(plan, model).pooled
    if not pooled.counts.all():
        return
    label = int(pooled.recalls.argmin())
    is_rare, usual = pooled.totals[label] <= _RARE * pooled.totals.sum(), detection(pooled, label)
    if pooled.recalls[label] >= (0.5 if is_rare else _HARDLY_EVER):
        return
    code = "class_never_predicted" if pooled.recalls[label] < _HARDLY_EVER else "rare_class_missed"
    values = {"model": model.label, "label": plan.task.classes[label], "missed": of_100(1 - pooled.recalls[label])}
    if usual.cut_off is None:
        text = message(
            "{model} misses {missed} of every 100 “{label}” cases. Give it balanced class weights, or use a model "
            "with probabilities and choose another cut-off.",
            **values,
        )
        yield Finding(code, "warning", text)
    elif (better := at_youden_cut_off(pooled, label)).found > usual.found:
        text = message(
            "At the usual cut-off of 0.5, {model} misses {missed} of every 100 “{label}” cases. A cut-off of "
            "{cut_off:g} for the probability of “{positive}” would find about {found}, with false alarms for about "
            "{alarms} of every 100 others.",
            cut_off=better.cut_off,
            positive=plan.task.classes[plan.task.positive],
            found=better.found,
            alarms=better.false_alarms,
            **values,
        )
        mend = Mend(message("Use Youden's index"), {"decision": {"threshold": "youden"}})
        yield Finding(code, "warning", text, mend=mend)


def _odd_fold(results: Results) -> Iterator[Finding]:
    plan, metric = results.plan, results.plan.metric
    if results.best is None or metric.better == "nearer_zero":
        return
    model = results.model(results.best.model)
    if metric.share_of_variance and model.scores[metric.key].pooled:
        return  # a split's own share says more about its variance than about the model
    folds = np.array(model.scores[metric.key].folds, float)
    sizes = np.array([len(split.validation) for split in plan.splits])
    usable = np.flatnonzero(~np.isnan(folds) & (sizes >= _FEWEST_ROWS_IN_ODD_FOLD))
    if len(usable) < _FEWEST_FOLDS:
        return
    sign = metric.direction(estimate_of(metric, model))
    odd = usable[(sign * folds[usable]).argmin()]
    if odd == 0 and plan.splitter_entry.keeps == "time":
        return  # it has the least to learn from
    others = folds[usable[usable != odd]]
    gap, spread = sign * (others.mean() - folds[odd]), others.std(ddof=1)
    if metric.shape == "share":
        # Near a perfect score the other folds hardly vary, yet a few rows can still fall in one fold by chance.
        rows = plan.splits[odd].validation.indices
        rarest = np.unique(plan.task.strata_of(rows), return_counts=True)[1].min()
        spread = max(spread, np.sqrt(gap / 2 * max(0, 1 - gap / 2) / (2 * rarest)))
    large = gap >= (_ODD_FOLD_GAP if metric.high == 1 else (_ODD_FOLD_RATIO - 1) * others.mean())
    if not large or not gap:
        return
    # Grubbs' test: the chance that the worst of so many folds lies this far from the rest.
    t = gap / (spread * np.sqrt(1 + 1 / len(others))) if spread else np.inf
    if len(usable) * stdtr(len(others) - 1, -t) < _ODD_FOLD_CHANCE:
        text = message(
            "In split {split}, {model} does far worse than in the others: its {metric} is {score}, "
            "against {usual}. Look at that split's rows for faulty values, or an unusual group or period.",
            split=odd + 1,
            model=model.label,
            metric=Message(metric.sentence),
            score=number_text(folds[odd]),
            usual=number_text(others.mean()),
        )
        yield Finding("odd_fold", "warning", text)


def _heavy_tails(results: Results) -> Iterator[Finding]:
    plan = results.plan
    if results.best is None or not plan.metric.squares_errors:
        return
    if ranked_estimates(results)[results.best.model].long_tail:
        text = message(
            "The target or the errors have a long tail. New rows may bring far larger errors than any met so far, "
            "so it is hard to say how bad the {metric} could be. The mean absolute error is steadier.",
            metric=Message(plan.metric.sentence),
        )
        metrics = list(dict.fromkeys([FOR_LONG_TAILS.key, *(metric.key for metric in plan.metrics)]))
        yield Finding("heavy_tails", "note", text, mend=Mend(message("Rank by that instead"), {"metrics": metrics}))


_CHECKS: tuple[Callable[[Results], Iterator[Finding]], ...] = (
    failed_fits,
    changed_after_look,
    repeated_looks,
    chosen_after_look,
    unknown_choice,
    _too_good,
    _no_better_than_baseline,
    harder_gain,
    check_cohorts,
    _missed_class,
    _odd_fold,
    absent_classes,
    unconverged,
    failed_candidates,
    undefined_scores,
    _heavy_tails,
    too_few_rows,
)
