"""A nomogram: an equation as scales of points that add up to a prediction."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from cvstudio.analysis.model.coefficients import Coefficient, CoefficientsResult
from cvstudio.analysis.model.terms import Term, spline_of, terms_of
from cvstudio.catalog.metrics.formulas import Floats
from cvstudio.engine.explaining.equation import GAP, Equation
from cvstudio.errors import Mend
from cvstudio.estimators.survival import log_hazard_from, risk_from
from cvstudio.i18n import _, message
from cvstudio.planning.plan import Plan
from cvstudio.report.blocks.chart import Axis, Chart, Labels, Line
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.model.wording import (
    axis_name,
    exact_text,
    fitted_on,
    input_name,
    input_text,
    levels_text,
    prediction_label,
    risk_label,
)
from cvstudio.report.sentences.phrases import sentences
from cvstudio.report.writers.tables import character_width
from cvstudio.targets.survival import as_follow_up

_MOST_SCALES, _MOST_LINES = 16, 28
_MARGIN = 6  # points, to either side
_LETTER = 1.3  # about how many points a letter is wide
_LONGEST_LABEL = 18
_CHANCES = np.array([0.5, 0.1, 0.9, 0.3, 0.7, 0.01, 0.99, 0.05, 0.95, 0.2, 0.8, 0.4, 0.6, 0.02, 0.001, 0.999, 0.005])
_EXTREMES = (0.0001, 0.9999)
_USUAL_ROWS = (0.025, 0.975)  # an axis of chances reaches at least from one of these quantiles to the other
_TIER = 0.3  # of labels, as a share of the distance between two scales


class _Label(NamedTuple):
    middle: float
    tier: int  # counted from the line; negative above it
    text: str


class _Scale(NamedTuple):
    name: str
    at: Floats  # parts of the sum, and later points
    texts: list[str]
    are_levels: bool = False


def round_values(ends: Floats, most: int) -> Floats:
    """Evenly spaced round numbers that reach from one end to the other."""
    low, high = ends
    if low == high:
        return np.array([low])
    power = 10.0 ** np.floor(np.log10((high - low) / most))
    step = next(power * size for size in (1, 2, 5, 10) if (high - low) / (power * size) <= most)
    return np.arange(np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9) + 1) * step


def _ticks(plan: Plan, found: CoefficientsResult, place: int, wild: list[Term | None]) -> list[tuple[float, str]]:
    """An input's values, with their labels."""
    task, equation = plan.task, found.equation
    if place >= task.numeric_inputs:
        terms = terms_of(equation, found.level_rows)
        own = [term.levels for term in terms if term.input == place and not term.times and term not in wild]
        return [(np.nan if levels[0] == GAP else levels[0], levels_text(task, place, levels)) for levels in own]
    values = np.nan_to_num(task.X[plan.development, place], nan=equation.fills[place])
    # A few far values would squeeze every other scale.
    low, high = np.quantile(values, [0.005, 0.995], method="nearest")
    ticks = np.unique(values)
    ticks = ticks if len(ticks) <= 6 or low == high else round_values(np.array([low, high]), 10)
    if equation.gaps[place, 0] and Term(place, "gap") not in wild:
        ticks = np.append(ticks, np.nan)
    return [(tick, input_text(task, place, tick)) for tick in ticks]


def _column_scales(plan: Plan, found: CoefficientsResult, wild: list[Term | None]) -> Iterator[list[_Scale]]:
    """For each column, its scales, of which a row is read on one: by the level that it interacts with, or where a
    spline turns back, by its value.
    """
    task, equation = plan.task, found.equation
    partners = {min(one.inputs): max(one.inputs) for one in equation.interactions}
    for place in [place for place in np.flatnonzero(equation.used).tolist() if place not in partners.values()]:
        (values, texts), scales = zip(*_ticks(plan, found, place, wild) or [(np.nan, "")], strict=True), []
        rows, other = np.full((len(values), len(task.inputs)), np.nan), partners.get(place)
        rows[:, place] = values
        for level, text in [(np.nan, "")] if other is None else _ticks(plan, found, other, wild):
            name, own = axis_name(task, place), [place]
            if other is not None:
                rows[:, other], name, own = level, f"{name} ({input_name(task, other)} = {text})", [place, other]
            parts = equation.parts(rows)[:, own, 0].sum(axis=1)
            turns = np.flatnonzero(np.diff(np.sign(np.diff(parts))) * bool(spline_of(equation, place))) + 1
            for first, last in pairwise([0, *turns, len(parts) - 1]):
                span = f", {texts[first]}–{texts[last]}" * bool(len(turns))
                piece = slice(first, last + 1)
                scales.append(_Scale(name + span, parts[piece], [*texts[piece]], place >= task.numeric_inputs))
        yield scales


