"""The tables of characteristics: the rows described by cohort and by outcome."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from cvstudio.analysis import characteristics as statistics
from cvstudio.analysis.characteristics import Test, Tested
from cvstudio.analysis.predictions.follow_up import length_of_follow_up
from cvstudio.analysis.results import Results
from cvstudio.analysis.rounding import number_text
from cvstudio.catalog.metrics.formulas import Floats
from cvstudio.catalog.models.existing import columns_used
from cvstudio.data.reading.table_steps import natural_key
from cvstudio.data.task import Indices
from cvstudio.i18n import N_, _, listing
from cvstudio.naming import column_label
from cvstudio.planning.plan import Plan
from cvstudio.planning.rows.cohorts import cohorts_of
from cvstudio.project.options import ReportOptions
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.sentences.follow_up import headed_ends
from cvstudio.report.sentences.phrases import p_text, sentences
from cvstudio.report.sentences.times import time_label
from cvstudio.targets.classes import label_text

INDENT = "\u2003"
_MOST_COLUMNS, _MOST_LEVELS, _MOST_CLASSES = 60, 12, 6
_MOST_GRADES = 5  # a column with no more whole numbers than this is counted, not averaged
_NONE = "–"
_TESTS: dict[Test, str] = {
    "welch": N_("Welch's t test for means"),
    "welch_anova": N_("Welch's analysis of variance for means"),
    "mann_whitney": N_("the Mann-Whitney test for medians"),
    "kruskal": N_("the Kruskal-Wallis test for medians"),
    "chi_squared": N_("Pearson's chi-squared test for counts"),
    "fisher": N_("Fisher's exact test where an expected count is below 5"),
    "fisher_sampled": N_("Fisher's test on 9,999 random tables for larger tables with an expected count below 5"),
}


class RowSet(NamedTuple):
    name: str
    rows: Indices


@dataclass
class _Table:
    """Built a characteristic at a time. The first `uncompared` sets are only described."""

    plan: Plan
    options: ReportOptions
    sets: Sequence[RowSet]
    contrasts: dict[str, Sequence[int]]  # for each column of standardised differences, the sets that it compares
    uncompared: int = 0
    lines: list[list[Cell]] = field(default_factory=list)
    tests: set[Test] = field(default_factory=set)
    has_gaps: bool = False

    @property
    def has_p(self) -> bool:
        return self.options.p_values and bool(self.contrasts) and are_independent(self.plan)

    def add(self, name: str, cells: Sequence[str] = (), comparisons: Sequence[str] = ()) -> None:
        line: list[Cell] = [name, *(cells or [""] * len(self.sets)), *comparisons]
        self.lines.append(line + [""] * (1 + len(self.sets) + len(self.contrasts) + self.has_p - len(line)))

    def _comparisons(
        self, difference: Callable[[Sequence[int]], float], test: Callable[[], Tested | None]
    ) -> list[str]:
        sizes = map(difference, self.contrasts.values())
        cells = [_NONE if math.isnan(size) else "∞" if math.isinf(size) else f"{size:.2f}" for size in sizes]
        if self.has_p:
            tested = test()
            self.tests |= {tested.test} if tested else set()
            cells.append(p_text(tested.p) if tested else _NONE)
        return cells

    def add_column(self, name: str) -> None:
        column, named = self.plan.task.frame[name], self.plan.study.data.level_labels.get(name, {})
        if self.plan.task.kinds[name] == "date":
            days = ((column - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1).as_unit("s")).to_numpy(float)
            self.add_numbers(name, days, are_days=True)
        elif self.plan.task.kinds[name] == "number" and not _holds_codes(column, bool(named)):
            self.add_numbers(name, column.to_numpy(float))
        else:
            codes, levels = pd.factorize(column, sort=True)
            texts = [*map(label_text, levels.tolist())]
            if self.plan.task.kinds[name] == "number":
                self.add_levels(name, codes, [named.get(text, text) for text in texts])
            else:
                order = (
                    _label_order(texts) if named and not self.plan.study.data.orders.get(name) else range(len(texts))
                )
                self.add_levels(name, np.append(np.argsort(order), -1)[codes], [texts[place] for place in order])
        if any(column.iloc[one.rows].hasnans for one in self.sets):
            self.has_gaps = True
            self.add(INDENT + _("Missing"), self.shares(column.isna().to_numpy()))

    def add_numbers(self, name: str, values: Floats, are_days: bool = False) -> None:
        known = [one.rows[np.isfinite(values[one.rows])] for one in self.sets]
        sets, weights = [values[rows] for rows in known], [*map(self.plan.task.weights_of, known)]
        usual = values[self.plan.development]
        usual, summary = usual[np.isfinite(usual)], self.options.summary
        by_rank = are_days or summary == "median" or (summary == "auto" and statistics.is_skewed(usual))
        if by_rank:
            title = _("{name}, median (quartiles)", name=column_label(name))
            quartiles = [*map(statistics.quartiles, sets, weights)]
            text = _date_text if are_days else _number_writer(usual, [value for one in quartiles for value in one])
            cells = [_quartiles(one, text) for one in quartiles]
        else:
            title, text = _("{name}, mean (SD)", name=column_label(name)), _number_writer(usual)
            cells = [
                _NONE if math.isnan(mean) else f"{text(mean)} ({_NONE if math.isnan(sd) else text(sd)})"
                for mean, sd in map(statistics.mean_and_sd, sets, weights)
            ]
        comparisons = self._comparisons(
            lambda places: statistics.difference_of_numbers(
                [sets[at] for at in places], [weights[at] for at in places]
            ),
            lambda: statistics.compare_numbers(sets[self.uncompared :], by_rank),
        )
        self.add(title, cells, comparisons)

    def add_levels(self, name: str, codes: Indices, levels: Sequence[str]) -> None:
        """A code of −1 is a gap."""
        counts = self._tally(codes, len(levels), False)
        totals = counts.sum(axis=0)
        shown = np.flatnonzero(totals)
        if len(shown) > _MOST_LEVELS:
            # A rare level could be one person's.
            common = np.sort(np.argsort(-totals, kind="stable")[: _MOST_LEVELS - 1])
            shown = common[np.max(counts[:, common], axis=0) > 1]
        names = [levels[place] for place in shown.tolist()] + [_("Other levels")] * bool(
            len(shown) < np.count_nonzero(totals)
        )
        merged = np.append(np.full(len(levels), len(shown)), -1)
        merged[shown] = np.arange(len(shown))
        counts, weights = (self._tally(merged[codes], len(names), is_weighted) for is_weighted in (False, True))
        comparisons = self._comparisons(
            lambda places: statistics.difference_of_levels(weights[list(places)]),
            lambda: statistics.compare_levels(counts[self.uncompared :]),
        )
        self.add(_("{name}, n (%)", name=column_label(name)), (), comparisons)
        for level, own, weight in zip(names, counts.T, weights.T, strict=True):
            self.add(INDENT + level, [*map(_share, own, weights.sum(axis=1), weight)])

    def _tally(self, codes: Indices, levels: int, is_weighted: bool) -> statistics.Counts:
        weights = (self.plan.task.weights_of(one.rows) if is_weighted else None for one in self.sets)
        return np.array(
            [np.bincount(codes[one.rows] + 1, own, levels + 1)[1:] for one, own in zip(self.sets, weights, strict=True)]
        )

    def shares(self, applies: np.ndarray) -> list[str]:
        """Of each set's rows."""
        counts, weights = (self._tally(applies.astype(np.intp), 2, is_weighted) for is_weighted in (False, True))
        return [*map(_share, counts[:, 1], weights.sum(axis=1), weights[:, 1])]

    def add_predictors(self) -> None:
        task, data = self.plan.task, self.plan.study.data
        if data.group:
            subjects = [f"{task.frame[data.group].iloc[one.rows].nunique():,}" for one in self.sets]
            self.add(_("Different values of “{column}”", column=data.group), subjects)
        for name in _described(self.plan)[:_MOST_COLUMNS]:
            self.add_column(name)

    def grid(self, key: str, title: str, *notes: str) -> Grid:
        count, weight = len(_described(self.plan)), self.plan.study.data.weight
        headers = [_("Characteristic"), *(f"{one.name}\n(n = {len(one.rows):,})" for one in self.sets), *self.contrasts]
        tests = listing(_(text) for test, text in _TESTS.items() if test in self.tests)
        caption = sentences(
            _("A level's percentage is of the rows that have a value; that of missing values is of all rows.")
            * self.has_gaps,
            _("SMD is the absolute standardised mean difference.") * bool(self.contrasts),
            *notes,
            _("The p values are two-sided and unadjusted, from {tests}.", tests=tests) * bool(self.tests),
            _(
                "Counts are of rows. Percentages, means, quartiles and differences are weighted by “{column}”.",
                column=weight,
            )
            * bool(weight),
            (
                _("No p values are given, because the usual tests do not hold with sampling weights.")
                if weight
                else _("No p values are given, because the rows are not independent.")
            )
            * (self.options.p_values and bool(self.contrasts) and not self.has_p),
            _("The first {shown} of {count:,} predictors are described.", shown=_MOST_COLUMNS, count=count)
            * (count > _MOST_COLUMNS),
        )
        return Grid(headers + [_("p")] * self.has_p, self.lines, title, caption, key=key)


