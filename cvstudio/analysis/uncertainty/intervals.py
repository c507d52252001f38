"""Intervals: a standard error from `replicates`, turned into ends that suit the shape that the metric declares."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import stdtrit

from cvstudio.analysis.results import ModelResult, Results, Score
from cvstudio.analysis.uncertainty.replicates import (
    Jackknife,
    Replicates,
    appearances,
    are_many,
    effective_share,
    independent_count,
    over_splits,
    validation_predictions,
)
from cvstudio.analysis.uncertainty.tails import has_long_tail
from cvstudio.analysis.validation.out_of_bag import no_information
from cvstudio.analysis.validation.scoring import SplitPredictions, value_of
from cvstudio.catalog.metrics import METRICS, Metric
from cvstudio.catalog.metrics.formulas import Floats
from cvstudio.data.task import Task
from cvstudio.planning.plan import Plan
from cvstudio.planning.splitting.splits import Split

Ends = tuple[float, float]

SIGNIFICANCE = 0.05
LONG_TAIL_STRETCH = 1.5  # of the bad side of a share of variance, in which the tail partly cancels; set by simulation
# Of its good side in time order: earlier models had fewer rows than the final one, and a short series varies less than
# its future. Set by simulation.
FORWARD_STRETCH = 1.5
Z = 1.959964

_of_models: WeakKeyDictionary[Plan, dict[tuple[int, bool], tuple[ModelResult, "Estimate"]]] = WeakKeyDictionary()


def critical_t(freedom: int, level: float = SIGNIFICANCE) -> float:
    return float(stdtrit(freedom, 1 - level / 2))


def unseen_share(count: float) -> float:
    """How common a kind of row could be, although none of so many rows is of that kind: Wilson's upper end at 0."""
    return float(Z**2 / (count + Z**2))


def utility_changes(metric: Metric, values: Floats) -> Floats:
    """Replicates on the scale of `Metric.utility`, up to a constant. For a ratio, by the delta method."""
    if metric.shape != "ratio" or np.isnan(values).all():
        return metric.oriented(values)
    losses = metric.loss(values)
    return -losses / (np.nanmean(losses) or 1)


@dataclass(frozen=True)
class Estimate:
    """A score, and all that its interval needs."""

    metric: Metric
    value: float
    replicates: Replicates  # of its utility, or of the value itself if that has a sign
    unseen: float = 0  # the share of rows that could be of a kind not yet met
    guessing: float = math.nan  # the score that such rows would get, where no row differs from the others
    pooled: float = math.nan  # the score of all the predictions together
    long_tail: bool = False
    is_exact: bool = False  # any rows would give this score
    is_forward: bool = False  # from several splits in time order
    growth: float = 0  # how much the final model may gain from having more rows than a split's, in the metric's units

    @cached_property
    def error(self) -> float:
        return self.replicates.error

    @cached_property
    def critical(self) -> float:
        return critical_t(self.replicates.freedom)

    def ends(self, critical: float | None = None) -> Ends:
        """So many standard errors either way; by default, for 95%. NaN where the rows cannot show how it varies."""
        metric, value, critical = self.metric, self.value, self.critical if critical is None else critical
        if self.is_exact:
            return value, value
        if math.isnan(self.error):
            return math.nan, math.nan
        half, unseen = critical * self.error, min(1, self.unseen * (critical / self.critical) ** 2)
        if metric.shape == "share":
            low, high = self._wilson(half)
            low, high = (
                min(low, value - unseen * (value - metric.low)),
                max(high, value + unseen * (metric.high - value)),
            )
        elif metric.shape == "ratio" and half:
            low, high = self._on_log_scale(half)
        else:
            half = half or unseen * float(np.nan_to_num(abs(self.guessing - value)))
            low, high = value - half, value + half
        return max(metric.low, min(low, value)), min(metric.high, max(high, value))

    def shown(self, ends: Ends) -> Ends:
        """With the growth on the good side; and without an upper end for a squared error that has a long tail."""
        (low, high), metric = ends, self.metric
        if self.growth and not math.isnan(low):
            low, high = (low, high + self.growth) if metric.better == "higher" else (low - self.growth, high)
            low, high = max(low, metric.low), min(high, metric.high)
        return low, math.inf if self.long_tail and not metric.share_of_variance else high

    def bad_end(self, critical: float | None = None) -> float:
        return min(self.ends(critical), key=self.metric.oriented)

    def _wilson(self, half: float) -> Ends:
        """Wilson's interval for as many trials as would give this error, the effective sample size (Kish 1965)."""
        start, span = self.metric.low, self.metric.high - self.metric.low
        share = (self.value - start) / span
        if not 0 < share < 1:
            return self.value, self.value
        pull = (half / span) ** 2 / (share * (1 - share))
        middle, side = share + pull / 2, math.sqrt(share * (1 - share) * pull + pull**2 / 4)
        return start + span * (middle - side) / (1 + pull), start + span * (middle + side) / (1 + pull)

    def _on_log_scale(self, half: float) -> Ends:
        """Small splits bias a mean of roots or of ratios, so the ends go round the pooled score as well."""
        losses = [self.metric.loss(score) for score in (self.value, self.pooled) if not math.isnan(score)]
        reach = math.exp(min(50, half))
        if self.metric.share_of_variance:
            # One dominant group or period would put the end on the log scale absurdly far. The root's is nearer.
            reach = (1 + (LONG_TAIL_STRETCH if self.long_tail else 1) * half / 2) ** 2
            half *= FORWARD_STRETCH if self.is_forward else 1
        low, high = sorted(map(self.metric.with_loss, (min(losses) * math.exp(-half), max(losses) * reach)))
        return low, high


