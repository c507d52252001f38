"""The answer for one new case."""

import numpy as np

from cvstudio.analysis.model.case import Case, Field
from cvstudio.analysis.model.conformal import COVERAGE
from cvstudio.analysis.model.shapley import predicted_outputs
from cvstudio.analysis.rounding import number_text
from cvstudio.i18n import _, listing
from cvstudio.planning.plan import Plan
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.model.shapley import Explained, waterfall
from cvstudio.report.pages.model.wording import input_text, prediction_label, risk_caveat, risk_label
from cvstudio.report.sentences.cut_off import cut_off_of
from cvstudio.report.sentences.phrases import sentences
from cvstudio.targets.survival import as_follow_up


def field_text(plan: Plan, field: Field, value: float) -> str:
    """A number or date as it is to be typed, which is with the table's own decimal mark."""
    text = "" if np.isnan(value) or plan.task.inputs[field.input].term else input_text(plan.task, field.input, value)
    return text.replace("−", "-").replace(".", plan.table.read.decimal or ".")


def range_text(plan: Plan, field: Field) -> str:
    """Of a number or date in the training rows."""
    if np.isnan(field.low):
        return ""
    return _("{low} to {high}", low=field_text(plan, field, field.low), high=field_text(plan, field, field.high))


def _chance(value: float) -> str:
    return "< 0.1%" if value < 0.001 else "> 99.9%" if value > 0.999 else f"{value:.1%}"


def _headline(label: str, value: str) -> str:
    return _("{name}: {value}", name=label, value=value)


def _number(subject: Subject, case: Case) -> Text:
    said = _("There were too few validation rows for a prediction interval.")
    if case.interval:
        said = _(
            "The true value lies between {low} and {high} for about {share:.0%} of cases (a conformal prediction "
            "interval, from the errors on validation rows).",
            low=number_text(case.interval[0]),
            high=number_text(case.interval[1]),
            share=COVERAGE,
        )
    return Text(said, _headline(prediction_label(subject.results.plan, None), number_text(case.made.values[0])), True)


def _risk(subject: Subject, case: Case) -> Text:
    plan = subject.results.plan
    horizons, risks = as_follow_up(plan.task.target).horizons, case.made.risks
    further = [
        _headline(risk_label(plan, horizon), _chance(risk))
        for horizon, risk in (() if risks is None else zip(horizons, risks[0], strict=True))
    ]
    said = "\n".join(filter(None, [*further, risk_caveat(plan)]))
    return Text(said, _headline(prediction_label(plan, None), _chance(case.made.values[0])), True)


def _class(subject: Subject, case: Case) -> Text:
    plan, made = subject.results.plan, case.made
    task, predicted = plan.task, _("The predicted class is “{name}”.", name=plan.task.classes[made.values[0]])
    if made.probabilities is None:
        return Text("", predicted, True)
    chances, label = made.probabilities[0], int(made.values[0]) if task.positive is None else task.positive
    if (cut_off := cut_off_of(task, subject.model)) is not None:
        detail = _("The cut-off is {cut_off:.3g}.", cut_off=cut_off)
    else:
        others = [f"“{task.classes[one]}” {_chance(chances[one])}" for one in np.argsort(-chances) if one != label]
        detail = _("The others: {chances}.", chances=listing(others))
    return Text(sentences(predicted, detail), _headline(prediction_label(plan, label), _chance(chances[label])), True)


_ANSWERS = {"amount": _number, "risk": _risk, "class": _class}


def case_blocks(subject: Subject, case: Case) -> list[Block]:
    blocks: list[Block] = [_ANSWERS[subject.results.plan.task.target.answer](subject, case), *case.findings]
    if not len(case.explanation.columns):
        return blocks
    explained = Explained(subject, case.explanation, int(predicted_outputs(case.explanation)[0]))
    return [*blocks, waterfall(explained, 0, case.row, _("Why this case gets its prediction"))]
