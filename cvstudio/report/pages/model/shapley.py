"""Shapley values as a summary, dependence plots and a waterfall, and each column's effect curve."""

from typing import NamedTuple

import numpy as np

from cvstudio.analysis.model.fits import column_numbers, link_of
from cvstudio.analysis.model.shapley import ShapleyResult
from cvstudio.analysis.rounding import number_text
from cvstudio.catalog.metrics.formulas import Floats
from cvstudio.data.task import Task
from cvstudio.engine.extras import REST, Curve, Explanation
from cvstudio.i18n import N_, _
from cvstudio.naming import column_label
from cvstudio.report.blocks.chart import Axis, Bars, Chart, Colour, Layer, Line, Points, Rule, names_axis
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.column_axes import ColumnAxis
from cvstudio.report.pages.model.wording import NO_CAUSE, fitted_on, input_name, input_text, prediction_label, sum_label
from cvstudio.report.sentences.phrases import colour_of, sentences, top_drawn, with_interval

_MOST_COLUMNS, _MOST_STEPS = 15, 10
_MOST_LEVELS = 6  # of one column, that the legend names
_LEVEL_COLOURS = (1, 2, 3, *range(5, 18))  # unlike those of low and high values
_THIRDS: tuple[tuple[Colour, str], ...] = (
    ("training", N_("Low value")),
    ("neutral", N_("Middle value")),
    ("bad", N_("High value")),
    ("faint", N_("Another level, or missing")),
)


class Explained(NamedTuple):
    """One output of an explanation."""

    subject: Subject
    found: Explanation
    output: int

    @property
    def task(self) -> Task:
        return self.subject.results.plan.task

    @property
    def values(self) -> Floats:
        return self.found.values[:, :, self.output]

    @property
    def order(self) -> list[int]:
        """Places among the explanation's columns, the weightiest first and the rest last."""
        return np.lexsort((-np.abs(self.values).mean(axis=0), self.found.columns == REST)).tolist()

    @property
    def columns(self) -> list[str | None]:
        """As the table names them. None stands for all the rest."""
        names = column_numbers(self.task)[0]
        return [None if column == REST else names[column] for column in self.found.columns]

    @property
    def names(self) -> list[str]:
        return [_("All other columns") if name is None else column_label(name) for name in self.columns]

    @property
    def inputs(self) -> np.ndarray:
        """The first of each column's."""
        return np.unique(column_numbers(self.task)[1], return_index=True)[1][self.found.columns]

    @property
    def plain(self) -> list[int]:
        """Those in `order` that have one value in each row, as words and the rest have not."""
        inputs = self.inputs
        return [one for one in self.order if self.found.columns[one] != REST and not self.task.inputs[inputs[one]].term]

    def label(self, of_prediction: bool = False) -> str:
        results, classes = self.subject.results, self.found.classes
        label = classes[self.output + (len(classes) == 2)] if classes else None
        link = link_of(results, self.subject.model)
        if self.found.method == "sampled":
            return prediction_label(results.plan, label)
        return (prediction_label if of_prediction else sum_label)(results.plan, label, link)


def _method(found: Explanation) -> str:
    if found.method == "sampled":
        return _("The values are estimated by sampling, against {rows:,} typical training rows.", rows=found.background)
    if found.method == "trees":
        return _("The values are exact, from the model's trees (TreeSHAP).")
    return _("The values are exact, from the equation.")


def _alike(values: Floats) -> list[str]:
    """All as finely as the largest."""
    largest = number_text(np.abs(values).max())
    decimals = None if "e" in largest else len(largest.partition(".")[2])
    return [with_interval(value, None, None, decimals) for value in values.tolist()]


def _swarm(values: Floats, width: float) -> Floats:
    """Offsets that spread out the points that would hide each other."""
    bins, offsets = np.floor(values / width), np.zeros(len(values))
    for own in (np.flatnonzero(bins == one) for one in np.unique(bins)):
        offsets[own] = (np.arange(len(own)) - (len(own) - 1) / 2) * min(0.09, 0.66 / len(own))
    return offsets


