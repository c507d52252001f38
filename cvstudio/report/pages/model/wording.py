"""Names for inputs, terms and scales."""

import numpy as np

from cvstudio.analysis.model.terms import Term
from cvstudio.analysis.model.troubles import level_name
from cvstudio.data.task import Input, Task
from cvstudio.engine.explaining.equation import GAP, Link
from cvstudio.i18n import N_, _, listing
from cvstudio.naming import column_label
from cvstudio.planning.plan import Plan
from cvstudio.report.sentences.phrases import sentences
from cvstudio.report.sentences.times import horizon_text
from cvstudio.targets.survival import as_follow_up

_DATE_PARTS = {"days": N_("days since 1970"), "month": N_("month, 1 to 12"), "weekday": N_("weekday, Monday is 0")}
NO_CAUSE = N_("This describes the model, and does not show that any column is a cause.")


def input_name(task: Task, place: int) -> str:
    source = task.inputs[place]
    return column_label(source.column) + part_text(source)


def part_text(source: Input) -> str:
    """To follow the name of a date, or of a column of words."""
    if source.term:
        return f" [{source.term}]"
    return f" ({_(_DATE_PARTS[source.part])})" if source.part in _DATE_PARTS else ""


def axis_name(task: Task, place: int) -> str:
    """For an axis or a condition, where a date is written as a date."""
    source = task.inputs[place]
    return column_label(source.column) if source.part == "days" else input_name(task, place)


def levels_text(task: Task, place: int, levels: tuple[int, ...] | list[int], most: int = 3) -> str:
    names = [str(level_name(task, place, level)) for level in levels]
    return " / ".join(names) if len(names) <= most else listing(names, most)


def term_name(task: Task, term: Term | None) -> str:
    return " × ".join(factor_name(task, factor) for factor in term.factors) if term else _("Intercept")


def factor_name(task: Task, factor: Term) -> str:
    name = input_name(task, factor.input)
    if factor.kind == "bend":
        return _("{term} (spline term {number})", term=name, number=factor.bend + 1)
    return name if factor.kind == "number" else f"{name} = {levels_text(task, factor.input, factor.levels or (GAP,))}"


def exact_text(value: float, digits: int = 10) -> str:
    return f"{value:z.{digits}g}".replace("-", "−")


def input_text(task: Task, place: int, value: float) -> str:
    """One of `Task.X`'s values as the user would write it."""
    source = task.inputs[place]
    if np.isnan(value):
        return _("(missing)")
    if source.part == "category":
        return source.levels[int(value)] if value >= 0 else _("(a new level)")
    if source.part == "days":
        return str(
            np.datetime64(round(value * 86_400), "s").astype("datetime64[D]" if value % 1 == 0 else "datetime64[m]")
        )
    return exact_text(value, 6 if abs(value) < 1e6 else 10)


def risk_label(plan: Plan, *horizon: float) -> str:
    return _("Risk by {horizon}", horizon=horizon_text(plan, *horizon))


def risk_caveat(plan: Plan) -> str:
    """What a predicted risk must not be read without. Empty for other targets."""
    if not plan.task.target.is_censored:
        return ""
    target, data = as_follow_up(plan.task.target), plan.study.data
    notes = target.competing_sentence(data), target.censored_events_sentence(data)
    held = _("It assumes that the columns keep these values throughout.") * target.has_intervals
    return sentences(*(str(note) for note in notes if note), held)


def prediction_label(plan: Plan, label: int | None, link: Link = "logit") -> str:
    """`label` is the class in question."""
    if plan.task.target.is_censored:
        return risk_label(plan)
    if label is None and plan.task.target.is_ordered:
        return _("Expected class (1 is the lowest)")
    if label is None:
        return _("Predicted “{target}”", target=plan.study.data.target)
    name = plan.task.classes[label]
    return _("Score for “{name}”", name=name) if link == "score" else _("Probability of “{name}”", name=name)


def sum_label(plan: Plan, label: int | None, link: Link) -> str:
    """Of the scale on which a model adds up."""
    if link == "log_hazard":
        return _("Log hazard")
    if link == "cumulative_logit":
        return _("Log odds of a higher class")
    if link != "logit" or label is None:
        return prediction_label(plan, label, link)
    name = plan.task.classes[label]
    return _("Log odds of “{name}”", name=name) if len(plan.task.classes) == 2 else _("Score for “{name}”", name=name)


def fitted_on(plan: Plan, model: str) -> str:
    return _("{model}, fitted on all {rows:,} development rows.", model=model, rows=len(plan.development))
