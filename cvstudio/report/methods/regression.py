"""The sentences of the methods on how gaps were filled, and on a regression's choice of columns and further terms."""

import numpy as np

from cvstudio.analysis.model.coefficients import kept_coefficients
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.catalog.own_columns import uses
from cvstudio.catalog.preparation import PREPARATION, single_fill
from cvstudio.data.task import Indices
from cvstudio.estimators.imputation import DONORS, MOST_PREDICTORS, ROUNDS, most_predictors
from cvstudio.i18n import _, listing, quoted
from cvstudio.planning.columns.hand_picked import dropped_by_hand
from cvstudio.report.methods.references import Citations


def _names(models: list[ModelResult]) -> str:
    return listing([model.name for model in models], most=100)


def _gaps_of(results: Results, model: ModelResult, rows: Indices | slice = slice(None)) -> np.ndarray:
    """For each input, whether the model was given it with gaps in these rows."""
    task = results.plan.task
    own = uses(results.learner(model).prepare, [source.column for source in task.inputs])
    return np.asarray(np.isnan(task.X[rows]).any(axis=0)) & np.array(own)


def _is_imputed(results: Results, model: ModelResult) -> bool:
    return results.learner(model).is_pooled and bool(_gaps_of(results, model, results.plan.development).any())


def gap_paragraphs(results: Results, cite: Citations) -> list[list[str]]:
    models = [model for model in results.models if not model.is_baseline and _gaps_of(results, model).any()]
    pooled = [model for model in models if results.learner(model).is_pooled]
    raw = [model for model in models if results.learner(model).column_form == "raw" and model not in pooled]
    plain = [model for model in models if model not in (*pooled, *raw)]
    imputed = [model for model in pooled if _is_imputed(results, model)]
    tables = [one.value for one in results.analyses if one.request.analysis == "univariable" and one.value]
    pools_singly = any(one.equation.imputations > 1 for table in tables for one in table.equations)
    who = [*(model.name for model in imputed), *[_("the univariable regressions")] * pools_singly]
    if len(who) > 1 and not any(results.learner(one).entry.equation(one.model.params) == "ordinary" for one in plain):
        who = [_("the unpenalised regressions")]
    return [
        _imputation(results, cite, listing(who, most=100)) if who else [],
        _new_rows(results, pooled, imputed) if pooled else [],
        [
            *_single_fill(results, plain, is_named=bool(who or pooled or raw)),
            _("{models} took missing values as they were.", models=_names(raw)) if raw else "",
        ],
    ]


def _single_fill(results: Results, models: list[ModelResult], is_named: bool) -> list[str]:
    prepare, count = results.plan.study.prepare, results.plan.task.numeric_inputs
    gaps = [_gaps_of(results, model) for model in models]
    numbers, categories = any(one[:count].any() for one in gaps), any(one[count:].any() for one in gaps)
    value = _(PREPARATION["impute"].choices[single_fill(prepare)])
    return [
        _("For {models}, a simpler rule was used.", models=_names(models)) if models and is_named else "",
        _("Missing numbers were replaced by {value}.", value=value) * numbers,
        _("Indicators of missingness were added.") * (numbers and prepare.mark_missing),
        _("In a category, a missing value was a level of its own.") * categories,
    ]


def _imputation(results: Results, cite: Citations, who: str) -> list[str]:
    plan = results.plan
    task, prepare, fewest = (
        plan.task,
        plan.study.prepare,
        int((~np.isnan(plan.task.X[plan.development])).sum(axis=0).min()),
    )
    return [
        _(
            "For {models}, missing values were assumed to be missing at random, and were imputed {count} times by "
            "chained equations {source}.",
            models=who,
            count=prepare.imputations,
            source=cite("mice"),
        ),
        _(
            "Each predictor was imputed from the others, from the indicator and cumulative hazard of each kind of "
            "event {source}, and from the cumulative hazard that the others predict.",
            source=cite("imputing_follow_up"),
        )
        if task.target.is_censored
        else _("Each predictor was imputed from the others and from the outcome."),
        _("The sampling weight was among the predictors.") * (task.weights is not None),
        _("Of many predictors, up to {most} of the most correlated were used.", most=MOST_PREDICTORS)
        * (task.prepared_width(prepare) > most_predictors(fewest)),
        _(
            "The method was predictive mean matching in bootstrap samples, with {donors} donors and up to {rounds} "
            "iterations.",
            donors=DONORS,
            rounds=ROUNDS,
        ),
        _("The imputation took no account of the groups.") * bool(plan.study.data.group),
        _("Estimates were pooled by Rubin's rules {source}.", source=cite("rubin")),
    ]


