"""An equation model as an Excel workbook with live formulas: a sheet to type a case into, and one with the terms."""

import io
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from xlsxwriter import Workbook
from xlsxwriter.utility import quote_sheetname, xl_col_to_name

from cvstudio.analysis.model.case import Field, field_of, typical_row
from cvstudio.analysis.model.coefficients import CoefficientsResult, kept_coefficients
from cvstudio.analysis.model.conformal import COVERAGE, conformal
from cvstudio.analysis.model.fits import extras_of
from cvstudio.analysis.predicting import refit
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.engine.engine import Engine
from cvstudio.engine.explaining.equation import GAP, UNSEEN, response
from cvstudio.engine.extras import Wanted
from cvstudio.engine.progress import Watch
from cvstudio.errors import InputError
from cvstudio.files import write_file
from cvstudio.i18n import _, message
from cvstudio.naming import column_label
from cvstudio.report.blocks.grid import printable
from cvstudio.report.calculators import why_no_workbook
from cvstudio.report.calculators.columns import missing_codes, own_markers
from cvstudio.report.labels import showing
from cvstudio.report.pages.model.case import range_text
from cvstudio.report.pages.model.wording import fitted_on, input_name, prediction_label, risk_caveat, risk_label
from cvstudio.report.sentences.cut_off import cut_off_of
from cvstudio.report.sentences.phrases import sentences
from cvstudio.report.writers.excel import write_text
from cvstudio.targets.survival import as_follow_up

_EPOCH = 25_569  # Excel's number for 1 January 1970
_PARTS = {"number": "{}", "days": f"{{}}-{_EPOCH}", "month": "MONTH({})", "weekday": "WEEKDAY({},3)"}
_FIRST_ANSWER = 3  # lines are counted from 0
_FIRST_TERM = 3
_FIRST_WEIGHT = 3  # the column of the first output's coefficients


class _Term(NamedTuple):
    name: str
    level: str
    formula: str  # of its value
    value: float  # for the case that the workbook opens with
    weights: np.ndarray


class _Answer(NamedTuple):
    label: str
    formula: str
    value: float | str
    is_chance: bool = False


def write_calculator(results: Results, model: ModelResult, path: Path, engine: Engine, watch: Watch) -> None:
    """The model's coefficients must have been computed."""
    if (found := kept_coefficients(results, model)) is None:
        raise InputError(message("The project holds no equation for this model. Run the study again."))
    if reason := why_no_workbook(results, model, found.equation):
        raise InputError(message("{reason} Save a web calculator instead.", reason=reason))
    if found.equation.link == "score" and model.cut_off is not None:
        # The cut-off is one of probabilities, which such a model gets from calibrated copies of itself.
        rows, wanted = results.plan.development, Wanted(calibration=True)
        outcome = refit(results, model, rows, typical_row(results.plan)[None], engine, watch, wanted)
        found = replace(found, equation=extras_of(outcome).calibration)
    options = {"in_memory": True, "nan_inf_to_errors": True}
    with showing(results) as shown, Workbook(content := io.BytesIO(), options) as book:
        _Calculator(book, shown, model, found).fill()
    write_file(path, content.getvalue())


