"""Scoring fixed models on one set of rows, with intervals and paired differences."""

import math
from collections.abc import Iterable, Mapping, Sequence

from scipy.special import ndtr

from cvstudio.analysis.external.delong import delong_difference
from cvstudio.analysis.predictions.cases import as_seen_in
from cvstudio.analysis.results import CohortScores, Difference, Score
from cvstudio.analysis.uncertainty.differences import Lead
from cvstudio.analysis.uncertainty.intervals import Estimate, Z, estimates, unseen_share
from cvstudio.analysis.uncertainty.replicates import independent_count
from cvstudio.analysis.validation.scoring import SplitPredictions, defined, is_constant, value_of
from cvstudio.catalog.curve_metrics import roc_area
from cvstudio.catalog.metrics import Metric
from cvstudio.catalog.metrics.formulas import PredictionSet
from cvstudio.data.task import Indices, Task
from cvstudio.planning.plan import Plan


def estimates_on(task: Task, metrics: Sequence[Metric], rows: Indices, made: PredictionSet) -> dict[str, Estimate]:
    """By metric, where it is defined."""
    scores = {metric.key: Score(defined(value_of(metric, made))) for metric in metrics}
    return estimates(as_seen_in(task, rows), SplitPredictions([rows], [made], [is_constant(made)]), (), scores)


def score_of(estimate: Estimate | None) -> Score:
    if estimate is None:
        return Score()
    low, high = estimate.shown(estimate.ends())
    return Score(estimate.value, defined(low), defined(high))


def cohort_scores(
    plan: Plan, rows: Indices, made: Mapping[str, PredictionSet], pairs: Iterable[tuple[str, str]]
) -> CohortScores:
    """`made` is by model id. The pairs are compared on the ranking metric, and on ROC AUC if the study has it."""
    task = as_seen_in(plan.task, rows)
    found = {model: estimates_on(task, plan.metrics, rows, own) if len(rows) else {} for model, own in made.items()}
    area = roc_area(task.target) if task.positive is not None else None
    is_plain_sample = task.weights is None and task.policy != "time" and independent_count(task, rows) == len(rows)
    differences = []
    for a, b in pairs:
        for metric in (one for one in plan.metrics if one is plan.metric or one is area):
            if metric.key in found[a] and metric.key in found[b]:
                exact = _by_delong(a, b, metric, made) if metric is area and is_plain_sample else None
                differences.append(exact or _by_jackknife(a, b, metric, found, independent_count(task, rows)))
    scores = {model: {one.key: score_of(own.get(one.key)) for one in plan.metrics} for model, own in found.items()}
    return CohortScores(scores, differences)


def _by_delong(a: str, b: str, metric: Metric, made: Mapping[str, PredictionSet]) -> Difference | None:
    one, other = made[a].ranking(1), made[b].ranking(1)
    if one is None or other is None or made[a].counts.min() < 2:
        return None
    gap, error = delong_difference(made[a].truth == 1, one, other)
    if error < 1e-12:
        return None
    ends = max(-1, gap - Z * error), min(1, gap + Z * error)
    return Difference(a, b, metric.key, gap, *ends, 2 * float(ndtr(-abs(gap) / error)), "delong")


def _by_jackknife(
    a: str, b: str, metric: Metric, found: Mapping[str, Mapping[str, Estimate]], units: int
) -> Difference:
    one, other = found[a][metric.key], found[b][metric.key]
    sign = 1 if metric.oriented(one.value) >= metric.oriented(other.value) else -1
    ahead, behind = (one, other)[::sign]
    lead = Lead(ahead, behind, unseen_share(units))
    if math.isnan(lead.error):
        return Difference(a, b, metric.key, sign * lead.difference)
    low, high = sorted(sign * end for end in lead.ends())
    return Difference(a, b, metric.key, sign * lead.difference, defined(low), defined(high), lead.p())
