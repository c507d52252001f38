"""The Model page: the model that predicts new rows, its equation, its columns and the reasons for its predictions."""

from dataclasses import dataclass, replace
from functools import partial

from cvstudio.analysis.analyses import study_requests
from cvstudio.analysis.chosen import ordinary_remedy, plainest_equation
from cvstudio.analysis.diagnosis.axes import training_rows
from cvstudio.analysis.diagnosis.remedies import mend_for
from cvstudio.analysis.model.coefficients import (
    CoefficientsResult,
    kept_coefficients,
    listed_coefficients,
    reference_options,
    with_references,
)
from cvstudio.analysis.model.fits import is_equation, link_of
from cvstudio.analysis.model.needed_columns import counts_to_try, selection_folds
from cvstudio.analysis.model.shapley import ShapleyResult, shapley_seconds, shapley_settings
from cvstudio.analysis.model.slices import sliding_columns
from cvstudio.analysis.model.structure import is_drawable, weighs_members
from cvstudio.analysis.model.surface import predicted_rows
from cvstudio.analysis.model.troubles import coefficient_findings
from cvstudio.analysis.model.univariable import UnivariableResult, candidate_columns
from cvstudio.analysis.results import ModelResult, Request, Results
from cvstudio.i18n import N_, _
from cvstudio.report.blocks.chart import Chart
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.view import CHOSEN, Chosen, Control, View, clinical_flag, pick, pick_column
from cvstudio.report.calculators import why_no_workbook
from cvstudio.report.pages.builder import PageBuilder, Subject, Topic, fit_seconds
from cvstudio.report.pages.model.choosing import choice_blocks, refitting_offer
from cvstudio.report.pages.model.coefficients import coefficient_table, forest_plot, leading_inputs
from cvstudio.report.pages.model.equation import equation_texts, is_writable
from cvstudio.report.pages.model.gaps import complete_case_blocks
from cvstudio.report.pages.model.needed_columns import chosen_blocks, count_blocks, lasso_blocks, smallest_offer
from cvstudio.report.pages.model.nomogram import nomogram
from cvstudio.report.pages.model.phrases import phrase_blocks
from cvstudio.report.pages.model.shapes import shape_blocks
from cvstudio.report.pages.model.shapley import Explained, dependence_chart, effect_chart, summary_chart, waterfall
from cvstudio.report.pages.model.spectra import spectrum_blocks
from cvstudio.report.pages.model.structure import member_blocks, tree_blocks
from cvstudio.report.pages.model.surface import surface_blocks
from cvstudio.report.pages.model.univariable import univariable_table

NOMOGRAM = "nomogram"  # the key of its part, and of the tick that puts it in a report
_PREDICTING = 0.15  # a row, as a share of the time that learning it takes
_REFERENCE = "reference:"  # followed by a column, it is a control's key
_MOST_REFERENCES = 30
_COLUMNS_IN_DETAIL = 3
_MOST_COLUMNS_ALONE = 60  # for the univariable table, unasked


@dataclass(frozen=True)
class ModelView(View):
    model: ModelResult | None = None  # the one that is shown
    fits_workbook: bool = False
    other_equation: ModelResult | None = None  # the simplest equation model, if the one shown is none


def model_view(results: Results, chosen: Chosen) -> View:
    if all(model.is_baseline for model in results.ranked):
        return View([Text(_("No model that uses the columns has a score yet."))])
    page = _page(results, chosen)
    view, model = page.view(), page.subject.model
    other = None if is_equation(results, model) else simplest_equation(results)
    found = kept_coefficients(results, model)
    fits = is_equation(results, model) and not (found and why_no_workbook(results, model, found.equation))
    return ModelView(view.blocks, view.controls, view.needs, view.offers, model, fits, other, parts=view.parts)


def model_blocks(results: Results, chosen: Chosen) -> list[Block]:
    """For a report. Of the other equations that a project keeps, it shows the simplest and those asked for."""
    view = model_view(results, chosen)
    if not isinstance(view, ModelView):
        return []
    wanted = {request.model for request in study_requests(results) if request.analysis == "coefficients"}
    wanted |= {model.id for model in (view.model, view.other_equation) if model}
    paths = [done.request.model for done in results.analyses if done.request.analysis == "lasso_path"]
    # The lasso path is the same whichever model it was asked for.
    kept = {
        "coefficients": wanted,
        "lasso_path": {view.model.id} if view.model and view.model.id in paths else paths[:1],
    }
    shown = [
        done
        for done in results.analyses
        if done.request.analysis not in kept or done.request.model in kept[done.request.analysis]
    ]
    return _page(replace(results, analyses=tuple(shown)), chosen).with_the_rest()


