"""Phrases that several pages share."""

import math
from collections.abc import Iterable, Sized

from cvstudio.analysis.results import Best, ModelResult, Results, Score
from cvstudio.analysis.rounding import number_text
from cvstudio.catalog.metrics import Metric
from cvstudio.i18n import _
from cvstudio.planning.plan import Plan
from cvstudio.report.blocks.chart import Colour
from cvstudio.report.sentences.times import label_with_horizon
from cvstudio.study import Param


def colour_of(model: ModelResult) -> Colour:
    return "neutral" if model.is_baseline else model.place


def metric_label(plan: Plan, metric: Metric) -> str:
    """With the positive class, where the metric depends on it, or with the horizon."""
    if named := label_with_horizon(plan, metric.key):
        return named
    if plan.task.positive is None or not (metric.two_classes_only or metric.needs == "ranking"):
        return _(metric.label)
    return _("{metric} for “{positive}”", metric=_(metric.label), positive=plan.task.classes[plan.task.positive])


def positive_note(plan: Plan) -> str:
    task = plan.task
    return "" if task.positive is None else _("“{positive}” counts as positive.", positive=task.classes[task.positive])


def metric_axis(plan: Plan, metric: Metric) -> str:
    label = metric_label(plan, metric)
    if metric.better == "nearer_zero":
        return _("{metric} (nearer 0 is better)", metric=label)
    if metric.better == "higher":
        return _("{metric} (higher is better)", metric=label)
    return _("{metric} (lower is better)", metric=label)


def decimals_for(estimate: float | None, low: float | None, high: float | None) -> int | None:
    """No more decimal places than the interval's width supports; None where fixed places do not suit."""
    if estimate is None or low is None:
        return None
    high = 2 * estimate - low if high is None else high
    size, width = max(abs(low), abs(high)), high - low
    if not width or not 1e-5 <= size < 1e12:
        return None
    # However wide the interval, a small estimate keeps two digits.
    finest = min(width * 2.5, max(abs(estimate), width / 20) if low >= 0 else math.inf)
    return min(8, max(0, 1 - math.floor(math.log10(finest)), 2 if size <= 1 else 0))


def table_decimals(estimate: float | None, low: float | None, high: float | None) -> int | None:
    """Three places for a score below 10, and three digits for a larger one; more if its interval is that narrow."""
    supported = decimals_for(estimate, low, high)
    if supported is None:
        return None
    return max(supported, len(number_text(estimate).partition(".")[2]))


def score_decimals(results: Results, metric: Metric) -> int | None:
    """Every model is shown as finely as the first that has an interval."""
    scores = (model.scores[metric.key] for model in results.ranked)
    places = (table_decimals(score.estimate, score.low, score.high) for score in scores)
    return next((count for count in places if count is not None), None)


def with_interval(
    estimate: float | None, low: float | None, high: float | None, decimals: int | None = None, named: bool = False
) -> str:
    """Give `decimals` to make a column of these line up. In a paper's sentences, the interval is `named`."""
    decimals = decimals_for(estimate, low, high) if decimals is None else decimals

    def text(value: float | None) -> str:
        if value is None or decimals is None or abs(value) >= 1e12:
            return number_text(value)
        return f"{value:z,.{decimals}f}".replace("-", "−")

    if estimate is None or low is None or low == high:
        return text(estimate)
    values = {"estimate": text(estimate), "low": text(low), "high": text(high)}
    if high is None:
        return (
            _("{estimate} (95% CI at least {low})", **values) if named else _("{estimate} (at least {low})", **values)
        )
    if low < 0:
        return (
            _("{estimate} (95% CI {low} to {high})", **values) if named else _("{estimate} ({low} to {high})", **values)
        )
    return _("{estimate} (95% CI {low}–{high})", **values) if named else f"{text(estimate)} ({text(low)}–{text(high)})"


def score_text(score: Score, named: bool = False) -> str:
    ends = score.estimate, score.low, score.high
    return with_interval(*ends, table_decimals(*ends), named)


def open_end_note(scores: Iterable[Score | Best]) -> str:
    if not any(score.low is not None and score.high is None for score in scores):
        return ""
    return _("With a long tail, a few rows not yet met could make a squared error far larger, so it has no upper end.")


def with_spread(mean: float, sd: float | None) -> str:
    """Both to the same decimal places."""
    text = number_text(mean)
    if sd is None:
        return text
    return f"{text} ± {number_text(sd)}" if "e" in text else f"{text} ± {sd:,.{len(text.partition('.')[2])}f}"


def p_text(p: float | None) -> str:
    return _("undefined") if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_statement(p: float) -> str:
    return f"p {p_text(p)}" if p < 0.001 else f"p = {p_text(p)}"


def chance_text(chance: float | None) -> str:
    """Never 0% or 100%, which would claim certainty."""
    if chance is None:
        return _("undefined")
    return "< 1%" if chance < 0.01 else "> 99%" if chance > 0.99 else f"{chance:.0%}"


def value_text(value: Param) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(value_text, value))}]"
    return f"{value:.4g}" if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)


def top_drawn(shown: Sized, every: Sized) -> str:
    return _("The top {shown} of {count:,} are drawn.", shown=len(shown), count=len(every)) * (len(shown) < len(every))


def top_listed(shown: Sized, every: Sized) -> str:
    return _("The top {shown} of {count:,} are listed.", shown=len(shown), count=len(every)) * (len(shown) < len(every))


def sentences(*parts: str) -> str:
    """Whole sentences as one paragraph. Chinese puts no space between them."""
    return "".join(part if part.endswith("。") else f"{part} " for part in parts if part).rstrip()
