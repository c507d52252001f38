"""The Learning page: scores against the number of rows, against complexity and against training time."""

from cvstudio.analysis.diagnosis.axes import axis_values
from cvstudio.analysis.diagnosis.curves import computed
from cvstudio.analysis.diagnosis.folds import thinned_folds
from cvstudio.analysis.diagnosis.learning_curve import SIZES
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.i18n import N_
from cvstudio.report.blocks.chart import Chart
from cvstudio.report.blocks.document import Block
from cvstudio.report.blocks.view import Chosen, View, pick_metric, pick_model
from cvstudio.report.pages.builder import PageBuilder, Subject, Topic, fit_seconds
from cvstudio.report.pages.learning.rows import rows_blocks, rows_chart
from cvstudio.report.pages.learning.settings import complexity_blocks, iteration_blocks, pick_setting, typed_points
from cvstudio.report.sections.sample_size import sample_size_flag, sample_size_grid

_TOPICS = {
    "learning_curve": Topic(
        N_("Learning curve"), N_("Refits the model on fewer rows, to show whether more would help."), rows_blocks
    ),
    "complexity_curve": Topic(
        N_("Complexity curve"),
        N_("Refits the model at several values of this setting, to show where it underfits and overfits."),
        complexity_blocks,
    ),
    "iteration_curve": Topic(
        N_("When to stop training"),
        N_("Scores the model after more and more rounds, to show the best place to stop."),
        iteration_blocks,
    ),
}


def learning_view(results: Results, chosen: Chosen) -> View:
    return _page(results, chosen).view()


def computed_blocks(results: Results, chosen: Chosen) -> list[Block]:
    return _page(results, chosen).with_the_rest()


def learning_chart(results: Results, model: ModelResult) -> Chart | None:
    done = computed(results, "learning_curve", model)
    return rows_chart(Subject(results, model, results.plan.metric), done.value) if done and not done.error else None


def _page(results: Results, chosen: Chosen) -> PageBuilder:
    (which_model, model), (which_metric, metric) = pick_model(results, chosen), pick_metric(results, chosen)
    plan, learner = results.plan, results.learner(model)
    page = PageBuilder(Subject(results, model, metric), _TOPICS)
    page.controls += [which_model, which_metric]
    splits, one_fit = len(thinned_folds(plan).splits), fit_seconds(results, model)
    page.show("learning_curve", splits * one_fit * sum(SIZES[:-1]))
    if which_setting := pick_setting(page.subject, chosen):
        name = str(which_setting.value)
        field, points = typed_points(page.subject, name, chosen) or (None, [])
        seconds = splits * fit_seconds(results, model, name, points or axis_values(plan, learner, name))
        own = {"values": points} if points else {}
        page.show("complexity_curve", seconds, which_setting, *filter(None, [field]), parameter=name, **own)
    if learner.entry.rounds:
        # The longest fit has twice the model's own rounds, and the shorter ones share its work.
        page.show("iteration_curve", splits * one_fit * 3)
    if computed(results, "learning_curve", model):
        page.controls.append(flag := sample_size_flag(results, chosen, len(page.blocks)))
        page.blocks += [sample_size_grid(results)] if flag.value else []
    return page
