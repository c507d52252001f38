"""The revealed scores: the headline, every model on every cohort, and their paired differences."""

from collections.abc import Sequence

from cvstudio.analysis.checks.choice import look_for_another
from cvstudio.analysis.external.cohorts import Tested
from cvstudio.analysis.results import ModelResult, Results, Score
from cvstudio.catalog.metrics import METRICS
from cvstudio.data.task import Indices
from cvstudio.i18n import _, listing
from cvstudio.planning.plan import Plan
from cvstudio.report.blocks.chart import Axis, Chart, Layer, names_axis
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.pages.scores import interval_bar, validation_text
from cvstudio.report.sentences.final_test import difference_text, headline_scores
from cvstudio.report.sentences.follow_up import headed_ends
from cvstudio.report.sentences.phrases import (
    colour_of,
    metric_axis,
    metric_label,
    open_end_note,
    p_text,
    score_text,
    sentences,
)


def models_in(results: Results, cohort: Tested) -> list[ModelResult]:
    """The headline first, and then in the order of validation, so that test scores rank nothing."""
    models = [model for model in (*results.ranked, *results.competitors) if model.id in cohort.scores]
    return sorted(models, key=lambda model: (model.id != cohort.test.model, model.is_baseline))


def headline(results: Results, tested: Sequence[Tested]) -> Text:
    plan, test = results.plan, tested[0].test
    values = {"metric": _(plan.metric.sentence), "score": headline_scores(tested)}
    text = sentences(
        _(
            "{model} was trained on all {trained:,} development rows and scored on {tested:,} test rows.",
            model=results.name_of(test.model),
            trained=len(plan.development),
            tested=len(plan.test),
        ),
        _("It was chosen before the look. To pick another model by its test score would flatter that score.")
        if not look_for_another(results) and sum(not model.is_baseline for model in models_in(results, tested[0])) > 1
        else "",
        *(_("{model}: {problem}", model=results.name_of(model), problem=why) for model, why in test.failed.items()),
    )
    if plan.test_table:
        return Text(text, _("In external validation, the {metric} is {score}", **values), prominent=True)
    return Text(text, _("On the test set, the {metric} is {score}", **values), prominent=True)


def score_blocks(results: Results, tested: Sequence[Tested]) -> list[Block]:
    model = results.model(tested[0].test.model)
    sides = [(_("Internal validation"), model.scores), *((one.name, one.scores[model.id]) for one in tested)]
    table = _every_metric(results, model, sides, tested)
    blocks: list[Block] = [_chart(results.plan, model, sides, table), table, _counts(results.plan, tested)]
    if len(tested[0].scores) > 1:
        blocks.append(_every_model(results, tested))
    if any(cohort.differences for cohort in tested):
        blocks.append(_differences(results, tested))
    return blocks


def _every_metric(
    results: Results, model: ModelResult, sides: Sequence[tuple[str, dict[str, Score]]], tested: Sequence[Tested]
) -> Grid:
    plan = results.plan
    has_own_weights = plan.task.target.is_censored and bool(tested[0].test.cohorts)
    return Grid(
        [_("Metric"), *(name for name, _scores in sides)],
        [
            [
                metric_label(plan, one),
                validation_text(results, model, one),
                *(score_text(own[one.key]) for _name, own in sides[1:]),
            ]
            for one in plan.metrics
        ],
        _("{model} on validation and test rows", model=model.name),
        sentences(
            _("Scores with their 95% intervals."),
            _("The weights for censoring come from each test cohort's own follow-up.") if has_own_weights else "",
            open_end_note(score for _name, own in sides for score in own.values()),
        ),
        key="test_metrics",
    )


def _chart(plan: Plan, model: ModelResult, sides: Sequence[tuple[str, dict[str, Score]]], table: Grid) -> Chart:
    scores = [own[plan.metric.key] for _name, own in sides]
    layers: list[Layer] = [
        interval_bar(line, score, "test" if line else colour_of(model))
        for line, score in enumerate(scores)
        if score.estimate is not None
    ]
    return Chart(
        "final_test",
        _("The test score beside the validation score"),
        sentences(_("The bar is the 95% interval."), open_end_note(scores)),
        Axis(metric_axis(plan, plan.metric)),
        names_axis([name for name, _own in sides]),
        layers,
        table,
        side_labels=list(enumerate(map(score_text, scores))),
        height=80 + 25 * len(sides),
    )


