"""Give each column its kind and its values."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from cvstudio.data.reading.cells import Cells
from cvstudio.data.reading.columns import dates, labels, laboratory, numeric
from cvstudio.data.reading.columns import spreadsheet_damage as damage
from cvstudio.data.reading.columns.convert import as_text, times, to_number
from cvstudio.data.reading.columns.first_table import FirstTable, synonyms
from cvstudio.data.reading.columns.markers import MISSING, NO_VALUE, real_markers
from cvstudio.data.reading.columns.missing_codes import Codes, find_codes, is_explained_by_name
from cvstudio.data.reading.columns.remarks import Remark
from cvstudio.data.reading.table_steps import natural_key
from cvstudio.data.table import DoubtfulCodes, Step, Table
from cvstudio.study import Kind, Read

Unseen = Callable[[str], list[int]]  # for a column, the rows that have no say in what its other cells mean


@dataclass
class Column:
    kind: Kind
    values: np.ndarray | pd.Categorical
    step: Step


@dataclass
class Interpreter:
    """Interprets the columns of one file, and gathers what it assumed in doing so."""

    read: Read  # as the user set it
    decimal: numeric.Decimal
    decimal_is_sure: bool
    kinds: Mapping[str, Kind]
    like: Table | None
    value_labels: Mapping[str, dict[float, str]]  # from SPSS or Stata, for the columns that stay numbers
    unseen: Unseen
    remarks: list[Remark] = field(default_factory=list)
    doubts: list[DoubtfulCodes] = field(default_factory=list)
    markers: set[str] = field(default_factory=set)  # those that were met
    order: dates.Order | None = None
    other_order: dates.Order | None = None  # one that fits as well

    def __post_init__(self) -> None:
        self.inherited = set(self.like.read.missing or ()) if self.like else set()
        self.missing = MISSING | self.inherited if self.read.missing is None else {*map(str.strip, self.read.missing)}
        self._no_value = NO_VALUE | self.missing
        self._missing_numbers = numeric.numeric_markers(sorted(self.missing - MISSING), self.decimal)
        self._open_days: dict[str, list[str]] = {}
        self._first, settings = FirstTable(self.like), self.like.read if self.like else self.read
        self._unrepaired = settings.unrepaired or []
        self.by_column = dict(settings.missing_by_column or {})  # with the codes that were found
        self.kept = dict(settings.keep_as_written or {})

    def interpret(self, columns: dict[str, Cells]) -> dict[str, Column]:
        for name, cells in columns.items():
            kind = self.kinds.get(name)
            guessed = kind is None and cells.codes is not None and not cells.is_category
            if kind == "date" or (guessed and dates.might_be_dates(self._some(name, cells))):
                self._open_days[name] = dates.open_days(cells) if cells.codes is not None else []
        self.order = self.read.date_order
        days = list(dict.fromkeys(day for days in self._open_days.values() for day in days))
        if days and not self.order:
            usual = self.like.read.date_order if self.like else None
            self.order, self.other_order = dates.guess_order(days, usual, is_european=self.decimal == ",")
        return {name: self._column(name, columns.pop(name)) for name in list(columns)}

    def _some(self, name: str, cells: Cells) -> list[str]:
        no_value = self._no_value | self._declared(name)
        return [text for text in cells.texts[:: len(cells.values) // 100 + 1] if text not in no_value]

    def _column(self, name: str, cells: Cells) -> Column:
        kind = self.kinds.get(name)
        if cells.codes is None:
            if kind in (None, "number"):
                return self._plain_numbers(name, cells.values)
            cells = Cells.coded(cells.values)
        if kind in (None, "category") and (restored := self._ranges(name, cells)):
            return self._labels(name, cells, restored)
        found = None
        if name in self._open_days:
            found = self._dates(name, cells)
        elif kind == "number" or (
            not kind and not cells.is_category and numeric.might_be_numbers(self._some(name, cells))
        ):
            found = self._numbers(name, cells.distinct())
        return found or self._labels(name, cells, {})

    def _remark(self, code: str, name: str, cells: Cells, marked: np.ndarray) -> None:
        if marked.any():
            examples = [cells.texts[at] for at in np.flatnonzero(marked)[:3]]
            self.remarks.append(Remark(code, name, int(cells.counts[marked].sum()), examples))

    def _declared(self, name: str) -> set[str]:
        """The markers that hold for this column alone."""
        return {marker.strip() for marker in self.by_column.get(name, ())}

    def _plain_numbers(self, name: str, values: np.ndarray) -> Column:
        infinite = np.isinf(values)
        if has_infinite := bool(infinite.any()):
            self.remarks.append(Remark("infinite", name, int(infinite.sum()), []))
            values = np.where(infinite, np.nan, values)
        if not self.decimal_is_sure and self.read.delimiter == ";":
            texts = [f"{value:.3f}" for value in values[:200] if round(value, 2) != value and 1 <= abs(value) < 1000]
            self.remarks += [Remark("decimal", name, 1, texts[:1])] if texts else []
        options = {"decimal": self.decimal} if self.decimal != "." else {}
        return self._number_column(name, values, options, not has_infinite and not options)

    def _number_column(
        self, name: str, values: np.ndarray, options: dict[str, Any], plain: bool, has_signs: bool = False
    ) -> Column:
        missing = self._missing_numbers + self._missing_codes(name, values)
        if missing and ((marked := np.isin(values, missing)).any() or "missing" in options):
            values, options["missing"] = np.where(marked, np.nan, values), missing
        if name not in self._unrepaired and (masked := laboratory.masked_ages(name, values)) is not None:
            values, options["masked"] = np.where(masked, laboratory.MASKED_AGES[2], values), laboratory.MASKED_AGES
            self.remarks.append(Remark("masked_ages", name, int(masked.sum()), []))
        if self.like and (scale := self._first.percent_scale(name, values, has_signs)) != 1:
            values, options["scale"] = np.array([times(value, scale) for value in values.tolist()]), scale
            self.remarks.append(Remark("percents_matched", name, 1, []))
        elif has_signs:
            self.remarks.append(Remark("percents", name, 1, []))
        if name not in self.kinds and dates.look_like_dates(name, values):
            self.remarks.append(Remark("numbers_like_dates", name, 1, []))
        plain = plain and not options.keys() & {"missing", "scale", "masked"}
        return Column("number", values, Step("to_number", options, plain))

    def _missing_codes(self, name: str, values: np.ndarray) -> list[float]:
        """The codes that become gaps: those declared and those found."""
        declared = numeric.numeric_markers(sorted(self._declared(name)), self.decimal)
        real = numeric.numeric_markers(self.kept.get(name, ()), self.decimal)
        if self._missing_numbers:
            values = np.where(np.isin(values, self._missing_numbers), np.nan, values)
        found = self._codes_among(name, values)
        if undetected := set(declared).difference(*(codes for codes, _verdict in found)):
            # They may have hidden others, by widening the column's range.
            found = self._codes_among(name, np.where(np.isin(values, list(undetected)), np.nan, values))
        gaps = list(declared)
        if declared and not self.like and (count := int(np.isin(values, declared).sum())):
            self.remarks.append(Remark("declared_code", name, count, self._written(declared)))
        for codes, verdict in found:
            new = [code for code in codes if code not in real and code not in declared]
            if new:
                texts = self._written(new)
                self.remarks.append(Remark(f"{verdict}_code", name, int(np.isin(values, new).sum()), texts))
                if verdict != "possible":
                    gaps += new
                    self.by_column[name] = [*self.by_column.get(name, ()), *texts]
            if verdict != "sure" and not self.like:
                asked = new or [code for code in codes if (code in gaps) == (codes[0] in gaps)]
                rows = {code: np.flatnonzero(values == code).tolist() for code in asked}
                self.doubts.append(DoubtfulCodes(name, self._written(asked), asked[0] in gaps, rows))
        return gaps

    def _codes_among(self, name: str, values: np.ndarray) -> list[Codes]:
        """In a second file they are judged beside the first table's values."""
        earlier = self._first.numbers(name)
        found = find_codes(np.append(values, earlier) if len(earlier) else values, self.value_labels.get(name, {}))
        if unseen := self.unseen(name):
            seen = np.delete(values, unseen)
            only_unseen = [Codes([code for code in codes if code not in seen], verdict) for codes, verdict in found]
            found = find_codes(seen, self.value_labels.get(name, {})) + only_unseen
        new = (Codes([code for code in codes if code not in earlier], verdict) for codes, verdict in found)
        return [codes for codes in new if codes.values and not is_explained_by_name(name, codes)]

    def _written(self, codes: list[float]) -> list[str]:
        return [as_text(code).replace(".", self.decimal) for code in codes]

    def _numbers(self, name: str, cells: Cells) -> Column | None:
        declared = {marker for marker in self._declared(name) if not numeric.numeric_markers([marker], self.decimal)}
        gaps = cells.among(self._no_value | declared)
        if (
            name not in self.kinds
            and gaps.all()
            and not (self.missing | declared).issuperset(filter(None, cells.texts))
        ):
            return None
        present = [cells.texts[at] for at in np.flatnonzero(~gaps)] if self.like else []
        if words := self._first.numbers_for_words(name, present):
            self.remarks.append(Remark("levels_matched", name, 1, [f"{word} = {words[word]:g}" for word in words]))
            values = np.array([to_number(cell, words=words) for cell in cells.values])
            return self._number_column(name, cells.spread(values), {"words": words}, plain=False)
        numbers = numeric.read_numbers(cells, gaps, self.decimal, self._first.options(name).get("unit"))
        ends = self._non_detects(name, cells, numbers, declared)
        if name not in self.kinds:
            if not numeric.are_numbers(cells, numbers):
                return None
            digits = numeric.digits_written(cells, numbers)
            if digits == "long" or (digits and not numeric.are_amounts(name, cells, numbers)):
                self.remarks.append(Remark("codes", name, 1, []))
                return None
            self.remarks += [Remark("padded_numbers", name, 1, [])] if digits else []
        words = self._place_non_detects(name, cells, numbers, ends)
        self._remark("flags", name, cells, numbers.flagged)
        self.markers.update(self.missing.intersection(cells.texts))
        self._remark("not_numbers", name, cells, numbers.unread)
        self._remark("limits", name, cells, numbers.limits)
        self._remark("infinite", name, cells, numbers.infinite)
        if numbers.factors:
            self.remarks.append(Remark("units_converted", name, 1, [numbers.unit, *numbers.factors]))
        elif numbers.unit:
            self.remarks.append(Remark("unit", name, 1, [numbers.unit]))
        if numbers.doubtful and not self.decimal_is_sure:
            self.remarks.append(Remark("decimal", name, 1, numbers.doubtful[:1]))
        written = {"decimal": numbers.decimal.strip("."), "unit": numbers.unit, "factors": numbers.factors}
        written |= {"marks": numbers.marks, "words": words}
        options: dict[str, Any] = {option: value for option, value in written.items() if value}
        # A marker such as 999 was skipped with the gaps, so the script must be told of it.
        if skipped := numeric.numeric_markers(sorted(self.missing.intersection(cells.texts)), self.decimal):
            options["missing"] = skipped
        has_signs = bool(numbers.percents.any())
        return self._number_column(name, cells.spread(numbers.values), options, numbers.plain, has_signs)

    def _non_detects(
        self, name: str, cells: Cells, numbers: numeric.Numbers, declared: set[str]
    ) -> list[laboratory.NonDetects]:
        """They are then no longer among the `numbers` that are unread. A second file has the first table's limits."""
        words = [cells.texts[at] for at in np.flatnonzero(numbers.unread | cells.among(declared))]
        earlier, known = self._first.numbers(name), self._first.options(name).get("words", {})
        if not words:
            return []
        seen = np.delete(cells.spread(np.arange(len(cells.values))), self.unseen(name))
        values, is_stated = numbers.values[seen], numbers.limits[seen]
        stated, values = values[is_stated], earlier if len(earlier) else values[~np.isnan(values)]
        ends = laboratory.non_detects(name, words, values, stated)
        numbers.unread &= ~cells.among({word for end in ends for word in end.words})
        return [end._replace(limit=known.get(end.words[0], end.limit)) for end in ends]

    def _place_non_detects(
        self, name: str, cells: Cells, numbers: numeric.Numbers, ends: list[laboratory.NonDetects]
    ) -> dict[str, float]:
        """The words that stand for a limit. One that may as well mean "not done" is a gap until the user answers."""
        placed: dict[str, float] = {}
        for words, limit, is_sure in ends:
            real = [word for word in words if is_sure or word in self.kept.get(name, ())]
            real = [word for word in real if word not in self._declared(name)]
            if real:
                marked, placed = cells.among({*real}), placed | dict.fromkeys(real, limit)
                numbers.values[marked] = limit
                self.remarks.append(Remark("non_detects", name, int(cells.counts[marked].sum()), real, limit))
            elif not self._declared(name).issuperset(words):
                count = int(cells.counts[cells.among({*words})].sum())
                self.remarks.append(Remark("perhaps_non_detects", name, count, words, limit))
            if not is_sure and not self.like:
                rows = np.flatnonzero(cells.spread(cells.among({*words}))).tolist()
                self.doubts.append(DoubtfulCodes(name, words, not real, {limit: rows}))
        return placed

    def _dates(self, name: str, cells: Cells) -> Column | None:
        declared = self._declared(name)
        gaps, days = cells.among(self._no_value | declared), self._open_days[name]
        options: dict[str, Any] = {"order": dates.column_order(days, self.order or "dmy")} if days else {}
        values, plain = dates.read_dates(cells, gaps, **options)
        if options.get("order") != "ymd" and (np.isnat(values) & ~gaps).any() and (both := damage.in_both_orders(days)):
            self.remarks.append(Remark("both_orders", name, 1, both))
        mending: dict[str, Any] = {}
        if not plain and ("since" in self._first.options(name) or dates.wrap_around(values)):
            mending["since"] = 1930
        if name not in self._unrepaired and self._are_swapped(name, cells, values, options.get("order")):
            mending["swapped"] = True
        as_written = values
        if mending:
            options |= mending
            values, plain = dates.read_dates(cells, gaps, **options)
        if name not in self.kinds and not dates.are_dates(cells, values, gaps):
            return None
        met = sorted((self.missing | declared).intersection(cells.texts))
        self.markers.update(self.missing.intersection(met))
        self._remark("not_dates", name, cells, np.isnat(values) & ~gaps)
        if "swapped" in options:
            self._remark("swapped_dates", name, cells, (values != as_written) & ~np.isnat(values))
        elif "swapped" in self._first.options(name) and not days and not (pd.DatetimeIndex(values).day > 12).any():
            self.remarks.append(Remark("perhaps_swapped", name, 1, []))
        if days and self.other_order:
            self.remarks.append(Remark("date_order", name, 1, days[:1]))
        options |= {"missing": met} if met else {}
        plain = plain and not met and cells.is_tidy and "9999-12-31" not in cells.texts  # pandas would read it
        return Column("date", cells.spread(values), Step("to_date", options, plain))

    def _are_swapped(self, name: str, cells: Cells, values: np.ndarray, order: str | None) -> bool:
        if order is None:
            return damage.is_ordered_once_swapped(values)
        return damage.has_swapped_cells(cells.texts, order, 2 if "swapped" in self._first.options(name) else 8)

    def _ranges(self, name: str, cells: Cells) -> dict[str, str]:
        if len(cells.values) > damage.MOST_RANGES or name in self._unrepaired:
            return {}
        texts = [text for text in cells.texts if text not in self._no_value]
        restored = damage.restored_ranges(texts, self._first.levels(name))
        if restored:
            count = int(cells.counts[cells.among(restored.keys())].sum())
            self.remarks.append(Remark("ranges_as_dates", name, count, sorted(restored.values(), key=natural_key)))
        return restored

    def _names_of_rows(self, name: str, cells: Cells) -> Column | None:
        """A short way for a long column of IDs in which there is nothing to remark on or to match."""
        is_open = not self.like and self.kinds.get(name, "text") == "text" and name not in {*self.kept, *self.by_column}
        if not is_open or not cells.is_tidy or cells.among({"", *self.missing}).any():
            return None
        values = labels.categorical(cells.values, np.arange(len(cells.values)), "text")
        return (
            Column("text", values, Step("to_label", {}, True)) if len(values.categories) > 0.9 * len(values) else None
        )

    def _labels(self, name: str, cells: Cells, restored: dict[str, str]) -> Column:
        if cells.may_repeat and (names := self._names_of_rows(name, cells)):
            return names
        cells = cells.distinct()
        assert cells.codes is not None
        known, declared = self._first.levels(name), self._declared(name)
        markers = self.missing.intersection(cells.texts)
        kept = (self.read.keep_as_written or {}).get(name)
        is_guess = kept is None
        if kept is None:
            real = real_markers(cells.texts) if markers and self.read.missing is None else []
            real = [marker for marker in real if marker not in self.inherited and marker not in declared]
            self.remarks += [Remark("real_marker", name, 1, real)] if real and not known.issuperset(real) else []
            kept = sorted({*real, *(markers & known)})
        self.markers.update(markers.difference(kept))
        missing = markers.difference(kept) | (declared and declared.intersection(cells.texts))
        gaps = cells.among({"", *missing})
        if declared and not self.like:
            self._remark("declared_code", name, cells, cells.among(declared))
        found = cells.values.copy() if cells.is_tidy else np.array(cells.texts, dtype=object)
        found[gaps] = None
        present, rows = found[~gaps].tolist(), int(cells.counts[~gaps].sum())
        is_category = cells.is_category or restored
        kind = self.kinds.get(name) or ("category" if is_category else labels.label_kind(present, rows))
        spelling = (labels.known_spellings(present, known) if known else {}) | restored
        if known and not spelling and (spelling := synonyms(present, known)):
            self.remarks.append(Remark("levels_matched", name, 1, [" = ".join(pair) for pair in spelling.items()]))
        if kind == "category":
            kept = kept + labels.genotypes(present) if is_guess else kept
            spelling = self._spelling(name, cells, found, {*kept, *known}, spelling)
        if spelling:
            found[~gaps] = [spelling.get(label, label) for label in present]
        if kept or not is_guess:
            self.kept[name] = kept
        options: dict[str, Any] = {"missing": sorted(missing)} if missing else {}
        plain = not spelling and cells.is_tidy
        step = Step("to_label", options | ({"spelling": spelling} if spelling else {}), plain)
        return Column(kind, labels.categorical(found, cells.codes, kind), step)

    def _spelling(
        self, name: str, cells: Cells, found: np.ndarray, kept: set[str], settled: dict[str, str]
    ) -> dict[str, str]:
        free = {label for label in found if label and label not in kept and label not in settled}
        whole = labels.whole_numbers(free, self.decimal)
        uses = Counter[str]()
        for label, count in zip(found, cells.counts.tolist(), strict=True):
            if label in free:
                uses[whole.get(label, label)] += count
        merged = labels.merged_spellings(uses, kept)
        if merged:
            variants = [*dict.fromkeys(label for pair in merged.items() for label in pair)]
            self.remarks.append(Remark("spellings", name, len(merged), variants))
        return {label: merged.get(number, number) for label, number in sorted(whole.items())} | merged | settled