def _described(plan: Plan) -> list[str]:
    """The predictors, and any column that only one model or existing score uses. Free text would be quoted whole."""
    shared = plan.study.data.features or []
    names = dict.fromkeys([*shared, *(name for model in plan.models for name in columns_used(model, shared))])
    return [name for name in names if name not in (plan.study.prepare.texts or ())]


def _holds_codes(column: pd.Series, is_labelled: bool) -> bool:
    values = column.dropna().unique()
    if is_labelled:
        return len(values) <= _MOST_LEVELS
    return len(values) <= 2 or (len(values) <= _MOST_GRADES and not (values % 1).any())


def _label_order(labels: Sequence[str]) -> list[int]:
    """Only labels need sorting, since the file's own levels are in natural order already."""
    return sorted(range(len(labels)), key=lambda place: natural_key(labels[place].casefold()))


def are_independent(plan: Plan) -> bool:
    data = plan.study.data
    return not (data.group or data.together or data.place or data.related or data.weight or plan.task.policy == "time")


def _share(count: int, total: float, weight: float) -> str:
    return f"{count:,} ({100 * weight / total:.1f})" if total else _NONE


def _date_text(days: float) -> str:
    return str(np.datetime64(math.floor(days), "D"))


def _number_writer(values: Floats, shown: Sequence[float] = ()) -> Callable[[float], str]:
    """To three digits of the values' spread; if what is `shown` is whole, without decimals."""
    spread = float(np.subtract(*np.quantile(values, [0.75, 0.25])) or np.std(values)) if len(values) else 0.0
    if not 1e-4 <= spread < 1e12:
        return number_text
    decimals = max(0, 2 - math.floor(math.log10(spread)))
    if shown:
        decimals = next(
            (fewer for fewer in range(decimals) if np.allclose(np.round(shown, fewer), shown, 0, equal_nan=True)),
            decimals,
        )
    separator = "," if np.abs(values).max() >= 10_000 else ""  # or a year would get one
    return lambda value: f"{value:z{separator}.{decimals}f}".replace("-", "−")


