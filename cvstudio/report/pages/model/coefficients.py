"""An equation's coefficients, as a table and a forest plot."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cvstudio.analysis.model.coefficients import Coefficient, CoefficientsResult
from cvstudio.analysis.model.shapes import shape_tests
from cvstudio.analysis.model.terms import Term, spline_of
from cvstudio.analysis.rounding import number_text
from cvstudio.data.task import Task
from cvstudio.i18n import N_, _, listing, message
from cvstudio.planning.columns.hand_picked import dropped_by_hand
from cvstudio.planning.plan import Plan
from cvstudio.report.blocks.chart import Axis, Chart, Intervals, Rule, names_axis
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.model.wording import NO_CAUSE, exact_text, factor_name, fitted_on, input_name
from cvstudio.report.sentences.follow_up import hazard_ratio_meaning, hazard_ratio_name, is_subdistribution
from cvstudio.report.sentences.phrases import colour_of, p_text, sentences, top_drawn, top_listed, with_interval

_MOST_LISTED, _MOST_DRAWN = 60, 25  # columns, and terms
_PLAIN_SPREADS = (0.1, 100)
_LEAST_READABLE = 0.01
ABSENT = "–"
_TROUBLES = {"separation": N_("separation"), "collinearity": N_("collinearity")}


class TermLine(NamedTuple):
    name: str
    ends: tuple[float, float, float]  # the estimate, low and high; NaN where there is none
    remark: str
    step: float = 1  # of a number, that the figures are for


def _is_penalised(subject: Subject) -> bool:
    learner = subject.results.learner(subject.model)
    return learner.entry.penalty(learner.params, subject.results.plan.task.kind) not in (None, message("no penalty"))


def ratio_name(plan: Plan, found: CoefficientsResult, subject: Subject | None = None) -> str:
    """Of the subject's model, or else of an ordinary one. Empty where coefficients are not logarithms of ratios."""
    link, is_penalised = found.equation.link, bool(subject and _is_penalised(subject))
    if link == "log_hazard":
        return hazard_ratio_name(plan, found.equation, is_penalised)
    return (_("Penalised odds ratio") if is_penalised else _("Odds ratio")) if "logit" in link else ""


def leading_inputs(found: CoefficientsResult) -> list[int]:
    """Those that the equation uses, by how far each moves its sum."""
    equation = found.equation
    sizes = [*(np.abs(equation.slopes).max(axis=1, initial=0) * found.spreads)]
    for effects, counts, mean in zip(equation.effects, found.level_rows, equation.means[len(sizes) :], strict=True):
        sizes.append(np.sqrt(counts @ (effects - mean) ** 2 / counts.sum()).max())
    order = np.argsort(np.negative(sizes), kind="stable")
    return order[equation.used[order]].tolist()


def _named_step(task: Task, found: CoefficientsResult, factor: Term, weight: float) -> tuple[str, float]:
    """The ratio for one dollar, or for one mole, would be unreadable."""
    name, spread = factor_name(task, factor), found.spreads[factor.input] if factor.kind == "number" else 1
    is_readable = spread >= _PLAIN_SPREADS[0] and (spread < _PLAIN_SPREADS[1] or abs(weight) >= _LEAST_READABLE)
    if is_readable or not spread or spline_of(found.equation, factor.input):
        return name, 1.0
    step = 10.0 ** math.floor(math.log10(spread))
    return _("{term} (per {step})", term=name, step=f"{step:,.0f}" if 1 < step < 1e10 else exact_text(step)), step


def is_curved(found: CoefficientsResult, term: Term | None) -> bool:
    """Whether it is one of a spline's terms, none of which means anything by itself."""
    return bool(term and not term.times and spline_of(found.equation, term.input))


def term_line(task: Task, found: CoefficientsResult, one: Coefficient) -> TermLine:
    name, step = _("Intercept"), 1.0
    if one.threshold is not None:
        lower, higher = (task.classes[label] for label in found.equation.classes[one.threshold :][:2])
        name = _("Threshold: {lower} | {higher}", lower=lower, higher=higher)
    if one.term:
        names, steps = zip(*(_named_step(task, found, factor, one.weight) for factor in one.term.factors), strict=True)
        name, step = " × ".join(names), math.prod(steps)
    if one.is_reference or one.wald.trouble:
        return TermLine(
            name, (np.nan,) * 3, _(_TROUBLES[one.wald.trouble]) if one.wald.trouble else _("reference"), step
        )
    estimate, low, high = (step * np.array([one.weight, one.wald.low, one.wald.high], float)).tolist()
    return TermLine(name, (estimate, low, high), "", step)


