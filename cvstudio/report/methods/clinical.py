"""The sentences of the methods on competitors, the choice of a model, the final test, calibration and sites."""

from cvstudio.analysis.checks.choice import look_for_another
from cvstudio.analysis.external.sites import leaves_out_sites
from cvstudio.analysis.predictions.net_benefit import has_decisions
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.catalog.models.existing import columns_used, score_column
from cvstudio.i18n import _, column_list
from cvstudio.planning.plan import Plan
from cvstudio.report.methods.references import Citations
from cvstudio.targets.survival import as_follow_up


def own_column_sentences(results: Results) -> list[str]:
    return [sentence for model in results.models if (sentence := _own_columns(results.plan, model))]


def _own_columns(plan: Plan, model: ModelResult) -> str:
    if column := score_column(model.model):
        if model.model.params.get("as_is"):
            return _("The existing score “{column}” was taken as a prediction as it stood.", column=column)
        return _(
            "The existing score “{column}” was turned into predictions by a regression on it alone, without a penalty, "
            "in each split's training rows.",
            column=column,
        )
    used = columns_used(model.model, plan.study.data.features or [])
    names = column_list(used if model.model.columns else model.model.without, 100)
    if model.model.columns:
        return _("{model} had only {columns}.", model=model.name, columns=names)
    return (
        _("{model} had every predictor but {columns}.", model=model.name, columns=names) if model.model.without else ""
    )


def performance_sentences(results: Results, cite: Citations) -> list[str]:
    if not results.ranked:
        return []
    plan, said = results.plan, _calibration(results, cite)
    if leaves_out_sites(plan):
        said.append(
            _(
                "The sites' scores were pooled by random effects {source}, shares as log odds and errors as "
                "logarithms, with Hartung and Knapp's interval and a prediction interval.",
                source=cite("random_effects"),
            )
        )
    return said


def calibration_test_sentences(results: Results) -> list[str]:
    if results.plan.task.target.is_amount or not _has_probabilities(results):
        return []
    text = _(
        "Where a legend says that groups lie further from perfect calibration than chance explains, their binomial "
        "tests, combined by Fisher's method, gave p < 0.05, and some group missed by more than 0.05."
    )
    return [text]


def _has_probabilities(results: Results) -> bool:
    made = (model.predictions[0] for model in results.ranked if not model.is_baseline)
    target = results.plan.task.target
    has_risks = target.is_censored and not as_follow_up(target).has_intervals
    return any(one and (has_risks or one.probabilities is not None) for one in made)


def _calibration(results: Results, cite: Citations) -> list[str]:
    task = results.plan.task
    if task.target.is_amount:
        return [_("The calibration slope and intercept came from least squares, with robust intervals.")]
    if not _has_probabilities(results):
        return []
    said = [
        _(
            "Calibration {source} was described by the ratio of observed to expected events, and by logistic "
            "regression on the predicted log odds: its slope, its intercept with the slope held at 1, and a restricted "
            "cubic spline.",
            source=cite("calibration"),
        )
    ]
    if has_decisions(task.target):
        said.append(_("Decision curves gave the net benefit {source}.", source=cite("net_benefit")))
    if task.target.is_censored:
        said.append(
            _(
                "These were for the event by the horizon, with weights for censoring from the Kaplan-Meier estimate in "
                "the rows assessed, and robust intervals."
            )
        )
    if task.policy != "rows":
        said.append(_("Their intervals treated each group, or stretch of time, as one unit."))
    return said


def choice_sentences(results: Results) -> list[str]:
    best, model = results.best, results.chosen
    if best is None or model is None or sum(not one.is_baseline for one in results.ranked) < 2:
        return []
    if model.id == best.model:
        return [_("The model that ranked first, {model}, was chosen.", model=model.name)]
    return [_("{model} was chosen, with the validation scores known.", model=model.name)]


def final_test_sentences(results: Results, cite: Citations) -> list[str]:
    said, test = [], results.test
    if test:
        said.append(
            _(
                "{model} was then refitted on all development rows and scored on the test set, whose "
                "intervals come from a jackknife of those predictions alone.",
                model=results.name_of(test.model),
            )
        )
        if look := look_for_another(results):
            text = _(
                "It was chosen after the test scores had been seen; until then, the choice was {model}.",
                model=look.label,
            )
            said.append(text)
        elif test.others:
            said.append(_("It was chosen beforehand, and the other models were scored alike in the same look."))
        if test.cohorts and results.plan.task.target.is_censored:
            said.append(_("The weights for censoring come from each test cohort's own follow-up."))
    if looks := len(results.looks):
        said.append(
            _("The test set was looked at once.")
            if looks == 1
            else _("The test set was looked at {looks} times.", looks=looks)
        )
    return said


def comparison_sentences(results: Results, cite: Citations) -> list[str]:
    said = []
    if results.competitors:
        text = _(
            "Existing scores took no part in choosing the best model. Each was compared with every model on the "
            "same splits, with Holm's adjustment over the models."
        )
        said.append(text)
    methods = {pair.method for cohort in (results.test.cohorts if results.test else ()) for pair in cohort.differences}
    if "delong" in methods:
        said.append(_("On the test rows, ROC AUC was compared by DeLong's test {source}.", source=cite("delong")))
    if "jackknife" in methods:
        text = _("Any other difference on the test rows had a paired t test, with the jackknife's standard error.")
        other = _("Differences on the test rows had paired t tests, with the jackknife's standard error.")
        said.append(text if "delong" in methods else other)
    return [*said, _("The p values on the test rows were not adjusted.")] if methods else said
