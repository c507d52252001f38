"""What was seen over the whole of follow-up, and how well predicted risks rank the rows at each time."""

from typing import NamedTuple

import numpy as np

from cvstudio.analysis.predictions.out_of_fold import OutOfFold
from cvstudio.analysis.uncertainty.intervals import Z
from cvstudio.catalog.metrics.formulas import Floats
from cvstudio.data.task import Indices
from cvstudio.estimators.survival import FollowUp, RiskTable, competes, entry_of, follow_up, weights_or_ones
from cvstudio.planning.detection_cache import remembered
from cvstudio.planning.follow_up.hazards import Proportionality, proportionality
from cvstudio.planning.plan import Plan
from cvstudio.script_library.follow_up import last_intervals
from cvstudio.script_library.survival_scores import auc_at_horizon, weighted_truth
from cvstudio.targets.survival import as_follow_up

_MOST_STEPS = 400
_MOST_SPLITS = 10
_TIMES = 12


class RiskCurve(NamedTuple):
    """The cumulative incidence from time 0, with 95% limits on the scale of log(-log(1 - risk))."""

    times: Floats
    risk: Floats
    low: Floats
    high: Floats
    error: Floats

    def at(self, time: float) -> tuple[float, float, float]:
        place = np.searchsorted(self.times, time, "right") - 1
        return float(self.risk[place]), float(self.low[place]), float(self.high[place])

    def thinned(self) -> "RiskCurve":
        places = np.unique(np.linspace(0, len(self.times) - 1, _MOST_STEPS).round().astype(int))
        return RiskCurve(*(part[places] for part in self))


def risk_curve(y: FollowUp, weights: Floats | None = None) -> RiskCurve:
    """By the delta method, which without competing events is Greenwood's formula. Weights count as Kish's rows."""
    weights = weights_or_ones(weights, len(y))
    table = RiskTable(y, weights * weights.sum() / (weights @ weights))
    risk, at_risk, own = table.incidence, table.at_risk, table.events / table.at_risk
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        of_either = np.where(table.hazard < 1, table.hazard / (1 - table.hazard) / at_risk, 0)
        of_both = table.free_before * own / at_risk
        variance = (
            risk**2 * of_either.cumsum()
            - 2 * risk * (risk * of_either + of_both).cumsum()
            + (risk**2 * of_either + 2 * risk * of_both + table.free_before * of_both * (1 - own)).cumsum()
        )
        free, error = 1 - risk, np.sqrt(variance.clip(0))
        stretch = np.where(risk > 0, np.exp(Z * error / free / -np.log(free)), 1)
        low, high = (np.where(free > 1e-12, 1 - free**power, np.nan) for power in (1 / stretch, stretch))
    return RiskCurve(*(np.append(0, part) for part in (table.times, risk, low, high, error)))


def observed_risk(y: FollowUp, horizon: float, weights: Floats | None = None) -> tuple[float, float, float]:
    """With its limits; NaN if the rows were not followed that far."""
    return risk_curve(y, weights).at(horizon) if RiskTable(y).reaches(horizon) else (np.nan, np.nan, np.nan)


def final_rows(plan: Plan, rows: Indices) -> Indices:
    """Of each subject's intervals the last, and otherwise all."""
    task, target = plan.task, as_follow_up(plan.task.target)
    if not target.has_intervals:
        return rows
    return rows[last_intervals(task.y[rows], target.recording(plan.study.data).subjects(task.frame.iloc[rows]))]


def follow_up_quartiles(y: FollowUp, weights: Floats | None = None) -> list[float]:
    """By the reverse Kaplan-Meier method (Schemper and Smith 1996), in which no kind of event is a loss.

    NaN for one that is not reached.
    """
    curve = risk_curve(follow_up(~(y["event"] | competes(y)), y["time"]), weights)
    times = np.append(curve.times, np.nan)
    # Where the curve rests on the very share, the quartile is midway along that step.
    reached, passed = (times[np.searchsorted(curve.risk, np.array([0.25, 0.5, 0.75]) + by)] for by in (-1e-9, 1e-9))
    return list(np.where(np.isnan(passed), reached, (reached + passed) / 2).tolist())


def length_of_follow_up(plan: Plan, rows: Indices) -> list[float]:
    """Its quartiles. A row that entered late was followed from then."""
    rows = final_rows(plan, rows)
    y = plan.task.y[rows]
    if not as_follow_up(plan.task.target).has_intervals:
        y["time"] -= entry_of(y).clip(0)
    return follow_up_quartiles(y, plan.task.weights_of(rows)) if len(rows) else []


def proportionality_of(plan: Plan) -> Proportionality | None:
    task, rows, columns = plan.task, plan.development, plan.study.data.features or []
    asked = ("proportionality", columns, task.inputs, task.y[rows], task.table_rows[rows])
    return remembered(plan.table, asked, lambda: proportionality(task, rows, columns))


def auc_over_time(plan: Plan, predictions: OutOfFold, horizon: float) -> tuple[Floats, Floats]:
    """Times, and the splits' mean AUC at each, from the ranking at the horizon. NaN where no split defines it."""
    y = plan.task.y
    seen = y[plan.development]
    first, last = np.quantile(seen["time"][seen["event"]], 0.1), np.quantile(seen["time"], 0.9)
    times = np.unique(np.append(np.linspace(first, max(last, horizon), _TIMES), horizon))
    areas = np.array(
        [
            [
                auc_at_horizon(weighted_truth(y[split.train.indices], y[rows], time), part.decisions, part.weights)
                for time in times
            ]
            for split, rows, part in zip(
                plan.splits[:_MOST_SPLITS], predictions.scored.rows, predictions.scored.parts, strict=False
            )
        ]
    )
    known = np.isfinite(areas).sum(axis=0)
    return times, np.nansum(areas, axis=0) / np.where(known, known, np.nan)
