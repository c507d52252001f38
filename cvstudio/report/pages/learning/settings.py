"""The curves against a model's complexity and against how long it trains."""

import math
import re
import unicodedata
from collections.abc import Sequence

from cvstudio.analysis.diagnosis.axes import axes_of, natural_axis
from cvstudio.analysis.diagnosis.setting_curves import Peak, SettingCurve, flexible_end, peak
from cvstudio.i18n import _
from cvstudio.report.blocks.chart import Axis, Layer, Rule, Zone
from cvstudio.report.blocks.document import Block
from cvstudio.report.blocks.view import Chosen, Control, pick
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.learning.curve import curve_chart
from cvstudio.report.sentences.phrases import sentences
from cvstudio.report.sentences.settings import setting_label, setting_of, setting_text
from cvstudio.study import Param

_MOST_POINTS = 100


def pick_setting(subject: Subject, chosen: Chosen) -> Control | None:
    """None for a model that cannot be made more or less flexible."""
    plan, learner = subject.results.plan, subject.results.learner(subject.model)
    if natural_axis(plan, learner) is None:
        return None
    options = [(name, _(parameter.label)) for name, parameter in axes_of(plan, learner).items()]
    return pick("parameter", _("Setting"), options, chosen, _("The setting that is varied along the curve."))


def typed_points(subject: Subject, name: str, chosen: Chosen) -> tuple[Control, list[Param]] | None:
    """The field for a numeric setting's own points, and the values in it that the setting can take."""
    parameter, key = setting_of(subject.results.plan, subject.model.model, name), f"points_{name}"
    if parameter is None or parameter.type not in ("integer", "number"):
        return None
    text = unicodedata.normalize("NFKC", str(chosen.get(key, "")))
    numbers = sorted({float(number) for number in re.findall(r"\d*\.?\d+(?:e-?\d+)?", text)})[:_MOST_POINTS]
    values = [int(one) if parameter.type == "integer" and one.is_integer() else one for one in numbers]
    help = _("The values at which to draw the curve, such as 1, 3, 5, 9.")
    return Control(key, _("Points"), text, kind="text", help=help), [one for one in values if parameter.accepts(one)]


def setting_axis(subject: Subject, name: str, values: Sequence[Param]) -> Axis:
    """The values at equal steps, as they may be words, or numbers of very different sizes."""
    setting = subject.results.plan, subject.model.model, name
    labels = [setting_text(*setting, value) for value in values]
    return Axis(setting_label(*setting), list(enumerate(labels)), (-0.4, len(values) - 0.6))


def falls(values: Sequence[Param]) -> bool:
    """An axis runs from rigid to flexible, which for some settings is from high numbers to low."""
    return _size(values[0]) > _size(values[-1])


def own_rule(values: Sequence[Param], own: Param | None) -> list[Layer]:
    return [Rule("x", values.index(own), _("In the study"))] if own is not None and own in values else []


def _size(value: Param) -> float:
    """A word, such as that for no limit, comes after any number."""
    return value if isinstance(value, int | float) else math.inf


def _sides(top: Peak, count: int, direction: int) -> list[Layer]:
    """The values that are clearly worse are shaded. A side that has none is only named."""
    faults = [_("Underfitting"), _("Overfitting")][::direction]
    sides = [_("Underfitting side"), _("Overfitting side")][::direction]
    start, end = -0.4, count - 0.6
    return [
        Zone(start, top.first - 0.5, faults[0]) if top.first else Zone(start, start, sides[0]),
        Zone(top.last + 0.5, end, faults[1]) if top.last < count - 1 else Zone(end, end, sides[1]),
    ]


def complexity_blocks(subject: Subject, curve: SettingCurve) -> list[Block]:
    x, top = setting_axis(subject, curve.parameter, curve.values), peak(curve, subject.metric)
    labels, count = [label for _place, label in x.ticks or ()], len(curve.values)
    parameter, marks = (
        setting_of(subject.results.plan, subject.model.model, curve.parameter),
        own_rule(curve.values, curve.own),
    )
    direction = 0 if parameter and parameter.type in ("choice", "flag") else flexible_end(curve, subject.metric)
    if top and direction:
        marks += _sides(top, count, direction)
    if top is None or count == 1:
        title = _("Scores against {setting}", setting=x.label)
    elif top.last - top.first == count - 1:
        title = _("{setting}: no clear difference", setting=x.label)
    elif top.last > top.first and direction:
        first, last = sorted((top.first, top.last), key=lambda place: _size(curve.values[place]))
        title = _("{setting}: best from {first} to {last}", setting=x.label, first=labels[first], last=labels[last])
    else:
        title = _("{setting}: best at {value}", setting=x.label, value=labels[top.best])
    reading = sentences(
        _("{model}, refitted at each value.", model=subject.model.name),
        _("Simpler settings are at the left.") * (direction > 0 and falls(curve.values)),
        _("A value picked from this chart looks better than it is: tune the model for a fair score."),
    )
    key = subject.key("complexity_curve", curve.parameter)
    return [curve_chart(subject, curve, key, title, reading, x, range(count), labels, marks)]


def iteration_blocks(subject: Subject, curve: SettingCurve) -> list[Block]:
    stops, top = [int(str(value)) for value in curve.values], peak(curve, subject.metric)
    marks: list[Layer] = []
    if top is None:
        title = _("Scores against the rounds of training")
    elif top.first == len(stops) - 1:
        title = _("Still improving at round {round:,}", round=stops[-1])
    elif top.last == len(stops) - 1:
        title = _("Training past round {round:,} adds little", round=stops[top.first])
        marks = [Rule("x", stops[top.first], _("Stop here"), "good")]
    else:
        title = _("Best to stop at about round {round:,}", round=stops[top.best])
        marks = [Rule("x", stops[top.best], _("Stop here"), "good"), Zone(stops[top.last], stops[-1], _("Overfitting"))]
    reading = _(
        "{model}, stopped after more and more rounds; the study allows it {own}.",
        model=subject.model.name,
        own=curve.own,
    )
    x = Axis(_("Rounds of training"), scale="log")
    return [curve_chart(subject, curve, subject.key("iteration_curve"), title, reading, x, stops, stops, marks)]
