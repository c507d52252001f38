"""Whether acting on a model's probabilities pays, and all the curves of a scene together."""

import math

import numpy as np

from cvstudio.analysis.predictions.net_benefit import has_decisions, net_benefit
from cvstudio.analysis.predictions.probabilities import THRESHOLDS
from cvstudio.errors import Mend
from cvstudio.i18n import _, message
from cvstudio.report.blocks.chart import Axis, Chart, Layer, Line
from cvstudio.report.blocks.document import Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.predictions.calibration import FEWEST_CASES, calibration_charts
from cvstudio.report.pages.predictions.gains import gains_charts
from cvstudio.report.pages.predictions.ranking import ranking_charts
from cvstudio.report.pages.predictions.series import Scene, units_note
from cvstudio.report.sentences.phrases import sentences

_FEWEST_UNITS = 10  # with fewer, one of many thresholds would seem to pay by chance


def curve_charts(scene: Scene) -> list[Chart]:
    target = scene.plan.task.target
    if target.is_amount:
        return calibration_charts(scene)
    charts = [*ranking_charts(scene), *calibration_charts(scene)]
    return [*charts, *_decision_charts(scene), *gains_charts(scene)] if has_decisions(target) else charts


def no_probabilities(subject: Subject) -> Text:
    text = _(
        "{model} gives no probabilities, and the charts that need them are left out. With the Brier score among the "
        "metrics, probabilities are made for it from its training rows.",
        model=subject.model.name,
    )
    metrics = [*(subject.results.plan.study.metrics or ()), "brier_score"]
    return Text(text, _("No probabilities"), actions=[Mend(message("Add the Brier score"), {"metrics": metrics})])


def _decision_charts(scene: Scene) -> list[Chart]:
    every, is_alone = scene.cases, len(scene.series) == 1
    if len(every) < (1 if is_alone else 2):
        return []
    curves, shares = [(one, net_benefit(cases)) for one, cases in every], [cases.observed for _one, cases in every]
    first, pays = curves[0][1], curves[0][1].pays
    if not is_alone:
        title = _("Decision curves for {outcome}", outcome=scene.outcome)
    elif min(every[0][1].sides) < FEWEST_CASES or every[0][1].unit_count < _FEWEST_UNITS:
        title = _("Net benefit of acting on the model")
    elif len(pays) < 3:
        title = _("Acting on the model brings no clear benefit")
    else:
        title = _("Acting on it clearly pays at thresholds from {low:.2f} to {high:.2f}", low=pays[0], high=pays[-1])
    band = (first.low, first.high) if is_alone and np.isfinite(first.low).all() else None
    lines = [Line(THRESHOLDS, found.model, one.colour, one.name, band) for one, found in curves]
    if math.isclose(min(shares), max(shares)):
        lines.append(Line(THRESHOLDS, first.everyone, "neutral", _("Act on all"), style="dashed"))
    else:
        lines += [
            Line(THRESHOLDS, found.everyone, one.colour, _("{name}: act on all", name=one.name), style="dashed")
            for one, found in curves
        ]
    # Beyond the highest risk, nobody is acted on.
    reach = min(1, math.ceil(5 * max(cases.predicted.max() for _one, cases in every) + 0.25) / 5)
    x, columns = _("Threshold probability"), [(line.name, line.y) for line in lines]
    columns += [(_("Low"), band[0]), (_("High"), band[1])] if band else []
    layers: list[Layer] = [*lines, Line([0, 1], [0, 0], "ink", _("Act on none"), style="dashed")]
    caption = sentences(
        scene.about,
        _(
            "The threshold is the probability of {outcome} at which one would act, and the highest line there is "
            "the best policy.",
            outcome=scene.outcome,
        ),
        sentences(_("The band is the 95% interval."), units_note([every[0][1]])) if band else "",
        scene.weights_note,
    )
    return [
        Chart(
            scene.key("decision_curve" if is_alone else "decision_curves"),
            title,
            caption,
            Axis(x, limits=(0, reach)),
            Axis(_("Net benefit"), limits=(-0.2 * max(shares), 1.15 * max(shares))),
            layers,
            Grid([x, *(name for name, _y in columns)], np.c_[THRESHOLDS, *(y for _name, y in columns)].tolist()),
            height=320,
            narrow=True,
        )
    ]