def estimates(
    task: Task, scored: SplitPredictions, splits: Sequence[Split], scores: Mapping[str, Score]
) -> dict[str, Estimate]:
    """For each metric whose score is defined."""
    values = {key: score.estimate for key, score in scores.items() if score.estimate is not None}
    by_splits = [key for key in values if not scores[key].lacks_split_scores] if are_many(splits) else []
    replicates = {key: over_splits(task, scored.folds(METRICS[key]), splits) for key in by_splits}
    if others := [METRICS[key] for key in values if key not in by_splits]:
        replicates |= Jackknife(task, scored, splits).replicates(others)
    found = {key: _estimate(task, METRICS[key], scored, value, replicates[key]) for key, value in values.items()}
    return {key: replace(one, growth=_growth(task, one, scores[key].train, splits)) for key, one in found.items()}


def _growth(task: Task, estimate: Estimate, on_training: float | None, splits: Sequence[Split]) -> float:
    """Training and validation scores close in on one value, each as 1 / rows, so half of their gap is to be gained."""
    metric = estimate.metric
    if on_training is None or estimate.is_exact or task.policy == "time" or metric.better == "nearer_zero":
        return 0
    unused = len(splits[0].validation) / (len(splits[0].train) + len(splits[0].validation))
    return max(0, metric.oriented(on_training) - metric.oriented(estimate.value)) / 2 * unused


def _estimate(task: Task, metric: Metric, scored: SplitPredictions, value: float, raw: Replicates) -> Estimate:
    if metric.fixed_by_guessing and all(scored.ignores_inputs or [False]) and _stays(metric, scored, value):
        return Estimate(metric, value, raw._replace(values=np.zeros(len(raw.values))), is_exact=True)
    rows, together = np.concatenate(scored.rows), scored.pooled
    replicates = raw if metric.shape == "plain" else raw._replace(values=utility_changes(metric, raw.values))
    # Each row counts once; and where nothing varies, nothing shows that a group's rows count for more than one.
    weight = 1 / appearances(rows) if replicates.error else independent_count(task, rows) / len(rows)
    weight *= effective_share(together.weights) if task.weights is not None else 1
    return Estimate(
        metric,
        value,
        replicates,
        unseen_share(weight * metric.trials(together)),
        no_information(metric, together) if replicates.error == 0 and metric.shape != "share" else math.nan,
        value_of(metric, together) if metric.shape == "ratio" else math.nan,
        metric.squares_errors and bool(replicates.error) and has_long_tail(scored),
        is_forward=task.policy == "time" and len(scored.parts) > 1,
    )


def _stays(metric: Metric, scored: SplitPredictions, value: float) -> bool:
    """Whether this is the score of one prediction for all rows. Pooling several such predictions can give another."""
    if metric.needs == "ranking":
        return True  # see `SplitPredictions.pooled_for`
    together = scored.pooled
    same = replace(
        together.take(np.zeros(len(together.truth), np.intp)), truth=together.truth, weights=together.weights
    )
    return math.isclose(value, value_of(metric, same), abs_tol=1e-9)


def interval(
    task: Task, metric: Metric, scored: SplitPredictions, splits: Sequence[Split], estimate: float, pooled: bool
) -> Ends:
    """For 95%. NaN where the rows cannot show how the score varies, and infinite where no end holds."""
    found = estimates(task, scored, splits, {metric.key: Score(estimate, pooled=pooled)})[metric.key]
    return found.shown(found.ends())


def ranked_estimates(results: Results) -> dict[str, Estimate]:
    """Of the ranking metric, by model id, best first. Their replicates pair up."""
    plan, ranked = results.plan, results.ranked
    metric, kept = plan.metric, _of_models.setdefault(plan, {})
    pooled = any(model.scores[metric.key].lacks_split_scores for model in ranked)
    for model in ranked:
        if (model.place, pooled) not in kept or kept[model.place, pooled][0] is not model:
            scores = {
                metric.key: Score(estimate_of(metric, model), train=model.scores[metric.key].train, pooled=pooled)
            }
            found = estimates(plan.task, validation_predictions(plan, model), plan.splits, scores)
            kept[model.place, pooled] = model, found[metric.key]
    return {model.id: kept[model.place, pooled][1] for model in ranked}


def estimate_of(metric: Metric, model: ModelResult) -> float:
    """Of a ranked model."""
    estimate = model.scores[metric.key].estimate
    assert estimate is not None
    return estimate
