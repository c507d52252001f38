"""The Predictions page: where a model is right and wrong, always on rows that it did not learn from."""

from cvstudio.analysis.diagnosis.axes import training_rows
from cvstudio.analysis.everyday_figures import hardest_class
from cvstudio.analysis.model.importance import MOST_SHUFFLED, column_places, importance_folds, rows_judged
from cvstudio.analysis.model.slices import sliding_columns
from cvstudio.analysis.predictions.horizons import validated_horizons
from cvstudio.analysis.predictions.out_of_fold import OutOfFold, out_of_fold
from cvstudio.analysis.predictions.subgroups import subgroup_columns
from cvstudio.analysis.predictions.threshold import cut_off_scores
from cvstudio.analysis.results import Results
from cvstudio.i18n import N_, _
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.view import Chosen, Control, View, pick, pick_column, pick_metric, pick_model
from cvstudio.report.pages.builder import PageBuilder, Subject, Topic, fit_seconds
from cvstudio.report.pages.predictions.by_column import importance_blocks, subgroup_blocks
from cvstudio.report.pages.predictions.calibration import calibration_grid
from cvstudio.report.pages.predictions.follow_up import follow_up_blocks, proportionality_grid
from cvstudio.report.pages.predictions.horizons import horizon_blocks
from cvstudio.report.pages.predictions.mistakes import class_grid, confusion_chart, worst_rows
from cvstudio.report.pages.predictions.ordered import calibration_by_class
from cvstudio.report.pages.predictions.probabilities import curve_charts, no_probabilities
from cvstudio.report.pages.predictions.regions import region_blocks
from cvstudio.report.pages.predictions.residuals import residual_charts
from cvstudio.report.pages.predictions.series import Scene, models_to_draw, validation_series
from cvstudio.report.pages.predictions.thresholds import cut_off_blocks, cut_off_grid, tuned_blocks
from cvstudio.study import Importance

_TOPICS = {
    "tuned_threshold": Topic(
        N_("Tuned threshold"),
        N_("Chooses a threshold within each split's training rows, and judges it on the validation rows."),
        tuned_blocks,
    ),
    "importance": Topic(
        N_("Which columns matter"),
        N_("Shuffles each column in turn, to show how much the model relies on it."),
        importance_blocks,
    ),
    "subgroups": Topic(N_("Scores by subgroup"), N_("Scores the model within each subgroup."), subgroup_blocks),
    "decision_regions": Topic(
        N_("Decision regions"), N_("Draws the class that the model predicts over two columns."), region_blocks
    ),
}
_QUERY_SECONDS = 0.003  # to prepare and score one shuffled column


def predictions_view(results: Results, chosen: Chosen) -> View:
    return _page(results, chosen).view()


def computed_blocks(results: Results, chosen: Chosen) -> list[Block]:
    return _page(results, chosen).with_the_rest()


def _page(results: Results, chosen: Chosen) -> PageBuilder:
    models = sorted([*results.ranked, *results.competitors], key=lambda one: one.is_baseline)
    (which_model, model), (which_metric, metric) = pick_model(results, chosen, models), pick_metric(results, chosen)
    plan, page = results.plan, PageBuilder(Subject(results, model, metric), _TOPICS)
    page.controls += [which_model, which_metric]
    predictions = out_of_fold(plan, model)
    title, add_first = _FIRST_PARTS[plan.task.target.answer]
    page.start_part("first", _(title))
    add_first(page, predictions, chosen)
    page.start_part("columns", _("Columns and subgroups"))
    if not plan.study.prepare.wavelengths:  # with one wavelength shuffled, a row is no real spectrum
        page.show("importance", _importance_seconds(page.subject))
    if columns := subgroup_columns(plan):
        control = pick_column("subgroup", _("Subgroups by"), columns, chosen)
        page.show("subgroups", 0, control, column=control.value)
    elif not plan.study.prepare.wavelengths:
        page.show("subgroups", 0)
    page.start_part("rows", _("Row by row"))
    if plan.task.target.has_classes:
        _add_regions(page, chosen)
    if not plan.task.target.is_censored:
        page.blocks.append(worst_rows(page.subject, predictions))
    return page


def pick_class(results: Results, chosen: Chosen) -> tuple[list[Control], int]:
    """The class that curves set against the rest. Among more than two, it is at first the one hardest to tell."""
    task = results.plan.task
    if task.target.class_count <= 2:
        return [], 1 if task.positive is None else task.positive
    options = [(task.classes[label], str(task.target.contrast_name(label))) for label in task.target.contrasts]
    if "class" not in chosen and results.chosen and not task.target.is_ordered:
        hardest = hardest_class(out_of_fold(results.plan, results.chosen).scored.pooled)
        chosen = {"class": task.classes[hardest]}
    control = pick("class", _("Class"), options, chosen, _("The class that is set against the rest."))
    return [control], task.classes.index(str(control.value))


