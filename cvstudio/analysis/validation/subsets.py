"""Fewer rows: training sets that keep the study's policy, and samples to score or draw."""

import numpy as np

from cvstudio.data.task import Indices, Task
from cvstudio.engine.fit import Rows
from cvstudio.planning.detect.columns import sample_rows
from cvstudio.script_library.splitting import members


def training_subset(task: Task, train: Rows, count: int, seed: int) -> Rows:
    """About `count` of the rows, in their order: the most recent, whole groups, or a shuffled, stratified draw.

    With one seed, each subset holds the smaller ones.
    """
    if count >= len(train):
        return train
    rows, random = train.indices, np.random.default_rng(seed)
    if task.policy == "time" and task.times is not None:
        turn = -task.times[rows].astype(float)
    elif task.policy == "groups" and task.groups is not None:
        _names, first, groups = np.unique(task.groups[rows], return_index=True, return_inverse=True)
        turn = _turns(task, rows[first], random)[groups]
    else:
        turn = _turns(task, rows, random)
    return Rows(rows[turn <= np.partition(turn, count - 1)[count - 1]])


def _turns(task: Task, rows: Indices, random: np.random.Generator) -> np.ndarray:
    """When each row is drawn: the classes advance in step, and each has one row among the very first."""
    turn = np.empty(len(rows))
    for stratum in members(task.strata_of(rows)):
        turn[stratum] = random.permutation(len(stratum)) / len(stratum)
    return turn + random.random(len(rows)) * 0.1 / len(rows) ** 2


def even_sample(rows: Indices, most: int) -> Indices:
    """At most `most` of the rows, in their order, and the same each time."""
    return rows if len(rows) <= most else rows[sample_rows(len(rows), most)]