def _quartiles(quartiles: Sequence[float], text: Callable[[float], str]) -> str:
    if not quartiles:
        return _NONE
    low, median, high = (_("not reached") if math.isnan(value) else text(value) for value in quartiles)
    if (low + high).replace(".", "").replace(",", "").isdecimal():
        return f"{median} ({low}–{high})"
    return _("{estimate} ({low} to {high})", estimate=median, low=low, high=high)


def follow_up_writer(plan: Plan, shown: Sequence[float]) -> Callable[[float], str]:
    return _number_writer(plan.task.y["time"][plan.development], shown)


def cohort_sets(plan: Plan) -> list[RowSet]:
    """The development rows, and then each test cohort's."""
    others = [RowSet(cohort.name, cohort.rows) for cohort in cohorts_of(plan)]
    return [RowSet(_("Development") if others else _("All rows"), plan.development), *others]


def has_outcome_table(plan: Plan) -> bool:
    return bool(2 <= np.count_nonzero(plan.task.stratum_counts(plan.development)) <= _MOST_CLASSES)


def characteristics_tables(results: Results, options: ReportOptions) -> list[Grid]:
    plan = results.plan
    by_cohort = [_by_cohort(results, options)] if len(plan.test) or not has_outcome_table(plan) else []
    return [*by_cohort, _by_outcome(plan, options)] if has_outcome_table(plan) else by_cohort


