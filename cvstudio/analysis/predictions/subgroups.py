"""Out-of-fold scores within the levels or quarters of one column."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from msgspec import Struct

from cvstudio.analysis.predictions.out_of_fold import OutOfFold, out_of_fold
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.analysis.uncertainty.intervals import interval
from cvstudio.analysis.validation.scoring import SplitPredictions, defined, value_of
from cvstudio.catalog.branches import wavelength_places
from cvstudio.catalog.metrics import Metric
from cvstudio.data.task import Indices
from cvstudio.engine.steps import Steps
from cvstudio.errors import InputError
from cvstudio.i18n import message
from cvstudio.planning.plan import Plan
from cvstudio.planning.rows.tables import outcome_columns
from cvstudio.script_library.splitting import members
from cvstudio.study import Subgroups
from cvstudio.targets.classes import label_text

MOST_LEVELS = 20
_FEWEST_ROWS = 5  # for an interval

Ends = tuple[float | None, float | None, float | None]  # an estimate and its 95% interval


class Subgroup(Struct, frozen=True):
    values: list[str]  # its level, or the ends of its range; none for the rows that lack a value
    rows: int
    scores: dict[str, Ends]


class SubgroupsResult(Struct, frozen=True):
    column: str
    subgroups: list[Subgroup]
    overall: dict[str, float | None]


def subgroup_columns(plan: Plan, with_wavelengths: bool = False) -> list[str]:
    """Categories with few levels, then numbers and dates; of each, those that the models use first."""
    task, used = plan.task, set(plan.study.data.features or ())
    inputs = [source.column for source in task.inputs]
    wavelengths = [] if with_wavelengths else [inputs[place] for place in wavelength_places(plan.study.prepare, inputs)]
    unsuited = {*outcome_columns(task, plan.study.data), *wavelengths}
    names = [
        name
        for name, kind in task.kinds.items()
        if name not in unsuited
        and (
            kind in ("number", "date")
            or (kind == "category" and 1 < len(task.frame[name].cat.categories) <= MOST_LEVELS)
        )
    ]
    return sorted(names, key=lambda name: (name not in used, task.kinds[name] != "category"))


def divided(plan: Plan, column: str, rows: Indices) -> list[tuple[list[str], Indices]]:
    """Each subgroup's values, and its places in `rows`."""
    values = plan.task.frame[column].iloc[rows]
    if plan.task.kinds[column] == "category" or values.nunique() <= 6:
        codes = pd.factorize(values, sort=True)[0]
    else:
        ranks = values.rank(method="min", pct=True).to_numpy()
        codes = np.where(np.isnan(ranks), -1, np.searchsorted([0.25, 0.5, 0.75], ranks))
    parts = sorted(members(codes), key=lambda places: codes[places[0]] < 0)
    return [([] if codes[places[0]] < 0 else _span(values.iloc[places]), places) for places in parts]


def _span(values: pd.Series) -> list[str]:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return [label_text(values.iloc[0])]
    ends = list(dict.fromkeys([values.min(), values.max()]))
    if values.dtype.kind == "M":
        return [str(end.date() if end == end.normalize() else end) for end in ends]
    # Enough decimals to show a hundredth of the range.
    decimals = max(0, 2 - math.floor(math.log10(ends[-1] - ends[0]))) if len(ends) > 1 else 12
    return [label_text(round(float(end), decimals)).replace("-", "−") for end in ends]


def subgroups(results: Results, model: ModelResult, settings: Subgroups) -> Steps[SubgroupsResult]:
    plan, known = results.plan, subgroup_columns(results.plan, with_wavelengths=True)
    column = settings.column or next(iter(known), "")
    if column not in known:
        raise InputError(
            message(
                "Subgroups need a column of numbers, of dates or of 2 to {most} categories, other than the target.",
                most=MOST_LEVELS,
            )
        )
    predictions, found = out_of_fold(plan, model), []

    for one in each_subgroup(plan, predictions, column, plan.metrics, model.is_baseline):
        found.append(one)
        # No fit is needed, but each round gives the user a chance to cancel.
        yield []
    return SubgroupsResult(column, found, overall_scores(predictions, plan.metrics, model.is_baseline))


def each_subgroup(
    plan: Plan, predictions: OutOfFold, column: str, metrics: Sequence[Metric], is_blind: bool
) -> Iterator[Subgroup]:
    for values, places in divided(plan, column, predictions.rows):
        part = SplitPredictions([predictions.rows[places]], [predictions.once.take(places)], [is_blind])
        yield Subgroup(values, len(places), {metric.key: _ends(plan, metric, part) for metric in metrics})


def overall_scores(predictions: OutOfFold, metrics: Sequence[Metric], is_blind: bool) -> dict[str, float | None]:
    whole = SplitPredictions([predictions.rows], [predictions.once], [is_blind])
    return {metric.key: defined(value_of(metric, whole.pooled_for(metric))) for metric in metrics}


def _ends(plan: Plan, metric: Metric, part: SplitPredictions) -> Ends:
    estimate = defined(value_of(metric, part.pooled_for(metric)))
    if estimate is None or len(part.rows[0]) < _FEWEST_ROWS:
        return estimate, None, None
    low, high = interval(plan.task, metric, part, (), estimate, pooled=True)
    return estimate, defined(low), defined(high)
