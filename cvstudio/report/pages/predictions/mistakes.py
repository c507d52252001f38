"""Which classes are confused, and which rows are most often wrong."""

import numpy as np

from cvstudio.analysis.predictions.out_of_fold import OutOfFold, mean_counts, misses
from cvstudio.analysis.predictions.probabilities import one_against_rest
from cvstudio.analysis.validation.scoring import defined
from cvstudio.catalog.metrics import METRICS
from cvstudio.i18n import _
from cvstudio.naming import column_label
from cvstudio.report.blocks.chart import Axis, Cells, Chart
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.sections.exploring import value_text
from cvstudio.report.sentences.cut_off import cut_off_sentence
from cvstudio.report.sentences.phrases import sentences

_CLASS_METRICS = ("recall", "specificity", "precision", "f1")
_MOST_CLASSES_WITH_SHARES = 6
_WORST_ROWS = 15


def once_note(predictions: OutOfFold) -> str:
    if len(predictions.rows) == len(predictions.scored.pooled.truth):
        return ""
    return _("Each row counts once, from the first split that validated it.")


def confusion_chart(subject: Subject, predictions: OutOfFold) -> Chart:
    task, decided, size = subject.results.plan.task, predictions.once, len(subject.results.plan.task.classes)
    every = predictions.scored.pooled
    counts = mean_counts(every, len(decided.truth))
    shares = every.confusion / np.where(every.totals, every.totals, np.nan)[:, None]
    with_shares = size <= _MOST_CLASSES_WITH_SHARES

    def text(count: float, share: float) -> str:
        return f"{count:,}\n{share:.0%}" if with_shares and np.isfinite(share) else f"{count:,}" if count else ""

    cells = decided.truth * size + decided.predicted
    ends = np.bincount(cells, minlength=size**2).cumsum()
    behind = np.split(task.table_rows[predictions.rows[np.argsort(cells, kind="stable")]], ends[:-1])
    layer = Cells(
        shares,
        (-0.5, size - 0.5, -0.5, size - 0.5),
        texts=[[text(*cell) for cell in zip(*line, strict=True)] for line in zip(counts, shares, strict=True)],
        rows=[behind[line * size : (line + 1) * size] for line in range(size)],
        name=_("Share of the actual class"),
    )
    ticks, limits = list(enumerate(task.classes)), (-0.5, size - 0.5)
    headers = [
        _("Actual class"),
        *(_("Predicted “{label}”", label=name) for name in task.classes),
        *(_("Share predicted “{label}”", label=name) for name in task.classes),
    ]
    lines = [[name, *counts[place], *map(defined, shares[place])] for place, name in ticks]
    return Chart(
        subject.key("confusion_matrix"),
        _("{right:,} of {rows:,} rows are predicted correctly", right=round(np.trace(counts)), rows=len(decided.truth)),
        sentences(
            _("The confusion matrix of {model} on validation rows.", model=subject.model.name),
            cut_off_sentence(task),
            _("Counts are means over the repeats of the validation.") * (len(every.truth) > len(decided.truth)),
            _("Counts are of rows, and shares are weighted.") * (every.weights is not None),
        ),
        Axis(_("Predicted class"), ticks, limits),
        Axis(_("Actual class"), ticks, limits, downward=True),
        [layer],
        Grid(headers, lines),
        height=min(640, max(280, 120 + 24 * size)),
        narrow=size <= 4,
    )


def class_grid(subject: Subject, predictions: OutOfFold) -> Grid:
    task, decided = subject.results.plan.task, predictions.once
    lines: list[list[Cell]] = []
    for label, name in enumerate(task.classes):
        part = one_against_rest(predictions.scored.pooled, label)
        lines.append(
            [name, int(decided.counts[label]), *(defined(METRICS[key].compute(part)) for key in _CLASS_METRICS)]
        )
    return Grid(
        [_("Class"), _("Rows"), *(_(METRICS[key].label) for key in _CLASS_METRICS)],
        lines,
        _("Scores for each class"),
        sentences(
            _("Each class against the rest, over all validation rows together. An empty cell is undefined."),
            cut_off_sentence(task),
        ),
        task.positive,
        [task.table_rows[predictions.rows[decided.truth == label]] for label in range(len(task.classes))],
    )


def worst_rows(subject: Subject, predictions: OutOfFold) -> Block:
    task, missed = subject.results.plan.task, misses(predictions)
    order = np.lexsort((-missed.size, -missed.wrong / missed.times) if task.target.has_classes else (-missed.size,))
    order = order[missed.wrong[order] > 0][:_WORST_ROWS]
    title = _("Rows most often wrong") if task.target.has_classes else _("Rows with the largest errors")
    if not len(order):
        return Text(_("{model} got every validation row right.", model=subject.model.name), title)
    rows, truth = task.table_rows[predictions.rows[order]], predictions.once.truth[order]
    columns: dict[str, list[Cell]] = {_("Row"): (subject.results.plan.unedited_rows[rows] + 1).tolist()}
    data = subject.results.plan.study.data
    for name in filter(None, (data.group, data.series, data.time)):
        columns[column_label(name)] = [*map(value_text, task.frame[name].iloc[predictions.rows[order]])]
    if task.target.has_classes:
        columns[_("Actual class")] = [task.classes[label] for label in truth]
        columns[_("Predicted class")] = [task.classes[label] for label in missed.predicted[order]]
        columns[_("Times wrong")] = [
            _("{wrong:,} of {times:,}", wrong=missed.wrong[place], times=missed.times[place]) for place in order
        ]
        if predictions.once.probabilities is not None:
            columns[_("Probability of the actual class")] = [f"{1 - size:.1%}" for size in missed.size[order]]
    else:
        columns[_("Actual")] = truth.tolist()
        columns[_("Predicted")] = missed.predicted[order].tolist()
        columns[_("Absolute error")] = missed.size[order].tolist()
    caption = _(
        "By {model}, over all the splits that validated the row. Check these for typing errors, but do not drop a "
        "row merely because it is hard: that flatters the score.",
        model=subject.model.name,
    )
    lines = list(zip(*columns.values(), strict=True))
    return Grid(list(columns), lines, title, caption, rows=list(rows[:, None]), shows_rows=True)
