"""Decision curves (Vickers and Elkin 2006): what acting on predicted risks gains, at each threshold."""

from typing import NamedTuple

import numpy as np

from cvstudio.analysis.predictions.cases import Cases
from cvstudio.analysis.predictions.probabilities import THRESHOLDS
from cvstudio.catalog.metrics.formulas import Floats
from cvstudio.targets.target import Target

_NOTICEABLE_BENEFIT = 0.02  # of a perfect model's


class NetBenefit(NamedTuple):
    """At each of `THRESHOLDS`."""

    model: Floats
    low: Floats
    high: Floats
    everyone: Floats  # of acting on every row
    pays: Floats  # the longest run of thresholds at which the model clearly beats acting on none and on all


def net_benefit(cases: Cases) -> NetBenefit:
    count, steps = cases.unit_count, len(THRESHOLDS) + 1
    cells = cases.units * steps + np.searchsorted(THRESHOLDS, cases.predicted, "right")
    # For each unit: the weight of all its rows, and then of those at or above each threshold.
    true, false = (
        np.bincount(cells, cases.weights * side, count * steps).reshape(count, -1)[:, ::-1].cumsum(axis=1)[:, ::-1]
        for side in (cases.outcome, 1 - cases.outcome)
    )
    odds, sizes = THRESHOLDS / (1 - THRESHOLDS), true[:, :1] + false[:, :1]

    def mean_and_reach(gains: Floats) -> tuple[Floats, Floats]:
        mean = gains.sum(axis=0) / sizes.sum()
        spread = np.sum((gains - sizes * mean) ** 2, axis=0) * (count / (count - 1) if count > 1 else np.nan)
        return mean, cases.critical * np.sqrt(spread) / sizes.sum()

    own, of_all = true[:, 1:] - false[:, 1:] * odds, true[:, :1] - false[:, :1] * odds
    (model, reach), (lead, lead_reach) = mean_and_reach(own), mean_and_reach(own - of_all)
    least = _NOTICEABLE_BENEFIT * cases.observed
    places = np.flatnonzero((model > np.maximum(reach, least)) & (lead > np.maximum(lead_reach, least)))
    longest = max(np.split(places, np.flatnonzero(np.diff(places) > 1) + 1), key=len)
    return NetBenefit(model, model - reach, model + reach, model - lead, THRESHOLDS[longest])


def has_decisions(target: Target) -> bool:
    """Among several unordered classes, none is the one to act on."""
    return target.class_count <= 2 or target.is_ordered