def report_requests(results: Results, chosen: Chosen) -> list[Request]:
    view = model_view(results, chosen)
    other = view.other_equation if isinstance(view, ModelView) else None
    return [
        *view.needs,
        *([Request("coefficients", other.id)] if other and not kept_coefficients(results, other) else []),
    ]


def equation_for(results: Results, model: ModelResult) -> ModelResult | None:
    return model if is_equation(results, model) else simplest_equation(results)


def simplest_equation(results: Results) -> ModelResult | None:
    return plainest_equation(results, results.ranked)


def _page(results: Results, chosen: Chosen) -> PageBuilder:
    plan, candidates = results.plan, [model for model in results.ranked if not model.is_baseline]
    model = next((one for one in candidates if one is results.chosen), candidates[0])
    help = _("The final test, the manuscript, calculators and predictions all use this model.")
    which_model = Control(CHOSEN, _("Chosen model"), model.id, [(one.id, one.name) for one in candidates], help=help)
    page = PageBuilder(Subject(results, model, plan.metric), _topics(chosen))
    page.controls.append(which_model)
    if plan.task.target.class_count > 2 and link_of(results, model) != "cumulative_logit":
        page.controls.append(pick("class", _("Class"), [(name, name) for name in plan.task.classes], chosen))
    one_fit = fit_seconds(results, model)
    if is_equation(results, model):
        _add_equation(page, one_fit, chosen)
    page.start_part("effects", _("What each column does"))
    if not simplest_equation(results):
        _offer_ordinary(page)
    _add_effects(page, one_fit, chosen)
    page.start_part("structure", _("Inside the model"))
    if is_drawable(results, model):
        page.show("decision_tree", one_fit)
    if weighs_members(results, model):
        page.show("member_weights", one_fit)
    page.start_part("columns", _("Which columns are needed"))
    _add_needed_columns(page, one_fit)
    return page


def _add_equation(page: PageBuilder, one_fit: float, chosen: Chosen) -> None:
    results, model, _metric = page.subject
    plan, found = results.plan, kept_coefficients(results, model)
    page.start_part("equation", _("The equation"))
    _offer_ordinary(page)
    page.show("coefficients", one_fit, *(_reference_controls(page.subject, found, chosen) if found else ()))
    if (
        1 < (count := len(candidate_columns(results, model))) <= _MOST_COLUMNS_ALONE
        and not plan.study.prepare.wavelengths
    ):
        page.show("univariable", count * min(one_fit, 0.01 + len(plan.development) * 5e-6))
    if found is None or found.equation.link == "score" or found.equation.spectrum or plan.study.prepare.texts:
        return
    found = with_references(plan, found, _references(chosen))
    listed = listed_coefficients(found)
    drawn = nomogram(page.subject, found, listed) if listed[0].outcome is None and is_writable(listed) else []
    asked = {NOMOGRAM: True} if plan.written.analyses and plan.written.analyses.coefficients else {}
    flag = clinical_flag(NOMOGRAM, _("Put it in the report"), results, {**asked, **chosen}, len(page.blocks))
    # Why there is none is of interest only to those who want one.
    if any(isinstance(block, Chart) for block in drawn) or (drawn and flag.value):
        page.start_part(NOMOGRAM, _("Nomogram"))
        page.controls.append(flag)
        for block in drawn:
            page.blocks.append(block) if flag.value else page.add_for_window(block)