def nomogram(subject: Subject, found: CoefficientsResult, listed: list[Coefficient]) -> list[Block]:
    """For an equation with one sum."""
    plan, equation = subject.results.plan, found.equation
    if equation.competing is not None:
        return [_needs_one_sum(plan)]
    if (count := int(equation.used.sum())) > _MOST_SCALES:
        text = _(
            "A nomogram can hold {most} columns, and this equation has {count:,}. Use a model with fewer.",
            most=_MOST_SCALES,
            count=count,
        )
        return [Text(text, _("Nomogram"))]
    crossed = [place for one in equation.interactions for place in one.inputs]
    if len(set(crossed)) < len(crossed) or any(max(one.inputs) < len(equation.slopes) for one in equation.interactions):
        text = _("A nomogram can show an interaction only with a category, and only one for each column.")
        return [Text(text, _("Nomogram"))]
    wild = [one.term for one in listed if one.is_wild]
    columns = list(_column_scales(plan, found, wild))
    spans = [np.concatenate([scale.at for scale in own]) for own in columns]
    if not (point := max((float(np.ptp(span)) for span in spans), default=0) / 100):
        return []
    start = float(equation.intercept[0] + sum(span.min() for span in spans))  # the sum at no points
    scales = [
        scale._replace(at=(scale.at - span.min()) / point)
        for own, span in zip(columns, spans, strict=True)
        for scale in own
    ]
    reached = (equation.sums(plan.task.X[plan.development])[:, 0] - start) / point
    totals, hundred = round_values(np.quantile(reached, [0.005, 0.995]).clip(0), 10), np.arange(0.0, 101, 10)
    if len(totals) < 2:
        return []
    total = _Scale(_("Total points"), totals, [*map(exact_text, totals)])
    ends, usual = start + point * totals[[0, -1]], start + point * np.quantile(reached, _USUAL_ROWS)
    outcomes = [scale._replace(at=(scale.at - start) / point) for scale in _outcome_scales(plan, equation, ends, usual)]
    below = [scale._replace(at=100 * (scale.at - totals[0]) / np.ptp(totals)) for scale in (total, *outcomes)]
    every = [_Scale(_("Points for a column"), hundred, [*map(exact_text, hundred)]), *scales, *below]
    drawn = [(scale, _placed(scale)) for scale in every if len(scale.at)]
    # Each tier of labels beyond the first needs room of its own.
    above, under = (
        _TIER * np.array([max(1, *(side * label.tier for label in placed.values())) - 1 for _scale, placed in drawn])
        for side in (-1, 1)
    )
    lines = np.cumsum(1 + above + under) - under - 1
    if (depth := lines[-1] + under[-1]) >= _MOST_LINES:
        return [Text(_("The categories have too many levels to draw. Merge some."), _("Nomogram"))]
    cells = [
        [scale.name, scale.texts[tick], float(scale.at[tick])]
        for scale in (*scales, *outcomes)
        for tick in np.argsort(scale.at)
    ]
    caption = sentences(
        fitted_on(plan, subject.model.name),
        _(
            "Find each column's value on its line, and read its points straight above. Add them up, find the total, "
            "and read the prediction straight below it."
        ),
        _("Where a column has several lines, use only the one that fits.") * (len(scales) > len(columns)),
        _("The total gives S = {start} + {point} × points.", start=exact_text(start, 6), point=exact_text(point, 6))
        if equation.thresholds is None
        else "",
        _("Levels with separation are left out.") if wild else "",
    )
    chart = Chart(
        subject.key("nomogram"),
        _("Nomogram"),
        caption,
        Axis(ticks=[], limits=(-_MARGIN, 100 + _MARGIN)),
        Axis(
            ticks=[*zip(lines.tolist(), (scale.name for scale, _placed in drawn), strict=True)],
            limits=(-0.7, depth + 0.7),
            downward=True,
        ),
        [layer for line, pair in zip(lines, drawn, strict=True) for layer in _layers(line, *pair)],
        Grid([_("Column"), _("Value"), _("Points for a column")], cells),
        height=round(116 + 46 * depth),
    )
    return [chart]


