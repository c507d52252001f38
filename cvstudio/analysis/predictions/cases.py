"""Predictions as weighted cases of something that happened or did not: one class, or an event by the horizon."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cvstudio.analysis.uncertainty.intervals import Z, critical_t
from cvstudio.analysis.uncertainty.replicates import blocks_of_time, independent_count
from cvstudio.catalog.metrics.formulas import Floats, PredictionSet
from cvstudio.data.task import Indices, Task
from cvstudio.estimators.survival import FollowUp, RiskTable
from cvstudio.script_library.survival_scores import censoring_weights
from cvstudio.targets.survival import as_follow_up

_MOST_UNITS = 2000  # units that are merged stay independent, and so many give a variance to a few percent


class Cases(NamedTuple):
    outcome: Floats  # 1 or 0; for a target of numbers, the amount
    predicted: Floats  # the probability of 1, or the amount
    weights: Floats  # for sampling and censoring, or else 1
    units: Indices  # numbered from 0; rows of different units are independent
    are_related: bool = False  # a unit is a subject, a site or a stretch of time
    sampling: Floats | None = None  # the part of `weights` that is not for censoring

    @classmethod
    def plain(cls, outcome: np.ndarray, predicted: Floats) -> "Cases":
        return cls(outcome.astype(float), predicted, np.ones(len(outcome)), _dealt(np.arange(len(outcome))))

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @property
    def critical(self) -> float:
        """Standard errors either way, for 95%."""
        return critical_t(self.unit_count - 1) if self.are_related else Z

    @property
    def observed(self) -> float:
        return float(np.average(self.outcome, weights=self.weights))

    @property
    def expected(self) -> float:
        return float(np.average(self.predicted, weights=self.sampling))

    @property
    def sides(self) -> tuple[int, int]:
        """How many rows are known not to have had it, and to have had it."""
        known = self.outcome[self.weights > 0]
        return int((known == 0).sum()), int((known == 1).sum())

    def share_of_mean(self, values: Floats) -> Floats:
        """Each row's part in the error of the mean of values that are known for every row."""
        weights = np.ones(len(values)) if self.sampling is None else self.sampling
        return weights * (values - np.average(values, weights=weights)) / weights.sum()

    @property
    def share_of_observed(self) -> Floats:
        return self.weights * (self.outcome - self.observed) / self.weights.sum()

    def take(self, places: Indices) -> "Cases":
        units = pd.factorize(self.units[places])[0]
        by_row = (self.outcome[places], self.predicted[places], self.weights[places], units)
        return Cases(*by_row, self.are_related, None if self.sampling is None else self.sampling[places])

    def error_of_sum(self, parts: Floats) -> float:
        """The standard error of a sum over rows whose expectation is 0. NaN from one unit."""
        count = self.unit_count
        return (
            float(np.sqrt(np.sum(np.bincount(self.units, parts) ** 2) * count / (count - 1))) if count > 1 else np.nan
        )


def _dealt(codes: Indices) -> Indices:
    return np.asarray(pd.factorize(codes)[0] % _MOST_UNITS)


def as_seen_in(task: Task, rows: Indices) -> Task:
    """Rows of a single group, such as one site, speak for that site, and vary within it as unrelated rows do."""
    if task.policy == "groups" and len(rows) and independent_count(task, rows) == 1:
        return replace(task, groups=None, policy="rows")
    return task


def own_weights(y: FollowUp, horizon: float | None) -> Floats:
    """For censoring, from these rows' own follow-up. NaN if that ends too soon to say who is free at the horizon."""
    if not len(y) or horizon is None or not RiskTable(y).reaches(horizon):
        return np.full(len(y), np.nan)
    return censoring_weights(y, y, horizon)


def with_own_weights(task: Task, made: PredictionSet) -> PredictionSet:
    if not task.target.is_censored:
        return made
    truth = made.truth.copy()
    truth["weight"] = own_weights(truth, as_follow_up(task.target).scored_horizon)
    return replace(made, truth=truth)


def happened_and_weights(made: PredictionSet) -> tuple[np.ndarray, Floats]:
    """Of two classes as `PredictionSet.against_rest` gives them, or of the event by the horizon."""
    weights = _sampling_weights(made)
    if made.classes:
        return made.truth == 1, weights
    return made.truth["truth"], weights * np.nan_to_num(made.truth["weight"])


def _sampling_weights(made: PredictionSet) -> Floats:
    return np.ones(len(made.truth)) if made.weights is None else made.weights / made.weights.mean()


def cases_of(task: Task, rows: Indices, made: PredictionSet, label: int | None = None) -> Cases | None:
    """Of the class `label`, or else the positive one. None without probabilities, or if the outcome is always one."""
    if made.classes and made.probabilities is None:
        return None
    if made.classes:
        made = made.against_rest(made.positive if label is None else label)
    predicted = made.predicted if made.probabilities is None else made.probabilities[:, 1]
    outcome, weights = (made.truth, _sampling_weights(made)) if task.target.is_amount else happened_and_weights(made)
    if not weights.any() or not np.ptp(outcome[weights > 0].astype(float)):
        return None
    cases = Cases.plain(outcome, np.asarray(predicted, float))
    cases, task = cases._replace(weights=weights, sampling=_sampling_weights(made)), as_seen_in(task, rows)
    if (blocks := blocks_of_time(task, rows)) is not None:
        return cases._replace(units=_dealt(blocks), are_related=True)
    if task.groups is not None and independent_count(task, rows) < len(rows):
        return cases._replace(units=_dealt(task.groups[rows]), are_related=True)
    return cases
