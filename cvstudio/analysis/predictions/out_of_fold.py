"""A model's stored predictions for the rows that it did not learn from."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cvstudio.analysis.results import ModelResult
from cvstudio.analysis.uncertainty.replicates import validation_predictions
from cvstudio.analysis.validation.scoring import SplitPredictions
from cvstudio.catalog.metrics.formulas import Floats, PredictionSet
from cvstudio.data.task import Indices
from cvstudio.planning.plan import Plan


class OutOfFold(NamedTuple):
    scored: SplitPredictions  # split by split
    rows: Indices  # the task's rows that were validated, each once
    once: PredictionSet  # their predictions, from the first split that validated each


class Misses(NamedTuple):
    """For each of `OutOfFold.rows`, over all the times that it was validated."""

    times: Indices
    wrong: Indices  # how many of those times its class was wrong
    size: Floats  # the mean absolute error, or the mean probability given to other classes
    predicted: np.ndarray  # the mean prediction, or the commonest wrong class


def out_of_fold(plan: Plan, model: ModelResult) -> OutOfFold:
    """Of a model with a score, which has predictions for every split."""
    scored = validation_predictions(plan, model)
    rows, first = np.unique(np.concatenate(scored.rows), return_index=True)
    return OutOfFold(scored, rows, scored.pooled.take(first))


def mean_counts(every: PredictionSet, rows: int) -> list[list[float]]:
    """The confusion matrix in rows, as a mean over the repeats of the validation.

    In a class of under 100 rows, whole numbers would disagree with their percentages.
    """
    counts = replace(every, weights=None).confusion * rows / len(every.truth)
    has_tenths = len(every.truth) > rows and counts.sum(axis=1).min() < 100
    return list((counts.round(1) if has_tenths else counts.round().astype(int)).tolist())


def misses(predictions: OutOfFold) -> Misses:
    every, count = predictions.scored.pooled, len(predictions.rows)
    places = np.searchsorted(predictions.rows, np.concatenate(predictions.scored.rows))
    times, is_wrong = np.bincount(places), every.predicted != every.truth
    wrong = np.bincount(places[is_wrong], minlength=count)
    if not every.classes:
        means = [np.bincount(places, values) / times for values in (np.abs(every.errors), every.predicted)]
        return Misses(times, wrong, *means)
    doubt = is_wrong if every.probabilities is None else 1 - every.probabilities[np.arange(len(places)), every.truth]
    cells = places[is_wrong] * every.classes + every.predicted[is_wrong]
    votes = np.bincount(cells, minlength=count * every.classes).reshape(count, -1)
    return Misses(times, wrong, np.bincount(places, doubt) / times, votes.argmax(axis=1))
