"""The study's test set and splits: as written, or as recommended."""

import math

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import replace

from cvstudio.catalog.entry import look_up
from cvstudio.catalog.splitters import SPLITTERS
from cvstudio.data.task import Indices, Task
from cvstudio.errors import InputError, Mend
from cvstudio.i18n import Message, message
from cvstudio.planning.notes import RECOMMENDED_METHOD, Notes
from cvstudio.planning.splitting.policy import suitable_kfold, units_per_stratum
from cvstudio.planning.splitting.splits import Split, SplitError, make_splits
from cvstudio.study import Splitter, Study, TestSet

SMALL, MEDIUM, VERY_LARGE = 1_000, 10_000, 100_000
_FEWEST_VALIDATION_ROWS = 5
_FEWEST_TO_SPARE = 100  # of each class, or of groups or times, before some are locked away or one split is trusted
_DEFAULT_HELD_SHARES = {
    "holdout": 0.25,
    "shuffle_split": 0.1,
    "stratified_shuffle_split": 0.1,
    "group_shuffle_split": 0.2,
}


def _scarcest(task: Task, rows: Indices) -> int:
    """How many there are of whatever is in shortest supply."""
    units = {"groups": task.groups, "time": task.times}.get(task.policy)
    counts = [len(rows if units is None else pd.unique(units[rows]))]
    return int(min(counts + units_per_stratum(task, rows).tolist()))


def _held_share(task: Task, rows: Indices) -> float:
    """A fifth, falling to a hundredth at a million rows, while that holds enough of everything."""
    by_size = 0.2 * min(1, VERY_LARGE / len(rows)) ** math.log10(20)
    return round(min(0.2, max(by_size, 0.01, 2 * _FEWEST_TO_SPARE / max(1, _scarcest(task, rows)))), 2)


def _can_stratify(task: Task, rows: Indices) -> bool:
    return task.strata is not None and task.policy != "time" and 1 not in task.stratum_counts(rows)


def completed_test_set(task: Task, study: Study, notes: Notes) -> TestSet:
    rows, written = np.arange(len(task.y)), study.test_set
    if written is None and study.splitter is None:
        spare = len(rows) >= MEDIUM and _scarcest(task, rows) >= _FEWEST_TO_SPARE
        written = TestSet(size=_held_share(task, rows) if spare else 0)
        notes.reasons["test_set"] = (
            message("There are rows to spare, so {share:.0%} are locked away for one final test.", share=written.size)
            if spare
            else message("No test set is locked away: here, cross-validation of all the rows is more precise.")
        )
    if written and written.external:
        if written.size:
            raise InputError(message("A test set has either a size or a file. Remove one of them."))
        return replace(written, size=None, stratify=None)
    if not written or not written.size:
        return TestSet(size=0)
    stratify = _can_stratify(task, rows) if written.stratify is None else written.stratify and task.strata is not None
    return replace(written, stratify=bool(stratify))


def development_and_test(task: Task, test_set: TestSet, own_rows: int, seed: int) -> tuple[Indices, Indices]:
    """`own_rows` is the table's length: rows beyond it come from a test file."""
    rows = np.arange(len(task.y))
    if not test_set.size:
        return rows[task.table_rows < own_rows], rows[task.table_rows >= own_rows]
    splitter = Splitter("holdout", test_size=test_set.size, stratify=test_set.stratify)
    try:
        (split,) = make_splits(task, rows, splitter, seed)
    except SplitError as error:
        text = message("The test set cannot be set aside. {reason}", reason=error.message)
        raise InputError(text, Mend(message("Use no test set"), {"test_set": {"size": 0}})) from error
    return split.train.indices, split.validation.indices


