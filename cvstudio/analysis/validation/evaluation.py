"""Validating one model on the study's splits, with its search nested inside them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from cvstudio.analysis.results import ModelResult, Score, SearchResult
from cvstudio.analysis.search.tuning import search_on
from cvstudio.analysis.uncertainty.intervals import estimates
from cvstudio.analysis.validation.fits import make_fit, needs_probabilities, training_sample
from cvstudio.analysis.validation.out_of_bag import blended
from cvstudio.analysis.validation.scoring import (
    SplitPredictions,
    defined,
    is_constant,
    prediction_set,
    spread,
    value_of,
)
from cvstudio.catalog.learner import Learner
from cvstudio.catalog.metrics import Metric
from cvstudio.catalog.metrics.formulas import PredictionSet
from cvstudio.engine.fit import Outcome, PermutedTarget, Query, Rows
from cvstudio.engine.steps import Steps, together
from cvstudio.errors import InputError
from cvstudio.i18n import Message, message
from cvstudio.planning.plan import Plan
from cvstudio.planning.splitting.policy import inner_splits
from cvstudio.planning.splitting.splits import Split
from cvstudio.study import Model, Search


@dataclass(frozen=True)
class Trained:
    outcome: Outcome
    search: SearchResult | None = None


def tuned_fit(
    plan: Plan,
    learner: Learner,
    search: Search | None,
    train: Rows,
    queries: Sequence[Query],
    target: PermutedTarget | None = None,
) -> Steps[Trained]:
    """Search within `train` if there is a search, then fit on all of it and answer the queries."""
    found = None
    if search:
        try:
            splits = inner_splits(plan.task, train.indices, learner.seed, search.splitter)
        except InputError as error:
            return Trained(Outcome(error=error.message))
        found = yield from search_on(plan, learner, search, train, splits, target)
        if found.best is None:
            return Trained(Outcome(error=_no_winner(found)), found)
        learner = learner.with_settings(found.best)
    (outcome,) = yield [
        make_fit(plan.task, learner, train, queries, needs_probabilities(plan.task, plan.metrics), target)
    ]
    return Trained(outcome, found)


def _no_winner(found: SearchResult) -> Message:
    failure = next((candidate.error for candidate in found.candidates if candidate.error), None)
    return failure or message(
        "The ranking metric is undefined for every candidate. Rank by another, or use fewer folds."
    )


def validated(
    plan: Plan, model: Model, splits: Sequence[Split], target: PermutedTarget | None = None
) -> Steps[list[Trained]]:
    """For each split, predictions for its validation rows and for its `training_sample`. Repeats any search."""
    learner, search, shared = Learner.of(model, plan.study), model.search, None
    if search and not search.nested:
        shared = yield from search_on(plan, learner, search, Rows(plan.development), splits, target)
        if shared.best is None:
            return [Trained(Outcome(error=_no_winner(shared)), shared)] * len(splits)
        learner, search = learner.with_settings(shared.best), None
    trained = yield from together(
        tuned_fit(
            plan,
            learner,
            search,
            split.train,
            (Query(split.validation), Query(training_sample(split.train, len(splits)))),
            target,
        )
        for split in splits
    )
    return [replace(one, search=shared) for one in trained] if shared else trained


def evaluate(plan: Plan, place: int) -> Steps[ModelResult]:
    model, everything = plan.models[place], Rows(plan.development)
    learner, search = Learner.of(model, plan.study), model.search
    if search and search.nested:
        splits = inner_splits(plan.task, plan.development, learner.seed, search.splitter)
        overall: Steps = search_on(plan, learner, search, everything, splits)
        trained, found = yield from together([validated(plan, model, plan.splits), overall])
        found = msgspec.structs.replace(found, chosen_by_split=[one.search and one.search.best for one in trained])
    else:
        trained = yield from validated(plan, model, plan.splits)
        found = trained[0].search
    outcomes = [one.outcome for one in trained]
    error = next((outcome.error for outcome in outcomes if outcome.error), None)
    apparent, chosen = None, learner.with_settings((found and found.best) or {})
    if plan.splitter.method in ("632", "632+") and not error:
        apparent, error = yield from apparent_fit(plan, chosen)
    cut_off = None if error else (yield from _cut_off(plan, chosen))
    return ModelResult(
        place,
        model,
        _partial_scores(plan, outcomes) if error else _scores(plan, outcomes, apparent),
        [None if one.error else plan.task.target.with_training_side(*one.predictions) for one in outcomes],
        error,
        sum(not outcome.converged for outcome in outcomes),
        found,
        float(np.mean([outcome.fit_seconds for outcome in outcomes])),
        float(np.mean([outcome.predict_seconds for outcome in outcomes])),
        plan.namesake_numbers[place],
        cut_off,
    )


def _cut_off(plan: Plan, learner: Learner) -> Steps[float | None]:
    if plan.task.cut_off is None or isinstance(plan.task.cut_off, float):
        return plan.task.cut_off
    outcome = (
        yield from tuned_fit(plan, learner, None, Rows(plan.development), [Query(Rows(plan.development[:1]))])
    ).outcome
    return None if outcome.error else outcome.predictions[0].cut_off


def apparent_fit(plan: Plan, learner: Learner) -> Steps[tuple[PredictionSet | None, Message | None]]:
    """Predictions for all the rows that it was trained on, or why the fit failed."""
    everything = Rows(plan.development)
    whole = (yield from tuned_fit(plan, learner, None, everything, [Query(everything)])).outcome
    return None if whole.error else prediction_set(plan.task, plan.development, whole.predictions[0]), whole.error


def scored_sides(
    plan: Plan,
    splits: Sequence[Split],
    outcomes: Sequence[Outcome],
    target: PermutedTarget | None = None,
    among: int = 0,
) -> tuple[SplitPredictions, SplitPredictions]:
    """The validation and the training side of what `validated` gave, none of which failed.

    `among` is the number of splits that the training samples were sized for, if these are only some of them.
    """
    samples = [training_sample(split.train, among or len(splits)) for split in splits]
    sides = ([split.validation for split in splits], samples)
    validation, training = (
        SplitPredictions.of(plan.task, rows, [outcome.predictions[side] for outcome in outcomes], target)
        for side, rows in enumerate(sides)
    )
    return replace(validation, ignores_inputs=[is_constant(part) for part in training.parts]), training


def _scores(plan: Plan, outcomes: Sequence[Outcome], apparent: PredictionSet | None) -> dict[str, Score]:
    validation, training = scored_sides(plan, plan.splits, outcomes)
    scores = {metric.key: _score(plan, metric, validation, training, apparent) for metric in plan.metrics}
    for key, found in estimates(plan.task, validation, plan.splits, scores).items():
        low, high = found.shown(found.ends())
        scores[key] = msgspec.structs.replace(scores[key], low=defined(low), high=defined(high))
    return scores


def _score(
    plan: Plan, metric: Metric, validation: SplitPredictions, training: SplitPredictions, apparent: PredictionSet | None
) -> Score:
    """Without its interval."""
    folds, train_folds = validation.folds(metric), training.folds(metric)
    estimate, pooled = validation.estimate(metric, folds)
    if apparent is not None:
        estimate = blended(metric, estimate, apparent, str(plan.splitter.method))
    return Score(
        defined(estimate),
        sd=None if pooled else spread(folds),
        folds=[defined(fold) for fold in folds],
        # A forecaster knows its training rows' values, and predicts none of them.
        train_folds=[None if plan.task.calendar else defined(fold) for fold in train_folds],
        train=None if plan.task.calendar else defined(training.estimate(metric, train_folds)[0]),
        pooled=(pooled or (metric.is_root and len(folds) > 1)) and defined(estimate) is not None,
    )


def _partial_scores(plan: Plan, outcomes: Sequence[Outcome]) -> dict[str, Score]:
    """The splits that worked, without a mean: it would speak for the easy splits alone."""
    parts = [
        None if outcome.error else prediction_set(plan.task, split.validation.indices, outcome.predictions[0])
        for split, outcome in zip(plan.splits, outcomes, strict=True)
    ]
    return {
        metric.key: Score(
            folds=[defined(value_of(metric, part)) if part else None for part in parts], train_folds=[None] * len(parts)
        )
        for metric in plan.metrics
    }
