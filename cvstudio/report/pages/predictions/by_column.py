"""Which columns a model relies on, and how it does within the subgroups of one."""

import numpy as np

from cvstudio.analysis.model.importance import ImportanceResult, column_places
from cvstudio.analysis.predictions.subgroups import SubgroupsResult
from cvstudio.analysis.results import Score
from cvstudio.i18n import _
from cvstudio.naming import column_label
from cvstudio.report.blocks.chart import Axis, Chart, Intervals, Layer, Rule, names_axis
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.learning.curve import splits_note
from cvstudio.report.pages.scores import interval_bar
from cvstudio.report.sentences.phrases import (
    colour_of,
    metric_axis,
    open_end_note,
    sentences,
    top_drawn,
    with_interval,
)

_MOST_COLUMNS = 15


def _undefined(subject: Subject, title: str) -> list[Block]:
    text = _(
        "The {metric} is undefined on so few rows, or on rows of one class. Choose another metric.",
        metric=_(subject.metric.sentence),
    )
    return [Text(text, title)]


def importance_blocks(subject: Subject, found: ImportanceResult) -> list[Block]:
    key = subject.metric.key
    drops, sds = np.array(found.drop[key], float), np.array(found.sd[key], float)
    if np.isnan(drops).all():
        return _undefined(subject, _("Which columns matter"))
    order, names = np.argsort(-drops, kind="stable"), [*map(column_label, found.columns)]
    top, columns = order[:_MOST_COLUMNS], len(column_places(subject.results.plan.task))
    if drops[top[0]] > np.nan_to_num(sds[top[0]]):
        title = _("The model relies most on “{column}”", column=found.columns[top[0]])
    else:
        title = _("No single column clearly matters")
    caption = sentences(
        _(
            "How much worse {model} does on validation rows when one column is shuffled, with one standard deviation "
            "over splits and shuffles. Columns that say the same thing hide each other, and none is shown "
            "to be a cause.",
            model=subject.model.name,
        ),
        _(
            "Of the {all:,} columns, only the {count:,} that go most closely with the target were shuffled, so one "
            "that matters only together with others may be missing.",
            all=columns,
            count=len(order),
        )
        if len(order) < columns
        else "",
        top_drawn(top, order),
        splits_note(found.splits, found.own_splits, subject),
    )
    x = _("Worsening of {metric}", metric=_(subject.metric.sentence))
    ends = (drops[top] - sds[top], drops[top] + sds[top])
    chart = Chart(
        subject.key("importance"),
        title,
        caption,
        Axis(x),
        names_axis([names[place] for place in top]),
        [Rule("x", 0), Intervals(range(len(top)), drops[top], *ends, colour_of(subject.model))],
        Grid(
            [_("Column"), x, _("SD")],
            [[names[place], found.drop[key][place], found.sd[key][place]] for place in order],
        ),
        height=70 + 24 * len(top),
    )
    return [chart]


def _subgroup_name(values: list[str]) -> str:
    if len(values) > 1:
        return _("{low} to {high}", low=values[0], high=values[1])
    return values[0] if values else _("(missing)")


def subgroup_blocks(subject: Subject, found: SubgroupsResult, about: str = "", key: str = "") -> list[Block]:
    """Of validation rows, unless `about` names others."""
    plan, metric = subject.results.plan, subject.metric
    names = [_subgroup_name(one.values) for one in found.subgroups]
    scores, overall = [one.scores[metric.key] for one in found.subgroups], found.overall[metric.key]
    estimates, lows, highs = np.array(scores, float).T
    if np.isnan(estimates).all():
        return _undefined(subject, _("Scores by “{column}”", column=found.column))
    drawn = [Score(*ends) for ends in scores]
    layers: list[Layer] = [
        interval_bar(line, score, colour_of(subject.model))
        for line, score in enumerate(drawn)
        if score.estimate is not None
    ]
    layers += [] if overall is None else [Rule("x", overall, _("All rows"))]
    hopes = np.fmax(metric.oriented(lows), metric.oriented(highs))
    fears = np.minimum(metric.oriented(lows), metric.oriented(highs))
    title = _("Scores by “{column}”", column=found.column)
    if metric.better != "nearer_zero" and np.isfinite(fears).any() and np.nanmin(hopes) < np.nanmax(fears):
        title = _(
            "It seems to do less well where “{column}” is {value}",
            column=found.column,
            value=names[np.nanargmin(hopes)],
        )
    caption = sentences(
        about or _("{model} on validation rows.", model=subject.model.name),
        _("Each row's first prediction is used, so “All rows” can differ a little from the study's score.")
        * (not about),
        _(
            "Each subgroup's rows are in brackets. Bars are 95% intervals; a very small subgroup has none. Among many "
            "subgroups, one may stand out by chance."
        ),
        _("This metric is undefined where a class is absent, so choose another to see every subgroup.")
        * bool(plan.task.target.has_classes and np.isnan(estimates).any()),
    )
    chart = Chart(
        key or subject.key("subgroups", list(plan.task.kinds).index(found.column) + 1),
        title,
        sentences(caption, open_end_note(drawn)),
        Axis(metric_axis(plan, metric)),
        names_axis([f"{name} ({one.rows:,})" for name, one in zip(names, found.subgroups, strict=True)]),
        layers,
        Grid(
            [column_label(found.column), _("Rows"), _(metric.label), _("Low"), _("High")],
            [[name, one.rows, *ends] for name, one, ends in zip(names, found.subgroups, scores, strict=True)],
        ),
        [(place, with_interval(*ends)) for place, ends in enumerate(scores)],
        height=90 + 26 * len(names),
        shows_rows=found.column == plan.study.data.group,
    )
    return [chart]
