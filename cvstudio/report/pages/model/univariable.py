"""Each column's association on its own, beside that in the model's equation."""

from msgspec.structs import replace

from cvstudio.analysis.model.coefficients import CoefficientsResult, listed_coefficients
from cvstudio.analysis.model.univariable import UnivariableResult
from cvstudio.i18n import _, quoted
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.model.coefficients import (
    ABSENT,
    choice_note,
    class_cell,
    figure_cells,
    figure_header,
    gap_note,
    meaning,
    ratio_name,
    spline_note,
    term_line,
)
from cvstudio.report.sentences.phrases import sentences


def univariable_table(subject: Subject, alone: UnivariableResult, whole: CoefficientsResult | None) -> Grid:
    """`whole` is the model's own equation, if it has one. Its reference levels and steps hold for both."""
    plan, equations, own = subject.results.plan, alone.equations, {}
    if whole:
        equations = [
            replace(one, references=whole.references, reference_class=whole.reference_class) for one in equations
        ]
        used = (one for one in listed_coefficients(whole) if one.term and whole.equation.used[one.term.input])
        own = {(one.term, one.outcome): one for one in used}
    task, ratio, has_p = plan.task, ratio_name(plan, equations[0]), bool(whole and whole.inference)

    lines: list[list[Cell]] = []
    listed = [(found, one) for found in equations for one in listed_coefficients(found) if one.term]
    for found, one in sorted(listed, key=lambda pair: pair[1].outcome or 0):
        other = own.get((one.term, one.outcome))
        named = term_line(task, whole, other) if whole and other else term_line(task, found, one)
        line: list[Cell] = [*class_cell(task, one), named.name]
        line += figure_cells(task, found, one, named.step, ratio)
        if whole:
            line += (figure_cells(task, whole, other, named.step, ratio) if other else [ABSENT, None])[: 1 + has_p]
        lines.append(line)
    for other in own.values():
        if whole and other.term and other.term.times:
            named = term_line(task, whole, other)
            line = [*class_cell(task, other), named.name, ABSENT, None]
            lines.append(line + figure_cells(task, whole, other, named.step, ratio)[: 1 + has_p])
    headers = [*[_("Class")] * equations[0].equation.has_sum_per_class, _("Term")]
    headers += [figure_header(_("Univariable"), ratio, any(one.inference for one in equations)), _("p")]
    if whole:
        headers += [figure_header(_("Multivariable"), ratio_name(plan, whole, subject), has_p), *[_("p")] * has_p]
    caption = sentences(
        _("Univariable figures are from an ordinary regression on that column alone."),
        _("Multivariable ones are those of {model}.", model=subject.model.name) if whole else "",
        _("A dash marks a term that it does not have.") * any(ABSENT in line for line in lines),
        meaning(subject, whole or equations[0], is_adjusted=False),
        gap_note(plan, [*equations, *filter(None, [whole])]),
        _("With groups, a column that has many gaps gets no interval.")
        * (any(one.inference for one in equations) and any(one.why_no_inference for one in equations))
        * (plan.task.groups is not None),
        sentences(spline_note(whole), choice_note(subject, whole)) if whole else "",
        _("No regression could be fitted on {columns}.", columns=quoted(alone.failed)) if alone.failed else "",
    )
    title = _("Univariable and multivariable associations") if whole else _("Univariable associations")
    return Grid(headers, lines, title, caption, key=subject.key("univariable"))
