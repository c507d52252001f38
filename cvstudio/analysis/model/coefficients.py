"""An equation model's coefficients in the user's units, with intervals where they mean what they seem to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from cvstudio.analysis.diagnosis.curves import computed
from cvstudio.analysis.model.cumulative_logit import parallel_lines_p
from cvstudio.analysis.model.fits import final_extras, is_equation
from cvstudio.analysis.model.inference import Fitting, Inference, Sample, Wald, infer, outcomes_for, wald
from cvstudio.analysis.model.terms import Term, contrasts_of, count_levels, design_matrix, terms_of, weight_of
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.catalog.metrics.formulas import Floats
from cvstudio.data.task import Indices, Task
from cvstudio.engine.explaining.equation import GAP, Equation
from cvstudio.engine.extras import ColumnChoice, Imputed, Pooled, Wanted
from cvstudio.engine.steps import Steps
from cvstudio.errors import InputError
from cvstudio.i18n import Message, message
from cvstudio.planning.plan import Plan
from cvstudio.study import Coefficients

_MOST_WEIGHTS = 1000
MOST_TERMS_TO_CHECK = 100
_MOST_CELLS_TO_REFIT = 100_000
_FEWEST_CLUSTERS = 5
_FEWEST_REFERENCE_ROWS = 5
_COPIES_THAT_COUNT = 0.05  # as a share of the rows
_MOST_IMPUTED_IN_GROUPS = 0.05  # likewise
_SERIAL_CORRELATION = 0.2
_FARTHEST_FROM_OPTIMUM = 0.1  # standard errors
_HUGE = 100  # times the spread of the whole sum, for one term's


class CoefficientsResult(Struct, frozen=True):
    equation: Equation
    level_rows: list[np.ndarray]  # for each category, in the order of its effects
    references: list[int]  # for each category, its reference level
    reference_class: int  # among the equation's classes
    spreads: np.ndarray  # of each number
    sum_spread: float
    inference: Inference | None = None
    why_no_inference: Message | None = None
    is_ordinary: bool = False  # no penalty holds it back
    parallel_lines: list[tuple[int, float]] = []  # with ordered classes: inputs, and p values for proportional odds
    on_complete_rows: "CoefficientsResult | None" = None
    choice: ColumnChoice | None = None
    rows: int = 0  # that it was fitted on


class Coefficient(NamedTuple):
    term: Term | None  # None for the intercept
    outcome: int | None  # with three or more classes, the one that is set against the reference class
    weight: float  # in the equation that predicts
    wald: Wald = Wald()
    is_reference: bool = False
    is_wild: bool = False  # an accident of where the fitting stopped, which must not be printed
    threshold: int | None = None  # in place of an intercept: the ordered class that it parts from the next


def kept_coefficients(results: Results, model: ModelResult) -> CoefficientsResult | None:
    done = computed(results, "coefficients", model)
    return done.value if done else None


def coefficients(results: Results, model: ModelResult, settings: Coefficients) -> Steps[CoefficientsResult]:
    if not is_equation(results, model):
        raise InputError(message("This model is not an equation, so it has no coefficients."))
    extras = yield from final_extras(results, model, Wanted(equation=True, imputed=True))
    assert extras.equation is not None
    plan, learner, imputed = results.plan, results.learner(model), extras.imputed
    whole = Pooled(extras.equation, imputed.copies if imputed else [extras.equation])
    reason = _why_not_ordinary(results, model)
    found = judged(plan, whole, imputed, plan.development, reason, tests_odds=True)
    found = with_written_references(plan, found, settings.reference or {})
    on_complete_rows = None
    is_wanted = found.inference or (not reason and _imputed_across_groups(plan, whole))
    if imputed and (equation := imputed.on_complete_rows) and is_wanted:
        on_complete_rows = judged(
            plan, Pooled(equation, [equation]), None, plan.development[~_has_gaps(plan, equation)]
        )
    return replace(
        found,
        is_ordinary=learner.entry.equation(learner.params) == "ordinary",
        on_complete_rows=on_complete_rows,
        choice=imputed and imputed.choice,
    )


def judged(
    plan: Plan,
    pooled: Pooled,
    imputed: Imputed | None,
    fitted_on: Indices,
    reason: Message | None = None,
    tests_odds: bool = False,
) -> CoefficientsResult:
    """With intervals, unless there is a `reason` against them, and with the usual reference levels."""
    equation, rows = pooled.equation, plan.task.X[fitted_on]
    level_rows, sums = count_levels(equation, rows), equation.sums(rows)
    terms, inference, parallel_lines = terms_of(equation, level_rows), None, []

    def fitting(number: int) -> Fitting:
        own, completed = pooled.copies[number], rows
        if imputed and len(pooled.copies) > 1:
            part, completed = rows[:, imputed.inputs], rows.copy()
            part[np.isnan(part)] = imputed.draws[number]
            completed[:, imputed.inputs] = part
        return Fitting(own, design_matrix(own, terms, completed), own.sums(completed) - _prior_correction(plan))

    if not reason and len(terms) * sums.shape[1] > _MOST_WEIGHTS:
        reason = _too_many_terms()
    if not (reason or terms):
        reason = message("No column was kept, so every row gets the same prediction.")
    if not (reason := reason or _imputed_across_groups(plan, pooled)):
        fits, sample = [partial(fitting, number) for number in range(len(pooled.copies))], _sample(plan, fitted_on)
        inference, reason = _inference(plan, fits, sample, fitted_on, float(np.ptp(sums)))
        if inference and tests_odds and equation.thresholds is not None:
            parallel_lines = _parallel_lines(terms, fits, sample)
    return CoefficientsResult(
        equation,
        level_rows,
        [_usual_reference(plan, place, counts) for place, counts in enumerate(level_rows, plan.task.numeric_inputs)],
        0,
        equation.filled(rows).std(axis=0),
        float(sums.std(axis=0).max()),
        inference,
        reason,
        True,
        parallel_lines,
        rows=len(rows),
    )


def _why_not_ordinary(results: Results, model: ModelResult) -> Message | None:
    learner, task = results.learner(model), results.plan.task
    prepare = learner.prepare
    if learner.entry.equation(learner.params) != "ordinary":
        return message(
            "There are no intervals or p values, because the usual ones hold only for ordinary regression, with no "
            "penalty or weights."
        )
    if prepare.select or prepare.pca or prepare.texts or model.search:
        return message(
            "There are no intervals or p values, because the columns or settings were chosen on these same rows, "
            "which would make them look surer than they are."
        )
    if prepare.balance not in (None, "none"):
        return message("There are no intervals or p values, because the classes were balanced by resampling the rows.")
    if prepare.encode != "one_hot" and len(task.inputs) > task.numeric_inputs:
        return message("There are no intervals or p values, because the levels of categories were coded as numbers.")
    return None


def _has_gaps(plan: Plan, equation: Equation) -> np.ndarray:
    return np.asarray(np.isnan(plan.task.X[plan.development][:, equation.given]).any(axis=1))


def _imputed_across_groups(plan: Plan, pooled: Pooled) -> Message | None:
    """Imputed rows of one group differ more than its real ones, so even cluster-robust errors come out too small."""
    if len(pooled.copies) < 2 or _clusters(plan, plan.development) is None:
        return None
    if (share := _has_gaps(plan, pooled.equation).mean()) <= _MOST_IMPUTED_IN_GROUPS:
        return None
    return message(
        "There are no intervals or p values for the imputed equation, because {share:.0%} of the rows have gaps and "
        "the imputation ignores the groups, which would make them look surer than they are.",
        share=float(share),
    )


def _too_many_terms() -> Message:
    return message("There are no intervals or p values, because the equation has too many terms. Use fewer columns.")


def _clusters(plan: Plan, rows: Indices) -> Indices | None:
    if plan.task.groups is None:
        return None
    groups = plan.task.groups[plan.development]
    repeats = 1 - len(np.unique(groups)) / len(groups)
    return (
        np.unique(plan.task.groups[rows], return_inverse=True)[1]
        if repeats > (0 if plan.study.data.group else _COPIES_THAT_COUNT)
        else None
    )


def _prior_correction(plan: Plan) -> float:
    """What a true prevalence added to the log odds. The likelihood is that of the table's own shares."""
    if (shares := plan.task.target.population_shares) is None:
        return 0
    factors = np.log(shares / plan.task.stratum_counts(plan.development))
    return float(np.diff(factors)[0]) * (1 if plan.task.positive else -1)


