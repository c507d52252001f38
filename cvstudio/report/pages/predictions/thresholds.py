"""What moving the decision threshold changes, and what a tuned one achieves."""

from collections.abc import Mapping

import numpy as np

from cvstudio.analysis.everyday_figures import USUAL_CUT_OFF
from cvstudio.analysis.predictions.out_of_fold import OutOfFold, mean_counts
from cvstudio.analysis.predictions.probabilities import THRESHOLDS, at_threshold, rates_at
from cvstudio.analysis.predictions.threshold import ThresholdResult
from cvstudio.analysis.results import Score
from cvstudio.analysis.validation.scoring import defined
from cvstudio.catalog.metrics import METRICS
from cvstudio.catalog.metrics.formulas import PredictionSet
from cvstudio.errors import Mend
from cvstudio.i18n import Message, _, message
from cvstudio.report.blocks.chart import Axis, Chart, Line, Rule
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.blocks.view import Chosen, Control
from cvstudio.report.pages.builder import PageBuilder, Subject
from cvstudio.report.pages.learning.curve import splits_note
from cvstudio.report.pages.predictions.gains import cost_grids
from cvstudio.report.pages.predictions.ranking import UNIT
from cvstudio.report.sentences.cut_off import chosen_cut_off_sentence, cut_off_of, cut_off_sentence
from cvstudio.report.sentences.phrases import sentences
from cvstudio.targets.classes import CUT_OFF_METRICS

_WANTED = 0.9


def cut_off_blocks(page: PageBuilder, predictions: OutOfFold, chosen: Chosen) -> None:
    """For two classes with probabilities. The slider only tries a cut-off out; the study's own holds everywhere."""
    (results, model, _metric), every, rows = page.subject, predictions.scored.pooled, len(predictions.rows)
    in_use = cut_off_of(results.plan.task, model) or USUAL_CUT_OFF
    value = chosen.get("threshold")
    tried = round(float(value if isinstance(value, int | float) and 0 <= value <= 1 else in_use), 2)
    page.blocks += [*cost_grids(page.subject, every), _chart(page.subject, every, rows, in_use)]
    help = _("A lower cut-off finds more of the positive rows, with more false alarms.")
    page.controls.append(
        Control("threshold", _("Try a cut-off"), tried, kind="slider", help=help, before=len(page.blocks))
    )
    page.add_for_window(_trial(every, rows, tried))


def _mistakes(decided: PredictionSet, rows: int) -> dict[str, float]:
    counts, positive = mean_counts(decided, rows), decided.positive
    return {"missed": counts[positive][1 - positive], "false": counts[1 - positive][positive]}


def _trial(every: PredictionSet, rows: int, cut_off: float) -> Text:
    def use(label: Message, rule: object) -> Mend:
        return Mend(label, {"decision": {"threshold": rule}})

    text = _(
        "At {cut_off:.2f}, {missed:,} positive rows would be missed, with {false:,} false alarms. A value picked by "
        "eye does a little worse on new rows; a rule is applied within the training rows, so its scores hold.",
        cut_off=cut_off,
        **_mistakes(at_threshold(every, cut_off), rows),
    )
    actions = [
        use(message("Use {cut_off:.2f}", cut_off=cut_off), cut_off),
        use(message("Use Youden's index"), "youden"),
        use(message("Find {share:.0%} of the positive rows", share=_WANTED), {"sensitivity": _WANTED}),
    ]
    return Text(text, _("Another cut-off"), actions=actions)


def _chart(subject: Subject, every: PredictionSet, rows: int, in_use: float) -> Chart:
    rates = {_(METRICS[key].label): values for key, values in rates_at(every).items()}
    return Chart(
        subject.key("threshold"),
        _("Missed: {missed:,}. False alarms: {false:,}", **_mistakes(every, rows)),
        sentences(
            _(
                "What other cut-offs would give when looking for “{label}”. The line marks the one in use.",
                label=subject.results.plan.task.classes[every.positive],
            ),
            _("The counts come from each split's own cut-off, so they need not match the curves at the line.")
            * _follows_rule(subject),
        ),
        Axis(_("Cut-off"), limits=(0, 1)),
        Axis(_("Score"), limits=UNIT),
        [
            Rule("x", in_use, colour="ink"),
            *(Line(THRESHOLDS, values, colour, name) for colour, (name, values) in enumerate(rates.items())),
        ],
        Grid(
            [_("Cut-off"), *rates], [[*map(defined, line)] for line in np.column_stack([THRESHOLDS, *rates.values()])]
        ),
        narrow=True,
    )


def _follows_rule(subject: Subject) -> bool:
    return not isinstance(subject.results.plan.task.cut_off, float | None)


def cut_off_grid(subject: Subject, scores: Mapping[str, Score], test_rows: str = "") -> Grid:
    """`scores` has each of CUT_OFF_METRICS. They are of validation, unless a sentence names the `test_rows`."""
    task, cut_off = subject.results.plan.task, cut_off_of(subject.results.plan.task, subject.model)
    label, are_means = task.classes[task.positive or 0], not test_rows and len(subject.results.plan.splits) > 1
    return Grid(
        [_("Metric"), _("Estimate"), _("Low"), _("High")],
        [[_(METRICS[key].label), scores[key].estimate, scores[key].low, scores[key].high] for key in CUT_OFF_METRICS],
        _("Finding “{label}”", label=label)
        if cut_off is None or (_follows_rule(subject) and not test_rows)
        else _("Finding “{label}” at a cut-off of {cut_off:.3g}", label=label, cut_off=cut_off),
        sentences(
            sentences(test_rows, _("Scores with their 95% intervals."))
            if test_rows
            else _("{model}, with 95% intervals.", model=subject.model.name),
            _("As a mean over the splits, a figure can differ a little from what the counts give.")
            * (are_means and not scores["precision"].pooled),
            cut_off_sentence(task),
            chosen_cut_off_sentence(task, subject.model),
        ),
        key=subject.key("cut_off"),
    )


def tuned_blocks(subject: Subject, found: ThresholdResult) -> list[Block]:
    caption = sentences(
        _(
            "{model}. Each split chose a threshold on inner folds of its training rows, from {low:g} to {high:g}, "
            "and was scored with it on its validation rows. The title gives the one chosen on all development rows.",
            model=subject.model.name,
            low=min(found.by_split),
            high=max(found.by_split),
        ),
        splits_note(len(found.by_split), found.own_splits, subject),
    )
    title = _(
        "Tuned for {metric}, the threshold is {threshold:g}",
        metric=_(METRICS[found.metric].sentence),
        threshold=found.threshold,
    )
    lines = [[_(METRICS[key].label), found.standard[key], found.tuned[key]] for key in found.tuned]
    headers = [_("Metric"), _("Standard threshold"), _("Tuned threshold")]
    return [Grid(headers, lines, title, caption, list(found.tuned).index(found.metric))]
