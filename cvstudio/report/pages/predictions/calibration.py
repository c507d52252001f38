"""Whether predictions can be taken at face value."""

import numpy as np

from cvstudio.analysis.predictions.calibration import (
    CERTAINTY,
    Calibration,
    Measure,
    Smooth,
    calibration_bins,
    calibration_of,
    smooth_calibration,
)
from cvstudio.analysis.predictions.cases import Cases
from cvstudio.analysis.validation.scoring import defined
from cvstudio.i18n import N_, _
from cvstudio.report.blocks.chart import Axis, Chart, Intervals, Layer, Line
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.pages.predictions.ranking import UNIT
from cvstudio.report.pages.predictions.series import Scene, Series, units_note
from cvstudio.report.sentences.phrases import decimals_for, sentences, with_interval

FEWEST_CASES = 50  # on each side, before a title vouches for anything
_FAULTS = {
    "low": N_("The predictions are too low on average"),
    "high": N_("The predictions are too high on average"),
    "extreme": N_("The predictions are too extreme"),
    "timid": N_("The predictions stay too near the average"),
}


def measure_text(measure: Measure, named: bool = False) -> str:
    ends = measure.estimate, measure.low, measure.high
    return with_interval(*ends, max(2, decimals_for(*ends) or 0), named)


def calibration_headers() -> list[str]:
    return [_("Calibration slope"), _("Calibration intercept"), _("Observed / expected")]


def calibration_cells(found: Calibration | None) -> list[Cell]:
    measures = (found.slope, found.intercept, found.ratio) if found else (Measure(),) * 3
    return [None if one.estimate is None else measure_text(one) for one in measures]


def calibration_grid(scene: Scene, first_header: str) -> list[Grid]:
    """None without probabilities."""
    of_amounts, every = scene.plan.task.target.is_amount, scene.cases
    lines = [[one.name, *calibration_cells(calibration_of(cases, of_amounts))] for one, cases in every]
    is_certain = not of_amounts and any(np.isin(cases.predicted, (0, 1)).any() for _one, cases in every)
    caption = sentences(
        scene.about,
        _(
            "With 95% intervals. Ideally the slope is 1, the intercept 0 and the ratio 1. A slope below 1 means that "
            "predictions are too extreme, and an intercept above 0 that they are too low."
        ),
        _(
            "Probabilities of 0 and 1 count as {low:g} and {high:g} for the slope and the intercept.",
            low=CERTAINTY,
            high=1 - CERTAINTY,
        )
        if is_certain
        else "",
        scene.weights_note,
        units_note([cases for _one, cases in every]),
    )
    title = _("Calibration") if of_amounts else _("Calibration for {outcome}", outcome=scene.outcome)
    grid = Grid([first_header, *calibration_headers()], lines, title, caption, key=scene.key("calibration_measures"))
    return [grid] if lines else []


def calibration_charts(scene: Scene) -> list[Chart]:
    """One, or none where there is nothing to draw. One series of amounts is drawn with its residuals instead."""
    of_amounts, every = scene.plan.task.target.is_amount, scene.cases
    if len(scene.series) == 1:
        return [_own_chart(scene, *every[0])] if every and not of_amounts else []
    smooths = [(one, found) for one, cases in every if (found := smooth_calibration(cases, of_amounts))]
    return [_overlaid_chart(scene, smooths)] if len(smooths) > 1 else []


def _frame(scene: Scene, drawn: np.ndarray) -> tuple[Axis, Axis, Line]:
    if scene.plan.task.target.is_amount:
        ends, y = [drawn.min(), drawn.max()], _("Actual “{target}”", target=scene.plan.study.data.target)
        axes = Axis(_("Predicted")), Axis(y)
    else:
        ends = [0, top := min(1.0, 1.05 * drawn.max())]
        limits = (UNIT[0] * top, UNIT[1] * top)
        axes = Axis(_("Predicted probability"), limits=limits), Axis(_("Observed share"), limits=limits)
    return *axes, Line(ends, ends, "neutral", _("Perfect"), style="dashed")


def _own_chart(scene: Scene, series: Series, cases: Cases) -> Chart:
    bins, smooth, found = calibration_bins(cases), smooth_calibration(cases), calibration_of(cases)
    if found.faults:
        title = _(_FAULTS[found.faults[0]])
    elif bins.is_off:
        title = _("The probabilities are off in part of their range")
    elif min(cases.sides) >= FEWEST_CASES:
        title = _("The probabilities roughly match what happens")
    else:
        title = _("Too few rows to judge the probabilities")
    x, y, perfect = _frame(scene, np.concatenate([bins.high, bins.predicted, *(smooth or ())[:2]]))
    layers: list[Layer] = [perfect]
    if smooth:
        band = (smooth.low, smooth.high) if np.isfinite(smooth.low).all() else None
        layers.append(Line(smooth.predicted, smooth.observed, series.colour, _("Smooth curve"), band))
    layers.append(Intervals(bins.predicted, bins.observed, bins.low, bins.high, "ink", _("Groups of rows"), False))
    caption = sentences(
        scene.about,
        _(
            "Calibration for {outcome}, with 95% intervals: slope {slope}, intercept {intercept}, observed / expected "
            "{ratio}.",
            outcome=scene.outcome,
            slope=measure_text(found.slope),
            intercept=measure_text(found.intercept),
            ratio=measure_text(found.ratio),
        ),
        _("Some groups of rows lie further from the dashed line than chance explains.") if bins.is_off else "",
        scene.weights_note,
        units_note([cases]),
    )
    columns = (part.tolist() for part in (bins.predicted, bins.observed, bins.low, bins.high, bins.rows))
    table = Grid([x.label, y.label, _("Low"), _("High"), _("Rows")], list(zip(*columns, strict=True)))
    return Chart(scene.key("calibration"), title, caption, x, y, layers, table, height=320, narrow=True)


def _overlaid_chart(scene: Scene, smooths: list[tuple[Series, Smooth]]) -> Chart:
    x, y, perfect = _frame(scene, np.concatenate([part for _one, found in smooths for part in found[:2]]))
    lines = [[one.name, *map(defined, point)] for one, found in smooths for point in np.transpose(found)[::3]]
    of_amounts = scene.plan.task.target.is_amount
    return Chart(
        scene.key("calibration_curves"),
        _("Calibration curves") if of_amounts else _("Calibration curves for {outcome}", outcome=scene.outcome),
        sentences(
            scene.about,
            _("Each curve is smoothed. Below the dashed line, predictions are too high."),
            scene.weights_note,
        ),
        x,
        y,
        [perfect, *(Line(found.predicted, found.observed, one.colour, one.name) for one, found in smooths)],
        Grid([_("Name"), x.label, y.label, _("Low"), _("High")], lines),
        height=320,
        narrow=True,
    )