class _Calculator:
    def __init__(self, book: Workbook, results: Results, model: ModelResult, found: CoefficientsResult) -> None:
        self.book, self.results, self.model, self.found = book, results, model, found
        self.plan, self.task, self.equation = results.plan, results.plan.task, found.equation
        self.front, self.back = book.add_worksheet(_("Calculator")), book.add_worksheet(_("Equation"))
        self.case, self.header = typical_row(results.plan), book.add_format({"bold": True, "bottom": 1})
        self.sums = self.equation.sums(self.case[None])[0]

    def fill(self) -> None:
        task, answers, used = self.task, list(self._answers()), np.flatnonzero(self.equation.used).tolist()
        self._write_answers(answers)
        top, firsts = _FIRST_ANSWER + len(answers) + 2, dict[str, int]()
        for place, source in enumerate(task.inputs):
            firsts.setdefault(source.column, place)
        needed = {task.inputs[place].column for place in used}
        lines = {name: line for line, name in enumerate((name for name in task.kinds if name in needed), top)}
        self.front.write_row(top - 1, 0, [_("Column"), _("Value"), _("In the training rows"), ""], self.header)
        terms, starts = [_Term(_("Intercept"), "", "1", 1, self.equation.intercept.copy())], dict[int, int]()
        front = quote_sheetname(self.front.name)
        cells = {place: f"{front}!$B${lines[task.inputs[place].column] + 1}" for place in used}
        for place in used:
            starts[place] = _FIRST_TERM + len(terms) + 1
            if place < task.numeric_inputs:
                terms += self._number_terms(place, cells)
            else:
                terms += self._level_terms(place, cells[place], starts[place], terms[0].weights)
        self._write_terms([*terms, *self._further_terms(terms, starts)])
        for name, line in lines.items():
            self._write_field(line, field_of(self.plan, firsts[name]), starts.get(firsts[name], 0))

    def _is_gap(self, place: int, cell: str) -> str:
        """A blank, or what the study reads as one."""
        table, source = self.plan.table, self.task.inputs[place]
        markers = [marker for marker in own_markers(table, source.column) if marker not in source.levels]
        codes = missing_codes(table, source.column) if source.part == "number" else []
        tests = [f'{cell}=""', *(f"{cell}={code!r}" for code in codes)]
        return f"OR({','.join([*tests, *(f'EXACT({cell},{_quoted(marker)})' for marker in markers)])})"

    def _number(self, place: int, cell: str, for_gap: str = "") -> str:
        read, for_gap = (
            _PARTS[self.task.inputs[place].part].format(cell),
            for_gap or repr(float(self.equation.fills[place])),
        )
        return f"IF({self._is_gap(place, cell)},{for_gap},IF(ISNUMBER({cell}),{read},NA()))"

    def _further_terms(self, terms: list[_Term], starts: dict[int, int]) -> Iterator[_Term]:
        """Of splines and interactions. `starts` has Excel's number for each input's first line."""

        def lines(place: int) -> Iterator[tuple[int, int, _Term]]:
            """Each with its place in an interaction's weights."""
            own = [0] if place < self.task.numeric_inputs else [*field_of(self.plan, place).levels, GAP, UNSEEN]
            return ((at, line, terms[line - _FIRST_TERM - 1]) for line, at in enumerate(own, starts[place]))

        for spline in self.equation.splines:
            ((_at, line, own),) = lines(spline.input)
            for knot, weights in zip(spline.knots.tolist(), spline.by_knot, strict=True):
                name = _("cube above {knot}", knot=f"{knot:g}")
                yield _Term(own.name, name, f"MAX(C{line}-({knot!r}),0)^3", max(own.value - knot, 0) ** 3, weights)
        for interaction in self.equation.interactions:
            for (at, line, one), (other_at, other_line, other) in product(*map(lines, interaction.inputs)):
                name, level = f"{one.name} × {other.name}", " × ".join(filter(None, (one.level, other.level)))
                weights = interaction.weights[at, other_at]
                yield _Term(name, level, f"C{line}*C{other_line}", one.value * other.value, weights)

    def _number_terms(self, place: int, cells: dict[int, str]) -> Iterator[_Term]:
        name, cell, value, estimate = input_name(self.task, place), cells[place], self.case[place], ""
        if own := next((one for one in self.equation.stand_ins if one.input == place), None):
            pairs = zip(own.weights, own.sources, strict=True)
            estimate = repr(own.intercept) + "".join(
                f"{weight:+.17G}*{self._number(at, cells[at])}" for weight, at in pairs
            )
        filled = self.equation.filled(self.case[None])[0, place]
        yield _Term(name, "", self._number(place, cell, estimate), filled, self.equation.slopes[place])
        if self.equation.gaps[place].any():
            marked = f"IF({self._is_gap(place, cell)},1,0)"
            yield _Term(name, _("(missing)"), marked, float(np.isnan(value)), self.equation.gaps[place])

    def _level_terms(self, place: int, cell: str, first: int, intercept: np.ndarray) -> Iterator[_Term]:
        """`first` is Excel's number for the first of their lines. The reference level's effect joins the intercept."""
        source, category = self.task.inputs[place], place - self.task.numeric_inputs
        effects, levels = self.equation.effects[category], field_of(self.plan, place).levels
        name, reference = column_label(source.column), effects[self.found.references[category]]
        intercept += reference
        for line, level in enumerate(levels, first):
            formula, is_chosen = f"IF(EXACT({cell},B{line}),1,0)", float(self.case[place] == level)
            yield _Term(name, source.levels[level], formula, is_chosen, effects[level] - reference)
        yield _Term(name, _("(missing)"), f"IF({self._is_gap(place, cell)},1,0)", 0, effects[GAP] - reference)
        others = f"1-SUM(C{first}:C{first + len(levels)})"
        yield _Term(name, _("(a new level)"), others, 0, effects[UNSEEN] - reference)

    def _write_terms(self, terms: list[_Term]) -> None:
        sheet, classes, last = self.back, self.equation.classes, _FIRST_TERM + len(terms)
        names = [self.task.classes[label] for label in classes]
        if len(classes) <= 2 or not self.equation.has_sum_per_class:
            names = [_("Coefficient")] * len(self.sums)
        sheet.write_string(0, 0, _("S is the sum of each value times its coefficient."))
        sheet.write_string(1, 2, "S", self.header)
        for place, text in enumerate([_("Column"), _("Level"), _("Value"), *names]):
            write_text(sheet, 2, place, text, self.header)
        for place, total in enumerate(self.sums, _FIRST_WEIGHT):
            letter = xl_col_to_name(place)
            formula = f"=SUMPRODUCT($C${_FIRST_TERM + 1}:$C${last},{letter}{_FIRST_TERM + 1}:{letter}{last})"
            sheet.write_formula(1, place, formula, None, total)
        for line, term in enumerate(terms, _FIRST_TERM):
            write_text(sheet, line, 0, term.name)
            write_text(sheet, line, 1, term.level)
            sheet.write_formula(line, 2, f"={term.formula}", None, term.value)
            sheet.write_row(line, _FIRST_WEIGHT, term.weights.tolist())
        sheet.set_column(0, 1, 28)
        sheet.set_column(2, _FIRST_WEIGHT + len(names), 16)

    def _write_field(self, line: int, field: Field, first_level: int) -> None:
        sheet, source, cell = self.front, self.task.inputs[field.input], f"B{line + 1}"
        value, shift = self.case[field.input], _EPOCH * (source.part == "days")
        look: dict[str, Any] = {"bg_color": "#fff8e6", "border": 1, "border_color": "#d5d9df", "align": "right"}
        look = self.book.add_format(
            look | {"num_format": {"category": "@", "days": "yyyy-mm-dd"}.get(source.part, "General")}
        )
        write_text(sheet, line, 0, column_label(source.column))
        if source.part == "category":
            back, last = quote_sheetname(self.back.name), first_level + len(field.levels) - 1
            names, chosen = (f"{back}!${letter}${first_level}:${letter}${last}" for letter in "BC")
            sheet.write_blank(line, 1, None, look)
            write_text(sheet, line, 1, "" if np.isnan(value) else source.levels[int(value)], look)
            sheet.data_validation(line, 1, line, 1, {"validate": "list", "source": f"={names}"})
            warning = _quoted(_("Not a level of the training rows"))
            check = f'IF(SUM({chosen})=0,{warning},"")'
        else:
            sheet.write_number(line, 1, value + shift, look)
            sheet.write_string(line, 2, range_text(self.plan, field), self.book.add_format({"indent": 1}))
            outside = f"OR({cell}<{field.low + shift!r},{cell}>{field.high + shift!r})"
            warning, refusal = _quoted(_("Outside the training range")), _quoted(_("Not a number"))
            check = f'IF(ISNUMBER({cell}),IF({outside},{warning},""),{refusal})'
        blank = _quoted(_("Treated as a gap"))
        formula = f"=IF({self._is_gap(field.input, cell)},{blank},{check})"
        sheet.write_formula(line, 3, formula, self.book.add_format({"font_color": "#c8401e"}), "")

    def _write_answers(self, answers: list[_Answer]) -> None:
        sheet, add_format = self.front, self.book.add_format
        title = _("Predicting “{target}”", target=self.plan.study.data.target)
        write_text(sheet, 0, 0, title, add_format({"bold": True, "font_size": 14}))
        about = sentences(
            fitted_on(self.plan, self.model.name), _("Type a case into the shaded cells."), risk_caveat(self.plan)
        )
        write_text(sheet, 1, 0, about)
        for line, answer in enumerate(answers, _FIRST_ANSWER):
            look = add_format({"bold": True, "align": "right", "num_format": "0.0%" if answer.is_chance else "General"})
            write_text(sheet, line, 0, answer.label)
            value = printable(answer.value) if isinstance(answer.value, str) else answer.value
            sheet.write_formula(line, 1, f"={answer.formula}", look, value)
        sheet.set_column(0, 0, 38)
        sheet.set_column(1, 3, 26)
        sheet.fit_to_pages(1, 0)

    def _answers(self) -> Iterator[_Answer]:
        back, classes = quote_sheetname(self.back.name), self.equation.classes
        sums = [f"{back}!{xl_col_to_name(_FIRST_WEIGHT + place)}2" for place in range(len(self.sums))]
        if len(classes) > 2 or self.equation.thresholds is not None:
            return self._of_each_class(sums)
        if classes:
            return self._of_two_classes(sums)
        return self._of_risks(sums[0]) if self.task.target.is_censored else self._of_an_amount(sums[0])

    def _of_each_class(self, sums: list[str]) -> Iterator[_Answer]:
        equation, link, every = self.equation, self.equation.link, f"{sums[0]}:{sums[-1].rpartition('!')[2]}"
        values, formulas = response(link, self.sums[None])[0], sums
        if equation.thresholds is not None:
            above = ["1", *(_logistic(f"({sums[0]}-{at!r})") for at in equation.thresholds.tolist()), "0"]
            formulas = [f"{this}-{higher}" for this, higher in pairwise(above)]
            values = np.asarray(equation.predict(self.case[None]).probabilities)[0]
        elif link == "logit":
            formulas = [f"1/SUMPRODUCT(EXP({every}-MAX({every})))*EXP({one}-MAX({every}))" for one in sums]
        for number, formula, value in zip(equation.classes, formulas, values.tolist(), strict=True):
            yield _Answer(prediction_label(self.plan, number, link), formula, value, link != "score")
        names = [self.task.classes[number] for number in equation.classes]
        answers = f"B{_FIRST_ANSWER + 1}:B{_FIRST_ANSWER + len(names)}"
        likeliest = f"CHOOSE(MATCH(MAX({answers}),{answers},0),{','.join(map(_quoted, names))})"
        yield _Answer(_("Predicted class"), likeliest, names[values.argmax()])

    def _of_two_classes(self, sums: list[str]) -> Iterator[_Answer]:
        """There are several sums where calibrated copies of a model give its probability."""
        link, classes = self.equation.link, self.equation.classes
        formula, cut_off, names = sums[0], 0.0, [self.task.classes[number] for number in classes]
        if link == "logit":
            formula, cut_off = f"AVERAGE({','.join(map(_logistic, sums))})", cut_off_of(self.task, self.model) or 0.0
        value = float(response(link, self.sums[:, None]).mean())
        yield _Answer(prediction_label(self.plan, classes[1], link), formula, value, link == "logit")
        called = f"IF(B{_FIRST_ANSWER + 1}>={cut_off!r},{_quoted(names[1])},{_quoted(names[0])})"
        label = _("Predicted class, with a cut-off of {cut_off:.3g}", cut_off=cut_off)
        yield _Answer(label, called, names[value >= cut_off])

    def _of_risks(self, total: str) -> Iterator[_Answer]:
        shifts = [0.0] if self.equation.shifts is None else self.equation.shifts.tolist()
        for horizon, shift in zip(as_follow_up(self.task.target).horizons, shifts, strict=True):
            value = float(response(self.equation.link, self.sums[None] + shift)[0, 0])
            yield _Answer(risk_label(self.plan, horizon), f"1-EXP(-EXP(MIN(50,{total}+{shift!r})))", value, True)

    def _of_an_amount(self, total: str) -> Iterator[_Answer]:
        value, cell = float(self.sums[0]), f"B{_FIRST_ANSWER + 1}"
        yield _Answer(prediction_label(self.plan, None), total, value)
        if interval := conformal(self.results, self.model):
            reach = f"MAX({interval.least!r},{interval.base!r}+{interval.growth!r}*{cell})"
            low, high = interval.ends(value)
            yield _Answer(_("{share:.0%} prediction interval, from", share=COVERAGE), f"{cell}-{reach}", low)
            yield _Answer(_("{share:.0%} prediction interval, to", share=COVERAGE), f"{cell}+{reach}", high)


def _logistic(log_odds: str) -> str:
    return f"1/(1+EXP(MIN(700,-{log_odds})))"


def _quoted(text: str) -> str:
    """As a formula holds text, of which it can have 255 characters."""
    return '"' + printable(text)[:120].replace('"', '""') + '"'
