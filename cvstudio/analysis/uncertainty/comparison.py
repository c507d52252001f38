"""Paired comparisons of the ranked models, on the ranking metric. `distinct` is the one decision about a pair."""

import math
from itertools import combinations

import numpy as np

from cvstudio.analysis.results import Comparison, Results
from cvstudio.analysis.uncertainty.differences import Lead
from cvstudio.analysis.uncertainty.intervals import SIGNIFICANCE, estimate_of, ranked_estimates
from cvstudio.analysis.uncertainty.optimism import optimism, rivals_of
from cvstudio.analysis.uncertainty.selection import best_baseline, choice_of, lead_of
from cvstudio.catalog.metrics import Metric

__all__ = ["MARGIN", "SIGNIFICANCE", "compared", "comparisons", "estimate_of", "holm"]

MARGIN = 0.01  # of the scale for a share, and of the larger error for any other metric


def comparisons(results: Results) -> tuple[Comparison, ...]:
    """Every pair, the better model first."""
    plan, ranked, estimates = results.plan, results.ranked, ranked_estimates(results)
    pairs = list(combinations(ranked, 2))
    leads = {
        (a.id, b.id): lead_of(plan, estimates[a.id], estimates[b.id], a.is_baseline or b.is_baseline) for a, b in pairs
    }
    known = {pair: lead for pair, lead in leads.items() if not math.isnan(lead.error)}
    # A search that was not nested flatters its model.
    flattery = {model.id: optimism(plan, [(model, estimates[model.id])]) for model in ranked if rivals_of(model)}
    adjusted = {pair: lead.p(flattery.get(pair[0], 0)) for pair, lead in known.items()}
    # Whether anything beats the baseline is a question of its own, which the other pairs should not make harder.
    baselines = {model.id for model in ranked if model.is_baseline}
    for with_baseline in (True, False):
        family = [pair for pair in known if bool(baselines & set(pair)) == with_baseline]
        adjusted |= zip(family, holm([adjusted[pair] for pair in family]), strict=True)
    baseline = best_baseline(results)
    if baseline and (first := (ranked[0].id, baseline.id)) in known:
        # The winner gets the allowance that its headline gets, and no model behind it passes where it fails.
        choice = choice_of(results)
        # A useless model ties with the baseline on a share. Its errors are larger, which is guard enough.
        tries = 1 if plan.metric.shape == "ratio" else choice.contenders
        gate = min(1.0, max(tries * known[first].p(), known[first].p(choice.optimism)))
        adjusted |= {pair: max(gate, p) for pair, p in adjusted.items() if pair[1] == baseline.id}
        adjusted[first] = gate
    return tuple(compared(plan.metric, *pair, lead, adjusted.get(pair)) for pair, lead in leads.items())


def holm(p_values: list[float]) -> list[float]:
    """Adjusted so that the chance of any false difference among them all is the level asked for (Holm 1979)."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in adjusted]


def compared(metric: Metric, a: str, b: str, lead: Lead, adjusted: float | None) -> Comparison:
    behind = lead.behind.value
    margin = MARGIN if metric.shape == "share" else MARGIN * (metric.loss(behind) or 1)
    if metric.is_inverse_root:
        margin = metric.with_loss((1 - MARGIN) * metric.loss(behind)) - behind
    if adjusted is None:
        return Comparison(a, b, lead.difference, margin=margin)
    least_gain = -math.log1p(-MARGIN) if metric.shape == "ratio" else margin
    better, worse = lead.chance_beyond(least_gain), 1 - lead.chance_beyond(-least_gain)
    return Comparison(
        a,
        b,
        lead.difference,
        *lead.ends(),
        math.copysign(lead.t(), lead.difference),
        lead.p(),
        adjusted,
        better,
        max(0.0, 1 - better - worse),
        worse,
        margin,
        adjusted < SIGNIFICANCE,
    )
