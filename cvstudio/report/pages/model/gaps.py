"""The pooled coefficients beside those of the rows that have no gaps."""

from cvstudio.analysis.model.coefficients import Coefficient, CoefficientsResult, complete_cases, listed_coefficients
from cvstudio.i18n import _
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.model.coefficients import (
    ABSENT,
    choice_note,
    class_cell,
    figure_cells,
    figure_header,
    ratio_name,
    spline_note,
    term_line,
)
from cvstudio.report.sentences.phrases import sentences


def complete_case_blocks(subject: Subject, found: CoefficientsResult, listed: list[Coefficient]) -> list[Block]:
    if found.equation.imputations < 2 or not (found.inference or found.on_complete_rows):
        return []
    plan, title = subject.results.plan, _("Multiple imputation and complete cases")
    if (complete := complete_cases(found)) is None or complete.inference is None:
        return [Text(_("The rows that have no gaps are too few to judge the same equation by."), title)]
    task, ratio, has_p = plan.task, ratio_name(plan, found), bool(found.inference)
    others = {(one.term, one.outcome): one for one in listed_coefficients(complete)}
    lines: list[list[Cell]] = []
    for one in listed:
        if one.term and one.term.kind != "bend" and found.equation.used[one.term.input]:
            named, other = term_line(task, found, one), others.get((one.term, one.outcome))
            line: list[Cell] = [*class_cell(task, one), named.name]
            line += figure_cells(task, found, one, named.step, ratio)[: 1 + has_p]
            lines.append(line + (figure_cells(task, complete, other, named.step, ratio) if other else [ABSENT, None]))
    headers = [*[_("Class")] * found.equation.has_sum_per_class, _("Term")]
    headers += [figure_header(_("Imputed (n = {rows:,})", rows=found.rows), ratio, has_p), *[_("p")] * has_p]
    headers += [figure_header(_("Complete cases (n = {rows:,})", rows=complete.rows), ratio), _("p")]
    caption = sentences(
        _(
            "The same terms, fitted on the {complete:,} of {rows:,} rows that have no gap in them. Only the imputed "
            "equation predicts.",
            complete=complete.rows,
            rows=found.rows,
        ),
        _("Where the two disagree, the rows with gaps differ from the rest, and the figure needs caution."),
        spline_note(found),
        choice_note(subject, found),
    )
    return [Grid(headers, lines, title, caption, key=subject.key("complete_cases"))]