def _needs_one_sum(plan: Plan) -> Text:
    text = _(
        "A cause-specific model's risk follows from two equations, so it has no nomogram. Fine-Gray regression has one."
    )
    if any(model.kind == "fine_gray" for model in plan.models):
        return Text(text, _("Nomogram"))
    models = [*(model.written() for model in plan.models), {"kind": "fine_gray"}]
    return Text(text, _("Nomogram"), actions=[Mend(message("Add Fine-Gray regression"), {"models": models})])


def _outcome_scales(plan: Plan, equation: Equation, ends: Floats, usual: Floats) -> list[_Scale]:
    """Placed by the sum, between its `ends`: one for each horizon, or for each threshold between ordered classes."""
    label = prediction_label(plan, equation.classes[1] if equation.classes else None)
    if equation.link == "identity":
        values = round_values(ends, 8)
        values = values[(ends[0] <= values) & (values <= ends[1])]
        return [_Scale(label, values, [*map(exact_text, values)])]
    shifts: Iterable[tuple[str, float]] = [(label, 0)]
    if equation.thresholds is not None:
        names = map(plan.task.target.contrast_name, equation.classes[1:])
        shifts = zip((_("Probability of {outcome}", outcome=one) for one in names), -equation.thresholds, strict=True)
    elif equation.shifts is not None:
        labels = (risk_label(plan, time) for time in as_follow_up(plan.task.target).horizons)
        shifts = zip(labels, equation.shifts, strict=True)
    chance_of, sum_of = (risk_from, log_hazard_from) if equation.link == "log_hazard" else (expit, logit)
    marked = [(name, shift, _chances(chance_of(ends + shift), chance_of(usual + shift))) for name, shift in shifts]
    return [_Scale(name, sum_of(ticks) - shift, [*map(exact_text, ticks)]) for name, shift, ticks in marked]


def _chances(ends: Floats, usual: Floats) -> Floats:
    """Round ones between the ends, the most wanted first. The outermost take in the usual rows."""
    (low, high), (least, most) = ends.clip(*_EXTREMES), usual.clip(*_EXTREMES)
    first = next((one for one in _rounded_up(low) if one <= least), low)
    last = next((-one for one in _rounded_up(-high) if -one >= most), high)
    between = np.append(_CHANCES, round_values(np.array([first, last]), 8).round(12))
    ticks = [float(f"{first:.4g}"), float(f"{last:.4g}"), *between[(first < between) & (between < last)]]
    return np.array([*dict.fromkeys(ticks)] if first < last else [])


def _rounded_up(value: float) -> list[float]:
    """To ever more decimals."""
    return [math.ceil(value * 10**digits - 1e-9) / 10**digits for digits in range(1, 7)]


def _placed(scale: _Scale) -> dict[int, _Label]:
    """For the ticks whose labels fit, the ends first. Every level gets one, in as many tiers as that takes."""
    placed: dict[int, _Label] = {}
    ends = [int(scale.at.argmin()), int(scale.at.argmax())]
    for tick in dict.fromkeys([*ends, *range(len(scale.at))]):
        text = scale.texts[tick]
        text = text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
        middle = float(np.clip(scale.at[tick], _half(text) - _MARGIN, 100 + _MARGIN - _half(text)))
        taken = {one.tier for one in placed.values() if abs(middle - one.middle) < _half(text) + _half(one.text)}
        count = 2 * len(scale.at) if scale.are_levels else 1 + (tick in ends)
        tiers = ((place // 2 + 1) * (1 if place % 2 else -1) for place in range(count))
        if tier := next((tier for tier in tiers if tier not in taken), None):
            placed[tick] = _Label(middle, tier, text)
    return placed


def _half(text: str) -> float:
    return _LETTER * (character_width(text) + 1) / 2


def _layers(line: float, scale: _Scale, placed: dict[int, _Label]) -> list[Line | Labels]:
    """Only ticks with a label are drawn."""
    at, (middles, tiers, texts) = scale.at[list(placed)], zip(*placed.values(), strict=True)
    sides, gaps = np.sign(tiers), np.full(len(at), np.nan)
    across = np.append([0 if scale.are_levels else at.min(), at.max(), np.nan], np.c_[at, at, gaps])
    down = np.append([0, 0, np.nan], np.c_[0 * sides, 0.11 * sides, gaps])
    return [
        Line(across, line + down, "neutral"),
        Labels(middles, line + 0.26 * sides + _TIER * (tiers - sides), texts),
    ]
