"""The chart that all curves share: training against validation, each with its band."""

import math
from collections.abc import Sequence

import numpy as np

from cvstudio.analysis.diagnosis.curves import Curve, Trace
from cvstudio.analysis.diagnosis.learning_curve import LearningCurveResult
from cvstudio.catalog.metrics import Metric
from cvstudio.i18n import Message, _, listing, ngettext
from cvstudio.report.blocks.chart import Axis, Chart, Layer, Line, Numbers
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.sentences.phrases import colour_of, metric_label, sentences, value_text
from cvstudio.study import Param


def splits_note(count: int, own: bool, subject: Subject) -> str:
    every = len(subject.results.plan.splits)
    if not own:
        return _("It uses {count} folds in place of the study's many small splits.", count=count)
    return _("It uses {count} of the study's {every:,} splits.", count=count, every=every) if count < every else ""


def left_out_note(points: Sequence[Param], cause: Message | None) -> str:
    if not points:
        return ""
    return ngettext(
        "The point at {points} is left out, because a fit failed. {reason}",
        "The points at {points} are left out, because fits failed. {reason}",
        len(points),
        points=listing(map(value_text, points)),
        reason=cause,
    )


def _starts_late(curve: Curve) -> bool:
    """The user did not choose a learning curve's smallest sizes, so advice on the model's settings would mislead."""
    sizes = curve.left_out
    return (
        isinstance(curve, LearningCurveResult) and bool(sizes) and all(int(str(size)) < curve.rows[0] for size in sizes)
    )


def _limits(metric: Metric, trace: Trace) -> tuple[float, float] | None:
    """Where a few wild errors would flatten the rest of the curve, an axis that cuts them off."""
    losses = [metric.loss(score) for score in trace.validation if score is not None]
    if (
        metric.better == "nearer_zero"
        or metric.is_inverse_root
        or math.isfinite(metric.high - metric.low)
        or not losses
    ):
        return None
    reach = 3 * max(sorted(losses)[len(losses) // 3], 0.5 if metric.better == "higher" else 0)
    if max(losses) <= 2 * reach or not reach:
        return None
    low, high = sorted(map(metric.with_loss, (0, reach)))
    return low, high


def curve_chart(
    subject: Subject,
    curve: Curve,
    key: str,
    title: str,
    reading: str,
    x: Axis,
    positions: Numbers,
    labels: Sequence[Cell],
    marks: Sequence[Layer] = (),
) -> Chart:
    """`reading` opens the caption, and `labels` stand for the positions in the table."""
    metric, trace = subject.metric, curve.by_metric[subject.metric.key]

    def line(scores: list[float | None], sds: list[float | None], is_training: bool) -> Line:
        means, spreads = np.array(scores, float), np.array(sds, float)
        band = (np.maximum(means - spreads, metric.low), np.minimum(means + spreads, metric.high))
        if is_training:
            return Line(positions, means, "neutral", _("Training"), band, "dashed", markers=True)
        return Line(positions, means, colour_of(subject.model), _("Validation"), band, markers=True)

    y = Axis(metric_label(subject.results.plan, metric), limits=_limits(metric, trace))
    has_bands = any(sd is not None for sd in trace.validation_sd)
    caption = sentences(
        reading,
        _("Lower is better.") if metric.better == "lower" else "",
        _("Bands are one standard deviation between splits.") if has_bands else "",
        _("The worst scores lie beyond the axis.") if y.limits else "",
        splits_note(curve.splits, curve.own_splits, subject),
        subject.tuning_note(),
        _("Smaller training sets were too small for this model.")
        if _starts_late(curve)
        else left_out_note(curve.left_out, curve.cause),
    )
    table = Grid(
        [x.label, _("Training"), _("Training SD"), _("Validation"), _("Validation SD")],
        list(zip(labels, trace.train, trace.train_sd, trace.validation, trace.validation_sd, strict=True)),
    )
    lines = [line(trace.train, trace.train_sd, True), line(trace.validation, trace.validation_sd, False)]
    return Chart(key, title, caption, x, y, [*marks, *lines], table)
