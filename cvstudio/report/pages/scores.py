"""The Scores page: every model on every metric, and the models against each other."""

from dataclasses import replace

import numpy as np

from cvstudio.analysis.results import ModelResult, Results, Score
from cvstudio.analysis.rounding import number_text
from cvstudio.catalog.metrics import Metric
from cvstudio.i18n import _, listing
from cvstudio.report.blocks.chart import Axis, Chart, Colour, Intervals, Layer, Points, names_axis
from cvstudio.report.blocks.document import Block
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.blocks.view import Chosen, View, pick_metric, pick_model
from cvstudio.report.pages.reliability import reliability_view
from cvstudio.report.sentences.competitors import competitor_grids
from cvstudio.report.sentences.cut_off import cut_off_sentence
from cvstudio.report.sentences.phrases import (
    chance_text,
    colour_of,
    metric_axis,
    metric_label,
    open_end_note,
    p_text,
    score_decimals,
    sentences,
    with_interval,
    with_spread,
)
from cvstudio.report.sentences.steadier import steadier_sentence

_MOST_DOTS = 200
_MOST_LISTED = 200


def scores_view(results: Results, chosen: Chosen) -> View:
    control, metric = pick_metric(results, chosen)
    model_control, model = pick_model(results, chosen)
    reliability = reliability_view(results, model, ("permutation_test", "optimism"))
    blocks = [*score_blocks(results, metric), *reliability.blocks, split_scores(results, metric, _MOST_LISTED)]
    return View(
        blocks,
        [control, replace(model_control, label=_("Model to check further"))],
        reliability.needs,
        reliability.offers,
    )


def score_blocks(results: Results, metric: Metric) -> list[Block]:
    blocks: list[Block] = [comparison_chart(results, metric), score_table(results, metric)]
    if len(results.plan.metrics) > 1:
        blocks.append(metric_table(results))
    blocks += competitor_grids(results)
    if results.comparisons:
        blocks.append(comparison_table(results))
    return blocks


def _in_order(results: Results) -> list[ModelResult]:
    ranked = results.ranked
    last = max((at + 1 for at, model in enumerate(ranked) if not model.is_baseline), default=len(ranked))
    ranked[last:last] = results.competitors
    places = {model.place for model in ranked}
    return [*ranked, *(model for model in results.models if model.place not in places)]


def validation_text(results: Results, model: ModelResult, metric: Metric, named: bool = False) -> str:
    """The one way in which a validation score is written."""
    score = model.scores[metric.key]
    ends = score.estimate, score.low, score.high
    return _("failed") if model.error else with_interval(*ends, score_decimals(results, metric), named)


def interval_bar(line: int, score: Score, colour: Colour) -> Intervals:
    """Of a defined score."""
    value = score.estimate or 0
    if score.low is None:
        return Intervals([line], [value], [value], [value], colour)
    return Intervals([line], [value], [score.low], [np.inf if score.high is None else score.high], colour)


