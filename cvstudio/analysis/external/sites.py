"""Leave-one-site-out validation (Steyerberg and Harrell 2016): each site's score, and what they say together."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from cvstudio.analysis.external.pooling import random_effects
from cvstudio.analysis.external.scoring import estimates_on, score_of
from cvstudio.analysis.predictions.calibration import Calibration, calibration_of
from cvstudio.analysis.predictions.cases import cases_of, with_own_weights
from cvstudio.analysis.results import ModelResult, Score
from cvstudio.analysis.uncertainty.intervals import Estimate
from cvstudio.analysis.uncertainty.replicates import independent_count, validation_predictions
from cvstudio.catalog.metrics import Metric
from cvstudio.data.names import Vocabulary
from cvstudio.data.task import Indices
from cvstudio.planning.plan import Plan
from cvstudio.targets.classes import label_text

FEWEST_SITES, _MOST_SITES = 3, 60
_FEWEST_ROWS_PER_SITE = 10  # on average
_SITE = Vocabulary(
    "site siteid centre center hospital hosp clinic institution inst cohort country region study trial school",
    "中心 医院 醫院 院区 机构 機構 地区 队列 站点 学校",
)


class Site(NamedTuple):
    name: str
    rows: Indices
    score: Score
    calibration: Calibration | None


class Sites(NamedTuple):
    column: str
    sites: list[Site]
    mean: Score | None = None  # by random effects, over the sites that have an interval
    new_site: Score | None = None
    inconsistency: float = 0
    pooled: int = 0


def _could_be_sites(count: int, rows: int) -> bool:
    return FEWEST_SITES <= count <= min(_MOST_SITES, rows / _FEWEST_ROWS_PER_SITE)


def site_columns(plan: Plan) -> list[str]:
    """Those that could be left out one by one. A study of subjects has none, as it would lose their grouping."""
    task, data = plan.task, plan.study.data
    if task.policy == "time":
        return []
    return [
        name
        for name, kind in task.kinds.items()
        if kind != "date" and name != data.target and data.group in ("", None, name) and _SITE.anywhere(name)
        if _could_be_sites(task.frame[name].iloc[plan.development].nunique(), len(plan.development))
    ]


def leaves_out_sites(plan: Plan) -> bool:
    task, count = plan.task, len(plan.splits)
    if not plan.study.data.group or task.policy != "groups" or not _could_be_sites(count, len(plan.development)):
        return False
    alone = all(independent_count(task, split.validation.indices) == 1 for split in plan.splits)
    return alone and independent_count(task, plan.development) == count


def by_site(plan: Plan, model: ModelResult, metric: Metric) -> Sites:
    """For a plan that `leaves_out_sites`. Each site's censoring is weighted by its own follow-up."""
    task, column, scored = plan.task, str(plan.study.data.group), validation_predictions(plan, model)
    sites, known = [], []
    for rows, part in zip(scored.rows, scored.parts, strict=True):
        made = with_own_weights(task, part)
        estimate = estimates_on(task, [metric], rows, made).get(metric.key)
        cases = cases_of(task, rows, made) if made.classes <= 2 else None
        name = ", ".join(map(label_text, task.frame[column].iloc[rows].dropna().unique().tolist()))
        sites.append(Site(name, rows, score_of(estimate), cases and calibration_of(cases, task.target.is_amount)))
        if estimate and (point := _on_even_scale(estimate, len(rows)))[1] > 0:
            known.append(point)
    if len(known) < FEWEST_SITES:
        return Sites(column, sites)
    pooled, back = random_effects(*np.array(known).T), _from_even_scale(metric)
    ends = ([back(pooled.mean - reach), back(pooled.mean + reach)] for reach in (pooled.reach, pooled.new_reach))
    mean, new_site = (Score(back(pooled.mean), min(pair), max(pair)) for pair in ends)
    return Sites(column, sites, mean, new_site, pooled.inconsistency, len(known))


def _on_even_scale(estimate: Estimate, rows: int) -> tuple[float, float]:
    """A share as log odds and an error as its logarithm (Snell and others 2018), with the standard error there."""
    metric = estimate.metric
    if metric.shape == "plain":
        return estimate.value, estimate.error
    if metric.shape == "ratio":
        return float(np.log(max(metric.loss(estimate.value), 1e-300))), estimate.error
    # A perfect score has no log odds, and leaving its site out would lower the mean.
    shares = (np.array([estimate.value, *estimate.ends()]) - metric.low) / (metric.high - metric.low)
    value, low, high = logit(shares.clip(0.5 / rows, 1 - 0.5 / rows))
    return float(value), float((value - low if value > 0 else high - value) / estimate.critical)


def _from_even_scale(metric: Metric) -> Callable[[float], float]:
    if metric.shape == "share":
        return lambda value: metric.low + (metric.high - metric.low) * float(expit(value))
    if metric.shape == "ratio":
        return lambda value: metric.with_loss(float(np.exp(value)))
    return float