def class_cell(task: Task, one: Coefficient) -> list[Cell]:
    """It starts a table's line where each class has coefficients of its own."""
    return [] if one.outcome is None else [task.classes[one.outcome]]


def ends_text(ends: tuple[float, ...], as_ratio: bool) -> str:
    values = np.exp(np.clip(ends, -700, 700)) if as_ratio else np.array(ends)
    estimate, low, high = (None if np.isnan(value) else float(value) for value in values)
    if not as_ratio or low is None or high is None:
        return with_interval(estimate, low, high)
    # A ratio's interval is lopsided, so its width says little about the digits that its lower end needs.
    plain = low >= 0.1 and high < 100 and high - low > 0.05
    texts = [f"{value:.2f}" if plain else number_text(value) for value in (estimate, low, high)]
    return f"{texts[0]} ({texts[1]}–{texts[2]})"


def meaning(subject: Subject, found: CoefficientsResult, is_adjusted: bool = True) -> str:
    task, equation = subject.results.plan.task, found.equation
    if equation.thresholds is not None:
        outcome = _(
            "A positive coefficient, or a ratio above 1, means a higher class, by the same odds at every threshold."
        )
    elif equation.has_sum_per_class:
        against = task.classes[equation.classes[found.reference_class]]
        outcome = _("Each class is set against “{name}”.", name=against)
    else:
        outcome = _("The outcome is “{name}”.", name=task.classes[equation.classes[1]]) if equation.classes else ""
    unit = _(
        "A number's figure is for one unit more, or the step shown, and a level's is against the reference level, "
        "with the other columns unchanged."
    )
    if not is_adjusted:
        unit = _("A number's figure is for one unit more, or the step shown.")
    shrunk = _("The penalty shrinks the figures towards no effect, so they are not unbiased estimates of association.")
    hazard = hazard_ratio_meaning(subject.results.plan, equation)
    crossed = _("Where two columns interact, the figure of each is for the other at its reference level, or at 0.")
    return sentences(outcome, unit, hazard, crossed * bool(equation.interactions), shrunk * _is_penalised(subject))


def _method(plan: Plan, found: CoefficientsResult) -> str:
    if (inference := found.inference) is None:
        return ""
    if inference.clusters:
        return _(
            "Intervals (95%) and p values use cluster-robust standard errors for {groups:,} groups, with Student's t.",
            groups=inference.clusters,
        )
    if plan.task.weights is not None:
        return _("Intervals (95%) and p values use robust standard errors for the sampling weights, with Student's t.")
    if is_subdistribution(plan, found.equation):
        return _("Intervals (95%) and p values use robust standard errors.")
    return _("Intervals (95%) and p values are Wald's.")


def gap_note(plan: Plan, every: Sequence[CoefficientsResult]) -> str:
    if (count := max(found.equation.imputations for found in every)) > 1:
        return _("Gaps were imputed {count} times, and the figures are pooled by Rubin's rules.", count=count)
    has_gaps = np.isnan(plan.task.X[plan.development]).any(axis=0)
    if any(found.inference and (has_gaps & found.equation.given).any() for found in every):
        return _(
            "Gaps were filled in once, or made a level, and the intervals do not allow for that. This can make a "
            "useless column look significant."
        )
    return ""


def choice_note(subject: Subject, found: CoefficientsResult) -> str:
    if dropped_by_hand(subject.results.plan, subject.model.model):
        return _(
            "The columns were picked by hand after results had been seen, so the figures look surer than they are."
        )
    return _(
        "The columns were chosen on these same rows. The intervals and p values ignore that, so they look surer than "
        "they are."
    ) * bool(found.choice and found.inference)


def spline_note(found: CoefficientsResult) -> str:
    """For a table of `figure_cells`."""
    return _("For a spline, p is that of all its terms together.") * bool(found.equation.splines and found.inference)


def figure_cells(task: Task, found: CoefficientsResult, one: Coefficient, step: float, ratio: str) -> list[Cell]:
    """A term's figure with its interval, and its p value, for a table that sets two equations side by side."""
    if one.term and is_curved(found, one.term):
        test = next((test for test in shape_tests(found) if test[:2] == ("overall", (one.term.input,))), None)
        return [_("spline"), p_text(test.p) if test and test.p is not None else None]
    ends = tuple((step * np.array([one.weight, one.wald.low, one.wald.high], float)).tolist())
    p = None if one.wald.p is None else p_text(one.wald.p)
    return [term_line(task, found, one).remark or ends_text(ends, bool(ratio)), p]


def figure_header(side: str, ratio: str, has_ends: bool = True) -> str:
    name = ratio or _("Coefficient")
    return "\n".join([side, _("{ratio} (95% CI)", ratio=name) if has_ends else name])


