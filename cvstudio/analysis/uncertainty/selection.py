"""The winner, its score corrected for having been chosen, and the models that cannot be told from it."""

import math
from typing import NamedTuple

import numpy as np

from cvstudio.analysis.results import Best, ModelResult, Results
from cvstudio.analysis.uncertainty.differences import Lead
from cvstudio.analysis.uncertainty.growth import error_growth
from cvstudio.analysis.uncertainty.intervals import (
    SIGNIFICANCE,
    Ends,
    Estimate,
    critical_t,
    estimate_of,
    interval,
    ranked_estimates,
    unseen_share,
)
from cvstudio.analysis.uncertainty.optimism import optimism, rivals_of
from cvstudio.analysis.uncertainty.replicates import independent_count, validation_predictions
from cvstudio.analysis.validation.scoring import defined
from cvstudio.catalog.metrics import FOR_LONG_TAILS
from cvstudio.planning.plan import Plan


class Choice(NamedTuple):
    """What is allowed for having picked the winner."""

    optimism: float  # on the scale of `Metric.utility`
    contenders: int  # the models that could have won, without the baselines; at least 1


def best_baseline(results: Results) -> ModelResult | None:
    return next((model for model in results.ranked if model.is_baseline), None)


def lead_of(plan: Plan, ahead: Estimate, behind: Estimate, with_baseline: bool = False) -> Lead:
    return Lead(ahead, behind, unseen_share(independent_count(plan.task, plan.development)), with_baseline)


def _options(results: Results) -> int:
    return sum(1 + len(rivals_of(model)) for model in results.ranked if not model.is_baseline)


def choice_of(results: Results) -> Choice:
    """A model could have won if its score is inside the winner's interval, and no paired test puts it behind."""
    plan, estimates = results.plan, ranked_estimates(results)
    (winner, own), *others = ((model, estimates[model.id]) for model in results.ranked)
    if winner.is_baseline or _options(results) == 1:
        return Choice(0, 1)  # no model has been picked from among others
    floor = plan.metric.oriented(own.bad_end())
    contenders = [(winner, own)] + [
        (model, estimate)
        for model, estimate in others
        if plan.metric.oriented(estimate.value) >= floor
        and lead_of(plan, own, estimate, model.is_baseline).p() >= SIGNIFICANCE
    ]
    return Choice(optimism(plan, contenders), max(1, sum(not model.is_baseline for model, _own in contenders)))


def best_of(results: Results) -> Best | None:
    """`results` has its comparisons, which decide who is tied and whether the baseline is beaten."""
    metric, ranked = results.plan.metric, results.ranked
    if not ranked:
        return None
    winner, choice, baseline = ranked[0], choice_of(results), best_baseline(results)
    own = ranked_estimates(results)[winner.id]
    clear = {one.b for one in results.comparisons if one.a == winner.id and one.distinct}
    low, high = own.shown(_ends(own, choice))
    unclear = [model for model in ranked[1:] if model.id not in clear]
    # A baseline's interval can be a single point, which says nothing against the others.
    near = {model.id for model in unclear}
    if not winner.is_baseline:
        near = _within_interval(results.plan, winner, unclear, (low, high))
    # Whatever beats the best baseline is no equal of a lesser one.
    is_beaten = baseline is not None and baseline.id in clear
    tied = [model for model in unclear if (not is_beaten if model.is_baseline else model.id in near)]
    growth = error_growth(results.plan, winner)
    return Best(
        winner.id,
        growth * metric.worsened(own.value, choice.optimism),
        defined(growth * low),
        defined(growth * high),
        own.value,
        min(
            [winner, *(one for one in tied if one.id in near)],
            key=lambda model: results.learner(model).entry.flexibility,
        ).id,
        max(1, _options(results)),
        [model.id for model in tied],
        None if baseline is None or all(model.is_baseline for model in ranked) else is_beaten,
        [model.id for model in unclear if model.id not in {one.id for one in tied}],
        growth=growth,
    )


def _within_interval(plan: Plan, winner: ModelResult, others: list[ModelResult], ends: Ends) -> set[str]:
    """A wild model widens its own test against the winner, so passing that is not enough to be its equal."""
    metric, scores = plan.metric, {model.id: estimate_of(plan.metric, model) for model in others}
    if math.isinf(ends[1]) and others:
        metric = FOR_LONG_TAILS
        scores = {model.id: validation_predictions(plan, model).estimate(metric)[0] for model in others}
        ends = steadier_score(plan, winner)[1:]
    floor = min(map(metric.oriented, ends))
    return {model for model, score in scores.items() if not metric.oriented(score) < floor}


def steadier_score(plan: Plan, model: ModelResult) -> tuple[float, float, float]:
    """The mean absolute error with its interval, which has both ends where that of a squared error has one."""
    scored = validation_predictions(plan, model)
    estimate, pooled = scored.estimate(FOR_LONG_TAILS)
    return estimate, *interval(plan.task, FOR_LONG_TAILS, scored, plan.splits, estimate, pooled)


def _ends(own: Estimate, choice: Choice) -> tuple[float, float]:
    """The bad end moves with the score, or to Bonferroni's bound for the contenders if that is further."""
    ends = own.ends()
    if math.isnan(ends[0]):
        return ends
    bounds = [*ends, own.metric.worsened(own.bad_end(), choice.optimism)]
    bounds.append(own.bad_end(critical_t(own.replicates.freedom, SIGNIFICANCE / choice.contenders)))
    return float(np.min(bounds)), float(np.max(bounds))
