"""What a model predicts along one or two columns, with the others at the values that usually go with them."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from msgspec import Struct

from cvstudio.analysis.diagnosis.resamples import resamples
from cvstudio.analysis.predictions.closeness import TYPICAL_ROWS, closest_inputs, filled
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.analysis.validation.fits import make_fit
from cvstudio.analysis.validation.scoring import prediction_set
from cvstudio.analysis.validation.subsets import even_sample
from cvstudio.catalog.metrics.formulas import Floats
from cvstudio.engine.fit import Query, Rows
from cvstudio.engine.steps import Steps
from cvstudio.errors import InputError
from cvstudio.i18n import message
from cvstudio.planning.plan import Plan
from cvstudio.study import DecisionRegions, Refits

_STEPS = 80
_FEWEST_STEPS = 12
_MOST_MAP_VALUES = 8_000_000  # in the rows that are predicted for a map of regions; a wide table gets a coarser one
_BINS, _ROWS_PER_BIN = 12, 10

_sliding: WeakKeyDictionary[Plan, dict[str, int]] = WeakKeyDictionary()


class RefitsResult(Struct, frozen=True):
    column: str
    at: np.ndarray  # dates are days since 1970
    predictions: np.ndarray  # a line for each refit: the target, or the probability of class `label`
    label: int | None
    # Along the column, and up: the rows' averages, less what the refits put down to the other columns.
    averages: np.ndarray


class RegionsResult(Struct, frozen=True):
    columns: list[str]
    extent: tuple[float, float, float, float]  # across from and to, up from and to
    classes: np.ndarray  # the class predicted at the middle of each cell, by line and column


def binned_means(across: Floats, up: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """The middles of bins that hold about equally many of the points."""
    weights = np.ones(len(up)) if weights is None else weights
    across, up, weights = [part[np.isfinite(across)] for part in (across, up, weights)]
    steps = np.linspace(0, 1, min(_BINS, len(across) // _ROWS_PER_BIN) + 1)[1:-1]
    bins = np.unique(np.searchsorted(np.quantile(across, steps) if len(steps) else [], across), return_inverse=True)[1]
    middles, means = (np.bincount(bins, weights * part) / np.bincount(bins, weights) for part in (across, up))
    return middles, means


def sliding_columns(plan: Plan) -> dict[str, int]:
    """The numbers and dates that vary, with their places among the inputs; those nearest to the target first."""
    if plan not in _sliding:
        places = [place for place, source in enumerate(plan.task.inputs) if source.part in ("number", "days")]
        _sliding[plan] = {plan.task.inputs[place].column: place for place in closest_inputs(plan, places)}
    return _sliding[plan]


def refits(results: Results, model: ModelResult, settings: Refits) -> Steps[RefitsResult]:
    plan, learner, task = results.plan, results.learner(model), results.plan.task
    ((column, place),) = picked_columns(plan, [settings.column] if settings.column else None, 1).items()
    at = np.linspace(*usual_range(plan, place), _STEPS)
    along = task.X[plan.development, place]
    rows = even_sample(plan.development[(at[0] <= along) & (along <= at[-1])], TYPICAL_ROWS)
    queries = [Query(new_rows=_sliced(plan, [place], at[:, None])), Query(Rows(rows))]
    samples = resamples(plan, settings.rounds)
    outcomes = yield [make_fit(task, learner, Rows(train), queries, probabilities=True) for train in samples]
    if error := next((outcome.error for outcome in outcomes if outcome.error), None):
        raise InputError(message("The model could not be fitted on a bootstrap sample. {reason}", reason=error))
    sides = zip(*(outcome.predictions for outcome in outcomes), strict=True)
    lines, fitted = (
        np.array([one.probabilities if task.target.has_classes else one.values for one in side]) for side in sides
    )
    label, truth = None, task.y[rows]
    if task.target.has_classes:
        # Of several classes, the one on which the refits differ most.
        label = int(lines.std(axis=0).mean(axis=0).argmax()) if task.positive is None else task.positive
        lines, fitted, truth = lines[:, :, label].copy(), fitted[:, :, label], truth == label
    weights = prediction_set(task, rows, outcomes[0].predictions[1]).weights
    adjusted = truth - fitted.mean(axis=0) + np.interp(task.X[rows, place], at, lines.mean(axis=0))
    middles, means = binned_means(task.X[rows, place], adjusted, weights)
    return RefitsResult(
        column, at, lines, label, np.array([middles, means.clip(0, 1) if task.target.has_classes else means])
    )


def decision_regions(results: Results, model: ModelResult, settings: DecisionRegions) -> Steps[RegionsResult]:
    plan = results.plan
    columns = picked_columns(plan, settings.columns, 2)
    edges, cells = [], max(_MOST_MAP_VALUES // len(plan.task.inputs), len(plan.development))
    steps = int(np.clip(np.sqrt(cells), _FEWEST_STEPS, _STEPS))
    for place in columns.values():
        low, high = usual_range(plan, place)
        edges.append(np.linspace(low - (high - low) / 25, high + (high - low) / 25, steps + 1))
    across, up = np.meshgrid(*((edge[1:] + edge[:-1]) / 2 for edge in edges))
    query = Query(new_rows=_sliced(plan, list(columns.values()), np.c_[across.ravel(), up.ravel()]))
    (outcome,) = yield [make_fit(plan.task, results.learner(model), Rows(plan.development), [query])]
    if outcome.error:
        raise InputError(outcome.error)
    extent = (float(edges[0][0]), float(edges[0][-1]), float(edges[1][0]), float(edges[1][-1]))
    return RegionsResult(list(columns), extent, outcome.predictions[0].values.reshape(across.shape))


def picked_columns(plan: Plan, written: list[str] | None, count: int) -> dict[str, int]:
    known = sliding_columns(plan)
    names = written or list(known)[:count]
    if unknown := [name for name in names if name not in known]:
        text = message("“{column}” is not a number or date that the models use. Choose one that is.", column=unknown[0])
        raise InputError(text)
    if len(set(names)) < count:
        raise InputError(
            message("This chart needs a column of numbers or dates among those that the models use.")
            if count == 1
            else message("This chart needs two different columns of numbers or dates among those that the models use.")
        )
    return {name: known[name] for name in names}


def usual_range(plan: Plan, place: int) -> tuple[float, float]:
    """Without the farthest rows of a large table, which would squeeze the rest into a corner."""
    values = plan.task.X[plan.development, place]
    low, high = np.nanquantile(values, [0.002, 0.998], method="nearest")
    return (low, high) if low < high else (np.nanmin(values), np.nanmax(values))


def _sliced(plan: Plan, places: list[int], positions: Floats) -> Floats:
    """Rows at these positions. Other numbers follow their straight-line trend; categories are the commonest."""
    task = plan.task
    sample = task.X[sampled := even_sample(plan.development, TYPICAL_ROWS)]
    numbers = filled(sample[:, : task.numeric_inputs])
    centre, spread = numbers[:, places].mean(axis=0), numbers[:, places].std(axis=0)
    slopes = np.linalg.lstsq((numbers[:, places] - centre) / spread, numbers - numbers.mean(axis=0), rcond=0.05)[0]
    rows = np.empty((len(positions), len(task.inputs)))
    trend = numbers.mean(axis=0) + (positions - centre) / spread @ slopes
    rows[:, : task.numeric_inputs] = trend.clip(numbers.min(axis=0), numbers.max(axis=0))
    rows[:, places] = positions
    if terms := [place for place, source in enumerate(task.inputs) if source.term]:
        # Words have no mean, and to have none may be far from usual. Those of a row that leans neither way are taken.
        words, truth = np.nan_to_num(sample[:, terms]), task.y[sampled]
        leaning = words @ (words.T @ (truth - truth.mean()))
        rows[:, terms] = words[np.argsort(leaning, kind="stable")[len(leaning) // 2]]
    for place, source in enumerate(task.inputs):
        if source.part == "category":
            levels, counts = np.unique(sample[:, place], return_counts=True)
            rows[:, place] = levels[counts.argmax()]
        elif source.part == "month" and place - 1 in places:
            rows[:, place] = pd.to_datetime(rows[:, place - 1].round(), unit="D").month
    return rows