def _sample(plan: Plan, rows: Indices) -> Sample:
    weights = plan.task.weights_of(rows)
    return Sample(plan.task.y[rows], None if weights is None else weights / weights.mean(), _clusters(plan, rows))


def _parallel_lines(
    terms: list[Term], fits: Sequence[Callable[[], Fitting]], sample: Sample
) -> list[tuple[int, float]]:
    """With imputations, the median of their p values (Eekhout et al. 2017)."""
    inputs, found = np.array([term.input for term in terms]), dict[int, list[float]]()
    for equation, design, sums in (fit() for fit in fits if len(terms) <= MOST_TERMS_TO_CHECK):
        y, log_odds = outcomes_for(equation, sample.y), sums - np.asarray(equation.thresholds)
        standard = (design - design.mean(axis=0)) / design.std(axis=0).clip(1e-300)
        # With many rows the two tests agree, and the score test is far quicker.
        is_large = design.size * len(fits) > _MOST_CELLS_TO_REFIT
        units = np.arange(len(y)) if sample.units is None and is_large else sample.units
        for place in np.unique(inputs).tolist():
            others, own = standard[:, inputs != place], standard[:, inputs == place]
            if (p := parallel_lines_p(y, log_odds, others, own, sample.row_weights, units)) is not None:
                found.setdefault(place, []).append(p)
    return [(place, float(np.median(values))) for place, values in found.items()]