def _by_cohort(results: Results, options: ReportOptions) -> Grid:
    plan, sets = results.plan, cohort_sets(results.plan)
    contrasts: dict[str, Sequence[int]] = {
        _("SMD") if len(sets) == 2 else _("SMD, {cohort}", cohort=one.name): (0, place)
        for place, one in enumerate(sets)
        if place
    }
    table = _Table(plan, options, sets, contrasts)
    table.add_predictors()
    is_locked = len(sets) > 1 and results.test is None
    # The outcome's lines are made without the locked rows, so that no cell can tell of them.
    outcome = _Table(plan, options, sets[:1], {}) if is_locked else table
    note = _OUTCOMES[plan.task.target.answer](outcome)
    for name, own in outcome.lines if is_locked else ():
        table.add(str(name), [str(own), *[_("locked") if own else ""] * (len(sets) - 1)])
    return table.grid(
        "characteristics_by_cohort",
        _("Characteristics by cohort")
        if contrasts and (plan.test_table or options.manuscript)
        else _("Characteristics of the rows"),
        _("Each cohort's is against the development rows.") * (len(contrasts) > 1),
        note,
        _("The outcomes of test rows stay hidden until they are revealed.") * is_locked,
    )


def _add_classes(table: _Table) -> str:
    table.add_levels(table.plan.study.data.target, table.plan.task.y, table.plan.task.classes)
    return ""


def _add_amounts(table: _Table) -> str:
    table.add_numbers(table.plan.study.data.target, table.plan.task.y)
    return ""


def _add_follow_up(table: _Table) -> str:
    """Shares of events depend on the length of follow-up, so they are not compared."""
    plan, sets = table.plan, [one.rows for one in table.sets]
    table.add(_("{name}, n (%)", name=_("Events")), table.shares(plan.task.y["event"]))
    for name, ended in headed_ends(plan):
        table.add(_("{name}, n (%)", name=name), table.shares(ended))
    quartiles = [length_of_follow_up(plan, rows) for rows in sets]
    text = follow_up_writer(plan, [value for one in quartiles for value in one])
    table.add(_("{name}, median (quartiles)", name=time_label(plan)), [_quartiles(one, text) for one in quartiles])
    return _("Follow-up is by the reverse Kaplan-Meier method.")


_OUTCOMES = {"class": _add_classes, "amount": _add_amounts, "risk": _add_follow_up}


def _by_kind_of_end(plan: Plan) -> list[RowSet]:
    ends = [(_("Event"), plan.task.y["event"]), *headed_ends(plan)]
    ends.insert(0, (_("Censored"), ~np.any([marks for _name, marks in ends], axis=0)))
    return [RowSet(name, own) for name, marks in ends if len(own := plan.development[marks[plan.development]])]


def _by_outcome(plan: Plan, options: ReportOptions) -> Grid:
    task, rows = plan.task, plan.development
    codes = task.strata_of(rows)
    sets = [RowSet(str(task.target.stratum_names[code]), rows[codes == code]) for code in np.unique(codes)]
    if task.target.is_censored:
        sets = _by_kind_of_end(plan)
    table = _Table(plan, options, [RowSet(_("All"), rows), *sets], {_("SMD"): range(1, len(sets) + 1)}, uncompared=1)
    table.add_predictors()
    return table.grid(
        "characteristics_by_outcome",
        _("Characteristics of the development rows by “{target}”", target=plan.study.data.target)
        if len(plan.test)
        else _("Characteristics by “{target}”", target=plan.study.data.target),
        _("It is the mean over all pairs of classes.") * (len(sets) > 2),
        _("These comparisons ignore the length of follow-up.") * task.target.is_censored,
    )