def _new_rows(results: Results, pooled: list[ModelResult], imputed: list[ModelResult]) -> list[str]:
    if not imputed:
        text = _(
            "For {models}, a missing number in a new row was the mean, and a missing category had the mean effect of "
            "its levels.",
            models=_names(pooled),
        )
        return [text]
    found = [kept_coefficients(results, model) for model in imputed]
    return [
        _(
            "In validation, the imputation was repeated within each training set. The pooled equation predicted, and "
            "a row's own outcome played no part in that. A missing number was then estimated by a linear regression "
            "on up to three other numbers, or else was the mean. A missing category had the mean effect of its levels."
        ),
        _("An analysis of the complete cases was made for comparison.")
        * any(one and one.on_complete_rows and one.on_complete_rows.inference for one in found),
    ]


def term_paragraphs(results: Results, cite: Citations) -> list[list[str]]:
    special = [model for model in results.models if model.model.are_special]
    terms = [describe(results, model, cite) for model in special for describe in (_choice, _shapes)]
    return [*terms, _level_scaling(results), _hand_picking(results)]


def _hand_picking(results: Results) -> list[str]:
    models: dict[tuple[str, ...], list[ModelResult]] = {}
    for model in results.models:
        if dropped := dropped_by_hand(results.plan, model.model):
            models.setdefault(dropped, []).append(model)
    said = [
        _(
            "After earlier results had been seen, {columns} had been left out of {models} by hand.",
            columns=listing(quoted(dropped), most=100),
            models=_names(own),
        )
        for dropped, own in models.items()
    ]
    unallowed = _("The validation does not allow for that choice, so those scores and p values may be too hopeful.")
    return [*said, unallowed] if said else []


def _choice(results: Results, model: ModelResult, cite: Citations) -> list[str]:
    terms, has_gaps = model.model, _is_imputed(results, model)
    if not terms.choose:
        return []
    if terms.uses_lasso:
        said = [
            _(
                "For {model}, predictors were chosen by the lasso, with numbers and the indicators of levels "
                "standardised, as in glmnet. A category was kept whole if any of its levels was.",
                model=model.name,
            ),
            _("The penalty was the strongest within one standard error of the least deviance on inner splits.")
            if terms.choose == "lasso_1se"
            else _("The penalty was the one with the least deviance on inner splits."),
        ]
        if has_gaps:
            said.append(_("The choice was made once, on the stacked imputations {source}.", source=cite("stacking")))
    else:
        said = [
            _(
                "For {model}, a predictor was kept if a regression on it alone gave p below {limit:g} by Wald's test, "
                "or by the score test where it separated the outcomes.",
                model=model.name,
                limit=terms.screen_p,
            ),
            _("The choice was made once, on p values pooled over the imputations.") * has_gaps,
            _("These tests took the rows to be independent.") * bool(results.plan.study.data.group),
        ]
    return [
        *said,
        _("Predictors with a spline or an interaction were always kept.") * bool(terms.shaped_columns),
        _(
            "An unpenalised regression was then fitted on those kept. The whole choice was repeated within each "
            "training set, so the validation allows for it, but the coefficients' intervals and p values do not."
        ),
    ]


def _shapes(results: Results, model: ModelResult, cite: Citations) -> list[str]:
    terms, parts = model.model, []
    if terms.splines:
        text = _(
            "a restricted cubic spline of {columns}, with up to {knots} knots at the usual quantiles {source}",
            columns=quoted(terms.splines),
            knots=terms.knots,
            source=cite("splines"),
        )
        parts.append(text)
    parts += [
        _("the product of “{column}” and “{other_column}”", column=a, other_column=b) for a, b in terms.interactions
    ]
    if not parts:
        return []
    return [
        _("{model} also had these terms: {terms}.", model=model.name, terms="; ".join(parts)),
        _("Nonlinearity was judged by Wald's test of the spline's nonlinear terms.") * bool(terms.splines),
        _("An interaction was judged by Wald's test of its products.") * bool(terms.interactions),
        _("These terms were among the predictors in the imputation, and their tests were pooled over it.")
        * _is_imputed(results, model),
    ]


def _level_scaling(results: Results) -> list[str]:
    task = results.plan.task
    lassos = [model for model in results.models if results.learner(model).has_l1_penalty]
    if not lassos or len(task.inputs) == task.numeric_inputs or results.plan.study.prepare.encode != "one_hot":
        return []
    return [
        _(
            "In {models}, the indicators of levels were left as 0 and 1, and not standardised as glmnet would, since "
            "that would penalise a level less the rarer it is.",
            models=_names(lassos),
        )
    ]