def _counts(plan: Plan, tested: Sequence[Tested]) -> Grid:
    task, target = plan.task, plan.task.target
    others = headed_ends(plan) if target.is_censored else []

    def counts(rows: Indices) -> list[Cell]:
        if task.strata is None:
            return [float(task.y[rows].mean()), float(task.y[rows].std(ddof=1))] if len(rows) > 1 else [None, None]
        shares: list[Cell] = [f"{count:,} ({count / max(1, len(rows)):.1%})" for count in task.stratum_counts(rows)]
        if target.is_censored:
            by_then = task.y["event"][rows] & (task.y["time"][rows] <= plan.study.data.horizon)
            shares += [f"{marks.sum():,}" for marks in (by_then, *(marks[rows] for _name, marks in others))]
        return shares

    headers = [*map(str, target.stratum_names)] or [_("Mean"), _("SD")]
    headers += [_("Events by the horizon"), *(name for name, _marks in others)] if target.is_censored else []
    sets = [(_("Development"), plan.development), *((one.name, one.rows) for one in tested)]
    return Grid(
        [_("Data"), _("Rows"), *headers],
        [[name, len(rows) if task.strata is None else f"{len(rows):,}", *counts(rows)] for name, rows in sets],
        _("“{column}” in each set of rows", column=plan.study.data.target),
        key="test_counts",
    )


def _every_model(results: Results, tested: Sequence[Tested]) -> Grid:
    plan, key = results.plan, results.plan.metric.key
    lines = [
        (model, [model.scores[key], *(cohort.scores[model.id][key] for cohort in tested)])
        for model in models_in(results, tested[0])
    ]
    return Grid(
        [_("Model"), _("Internal validation"), *(cohort.name for cohort in tested)],
        [
            [model.name, validation_text(results, model, plan.metric), *map(score_text, scores[1:])]
            for model, scores in lines
        ],
        _("Every model: {metric}", metric=metric_label(plan, plan.metric)),
        sentences(
            _("Scores with their 95% intervals."),
            _("The first model was chosen beforehand.") * (not look_for_another(results)),
            open_end_note(score for _model, scores in lines for score in scores),
        ),
        highlight=0,
        key="test_scores",
    )


def _differences(results: Results, tested: Sequence[Tested]) -> Grid:
    found = [(cohort, pair) for cohort in tested for pair in cohort.differences]
    columns: dict[str, list[Cell]] = {
        _("Data"): [cohort.name for cohort, _pair in found],
        _("Metric"): [_(METRICS[pair.metric].label) for _cohort, pair in found],
    }
    columns = {header: cells for header, cells in columns.items() if len(set(cells)) > 1} | {
        _("Model"): [results.name_of(pair.a) for _cohort, pair in found],
        _("Against"): [results.name_of(pair.b) for _cohort, pair in found],
        _("Difference (95% interval)"): [difference_text(one.estimate, one.low, one.high) for _cohort, one in found],
        "p": [p_text(pair.p) for _cohort, pair in found],
    }
    methods = {pair.method for _cohort, pair in found}
    if "delong" not in methods:
        method = _("Differences are paired on the same rows, by the jackknife.")
    elif len(methods) == 1:
        method = _("Differences are paired on the same rows, by DeLong's test.")
    else:
        method = _("ROC AUC is compared by DeLong's test where it applies, and otherwise by the jackknife.")
    names = listing(dict.fromkeys(_(METRICS[pair.metric].label) for _cohort, pair in found))
    return Grid(
        list(columns),
        list(zip(*columns.values(), strict=True)),
        _("Differences on the test rows: {metric}", metric=names),
        sentences(method, _("The p values do not allow for the number of comparisons.")),
        key="test_differences",
    )