def _own_scene(subject: Subject, label: int = 1) -> Scene:
    plan, about = subject.results.plan, _("{model} on validation rows.", model=subject.model.name)
    return Scene(plan, [validation_series(plan, subject.model)], about, subject.key("{}"), label)


def _add_curves(page: PageBuilder, label: int = 1) -> None:
    """The chosen model's, and then all the models' together."""
    (results, model, _metric), own = page.subject, _own_scene(page.subject, label)
    if model.is_baseline:
        return
    series = [own.series[0] if one is model else validation_series(own.plan, one) for one in models_to_draw(results)]
    every = Scene(own.plan, series, _("The models on validation rows."), "{}", label)
    if charts := curve_charts(own):
        page.start_part("curves", _("Curves"))
        page.blocks += charts
    if len(series) > 1:
        page.start_part("together", _("All the models"))
        page.blocks += curve_charts(every)
    page.blocks += calibration_grid(every, _("Model"))


def _add_residuals(page: PageBuilder, predictions: OutOfFold, chosen: Chosen) -> None:
    page.blocks += residual_charts(_own_scene(page.subject))
    _add_curves(page)


def _add_follow_up(page: PageBuilder, predictions: OutOfFold, chosen: Chosen) -> None:
    subject, plan = page.subject, page.subject.results.plan
    page.blocks += follow_up_blocks(subject, predictions)
    if not subject.model.is_baseline:
        horizons = validated_horizons(plan, subject.model)
        page.blocks += horizon_blocks(_own_scene(subject), horizons, subject.key("horizons_{}"))
    page.blocks += proportionality_grid(plan)
    _add_curves(page)


def _add_classes(page: PageBuilder, predictions: OutOfFold, chosen: Chosen) -> None:
    subject, once, (results, model, _metric) = page.subject, predictions.once, page.subject
    task, has_probabilities = results.plan.task, once.probabilities is not None
    which_class, label = pick_class(results, chosen)
    page.controls += which_class
    if which_class:
        page.blocks += [confusion_chart(subject, predictions), class_grid(subject, predictions)]
        if task.target.is_ordered and has_probabilities and not model.is_baseline:
            page.blocks += calibration_by_class(_own_scene(subject))
    else:
        scores = cut_off_scores(task, predictions.scored, results.plan.splits, model.scores)
        page.blocks += [cut_off_grid(subject, scores), confusion_chart(subject, predictions)]
        if has_probabilities and once.counts.all():
            cut_off_blocks(page, predictions, chosen)
    if not has_probabilities:
        page.blocks.append(no_probabilities(subject))
    if not once.against_rest(label).counts.all():
        text = _(
            "These curves need validation rows both of “{label}” and of other classes. Use stratified splits, or add "
            "rows of the rarer class.",
            label=task.classes[label],
        )
        page.blocks.append(Text(text, _("No ROC, calibration or decision curve")))
    elif model.is_baseline:
        page.blocks.append(Text(_("The baseline treats all rows alike, so it cannot rank them."), _("No ROC curve")))
    else:
        _add_curves(page, label)


def _add_regions(page: PageBuilder, chosen: Chosen) -> None:
    results, model, _metric = page.subject
    columns = sliding_columns(results.plan)
    if len(columns) < 2:
        page.show("decision_regions", 0)
        return
    across = pick_column("across", _("Regions across"), columns, chosen)
    up = pick_column("up", _("Regions up"), [name for name in columns if name != across.value], chosen)
    page.show("decision_regions", 2 * fit_seconds(results, model), across, up, columns=[across.value, up.value])


def _importance_seconds(subject: Subject) -> float:
    results, model, _metric = subject
    task, splits, repeats = results.plan.task, importance_folds(results.plan).splits, Importance().n_repeats
    rows = repeats * min(rows_judged(task, repeats), max(len(split.validation) for split in splits))
    one_fit = fit_seconds(results, model)
    effort = 1 if results.learner(model).entry.slow_to_predict else 0.05
    one_query = _QUERY_SECONDS + rows * len(task.inputs) * 3e-8 + one_fit * effort * rows / training_rows(results.plan)
    return float(len(splits) * (one_fit + min(len(column_places(task)), MOST_SHUFFLED) * one_query))


_FIRST_PARTS = {
    "risk": (N_("Risks"), _add_follow_up),
    "class": (N_("Right and wrong"), _add_classes),
    "amount": (N_("Errors"), _add_residuals),
}
