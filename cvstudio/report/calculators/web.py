"""A model as one web page that needs no network, and holds no row of the data."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cvstudio import __version__
from cvstudio.analysis.model.conformal import COVERAGE, conformal
from cvstudio.analysis.model.handover import Handover
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.data.reading.edits.conditions import condition_text
from cvstudio.files import write_file
from cvstudio.i18n import N_, _, current_language
from cvstudio.paths import RESOURCES
from cvstudio.report.calculators.columns import Plain, reading
from cvstudio.report.labels import showing
from cvstudio.report.methods.design import splitting_sentences
from cvstudio.report.pages.model.wording import NO_CAUSE, fitted_on, prediction_label, risk_caveat, risk_label
from cvstudio.report.sentences.cut_off import cut_off_of
from cvstudio.report.sentences.final_test import final_test_sentence
from cvstudio.report.sentences.headline import meaning
from cvstudio.report.sentences.phrases import sentences, with_interval
from cvstudio.targets.survival import as_follow_up

_TEMPLATES = RESOURCES / "templates"
_SCRIPTS = ("calculator_model.js", "calculator_reading.js", "calculator_answer.js", "calculator_page.js")
_FLAGS = {
    "filled_in": N_("Treated as a gap"),
    "outside_training_range": N_("Far outside the training range"),
    "unseen_levels": N_("Not a level of the training rows"),
    "left_out_of_study": N_("Of a kind that the study left out"),
}


def write_web_calculator(results: Results, handed: Handover, path: Path) -> None:
    with showing(results) as shown:
        content = {
            "reading": reading(results.plan, handed.plain.used),
            "model": handed.plain,
            "outcome": _outcome(results, shown, handed),
            "trials": _trials(results, handed),
            "flags": {flag: _(label) for flag, label in _FLAGS.items()},
            "words": _words(),
        }
        templates = Environment(loader=FileSystemLoader(_TEMPLATES), autoescape=True, undefined=StrictUndefined)
        page = templates.get_template("calculator.html").render(
            language=current_language().replace("_", "-"),
            title=_("Predicting “{target}”", target=results.plan.study.data.target),
            fitted=fitted_on(shown.plan, handed.model.name),
            texts=_texts(),
            validation=_validation(shown, handed),
            version=__version__,
            # No text of the user's can then close the element that holds it.
            content=msgspec.json.encode(content).decode().replace("<", "\\u003c"),
            script="\n".join((_TEMPLATES / name).read_text("utf-8") for name in _SCRIPTS),
        )
    write_file(path, page.encode())


def _outcome(results: Results, shown: Results, handed: Handover) -> Plain:
    """Each number that the page gives: its header in a file of predictions, its label, and its place in the answer."""
    task, plan, classes = results.plan.task, shown.plan, handed.plain.classes
    headers = list(task.target.prediction_columns(handed.answers))
    if task.target.is_censored:
        target = as_follow_up(task.target)
        horizons = zip(headers, (target.horizon, *target.horizons), strict=False)
        outputs = [(header, risk_label(plan, time), target.horizons.index(time)) for header, time in horizons]
        return {"outputs": outputs, "are_chances": True, "lead": 0}
    if task.target.is_amount:
        interval = conformal(results, handed.model)
        outputs = [(headers[0], prediction_label(plan, None), 0)]
        return {"outputs": outputs, "are_chances": False, "lead": 0, "interval": interval and interval._asdict()}
    return {
        "outputs": [
            (header, prediction_label(plan, number), classes.index(number) if number in classes else None)
            for number, header in enumerate(headers[1:])
        ],
        "are_chances": True,
        "lead": task.positive,
        "classes": list(zip(task.classes, plan.task.classes, strict=True)),
        "cut_off": handed.model.cut_off,
        "cut_off_sentence": _cut_off_sentence(shown, handed.model),
    }


def _cut_off_sentence(results: Results, model: ModelResult) -> str:
    cut_off = cut_off_of(results.plan.task, model)
    return "" if cut_off is None else _("The cut-off is {cut_off:.3g}.", cut_off=cut_off)


def _trials(results: Results, handed: Handover) -> list[Any]:
    columns = results.plan.task.target.prediction_columns(handed.answers)
    numbers = {header: values for header, values in columns.items() if np.issubdtype(values.dtype, np.floating)}
    return [
        (row[handed.plain.used].tolist(), [(header, float(values[line])) for header, values in numbers.items()])
        for line, row in enumerate(handed.trials)
    ]


def _validation(results: Results, handed: Handover) -> list[str]:
    plan, model, best = results.plan, handed.model, results.best
    score = best if best and best.model == model.id else model.scores[plan.metric.key]
    values = {"metric": _(plan.metric.sentence), "score": with_interval(score.estimate, score.low, score.high)}
    is_doubted = any(one.severity == "error" or one.code == "no_better_than_baseline" for one in results.findings)
    is_tested = results.test is not None and results.test.model == model.id
    left_out = [condition_text(condition) for condition in plan.study.data.edits.leave_out]
    lines = [
        _("The study gave reasons not to rely on this model. Ask its author for the report.") if is_doubted else "",
        sentences(
            _("Its {metric} is about {score}.", **values), _("The range is a 95% interval."), meaning(plan, model)
        ),
        sentences(*splitting_sentences(plan), final_test_sentence(results) if is_tested else ""),
        sentences(*(_("The study left out the rows where {condition}.", condition=one) for one in left_out)),
        risk_caveat(plan),
        *(str(finding.message) for finding in handed.findings),
    ]
    return [line for line in lines if line]


def _texts() -> dict[str, str]:
    return {
        "case": _("The case"),
        "form": _("The form starts with typical values. Change each to the case's own, or empty it if it is unknown."),
        "reasons": _("What moved the prediction"),
        "method": sentences(_("The bars are Shapley values, against the typical case."), _(NO_CAUSE)),
        "many": _("Many cases"),
        "paste": _("Paste rows from a spreadsheet, with the columns' names on the first line."),
        "take": _("Copy the rows with their predictions"),
        "validation": _("How it was validated"),
        "no_script": _("This calculator needs JavaScript. Open the file in a web browser, and not in a preview."),
        "footer": _("Made with CV Studio. The page holds no row of the study's data, and sends nothing anywhere."),
    }


def _words() -> dict[str, str]:
    """The page fills their placeholders."""
    return {
        "range": _("{low} to {high}"),
        "unknown": _("(missing)"),
        "predicted": _("The predicted class is “{name}”."),
        "class": _("Predicted class"),
        "interval": _("{share:.0%} prediction interval", share=COVERAGE),
        "low": _("{share:.0%} prediction interval, from", share=COVERAGE),
        "high": _("{share:.0%} prediction interval, to", share=COVERAGE),
        "outside": _("Outside the training range"),
        "gap": _("Treated as a gap"),
        "unreadable": _("This cannot be read"),
        "mend": _("Correct the value that cannot be read, or leave it blank."),
        "guess": _("A value is outside the range of the training rows, so this prediction is a guess."),
        "left_out": _("The study left out cases of this kind, so this prediction was not validated."),
        "typical": _("This is the typical case. Change a value to see how far it moves the prediction."),
        "moved": _("From {typical} for the typical case to {own} for this one."),
        "points": _("{amount} points"),
        "others": _("Other columns"),
        "lacking": _("The first line must name the columns. It lacks: {names}"),
        "unread_cells": _("Cells that could not be read"),
        "shown": _("The first {shown} of {count} rows are shown. Copying takes them all."),
        "copied": _("Copied"),
        "broken": _("This page failed its own check, so it gives no prediction. Ask its author to save it again."),
    }
