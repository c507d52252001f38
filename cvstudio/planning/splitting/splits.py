"""Cutting rows into training and validation, under one policy at every level."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from cvstudio.catalog.splitters import MAX_SPLITS, SPLITTERS
from cvstudio.data.task import Indices, Task
from cvstudio.engine.fit import Rows
from cvstudio.errors import InputError
from cvstudio.i18n import Message, message
from cvstudio.planning.detect.separation import log_ways
from cvstudio.script_library.splitting import Pairs, Predefined, members, split_rows
from cvstudio.study import Splitter

MAX_STORED_ROWS = 200_000_000  # rows times splits


class SplitError(InputError):
    """These rows cannot be split as asked."""


@dataclass(frozen=True, eq=False)
class Split:
    train: Rows
    validation: Rows


def make_splits(task: Task, rows: Indices, splitter: Splitter, seed: int) -> tuple[Split, ...]:
    """Split the task's `rows` with a completed splitter; the splits equal scikit-learn's for rows in that order."""
    entry = SPLITTERS[str(splitter.kind)]
    if entry.keeps == "groups" and task.groups is None:
        raise SplitError(
            message("This way of splitting needs groups. Choose the column that says which rows belong together.")
        )
    if entry.keeps == "time" and task.times is None:
        raise SplitError(
            message("This way of splitting needs an order in time. Choose the column that gives the time.")
        )
    if entry.exhaustive:
        distinct = pd.unique(rows)
        splits = _every_choice(task, distinct, splitter)
        if len(distinct) == len(rows):
            return splits
        # A row that a bootstrap drew twice must not be on both sides.
        held = (np.isin(rows, split.validation.indices) for split in splits)
        return tuple(Split(Rows(rows[~is_held]), Rows(rows[is_held])) for is_held in held)
    _check_count((splitter.n_splits or 1) * (splitter.n_repeats or 1), min(MAX_SPLITS, MAX_STORED_ROWS // len(rows)))
    try:
        pairs = _pairs(task, rows, splitter, seed)
    except ValueError as error:
        raise SplitError(_impossible(task, rows, splitter)) from error
    if not pairs or any(not len(train) or not len(validation) for train, validation in pairs):
        raise SplitError(
            message("One of these splits would be empty. Use fewer folds, or a method that is not stratified.")
            if entry.stratified
            else _impossible(task, rows, splitter)
        )
    return tuple(Split(Rows(train), Rows(validation)) for train, validation in pairs)


def _pairs(task: Task, rows: Indices, splitter: Splitter, seed: int) -> Pairs:
    column = None if splitter.column is None else task.frame[splitter.column]
    made = SPLITTERS[str(splitter.kind)].call(splitter, seed, column).build()
    if isinstance(made, Predefined):
        _check_count(int(made.folds_of(rows).max()) + 1, min(MAX_SPLITS, MAX_STORED_ROWS // len(rows)))
    return split_rows(task.layout, rows, made)


def _every_choice(task: Task, rows: Indices, splitter: Splitter) -> tuple[Split, ...]:
    grouped = SPLITTERS[str(splitter.kind)].keeps == "groups" and task.groups is not None
    codes = task.groups[rows] if grouped and task.groups is not None else np.arange(len(rows))
    count, chosen = len(pd.unique(codes)), splitter.p or splitter.n_groups or 1
    if chosen >= count:
        raise SplitError(
            message(
                "Leaving out {chosen:,} of {count:,} leaves nothing to train on. Leave out fewer.",
                chosen=chosen,
                count=count,
            )
        )
    digits = log_ways(count, chosen) / math.log(10)
    _check_count(math.comb(count, chosen) if digits < 18 else f"10^{digits:.0f}", MAX_SPLITS)
    units = members(codes)
    _check_count(math.comb(count, chosen), MAX_STORED_ROWS * count // (len(rows) * chosen))
    left_out = (rows[np.sort(np.concatenate(choice))] for choice in combinations(units, chosen))
    return tuple(Split(Rows(rows, without=validation), Rows(validation)) for validation in left_out)


def _check_count(count: int | str, most: int) -> None:
    if isinstance(count, str) or count > most:
        raise SplitError(
            message(
                "That would make {count} splits, and the limit for this table is {most:,}. Use k-fold or fewer splits.",
                count=count if isinstance(count, str) else f"{count:,}",
                most=most,
            )
        )


def _impossible(task: Task, rows: Indices, splitter: Splitter) -> Message:
    entry, folds = SPLITTERS[str(splitter.kind)], splitter.n_splits or 0
    is_kfold = entry.key.endswith("kfold")
    if entry.keeps == "column":
        return message("“{column}” must name at least two folds. Choose another column.", column=splitter.column)
    if task.times is not None and (entry.keeps == "time" or (entry.key == "holdout" and task.policy == "time")):
        return message(
            "{times:,} distinct times are too few for these splits. Use fewer splits, a smaller gap or smaller sizes.",
            times=len(pd.unique(task.times[rows])),
        )
    if task.groups is not None and entry.keeps in ("groups", "policy"):
        groups = len(pd.unique(task.groups[rows]))
        if not is_kfold:
            return message("{groups:,} groups cannot be split into these sizes. Change the sizes.", groups=groups)
        if folds > groups:
            return message(
                "{folds:,} folds need as many groups, but there are only {groups:,}. Use fewer folds.",
                folds=folds,
                groups=groups,
            )
    if is_kfold and folds > len(rows):
        return message(
            "{folds:,} folds need as many rows, but there are only {rows:,}. Use fewer folds.",
            folds=folds,
            rows=len(rows),
        )
    if entry.stratified or splitter.stratify:
        labels, counts = np.unique(task.strata_of(rows), return_counts=True)
        if is_kfold or counts.min() < 2:
            return message(
                "The classes are too small to be shared out: “{label}” has only {rows:,} of the rows. "
                "Use fewer folds, or a method that is not stratified.",
                label=task.target.stratum_names[labels[counts.argmin()]],
                rows=counts.min(),
            )
    return message("{rows:,} rows cannot be split into these sizes. Change the sizes.", rows=len(rows))
