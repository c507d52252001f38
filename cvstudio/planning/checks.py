"""Checks on the data and the settings, made before any fit. None looks at the test set's targets."""

from collections.abc import Callable, Iterator

import numpy as np

from cvstudio.data.task import Indices, Task
from cvstudio.errors import Mend
from cvstudio.findings import Finding
from cvstudio.i18n import message, plural_message, quoted
from cvstudio.planning.columns.wild_cells import wild_cells
from cvstudio.planning.detect import find_copies, is_sorted_by_target, shifted_columns
from cvstudio.planning.detection_cache import remembered
from cvstudio.planning.notes import RECOMMENDED_METHOD, RECOMMENDED_METRICS, data_mend
from cvstudio.planning.plan import Plan
from cvstudio.planning.splitting.splits import Split
from cvstudio.study import SEARCH_PREFIX, Prepare

_RARE_ROWS = 10
_IMBALANCED_SHARE = 0.1
_SMALL_FOLD_ROWS = 10
_HEAVY_GAPS = 0.4


def check_plan(plan: Plan) -> list[Finding]:
    return [finding for check in _CHECKS for finding in check(plan)]


def _some_splits(plan: Plan) -> tuple[Split, ...]:
    return plan.splits[:: max(1, len(plan.splits) // 50)]


def _ignored_groups(plan: Plan) -> Iterator[Finding]:
    groups, column = plan.task.groups, plan.study.data.group
    if groups is None or (plan.task.policy == "time" and plan.study.data.time):  # the future of known subjects
        return
    if any(
        np.isin(groups[split.validation.indices], groups[split.train.indices]).any() for split in _some_splits(plan)
    ):
        text = (
            message(
                "These splits put rows of one “{column}” on both sides, so the scores are probably too good.",
                column=column,
            )
            if column
            else message(
                "These splits put replicates, or neighbouring places, on both sides, "
                "so the scores are probably too good."
            )
            if plan.study.data.together or plan.study.data.place or plan.study.data.related
            else message("These splits put copies of a row on both sides, so the scores are probably too good.")
        )
        yield Finding("groups_ignored", "error", text, (column,) if column else (), RECOMMENDED_METHOD)


def _ignored_order(plan: Plan) -> Iterator[Finding]:
    times, column = plan.task.times, plan.study.data.time
    if times is None or not column or (plan.task.policy != "time" and plan.study.data.group):  # new subjects
        return
    if any(times[split.train.indices].max() >= times[split.validation.indices].min() for split in _some_splits(plan)):
        text = message(
            "These splits train on rows later by “{column}” than those they validate, "
            "so the scores are probably too good.",
            column=column,
        )
        yield Finding("order_ignored", "error", text, (column,), RECOMMENDED_METHOD)


def _sorted_rows(plan: Plan) -> Iterator[Finding]:
    target = plan.study.data.target
    probed, y = plan.task.target.for_probes(plan.task.y)
    if plan.task.policy == "time" or not is_sorted_by_target(y[plan.development], probed.has_classes):
        return
    if plan.splitter.kind == "kfold" and not plan.splitter.shuffle:
        text = message(
            "The rows are sorted by “{target}”, and these folds are cut without shuffling, "
            "so each model is validated on values that it has hardly seen.",
            target=target,
        )
        yield Finding(
            "sorted_by_target",
            "error",
            text,
            (target,),
            Mend(message("Shuffle the rows"), {"splitter": {"shuffle": True}}),
        )
    else:
        text = message("The rows are sorted by “{target}”. These splits are not misled by that.", target=target)
        yield Finding("sorted_by_target", "note", text, (target,))


def _class_sizes(plan: Plan) -> Iterator[Finding]:
    task, target = plan.task, plan.study.data.target
    if not task.target.has_classes:
        return
    counts = np.bincount(task.y[plan.development], minlength=len(task.classes))
    rarest = int(counts.argmin())
    rare = [
        label
        for label in np.argsort(counts)
        if counts[label] < max(_RARE_ROWS, plan.splitter.n_splits or 0) and counts[label] < 2 * _RARE_ROWS
    ]
    if len(rare) == 1:
        text = plural_message(
            "The class “{label}” has only {count} row, so scores that depend on it are very uncertain.",
            "The class “{label}” has only {count} rows, so scores that depend on it are very uncertain.",
            int(counts[rarest]),
            label=task.classes[rarest],
        )
        yield Finding("rare_class", "warning", text, (target,))
    elif rare:
        sizes = [message("“{label}” ({rows})", label=task.classes[label], rows=counts[label]) for label in rare]
        text = message("Some classes have very few rows: {classes}. Collect more, or merge classes.", classes=sizes)
        yield Finding("rare_class", "warning", text, (target,))
    elif counts[rarest] < _IMBALANCED_SHARE * counts.sum() * 2 / len(counts):
        text = message(
            "Only {share:.1%} of the rows are “{label}”, so accuracy flatters: "
            "always answering “{common}” is right {accuracy:.1%} of the time.",
            share=counts[rarest] / counts.sum(),
            label=task.classes[rarest],
            common=task.classes[int(counts.argmax())],
            accuracy=counts.max() / counts.sum(),
        )
        if plan.metric.key in ("accuracy", "error_rate"):
            yield Finding("imbalanced_classes", "warning", text, (target,), RECOMMENDED_METRICS)
        else:
            yield Finding("imbalanced_classes", "note", text, (target,))


def _more_columns_than_rows(plan: Plan) -> Iterator[Finding]:
    columns, rows = plan.task.prepared_width(plan.study.prepare), len(plan.development)
    if columns > rows:
        text = message(
            "There are more columns ({columns:,}) than rows ({rows:,}), so models overfit easily. "
            "Any choosing of columns must happen inside the folds, as it does here, and not beforehand.",
            columns=columns,
            rows=rows,
        )
        keep = max(1, rows // 5)
        mend = Mend(message("Keep the best {columns:,}", columns=keep), {"prepare": {"select": keep}})
        yield Finding("more_columns_than_rows", "note", text, mend=None if plan.study.prepare.select else mend)


def _selection_without_count(plan: Plan) -> Iterator[Finding]:
    prepare, count = plan.study.prepare, SEARCH_PREFIX + "select"
    is_set = any(
        count in model.params or (model.search and count in (model.search.space or ())) for model in plan.models
    )
    if prepare.select_by != Prepare().select_by and not prepare.select and not is_set:
        text = message(
            "A way of choosing columns is set, but not how many to keep, so every column is kept. Give a number, or "
            "let the Model page find the smallest model that is as good."
        )
        keep = max(1, min(plan.task.prepared_width(prepare) // 2, len(plan.development) // 10))
        mend = Mend(message("Keep the best {columns:,}", columns=keep), {"prepare": {"select": keep}})
        yield Finding("selection_without_count", "warning", text, mend=mend)


def _split_sizes(plan: Plan) -> Iterator[Finding]:
    mend = RECOMMENDED_METHOD if plan.written.splitter else None
    validation = int(np.median([len(split.validation) for split in plan.splits]))
    if validation < _SMALL_FOLD_ROWS and not plan.splitter_entry.exhaustive and not plan.task.calendar:
        text = message(
            "The folds are small, with about {rows} of the rows each, so their scores jump about.", rows=validation
        )
        yield Finding("small_folds", "note", text, mend=mend)
    share = max(len(split.train) for split in plan.splits) / (len(plan.development) + len(plan.locked_table_rows))
    if share < 0.48:
        text = message(
            "Models are trained on only {share:.0%} of the rows, "
            "so one trained on all of them may do better than these scores.",
            share=share,
        )
        yield Finding("little_training", "warning", text, mend=mend)


def _heavy_gaps(plan: Plan) -> Iterator[Finding]:
    shares = plan.task.frame[plan.study.data.features or []].isna().to_numpy()[plan.development].mean(axis=0)
    names = [name for name, share in zip(plan.study.data.features or [], shares, strict=True) if share > _HEAVY_GAPS]
    if names:
        text = plural_message(
            "{columns} is missing in over {share:.0%} of the rows, so much of it is filled in.",
            "{columns} are missing in over {share:.0%} of the rows, so much of them is filled in.",
            len(names),
            columns=quoted(names),
            share=_HEAVY_GAPS,
        )
        label = plural_message("Leave it out", "Leave them out", len(names))
        mend = data_mend(label, ignore=[*plan.written.data.ignore, *names]) if len(names) < len(shares) else None
        yield Finding("heavy_missingness", "warning", text, tuple(names), mend)


def _one_for_each_group(task: Task, rows: Indices) -> Indices:
    """A subject's rows are alike, so counting them all would make chance look like a difference."""
    if task.policy != "groups" or task.groups is None:
        return rows
    return rows[np.sort(np.unique(task.groups[rows], return_index=True)[1])]


def _unlike_test_set(plan: Plan) -> Iterator[Finding]:
    task, names = plan.task, plan.study.data.features or []
    if not len(plan.test):
        return
    development, test = (_one_for_each_group(task, rows) for rows in (plan.development, plan.test))
    shifted = remembered(
        plan.test_table or plan.table,
        ("shifted", names, task.table_rows[development], task.table_rows[test]),
        lambda: shifted_columns(task.frame[names].iloc[development], task.frame[names].iloc[test], task.kinds),
    )
    if shifted:
        text = message(
            "The test rows differ from the others in {columns}, so the test score may differ too.",
            columns=quoted(shifted),
        )
        yield Finding("test_set_differs", "warning", text, tuple(shifted))


def _overlapping_test_set(plan: Plan) -> Iterator[Finding]:
    task, names = plan.task, plan.study.data.features or []
    if plan.test_table is None or task.policy == "time":
        return
    groupings = [task.groups]
    if plan.written.data.keep_copies_together is None:
        question = ("overlap", names, task.table_rows, task.y[plan.development])
        blind = np.zeros(len(task.y))
        groupings.append(
            remembered(plan.test_table, question, lambda: find_copies(task.frame[names], task.kinds, blind))
        )
    overlaps = [np.isin(codes[plan.test], codes[plan.development]) for codes in groupings if codes is not None]
    if (seen := np.any(overlaps, axis=0)).any():
        text = message(
            "{rows:,} of the test file's rows share a group with the training rows, or copy them, "
            "so the test score is probably too good. Remove them from the file.",
            rows=seen.sum(),
        )
        yield Finding("test_set_overlaps", "error", text)


def _early_test_set(plan: Plan) -> Iterator[Finding]:
    times, column = plan.task.times, plan.study.data.time
    if times is None or not column or plan.task.policy != "time":
        return
    if early := np.count_nonzero(times[plan.test] <= times[plan.development].max()):
        text = message(
            "{rows:,} of the test file's rows are no later by “{column}” than the training rows, "
            "so the test score is probably too good. Remove them from the file.",
            rows=early,
            column=column,
        )
        yield Finding("test_set_overlaps", "error", text, (column,))


def _unnested_searches(plan: Plan) -> Iterator[Finding]:
    if names := [
        label
        for model, label in zip(plan.models, plan.model_labels, strict=True)
        if model.search and not model.search.nested
    ]:
        text = message(
            "The settings of {models} are chosen and scored on the same splits, which flatters them.", models=names
        )
        nested = [model.written() for model in plan.written.models or ()]
        for model in nested:
            model.get("search", {}).pop("nested", None)
        yield Finding("search_not_nested", "warning", text, mend=Mend(message("Nest the searches"), {"models": nested}))


_CHECKS: tuple[Callable[[Plan], Iterator[Finding]], ...] = (
    _ignored_groups,
    _ignored_order,
    _sorted_rows,
    _class_sizes,
    _more_columns_than_rows,
    _selection_without_count,
    _split_sizes,
    _heavy_gaps,
    wild_cells,
    _unlike_test_set,
    _overlapping_test_set,
    _early_test_set,
    _unnested_searches,
)