def _inference(
    plan: Plan, fits: Sequence[Callable[[], Fitting]], sample: Sample, rows: Indices, sum_range: float
) -> tuple[Inference | None, Message | None]:
    task, clusters = plan.task, sample.clusters
    if clusters is not None and len(np.unique(clusters)) < _FEWEST_CLUSTERS:
        return None, message("There are no intervals or p values, because there are too few groups to judge them by.")
    inference, fitness = infer(fits, sample)
    if inference is None:
        return None, _too_many_terms()
    if (
        not inference.unbounded.size
        and fitness.distance > _FARTHEST_FROM_OPTIMUM
        and np.ptp(fitness.residuals) > 1e-9 * sum_range
    ):
        return None, message("There are no intervals or p values, because the fit did not reach its optimum.")
    if clusters is None and task.times is not None and _is_serial(fitness.residuals, task.times[rows]):
        return None, message(
            "There are no intervals or p values, because errors that are near in time are alike, which would make "
            "them look surer than they are."
        )
    return inference, None


def _is_serial(residuals: Floats, times: Indices) -> bool:
    """Rows of one time are shuffled, since a file may be sorted by outcome."""
    ordered = residuals[np.lexsort((np.random.default_rng(0).random(len(times)), times))]
    limit = max(_SERIAL_CORRELATION, 2 / np.sqrt(len(ordered)))
    return bool(ordered[1:] @ ordered[:-1] > limit * (ordered @ ordered))


def with_written_references(plan: Plan, found: CoefficientsResult, written: Mapping[str, str]) -> CoefficientsResult:
    options = reference_options(plan.task, plan.study.data.target, found.equation, found.level_rows)
    for column, level in written.items():
        if level not in options.get(column, ()):
            text = message(
                "“{level}” is not a level of “{column}” in the training rows, so it cannot be the reference.",
                level=level,
                column=column,
            )
            raise InputError(text)
    return with_references(plan, found, written)


def _usual_reference(plan: Plan, place: int, counts: Indices) -> int:
    """The first level, as in R, unless it has few rows or only one outcome. Then it is the commonest."""
    task, first = plan.task, int(np.argmax(counts > 0))
    outcomes = task.y[plan.development[task.X[plan.development, place] == first]]
    if counts[first] < _FEWEST_REFERENCE_ROWS or not len(outcomes) or not task.target.varies(outcomes):
        first = int(counts.argmax())
    return GAP if first == len(counts) + GAP else first


