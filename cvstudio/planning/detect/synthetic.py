"""Rows that were made up between other rows of their class, as SMOTE (Chawla and others, 2002) makes them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from cvstudio.data.task import Indices
from cvstudio.planning.detect.columns import Floats, Mask, as_matrix, named, sample_rows, spread
from cvstudio.study import Kind

FEWEST_COLUMNS, MOST_COLUMNS = 3, 12  # with fewer, real rows line up by chance
FEWEST_ROWS = 20
MOST_CLASSES = 12
NEIGHBOURS = 60
SCREENED_ROWS = 40
LEAST_SHARE = 0.12  # of a class
COARSEST_ROUNDING = 0.03  # in standard deviations
APART = 8  # rows must lie this many rounding errors apart to give a direction
_CELLS_AT_ONCE = 2_000_000


def find_synthetic(frame: pd.DataFrame, kinds: dict[str, Kind], y: Indices) -> Indices:
    """Oversampling leaves one class alone, so that class shows what real rows look like."""
    none, sizes = np.empty(0, np.intp), np.bincount(y)
    labels = [label for label in np.argsort(-sizes, kind="stable")[:MOST_CLASSES] if sizes[label] >= FEWEST_ROWS]
    columns = spread(named(frame, kinds, "number"), 4 * MOST_COLUMNS)
    if len(labels) < 2 or len(columns) < 2:
        return none
    classes = [np.flatnonzero(y == label) for label in labels]
    made = _unrounded(frame[columns], classes)
    return made if len(made) else _lined_up(frame[columns], classes)


def _unrounded(frame: pd.DataFrame, classes: list[Indices]) -> Indices:
    """Rows with more decimals than a whole class ever has, which never pass the extremes of their own rounded rows."""
    samples = [as_matrix(frame, rows[sample_rows(len(rows), 300)]) for rows in classes]
    steps = np.array([[_rounding(column[~np.isnan(column)]) for column in sample.T] for sample in samples])
    coarsest = steps.max(axis=0)
    found = [np.empty(0, np.intp)]
    for rows, own in zip(classes, steps, strict=True):
        finer = np.flatnonzero(own * 50 < coarsest)
        if len(finer) < 2:
            continue
        values = as_matrix(frame.iloc[:, finer], rows)
        is_made = (np.abs((values / coarsest[finer] + 0.5) % 1 - 0.5) > 1e-3).any(axis=1)
        made, real = values[is_made], values[~is_made]
        # A gap that was filled with a mean has many decimals too, but is the same in every row.
        is_varied = (pd.DataFrame(made).nunique() >= 0.6 * len(made)).sum() >= 2
        if len(made) >= max(FEWEST_ROWS, LEAST_SHARE * len(rows)) and 2 <= len(real) <= 2 * len(made) and is_varied:
            is_outside = (made < np.fmin.reduce(real) - 1e-6) | (made > np.fmax.reduce(real) + 1e-6)
            found += [] if is_outside.any() else [rows[is_made]]
    return np.sort(np.concatenate(found))


def _lined_up(frame: pd.DataFrame, classes: list[Indices]) -> Indices:
    none, columns = np.empty(0, np.intp), frame.columns.tolist()
    sample = as_matrix(frame, sample_rows(len(frame), 1000))
    full = np.flatnonzero(~np.isnan(sample).any(axis=0) & (np.ptp(sample, axis=0) > 0))
    units = sample[:, full].std(axis=0)
    rounding = np.array([_rounding(column) for column in sample[:, full].T]) / units
    finest = np.argsort(rounding, kind="stable")[: min(MOST_COLUMNS, (rounding <= COARSEST_ROUNDING).sum())]
    if len(finest) < FEWEST_COLUMNS:
        return none
    chosen, centre = frame[[columns[place] for place in full[finest]]], sample[:, full[finest]].mean(axis=0)

    def points_of(rows: Indices) -> Floats:
        points = np.subtract(as_matrix(chosen, rows), centre, order="C")
        points[np.isnan(points)] = 0
        return np.divide(points, units[finest], out=points)

    error = max(float(np.linalg.norm(rounding[finest])), 1e-5)
    screens = [_examined(points_of(rows), sample_rows(len(rows), SCREENED_ROWS), error) for rows in classes]
    by_chance = min(np.mean(screen.lines > 0) for screen in screens)
    found = [none]
    for rows, screen in zip(classes, screens, strict=True):
        # Real rows that line up by chance miss narrowly far more often than they hit.
        is_exact = screen.lines.sum() >= 2 * screen.near_misses
        if is_exact and np.mean(screen.lines > 0) >= LEAST_SHARE + 8 * by_chance:
            examined = _examined(points_of(rows), np.arange(len(rows)), error)
            found.append(rows[(examined.lines > 0) | examined.touching])
    return np.sort(np.concatenate(found))


def _rounding(values: Floats) -> float:
    """The step to which the values were rounded."""
    steps = (10.0**-decimals for decimals in range(-3, 16))
    span = np.ptp(values) if len(values) else 0
    fits = (step for step in steps if step < span and np.ptp((values / step + 0.5) % 1) < 1e-3)
    return next(fits, 0.0)


class _Examined(NamedTuple):
    lines: Indices  # for each row, the pairs of neighbours that it lies between
    near_misses: int
    touching: Mask  # all but equal to an earlier row


def _examined(points: Floats, rows: Indices, error: float) -> _Examined:
    # A tree repays its building only for many rows, whose search would otherwise grow with their square.
    method = "brute" if len(rows) <= SCREENED_ROWS else "kd_tree"
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(points)), algorithm=method).fit(points)
    lines, near_misses, touching = [], 0, []
    for part in np.array_split(rows, min(len(rows), 1 + len(rows) * NEIGHBOURS**2 // _CELLS_AT_ONCE)):
        near = search.kneighbors(points[part], return_distance=False)
        steps = points[near] - points[part, None]
        is_apart = np.linalg.norm(steps, axis=2) > APART * error
        touching.append((~is_apart & (near < part[:, None])).any(axis=1))
        # A designed experiment lines up along one column at a time.
        steps *= (is_apart & ((np.abs(steps) > error).sum(axis=2) >= FEWEST_COLUMNS))[:, :, None]
        products = steps @ steps.transpose(0, 2, 1)
        squares = np.einsum("ijj->ij", products)
        row, first, second = np.nonzero(products < 0)
        first, second, both = squares[row, first], squares[row, second], products[row, first, second]
        misses = np.sqrt(np.abs(first * second - both**2) / (first + second - 2 * both)) / error
        lines.append(np.bincount(row[misses < 0.7], minlength=len(part)))
        near_misses += int(np.count_nonzero((misses >= 0.7) & (misses < 2)))
    return _Examined(np.concatenate(lines), near_misses, np.concatenate(touching))
