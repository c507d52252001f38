"""What a forecast shows in place of the usual pages and sections, or why one does not apply."""

from collections.abc import Callable
from dataclasses import replace

from cvstudio.analysis.diagnosis.curves import computed
from cvstudio.analysis.forecast.ahead import NEXT_PERIODS, assumed_findings
from cvstudio.analysis.predictions.out_of_fold import out_of_fold
from cvstudio.analysis.results import ModelResult, Request, Results
from cvstudio.i18n import N_, _
from cvstudio.report.blocks.document import Block, Link, Text
from cvstudio.report.blocks.view import CHOSEN, Chosen, Control, Page, View, pick, pick_metric, pick_model
from cvstudio.report.methods.forecast import model_sentences
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.forecast.charts import forecast_chart, next_grid, series_grid, series_labels, step_chart
from cvstudio.report.pages.predictions.mistakes import worst_rows
from cvstudio.report.pages.scores import score_blocks, split_scores
from cvstudio.report.pages.summary import summary_view
from cvstudio.report.sentences.phrases import sentences
from cvstudio.report.sentences.verdict import unfolded, verdict

SAVE_FORECAST = "save_forecast"  # a link that the window answers by saving the next periods
_View = Callable[[Results, Chosen], View]


def _next(results: Results, model: ModelResult, chosen: Chosen, with_table: bool = False) -> View:
    """The chart of one series, under the control that picks it."""
    if (done := computed(results, NEXT_PERIODS, model)) is None:
        return View([], needs=[Request(NEXT_PERIODS, model.id)] if results.complete else ())
    if done.error:
        return View([Text(str(done.error), _("The next periods"))])
    labels = series_labels(results.plan)
    control = pick("series", _("Series"), list(labels.items()), chosen)
    chart = forecast_chart(results, model, done.value, int(control.value))
    blocks: list[Block] = [chart, *assumed_findings(done.value), *[chart.table] * with_table]
    return View(blocks, [control] * (len(labels) > 1))


def _summary(results: Results, chosen: Chosen) -> View:
    assert results.chosen
    (said, *rest), ahead = summary_view(results, chosen).blocks, _next(results, results.chosen, chosen)
    assert isinstance(said, Text)
    steps = [Link(_("Save the forecast…"), SAVE_FORECAST), Link(_("Write the report"), "report")]
    blocks = [replace(said, actions=steps if results.complete else ()), *ahead.blocks, *rest]
    return View(blocks, [replace(control, before=1) for control in ahead.controls], ahead.needs)


def _scores(results: Results, chosen: Chosen) -> View:
    control, metric = pick_metric(results, chosen)
    first, *rest = score_blocks(results, metric)
    return View([first, step_chart(results, metric), *rest, split_scores(results, metric, 200)], [control])


def _errors(results: Results, model: ModelResult, chosen: Chosen) -> list[Block]:
    metric = pick_metric(results, chosen)[1]
    steps, has_several = step_chart(results, metric), len(series_labels(results.plan)) > 1
    by_series = [series_grid(results, model, metric)] if has_several else []
    return [
        steps,
        steps.table,
        *by_series,
        worst_rows(Subject(results, model, metric), out_of_fold(results.plan, model)),
    ]


def _predictions(results: Results, chosen: Chosen) -> View:
    which, model = pick_model(results, chosen, results.ranked)
    ahead = _next(results, model, chosen, with_table=True)
    controls = [which, pick_metric(results, chosen)[0], *ahead.controls]
    return View([*ahead.blocks, *_errors(results, model, chosen)], controls, ahead.needs)


def _model(results: Results, chosen: Chosen) -> View:
    assert results.chosen
    options = [(one.id, one.name) for one in results.ranked]
    help = _("The forecast, the report and predictions all use this model.")
    control = Control(CHOSEN, _("Chosen model"), results.chosen.id, options, help=help)
    how = Text(sentences(*model_sentences(results)), _("How the forecasts are made"))
    why = _(
        "A forecast continues the whole history of a series, so it has no equation of columns and no calculator. To "
        "forecast later periods, add them to the table and run the study again."
    )
    return View([how, Text(why, _("No equation"), actions=[Link(_("Save the forecast…"), SAVE_FORECAST)])], [control])


def _inapplicable(why: str) -> _View:
    onward = N_("See the error by step")
    return lambda results, chosen: View(
        [Text(_(why), _("This does not apply to a forecast"), actions=[Link(_(onward), "predictions")])]
    )


_VIEWS: dict[str, _View] = {
    "summary": _summary,
    "scores": _scores,
    "predictions": _predictions,
    "model": _model,
    "ways_to_split": _inapplicable(N_("Other ways to split treat rows as separate cases, and not as a series.")),
    "learning": _inapplicable(
        N_(
            "A learning curve trains on samples of the rows, which would tear holes in a series. The Scores page "
            "shows each origin, and each has more history than the one before."
        )
    ),
    "bias_variance": _inapplicable(
        N_("Bias and variance come from refitting on rows drawn at random, which would destroy the order of a series.")
    ),
}


def also_for_forecasts(page: Page) -> Page:
    def view(results: Results, chosen: Chosen) -> View:
        is_forecast = results.plan.task.calendar and results.chosen
        return (_VIEWS.get(page.key, page.view) if is_forecast else page.view)(results, chosen)

    return replace(page, view=view)


def section_blocks(key: str, results: Results, chosen: Chosen, home: str = "verdict") -> list[Block] | None:
    """Of a report's section, or None where the usual ones serve. The chart goes in the section `home`."""
    if not (results.plan.task.calendar and (model := results.chosen)):
        return None
    blocks: list[Block] = []
    if key == home:
        done = computed(results, NEXT_PERIODS, model)
        every = [next_grid(results.plan, done.value)] if done and done.value and len(set(done.value.series)) > 1 else []
        blocks = [*_next(results, model, chosen, with_table=True).blocks, *every]
    if key == "verdict":
        return [*unfolded(verdict(results)), *blocks]
    if key == "predictions":
        return [*blocks, *_errors(results, model, chosen)]
    return [] if key in ("model", "learning", "bias_variance") else None