def comparison_chart(results: Results, metric: Metric) -> Chart:
    plan, models = results.plan, _in_order(results)
    layers: list[Layer] = []
    scores = [model.scores[metric.key] for model in models]
    for line, model in enumerate(models):
        score = model.scores[metric.key]
        known = (
            [] if score.lacks_split_scores else [place for place, fold in enumerate(score.folds) if fold is not None]
        )
        if len(dots := known[:: max(1, -(-len(known) // _MOST_DOTS))]) > 1:
            layers.append(
                Points(
                    np.array([score.folds[place] for place in dots]),
                    line + np.random.default_rng(0).uniform(-0.22, 0.22, len(dots)),
                    colour_of(model),
                    style="faint",
                    tips=[
                        _("Split {number:,}: {score}", number=place + 1, score=number_text(score.folds[place]))
                        for place in dots
                    ],
                    rows=[plan.task.table_rows[plan.splits[place].validation.indices] for place in dots],
                )
            )
        if score.estimate is not None:
            layers.append(interval_bar(line, score, colour_of(model)))
    dotted = any(isinstance(layer, Points) for layer in layers)
    scored = [model for model in models if model.scores[metric.key].estimate is not None]
    open_ended = next((one for one in scored if open_end_note([one.scores[metric.key]]) and not one.is_baseline), None)
    leader = max(scored, key=lambda model: model.standing(metric), default=None)
    return Chart(
        f"models_{metric.key}",
        _("{model} has the best {metric}", model=leader.name, metric=_(metric.sentence))
        if leader and results.complete
        else _("Models compared"),
        sentences(
            _("The bar is the 95% interval."),
            _("Each faint dot is one split.") if dotted else "",
            open_end_note(scores),
            steadier_sentence(results, open_ended, metric),
        ),
        Axis(metric_axis(plan, metric)),
        names_axis([model.name for model in models]),
        layers,
        score_table(results, metric),
        side_labels=[(line, validation_text(results, model, metric)) for line, model in enumerate(models)],
        height=60 + 25 * len(models),
    )


def score_table(results: Results, metric: Metric, times: bool = True) -> Grid:
    cells: list[list[Cell]] = []
    has_training = any(model.scores[metric.key].train is not None for model in results.models)
    for model in _in_order(results):
        score = model.scores[metric.key]
        known = [fold for fold in score.folds if fold is not None]
        spread = None if score.sd is None else with_spread(float(np.mean(known)), score.sd)
        seconds: list[Cell] = [round(1000 * model.fit_seconds), round(1000 * model.score_seconds)] if times else []
        cells.append(
            [model.name, validation_text(results, model, metric), spread, *[score.train] * has_training, *seconds]
        )
    headers = [_("Model"), _("Validation (95% interval)"), _("Mean ± SD"), *[_("Training")] * has_training]
    return Grid(
        [*headers, _("Fit (ms)"), _("Score (ms)")] if times else headers,
        cells,
        _("Training and validation scores: {metric}", metric=metric_label(results.plan, metric))
        if has_training
        else _("Validation scores: {metric}", metric=metric_label(results.plan, metric)),
        sentences(
            _(metric.help),
            _pooling_note(results, metric),
            open_end_note(model.scores[metric.key] for model in results.models),
            _("Times are for one split.") if times else "",
        ),
        highlight=0 if results.ranked else None,
        key="training_scores",
    )


def _pooling_note(results: Results, metric: Metric) -> str:
    if not any(model.scores[metric.key].pooled for model in results.models):
        return ""
    if not any(model.scores[metric.key].lacks_split_scores for model in results.models):
        return _("It is the root of all the squared errors together, since a mean of the splits' roots would flatter.")
    if metric.share_of_variance and results.plan.task.policy != "rows":
        return _("The splits hold different groups or periods, so it is measured against the variance of all of them.")
    return _("The splits are too small for this metric, so it is computed from all their predictions together.")


def metric_table(results: Results) -> Grid:
    plan, models = results.plan, _in_order(results)
    relative = [_(metric.sentence) for metric in plan.metrics if metric.share_of_variance]
    return Grid(
        [_("Model"), *(metric_label(plan, metric) for metric in plan.metrics)],
        [[model.name, *(validation_text(results, model, metric) for metric in plan.metrics)] for model in models],
        _("Every metric"),
        sentences(
            _("Validation scores with their 95% intervals."),
            cut_off_sentence(plan.task) if any(metric.needs == "labels" for metric in plan.metrics) else "",
            note := open_end_note(score for model in models for score in model.scores.values()),
            _(
                "For a score relative to the target's spread ({metrics}), the lower end is moved down instead.",
                metrics=listing(relative),
            )
            if note and relative
            else "",
        ),
        highlight=next((line for line, model in enumerate(models) if model is results.chosen), None),
        key="every_metric",
    )


def comparison_table(results: Results) -> Grid:
    decimals, best = score_decimals(results, results.plan.metric), results.best
    unstable = [(best.model, other) for other in best.unstable] if best else []
    return Grid(
        [
            _("Model"),
            _("Against"),
            _("Difference (95% interval)"),
            _("Adjusted p"),
            _("Better"),
            _("Equivalent"),
            _("Worse"),
            _("Clear difference"),
        ],
        [
            [
                results.name_of(pair.a),
                results.name_of(pair.b),
                with_interval(pair.difference, pair.low, pair.high, decimals),
                p_text(pair.p_holm),
                *map(chance_text, (pair.better, pair.equivalent, pair.worse)),
                _("yes") if pair.distinct else _("worse or unstable") if (pair.a, pair.b) in unstable else _("no"),
            ]
            for pair in results.comparisons
        ],
        _("Models against each other: {metric}", metric=metric_label(results.plan, results.plan.metric)),
        sentences(
            _(
                "Differences are paired on the same rows. Better, equivalent and worse are the chances that the first "
                "model really is so. Only the p value allows for the number of comparisons, and it alone decides "
                "whether a difference is clear."
            ),
            _("A model that is worse or unstable lies outside the winner's interval, though the test is not sure.")
            * bool(unstable),
        ),
        key="comparisons",
    )


def split_scores(results: Results, metric: Metric, most: int | None = None) -> Grid:
    plan = results.plan
    splits = plan.splits[:most]
    cut = _("The first {shown:,} of {splits:,} splits are listed.", shown=len(splits), splits=len(plan.splits))
    return Grid(
        [_("Split"), *(model.name for model in results.models)],
        [
            [place + 1, *(model.scores[metric.key].folds[place] for model in results.models)]
            for place in range(len(splits))
        ],
        _("Each split: {metric}", metric=metric_label(plan, metric)),
        sentences(
            _("A blank is a score that is undefined, or a fit that failed.")
            * any(None in model.scores[metric.key].folds for model in results.models),
            cut if len(splits) < len(plan.splits) else "",
        ),
        rows=[plan.task.table_rows[split.validation.indices] for split in splits],
    )
