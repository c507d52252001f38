"""A model's validation predictions in everyday terms: cases found and false alarms, or how far off they are."""

import math
from typing import NamedTuple

import numpy as np

from cvstudio.analysis.predictions.follow_up import observed_risk
from cvstudio.analysis.predictions.probabilities import at_threshold
from cvstudio.analysis.predictions.risk_groups import risk_groups
from cvstudio.analysis.predictions.threshold import best_threshold
from cvstudio.catalog.metrics.formulas import PredictionSet
from cvstudio.planning.plan import Plan
from cvstudio.targets.survival import as_follow_up

USUAL_CUT_OFF = 0.5


class Detection(NamedTuple):
    """For one of two classes."""

    found: float  # of 100 of its rows
    false_alarms: float  # of 100 rows of the other
    cut_off: float | None  # of the positive class's probability; None if no one cut-off gives these predictions


def of_100(share: float) -> float:
    """A whole number, with decimals only where they keep a few from reading as none, or most as all."""
    rest = 100 * min(share, 1 - share)
    return round(float(100 * share), -math.floor(math.log10(rest))) if 0 < rest < 0.95 else round(100 * share)


def detection(predictions: PredictionSet, label: int, cut_off: float = USUAL_CUT_OFF) -> Detection:
    """Both classes have rows."""
    shares = predictions.confusion[:, label] / predictions.totals
    follows = predictions.probabilities is not None
    if predictions.probabilities is not None:
        chances = predictions.probabilities[:, predictions.positive]
        differs = (chances > cut_off) != (predictions.predicted == predictions.positive)
        follows = bool(np.isclose(chances[differs], cut_off).all())
    return Detection(of_100(shares[label]), of_100(shares[1 - label]), cut_off if follows else None)


def at_youden_cut_off(predictions: PredictionSet, label: int) -> Detection:
    """At the cut-off with the greatest sum of sensitivity and specificity (Youden 1950) on these same rows."""
    cut_off = best_threshold(predictions, "balanced_accuracy")
    cut_off = float(f"{cut_off:.2g}") if cut_off < USUAL_CUT_OFF else round(1 - float(f"{1 - cut_off:.2g}"), 6)
    return detection(at_threshold(predictions, cut_off), label, cut_off)


def hardest_class(predictions: PredictionSet) -> int:
    """The one of whose rows the smallest share is found."""
    return int(predictions.counts.nonzero()[0][predictions.recalls.argmin()])


def typical_errors(predictions: PredictionSet) -> tuple[float, float]:
    """The distances from the truth that half of the predictions, and nine in ten, are within."""
    half, most = (predictions.quantile(np.abs(predictions.errors), share) for share in (0.5, 0.9))
    return half, most


def events_at_the_extremes(plan: Plan, predictions: PredictionSet) -> tuple[float, float] | None:
    """Of 100 rows in the highest and in the lowest of the chart's risk groups, the events by the horizon."""
    groups = [predictions.take(rows) for rows in risk_groups(plan, predictions).values()]
    if len(groups) < 2 or (horizon := as_follow_up(plan.task.target).scored_horizon) is None:
        return None
    highest, lowest = (observed_risk(groups[end].truth, horizon, groups[end].weights)[0] for end in (-1, 0))
    return None if np.isnan(highest + lowest) else (of_100(highest), of_100(lowest))
