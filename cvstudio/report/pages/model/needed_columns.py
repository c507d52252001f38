"""Which columns are needed: those chosen, the score against their number, and the lasso's path."""

from collections.abc import Sequence

import numpy as np

from cvstudio.analysis.diagnosis.remedies import Remedy, mend_for
from cvstudio.analysis.model.needed_columns import (
    ChosenColumns,
    ColumnCountsResult,
    LassoPathResult,
    ScoreCurve,
    ranking_for,
    smallest_model,
)
from cvstudio.analysis.rounding import number_text
from cvstudio.catalog.preparation import PREPARATION
from cvstudio.catalog.searches import SEARCHES
from cvstudio.i18n import _, message, ngettext
from cvstudio.naming import column_label
from cvstudio.report.blocks.chart import Axis, Chart, Layer, Line, Rule
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.learning.curve import splits_note
from cvstudio.report.sentences.phrases import colour_of, metric_axis, sentences, top_listed

_MOST_LISTED, _MOST_NAMED, _MOST_LINES = 40, 8, 60


def _chosen_table(title: str, lead: str, choices: dict[str, ChosenColumns]) -> Grid:
    """`choices` are by their headers, the narrowest first."""
    every = list(choices.values())
    by_rank = [name for one in every for name in sorted(one.columns, key=lambda name: -one.times.get(name, 0))]
    names = list(dict.fromkeys([*by_rank, *(name for one in every for name in one.times)]))
    shown = names[: max(_MOST_LISTED, min(200, len(set(by_rank))))]
    cells = [
        [
            column_label(name),
            *(cell for one in every for cell in (_("yes") if name in one.columns else _("no"), one.times.get(name, 0))),
        ]
        for name in shown
    ]
    headers = [header for kept in choices for header in (kept, _("Times in {splits} splits", splits=every[0].splits))]
    caption = sentences(
        lead,
        _(
            "Each split chose afresh from its own training rows. A column that is seldom chosen may be a stand-in "
            "for others, or luck."
        ),
        top_listed(shown, names),
    )
    return Grid([_("Column"), *headers], cells, title, caption)


def chosen_blocks(subject: Subject, found: ChosenColumns) -> list[Block]:
    title = ngettext(
        "{model} keeps {count:,} column",
        "{model} keeps {count:,} columns",
        len(found.columns),
        model=subject.model.name,
    )
    return [_chosen_table(title, "", {_("In the final model"): found})]


def _curve_parts(
    subject: Subject, at: Sequence[float], curve: ScoreCurve, header: str
) -> tuple[Axis, list[Layer], Grid]:
    plan = subject.results.plan
    scores, errors = np.array(curve.scores, float), np.array(curve.errors, float)
    line = Line(at, scores, colour_of(subject.model), band=(scores - errors, scores + errors), markers=True)
    cells = [[*parts] for parts in zip(at, curve.scores, curve.errors, strict=True)]
    table = Grid([header, _(plan.metric.label), _("Standard error")], cells)
    return Axis(metric_axis(plan, plan.metric)), [line, *marked_penalties(at, curve.best, curve.simplest)], table


def marked_penalties(at: Sequence[float], best: int, simplest: int) -> list[Layer]:
    rules: list[Layer] = [Rule("x", at[best], _("Best")), Rule("x", at[simplest], _("1 SE"), "accent")]
    return rules[: 1 + (simplest != best)]


def _curve_note(subject: Subject, curve: ScoreCurve) -> str:
    return sentences(
        _(
            "The band is one standard error, and “1 SE” marks the simplest choice within that of the best. A score "
            "picked from this curve is a little too hopeful."
        ),
        splits_note(curve.splits, curve.own_splits, subject),
    )


