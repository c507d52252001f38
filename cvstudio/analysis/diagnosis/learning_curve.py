"""Scores against the number of training rows, and what they promise."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from cvstudio.analysis.diagnosis.curves import Curve, curve_fields, measured, stored_point
from cvstudio.analysis.diagnosis.folds import Folds, thinned_folds
from cvstudio.analysis.diagnosis.margins import noticeable
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.analysis.validation.subsets import training_subset
from cvstudio.catalog.learner import Learner
from cvstudio.catalog.metrics import Metric
from cvstudio.engine.costs import estimated_seconds
from cvstudio.engine.steps import Steps, together
from cvstudio.planning.plan import Plan
from cvstudio.planning.splitting.splits import Split
from cvstudio.planning.splitting.validation import SMALL, VERY_LARGE
from cvstudio.study import LearningCurve

SIZES = (0.1, 0.25, 0.5, 0.75, 1.0)
# Every run ends with this curve, so for a slow model it must not take as long as the study did.
_SLOW_SECONDS, _SPLITS_IF_SLOW = 0.03, 5
_SIZES_IF_SLOW, _SIZES_IF_VERY_LARGE = (0.1, 0.25, 0.5, 1.0), (0.03, 0.1, 0.25, 1.0)
_MOST_SPLITS_FOR_WRITTEN_SIZES = 50
_ABOUT_HALF = 0.55


Trend = Literal["level", "unclear", "slowing", "rising"]


class LearningCurveResult(Curve, frozen=True, kw_only=True):
    rows: list[int]


class Outlook(NamedTuple):
    last_gain: float  # from the last doubling of the rows
    next_gain: float  # a cautious guess at the next doubling's
    trend: Trend  # all that is said about the curve follows from this
    level_from: int | None = None  # the rows from which a level curve is so


def learning_curve(results: Results, model: ModelResult, settings: LearningCurve) -> Steps[LearningCurveResult]:
    plan, learner = results.plan, results.learner(model)
    folds, wanted = _layout(plan, learner, settings)

    def smaller(split: Split, size: float) -> Split:
        count = size if isinstance(size, int) else max(2, int(size * len(split.train)))
        return Split(training_subset(plan.task, split.train, count, learner.seed), split.validation)

    by_rows = {}
    for size in wanted:
        splits = [smaller(split, size) for split in folds.splits]
        by_rows[round(np.mean([len(split.train) for split in splits]))] = splits
    sizes = sorted(by_rows)
    is_whole = all(part.train is whole.train for part, whole in zip(by_rows[sizes[-1]], folds.splits, strict=True))
    stored = stored_point(model, folds) if is_whole else None
    points = yield from together(measured(plan, learner, by_rows[size]) for size in sizes[: -1 if stored else None])
    rows, fields = curve_fields(plan, folds, sizes, [*points, stored] if stored else points)
    return LearningCurveResult(rows=rows, **fields)


def _layout(plan: Plan, learner: Learner, settings: LearningCurve) -> tuple[Folds, Sequence[float]]:
    if settings.sizes:
        return thinned_folds(plan, _MOST_SPLITS_FOR_WRITTEN_SIZES), settings.sizes
    folds = thinned_folds(plan)
    rows = len(folds.splits[-1].train)
    if estimated_seconds(plan.task, learner, rows) < _SLOW_SECONDS:
        return folds, SIZES
    if len(plan.development) >= SMALL or plan.splitter.n_repeats:
        # Fewer splits still validate every row, or hundreds of them.
        folds = Folds(folds.splits[-_SPLITS_IF_SLOW:], folds.places and folds.places[-_SPLITS_IF_SLOW:])
    return folds, _SIZES_IF_VERY_LARGE if rows >= VERY_LARGE else _SIZES_IF_SLOW


def outlook(curve: LearningCurveResult, metric: Metric) -> Outlook | None:
    """None where the curve is too short to say. Gains are in the metric's units, and above 0 when it improves."""
    trace = curve.by_metric[metric.key]
    points = np.array([curve.rows, trace.validation, trace.doubt], float)
    rows, scores, doubts = points[:, ~np.isnan(points[1])]
    if len(rows) < 3 or rows[0] > _ABOUT_HALF * rows[-1] or metric.better == "nearer_zero":
        return None
    # More rows do no harm on average, so dips are taken for noise.
    oriented_scores, margin = isotonic_regression(metric.oriented(scores)).x, noticeable(metric, scores[-1])
    gain = float(oriented_scores[-1] - np.interp(np.log(rows[-1] / 2), np.log(rows), oriented_scores))
    # Where the avoidable error falls as 1/n, each doubling gains half of what the last did. It can
    # close only a part of what is left, and of the gap to the training score.
    gap = np.inf if trace.train[-1] is None else max(0, metric.oriented(trace.train[-1]) - oriented_scores[-1])
    step = min(gain / 2, metric.loss(scores[-1]) * 0.3, gap / 2)
    is_sure = np.maximum.accumulate(doubts[::-1])[::-1] <= 2 * margin
    is_early = rows <= _ABOUT_HALF * rows[-1]
    level = rows[(oriented_scores >= oriented_scores[-1] - margin) & is_sure & is_early]
    if len(level):
        return Outlook(gain, float(step), "level", int(level[0]))
    if gain <= doubts[is_early][-1] or (step <= margin / 2 and not is_sure[is_early][-1]):
        return Outlook(gain, float(step), "unclear")
    return Outlook(gain, float(step), "rising" if step > margin else "slowing")