def _add_effects(page: PageBuilder, one_fit: float, chosen: Chosen) -> None:
    results, model, _metric = page.subject
    plan = results.plan
    page.blocks += phrase_blocks(plan)
    if plan.study.prepare.wavelengths:
        text = _(
            "Neighbouring wavelengths move together, so changing one alone would describe no real sample. Read the "
            "coefficients of PLS or ridge along the spectrum instead."
        )
        page.add_for_window(Text(text))
        return
    _add_shapley(page, one_fit, chosen)
    other = None if is_equation(results, model) else simplest_equation(results)
    kept = other and kept_coefficients(results, other)
    if other and kept and any(request.analysis == "shapley" for request in page.needs):
        # It is there at once, while the rest is worked out.
        for block in _equation_blocks(chosen, page.subject._replace(model=other), kept, only_forest=True):
            page.add_for_window(block)
    used = candidate_columns(results, model)
    if len(columns := [name for name in sliding_columns(plan) if name in used]) > 1:
        across = pick_column("across", _("Surface across"), columns, chosen)
        up = pick_column("up", _("Surface up"), [name for name in columns if name != across.value], chosen)
        seconds = one_fit * (1 + predicted_rows(len(plan.task.inputs)) / max(1000, len(plan.development)) * _PREDICTING)
        page.show("effect_surface", seconds, across, up, columns=[across.value, up.value])


def _add_needed_columns(page: PageBuilder, one_fit: float) -> None:
    results, model, _metric = page.subject
    plan, found = results.plan, kept_coefficients(results, model)
    splits, learner = len(selection_folds(plan).splits), results.learner(model)
    for block in refitting_offer(page.subject):
        page.add_for_window(block)
    page.blocks += choice_blocks(page.subject, found) if found else []
    chooses = learner.prepare.select or learner.terms.choose
    if chooses or (found and not found.is_ordinary and not found.equation.used.all()):
        page.show("chosen_columns", (splits + 1) * one_fit)
    if counts := counts_to_try(results, model):
        page.show("column_counts", 2 * splits * fit_seconds(results, model, "prepare.select", counts))
        for block in smallest_offer(page.subject):
            page.add_for_window(block)
        cells = training_rows(plan) * plan.task.prepared_width(plan.study.prepare)
        page.show("lasso_path", (splits + 1) * (0.05 + cells * 1e-6 * max(1, plan.task.target.class_count)))


def _topics(chosen: Chosen) -> dict[str, Topic]:
    return {
        "coefficients": Topic(
            N_("Coefficients"), N_("Writes out the model's equation."), partial(_equation_blocks, chosen)
        ),
        "univariable": Topic(
            N_("Univariable associations"),
            N_("Fits an ordinary regression on each column alone, to set beside the model's equation."),
            partial(_univariable_blocks, chosen),
        ),
        "decision_tree": Topic(N_("The decision tree"), N_("Draws the tree's first three levels."), tree_blocks),
        "member_weights": Topic(N_("Members"), N_("Shows how much weight each member has."), member_blocks),
        "shapley": Topic(
            N_("Shapley values and effect curves"),
            N_("Shows how far, and which way, each column moves the predictions."),
            partial(_shapley_blocks, chosen),
        ),
        "effect_surface": Topic(
            N_("Two columns together"),
            N_("Draws the mean prediction over two columns at once."),
            partial(surface_blocks, chosen),
        ),
        "chosen_columns": Topic(
            N_("The chosen columns"), N_("Names the columns that are kept, and how often each is."), chosen_blocks
        ),
        "column_counts": Topic(
            N_("How many columns are needed"), N_("Scores the model with fewer and fewer columns."), count_blocks
        ),
        "lasso_path": Topic(
            N_("The lasso path"), N_("Shows which columns the lasso keeps as its penalty grows."), lasso_blocks
        ),
    }


def _offer_ordinary(page: PageBuilder) -> None:
    plan = page.subject.results.plan
    if remedy := ordinary_remedy(page.subject.results):
        text = _(
            "Ordinary regression, with no penalty, gives coefficients with intervals and p values, as in SPSS or R."
        )
        page.add_for_window(Text(text, actions=[mend_for(plan, remedy)]))


def _references(chosen: Chosen) -> dict[str, str]:
    return {key.removeprefix(_REFERENCE): str(value) for key, value in chosen.items() if key.startswith(_REFERENCE)}


def _reference_controls(subject: Subject, found: CoefficientsResult, chosen: Chosen) -> list[Control]:
    plan = subject.results.plan
    task, target, found = plan.task, plan.study.data.target, with_references(plan, found, _references(chosen))
    options = reference_options(task, target, found.equation, found.level_rows)
    categories = [place for place in leading_inputs(found) if place >= task.numeric_inputs][:_MOST_REFERENCES]
    present = {target: found.reference_class} if target in options else {}
    present |= {
        task.inputs[place].column: found.references[place - task.numeric_inputs] for place in sorted(categories)
    }
    controls = []
    for column, reference in present.items():
        levels = [(name, name) for name in options[column]]
        if (own := next((name for name, level in options[column].items() if level == reference), "")) == "":
            levels.insert(0, ("", _("(missing)")))
        controls.append(Control(_REFERENCE + column, _("Reference for “{column}”", column=column), own, levels))
    return controls