def count_blocks(subject: Subject, found: ColumnCountsResult) -> list[Block]:
    curve, header, count = found.curve, _("Columns kept"), found.counts[found.curve.simplest]
    learner = subject.results.learner(subject.model).with_settings(ranking_for(subject.results, subject.model))
    is_fewer = count < found.counts[-1]
    title = _("With fewer columns, it does worse")
    if is_fewer:
        title = ngettext(
            "{count:,} column does about as well as any number",
            "{count:,} columns do about as well as any number",
            count,
        )
    caption = sentences(
        _(
            "{model}, with its columns chosen by {method} within each split's training rows. Each level of a "
            "category counts as a column.",
            method=_(PREPARATION["select_by"].choices[learner.prepare.select_by]),
            model=subject.model.name,
        ),
        _("The correction still takes the whole spectrum.") * bool(learner.prepare.corrections),
        _curve_note(subject, curve),
    )
    axis = Axis(
        header,
        [(one, f"{one:,}") for one in found.counts[:-1] if one < 0.8 * found.counts[-1]]
        + [(found.counts[-1], _("all"))],
        scale="log",
    )
    chart = Chart(
        subject.key("column_counts"), title, caption, axis, *_curve_parts(subject, found.counts, curve, header)
    )
    if not is_fewer:
        return [chart]
    return [chart, _chosen_table(_("The columns of that smaller model"), "", {_("Kept"): found.chosen})]


def smallest_offer(subject: Subject) -> list[Block]:
    """The button, unless this is such a model or the study has it."""
    results, model, _metric = subject
    if model.model.search and SEARCHES[str(model.model.search.kind)].picks_simplest:
        return []
    smallest = smallest_model(results, model, _("{model}, fewest columns", model=model.name))
    if any(other.name == smallest.name for other in results.plan.models):
        return []
    text = _(
        "This adds the model again, with the number of columns picked within each split's training rows, so that its "
        "score allows for the picking."
    )
    remedy = Remedy("variance", message("Try the smallest model that is as good"), smallest)
    return [Text(text, _("Fewer columns"), actions=[mend_for(results.plan, remedy)])]


def path_chart(
    key: str, caption: str, penalties: list[float], columns: list[str], weights: np.ndarray, rules: list[Layer]
) -> Chart:
    """`weights` are by penalty and line, and `columns` names each line's."""
    entering = np.lexsort((-np.abs(weights).max(axis=0, initial=0), (weights != 0).argmax(axis=0)))
    drawn, header = entering[:_MOST_LINES].tolist(), _("Penalty (λ)")
    named = list(dict.fromkeys(columns[line] for line in drawn))[:_MOST_NAMED]
    layers, seen = [*rules], set()
    for line in drawn:
        name, own = columns[line], weights[:, line]
        if name in named:
            layers.append(Line(penalties, own, named.index(name), "" if name in seen else column_label(name)))
        else:
            layers.insert(0, Line(penalties, own, "neutral", style="thin"))
        seen.add(name)
    return Chart(
        key,
        _("The lasso path"),
        sentences(_("As the penalty grows, columns drop out. The first to enter are named."), caption),
        Axis(header, scale="log"),
        Axis(_("Coefficient")),
        layers,
        Grid([header, *(column_label(columns[line]) for line in drawn)], np.c_[penalties, weights[:, drawn]].tolist()),
        narrow=True,
    )


def lasso_blocks(subject: Subject, found: LassoPathResult) -> list[Block]:
    curve, header, penalties = found.curve, _("Penalty (λ)"), found.penalties
    across, rules = Axis(header, scale="log"), marked_penalties(penalties, curve.best, curve.simplest)
    caption = _(
        "Numbers are standardised, and a category has a line for each level. This lasso only explores the columns, "
        "and no model was built from it."
    )
    weights, target = found.weights, subject.results.plan.task.target
    if target.class_count > 2:  # a line would leap in sign wherever another class's coefficient became the largest
        weights, caption = (
            abs(weights),
            sentences(caption, _("Each line is the size of the largest among the classes.")),
        )
    path = path_chart(subject.key("lasso_path"), caption, penalties, found.columns, weights, rules)
    validation = Chart(
        subject.key("lasso_validation"),
        _("The lasso's score at each penalty"),
        _curve_note(subject, curve),
        across,
        *_curve_parts(subject, penalties, curve, header),
        narrow=True,
    )
    lead = _(
        "The best penalty is {best}, with {many:,} of the columns, and the one-standard-error penalty is {simplest}, "
        "with {few:,}.",
        best=number_text(penalties[curve.best]),
        many=len(found.at_best.columns),
        simplest=number_text(penalties[curve.simplest]),
        few=len(found.at_simplest.columns),
    )
    choices = {_("At 1 SE"): found.at_simplest, _("At the best"): found.at_best}
    return [path, validation, _chosen_table(_("The columns that the lasso keeps"), lead, choices)]