def _thirds(task: Task, place: int, rows: np.ndarray) -> np.ndarray:
    values = task.X[rows, place]
    if place >= task.numeric_inputs or np.isnan(values).all():
        return np.full(len(rows), 3)
    known = np.sort(values[~np.isnan(values)])
    ranks = (np.searchsorted(known, values) + np.searchsorted(known, values, "right")) / 2 / len(known)
    thirds = np.where(values == known[0], 0, np.where(values == known[-1], 2, np.minimum(2, ranks * 3 // 1)))
    return np.where(np.isnan(values), 3, thirds)


def _level_keys(task: Task, inputs: dict[int, int], rows: np.ndarray) -> list[tuple[Colour, str, np.ndarray]]:
    """A colour, a name and the dots of each of the commonest levels. `inputs` are by their line of the chart."""
    keys: list[tuple[Colour, str, np.ndarray]] = []
    for line, place in inputs.items():
        codes = task.X[rows, place]
        levels, counts = np.unique(codes[codes >= 0], return_counts=True)
        common = np.sort(levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]])
        if place >= task.numeric_inputs and len(keys) + len(common) <= len(_LEVEL_COLOURS):
            for level in common:
                name = f"{input_name(task, place)} = {input_text(task, place, level)}"
                keys.append((_LEVEL_COLOURS[len(keys)], name, line * len(rows) + np.flatnonzero(codes == level)))
    return keys


def summary_chart(explained: Explained, result: ShapleyResult) -> Chart:
    subject, task, values, rows = explained.subject, explained.task, explained.values, result.explained
    names, inputs, order = explained.names, explained.inputs, explained.order
    top, sizes, width = order[:_MOST_COLUMNS], np.abs(values).mean(axis=0), np.ptp(values) / 70 or 1
    is_rest = explained.found.columns == REST
    across = values[:, top].T.ravel()
    down = np.concatenate([line + _swarm(values[:, place], width) for line, place in enumerate(top)])
    table_rows, layers = np.tile(task.table_rows[rows], len(top)), list[Layer]([Rule("x", 0)])
    thirds = np.concatenate(
        [np.full(len(rows), 1) if is_rest[one] else _thirds(task, inputs[one], rows) for one in top]
    )
    keys = _level_keys(task, {line: inputs[one] for line, one in enumerate(top) if not is_rest[one]}, rows)
    worded = np.flatnonzero(~is_rest[top] & ~np.isin(top, explained.plain))
    keys.append(("ink", _("Words"), np.flatnonzero(np.repeat(np.isin(range(len(top)), worded), len(rows)))))
    for _colour, _name, own in keys:
        thirds[own] = -1
    keys[:0] = [(colour, _(name), np.flatnonzero(thirds == third)) for third, (colour, name) in enumerate(_THIRDS)]
    layers += [
        Points(across[own], down[own], colour, name, rows=table_rows[own]) for colour, name, own in keys if len(own)
    ]
    caption = sentences(
        fitted_on(subject.results.plan, subject.model.name),
        _(
            "Each dot is one of {rows:,} of those rows: how far the column moved its prediction from the average "
            "(its Shapley value). At the right is the mean size.",
            rows=len(rows),
        ),
        _method(explained.found),
        top_drawn(top, order),
        _(NO_CAUSE),
    )
    return Chart(
        subject.key("shapley"),
        _("“{column}” moves the predictions most", column=names[top[0]]),
        caption,
        Axis(_("Change in: {scale}", scale=explained.label())),
        names_axis([names[place] for place in top]),
        layers,
        Grid([_("Column"), _("Mean size of the Shapley values")], [[names[one], float(sizes[one])] for one in order]),
        list(enumerate(_alike(sizes[top]))),
        height=80 + 30 * len(top),
    )


def _placed(task: Task, place: int, rows: np.ndarray, among: np.ndarray) -> tuple[Axis, Floats, list[Cell]]:
    """An axis for an input, with the rows' positions and cells. A category shows the levels of the rows `among`."""
    column, values = task.inputs[place].column, task.X[rows, place]
    if place < task.numeric_inputs:
        along = ColumnAxis(task, column)
        cells: list[Cell] = [input_text(task, place, value) for value in values]
        return along.axis(), along.placed(values), cells if task.kinds[column] == "date" else values.tolist()
    levels = np.unique(task.X[among, place])
    ticks = [(number, input_text(task, place, level)) for number, level in enumerate(levels)]
    positions = np.searchsorted(levels, values)
    axis = Axis(column_label(column), ticks, (-0.6, len(levels) - 0.4))
    return axis, positions.astype(float), [ticks[one][1] for one in positions]


def effect_chart(explained: Explained, place: int, curve: Curve) -> Chart:
    subject, task, source, name = explained.subject, explained.task, explained.inputs[place], explained.names[place]
    axis, across, cells = _placed(task, source, curve.rows, curve.rows)
    if curve.values is not None:
        across, cells = curve.values, curve.values.tolist()
    means, colour, label = curve.means[:, explained.output], colour_of(subject.model), explained.label(True)
    is_number, rows = source < task.numeric_inputs, subject.results.plan.development
    return Chart(
        subject.key("effect", curve.column + 1),
        _("The effect of “{column}”", column=name),
        sentences(
            _(
                "The mean prediction of {model} for typical rows, if all had this value. Some may then be unrealistic.",
                model=subject.model.name,
            ),
            ColumnAxis(task, task.inputs[source].column).gaps_note(rows) if curve.values is not None else "",
        ),
        axis,
        Axis(label),
        [Line(across, means, colour) if is_number else Points(across, means, colour, style="large")],
        Grid([name, label], [[cell, mean] for cell, mean in zip(cells, means.tolist(), strict=True)]),
        height=230,
        narrow=True,
    )


def dependence_chart(explained: Explained, place: int, result: ShapleyResult) -> Chart:
    subject, task, rows, name = explained.subject, explained.task, result.explained, explained.names[place]
    source, values = explained.inputs[place], explained.values[:, place]
    axis, across, cells = _placed(task, source, rows, rows)
    if source >= task.numeric_inputs:
        across = across + np.random.default_rng(0).uniform(-0.2, 0.2, len(rows))
    label = _("Shapley value")
    return Chart(
        subject.key("shapley_dependence", explained.found.columns[place] + 1),
        _("What “{column}” adds, row by row", column=name),
        _("Dots that differ at one value suggest that the effect depends on other columns."),
        axis,
        Axis(label),
        [Rule("y", 0), Points(across, values, colour_of(subject.model), rows=task.table_rows[rows])],
        Grid([name, label], [[*line] for line in zip(cells, values.tolist(), strict=True)], shows_rows=True),
        height=230,
        narrow=True,
    )


def waterfall(explained: Explained, line: int, row: Floats, title: str) -> Chart:
    """Of one line of the explanation. `row` is laid out like `Task.X`."""
    task, values, columns = explained.task, explained.values[line], explained.found.columns
    base, names, inputs = float(explained.found.base[line, explained.output]), explained.names, explained.inputs
    order = np.lexsort((-np.abs(values), columns == REST))
    top = order[: _MOST_STEPS if len(order) > _MOST_STEPS + 1 else None]
    plain = explained.plain
    labels = [
        f"{names[one]} = {input_text(task, inputs[one], row[inputs[one]])}" if one in plain else names[one]
        for one in top
    ]
    steps = values[top]
    if len(top) < len(order):
        labels, steps = [*labels, _("All other columns")], np.append(steps, values[order[len(top) :]].sum())
    starts, lines, end = base + np.cumsum(steps) - steps, np.arange(len(steps)), base + float(steps.sum())
    layers: list[Layer] = [Rule("x", base, _("Average")), Rule("x", end, _("This case"), "ink")]
    sides: tuple[tuple[np.ndarray, Colour], ...] = ((steps > 0, "bad"), (steps < 0, "training"))
    layers += [
        Bars(lines[own], steps[own], colour, start=starts[own], horizontal=True) for own, colour in sides if own.any()
    ]
    low, high = min(end, starts.min()), max(end, starts.max())
    margin = 0.06 * (high - low) or 1
    caption = _(
        "From the average, {base}, each column's Shapley value leads to this case's {end}. It does not show cause.",
        base=number_text(base),
        end=number_text(end),
    )
    return Chart(
        explained.subject.key("shapley_waterfall"),
        title,
        caption,
        Axis(explained.label(), limits=(low - margin, high + margin)),
        names_axis(labels),
        layers,
        Grid([_("Column"), _("Shapley value")], [[*pair] for pair in zip(labels, steps.tolist(), strict=True)]),
        [(place, "+" * int(steps[place] > 0) + text) for place, text in enumerate(_alike(steps))],
        height=80 + 24 * len(steps),
        shows_rows=True,
    )