def _equation_blocks(
    chosen: Chosen, subject: Subject, found: CoefficientsResult, only_forest: bool = False
) -> list[Block]:
    plan = subject.results.plan
    found = with_references(plan, found, _references(chosen))
    listed = listed_coefficients(found)
    outcomes = list(dict.fromkeys(one.outcome for one in listed))
    outcome = next(
        (one for one in outcomes if one is not None and plan.task.classes[one] == chosen.get("class")), outcomes[0]
    )
    if along := spectrum_blocks(subject, found, [one for one in listed if one.outcome == outcome]):
        return along
    forest = forest_plot(subject, found, [one for one in listed if one.outcome == outcome])
    if only_forest:
        return [*forest]
    return [
        *coefficient_findings(plan, found, listed),
        coefficient_table(subject, found, listed),
        *complete_case_blocks(subject, found, listed),
        *forest,
        *shape_blocks(subject, found, outcome),
        *equation_texts(subject, found, listed),
    ]


def _univariable_blocks(chosen: Chosen, subject: Subject, alone: UnivariableResult) -> list[Block]:
    found = kept_coefficients(subject.results, subject.model)
    whole = found and with_references(subject.results.plan, found, _references(chosen))
    # An equation that gives only a score is on another scale.
    is_alike = whole and whole.equation.link == alone.equations[0].equation.link
    return [univariable_table(subject, alone, whole if is_alike else None)]


def _explained(chosen: Chosen, subject: Subject, result: ShapleyResult) -> Explained:
    task, classes = subject.results.plan.task, result.explanation.classes
    names = [task.classes[label] for label in classes] if len(classes) > 2 else []
    return Explained(subject, result.explanation, names.index(name) if (name := chosen.get("class")) in names else 0)


def _shapley_controls(chosen: Chosen, explained: Explained, result: ShapleyResult) -> tuple[Control, Control]:
    names, plan = explained.columns, explained.subject.results.plan
    rows = plan.unedited_rows[plan.task.table_rows[result.explained]] + 1
    columns = [name for place in explained.plain or explained.order if (name := names[place]) is not None]
    return (
        pick_column("column", _("Column in detail"), columns, chosen),
        pick("row", _("Row to explain"), [(row, f"{row:,}") for row in rows[:1000].tolist()], chosen),
    )


def _add_shapley(page: PageBuilder, one_fit: float, chosen: Chosen) -> None:
    results, model, _metric = page.subject
    done = [one for one in results.analyses if (one.request.analysis, one.request.model) == ("shapley", model.id)]
    settings, controls = shapley_settings(results, model, one_fit), list[Control]()
    if done and (result := done[-1].value) and len(result.explanation.columns):
        controls += _shapley_controls(chosen, _explained(chosen, page.subject, result), result)
    page.show(
        "shapley", shapley_seconds(results, model, settings, one_fit), *controls, **({} if done else settings.written())
    )


def _shapley_blocks(chosen: Chosen, subject: Subject, result: ShapleyResult) -> list[Block]:
    if not len(result.explanation.columns):
        return [Text(_("{model} gives every row the same prediction.", model=subject.model.name))]
    explained, task = _explained(chosen, subject, result), subject.results.plan.task
    column, row = _shapley_controls(chosen, explained, result)
    curves, columns = {curve.column: curve for curve in explained.found.curves}, explained.found.columns
    blocks: list[Block] = [summary_chart(explained, result)]
    first = explained.columns.index(str(column.value))
    for place in sorted(explained.plain, key=lambda place: place != first)[:_COLUMNS_IN_DETAIL]:
        blocks += [effect_chart(explained, place, curves[columns[place]])] if columns[place] in curves else []
        blocks.append(dependence_chart(explained, place, result))
    line = [value for value, _label in row.options].index(row.value)
    title = _("Why row {row:,} gets its prediction", row=row.value)
    return [*blocks, waterfall(explained, line, task.X[result.explained[line]], title)]