def recommended_splitter(task: Task, rows: Indices, study: Study) -> tuple[Splitter, Message]:
    count, all_rows = len(rows), np.arange(len(task.y))
    if len(all_rows) >= VERY_LARGE and _scarcest(task, rows) >= _FEWEST_TO_SPARE:
        splitter = Splitter(
            "holdout",
            test_size=math.ceil(_held_share(task, all_rows) * min(len(all_rows), 1.25 * count)),
            stratify=_can_stratify(task, rows) if task.strata is not None else None,
        )
        return splitter, message(
            "With {rows:,} rows, one hold-out is precise enough, and much quicker.", rows=len(all_rows)
        )
    repeat = count < SMALL and task.policy == "rows"
    folds = 5 if repeat or len(all_rows) >= MEDIUM or task.policy == "time" else 10
    splitter = suitable_kfold(task, rows, max(2, min(folds, count // _FEWEST_VALIDATION_ROWS)), study.seed)
    if task.policy == "time":
        return splitter, message("The rows depend on time, so models are validated on later rows.")
    if task.policy == "groups" and task.groups is not None:
        if study.data.place and not study.data.group:
            return splitter, message("Nearby rows are alike, so a region is never on both sides of a split.")
        if study.data.together and not study.data.group:
            return splitter, message("Some rows are replicates, so they are never on both sides of a split.")
        if not (study.data.group or study.data.related):
            return splitter, message(
                "Many rows are copies, so a row and its copies are never on both sides of a split."
            )
        size = float(f"{count / len(pd.unique(task.groups[rows])):.2g}")
        if column := study.data.group:
            return splitter, message(
                "Each “{column}” has about {size:,g} rows, and they stay on one side of every split.",
                column=column,
                size=size,
            )
        return splitter, message(
            "Related rows come in groups of about {size:,g}, which stay on one side of every split.", size=size
        )
    if repeat:
        repeated = Splitter(f"repeated_{splitter.kind}", n_splits=splitter.n_splits, n_repeats=5 if count < 200 else 3)
        return repeated, message(
            "With only {rows:,} rows, the folds are cut several times, so that luck matters less.", rows=count
        )
    return splitter, message(
        "With {rows:,} rows, {folds} folds validate every row once and still train on most.",
        rows=count,
        folds=splitter.n_splits,
    )


def completed_splitter(written: Splitter, task: Task, rows: Indices, study: Study) -> Splitter:
    """A written kind gets scikit-learn's defaults. Without a kind, the settings adjust the k-fold that suits."""
    settings = written.written()
    if written.kind is None:
        suitable = recommended_splitter(task, rows, study)[0]
        if not settings.keys() <= SPLITTERS[str(suitable.kind)].parameters_for(task.kind).keys():
            suitable = suitable_kfold(task, rows, 10, study.seed)
        settings = suitable.written() | settings
    entry = look_up(SPLITTERS, settings.pop("kind"), task.kind)
    if task.strata is None and not settings.get("stratify"):
        settings.pop("stratify", None)
    settings = entry.completed(settings, task.kind)
    if entry.key in _DEFAULT_HELD_SHARES and "train_size" not in settings:
        settings.setdefault("test_size", _DEFAULT_HELD_SHARES[entry.key])
    if entry.keeps == "column" and "column" not in settings:
        raise InputError(message("Choose the column that names each row's fold."))
    return msgspec.convert({"kind": entry.key, **settings}, Splitter)


def outer_splits(task: Task, rows: Indices, study: Study, notes: Notes) -> tuple[Splitter, tuple[Split, ...]]:
    if study.splitter is None:
        splitter, notes.reasons["splitter"] = recommended_splitter(task, rows, study)
        unrelated: dict[str, object] = {"group": "", "time": "", "together": [], "place": [], "related": None}
        unrelated |= {"keep_copies_together": False, "file_order": False}
        mend = Mend(message("Treat rows as unrelated"), {"data": unrelated})
    else:
        splitter, mend = study.splitter, RECOMMENDED_METHOD
    try:
        splitter = completed_splitter(splitter, task, rows, study)
        return splitter, make_splits(task, rows, splitter, study.seed)
    except InputError as error:
        raise InputError(error.message, mend) from error