def _parallel_lines(task: Task, found: CoefficientsResult) -> str:
    if not found.parallel_lines:
        return ""
    tests = [
        f"{input_name(task, place)} {p_text(p)}" for place, p in sorted(found.parallel_lines, key=lambda one: one[1])
    ]
    return _(
        "The p values for proportional odds, of which a small one speaks against it: {tests}.", tests=listing(tests)
    )


def coefficient_table(subject: Subject, found: CoefficientsResult, listed: list[Coefficient]) -> Grid:
    plan, link, used = subject.results.plan, found.equation.link, leading_inputs(found)
    inputs = {one.term.input for one in listed if one.term}
    leading = [place for place in used if place in inputs]
    task, ratio, has_ends = plan.task, ratio_name(plan, found, subject), found.inference is not None
    shown, by_class = set(leading if has_ends else leading[:_MOST_LISTED]), found.equation.has_sum_per_class
    headers = [*[_("Class")] * by_class, _("Term"), _("Coefficient"), *[_("Low"), _("High")] * has_ends]
    if ratio:
        headers.append(_("{ratio} (95% CI)", ratio=ratio) if has_ends else ratio)
    lines: list[list[Cell]] = []
    for one in listed:
        if one.term.input in shown if one.term else link != "log_hazard":
            name, ends, remark, _step = term_line(task, found, one)
            cells: list[Cell] = [None if np.isnan(value) else value for value in ends[: 3 if has_ends else 1]]
            if ratio:
                cells.append(remark or (ends_text(ends, True) if one.term and not is_curved(found, one.term) else None))
            if has_ends:
                cells.append(p_text(one.wald.p) if one.wald.p is not None else None if ratio else remark)
            elif remark and not ratio:
                cells[0] = 0.0
            lines.append([*class_cell(task, one), name, *cells])
    unused = int(found.equation.given.sum()) - len(used)
    caption = sentences(
        fitted_on(plan, subject.model.name),
        meaning(subject, found),
        _("A spline's terms are read together, from its curve.") * bool(found.equation.splines),
        _method(plan, found),
        _("The intercept is corrected to the true prevalence.") if task.target.population_shares else "",
        _parallel_lines(task, found),
        _("Each is the median over the imputations.") * bool(found.parallel_lines and found.equation.imputations > 1),
        gap_note(plan, [found]),
        choice_note(subject, found),
        _("Columns with no weight ({count:,}) are left out.", count=unused) if unused else "",
        top_listed(shown, leading),
    )
    return Grid([*headers, *[_("p")] * has_ends], lines, _("Coefficients"), caption, key=subject.key("coefficients"))


def forest_plot(subject: Subject, found: CoefficientsResult, listed: list[Coefficient]) -> list[Chart]:
    """Of one outcome's coefficients."""
    task, ratio = subject.results.plan.task, ratio_name(subject.results.plan, found, subject)
    rank = {place: number for number, place in enumerate(leading_inputs(found))}
    straight = [(place, one.term) for place, one in enumerate(listed) if not is_curved(found, one.term)]
    terms = [(rank[term.input], place) for place, term in straight if term and term.input in rank]
    drawn = [listed[place] for place in sorted(place for _rank, place in sorted(terms)[:_MOST_DRAWN])]
    lines = [term_line(task, found, one) for one in drawn]
    if all(line.remark for line in lines):
        return []
    ends = np.array([line.ends for line in lines]).T
    ends = np.exp(ends.clip(-700, 700)) if ratio else ends
    label, outcome = ratio or _("Coefficient"), listed[0].outcome
    table = [
        [line.name, *(None if np.isnan(end) else end for end in own)] for line, own in zip(lines, ends.T, strict=True)
    ]
    caption = sentences(
        _("The outcome is “{name}”.", name=task.classes[outcome]) if outcome is not None else "",
        meaning(subject, found),
        _("Bars are 95% intervals.") if found.inference else "",
        choice_note(subject, found),
        top_drawn(drawn, terms),
        _(NO_CAUSE),
    )
    chart = Chart(
        subject.key("forest"),
        _("How each column moves the prediction of {model}", model=subject.model.name),
        caption,
        Axis(label, scale="log" if ratio else "linear"),
        names_axis([line.name for line in lines]),
        [
            Rule("x", 1 if ratio else 0),
            Intervals(range(len(lines)), ends[0], ends[1], ends[2], colour_of(subject.model)),
        ],
        Grid([_("Term"), label, _("Low"), _("High")], table),
        [(place, line.remark or ends_text(line.ends, bool(ratio))) for place, line in enumerate(lines)],
        height=70 + 22 * len(lines),
    )
    return [chart]
