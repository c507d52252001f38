"""All the ways in which a table's rows may lean on each other, in the order in which they are assumed."""

import dataclasses

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cvstudio.data import names
from cvstudio.planning.detect.columns import sample_runs
from cvstudio.planning.detect.levels import Evidence
from cvstudio.planning.detect.nominees import Nominee, Standing
from cvstudio.planning.detect.order import nominate_times
from cvstudio.planning.detect.places import nominate_places
from cvstudio.planning.detect.replicates import nominate_replicates
from cvstudio.planning.detect.series import MOST_ROWS, RUN, FileOrder, file_order
from cvstudio.planning.detect.subject import nominate_subjects
from cvstudio.planning.detect.unnamed_subjects import nominate_unnamed
from cvstudio.study import Kind

FEWEST_ROWS = 12
_FILE_ORDER = {
    FileOrder.ALIKE: Standing.OFFERED,
    FileOrder.WANDERING: Standing.LIKELY,
    FileOrder.SERIES: Standing.PLAIN,
}


def nominate(frame: pd.DataFrame, kinds: dict[str, Kind], target: str, y: NDArray, has_classes: bool) -> list[Nominee]:
    """`frame` holds the target too."""
    others = frame.drop(columns=target)
    evidence = Evidence.of(others, kinds, y, has_classes)
    labels = _distinct(nominate_subjects(others, evidence))
    if len(y) < FEWEST_ROWS:
        return labels
    subjects = [one for one in labels if one.standing == Standing.PLAIN]
    taken, order = {one.value for one in subjects}, file_order(others, kinds, y, has_classes)
    times = nominate_times(others, kinds, y, has_classes, order >= FileOrder.WANDERING)
    times = [one for one in times if one.value not in taken]  # a subject's number runs down the file as a counter does
    replicates = [*nominate_replicates(frame, kinds, target, has_classes)]
    unnamed = nominate_unnamed(others, evidence, bool(replicates))
    if subjects and np.mean(np.diff(subjects[0].codes) == 0) > 0.4:
        # In a file that lists its subjects one by one, counters restart and neighbours are alike for that reason.
        order, unnamed = FileOrder.UNRELATED, [one for one in unnamed if one.value.by == "id_start"]
    in_file = _in_file(order, times, len(y))
    times = [one for one in times if one.standing > Standing.OFFERED or not (in_file and _runs_down_the_file(one))]
    replicates = [one for one in replicates if taken.isdisjoint(one.value) and not _are_subjects(one, subjects)]
    # Standards, and rows that share many of their columns, explain why neighbours are alike.
    blocks = [one for one in replicates if one.value == [target] or len(one.value) >= max(3, others.shape[1] / 3)]
    places = nominate_places(others, kinds)
    forecasts = _forecasts(times, taken) if not has_classes else []
    return _distinct(
        [*forecasts, *subjects, *times, *_clusters(labels, unnamed), *places, *blocks, *in_file, *replicates]
    )


def _are_subjects(replicates: Nominee, subjects: list[Nominee]) -> bool:
    """What is measured once for each subject repeats with it, and says no more than its label does."""
    if not subjects:
        return False
    _rows, own, theirs = np.intersect1d(replicates.rows, subjects[0].rows, return_indices=True)
    pairs = pd.DataFrame({"set_up": replicates.codes[own], "subject": subjects[0].codes[theirs]}).drop_duplicates()
    return bool(pairs["subject"].is_unique and pairs["set_up"].nunique() > 2 / 3 * len(pairs))


def _forecasts(times: list[Nominee], subjects: set[str]) -> list[Nominee]:
    """Shops that are followed week by week are to be forecast, where patients are to be told from new ones."""
    return [one for one in times[:1] if one.is_calendar and not any(map(names.SUBJECT.anywhere, subjects))]


def _clusters(labels: list[Nominee], unnamed: list[Nominee]) -> list[Nominee]:
    """The likeliest column comes before what is pieced together, and the other columns after it."""
    rest = _distinct([*labels, *unnamed])[sum(one.standing == Standing.PLAIN for one in labels) :]
    return sorted([*rest[:1], *sorted(rest[1:], key=lambda one: bool(one.label))], key=lambda one: -one.standing)


def _runs_down_the_file(time: Nominee) -> bool:
    return bool((np.diff(time.codes) > 0).all())


def _in_file(order: FileOrder, times: list[Nominee], count: int) -> list[Nominee]:
    """The file's own order, under the name of any time that says the same."""
    alike = [*filter(_runs_down_the_file, times)]
    if not order or any(one.standing > Standing.OFFERED for one in alike):
        return []
    if named := [one for one in alike if not names.numbers_rows(one.value)]:
        return [dataclasses.replace(named[0], standing=_FILE_ORDER[order])]
    rows = sample_runs(count, MOST_ROWS, RUN)
    return [Nominee("file_order", True, _FILE_ORDER[order], rows, rows)]


def _distinct(nominees: list[Nominee]) -> list[Nominee]:
    """Of those that make the same groups or order, the first, with the highest standing among them."""
    found: dict[object, Nominee] = {}
    for one in nominees:
        key = one.is_order, one.rows.tobytes(), (one.codes if one.is_order else pd.factorize(one.codes)[0]).tobytes()
        first = found.setdefault(key, one)
        found[key] = dataclasses.replace(first, standing=max(first.standing, one.standing))
    return list(found.values())
