"""The error split into bias and variance: a pair of bars for each model, and curves over a setting."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from cvstudio.analysis.diagnosis.bias_variance import Decomposition, DecompositionCurve
from cvstudio.analysis.diagnosis.curves import computed
from cvstudio.analysis.results import Results
from cvstudio.analysis.validation.scoring import defined
from cvstudio.i18n import _
from cvstudio.planning.plan import Plan
from cvstudio.report.blocks.chart import Axis, Bars, Chart, Layer, Line, Points, names_axis
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.learning.curve import left_out_note
from cvstudio.report.pages.learning.settings import falls, own_rule, setting_axis
from cvstudio.report.sentences.phrases import sentences

_ALIKE = 1.05
_BIAS, _VARIANCE = 2, 3  # places in the palette


def _leading(parts: Sequence[Decomposition]) -> np.ndarray:
    """Loss, bias and variance: for classes of the Brier score, where there is one. NaN where its fits failed."""
    shown = [part.brier for part in parts] if _has_brier(parts) else parts
    return np.array([(one.loss, one.bias, one.variance) if one else (np.nan,) * 3 for one in shown]).T


def _has_brier(parts: Sequence[Decomposition]) -> bool:
    return any(part.brier for part in parts)


def _adds_up(plan: Plan, parts: Sequence[Decomposition]) -> bool:
    return _has_brier(parts) or not plan.task.target.has_classes


def _loss_label(plan: Plan, parts: Sequence[Decomposition]) -> str:
    if _has_brier(parts):
        return _("Brier score")
    return _("Share of rows (0-1 loss)") if plan.task.target.has_classes else _("Mean squared error")


def _method(plan: Plan, parts: Sequence[Decomposition]) -> str:
    if _has_brier(parts):
        return _(
            "Each refit learns from a random half of the rows. Bias is the error in the probabilities that the refits "
            "share, noise included; variance is how they differ. The two add up to the Brier score."
        )
    return sentences(
        _("Bias is the error that refits on bootstrap samples share, noise included; variance is how they differ."),
        _("Variance can also turn a wrong class right, so the two need not add up.") * plan.task.target.has_classes,
    )


def _table(first: str, names: Sequence[str], parts: Sequence[Decomposition]) -> Grid:
    figures = ([*map(defined, own)] for own in _leading(parts).T)
    return Grid(
        [first, _("Total error"), _("Bias and noise"), _("Variance"), _("Refits")],
        [[name, *own, part.rounds] for name, own, part in zip(names, figures, parts, strict=True)],
    )


def _by_votes(plan: Plan, key: str, first: str, names: Sequence[str], parts: Sequence[Decomposition]) -> list[Grid]:
    """Beside a chart of the Brier score."""
    votes = [replace(part, brier=None) for part in parts]
    title = _("Bias and variance of the predicted class (0-1 loss)")
    why = _("It ignores probabilities, and its samples repeat rows, so it can rank variance otherwise than the chart.")
    grid = dataclasses.replace(
        _table(first, names, votes), title=title, caption=sentences(_method(plan, votes), why), key=key
    )
    return [grid] if _has_brier(parts) else []


def bars_blocks(results: Results) -> list[Block]:
    done = [(model, one) for model in results.ranked if (one := computed(results, "bias_variance", model))]
    failures: list[Block] = [
        Text(_("{model}: {problem}", model=model.name, problem=one.error), _("Bias and variance of each model"))
        for model, one in done
        if one.error
    ]
    models, parts = (
        [model for model, one in done if not one.error],
        [one.value for _model, one in done if not one.error],
    )
    if not parts:
        return failures
    at, names = np.arange(len(parts)), [model.name for model in models]
    loss, bias, variance = _leading(parts)
    layers: list[Layer]
    if not _adds_up(results.plan, parts):
        layers = [
            Bars(at - 0.18, bias, _BIAS, _("Bias and noise"), thickness=0.36, horizontal=True),
            Bars(at + 0.18, variance, _VARIANCE, _("Variance"), thickness=0.36, horizontal=True),
            Points(loss, at, "ink", _("Total error")),
        ]
    else:
        layers = [
            Bars(at, bias, _BIAS, _("Bias and noise"), horizontal=True),
            Bars(at, variance, _VARIANCE, _("Variance"), start=bias, horizontal=True),
        ]
    real = [place for place, model in enumerate(models) if not model.is_baseline and variance[place] >= 0]
    title = _("Bias and variance of each model")
    if len(real) > 1:
        title = _("{model} changes most from sample to sample", model=names[max(real, key=lambda one: variance[one])])
    tuned = _("Tuned models keep the settings that tuning chose.") if any(model.search for model in models) else ""
    chart = Chart(
        "bias_variance",
        title,
        sentences(_method(results.plan, parts), tuned),
        Axis(_loss_label(results.plan, parts)),
        names_axis(names),
        layers,
        _table(_("Model"), names, parts),
        height=90 + 36 * len(names),
    )
    return [chart, *_by_votes(results.plan, "bias_variance_votes", _("Model"), names, parts), *failures]


def curve_blocks(subject: Subject, curve: DecompositionCurve) -> list[Block]:
    plan, x = subject.results.plan, setting_axis(subject, curve.parameter, curve.values)
    at, labels = range(len(curve.values)), [label for _place, label in x.ticks or ()]
    loss, bias, variance = _leading(curve.parts)
    layers = [
        *own_rule(curve.values, curve.own),
        Line(at, bias, _BIAS, _("Bias and noise"), markers=True),
        Line(at, variance, _VARIANCE, _("Variance"), markers=True),
        Line(at, loss, "ink", _("Total error"), style="dashed"),
    ]
    title = _("{setting}: the total error is least at {value}", setting=x.label, value=labels[int(np.nanargmin(loss))])
    if np.nanmax(loss) <= _ALIKE * np.nanmin(loss):
        title = _("{setting}: the total error hardly changes", setting=x.label)
    chart = Chart(
        subject.key("bias_variance_curve", curve.parameter),
        title,
        sentences(
            _("{model}, refitted at each value.", model=subject.model.name),
            _("Simpler settings are at the left.") * bool(falls(curve.values) and variance[0] < variance[-1]),
            _method(plan, curve.parts),
            subject.tuning_note(),
            left_out_note(curve.left_out, curve.cause),
        ),
        x,
        Axis(
            _loss_label(plan, curve.parts),
            scale="log" if loss.max() > 50 * loss.min() and not plan.task.target.has_classes else "linear",
        ),
        layers,
        _table(x.label, labels, curve.parts),
    )
    return [chart, *_by_votes(plan, subject.key("bias_variance_votes", curve.parameter), x.label, labels, curve.parts)]
