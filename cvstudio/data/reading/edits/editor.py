"""Makes a study's edits in their order, and those among them that change or add a column."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from cvstudio.data.reading import table_steps
from cvstudio.data.reading.columns.convert import as_text, to_number
from cvstudio.data.reading.columns.remarks import Remark, column_findings
from cvstudio.data.reading.edits import arithmetic, formula, shapes, wording
from cvstudio.data.reading.edits.conditions import condition_options, condition_text
from cvstudio.data.reading.edits.joins import Other, make_join
from cvstudio.data.reading.edits.patches import undo_mend, without
from cvstudio.data.reading.edits.work import Work
from cvstudio.data.reading.formats.libraries import plain_cell
from cvstudio.data.table import Table
from cvstudio.errors import InputError, Mend
from cvstudio.findings import most_important_first
from cvstudio.i18n import message, plural_message, quoted
from cvstudio.study import Kind
from cvstudio.study.edits import Computed, Condition, Cut, Edits, Gap, Join

# For the join in this place, beside the columns with these names, with these rows unseen.
ReadOther = Callable[[int, list[str], Sequence[int]], Other]


def edited(
    table: Table,
    edits: Edits,
    kinds: Mapping[str, Kind] = {},
    like: Table | None = None,
    joins: Sequence[Join] = (),
    read_other: ReadOther | None = None,
) -> Table:
    """`kinds` are those that the user set, which hold for columns that edits make or rename too."""
    if edits == Edits() and not joins:
        return table
    editor = _Editor(table, like, edits, kinds)
    if edits.to_long or edits.to_wide:
        # Doubts name rows, which are about to move. Their findings stay.
        editor.recipe = replace(editor.recipe, kinds=table.kinds, doubtful_codes=[])
        editor.settle_columns()
    if edits.to_long:
        shapes.make_long(editor, edits.to_long)
    if edits.to_wide:
        shapes.make_wide(editor, edits.to_wide)
    for place in range(len(joins)):
        assert read_other is not None
        make_join(editor, joins, place, partial(read_other, place, list(editor.kinds)))
    editor.is_in_shape = True
    editor.settle_columns()
    # Formulas may use the classes of a cut, and a cut may use what a formula gives.
    later = [cut for cut in edits.cuts if cut.column in (computed.name for computed in edits.computed)]
    for cut in (cut for cut in edits.cuts if cut not in later):
        editor.cut(cut)
    for computed in edits.computed:
        editor.compute(computed)
        for cut in (cut for cut in later if cut.column == computed.name):
            editor.cut(cut)
    editor.check_nothing_waits()
    rows = editor.frame.index
    for condition in edits.leave_out:
        editor.leave_out(condition)
    gone = rows.difference(editor.frame.index).tolist() if edits.leave_out else []
    editor.tidy(*(editor.kinds if gone else ()))
    return dataclasses.replace(
        table,
        frame=editor.frame.reset_index(drop=True),
        kinds=editor.kinds,
        read=editor.read,
        findings=most_important_first(editor.findings),
        recipe=replace(editor.recipe, table_steps=editor.steps, edits=edits, edited_out=gone),
    )


def rows_behind(table: Table, edits: Edits, kinds: Mapping[str, Kind], rows: Sequence[int]) -> dict[str, list[int]]:
    """For each column of a table that is yet to be made long or wide, its cells that will be in those `rows` alone."""
    editor = _Editor(table, None, edits, kinds)
    editor.settle_columns()
    if edits.to_long:
        shapes.make_long(editor, edits.to_long)
    places = editor.frame.index.to_series()
    if wide := edits.to_wide:
        placed = editor.frame.dropna(subset=[*wide.on, wide.names])
        places = placed.groupby(wide.on, sort=False, observed=True).ngroup().reindex(places.index)
    marks = places.isin(rows).to_numpy().reshape(len(table.frame), -1)
    stacked = [name for name in table.kinds if edits.to_long and name not in edits.to_long.keep]
    own = {name: np.flatnonzero(marks[:, place]).tolist() for place, name in enumerate(stacked)}
    return dict.fromkeys(table.kinds, np.flatnonzero(marks.all(axis=1)).tolist()) | own


class _Editor(Work):
    def __init__(self, table: Table, like: Table | None, edits: Edits, kinds: Mapping[str, Kind]) -> None:
        super().__init__(table, like)
        self.is_in_shape = False  # rows have their numbers
        self._edits = edits
        # Each of these is made as soon as its column is there.
        self._gaps, self._kinds = [] if like else list(edits.gaps), dict(kinds)
        self._blanks = {name: value for name, value in edits.blanks.items() if value != ""}
        self._levels = {name: names for name, names in edits.levels.items() if names}

    def _undo(self, setting: str, edit: object) -> Mend:
        return undo_mend(without(self._edits, setting, edit))

    def settle_columns(self) -> None:
        for name in [name for name in self._blanks if name in self.kinds]:
            self._fill(name, plain_cell(self._blanks.pop(name)))
        for name in [name for name in self._levels if name in self.kinds]:
            self._rename(name, self._levels.pop(name))
        for name in [name for name in self._kinds if name in self.kinds]:
            self._set_kind(name, self._kinds.pop(name))
        for gap in [gap for gap in self._gaps if self.is_in_shape and gap.column in self.kinds]:
            self._gaps.remove(gap)
            self._make_gap(gap)

    def check_nothing_waits(self) -> None:
        for setting, waiting in (("blanks", self._blanks), ("levels", self._levels)):
            for name in waiting:
                self.has([name], self._undo(setting, name))
        for gap in self._gaps:
            self.has([gap.column], self._undo("gaps", gap))

    def _fill(self, column: str, cell: float | str) -> None:
        undo, kind = self._undo("blanks", column), self.kinds[column]
        value = to_number(cell) if kind == "number" else as_text(cell)
        if kind == "date" or value != value:
            text = message("Empty cells in “{column}” cannot stand for “{text}”.", column=column, text=as_text(cell))
            raise InputError(text, undo)
        self.do(table_steps.fill_blanks, column=column, value=value)
        self.tidy(column)
        self.say("blanks_filled", wording.blanks_text(column, value), [column], undo)

    def _rename(self, column: str, names: dict[str, str]) -> None:
        if self.kinds[column] not in ("category", "text"):
            self._set_kind(column, "category")
        present = list(self.frame[column].cat.categories)
        self.recipe = replace(self.recipe, unedited_levels=self.recipe.unedited_levels | {column: present})
        self.do(table_steps.rename_levels, column=column, names=names)
        self.tidy(column)
        if changes := [wording.change_text(old, new) for old, new in names.items() if old in present or not self.like]:
            text = message("In “{column}”, {changes}.", column=column, changes=changes)
            self.say("levels_renamed", text, [column], self._undo("levels", column))

    def _set_kind(self, column: str, kind: Kind) -> None:
        earlier, before = self.kinds[column], self.frame[column]
        self.kinds[column] = kind
        if kind == earlier or {kind, earlier} == {"category", "text"}:
            return
        how = {"decimal": self.read.decimal or ".", "order": self.read.date_order or "dmy"}
        self.do(table_steps.with_kind, column=column, kind=kind, **how)
        self.tidy(column)
        if len(unread := table_steps.labels_of(before[self.frame[column].isna()].dropna())):
            remark = Remark(f"not_{kind}s", column, len(unread), list(unread.unique()[:3]))
            self.findings += column_findings([remark], self.read, None)

    def _make_gap(self, gap: Gap) -> None:
        undo = self._undo("gaps", gap)
        held = table_steps.labels_of(self.frame[gap.column].iloc[gap.row - 1 : gap.row]).tolist()
        if not held or (gap.value is not None and held[0] != as_text(gap.value)):
            text = message(
                "Row {row:,} no longer holds the value of “{column}” that was made a gap, so it was left as it is.",
                row=gap.row,
                column=gap.column,
            )
            self.say("gap_not_made", text, [gap.column], undo, "warning")
            return
        self.do(table_steps.make_gap, column=gap.column, row=gap.row)
        self.tidy(gap.column)
        self.say("gap_made", wording.gap_text(gap), [gap.column], undo)

    def _add(self, name: str, kind: Kind) -> None:
        self.kinds[name] = kind
        self.tidy(name)
        if self.like:  # it may have had a column of this name, which has just been made anew
            self._levels |= {name: names} if (names := self._edits.levels.get(name)) else {}
            self._blanks |= {name: value} if (value := self._edits.blanks.get(name, "")) != "" else {}
            self._kinds |= {name: self.like.kinds[name]} if name in self.like.kinds else {}
        self.settle_columns()

    def compute(self, computed: Computed) -> None:
        undo, name = self._undo("computed", computed), computed.name
        self.check_new(name, undo)
        try:
            tree, gives = formula.parse(computed.formula, self.like.kinds if self.like else self.kinds)
        except InputError as error:
            text = message("“{column}” cannot be computed. {cause}", column=name, cause=error.message)
            raise InputError(text, undo) from error
        if not self.has(sources := formula.columns_in(tree), undo):
            return
        self.do(arithmetic.compute, name=name, tree=tree, gives=gives)
        if not self.like:
            self.say("computed", wording.computed_text(computed), [name], undo)
            self._check_levels(name, tree, undo)
        gaps = np.flatnonzero(self.frame[name].array.isna())
        for source in sources:
            gaps = gaps[~self.frame[source].array.take(gaps).isna()]
        if count := len(gaps):
            text = plural_message(
                "The formula of “{column}” has no result in {count:,} row, as when it divides by zero or takes the "
                "logarithm of zero. That is a gap.",
                "The formula of “{column}” has no result in {count:,} rows, as when it divides by zero or takes the "
                "logarithm of zero. Those are gaps.",
                count,
                column=name,
            )
            self.say("no_result", text, [name], undo, "warning")
        self._add(name, "number" if gives == "number" else "date" if gives == "date" else "category")

    def _check_levels(self, name: str, tree: arithmetic.Tree, undo: Mend) -> None:
        for column, level in formula.levels_in(tree):
            if level not in (levels := self.frame[column].cat.categories):
                text = message(
                    "The formula of “{new_column}” looks for “{text}”, but the levels of “{column}” are {levels}.",
                    new_column=name,
                    text=level,
                    column=column,
                    levels=quoted(levels[:50]),
                )
                self.say("no_such_level", text, [name], undo, "warning")

    def cut(self, cut: Cut) -> None:
        undo, name = self._undo("cuts", cut), cut.new_column
        if not self.has([cut.column], undo):
            return
        if self.kinds[cut.column] != "number" or not math.isfinite(cut.at):
            text = message(
                "“{column}” cannot be cut in two: that takes numbers, and a cut among them.", column=cut.column
            )
            raise InputError(text, undo)
        self.check_new(name, undo)
        self.do(table_steps.cut_in_two, column=cut.column, at=cut.at, name=name)
        if not self.like:
            self.say("cut_in_two", wording.cut_text(cut), [name, cut.column], undo)
        self._add(name, "category")

    def leave_out(self, condition: Condition) -> None:
        undo, before = self._undo("leave_out", condition), len(self.frame)
        if not self.has([condition.column], undo):
            return
        self.do(table_steps.leave_out, **condition_options(condition, self.kinds, undo))
        count, why = before - len(self.frame), condition_text(condition)
        if count == before:
            text = message("No row of “{file}” is left without those where {condition}.", file=self.file, condition=why)
            raise InputError(text, undo)
        text = plural_message(
            "{count:,} row was left out because {condition}.",
            "{count:,} rows were left out because {condition}.",
            count,
            condition=why,
        )
        if count or not self.like:
            self.say("rows_left_out", text, [], undo, "note" if count else "warning")