def reference_options(
    task: Task, target: str, equation: Equation, level_rows: list[Indices]
) -> dict[str, dict[str, int]]:
    """By column, the levels that can be its reference, with their numbers. Three or more classes have one too."""
    options = {
        source.column: {source.levels[level]: int(level) for level in np.flatnonzero(counts[:GAP])}
        for source, counts in zip(task.inputs[task.numeric_inputs :], level_rows, strict=True)
    }
    if equation.has_sum_per_class:
        options[target] = {task.classes[label]: place for place, label in enumerate(equation.classes)}
    return options


def with_references(plan: Plan, found: CoefficientsResult, chosen: Mapping[str, str]) -> CoefficientsResult:
    """Choices that do not apply are ignored."""
    task, target = plan.task, plan.study.data.target
    options = reference_options(task, target, found.equation, found.level_rows)
    columns = [*(source.column for source in task.inputs[task.numeric_inputs :]), target]
    *levels, label = (
        options.get(column, {}).get(chosen.get(column, ""), otherwise)
        for column, otherwise in zip(columns, [*found.references, found.reference_class], strict=True)
    )
    return replace(found, references=levels, reference_class=label)


def complete_cases(found: CoefficientsResult) -> CoefficientsResult | None:
    """The same terms and reference levels, fitted on the rows that have no gaps in them."""
    other = found.on_complete_rows
    return other and replace(other, references=found.references, reference_class=found.reference_class)


class Outcome(NamedTuple):
    """One set of coefficients, as weights of the equation's outputs and of the classes after the first."""

    label: int | None
    outputs: Floats
    classes: Floats


def outcomes_of(found: CoefficientsResult) -> list[Outcome]:
    classes = found.equation.classes
    if not found.equation.has_sum_per_class:
        return [Outcome(None, np.ones(1), np.ones(1))]
    against = np.eye(len(classes)) - np.eye(len(classes))[found.reference_class]
    return [Outcome(label, one, one[1:]) for label, one in zip(classes, against, strict=True) if one.any()]


class Contrasts:
    """A result's coefficients as sums of its terms' weights."""

    def __init__(self, found: CoefficientsResult) -> None:
        equation = found.equation
        self.terms = terms_of(equation, found.level_rows)
        self.of = contrasts_of(self.terms, dict(enumerate(found.references, len(equation.slopes))))
        self.weights = np.array([weight_of(equation, term) for term in self.terms]).reshape(-1, len(equation.intercept))

    def estimate(self, contrast: Floats, outcome: Outcome) -> float:
        return float(contrast @ self.weights @ outcome.outputs)


def listed_coefficients(found: CoefficientsResult) -> list[Coefficient]:
    """For each outcome, the intercept or the thresholds, and then every term."""
    contrasts = Contrasts(found)
    return [one for outcome in outcomes_of(found) for one in _of_outcome(found, contrasts, outcome)]


def _of_outcome(found: CoefficientsResult, contrasts: Contrasts, outcome: Outcome) -> Iterator[Coefficient]:
    equation = found.equation

    def coefficient(term: Term | None, weight: float, place: int = 0) -> Coefficient:
        """`place` is the term's, or else the threshold's."""
        if found.inference is None:
            return Coefficient(term, outcome.label, weight)
        test = wald(found.inference, weight, contrasts.of[term], outcome.classes, None if term else place)
        size = abs(weight) * (found.inference.spreads[place] if term else 0)
        is_wild = test.trouble == "separation" or (bool(test.trouble) and size > _HUGE * found.sum_spread)
        return Coefficient(term, outcome.label, weight, test, is_wild=is_wild)

    intercept = float(equation.intercept @ outcome.outputs) + contrasts.estimate(contrasts.of[None], outcome)
    if equation.thresholds is None:
        yield coefficient(None, intercept)
    else:
        for place, threshold in enumerate(equation.thresholds.tolist()):
            yield coefficient(None, threshold - intercept, place)._replace(threshold=place)
    for place, term in enumerate(contrasts.terms):
        if term in contrasts.of:
            yield coefficient(term, contrasts.estimate(contrasts.of[term], outcome), place)
        elif not term.times:
            yield Coefficient(term, outcome.label, 0.0, is_reference=True)
