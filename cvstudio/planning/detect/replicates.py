"""Rows that repeat one set-up, though no column names it: a mixture, a standard, a person known by their traits."""

from collections.abc import Iterator
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cvstudio.data.task import Indices, frame_of_rows
from cvstudio.planning.detect.columns import Floats, as_floats, as_matrix, named, ranks, sample_rows, spread
from cvstudio.planning.detect.copies import copy_codes
from cvstudio.planning.detect.nominees import Nominee, Standing
from cvstudio.study import Kind

MOST_ROWS = 20_000
MOST_COLUMNS = 40
MOST_TRIES = 8
FEWEST_SETUPS = 12
FEWEST_STANDARDS = 5
LEAST_REPEATS = 0.25  # of the rows
LEAST_AGREEMENT = 0.55  # beyond chance, as Cohen's kappa
LEAST_COUNTED = 0.9  # of the rows, since a repeat may have been lost
FEWEST_VALUES = 8  # in a column that tells set-ups apart


def nominate_replicates(
    frame: pd.DataFrame, kinds: dict[str, Kind], target: str, has_classes: bool
) -> Iterator[Nominee]:
    """`frame` holds the target too, whose values may be the standards of an assay."""
    rows = sample_rows(len(frame), MOST_ROWS)
    sample = frame_of_rows(frame, rows)
    if not has_classes and has_set_levels(as_floats(sample[target])):
        yield Nominee("together", [target], Standing.LIKELY, rows, copy_codes(sample[[target]]))
    is_first = ~pd.Index(copy_codes(sample)).duplicated()  # copies have a rule of their own
    if columns := find_replicates(sample.drop(columns=target)[is_first], kinds):
        yield Nominee("together", columns, Standing.LIKELY, np.arange(len(frame)), copy_codes(frame[columns]))


def find_replicates(frame: pd.DataFrame, kinds: dict[str, Kind]) -> list[str]:
    """Number columns that repeat together: rows that share a value of the finest mostly share the others too."""
    columns = spread(named(frame, kinds, "number"), MOST_COLUMNS)
    if len(columns) < 2:
        return []
    values = as_matrix(frame[columns], sample_rows(len(frame), MOST_ROWS))
    codes = np.column_stack([pd.factorize(column, use_na_sentinel=False)[0] for column in values.T])
    counts = codes.max(axis=0) + 1
    chance = np.array([((np.bincount(column) / len(column)) ** 2).sum() for column in codes.T])
    repeated = np.flatnonzero(
        (counts >= FEWEST_SETUPS) & (counts <= (1 - LEAST_REPEATS) * len(codes)) & (chance < 0.15)
    )
    best: list[int] = []
    for finest in repeated[np.argsort(chance[repeated], kind="stable")[:MOST_TRIES]]:
        order = np.random.default_rng(0).permutation(len(codes))
        is_same = np.diff(codes[order[np.argsort(codes[order, finest], kind="stable")]], axis=0) == 0
        # Rows that are all zero or all blank agree without being replicates.
        pairs = is_same[:, finest] & (np.sort(codes[:, finest])[1:] != np.bincount(codes[:, finest]).argmax())
        if pairs.sum() < LEAST_REPEATS * len(codes) / 2:
            continue
        agreement = is_same[pairs].mean(axis=0)
        shared = np.flatnonzero((agreement - chance > LEAST_AGREEMENT * (1 - chance)) & (counts > 1))
        fine = shared[counts[shared] >= FEWEST_VALUES]
        if len(shared) > len(best) and any(_differs(values[:, finest], values[:, place]) for place in fine):
            best = shared.tolist()
    return [columns[place] for place in best]


def _differs(first: Floats, second: Floats) -> bool:
    """A column's square or log repeats along with it, and proves nothing."""
    return bool(abs(pd.Series(ranks(first)).corr(pd.Series(ranks(second)), min_periods=FEWEST_SETUPS)) < 0.9)


def find_repeat_numbers(frame: pd.DataFrame, names: list[str], rows: Indices, groups: Indices, y: NDArray) -> list[str]:
    """Columns that count 1, 2, 3 or 0, 1, 2 in nearly every group, if the groups have one answer each."""
    largest = rows[groups == np.bincount(groups).argmax()]
    if len(largest) < 2 or pd.Series(y).groupby(groups).nunique().max() > 1:
        return []

    def counts(name: str) -> bool:
        values = pd.Series(as_floats(frame[name])[rows])
        places = values.groupby(groups).rank(method="first")
        return bool(max((values == places - start).mean() for start in (0, 1)) >= LEAST_COUNTED)

    values = as_matrix(frame[names], largest)
    return [*filter(counts, compress(names, (np.diff(np.sort(values, axis=0), axis=0) == 1).all(axis=0)))]


def has_set_levels(y: Floats) -> bool:
    """Whether a numeric target takes a few values, each about equally often, as the standards of an assay do."""
    sizes = pd.Series(y[sample_rows(len(y), MOST_ROWS)]).value_counts()
    return bool(len(sizes) >= FEWEST_STANDARDS and sizes.min() >= max(2, 0.7 * sizes.max()))
